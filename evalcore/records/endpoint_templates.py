"""The texts of an endpoint's request, and the columns that they name.

Nothing here handles a case's text. `providers/endpoint/requests.py` fills it in.
"""

import json
import re
from collections.abc import Callable, Collection
from typing import Any, Literal, NamedTuple

from evalcore.records.base import parse_yaml
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError

AS_JSON = ":json"
"""After a column's name, this sends the JSON that its cell holds, and not the cell's text."""
PLACEHOLDER = re.compile(
    r"\\\{|\{\{ *(?P<double>[^{}\n]{1,100}?) *\}\}|\{(?P<single>[^{}\s][^{}\n]{0,100})\}"
)
"""An escaped brace, or a name in braces. `{ name }` is none, because GraphQL is written so."""
VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}")
_LOOKS_LIKE_NAME = re.compile(r"[^\W\d][\w .-]*")
_ADDRESS = re.compile(r"((?:[^/?#]*//)?[^/?#]*)([^?#]*)(?:\?([^#]*))?")
_ONLY_YAML_BOOLEANS = frozenset(["yes", "no", "on", "off"])
_JSON_NUMBER = re.compile(r"-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?")
_MAX_DEPTH = 50

Part = Literal["path", "query", "header", "body"]


class Place(NamedTuple):
    """Where a text stands in a request."""

    part: Part
    name: str = ""
    """The name of the parameter or the header, or the keys that lead to it, joined by dots."""

    def __str__(self) -> str:
        if self.part == "header":
            return f"the header “{self.name}”"
        whole = "the body" if self.part == "body" else "the address"
        return f"“{self.name}” in {whole}" if self.name else whole


Change = Callable[[Place, str], Any]


def changed_url(url: str, change: Change) -> str:
    """The address with each segment of its path and each value of its query changed."""
    match = _ADDRESS.match(url)
    assert match, "Every part of the pattern may be empty."
    server, path, query = match.groups()
    segments = [change(Place("path"), part) if part else "" for part in path.split("/")]
    url = server + "/".join(segments)
    if query is None:
        return url
    parameters = []
    for parameter in query.split("&"):
        name, equals, value = parameter.partition("=")
        if equals:
            parameters.append(f"{name}={change(Place('query', name), value)}")
        else:
            parameters.append(change(Place("query"), parameter))
    return f"{url}?{'&'.join(parameters)}"


def changed_body(body: Any, change: Change, keys: tuple[str, ...] = ()) -> Any:
    """The body with each text changed, at any depth. Its keys stay as they are."""
    if len(keys) > _MAX_DEPTH:
        raise EvalcoreError(f"The endpoint's body is nested more than {_MAX_DEPTH} levels deep.")
    if isinstance(body, dict):
        return {key: changed_body(value, change, (*keys, key)) for key, value in body.items()}
    if isinstance(body, list):
        return [changed_body(item, change, keys) for item in body]
    return change(Place("body", ".".join(keys)), body) if isinstance(body, str) else body


def changed_texts(endpoint: Endpoint, change: Change) -> Endpoint:
    """The endpoint with `change(place, text)` in the place of each text of its request."""
    return endpoint.replace(
        url=changed_url(endpoint.url, change),
        headers={
            name: change(Place("header", name), value) for name, value in endpoint.headers.items()
        },
        body=changed_body(endpoint.body, change),
    )


def request_texts(endpoint: Endpoint) -> list[tuple[Place, str]]:
    """Each text of an endpoint's request, with its place."""
    texts = []

    def collect(place: Place, text: str) -> str:
        texts.append((place, text))
        return text

    changed_texts(endpoint, collect)
    return texts


def names_in(text: str, columns: Collection[str] = ()) -> list[str]:
    """The names in a text's placeholders, as they are written.

    Braces around anything that is neither like a name nor one of `columns` are only text.
    """
    names = []
    for match in PLACEHOLDER.finditer(VARIABLE.sub("", text)):
        name = match["double"] or match["single"] or ""
        column = name.removesuffix(AS_JSON)
        if column in columns or _LOOKS_LIKE_NAME.fullmatch(column):
            names.append(name)
    return names


def placeholders(endpoint: Endpoint, columns: Collection[str] = ()) -> list[str]:
    """The names that an endpoint's address and body hold, in order and as they are written."""
    texts = [text for place, text in request_texts(endpoint) if place.part != "header"]
    return list(dict.fromkeys(name for text in texts for name in names_in(text, columns)))


def parse_endpoint_yaml(text: str, what: str) -> object:
    """Read YAML or JSON in which `{input}` may be unquoted. No message repeats a line of it."""
    import yaml

    if is_json(text):  # YAML refuses some JSON, such as any that is indented with tabs.
        return json.loads(text)
    try:
        text = _with_quotes(text, _nodes_to_quote(yaml.compose(text, yaml.SafeLoader), set()))
        return parse_yaml(text, what)
    except EvalcoreError as error:
        # The lines after the first quote the file, in which a secret may stand.
        raise EvalcoreError(str(error).partition("\n")[0]) from None
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        raise EvalcoreError(
            f"{what} is not valid YAML or JSON{where}. Put quotes around any text that holds "
            'braces, as in "Bearer ${TOKEN}" or "Question: {input}".'
        ) from None


def _with_quotes(text: str, nodes: list[Any]) -> str:
    for node in sorted(nodes, key=lambda node: -node.start_mark.index):
        start, end = node.start_mark.index, node.end_mark.index
        written = text[start:end]
        if node.id == "mapping":
            written = "{" + written.strip("{} ") + "}"
        text = text[:start] + json.dumps(written, ensure_ascii=False) + text[end:]
    return text


def is_json(text: str) -> bool:
    """Whether a text is JSON."""
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


def _nodes_to_quote(node: Any, seen: set[int]) -> list[Any]:
    """The nodes that YAML would read as something else than the text that was meant."""
    if node is None or id(node) in seen:
        return []
    seen.add(id(node))
    if _is_bare_placeholder(node) or _is_misread_scalar(node):
        return [node]
    children = []
    if node.id == "sequence":
        children = node.value
    elif node.id == "mapping":
        children = [child for pair in node.value for child in pair]
    return [found for child in children for found in _nodes_to_quote(child, seen)]


def _is_bare_placeholder(node: Any) -> bool:
    """Whether a node is `{input}` or `{{input}}`, which YAML reads as a key without a value."""
    if node.id != "mapping" or not node.flow_style or len(node.value) != 1:
        return False
    key, value = node.value[0]
    if value.id != "scalar" or value.value or value.style:
        return False
    return bool(key.id == "scalar" and not key.style) or _is_bare_placeholder(key)


def _is_misread_scalar(node: Any) -> bool:
    """Whether it is a date, a word such as `no`, or digits such as 007, which JSON has as text."""
    if node.id != "scalar" or node.style:
        return False
    kind = node.tag.rpartition(":")[2]
    if kind in ("int", "float"):
        return not _JSON_NUMBER.fullmatch(node.value)
    return bool(kind == "timestamp" or node.value.lower() in _ONLY_YAML_BOOLEANS)
