"""API keys. Each is bound to the address that it was set for, and is handed out for no other."""

import json
import os
from pathlib import Path

from filelock import FileLock

from evalcore.providers.endpoints import PROVIDER_DEFAULTS, usual_url
from evalcore.records.errors import EvalcoreError, StorageError
from evalcore.records.files import write_whole
from evalcore.records.models import Connection


class KeyRing:
    """Pasted keys, in a file that only the user can read, and the usual variables."""

    def __init__(self, home: Path) -> None:
        self._path = home / "keys.json"

    def get(self, connection: Connection) -> str | None:
        """The key for this connection at this very address."""
        variable = self.variable(connection)
        return self.pasted(connection) or (
            _checked(os.environ[variable], variable) if variable else None
        )

    def pasted(self, connection: Connection) -> str | None:
        """The key that was pasted for it."""
        entry = self._read().get(connection.name, {})
        same = (entry.get("kind"), entry.get("url")) == (connection.kind, connection.base_url)
        return entry["key"] if same else None

    def variable(self, connection: Connection) -> str | None:
        """The variable that holds a key for it."""
        if connection.base_url != usual_url(connection.kind):
            return None
        if connection.kind == "copilot" and connection.base_url:
            return None  # A GitHub token is for GitHub, not for a server of the user's own.
        names = PROVIDER_DEFAULTS[connection.kind].key_variables
        return next((name for name in names if os.environ.get(name, "").strip()), None)

    def set(self, connection: Connection, key: str | None) -> None:
        """Keep a key for the connection, or forget it."""
        with FileLock(self._path.with_suffix(".lock")):
            keys = self._read()
            keys.pop(connection.name, None)
            if key:
                key = _checked(key, "The key")
                keys[connection.name] = {
                    "kind": connection.kind,
                    "url": connection.base_url,
                    "key": key,
                }
            with write_whole(self._path, mode=0o600) as file:
                file.write(json.dumps(keys, indent=2).encode())

    def _read(self) -> dict[str, dict[str, str]]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError):
            raise StorageError(
                f"Cannot read {self._path}. Delete it and paste the keys again."
            ) from None


def _checked(key: str, what: str) -> str:
    key = key.strip()
    if not (key.isascii() and key.isprintable()) or " " in key:
        raise EvalcoreError(f"{what} holds a space or a character that no API key has.")
    return key


def without_key(text: str, key: str | None) -> str:
    """The text without the key, which some servers echo. A short stand-in for a key is no secret."""
    return text.replace(key, "[key]") if key and len(key) >= 8 else text
