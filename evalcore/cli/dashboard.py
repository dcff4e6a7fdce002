"""The command that opens the dashboard."""

import gc
import socket
import sys
from typing import Annotated

import typer

from evalcore.records.errors import EvalcoreError
from evalcore.workspace import Workspace
from evalcore.workspace.access import access_rules
from evalcore.workspace.bundle import BUNDLE


def dashboard(
    port: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=65535, help="8501, or the next free one.")
    ] = None,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Do not open a browser.")
    ] = False,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Any but loopback needs sign-in.")
    ] = "127.0.0.1",
) -> None:
    """Open the dashboard."""
    access_rules(Workspace().home).require_allowed(host)
    if port:
        try:
            socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            ).close()
        except OSError as error:
            raise EvalcoreError(
                f"Cannot listen on {host}, port {port}: {error.strerror}."
            ) from None
    from streamlit.web import cli

    gc.set_threshold(700)  # Python's own: a server, unlike a command, lives on with its garbage.

    flags = {
        "server.address": host,
        "server.port": port,
        "server.headless": "true" if no_browser else None,
        "server.fileWatcherType": "none",
        "browser.gatherUsageStats": "false",
    }
    sys.argv = [
        "streamlit",
        "run",
        str(BUNDLE / "app.py"),
        *(f"--{k}={v}" for k, v in flags.items() if v),
    ]
    cli.main()
