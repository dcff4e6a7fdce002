"""Anthropic's Messages API."""

from evalcore.providers.dialect import Dialect, Json, present, system_apart, with_tool_calls
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model

_FLAGS = {"max_tokens": CUT_OFF, "model_context_window_exceeded": CUT_OFF, "refusal": REFUSAL}


class AnthropicDialect(Dialect):
    """Speaks version 2023-06-01, the only one under which any model takes a temperature."""

    models_path = "/v1/models"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        system, messages = system_apart(request)
        schema = request.schema and {"type": "json_schema", "schema": request.schema}
        return "/v1/messages", present(
            model=model.name,
            system=system,
            messages=messages,
            max_tokens=model.max_tokens or DEFAULT_MAX_TOKENS,
            temperature=model.temperature,
            top_p=model.top_p,
            output_config=present(effort=model.effort, format=schema),
        )

    def reply(self, body: Json) -> Reply:
        blocks, usage = body["content"], body.get("usage") or {}
        tokens = None
        if usage.get("input_tokens") is not None and usage.get("output_tokens") is not None:
            read = usage.get("cache_read_input_tokens") or 0
            written = usage.get("cache_creation_input_tokens") or 0
            tokens = Tokens(
                usage["input_tokens"] + read + written, usage["output_tokens"], read, written
            )
        reply = Reply(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            reasoning="".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
            flag=_FLAGS.get(body.get("stop_reason", ""), ""),
            tokens=tokens,
        )
        calls = (block for block in blocks if block["type"] == "tool_use")
        return with_tool_calls(reply, ((call.get("name"), call.get("input")) for call in calls))

    def models(self, body: Json) -> tuple[list[str], dict[str, str] | None]:
        more = {"after_id": body["last_id"], "limit": "1000"} if body.get("has_more") else None
        return super().models(body)[0], more
