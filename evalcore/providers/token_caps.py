"""Fitting the default token cap to a server that allows less.

Servers publish their limits in no common form, so they are learnt from the words of a rejection,
which costs nothing. A cap that the user set is never changed.
"""

import re

from pydantic_core import to_json

from evalcore.providers.base import Failure, ProviderError
from evalcore.records.calls import Request
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model

_LOWEST_CAP = 256
"""A prompt that leaves less room than this for its reply is too long for the server."""
_BYTES_PER_TOKEN = 3
_FRAMING_TOKENS = 50
_MOST_OF_CONTEXT = 0.75
"""A cap above this share of the context is the fault of the cap, and not of one long prompt."""

_NUMBER = r"[`'\"]?(\d{1,3}(?:,\d{3}){1,2}|\d{3,9})\b"
_CONTEXT_WORDS = r"context[ _](?:length|window|size|limit)|max_model_len|max_total_tokens"
_NAMES_CONTEXT = re.compile(_CONTEXT_WORDS, re.IGNORECASE)
_NAMES_CAP = re.compile(r"max(?:imum)?[ _]?(?:completion|output|new)?[ _]?tokens", re.IGNORECASE)
_SAYS_TOO_LARGE = re.compile(
    r"too (?:large|high|big)|exceed|at most|less than|cannot be greater|range|maximum|[<>]",
    re.IGNORECASE,
)
_STATED_CONTEXT = re.compile(
    rf"(?:{_CONTEXT_WORDS})(?: is| of|:|=| )[ (]*{_NUMBER}"
    rf"|\+ `?max_new_tokens`? must (?:be <=|not exceed) {_NUMBER}"
    rf"|\d \+ \d+ > {_NUMBER}",
    re.IGNORECASE,
)
_STATED_CAP = re.compile(
    rf"(?:at most|less than or equal to|<=|\d >|maximum (?:value )?(?:is|of)|\[1,) ?{_NUMBER}",
    re.IGNORECASE,
)


class TokenCaps:
    """The limits that one server has stated for its models, and the caps that follow from them."""

    def __init__(self) -> None:
        self._largest_caps: dict[str, int] = {}
        self._contexts: dict[str, int] = {}

    def first_cap(self, model: Model, request: Request) -> int | None:
        """The cap to try first for a request."""
        if _is_chosen(model):
            return model.max_tokens
        limits = []
        if largest_cap := self._largest_caps.get(model.name):
            limits.append(largest_cap)
        if context := self._contexts.get(model.name):
            # The prompt's length is only an estimate, so the server gets to judge a long one.
            limits.append(max(context - _estimated_tokens(request), context // 4))
        if not limits:
            return model.max_tokens
        return min(DEFAULT_MAX_TOKENS, *limits)

    def lower_cap(
        self, model: Model, request: Request, sent_cap: int | None, message: str
    ) -> int | None:
        """The cap to try after a rejection with this message, or None if no lower one can help.

        Raises:
            ProviderError: The user set a cap that the server will refuse for every prompt.
        """
        if sent_cap is None and str(DEFAULT_MAX_TOKENS) in message:
            sent_cap = DEFAULT_MAX_TOKENS  # An API that requires a cap was sent the default.
        blames_cap = bool(_NAMES_CAP.search(message) and _SAYS_TOO_LARGE.search(message))
        names_context = bool(_NAMES_CONTEXT.search(message))
        if sent_cap is None or not (blames_cap or names_context):
            return None

        context = _stated_number(_STATED_CONTEXT, message)
        largest_cap = None
        if context is None:
            largest_cap = _stated_number(_STATED_CAP, message)
        if _is_chosen(model):
            if context:
                fits_no_prompt = sent_cap > context * _MOST_OF_CONTEXT
            elif largest_cap:
                fits_no_prompt = sent_cap > largest_cap
            else:
                fits_no_prompt = not names_context
            if fits_no_prompt:
                raise _cap_too_high(model, sent_cap, message)
            return None

        if context:
            self._contexts[model.name] = context
        elif largest_cap and blames_cap:
            self._largest_caps[model.name] = largest_cap
        cap = self.first_cap(model, request)
        if cap and cap < sent_cap:
            return cap
        # Halving is not remembered, because one long prompt must not shorten the other replies.
        half = sent_cap // 2
        return half if half >= _LOWEST_CAP else None


def _is_chosen(model: Model) -> bool:
    return model.max_tokens is not None and not model.has_default_cap


def _estimated_tokens(request: Request) -> int:
    size = sum(len(message["content"].encode(errors="replace")) for message in request.messages)
    if calls := [turn["tool_calls"] for turn in request.messages if "tool_calls" in turn]:
        size += len(to_json(calls))
    if request.tools:
        size += len(to_json(request.tools))
    return size // _BYTES_PER_TOKEN + _FRAMING_TOKENS


def _stated_number(pattern: re.Pattern[str], message: str) -> int | None:
    """The limit that a message states, from whichever of the pattern's groups matched."""
    match = pattern.search(message)
    if match is None or match.lastindex is None:
        return None
    return int(match[match.lastindex].replace(",", ""))


def _cap_too_high(model: Model, cap: int, message: str) -> ProviderError:
    return ProviderError(
        f"The token cap of {cap:,} is more than the server allows for {model.label}. Set a lower "
        f"one, or set none so that one is found. The server says: {message}",
        Failure.FATAL,
    )
