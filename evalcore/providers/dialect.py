"""The part of an HTTP provider that differs from one to the next: its wire format."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple, Self

from evalcore.providers.base import Failure
from evalcore.providers.sent_calls import SentCall, with_tool_calls
from evalcore.providers.tool_names import STRICT_NAME
from evalcore.records.calls import Reply, Request
from evalcore.records.messages import Message
from evalcore.records.models import Model

Json = dict[str, Any]


class ModelPage(NamedTuple):
    """One page of a provider's list of models."""

    names: list[str]
    next_query: dict[str, str] | None = None
    """The query parameters that ask for the next page. They are None on the last page."""


class NoAnswer(Exception):
    """A successful response whose text is not the model's answer, and so must not be scored.

    Attributes:
        billed: The response as it was read, for its usage and its cost.
        failure: Whether only this call failed, or every call will.
    """

    def __init__(self, message: str, billed: Reply, failure: Failure = Failure.REJECTED) -> None:
        super().__init__(message)
        self.billed = billed
        self.failure = failure

    @classmethod
    def ended_with(cls, reason: object, billed: Reply) -> Self:
        """The error for a response that stopped for a reason that is not a natural end."""
        return cls(f"the reply ended with “{reason}”.", billed)


class UnsoundCall(NoAnswer):
    """A response that the provider ended because what the model wrote was no valid call.

    If tools were sent, that is the model's fault, and `billed` is its answer. Leaving it out as an
    error would raise the model's score.
    """

    def __init__(self, reason: str, reply: Reply, calls: Iterable[SentCall] = ()) -> None:
        spoiled = [call.spoiled(reason) for call in list(calls) or [SentCall("", "")]]
        super().__init__(f"the reply ended with “{reason}”.", with_tool_calls(reply, spoiled))


class Dialect(ABC):
    """A translation between our records and a provider's JSON. It sends nothing itself.

    Its readers may index a body freely. `HttpProvider` turns the errors that a body of another
    shape causes into a failed call.
    """

    models_path = "/models"
    """The path that lists the models, after the connection's address."""
    key_check_path = ""
    """A free path that demands the key, for a provider that lists its models to anyone."""
    usual_path = ""
    """The path under which to look for the API, if an address that has none does not serve it."""
    forbidden_means_moderated = False
    """Whether HTTP 403 means that one prompt was blocked, and not that the key is wrong."""
    allowed_tool_name = STRICT_NAME
    """The names that a tool may have. `request` is given others in place of those that may not."""

    @abstractmethod
    def headers(self, key: str) -> dict[str, str]:
        """Make the headers that carry the key. It is not called for a connection without one."""

    @abstractmethod
    def request(self, model: Model, request: Request) -> tuple[str, Json]:
        """Make the path and the body of the POST request for a call."""

    @abstractmethod
    def reply(self, body: Json) -> Reply:
        """Read the answer in a successful response, or raise `NoAnswer`.

        Usage must be read with the functions of `records.usage`, since a server can send anything.
        """

    def answer(self, model: Model, body: Json) -> Reply:
        """Read the answer, for a dialect that needs the model's settings in order to judge it."""
        return self.reply(body)

    def api_base(self, url: str) -> str:
        """The address to which paths are added, given the one that a connection has stored."""
        return url

    def advice(self, error_text: str) -> str:
        """A sentence that says what to do about one of the provider's errors, if there is one."""
        return ""

    def models(self, body: Json) -> ModelPage:
        """Read one page of the list of models."""
        return ModelPage([model["id"] for model in body["data"] or ()])

    def adapt(self, model: Model, sent_body: Json, error_text: str) -> bool:
        """Learn from a server that rejected a request and asked for it in another form.

        Return True only if the next request will differ, because it is then sent at once.
        """
        return False


def without_empty(**fields: object) -> Json:
    """Make an object of the fields that have a value. Zero and False count as values."""
    return {name: value for name, value in fields.items() if value not in (None, "", {}, [])}


def object_at(body: Json, key: str) -> Json:
    """The object under a key. It is empty if the key is absent or holds anything else."""
    value = body.get(key)
    return value if isinstance(value, dict) else {}


def split_system(request: Request) -> tuple[str, list[Message]]:
    """Split the messages into the system text and the other turns."""
    system_texts = [turn["content"] for turn in request.messages if turn["role"] == "system"]
    other_turns = [turn for turn in request.messages if turn["role"] != "system"]
    return "\n\n".join(system_texts), other_turns
