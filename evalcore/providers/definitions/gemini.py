"""Google's Gemini."""

from urllib.parse import quote

from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.dialect import (
    Dialect,
    Json,
    ModelPage,
    ToolCall,
    split_system,
    with_tool_calls,
    without_empty,
)
from evalcore.providers.endpoints import without_api_version
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.datasets import Message
from evalcore.records.models import Model

_FLAG_BY_FINISH_REASON = {
    "MAX_TOKENS": CUT_OFF,
    "CONTINUATION": CUT_OFF,
    "SAFETY": REFUSAL,
    "RECITATION": REFUSAL,
    "PROHIBITED_CONTENT": REFUSAL,
    "BLOCKLIST": REFUSAL,
    "SPII": REFUSAL,
}


class GeminiDialect(Dialect):
    """The generateContent API in version v1beta, which also serves the `-latest` aliases."""

    models_path = "/v1beta/models"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        system, messages = split_system(request)
        name = quote(model.name.removeprefix("models/"), safe="")
        return f"/v1beta/models/{name}:generateContent", without_empty(
            systemInstruction={"parts": [{"text": system}]} if system else None,
            contents=[_content(message) for message in messages],
            generationConfig=without_empty(
                maxOutputTokens=model.max_tokens,
                temperature=model.temperature,
                topP=model.top_p,
                seed=model.seed,
                thinkingConfig=without_empty(thinkingLevel=model.effort),
                responseMimeType="application/json" if request.schema else None,
                responseJsonSchema=request.schema,
            ),
        )

    def reply(self, body: Json) -> Reply:
        tokens = _tokens(body.get("usageMetadata") or {})
        if (body.get("promptFeedback") or {}).get("blockReason"):
            return Reply("", flag=REFUSAL, tokens=tokens)
        candidate = body["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or ()
        reply = Reply(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            reasoning="".join(part.get("text", "") for part in parts if part.get("thought")),
            flag=_FLAG_BY_FINISH_REASON.get(candidate.get("finishReason"), ""),
            tokens=tokens,
        )
        functions = (part["functionCall"] for part in parts if "functionCall" in part)
        calls = (ToolCall(function.get("name"), function.get("args")) for function in functions)
        return with_tool_calls(reply, calls)

    def models(self, body: Json) -> ModelPage:
        names = [
            model["name"].removeprefix("models/")
            for model in body.get("models", ())
            if "generateContent" in model.get("supportedGenerationMethods", ["generateContent"])
        ]
        if token := body.get("nextPageToken"):
            return ModelPage(names, next_query={"pageToken": token})
        return ModelPage(names)


def _content(message: Message) -> Json:
    role = "user" if message["role"] == "user" else "model"
    return {"role": role, "parts": [{"text": message["content"]}]}


def _tokens(usage: Json) -> Tokens | None:
    """Read the usage. All that the total holds beyond the prompt is counted as output."""
    if "promptTokenCount" not in usage:
        return None
    prompt = usage["promptTokenCount"]
    output = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
    return Tokens(
        input=prompt,
        output=max(output, usage.get("totalTokenCount", 0) - prompt),
        cache_read=usage.get("cachedContentTokenCount", 0),
    )


class Gemini(HttpProviderDefinition):
    """Google's Gemini API."""

    name = "gemini"
    title = "Gemini"
    default_url = "https://generativelanguage.googleapis.com"
    url_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variables = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
    needs_key = True
    price_list_name = "google"
    dialect = GeminiDialect

    def api_base(self, url: str) -> str:
        return without_api_version(url)
