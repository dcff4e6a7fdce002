"""Google's Gemini."""

import re
from urllib.parse import quote

from evalcore.providers.base import Failure
from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.dialect import (
    Dialect,
    Json,
    ModelPage,
    NoAnswer,
    SentCall,
    object_at,
    split_system,
    with_tool_calls,
    without_empty,
)
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.messages import Message
from evalcore.records.models import Connection, Model, Price
from evalcore.records.usage import reported_tokens, token_sum

_FLAG_BY_FINISH_REASON = {
    "MAX_TOKENS": CUT_OFF,
    "CONTINUATION": CUT_OFF,
    "SAFETY": REFUSAL,
    "RECITATION": REFUSAL,
    "PROHIBITED_CONTENT": REFUSAL,
    "BLOCKLIST": REFUSAL,
    "SPII": REFUSAL,
    "LANGUAGE": REFUSAL,
    "ESCALATION": REFUSAL,
    "MODEL_ARMOR": REFUSAL,
    "IMAGE_SAFETY": REFUSAL,
    "IMAGE_PROHIBITED_CONTENT": REFUSAL,
    "IMAGE_RECITATION": REFUSAL,
}
_NATURAL_ENDS = ("STOP", "FINISH_REASON_UNSPECIFIED")
_ACCOUNT_DISABLED = "PUP_LIMITED_DISABLED"
_API_PATH = re.compile(r"/v1(alpha|beta)?(/openai|/models(/[^/]+)?)?$")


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
        tokens = _tokens(object_at(body, "usageMetadata"))
        if (body.get("promptFeedback") or {}).get("blockReason"):
            return Reply("", flag=REFUSAL, tokens=tokens)
        candidate = body["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or ()
        reason = candidate.get("finishReason") or "STOP"
        reply = Reply(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            reasoning="".join(part.get("text", "") for part in parts if part.get("thought")),
            flag=_FLAG_BY_FINISH_REASON.get(reason, ""),
            tokens=tokens,
        )
        if reason == _ACCOUNT_DISABLED:
            message = f"Google has limited or disabled the account ({reason})."
            raise NoAnswer(message, reply, Failure.FATAL)
        if not reply.flag and reason not in _NATURAL_ENDS:
            raise NoAnswer.ended_with(reason, reply)
        functions = (part["functionCall"] for part in parts if "functionCall" in part)
        calls = (SentCall(function.get("name"), function.get("args")) for function in functions)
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
    """Read the usage. Gemini counts thoughts apart from the answer, and leaves out a count of zero."""
    return reported_tokens(
        input=usage.get("promptTokenCount"),
        output=token_sum(usage.get("candidatesTokenCount"), usage.get("thoughtsTokenCount")),
        cache_read=usage.get("cachedContentTokenCount"),
        total=usage.get("totalTokenCount"),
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
        return _API_PATH.sub("", url)

    def list_price(self, connection: Connection, model_name: str) -> Price | None:
        """Google's own listing writes each name as "models/NAME", and the price list does not."""
        return super().list_price(connection, model_name.removeprefix("models/"))
