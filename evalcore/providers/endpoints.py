"""Servers' addresses: checking their form, and whether and how they can be reached."""

import ipaddress
import socket
import urllib.request
from urllib.parse import urlsplit

from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection


def require_valid_url(url: str) -> None:
    """Refuse what is no HTTP address, or may hold a secret. The message never repeats it."""
    if not _is_http_url(url):
        raise EvalcoreError("A server's address looks like http://localhost:8000/v1.")
    parts = urlsplit(url)
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise EvalcoreError(
            "A server's address must hold no password, key or “?”, because it is stored with each "
            "run. Give the key on the Models page or in its variable."
        )


def _is_http_url(url: str) -> bool:
    if not url.isprintable() or " " in url:
        return False
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def with_default_path(url: str, path: str) -> str:
    """Add `path` to an address that has none."""
    return url if urlsplit(url).path else url + path


def without_api_version(url: str) -> str:
    """Remove the version from the end of an address, for a dialect whose paths start with it."""
    return url.removesuffix("/v1").removesuffix("/v1beta")


def is_loopback(url: str) -> bool:
    """Whether the address is on this machine."""
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def proxy_for(url: str) -> str | None:
    """The proxy that the system's settings give for an address. Loopback never uses one."""
    parts = urlsplit(url)
    proxies = urllib.request.getproxies()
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
        cause = getattr(error, "strerror", None) or error
        raise EvalcoreError(
            f"Cannot reach {connection.base_url}: {cause}. "
            "Check the address, and that the server is running."
        ) from None
