"""Where each provider lives, and which variables hold its address and key."""

import ipaddress
import os
import socket
import urllib.request
from typing import NamedTuple
from urllib.parse import urlsplit

from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection, ProviderKind


class ProviderDefaults(NamedTuple):
    """A provider's conventions."""

    url: str
    url_variable: str
    key_variables: tuple[str, ...]


PROVIDER_DEFAULTS: dict[ProviderKind, ProviderDefaults] = {
    "openai": ProviderDefaults("https://api.openai.com/v1", "OPENAI_BASE_URL", ("OPENAI_API_KEY",)),
    "anthropic": ProviderDefaults(
        "https://api.anthropic.com", "ANTHROPIC_BASE_URL", ("ANTHROPIC_API_KEY",)
    ),
    "gemini": ProviderDefaults(
        "https://generativelanguage.googleapis.com",
        "GOOGLE_GEMINI_BASE_URL",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    "azure": ProviderDefaults("", "AZURE_OPENAI_ENDPOINT", ("AZURE_OPENAI_API_KEY",)),
    "openrouter": ProviderDefaults(
        "https://openrouter.ai/api/v1", "OPENROUTER_BASE_URL", ("OPENROUTER_API_KEY",)
    ),
    "ollama": ProviderDefaults("http://localhost:11434", "OLLAMA_HOST", ("OLLAMA_API_KEY",)),
    "copilot": ProviderDefaults(
        "", "COPILOT_PROVIDER_BASE_URL", ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
    ),
    "compatible": ProviderDefaults("", "COMPATIBLE_BASE_URL", ("COMPATIBLE_API_KEY",)),
}
NEEDS_KEY: tuple[ProviderKind, ...] = ("openai", "anthropic", "gemini", "azure", "openrouter")


def usual_url(kind: ProviderKind) -> str:
    """The address in the provider's variable, or else its own."""
    return clean_url(
        kind, os.environ.get(PROVIDER_DEFAULTS[kind].url_variable) or PROVIDER_DEFAULTS[kind].url
    )


def clean_url(kind: ProviderKind, url: str) -> str:
    """The base to which the provider's paths are added, however the user wrote it."""
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    if not url:
        return ""
    if kind == "ollama" and "://" not in url:
        url = f"http://{url}" if ":" in url else f"http://{url}:11434"
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable() or " " in url:
        raise EvalcoreError("A server's address looks like http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise EvalcoreError(
            "A server's address must hold no password, key or “?”, because it is stored with each "
            "run. Give the key on the Models page or in its variable."
        )
    if kind in ("anthropic", "gemini"):
        return url.removesuffix("/v1").removesuffix("/v1beta")
    if parts.path:
        return url
    return url + {"azure": "/openai/v1", "ollama": "/v1"}.get(kind, "")


def is_loopback(url: str) -> bool:
    """Whether the address is on this machine."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def proxy_for(url: str) -> str | None:
    """The proxy that the system's settings give for an address. This machine needs none."""
    parts, proxies = urlsplit(url), urllib.request.getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or is_loopback(url) or urllib.request.proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def require_reachable(connection: Connection) -> None:
    """Refuse an address at which nothing listens. Behind a proxy, only a call can tell."""
    parts = urlsplit(connection.base_url)
    if not parts.hostname or proxy_for(connection.base_url):
        return
    port = parts.port or (443 if parts.scheme == "https" else 80)
    try:
        socket.create_connection((parts.hostname, port), timeout=10).close()
    except (OSError, UnicodeError) as error:
        raise EvalcoreError(
            f"Cannot reach {connection.base_url}: {getattr(error, 'strerror', None) or error}. "
            "Check the address, and that the server is running."
        ) from None
