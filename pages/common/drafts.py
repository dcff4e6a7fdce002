"""Unsaved work, kept so that it survives a change of page and a reload.

A reload starts a new session, so the drafts are held in the server's memory, under a random token
that the address carries. A new session takes a copy of them, which keeps two tabs apart. Nothing is
written to the workspace, so a draft ends when the dashboard does.
"""

import secrets
import threading
from collections import OrderedDict
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

_PARAMETER = "draft"
_SESSION_KEY = "unsaved drafts"
_MAX_SESSIONS = 500


@dataclass
class _Drafts:
    """One session's drafts, by name."""

    token: str = field(default_factory=lambda: secrets.token_urlsafe(9))
    by_name: dict[str, Any] = field(default_factory=dict)
    copied_tokens: set[str] = field(default_factory=set)


_by_token: OrderedDict[str, dict[str, Any]] = OrderedDict()
"""The drafts of the sessions that used theirs most recently."""
_lock = threading.Lock()


def get(name: str) -> Any:
    """Return the draft that is kept under a name, or None."""
    return _own().by_name.get(name)


def keep(name: str, draft: object) -> None:
    """Keep a draft under a name, or forget it if it is empty. Call it whenever its form is drawn."""
    own = _own()
    with _lock:
        if draft:
            own.by_name[name] = draft
        else:
            own.by_name.pop(name, None)
        _by_token.pop(own.token, None)
        if own.by_name:
            _by_token[own.token] = own.by_name
        if len(_by_token) > _MAX_SESSIONS:
            _by_token.popitem(last=False)
    if own.by_name and st.query_params.get(_PARAMETER) != own.token:
        st.query_params[_PARAMETER] = own.token
    elif not own.by_name and _PARAMETER in st.query_params:
        del st.query_params[_PARAMETER]


def are_lost() -> bool:
    """Return whether the address names drafts that are no longer held, as after a restart."""
    token = st.query_params.get(_PARAMETER)
    return bool(token) and token != _own().token and token not in _by_token


def forget(name: str) -> None:
    """Drop a draft that has been saved or discarded."""
    keep(name, None)


def _own() -> _Drafts:
    """Return the session's drafts, with a copy of any that the address is the first to name.

    That is so after a reload, and also after Back from a page that was reloaded without them.
    """
    own: _Drafts = st.session_state.setdefault(_SESSION_KEY, _Drafts())
    token = st.query_params.get(_PARAMETER, "")
    if token != own.token and token not in own.copied_tokens:
        own.copied_tokens.add(token)
        with _lock:
            for name, draft in deepcopy(_by_token.get(token, {})).items():
                own.by_name.setdefault(name, draft)
    return own
