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
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


class SignIn(Record):
    """An OpenID Connect provider, in Streamlit's terms."""

    redirect_uri: str = Field(pattern=r"^https?://.+/oauth2callback$")
    cookie_secret: str = Field(min_length=32, repr=False)
    client_id: str
    client_secret: str = Field(repr=False)
    server_metadata_url: str
    client_kwargs: dict[str, str] = Field(default_factory=dict)


class Access(Record):
    """Without `auth`, the dashboard serves this machine alone."""

    allowed_users: tuple[str, ...] = ()
    auth: SignIn | None = None

    @property
    def host_names(self) -> list[str]:
        """The names under which the dashboard answers. Any other may be a rebound one."""
        public = urlsplit(self.auth.redirect_uri).hostname if self.auth else None
        return [*LOCAL_NAMES, *filter(None, [public])]

    def require_allowed(self, address: str) -> None:
        """Refuse to listen beyond loopback without sign-in."""
        if not self.auth and not is_local(address):
            raise EvalcoreError(
                f"Listening on {address or 'every address'} would let others spend your keys and "
                f"read your data. Set up sign-in in the workspace's {TEAM_FILE} first; see "
                "docs/team.md."
            )

    def admits(self, user: Mapping[str, object]) -> bool:
        """Whether a signed-in user is on the list, by an address that the provider stands behind."""
        if str(user.get("email_verified", True)).lower() != "true":
            return False
        return str(user.get("email", "")).lower() in {email.lower() for email in self.allowed_users}


def access_rules(home: Path) -> Access:
    """The rules in a workspace's `team.toml`, if it has one."""
    path = home / TEAM_FILE
    try:
        access = Access.parse(tomllib.loads(path.read_text("utf-8-sig")), str(path))
    except FileNotFoundError:
        return Access()
    except (OSError, ValueError) as error:
        raise EvalcoreError(f"Cannot read {path}: {error}") from None
    if not access.auth or not all(access.allowed_users or [""]):
        raise EvalcoreError(f"{path} needs both allowed_users and an [auth] section.")
    return access
