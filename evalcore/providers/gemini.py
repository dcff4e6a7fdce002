"""Gemini's generateContent API."""

from urllib.parse import quote

from evalcore.providers.dialect import Dialect, Json, present, system_apart, with_tool_calls
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.models import Model

_FLAGS = {"MAX_TOKENS": CUT_OFF, "CONTINUATION": CUT_OFF} | dict.fromkeys(
    ("SAFETY", "RECITATION", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII"), REFUSAL
)


class GeminiDialect(Dialect):
    """Uses v1beta, which also serves the `-latest` aliases."""

    models_path = "/v1beta/models"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        system, messages = system_apart(request)
        name = quote(model.name.removeprefix("models/"), safe="")
        return f"/v1beta/models/{name}:generateContent", present(
            systemInstruction=system and {"parts": [{"text": system}]},
            contents=[
                {
                    "role": "user" if m["role"] == "user" else "model",
                    "parts": [{"text": m["content"]}],
                }
                for m in messages
            ],
            generationConfig=present(
                maxOutputTokens=model.max_tokens,
                temperature=model.temperature,
                topP=model.top_p,
                seed=model.seed,
                thinkingConfig=present(thinkingLevel=model.effort),
                responseMimeType=request.schema and "application/json",
                responseJsonSchema=request.schema,
            ),
        )

    def reply(self, body: Json) -> Reply:
        usage, tokens = body.get("usageMetadata") or {}, None
        if "promptTokenCount" in usage:
            prompt = usage["promptTokenCount"]
            output = usage.get("candidatesTokenCount", 0) + usage.get("thoughtsTokenCount", 0)
            output = max(output, usage.get("totalTokenCount", 0) - prompt)
            tokens = Tokens(prompt, output, usage.get("cachedContentTokenCount", 0))
        if (body.get("promptFeedback") or {}).get("blockReason"):
            return Reply("", flag=REFUSAL, tokens=tokens)
        candidate = body["candidates"][0]
        parts = (candidate.get("content") or {}).get("parts") or ()
        reply = Reply(
            text="".join(part.get("text", "") for part in parts if not part.get("thought")),
            reasoning="".join(part.get("text", "") for part in parts if part.get("thought")),
            flag=_FLAGS.get(candidate.get("finishReason"), ""),
            tokens=tokens,
        )
        calls = (part["functionCall"] for part in parts if "functionCall" in part)
        return with_tool_calls(reply, ((call.get("name"), call.get("args")) for call in calls))

    def models(self, body: Json) -> tuple[list[str], dict[str, str] | None]:
        names = [
            item["name"].removeprefix("models/")
            for item in body.get("models", ())
            if "generateContent" in item.get("supportedGenerationMethods", ["generateContent"])
        ]
        token = body.get("nextPageToken")
        return names, {"pageToken": token} if token else None
