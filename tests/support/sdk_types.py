"""Holding a request's body to the types of its vendor's own SDK, with no key that they lack."""

import collections.abc
import json
import types
from functools import cache
from typing import Annotated, Any, Literal, NotRequired, Required, Union, get_args, get_origin

from typing_extensions import get_type_hints, is_typeddict

_LISTS = (list, collections.abc.Iterable, collections.abc.Sequence)


def validate(api, body):
    """Raise an error unless the SDK of "chat", "responses", "anthropic", "gemini" or "ollama" agrees."""
    if api == "gemini":
        from google.genai import types as gemini

        assert body.keys() <= {"contents", "tools", "systemInstruction", "generationConfig"}
        for model, values in (
            (gemini.Content, body["contents"]),
            (gemini.Tool, body.get("tools", [])),
        ):
            for value in values:
                model.model_validate_json(json.dumps(value), strict=True, extra="forbid")
    elif api == "ollama":
        from ollama._types import ChatRequest

        # The SDK does not know these two options of the server.
        known = {key: value for key, value in body.items() if key not in ("truncate", "shift")}
        ChatRequest.model_validate_json(json.dumps(known), strict=True, extra="forbid")
    else:
        _check(body, _parameters_type(api), "body")


def _parameters_type(api):
    if api == "anthropic":
        from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

        return MessageCreateParamsNonStreaming
    if api == "responses":
        from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming

        return ResponseCreateParamsNonStreaming
    from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming

    return CompletionCreateParamsNonStreaming


@cache
def _fields(typed_dict):
    return get_type_hints(typed_dict, include_extras=True)


def _check(value, kind, path):
    """Check a value against a type. Pydantic would not look inside the SDKs' iterables."""
    origin, arguments = get_origin(kind), get_args(kind)
    if kind in (Any, object):
        return
    if origin in (Required, NotRequired, Annotated):
        _check(value, arguments[0], path)
    elif origin in (Union, types.UnionType):
        problems = []
        for choice in arguments:
            try:
                _check(value, choice, path)
                return
            except AssertionError as problem:
                problems.append(str(problem))
        raise AssertionError(max(problems, key=lambda text: len(text.split(" ")[0])))
    elif origin is Literal:
        assert value in arguments, f"{path} is not one of {arguments}"
    elif is_typeddict(kind):
        assert isinstance(value, dict), f"{path} is no object"
        fields = _fields(kind)
        required = {name for name, each in fields.items() if get_origin(each) is Required}
        assert required <= value.keys() <= fields.keys(), f"{path} has not the keys of {kind}"
        for name, item in value.items():
            _check(item, fields[name], f"{path}.{name}")
    elif origin in _LISTS or getattr(origin, "__name__", "") == "SequenceNotStr":
        assert isinstance(value, list), f"{path} is no list"
        for place, item in enumerate(value):
            _check(item, arguments[0], f"{path}[{place}]")
    else:
        assert type(value) is (origin or kind), f"{path} is no {kind}"
