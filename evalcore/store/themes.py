"""Storing the themes that models have proposed, with their labels."""

from collections.abc import Collection, Sequence

from evalcore.records.themes import ThemeSearch
from evalcore.store.database import Database
from evalcore.store.documents import DocumentStore

_KIND = "theme search"


class ThemeStore:
    """The searches for themes. Each is a document that is named after its runs and its job."""

    def __init__(self, database: Database, documents: DocumentStore) -> None:
        self._database = database
        self._searches = documents.collection(_KIND, ThemeSearch)

    def put(self, search: ThemeSearch) -> None:
        """Store a search, in place of its earlier state."""
        self._searches.put(_name(search.run_ids, search.uid), search)

    def get(self, run_ids: Sequence[str], uid: str) -> ThemeSearch | None:
        """Return the search of one job, if it is stored."""
        return self._searches.get(_name(run_ids, uid))

    def ended(self, run_ids: Sequence[str]) -> list[ThemeSearch]:
        """Return the ended searches on exactly these runs, in the order in which they ended."""
        return [search for search in self.among(run_ids) if len(search.run_ids) == len(run_ids)]

    def among(self, run_ids: Collection[str]) -> list[ThemeSearch]:
        """Return the ended searches on one or two of these runs, in the order in which they ended."""
        with self._database.read():
            names = [name for name, its_ids in self._names().items() if its_ids <= set(run_ids)]
            searches = [self._searches.get(name) for name in names]
        ended = [search for search in searches if search and search.ended_at]
        return sorted(ended, key=lambda search: search.ended_at or 0)

    def delete_on(self, run_id: str) -> None:
        """Remove every search that read the answers of a run."""
        for name, its_ids in self._names().items():
            if run_id in its_ids:
                self._searches.delete(name)

    def _names(self) -> dict[str, set[str]]:
        """Return the name of each search with the ids of its runs, without reading its labels."""
        rows = self._database.rows("SELECT name FROM documents WHERE kind = ?", [_KIND])
        return {name: set(name.partition(" ")[0].split(",")) for (name,) in rows}


def _name(run_ids: Sequence[str], uid: str) -> str:
    return f"{','.join(sorted(run_ids))} {uid}"
