"""The database's formats. Each is a step from the one before, and a released step never changes."""

from collections.abc import Callable

from evalcore.store.migrations import format_1, format_2
from evalcore.store.sql import Connection

MIGRATIONS: list[Callable[[Connection], None]] = [format_1.create, format_2.upgrade]
