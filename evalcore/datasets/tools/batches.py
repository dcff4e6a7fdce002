"""The files of OpenAI's and Anthropic's batch APIs. Results have no inputs, so they are joined."""

from collections.abc import Iterator

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.nesting.provider_replies import open_envelope
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    keys_except,
    prompt_at,
    text_at,
    total,
)


def _each_choice(result: Record) -> Iterator[Record]:
    """Make a record for each answer. The usage is of the whole call, so it cannot be shared out."""
    body = search("response.body", result)
    answers = open_envelope(body) or [None]
    usage = search("usage", body) if len(answers) == 1 else None
    for answer in answers:
        yield result | {"_output": answer, "_usage": usage}


def _openai_error(result: Record) -> object:
    error = search("error || response.body.error", result)
    status = search("response.status_code", result)
    if error:
        return search("message || code", error) or error
    return None if status in (None, "200") else f"The call ended with HTTP status {status}."


def _anthropic_error(result: Record) -> object:
    ending = search("result.type", result)
    if ending == "succeeded":
        return None
    message = search("result.error.error.message || result.error.message", result)
    return message or f"The request ended as “{ending}”."


def _anthropic_system(request: Record) -> object:
    system = search("params.system", request)
    return "\n".join(map(str, as_list(search("[].text", system)))) or system


OPENAI_RESULTS = ToolFormat(
    name="the results of an OpenAI batch",
    tool="OpenAI",
    keys=("custom_id", "response"),
    condition="response.body || response.status_code || (!response && error.message)",
    split=_each_choice,
    fields={
        "id": "custom_id",
        "model": "response.body.model",
        "output": "_output",
        "error": _openai_error,
        "input tokens": "_usage.prompt_tokens || _usage.input_tokens",
        "output tokens": "_usage.completion_tokens || _usage.output_tokens",
    },
)
OPENAI_REQUESTS = ToolFormat(
    name="the requests of an OpenAI batch",
    keys=("custom_id", "body"),
    condition="body.messages || body.input || body.prompt",
    fields={
        "id": "custom_id",
        "input": prompt_at("body.messages || body.input || body.prompt"),
        "system": "body.instructions",
    },
    metadata=("{tools: body.tools}", keys_except("method", "url", "body")),
    guessed=("expected",),
)
ANTHROPIC_RESULTS = ToolFormat(
    name="the results of an Anthropic batch",
    tool="Anthropic",
    keys=("custom_id", "result"),
    condition="result.type",
    fields={
        "id": "custom_id",
        "model": "result.message.model",
        "output": text_at("result.message"),
        "error": _anthropic_error,
        "input tokens": total(
            "result.message.usage.input_tokens",
            "result.message.usage.cache_read_input_tokens",
            "result.message.usage.cache_creation_input_tokens",
        ),
        "output tokens": "result.message.usage.output_tokens",
    },
)
ANTHROPIC_REQUESTS = ToolFormat(
    name="the requests of an Anthropic batch",
    keys=("custom_id", "params"),
    condition="params.messages",
    lists=("requests",),
    fields={"id": "custom_id", "input": prompt_at("params.messages"), "system": _anthropic_system},
    metadata=("{tools: params.tools}", keys_except("params")),
    guessed=("expected",),
)
