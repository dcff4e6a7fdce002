"""Anthropic."""

import re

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
from evalcore.providers.endpoints import without_api_version
from evalcore.providers.sent_calls import SentCall, with_tool_calls
from evalcore.providers.tool_turns import (
    arguments_object,
    result_text,
    schema_of,
    with_results_together,
)
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.messages import Message
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model
from evalcore.records.tool_calls import Tool
from evalcore.records.usage import reported_tokens, token_sum

_FLAG_BY_STOP_REASON = {
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": CUT_OFF,
    "refusal": REFUSAL,
}
_NATURAL_ENDS = ("end_turn", "stop_sequence", "tool_use")


class AnthropicDialect(Dialect):
    """The Messages API in version 2023-06-01, the only one in which any model takes a temperature."""

    models_path = "/v1/models"

    def headers(self, key: str) -> dict[str, str]:
        return {"x-api-key": key, "anthropic-version": "2023-06-01"}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        system, messages = split_system(request)
        output_format = None
        if request.schema:
            output_format = {"type": "json_schema", "schema": request.schema}
        return "/v1/messages", without_empty(
            model=model.name,
            system=system,
            messages=list(map(_message, with_results_together(messages))),
            tools=list(map(_declaration, request.tools)),
            max_tokens=model.max_tokens or DEFAULT_MAX_TOKENS,
            temperature=model.temperature,
            top_p=model.top_p,
            output_config=without_empty(effort=model.effort, format=output_format),
        )

    def reply(self, body: Json) -> Reply:
        blocks = body["content"]
        reason = body.get("stop_reason") or "end_turn"
        reply = Reply(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            reasoning="".join(block["thinking"] for block in blocks if block["type"] == "thinking"),
            flag=_FLAG_BY_STOP_REASON.get(reason, ""),
            tokens=_tokens(object_at(body, "usage")),
        )
        calls = [
            SentCall(block.get("name"), block.get("input"))
            for block in blocks
            if block["type"] == "tool_use"
        ]
        if reason == "schema_enforcement_failed":
            raise UnsoundCall(reason, reply, calls)
        if not reply.flag and reason not in _NATURAL_ENDS:
            raise NoAnswer.ended_with(reason, reply)
        if reply.flag == CUT_OFF and calls and blocks[-1]["type"] == "tool_use":
            # The arguments that were written until then come as an object, which looks whole.
            calls[-1] = calls[-1].spoiled(CUT_OFF)
        return with_tool_calls(reply, calls)

    def models(self, body: Json) -> ModelPage:
        names = super().models(body).names
        if body.get("has_more"):
            return ModelPage(names, next_query={"after_id": body["last_id"], "limit": "1000"})
        return ModelPage(names)


def _declaration(tool: Tool) -> Json:
    return without_empty(
        name=tool["name"],
        description=tool.get("description"),
        input_schema=schema_of(tool),
        strict=tool.get("strict") or None,
    )


def _message(turns: list[Message]) -> Json:
    """Write one turn, or the results of parallel calls, which must come back in one user's turn."""
    turn = turns[0]
    if turn["role"] == "tool":
        return {"role": "user", "content": list(map(_result_block, turns))}
    if "tool_calls" not in turn:
        return dict(turn)
    blocks: list[Json] = [
        {
            "type": "tool_use",
            "id": call["id"],
            "name": call["name"],
            "input": arguments_object(call),
        }
        for call in turn["tool_calls"]
    ]
    if turn["content"].strip():
        blocks.insert(0, {"type": "text", "text": turn["content"]})
    return {"role": "assistant", "content": blocks}


def _result_block(turn: Message) -> Json:
    return without_empty(
        type="tool_result",
        tool_use_id=turn["tool_call_id"],
        content=turn["content"] or result_text(turn),  # An error's content may not be empty.
        is_error=turn.get("is_error"),
    )


def _tokens(usage: Json) -> Tokens | None:
    """Read the usage. Anthropic counts cached tokens apart from the input, and we count them in."""
    if usage.get("input_tokens") is None:
        return None
    cache_read = usage.get("cache_read_input_tokens")
    cache_write = usage.get("cache_creation_input_tokens")
    return reported_tokens(
        input=token_sum(usage["input_tokens"], cache_read, cache_write),
        output=usage.get("output_tokens"),
        cache_read=cache_read,
        cache_write=cache_write,
    )


class Anthropic(HttpProviderDefinition):
    """Anthropic's own service."""

    name = "anthropic"
    title = "Anthropic"
    default_url = "https://api.anthropic.com"
    url_variable = "ANTHROPIC_BASE_URL"
    key_variables = ("ANTHROPIC_API_KEY",)
    needs_key = True
    price_list_name = "anthropic"
    dialect = AnthropicDialect

    def api_base(self, url: str) -> str:
        return without_api_version(re.sub(r"/v1/(messages|models)$", "", url))
