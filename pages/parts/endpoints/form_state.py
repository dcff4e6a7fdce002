"""What the form for an endpoint holds. No secret is in it, so all of it can be a draft.

Each field's value is kept apart from its widget. What is typed into the request's widgets may hold
a secret, and becomes a value only once marks have taken the place of its secrets.
"""

import json
from typing import Any

import streamlit as st

from evalcore.records.endpoints import PATH_TITLES, Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import SavedModel, Settings
from evalcore.records.text import as_typed
from evalcore.workspace.endpoint_editor import EndpointEditor
from pages.common import drafts
from pages.common.draft_form import DraftForm
from pages.common.shell import workspace
from pages.parts.models.tools_field import tools_text

REQUEST_FIELDS = ("method", "url", "headers", "public_headers", "body")
_REPLY_FIELDS = (*PATH_TITLES, "error", "stream", "done", "requests_per_minute")
_EDITOR = "endpoint editor"
_TEST_TEXTS = "texts for tests"
_BLANK = Endpoint(url="http://localhost", method="POST")


def editor() -> EndpointEditor:
    """Return the editor that holds this session's unsaved secrets."""
    if _EDITOR not in st.session_state:
        st.session_state[_EDITOR] = workspace().endpoints.editor()
    own: EndpointEditor = st.session_state[_EDITOR]
    return own


class EndpointForm(DraftForm):
    """The fields of a new endpoint, or of one that starts as a saved one.

    Attributes:
        prefix: What the key of each of its fields ends in.
        problem: Why the request that is typed cannot be used, or None.
        memory: What belongs to this form and is no draft, such as the reply to its test request.
    """

    def __init__(self, title: str, name: str, start: SavedModel | None) -> None:
        self.prefix = f"endpoint {title}"
        self.problem: EvalcoreError | None = None
        self.memory: dict[str, Any] = st.session_state.setdefault(self.key("memory"), {})
        self._take_typed_request()
        settings = start or Settings()
        stored = _fields_of(start.endpoint if start and start.endpoint else _BLANK) | {
            "name": name,
            "example": "",
            "system": settings.system,
            "prompt": settings.prompt,
            "tools": tools_text(settings.tools),
        }
        if start is None:
            stored["url"] = ""
        super().__init__(self.prefix, {self.key(each): stored[each] for each in stored})
        self._show_request()

    def key(self, field: str) -> str:
        """Return the session key of a field's value."""
        return f"{field} {self.prefix}"

    def __getitem__(self, field: str) -> Any:
        return st.session_state[self.key(field)]

    def set(self, **values: Any) -> None:
        """Change some fields. Call it from a callback, or run the page again."""
        for field, value in values.items():
            st.session_state[self.key(field)] = value

    def set_request(self, endpoint: Endpoint) -> None:
        """Replace the request, and whatever was typed for it, by that of an endpoint with marks."""
        fields = _fields_of(endpoint)
        self.set(**{field: fields[field] for field in REQUEST_FIELDS})
        self.memory.pop("shown", None)

    def set_reading(self, endpoint: Endpoint) -> None:
        """Take over how an endpoint reads its reply."""
        fields = _fields_of(endpoint)
        self.set(**{field: fields[field] for field in (*_REPLY_FIELDS, "event")})

    def typed_key(self, field: str) -> str:
        """Return the key for the widget of one of the `REQUEST_FIELDS`."""
        return f"typed {self.key(field)}"

    def bound(self, field: str, variant: str = "", empty: str | None = "") -> dict[str, Any]:
        """Return the arguments that tie a widget to any other field. `variant` makes a new widget."""
        key = f"widget {variant} {self.key(field)}"
        value = self[field] or empty
        # Setting it every time would undo what is being typed.
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        return {"key": key, "on_change": lambda: self.set(**{field: st.session_state[key]})}

    def test_text_key(self, column: str) -> str:
        """Return the key for the widget of a test text, and keep that text through a reload.

        It is a draft of its own, because typing a test question does not edit the endpoint.
        """
        key = self.key(f"test {column}")
        texts = dict(drafts.get(self.key(_TEST_TEXTS)) or {})
        texts[key] = st.session_state.setdefault(key, texts.get(key, ""))
        drafts.keep(self.key(_TEST_TEXTS), {each: text for each, text in texts.items() if text})
        return key

    def request(self) -> Endpoint | None:
        """Return the request with its marks and no paths, or None if there is no usable one."""
        if self.problem or not self["url"]:
            return None
        return Endpoint.parse(_request_fields({each: self[each] for each in REQUEST_FIELDS}), "It")

    def endpoint(self) -> Endpoint:
        """Return the whole endpoint, or raise an `EvalcoreError` that says what it lacks."""
        request = self.request()
        if request is None:
            raise self.problem or EvalcoreError("Give the service's address, or paste a command.")
        if missing := editor().missing(request):
            raise EvalcoreError(f"Enter the secret for {missing[0].place} first.")
        reading = {field: self[field] for field in _REPLY_FIELDS} | {"event": _list(self["event"])}
        return Endpoint.parse(request.definition() | reading, "The endpoint")

    def settings(self) -> dict[str, Any]:
        """Return the system text, the prompt and the tools."""
        return {field: self[field] or None for field in ("system", "prompt", "tools")}

    def discard(self) -> None:
        """Forget the edits and the test request."""
        super().discard()
        self.memory.clear()
        for key in drafts.get(self.key(_TEST_TEXTS)) or ():
            st.session_state.pop(key, None)
        drafts.forget(self.key(_TEST_TEXTS))

    def _take_typed_request(self) -> None:
        shown = self.memory.get("shown")
        typed = {field: st.session_state.get(self.typed_key(field)) for field in REQUEST_FIELDS}
        if shown is None or None in typed.values() or typed == shown:
            return
        try:
            self.set_request(editor().hide(_request_fields(typed)))
        except EvalcoreError as error:
            self.problem = error

    def _show_request(self) -> None:
        """Give the request's widgets its values, unless they hold typing that is still faulty."""
        values = {field: self[field] for field in REQUEST_FIELDS}
        if self.problem and self.memory.get("shown") == values:
            return
        self.problem = None
        self.memory["shown"] = values
        for field, value in values.items():
            if st.session_state.get(self.typed_key(field)) != value:
                st.session_state[self.typed_key(field)] = value


def _fields_of(endpoint: Endpoint) -> dict[str, Any]:
    body = ""
    if endpoint.body is not None:
        body = json.dumps(endpoint.body, indent=2, ensure_ascii=False)
    return {field: getattr(endpoint, field) for field in _REPLY_FIELDS} | {
        "method": endpoint.method,
        "url": endpoint.url,
        "headers": "\n".join(f"{name}: {value}" for name, value in endpoint.headers.items()),
        "public_headers": ", ".join(endpoint.public_headers),
        "body": body,
        "event": ", ".join(endpoint.event),
    }


def _request_fields(texts: dict[str, Any]) -> dict[str, Any]:
    """Read the texts of the `REQUEST_FIELDS`. No message repeats one, as it may be a secret."""
    if not as_typed(texts["url"]):
        raise EvalcoreError("Give the service's address, such as http://localhost:8000/ask.")
    headers = {}
    for number, line in enumerate(texts["headers"].split("\n"), start=1):
        name, colon, value = map(as_typed, line.partition(":"))
        if name in headers:
            raise EvalcoreError(f"Line {number} of the headers repeats an earlier header.")
        if name and colon:
            headers[name] = value
        elif line.strip():
            raise EvalcoreError(f"Write line {number} of the headers as Name: value.")
    return texts | {
        "headers": headers,
        "public_headers": _list(texts["public_headers"]),
        "body": editor().parse_body(texts["body"]),
    }


def _list(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
