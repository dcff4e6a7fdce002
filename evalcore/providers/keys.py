"""API keys: keeping those that users paste, and hiding them in what servers send back."""

import json
from pathlib import Path

from filelock import FileLock

from evalcore.records.errors import EvalcoreError, StorageError
from evalcore.records.files import write_whole
from evalcore.records.models import Connection

_SHORTEST_SECRET = 8


class KeyRing:
    """The pasted keys, in a file that only the user can read.

    Each key is bound to the provider and address that it was pasted for, and is handed out for no
    other. `registry.find_key` also looks in the environment.
    """

    def __init__(self, home: Path) -> None:
        self._path = home / "keys.json"

    def get(self, connection: Connection) -> str | None:
        """The key that was pasted for this connection at its present address."""
        entry = self._read().get(connection.name, {})
        if entry.get("kind") == connection.kind and entry.get("url") == connection.base_url:
            return entry["key"]
        return None

    def set(self, connection: Connection, key: str | None) -> None:
        """Keep a key for the connection or, given none, forget the one that it has."""
        with FileLock(self._path.with_suffix(".lock")):
            entries = self._read()
            entries.pop(connection.name, None)
            if key:
                entries[connection.name] = {
                    "kind": connection.kind,
                    "url": connection.base_url,
                    "key": clean_key(key, source="The key"),
                }
            with write_whole(self._path, mode=0o600) as file:
                file.write(json.dumps(entries, indent=2).encode())

    def _read(self) -> dict[str, dict[str, str]]:
        try:
            return dict(json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return {}
        except (OSError, ValueError, TypeError):
            raise StorageError(
                f"Cannot read {self._path}. Delete it and paste the keys again."
            ) from None


def clean_key(key: str, *, source: str) -> str:
    """Strip the space around a key, and refuse one that cannot go in a header.

    The message names the `source`, and never the key.
    """
    key = key.strip()
    if not key.isascii() or not key.isprintable() or " " in key:
        raise EvalcoreError(f"{source} holds a space or a character that no API key has.")
    return key


def without_key(text: str, key: str | None) -> str:
    """Mask the key in a text, because some servers echo it.

    A short placeholder such as "none" is no secret, and masking it would damage ordinary words.
    """
    if key and len(key) >= _SHORTEST_SECRET:
        return text.replace(key, "[key]")
    return text
