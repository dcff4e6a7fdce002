"""A user's own HTTP service, described so that it can answer like a model."""

import json
import re
from contextlib import suppress
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, PositiveInt, field_validator, model_validator

from evalcore.records.base import ONE_OR_MANY, Record

ENDPOINT = "endpoint"
"""The kind of an endpoint's connection, and what is written before its file in endpoint:FILE."""
CONTEXT_COLUMN = "returned context"
"""The key in `Answer.columns` of the passages that an endpoint retrieved, as a JSON list.

Its text is empty if the reply lacked them.
"""
RETRIEVED_COLUMN = "returned ids"
"""The key in `Answer.columns` of the ids of the documents that it retrieved, as a JSON list."""
PATH_TITLES = {
    "answer": "Answer",
    "context": "Context",
    "retrieved": "Retrieved ids",
    "tool_calls": "Tool calls",
    "input_tokens": "Input tokens",
    "output_tokens": "Output tokens",
    "cost": "Cost",
}
"""The fields of an `Endpoint` that name a part of the reply to keep, with what people call them."""
MARK = re.compile(r"((?:secret|hidden)~[0-9a-f]{8})")
"""What is stored and shown in the place of a value that is kept with the keys.

`secret~…` stands for a credential, which can be exchanged without making it another model.
`hidden~…` stands for a value that may be a secret or a setting, so it differs when the value does.
"""
FORM = "application/x-www-form-urlencoded"
PLAIN_TEXT = "text/plain"
_CREDENTIAL_MARK = re.compile(r"secret~[0-9a-f]{8}")
_HEADER_NAME = re.compile(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+")
_DEFAULT_PORTS = {"http": 80, "https": 443}

Method = Literal["GET", "POST", "PUT", "PATCH"]


class Endpoint(Record):
    """An HTTP request that names columns, and where its reply holds the answer.

    The paths are JMESPath. In a stream, they are applied to the data of each event.

    Attributes:
        url: The address. Its path and its query may name columns, as in "/ask?q={input}".
        method: The HTTP method. By default it is POST if there is a body, and otherwise GET.
        headers: The request's headers. All but the usual ones are treated as secrets.
        public_headers: The names of further headers that are no secret.
        body: The JSON to send. Any text in it may name columns.
        answer: The path of the answer. Without it, the reply is plain text and is all answer.
        context: The path of the passages that the service retrieved.
        retrieved: The path of the ids of the documents that it retrieved.
        tool_calls: The path of its calls of tools.
        input_tokens: The path of the number of input tokens.
        output_tokens: The path of the number of output tokens.
        cost: The path of the call's cost in dollars.
        error: The path at which a reply reports a failure. An empty path turns that check off.
        stream: Whether a stream's answer is its "deltas" joined or its "last" value. With "auto",
            the events decide.
        event: The names of the events that hold the answer, if not all do.
        done: A path that is true for a stream's last event, or that event's name or data, such as
            "[DONE]". A stream without that event counts as cut off.
        name: What to call it in reports. By default it is named after its file or its address.
        requests_per_minute: The most calls to send in a minute, if there is a limit.

    Example:
        >>> from evalcore import Endpoint
        >>> bot = Endpoint(url="http://localhost:8000/ask", body={"q": "{input}"}, answer="text")
        >>> bot.method, bot.origin
        ('POST', 'http://localhost:8000')
    """

    url: str = Field(min_length=1)
    method: Method = "POST"
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    public_headers: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    body: JsonValue = None
    answer: str = ""
    context: str = ""
    retrieved: str = ""
    tool_calls: str = ""
    input_tokens: str = ""
    output_tokens: str = ""
    cost: str = ""
    error: str = "error"
    stream: Literal["auto", "deltas", "last"] = "auto"
    event: Annotated[tuple[str, ...], ONE_OR_MANY] = ()
    done: str = ""
    name: str = Field(default="", max_length=100)
    requests_per_minute: PositiveInt | None = None

    def __hash__(self) -> int:
        return hash((self.url, self.name))  # Models are kept in sets, and a dict has no hash.

    @model_validator(mode="before")
    @classmethod
    def _with_defaults(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        given = {key: value for key, value in data.items() if value is not None}
        method = given.get("method") or ("POST" if "body" in given else "GET")
        return given | {"method": str(method).strip().upper()}

    @field_validator("url", "name", "error", "done", *PATH_TITLES)
    @classmethod
    def _stripped(cls, text: str) -> str:
        return text.strip()

    @field_validator("headers", mode="before")
    @classmethod
    def _headers_as_text(cls, headers: object) -> object:
        if not isinstance(headers, dict):
            return headers
        texts = {}
        for name, value in headers.items():
            if not _HEADER_NAME.fullmatch(str(name).strip()):
                raise ValueError("a header's name has only letters, digits and dashes")
            texts[str(name).strip()] = (
                json.dumps(value) if isinstance(value, int | float) else value
            )
        if len({name.lower() for name in texts}) < len(headers):
            raise ValueError("a header is given twice")
        return texts

    @field_validator("body", mode="before")
    @classmethod
    def _body_as_json(cls, body: object) -> object:
        """JSON that was written as one text is still JSON, and its values must be filled in as such."""
        if isinstance(body, str) and body.lstrip().startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                return json.loads(body)
        return body

    @model_validator(mode="after")
    def _body_suits_method(self) -> Self:
        if self.method == "GET" and self.body is not None:
            raise ValueError("a GET request has no body, so name the columns in its address")
        return self

    @property
    def origin(self) -> str:
        """The scheme, host and port, to which alone its secrets and the cases are sent."""
        return origin_of(self.url)

    @property
    def content_type(self) -> str:
        """The form in which the body is sent, in lower case."""
        headers = {name.lower(): value for name, value in self.headers.items()}
        return headers.get("content-type", "application/json").lower()

    @property
    def paths(self) -> dict[str, str]:
        """Those of `PATH_TITLES` that are set."""
        return {name: getattr(self, name) for name in PATH_TITLES if getattr(self, name)}

    @property
    def marks(self) -> list[str]:
        """The marks that stand for its secrets."""
        request = json.dumps([self.url, self.headers, self.body])
        return list(dict.fromkeys(MARK.findall(request)))

    def definition(self) -> dict[str, Any]:
        """What an endpoint's file would hold. Whatever has its default value is left out."""
        written = self.model_dump(mode="json", exclude_defaults=True)
        return {"url": self.url, "method": self.method} | written

    def comparable(self) -> dict[str, Any]:
        """The definition without what leaves the answers as they are: name, pace and credentials."""
        same = self.replace(name="", requests_per_minute=None, public_headers=())
        written = json.dumps(same.definition())
        return dict(json.loads(_CREDENTIAL_MARK.sub("secret", written)))

    def answers_like(self, other: "Endpoint | None") -> bool:
        """Whether both send the same request, and read its reply in the same way."""
        return other is not None and self.comparable() == other.comparable()


def origin_of(url: str) -> str:
    """An address's scheme, host and port in one spelling. It is empty for what is no address."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        return ""
    if parts.scheme not in _DEFAULT_PORTS or not host or port == 0:
        return ""
    if ":" in host:
        host = f"[{host}]"
    if port not in (None, _DEFAULT_PORTS[parts.scheme]):
        host += f":{port}"
    return f"{parts.scheme}://{host}"
