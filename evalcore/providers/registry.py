"""Choosing the provider for a connection. Each is imported only when it is used."""

from importlib.util import find_spec
from pathlib import Path

from evalcore.providers.base import Provider
from evalcore.providers.endpoints import NEEDS_KEY, PROVIDER_DEFAULTS
from evalcore.providers.keys import KeyRing
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Connection


def require_usable(connection: Connection, keys: KeyRing) -> None:
    """Refuse a connection that lacks its address, its key or its package."""
    usual = PROVIDER_DEFAULTS[connection.kind]
    if connection.kind == "copilot":
        if find_spec("copilot") is None:
            raise EvalcoreError(
                'Copilot needs an extra. In the clone, run: pip install ".[copilot]"'
            )
    elif not connection.base_url:
        hint = f" ({Hint.BASE_URL})" if connection.kind == "compatible" else ""
        raise EvalcoreError(
            f"{connection.name} has no address. Give one{hint}, save a connection on the Models "
            f"page, or set {usual.url_variable}."
        )
    if connection.kind in NEEDS_KEY and not keys.get(connection):
        raise EvalcoreError(
            f"There is no API key for {connection.name} at {connection.base_url}. Paste one on the "
            f"Models page, or set {usual.key_variables[0]}."
        )


def open_provider(connection: Connection, home: Path) -> Provider:
    """A provider with the connection's key."""
    key = KeyRing(home).get(connection)
    if connection.kind == "copilot":
        from evalcore.providers.copilot import CopilotProvider

        return CopilotProvider(connection, key, home)
    from evalcore.providers.http import HttpProvider

    return HttpProvider(connection, key)


def environment_variables() -> list[str]:
    """Every variable from which some provider reads its address or its key."""
    return [
        name
        for defaults in PROVIDER_DEFAULTS.values()
        for name in (defaults.url_variable, *defaults.key_variables)
    ]
