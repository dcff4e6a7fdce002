"""The request that a curl command would send."""

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

from evalcore.records.curl.options import read_options
from evalcore.records.curl.words import command_words
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import as_typed, quoted

_SET_BY_TRANSPORT = re.compile(
    r":.*|host|authority|content-length|connection|keep-alive|accept-encoding|transfer-encoding"
    r"|te|trailer|upgrade|expect|proxy-.*|if-none-match|if-modified-since"
)
_BROWSERS_OWN = re.compile(r"sec-(ch|fetch)-.*|sec-gpc|dnt|priority|upgrade-insecure-requests")
_HEADER_OPTIONS = {"user-agent": "User-Agent", "referer": "Referer"}
_NOT_APPLIED = {
    "insecure": "The command skips the check of the server's certificate. Evalcore checks it.",
    "proxy": "The command's proxy was left out.",
    "cacert": "The command's file of certificates was left out.",
    "capath": "The command's folder of certificates was left out.",
}
_VARIABLE = re.compile(r"(\$\{\w+\})")
_USER_IN_ADDRESS = re.compile(r"(?<=://)([^/?#]*)@")


@dataclass
class CurlRequest:
    """A request, in which a shell's variables are written as `${NAME}`.

    Attributes:
        url: The address, with its query.
        method: The HTTP method, in capitals.
        headers: The headers, without those that belong to one connection.
        body: The body as it would be sent, or None.
        notes: Sentences that tell the user what was left out.
    """

    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    body: str | None = None
    notes: list[str] = field(default_factory=list)

    def header(self, name: str) -> str | None:
        """Return a header's value, whatever the capitals of its name."""
        values = {each.lower(): value for each, value in self.headers.items()}
        return values.get(name.lower())

    def add_header(self, name: str, value: str) -> None:
        """Add a header, or add to its value if the command gives it twice."""
        name = next((each for each in self.headers if each.lower() == name.lower()), name)
        if self.headers.get(name, value) != value:
            separator = "; " if name.lower() == "cookie" else ", "
            value = self.headers[name] + separator + value
        self.headers[name] = value


def read_curl(pasted: str) -> CurlRequest:
    """Work out the request of a pasted command, without running it or reading any file."""
    words, notes = command_words(pasted)
    options = list(read_options(words))
    last = dict(options)
    if "head" in last:
        raise EvalcoreError("With -I, the command asks for headers alone, which hold no answer.")
    data = [_data(name, value) for name, value in options if name.startswith(("data", "json"))]
    query = [_url_encoded(value) for name, value in options if name == "url-query"]
    url = _only_address([as_typed(value) for name, value in options if name == "url"])
    request = CurlRequest(url=url, notes=notes)
    request.notes += [note for name, note in _NOT_APPLIED.items() if name in last]
    if user := _USER_IN_ADDRESS.search(url.partition("?")[0]):
        request.url = url.replace(user[0], "", 1)
        last.setdefault("user", unquote(user[1]))

    for name, value in options:
        if name == "header":
            _add_header(request, value)
        elif name == "cookie":
            request.add_header("Cookie", _cookie(value))
    for name, value in _implied_headers(last, request.notes).items():
        if request.header(name) is None:
            request.headers[name] = value

    if "get" in last:
        query = data + query
    elif data:
        request.body = ("" if "json" in last else "&").join(data)
    if query:
        request.url += ("&" if "?" in request.url else "?") + "&".join(query)
    request.method = last.get("request", "GET" if request.body is None else "POST").upper()
    return request


def _implied_headers(options: dict[str, str], notes: list[str]) -> dict[str, str]:
    """Return the headers that options other than -H stand for."""
    headers = {header: options[name] for name, header in _HEADER_OPTIONS.items() if name in options}
    if "user" in options:
        headers["Authorization"] = _basic(options["user"], notes)
    if "oauth2-bearer" in options:
        headers["Authorization"] = f"Bearer {options['oauth2-bearer']}"
    if "json" in options:
        headers |= {"Content-Type": "application/json", "Accept": "application/json"}
    return headers


def _add_header(request: CurlRequest, line: str) -> None:
    _require_no_file(line, "headers")
    name, colon, value = line[1:].partition(":")
    name = (line[:1] + name).strip()
    if not colon and not name.endswith(";"):
        raise EvalcoreError(
            "A header in the command has no colon. Write it in quotes, as -H 'Name: value'."
        )
    name = name.removesuffix(";")
    # To curl, “Name:” leaves a header out, and “Name;” sends it empty.
    if colon and not value.strip():
        return
    if not _SET_BY_TRANSPORT.fullmatch(name.lower()) and not _BROWSERS_OWN.fullmatch(name.lower()):
        request.add_header(name, value.strip())


def _data(option: str, value: str) -> str:
    if option == "data-urlencode":
        return _url_encoded(value)
    if option != "data-raw":
        _require_no_file(value, "body")
    return value


def _url_encoded(value: str) -> str:
    """Encode a `name=content` or a bare content as curl does, but leave its variables readable."""
    if "=" not in value and "@" in value:
        _require_no_file(value[value.index("@") :], "text")
    name, content = value.split("=", 1) if "=" in value else ("", value)
    parts = _VARIABLE.split(content)
    parts[::2] = [quote(part, safe="", errors="replace") for part in parts[::2]]
    return (f"{name}=" if name else "") + "".join(parts)


def _require_no_file(value: str, what: str) -> None:
    if value.startswith("@"):
        source = "its input" if value == "@-" else f"the file {quoted(value[1:])}"
        raise EvalcoreError(
            f"The command takes its {what} from {source}, and Evalcore reads no file for a "
            f"command. Put the {what} in the command itself."
        )


def _cookie(value: str) -> str:
    if "=" not in value and not _VARIABLE.fullmatch(value):
        raise EvalcoreError(
            "The command takes its cookies from a file, and Evalcore reads no file for a command. "
            "Write them in the command itself, as -b 'name=value'."
        )
    return value


def _basic(user: str, notes: list[str]) -> str:
    """Return the header for a `name:password`. One that is incomplete becomes a secret to paste."""
    if ":" in user and not _VARIABLE.search(user):
        return "Basic " + base64.b64encode(user.encode(errors="replace")).decode()
    notes.append(
        "The command signs in with a name and a password that it does not hold in full. Give them "
        "below, as name:password."
    )
    return "Basic ${NAME_AND_PASSWORD}"


def _only_address(addresses: list[str]) -> str:
    if not addresses or not addresses[0]:
        raise EvalcoreError("The command has no address.")
    if len(addresses) > 1:
        raise EvalcoreError(
            "The command has words that belong to no option, or several addresses. A header or a "
            "body that holds spaces needs quotes around it."
        )
    url = addresses[0].partition("#")[0]
    url = re.sub(r"\\([{}\[\]])", r"\1", url)  # Browsers escape what curl would take for a range.
    if variable := re.match(r"(?:\w+://)?[^/]*?(?:\$\{(\w+)\}|\{\{([^{}]+)\}\})", url):
        raise EvalcoreError(
            f"The server's name is in the variable {quoted(variable[1] or variable[2])}, and "
            "Evalcore reads no variable. Write the address in its place."
        )
    if "://" not in url:
        return f"http://{url}"
    if not url.lower().startswith(("http://", "https://")):
        raise EvalcoreError("The command's address must begin with http:// or https://.")
    return url
