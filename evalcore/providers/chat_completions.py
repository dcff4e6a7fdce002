"""OpenAI's Chat Completions API, which several providers follow."""

import re
from collections.abc import Iterable

from evalcore.providers.dialect import (
    Dialect,
    Json,
    NoAnswer,
    SentCall,
    object_at,
    with_tool_calls,
    without_empty,
)
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.models import Model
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
    "schema_enforcement_failed",
)
"""The finish reasons of a reply that the server broke off. A natural end has too many names to list."""


class ChatCompletionsDialect(Dialect):
    """The Chat Completions API. It also reads a reply in the form of the Responses API."""

    usual_path = "/v1"
    max_tokens_field = "max_tokens"
    """The name under which the server takes the cap on a reply."""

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
            messages=request.messages,
            seed=model.seed,
            reasoning_effort=model.effort,
            response_format=response_format,
        )
        if model.max_tokens is not None:
            body[self.max_tokens_field] = model.max_tokens
        return "/chat/completions", body

    def reply(self, body: Json) -> Reply:
        if "choices" not in body and "output" in body:
            return _responses_api_reply(body)
        choice = body["choices"][0]
        message = choice["message"]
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
        for reason in (choice.get("finish_reason"), choice.get("native_finish_reason")):
            if reason in _INTERRUPTED:
                raise NoAnswer.ended_with(reason, reply)
        functions = [call.get("function") or call for call in message.get("tool_calls") or ()]
        if not functions and message.get("function_call"):
            functions = [message["function_call"]]
        return _with_function_calls(reply, functions)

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
        return False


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
    if not reply.flag and (reason or status != "completed"):
        raise NoAnswer.ended_with(reason or status, reply)
    reply = _with_function_calls(reply, (item for item in items if item["type"] == "function_call"))
    if commentary and not content and not reply.flag and not reply.tool_calls:
        raise NoAnswer("the reply holds only commentary on the model's progress.", reply)
    return reply


def _with_function_calls(reply: Reply, functions: Iterable[Json]) -> Reply:
    calls = (SentCall(function.get("name"), function.get("arguments")) for function in functions)
    return with_tool_calls(reply, calls)


def _tokens(usage: Json, input_field: str, output_field: str) -> Tokens | None:
    details = object_at(usage, f"{input_field}_details")
    return reported_tokens(
        input=usage.get(input_field),
        output=usage.get(output_field),
        cache_read=details.get("cached_tokens"),
        cache_write=details.get("cache_write_tokens"),
        total=usage.get("total_tokens"),
    )
