"""The only code that knows SQL: DuckDB for records, SQLite for the reply cache and the ledger."""

from pathlib import Path

from evalcore.records.gates import GateOutcome
from evalcore.store.calls import CallStore
from evalcore.store.database import Database
from evalcore.store.datasets import DatasetStore
from evalcore.store.documents import DocumentStore
from evalcore.store.jobs import JobStore
from evalcore.store.locks import Locks
from evalcore.store.queries import Queries
from evalcore.store.rescorings import RescoringStore
from evalcore.store.results import ResultStore
from evalcore.store.runs import RunStore
from evalcore.store.votes import VoteStore


class Store:
    """The records of one workspace. Any number of threads and processes can use it at once."""

    def __init__(self, home: Path) -> None:
        self.home = home
        self.database = Database(home)
        self.locks = Locks(home)
        self.datasets = DatasetStore(self.database)
        self.documents = DocumentStore(self.database)
        self.jobs = JobStore(self.database, self.locks)
        self.calls = CallStore(self.database)
        self.runs = RunStore(self.database, self.jobs)
        self.results = ResultStore(self.database, self.datasets)
        self.rescorings = RescoringStore(self.database, self.results)
        self.queries = Queries(self.database)
        self.votes = VoteStore(self.database)
        self.gate_outcomes = self.documents.collection("gate outcome", GateOutcome)
