"""OpenAI's Chat Completions API, which several providers follow."""

from collections.abc import Iterable

from evalcore.providers.dialect import Dialect, Json, ToolCall, with_tool_calls, without_empty
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.models import Model

_FLAG_BY_REASON = {"length": CUT_OFF, "max_output_tokens": CUT_OFF, "content_filter": REFUSAL}


class ChatCompletionsDialect(Dialect):
    """The Chat Completions API. It also reads a reply in the form of the Responses API."""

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
        usage = body.get("usage") or {}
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


def _responses_api_reply(body: Json) -> Reply:
    items = body["output"]
    content: list[Json] = []
    summaries: list[Json] = []
    for item in items:
        if item["type"] == "message":
            content.extend(item["content"])
        summaries.extend(item.get("summary") or ())
    refusal = "".join(part.get("refusal", "") for part in content)
    reason = (body.get("incomplete_details") or {}).get("reason", "")
    reply = Reply(
        text="".join(part.get("text", "") for part in content) or refusal,
        reasoning="\n".join(summary["text"] for summary in summaries),
        flag=REFUSAL if refusal else _FLAG_BY_REASON.get(reason, ""),
        tokens=_tokens(body.get("usage") or {}, "input_tokens", "output_tokens"),
    )
    return _with_function_calls(reply, (item for item in items if item["type"] == "function_call"))


def _with_function_calls(reply: Reply, functions: Iterable[Json]) -> Reply:
    calls = (ToolCall(function.get("name"), function.get("arguments")) for function in functions)
    return with_tool_calls(reply, calls)


def _tokens(usage: Json, input_field: str, output_field: str) -> Tokens | None:
    """Read the usage. If it is missing or zero, give None, so that the call does not seem free."""
    if usage.get(input_field) is None or usage.get(output_field) is None:
        return None
    input_tokens = int(usage[input_field])
    # Some servers count reasoning in the total alone.
    rest_of_total = int(usage.get("total_tokens") or 0) - input_tokens
    output_tokens = max(int(usage[output_field]), rest_of_total)
    if not input_tokens and not output_tokens:
        return None
    details = usage.get(f"{input_field}_details") or {}
    return Tokens(
        input=input_tokens,
        output=output_tokens,
        cache_read=int(details.get("cached_tokens") or 0),
        cache_write=int(details.get("cache_write_tokens") or 0),
    )
