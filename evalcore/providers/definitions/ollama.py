"""Ollama."""

import os
import re
from urllib.parse import urlsplit

from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.dialect import (
    Dialect,
    Json,
    ModelPage,
    NoAnswer,
    without_empty,
)
from evalcore.providers.sent_calls import SentCall, with_tool_calls
from evalcore.providers.tool_turns import (
    arguments_object,
    result_text,
    schema_of,
)
from evalcore.records.calls import CUT_OFF, Reply, Request
from evalcore.records.messages import Message
from evalcore.records.models import Connection, Model
from evalcore.records.tool_calls import Tool
from evalcore.records.usage import reported_tokens

_PORT = 11434
_CLOUD_URL = "https://ollama.com"
_CLOUD_HOSTS = ("ollama.com", "www.ollama.com")
_API_PATH = re.compile(r"(?<!/)/(v1(/models)?|api(/(chat|generate|tags|v1))?)$")
_CONTEXT_VARIABLE = "OLLAMA_CONTEXT_LENGTH"
_SMALLEST_DEFAULT_CONTEXT = 2048
_CONTEXT_ADVICE = (
    f"Raise the connection's context length on the Models page, or set {_CONTEXT_VARIABLE}."
)
_THINK_BY_EFFORT = {"none": False, "off": False, "on": True}
"""Any other effort is sent as it is, as a level of thinking."""


class OllamaDialect(Dialect):
    """Ollama's native chat API.

    Its OpenAI-compatible API silently drops the part of a prompt that does not fit the context,
    cannot set that context, and replaces the model's own temperature with 1.
    """

    models_path = "/api/tags"
    allowed_tool_name = re.compile(r"\S+")

    def headers(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Bearer {key}"}

    def api_base(self, url: str) -> str:
        """Connections that earlier versions saved have an address that ends in "/v1"."""
        return url.removesuffix("/v1")

    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        return "/api/chat", without_empty(
            model=model.name,
            messages=list(map(_message, request.messages)),
            tools=list(map(_declaration, request.tools)),
            stream=False,
            truncate=False,
            shift=False,  # Otherwise a long reply pushes the prompt out of the context.
            format=request.schema,
            think=_THINK_BY_EFFORT.get(model.effort or "", model.effort),
            options=without_empty(
                num_ctx=_context_tokens(model),
                num_predict=model.max_tokens,
                temperature=model.temperature,
                top_p=model.top_p,
                seed=model.seed,
            ),
        )

    def reply(self, body: Json) -> Reply:
        message = body["message"]
        reason = body.get("done_reason") or "stop"
        reply = Reply(
            text=message.get("content") or "",
            reasoning=message.get("thinking") or "",
            flag=CUT_OFF if reason == "length" else "",
            tokens=reported_tokens(body.get("prompt_eval_count"), body.get("eval_count")),
        )
        if body.get("done") is False:
            raise NoAnswer("the server broke the reply off.", reply)
        if reason not in ("stop", "length"):
            raise NoAnswer.ended_with(reason, reply)
        functions = (call["function"] for call in message.get("tool_calls") or ())
        calls = (
            SentCall(function.get("name"), function.get("arguments")) for function in functions
        )
        return with_tool_calls(reply, calls)

    def answer(self, model: Model, body: Json) -> Reply:
        """Fail a reply for which the context had no room, so that the model is not blamed for it."""
        reply = self.reply(body)
        if reply.flag != CUT_OFF or reply.tokens is None:
            return reply
        used = reply.tokens.input + reply.tokens.output
        reached_cap = model.max_tokens is not None and reply.tokens.output >= model.max_tokens
        if not reached_cap and used >= (_context_tokens(model) or _SMALLEST_DEFAULT_CONTEXT):
            problem = f"its context was full after {used:,} tokens of prompt and reply."
            raise NoAnswer(f"{problem} {_CONTEXT_ADVICE}", reply)
        return reply

    def models(self, body: Json) -> ModelPage:
        return ModelPage([model["name"] for model in body["models"] or ()])

    def advice(self, error_text: str) -> str:
        if re.search("context (length|size|window)", error_text):
            return _CONTEXT_ADVICE
        return ""


def _declaration(tool: Tool) -> Json:
    schema = schema_of(tool)
    if "properties" in schema:
        # Ollama needs an object for each parameter, where JSON Schema also allows `true`.
        parts: Json = {
            name: {} if part is True else part
            for name, part in schema["properties"].items()
            if part is not False
        }
        schema = schema | {"properties": parts}
    function = without_empty(
        name=tool["name"], description=tool.get("description"), parameters=schema
    )
    return {"type": "function", "function": function}


def _message(turn: Message) -> Json:
    """Write a turn. Ollama matches results to calls by their order and the tools' names."""
    if turn["role"] == "tool":
        return {"role": "tool", "tool_name": turn["name"], "content": result_text(turn)}
    calls = [
        {"function": {"name": call["name"], "arguments": arguments_object(call)}}
        for call in turn.get("tool_calls", ())
    ]
    return {"role": turn["role"], "content": turn["content"]} | without_empty(tool_calls=calls)


def _context_tokens(model: Model) -> int | None:
    """The context length to ask for. Without one, the server uses its own."""
    if model.connection and model.connection.context_tokens:
        return model.connection.context_tokens
    text = os.environ.get(_CONTEXT_VARIABLE, "").strip() or "0"
    if not re.fullmatch("[0-9]{1,9}", text):
        message = f"The variable {_CONTEXT_VARIABLE} must be a number of tokens, such as 16384."
        raise ProviderError(message, Failure.FATAL)
    return int(text) or None


class Ollama(HttpProviderDefinition):
    """An Ollama server, or Ollama's own cloud."""

    name = "ollama"
    title = "Ollama"
    default_url = f"http://localhost:{_PORT}"
    url_variable = "OLLAMA_HOST"
    key_variables = ("OLLAMA_API_KEY",)
    takes_context = True
    dialect = OllamaDialect

    def expand_short_url(self, url: str) -> str:
        """Accept HOST, HOST:PORT and :PORT, with or without a path, as Ollama's own variable does."""
        if "://" in url:
            return url
        host, slash, path = url.partition("/")
        if host in _CLOUD_HOSTS:
            return _CLOUD_URL
        if host.count(":") > 1 and not host.startswith("["):
            host = f"[{host}]"  # It is an IPv6 address.
        if not re.search(r":\d+$", host):
            host += f":{_PORT}"
        if host.startswith(":"):
            host = f"127.0.0.1{host}"
        return f"http://{host}{slash}{path}"

    def api_base(self, url: str) -> str:
        parts = urlsplit(url)
        if parts.hostname in _CLOUD_HOSTS:
            return _CLOUD_URL
        # A server that listens on every interface is set up with an address that cannot be called.
        url = url.replace("//0.0.0.0", "//127.0.0.1", 1).replace("//[::]", "//[::1]", 1)
        return _API_PATH.sub("", url)

    def key_variables_for(self, connection: Connection) -> tuple[str, ...]:
        """A connection that an earlier version saved is at the same address, despite its "/v1"."""
        same_server = connection.replace(base_url=self.api_base(connection.base_url))
        return super().key_variables_for(same_server)

    def default_concurrency(self, connection: Connection) -> int | None:
        """Unless it is set up otherwise, a server of the user's own answers one call at a time."""
        if urlsplit(connection.base_url).hostname in _CLOUD_HOSTS:
            return None
        return 1

    def is_paid(self, connection: Connection, model_name: str, *, has_key: bool) -> bool:
        """A local server passes the calls for a cloud model on to Ollama's paid service."""
        if model_name.endswith("cloud"):
            return True
        return super().is_paid(connection, model_name, has_key=has_key)
