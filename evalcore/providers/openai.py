"""OpenAI's two APIs, and the servers that follow Chat Completions."""

import re
from collections.abc import Iterable

from evalcore.providers.dialect import Dialect, Json, present, with_tool_calls
from evalcore.records.calls import CUT_OFF, REFUSAL, Reply, Request, Tokens
from evalcore.records.models import Model, ProviderKind

_RESPONSES_ONLY = re.compile(
    r"^(gpt-|o\d).*-(pro|codex|deep-research|cyber)(-|$)|^(codex|computer-use)"
)
_FLAGS = {"length": CUT_OFF, "max_output_tokens": CUT_OFF, "content_filter": REFUSAL}


class OpenAIDialect(Dialect):
    """OpenAI, Azure, OpenRouter, Ollama and other compatible servers."""

    def __init__(self, kind: ProviderKind) -> None:
        self._kind = kind
        self.has_responses = kind in ("openai", "azure")
        self.responses_only: set[str] = set()
        """Models that the server has said it serves only through the Responses API."""
        self.cap_name = "max_completion_tokens" if self.has_responses else "max_tokens"

    def headers(self, key: str) -> dict[str, str]:
        return {"api-key": key} if self._kind == "azure" else {"Authorization": f"Bearer {key}"}

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        shared = present(model=model.name, temperature=model.temperature, top_p=model.top_p)
        schema = request.schema and {"name": "verdict", "strict": True, "schema": request.schema}
        if self.has_responses and (
            model.name in self.responses_only or _RESPONSES_ONLY.search(model.name)
        ):
            return "/responses", shared | present(
                input=request.messages,
                store=False,
                max_output_tokens=model.max_tokens,
                reasoning=present(effort=model.effort),
                text=schema and {"format": {"type": "json_schema", **schema}},
            )
        return "/chat/completions", shared | present(
            messages=request.messages,
            seed=model.seed,
            reasoning_effort=model.effort,
            response_format=schema and {"type": "json_schema", "json_schema": schema},
            **{self.cap_name: model.max_tokens},
        )

    def reply(self, body: Json) -> Reply:
        if "choices" not in body and "output" in body:
            return _response(body)
        choice, usage = body["choices"][0], body.get("usage") or {}
        message = choice["message"]
        text = message.get("content") or ""
        if isinstance(text, list):
            text = "".join(part["text"] for part in text if part.get("type") == "text")
        cost = usage.get("cost") if self._kind == "openrouter" else None
        reply = Reply(
            text=text or message.get("refusal") or "",
            reasoning=message.get("reasoning") or message.get("reasoning_content") or "",
            flag=REFUSAL if message.get("refusal") else _FLAGS.get(choice.get("finish_reason"), ""),
            tokens=_tokens(usage, "prompt_tokens", "completion_tokens"),
            cost_usd=None if cost is None else float(cost),
        )
        calls = [call.get("function") or call for call in message.get("tool_calls") or ()]
        return _with_calls(reply, calls or filter(None, [message.get("function_call")]))


def _with_calls(reply: Reply, calls: Iterable[Json]) -> Reply:
    return with_tool_calls(reply, ((call.get("name"), call.get("arguments")) for call in calls))


def _response(body: Json) -> Reply:
    items = body["output"]
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    refusal = "".join(part.get("refusal", "") for part in parts)
    reason = (body.get("incomplete_details") or {}).get("reason", "")
    reply = Reply(
        text="".join(part.get("text", "") for part in parts) or refusal,
        reasoning="\n".join(part["text"] for item in items for part in item.get("summary") or ()),
        flag=REFUSAL if refusal else _FLAGS.get(reason, ""),
        tokens=_tokens(body.get("usage") or {}, "input_tokens", "output_tokens"),
    )
    return _with_calls(reply, (item for item in items if item["type"] == "function_call"))


def _tokens(usage: Json, input_name: str, output_name: str) -> Tokens | None:
    """None if the server left usage out or zeroed it: that must not read as free."""
    if usage.get(input_name) is None or usage.get(output_name) is None:
        return None
    read, details = int(usage[input_name]), usage.get(f"{input_name}_details") or {}
    # Some servers count reasoning in the total alone.
    written = max(int(usage[output_name]), int(usage.get("total_tokens") or 0) - read)
    cache = (int(details.get(name) or 0) for name in ("cached_tokens", "cache_write_tokens"))
    return Tokens(read, written, *cache) if read or written else None
