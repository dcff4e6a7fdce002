"""Deciding who may use the dashboard, however it was started."""

import sys
from typing import Any

import streamlit as st
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from streamlit import config

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import markdown_text
from evalcore.workspace import default_home
from evalcore.workspace.access import Access, access_rules, is_local


def load_access_rules() -> Access:
    """Read the rules, and refuse to start on an address that they do not allow."""
    try:
        access = access_rules(default_home().expanduser())
        if config.is_manually_set("server.address"):
            access.require_allowed(config.get_option("server.address") or "")
    except EvalcoreError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    config.set_option("server.allowedHosts", access.host_names)
    config.set_option("browser.gatherUsageStats", False)
    return access


def secrets(access: Access) -> dict[str, Any] | None:
    """Return the sign-in settings, as Streamlit takes them."""
    return {"auth": access.auth.model_dump()} if access.auth else None


class LocalOnly:
    """A middleware that refuses every request that is not from this machine to this machine.

    Checking the address at the start is not enough: another server, such as uvicorn, may choose it.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        endpoints = [scope.get("server"), scope.get("client")]
        hosts = [endpoint[0] for endpoint in endpoints if endpoint]
        if all(is_local(host) for host in hosts):
            await self._app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            refusal = "Evalcore serves other machines only with sign-in. See docs/team.md."
            await PlainTextResponse(refusal, 403)(scope, receive, send)


def middleware(access: Access) -> list[Middleware]:
    """Return the checks that every request must pass."""
    hosts = Middleware(TrustedHostMiddleware, [*access.host_names, "[::1]"], www_redirect=False)
    return [hosts] if access.auth else [Middleware(LocalOnly), hosts]


def require_sign_in(access: Access) -> None:
    """Stop here unless the visitor may come in."""
    if access.auth is None:
        return
    if st.user.get("is_logged_in") and access.admits(st.user.to_dict()):
        email = str(st.user.get("email"))
        st.session_state["signed_in_as"] = email
        st.sidebar.caption(markdown_text(email))
        st.sidebar.button("Sign out", on_click=st.logout, type="tertiary", icon=":material/logout:")
        return
    st.title("Evalcore")
    if st.user.get("is_logged_in"):
        st.error(markdown_text(f"{st.user.get('email')} is not on this workspace's list of users."))
        st.button("Sign out", on_click=st.logout)
    else:
        st.button("Sign in", on_click=st.login, type="primary")
    st.stop()
