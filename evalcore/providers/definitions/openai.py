"""OpenAI."""

import re

from evalcore.providers.chat_completions import (
    ChatCompletionsDialect,
    named_schema,
    without_endpoint,
)
from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.dialect import Json, without_empty
from evalcore.providers.tool_turns import arguments_text, result_text
from evalcore.records.calls import Request
from evalcore.records.messages import Message
from evalcore.records.models import Model

_RESPONSES_ONLY = re.compile(
    r"^(gpt-|o\d).*-(pro|codex|deep-research|cyber)(-|$)|^(codex|computer-use)"
)


class OpenAIDialect(ChatCompletionsDialect):
    """Chat Completions, and the Responses API for the models that are served only through it."""

    max_tokens_field = "max_completion_tokens"

    def __init__(self) -> None:
        self._responses_only: set[str] = set()
        """The models that the server has said it serves only through the Responses API."""

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        if model.name not in self._responses_only and not _RESPONSES_ONLY.search(model.name):
            return super().request(model, request)
        text_options = None
        if request.schema:
            text_options = {"format": {"type": "json_schema", **named_schema(request.schema)}}
        return "/responses", without_empty(
            model=model.name,
            temperature=model.temperature,
            top_p=model.top_p,
            input=[item for turn in request.messages for item in _input_items(turn)],
            # This API takes a tool for strict unless it is told otherwise.
            tools=[
                {"type": "function", "strict": False} | tool for tool in self.declarations(request)
            ],
            store=False,
            max_output_tokens=model.max_tokens,
            reasoning=without_empty(effort=model.effort),
            text=text_options,
        )

    def adapt(self, model: Model, sent_body: Json, error_text: str) -> bool:
        if "messages" in sent_body and "v1/responses" in error_text:
            self._responses_only.add(model.name)
            return True
        return super().adapt(model, sent_body, error_text)


def _input_items(turn: Message) -> list[Json]:
    """A turn for the Responses API, in which each call and each result is an item of its own."""
    if turn["role"] == "tool":
        output = result_text(turn)
        return [{"type": "function_call_output", "call_id": turn["tool_call_id"], "output": output}]
    calls: list[Json] = [
        {
            "type": "function_call",
            "call_id": call["id"],
            "name": call["name"],
            "arguments": arguments_text(call),
        }
        for call in turn.get("tool_calls", ())
    ]
    if calls and not turn["content"]:
        return calls
    return [{"role": turn["role"], "content": turn["content"]}, *calls]


class OpenAI(HttpProviderDefinition):
    """OpenAI's own service."""

    name = "openai"
    title = "OpenAI"
    default_url = "https://api.openai.com/v1"
    url_variable = "OPENAI_BASE_URL"
    key_variables = ("OPENAI_API_KEY",)
    needs_key = True
    price_list_name = "openai"
    dialect = OpenAIDialect

    def api_base(self, url: str) -> str:
        if url == "https://api.openai.com":
            return self.default_url
        return without_endpoint(url)
