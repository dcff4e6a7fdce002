"""The only code that knows SQL: DuckDB for records, SQLite for the reply cache and the ledger."""

import logging
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalcore.records.errors import EvalcoreError, StorageError
from evalcore.records.gates import GateOutcome
from evalcore.records.pairwise import JudgeRecord
from evalcore.records.suites import SavedSuite, SuiteRound
from evalcore.store.calls import CallStore
from evalcore.store.corrections import CorrectionStore
from evalcore.store.database import Database
from evalcore.store.datasets import DatasetStore
from evalcore.store.documents import DocumentStore
from evalcore.store.erasure import DELETION, Eraser
from evalcore.store.jobs import JobStore
from evalcore.store.label_attempts import LabelAttemptStore
from evalcore.store.ledger import Ledger
from evalcore.store.ledger_repair import REBUILT_NOTICE, open_ledger
from evalcore.store.playground import PlaygroundStore
from evalcore.store.queries import Queries
from evalcore.store.rescorings import RescoringStore
from evalcore.store.results import ResultStore
from evalcore.store.runs import RunStore
from evalcore.store.shown_labels import ShownLabelStore
from evalcore.store.table_queries import TableQueries
from evalcore.store.tags import TagStore
from evalcore.store.texts import Texts
from evalcore.store.themes import ThemeStore
from evalcore.store.votes import VoteStore

_OWN_FILES = ("evalcore.*duckdb*", "*.sqlite*", "keys.json", "team.toml", "before-restore-*")


class Store:
    """The records of one workspace. Any number of threads and processes can use it at once."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.database = Database(home)
        self.locks = self.database.locks
        self.datasets = DatasetStore(self.database)
        self.documents = DocumentStore(self.database)
        self.jobs = JobStore(self.database, self.locks)
        self.calls = CallStore(self.database)
        self.runs = RunStore(self.database, self.jobs)
        self.results = ResultStore(self.database, self.datasets)
        self.corrections = CorrectionStore(self.database)
        self.rescorings = RescoringStore(self.database, self.results)
        self.queries = Queries(self.database)
        self.table = TableQueries(self.database)
        self.texts = Texts(self.database)
        self.tags = TagStore(self.database)
        self.themes = ThemeStore(self.database, self.documents)
        self.label_attempts = LabelAttemptStore(self.database, self.documents)
        self.shown_labels = ShownLabelStore(self.database, self.documents)
        self.playground = PlaygroundStore(self.database)
        self.votes = VoteStore(self.database)
        self.gate_outcomes = self.documents.collection("gate outcome", GateOutcome)
        self.saved_suites = self.documents.collection("suite", SavedSuite)
        self.suite_rounds = self.documents.collection("suite round", SuiteRound)
        self.judges = self.documents.collection("pairwise judge", JudgeRecord)
        self.eraser = Eraser(self.database, self.jobs, self.runs)
        try:
            self.eraser.finish_abandoned()
        except (StorageError, OSError) as error:  # The workspace is usable all the same.
            logging.getLogger("evalcore").warning("A clean-up has to wait. %s", error)

    def ledger(self) -> Ledger:
        """Open the record of spending, for use in a `with` block."""
        return open_ledger(self.database)

    def is_own_file(self, path: Path) -> bool:
        """Whether writing to a path would replace a file that the workspace depends on."""
        path = path.resolve()
        return path.parent == self.home.resolve() and any(map(path.match, _OWN_FILES))

    def notices(self) -> list[str]:
        """What has happened to the workspace that its users should know, a sentence each."""
        with self.ledger() as ledger:
            return [REBUILT_NOTICE] if ledger.was_rebuilt_this_month() else []

    @contextmanager
    def deleting(self) -> Iterator[None]:
        """A transaction that deletes records, after which their text is erased from every file.

        If the erasing fails or is killed, it is done when the workspace is next opened.
        """
        with self.ledger():  # If it is lost, it must be rebuilt before any call is deleted.
            pass
        name = DELETION + uuid.uuid4().hex
        with self.locks.unfinished(name):
            try:
                with self.database.write():
                    yield
            except EvalcoreError as error:
                if not isinstance(error, StorageError):  # It was refused, so nothing is to erase.
                    self.locks.mark_finished(name)
                raise
            try:
                self.eraser.erase()
            except (StorageError, OSError) as error:
                raise StorageError(
                    f"It is deleted, but its text could not yet be erased from the files. {error} "
                    "Evalcore tries again each time that it opens the workspace."
                ) from None
