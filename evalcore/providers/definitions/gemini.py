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
    UnsoundCall,
    object_at,
    split_system,
    without_empty,
)
from evalcore.providers.sent_calls import SentCall, with_tool_calls
from evalcore.providers.tool_turns import (
    arguments_object,
    with_results_together,
)
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.messages import EarlierCall, Message
from evalcore.records.models import Connection, Model, Price
from evalcore.records.tool_calls import Tool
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
_UNSOUND_CALLS = ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL")
_NO_SIGNATURE = "skip_thought_signature_validator"
"""Gemini 3 refuses an earlier call without a thought signature, and takes this in place of one."""
_ACCOUNT_DISABLED = "PUP_LIMITED_DISABLED"
_API_PATH = re.compile(r"/v1(alpha|beta)?(/openai|/models(/[^/]+)?)?$")


class GeminiDialect(Dialect):
    """The generateContent API in version v1beta, which also serves the `-latest` aliases."""

    models_path = "/v1beta/models"
    allowed_tool_name = re.compile(r"[A-Za-z_][A-Za-z0-9_.:-]{0,127}")

    def __init__(self) -> None:
        self._refusing_signatures: set[str] = set()
        """The models that have refused a recorded signature, which another model may have made."""

    def headers(self, key: str) -> dict[str, str]:
        return {"x-goog-api-key": key}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        system, messages = split_system(request)
        name = quote(model.name.removeprefix("models/"), safe="")
        is_signed = model.name not in self._refusing_signatures
        declarations = list(map(_declaration, request.tools))
        return f"/v1beta/models/{name}:generateContent", without_empty(
            systemInstruction={"parts": [{"text": system}]} if system else None,
            contents=[
                _content(turns, is_signed=is_signed) for turns in with_results_together(messages)
            ],
            tools=[{"functionDeclarations": declarations}] if declarations else None,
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
            text="".join(part.get("text") or "" for part in parts if not part.get("thought")),
            reasoning="".join(part.get("text") or "" for part in parts if part.get("thought")),
            flag=_FLAG_BY_FINISH_REASON.get(reason, ""),
            tokens=tokens,
        )
        if reason == _ACCOUNT_DISABLED:
            message = f"Google has limited or disabled the account ({reason})."
            raise NoAnswer(message, reply, Failure.FATAL)
        functions = (part["functionCall"] for part in parts if part.get("functionCall"))
        # Gemini sends only whole calls, and leaves out the arguments of one that has none.
        calls = [SentCall(each.get("name"), each.get("args") or {}) for each in functions]
        if reason in _UNSOUND_CALLS:
            raise UnsoundCall(
                reason, reply, calls or [SentCall("", candidate.get("finishMessage"))]
            )
        if not reply.flag and reason not in _NATURAL_ENDS:
            raise NoAnswer.ended_with(reason, reply)
        return with_tool_calls(reply, calls)

    def adapt(self, model: Model, sent_body: Json, error_text: str) -> bool:
        parts = (part for content in sent_body["contents"] for part in content["parts"])
        is_signed = any(
            part.get("thoughtSignature", _NO_SIGNATURE) != _NO_SIGNATURE for part in parts
        )
        if is_signed and re.search("thought.?signature", error_text, re.IGNORECASE):
            self._refusing_signatures.add(model.name)
            return True
        return False

    def models(self, body: Json) -> ModelPage:
        names = [
            model["name"].removeprefix("models/")
            for model in body.get("models", ())
            if "generateContent" in model.get("supportedGenerationMethods", ["generateContent"])
        ]
        if token := body.get("nextPageToken"):
            return ModelPage(names, next_query={"pageToken": token})
        return ModelPage(names)


def _declaration(tool: Tool) -> Json:
    """Gemini's other field, "parameters", takes only a part of JSON Schema."""
    return without_empty(
        name=tool["name"],
        description=tool.get("description"),
        parametersJsonSchema=tool.get("parameters"),
    )


def _content(turns: list[Message], *, is_signed: bool) -> Json:
    """Write one turn, or the results of parallel calls, which must come back in one user's turn."""
    turn = turns[0]
    if turn["role"] == "tool":
        return {"role": "user", "parts": list(map(_result_part, turns))}
    parts = [_call_part(call, is_signed=is_signed) for call in turn.get("tool_calls", ())]
    if parts:
        parts[0].setdefault(
            "thoughtSignature", _NO_SIGNATURE
        )  # Only a turn's first call needs one.
    if turn["content"] or not parts:
        parts.insert(0, {"text": turn["content"]})
    return {"role": "user" if turn["role"] == "user" else "model", "parts": parts}


def _call_part(call: EarlierCall, *, is_signed: bool) -> Json:
    return without_empty(
        functionCall={"id": call["id"], "name": call["name"], "args": arguments_object(call)},
        thoughtSignature=call.get("signature") if is_signed else None,
    )


def _result_part(turn: Message) -> Json:
    response = {"error" if turn.get("is_error") else "output": turn["content"]}
    return {
        "functionResponse": {"id": turn["tool_call_id"], "name": turn["name"], "response": response}
    }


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
