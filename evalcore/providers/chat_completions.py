"""OpenAI's Chat Completions API, which several providers follow."""

import re
from typing import Any

from evalcore.providers.dialect import (
    Dialect,
    Json,
    NoAnswer,
    UnsoundCall,
    object_at,
    without_empty,
)
from evalcore.providers.sent_calls import SentCall, with_tool_calls
from evalcore.providers.tool_turns import (
    arguments_text,
    result_text,
    schema_of,
)
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.messages import Message
from evalcore.records.models import Model
from evalcore.records.tool_calls import UNSOUND_CALL_REASON
from evalcore.records.usage import reported_tokens

_FLAG_BY_REASON = {
    "length": CUT_OFF,
    "model_length": CUT_OFF,
    "max_tokens": CUT_OFF,
    "max_output_tokens": CUT_OFF,
    "content_filter": REFUSAL,
    "refusal": REFUSAL,
}
_INTERRUPTED = (
    "abort",
    "cancelled",
    "insufficient_system_resource",
    "reasoning_deadline_exceeded",
)
"""The finish reasons of a reply that the server broke off. A natural end has too many names to list."""
_INCOMPLETE_SCHEMA = re.compile("schema missing (properties|items)")


class ChatCompletionsDialect(Dialect):
    """The Chat Completions API. It also reads a reply in the form of the Responses API."""

    usual_path = "/v1"
    max_tokens_field = "max_tokens"
    """The name under which the server takes the cap on a reply."""
    completes_schemas = False
    """Whether the server has refused a tool's schema for an object or an array that it leaves open."""

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        response_format = None
        if request.schema:
            response_format = {"type": "json_schema", "json_schema": named_schema(request.schema)}
        body = without_empty(
            model=model.name,
            temperature=model.temperature,
            top_p=model.top_p,
            messages=list(map(_message, request.messages)),
            tools=[{"type": "function", "function": tool} for tool in self.declarations(request)],
            seed=model.seed,
            reasoning_effort=model.effort,
            response_format=response_format,
        )
        if model.max_tokens is not None:
            body[self.max_tokens_field] = model.max_tokens
        return "/chat/completions", body

    def declarations(self, request: Request) -> list[Json]:
        """The request's tools, as both of OpenAI's APIs describe a function."""
        declarations = []
        for tool in request.tools:
            schema = _completed(schema_of(tool)) if self.completes_schemas else schema_of(tool)
            declarations.append({**tool, "parameters": schema})
        return declarations

    def reply(self, body: Json) -> Reply:
        if "choices" not in body and "output" in body:
            return _responses_api_reply(body)
        choice = body["choices"][0]
        reasons = (choice.get("native_finish_reason"), choice.get("finish_reason"))
        unsound = next((each for each in reasons if UNSOUND_CALL_REASON.search(str(each))), None)
        message = object_at(choice, "message") if unsound else choice["message"]
        usage = object_at(body, "usage")
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        refusal = message.get("refusal") or ""
        reply = Reply(
            text=text or refusal,
            reasoning=message.get("reasoning") or message.get("reasoning_content") or "",
            flag=REFUSAL if refusal else _FLAG_BY_REASON.get(choice.get("finish_reason"), ""),
            tokens=_tokens(usage, "prompt_tokens", "completion_tokens"),
            cost_usd=self.reported_cost(usage),
        )
        # A gateway may report a natural end, and pass the vendor's own reason on beside it.
        for reason in reasons:
            if reason in _INTERRUPTED:
                raise NoAnswer.ended_with(reason, reply)
        functions = [call.get("function") or call for call in message.get("tool_calls") or ()]
        if not functions and message.get("function_call"):
            functions = [message["function_call"]]
        if unsound:
            raise UnsoundCall(unsound, reply, map(_sent_call, functions))
        return with_tool_calls(reply, map(_sent_call, functions))

    def reported_cost(self, usage: Json) -> float | None:
        """The cost of a call in dollars, for a provider whose usage can be trusted to give it."""
        return None

    def adapt(self, model: Model, sent_body: Json, error_text: str) -> bool:
        wants_newer_field = (
            "max_completion_tokens" in error_text and "unsupported" in error_text.lower()
        )
        if "max_tokens" in sent_body and wants_newer_field:
            self.max_tokens_field = "max_completion_tokens"
            return True
        if "tools" in sent_body and _INCOMPLETE_SCHEMA.search(error_text):
            self.completes_schemas = True
            return bool(_completed(sent_body["tools"]) != sent_body["tools"])
        return False


def _message(turn: Message) -> Json:
    if turn["role"] == "tool":
        return {"role": "tool", "tool_call_id": turn["tool_call_id"], "content": result_text(turn)}
    if "tool_calls" not in turn:
        return dict(turn)
    calls = [
        {
            "id": call["id"],
            "type": "function",
            "function": {"name": call["name"], "arguments": arguments_text(call)},
        }
        for call in turn["tool_calls"]
    ]
    return {"role": "assistant", "content": turn["content"] or None, "tool_calls": calls}


def _completed(schema: Any) -> Any:
    """Give each object its "properties" and each array its "items", which then allow anything."""
    if isinstance(schema, list):
        return list(map(_completed, schema))
    if not isinstance(schema, dict):
        return schema
    completed = {key: _completed(value) for key, value in schema.items()}
    types = schema["type"] if isinstance(schema.get("type"), list) else [schema.get("type")]
    if "object" in types:
        completed.setdefault("properties", {})
    if "array" in types:
        completed.setdefault("items", {})
    return completed


def named_schema(schema: Json) -> Json:
    """Wrap a JSON Schema as both of OpenAI's APIs want it for structured output."""
    return {"name": "verdict", "strict": True, "schema": schema}


def without_endpoint(url: str) -> str:
    """Remove the name of an endpoint, which people copy from a server's examples with its address."""
    return re.sub(r"(/v\d+)/(models|responses|completions|embeddings)$", r"\1", url)


def _responses_api_reply(body: Json) -> Reply:
    items = body["output"]
    content: list[Json] = []
    commentary: list[Json] = []
    summaries: list[Json] = []
    for item in items:
        if item["type"] == "message" and item.get("phase") == "commentary":
            commentary.extend(item["content"])
        elif item["type"] == "message":
            content.extend(item["content"])
        summaries.extend(item.get("summary") or ())
    refusal = "".join(part.get("refusal") or "" for part in content + commentary)
    reason = object_at(body, "incomplete_details").get("reason") or ""
    reply = Reply(
        text="".join(part.get("text", "") for part in content) or refusal,
        reasoning="\n".join(part["text"] for part in summaries + commentary if "text" in part),
        flag=REFUSAL if refusal else _FLAG_BY_REASON.get(reason, ""),
        tokens=_tokens(object_at(body, "usage"), "input_tokens", "output_tokens"),
    )
    status = body.get("status") or "completed"
    calls = [_sent_call(item) for item in items if item["type"] == "function_call"]
    if UNSOUND_CALL_REASON.search(reason):
        raise UnsoundCall(reason, reply, calls)
    if not reply.flag and (reason or status != "completed"):
        raise NoAnswer.ended_with(reason or status, reply)
    reply = with_tool_calls(reply, calls)
    if commentary and not content and not reply.flag and not reply.tool_calls:
        raise NoAnswer("the reply holds only commentary on the model's progress.", reply)
    return reply


def _sent_call(function: Json) -> SentCall:
    return SentCall(function.get("name"), function.get("arguments"))


def _tokens(usage: Json, input_field: str, output_field: str) -> Tokens | None:
    details = object_at(usage, f"{input_field}_details")
    return reported_tokens(
        input=usage.get(input_field),
        output=usage.get(output_field),
        cache_read=details.get("cached_tokens"),
        cache_write=details.get("cache_write_tokens"),
        total=usage.get("total_tokens"),
    )
