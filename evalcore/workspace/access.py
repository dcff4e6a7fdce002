"""Who may use the dashboard: this machine's user, or the people listed in `team.toml`."""

import ipaddress
import tomllib
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError

TEAM_FILE = "team.toml"
LOCAL_NAMES = ("localhost", "127.0.0.1", "::1")


def is_local(address: str) -> bool:
    """Whether an address can be reached from this machine alone."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address == "localhost"
    if isinstance(parsed, ipaddress.IPv6Address) and parsed.ipv4_mapped:
        return parsed.ipv4_mapped.is_loopback
    return parsed.is_loopback


class SignIn(Record):
    """The settings of an OpenID Connect provider, under the names that Streamlit gives them."""

    redirect_uri: str = Field(pattern=r"^https?://.+/oauth2callback$")
    cookie_secret: str = Field(min_length=32, repr=False)
    client_id: str
    client_secret: str = Field(repr=False)
    server_metadata_url: str
    client_kwargs: dict[str, str] = Field(default_factory=dict)


class Access(Record):
    """The rules for who may use the dashboard. Without `auth`, it serves this machine alone."""

    allowed_users: tuple[str, ...] = ()
    auth: SignIn | None = None

    @property
    def host_names(self) -> list[str]:
        """The host names that the dashboard answers to. Any other may come from DNS rebinding."""
        names = list(LOCAL_NAMES)
        if self.auth:
            public_name = urlsplit(self.auth.redirect_uri).hostname
            if public_name:
                names.append(public_name)
        return names

    def require_allowed(self, address: str) -> None:
        """Refuse to listen beyond loopback without sign-in."""
        if not self.auth and not is_local(address):
            raise EvalcoreError(
                f"Listening on {address or 'every address'} would let others spend your keys and "
                f"read your data. Set up sign-in in the workspace's {TEAM_FILE} first; see "
                "docs/team.md."
            )

    def admits(self, user: Mapping[str, object]) -> bool:
        """Whether a signed-in user's email is on the list, and is not marked as unverified."""
        if str(user.get("email_verified", True)).lower() != "true":
            return False
        return str(user.get("email", "")).lower() in {email.lower() for email in self.allowed_users}


def access_rules(home: Path) -> Access:
    """Read the rules in a workspace's `team.toml`. Without one, only this machine is served."""
    path = home / TEAM_FILE
    try:
        access = Access.parse(tomllib.loads(path.read_text("utf-8-sig")), str(path))
    except FileNotFoundError:
        return Access()
    except (OSError, ValueError) as error:
        raise EvalcoreError(f"Cannot read {path}: {error}") from None
    if not access.auth or not access.allowed_users or "" in access.allowed_users:
        raise EvalcoreError(f"{path} needs both allowed_users and an [auth] section.")
    return access
