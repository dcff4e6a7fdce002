"""The cases that a view lists, in its order, and the reading of their rows."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.analysis.case_table.outcomes import ABSENT, RunOutcomes
from evalcore.analysis.case_table.table import CaseTable, TableFinding
from evalcore.analysis.case_table.view import CaseView
from evalcore.analysis.cases import CaseVotes, MarkedText, read_results, votes_on
from evalcore.analysis.found_cases import Span
from evalcore.records.datasets import Case
from evalcore.records.output_calls import calls_first, split_for_reader
from evalcore.records.results import Result
from evalcore.records.tags import Annotation
from evalcore.records.text import clip
from evalcore.stats.intervals import Ints, Mask

_READ_CHARS = 20_000
"""Far more is read than is shown, because tool calls can be written readably only if whole."""
START_CHARS = 160
"""How much of an answer a row holds."""
_BEFORE_FAULT = re.compile(r"^(?:Wrong argument: In “[^”]*”, |(?!Malformed)\w+ \w+: )")
"""The start of a reason, which says less than its rest and would fill a narrow cell."""
_LEAD_CHARS = 12
"""How much of an answer an excerpt holds before its highlighted piece."""


@dataclass(frozen=True)
class RunCell:
    """One run's part of a row.

    Attributes:
        outcome: "passed", "failed", "error", "unscored", "answered" in a run without scores,
            "not run" or "not in its version". Repeats that differ give "2 passed, 1 failed".
        score: The mean score of the repeats. A file's score and a criterion are in their own
            units, and any other is from 0 to 1.
        corrected: Whether a person has corrected a score.
        start: The start of the answer or its error. Of repeats, it is the first that did not pass.
        is_error: Whether `start` is that of an error.
    """

    outcome: str
    score: float | None
    corrected: bool
    start: str
    is_error: bool


@dataclass(frozen=True)
class CaseRow:
    """One row of the table.

    Attributes:
        case: The case, as the first run's dataset has it.
        cells: A cell for each run.
        preferred: In a comparison on votes, "A", "B" or "tie". It is empty without a vote.
        annotations: The tags and notes on the case and on its answers.
    """

    case: Case
    cells: Sequence[RunCell]
    preferred: str
    annotations: Sequence[Annotation]


@dataclass(frozen=True)
class OpenCase:
    """One case in full. `results` has, for each run, a result for each repeat."""

    case: Case
    results: Sequence[list[Result]]
    votes: CaseVotes


class CaseSelection:
    """The rows that a view lists. Its length is their number, and no text is read until asked for.

    Attributes:
        table: The table that it selects from.
        view: The filters and the order.
        found: The finding that the view is narrowed to, if there is one.
        sorted_by: The finding whose cases come first, if there is one.
    """

    def __init__(
        self,
        table: CaseTable,
        view: CaseView,
        order: Ints,
        matching: Mask,
        *,
        finding: TableFinding | None,
        sorted_by: TableFinding | None,
    ) -> None:
        """`order` has the index of every case of the table, whether or not it is `matching`."""
        self.table = table
        self.view = view
        self.found = finding.found if finding else None
        self.sorted_by = sorted_by
        self._order = order
        self._is_listed = matching[order]
        self._indexes = order[self._is_listed]

    def __len__(self) -> int:
        return len(self._indexes)

    @property
    def positions(self) -> list[int]:
        """The position of each listed case in the first run's dataset, in the order of the rows."""
        return list(self.table.positions[0][self._indexes].tolist())

    def has_sorted_finding(self, case: Case) -> bool:
        """Return whether a case has the finding that the rows are sorted by."""
        return self.sorted_by is not None and case.position in self.sorted_by.found.positions

    def rows(self, start: int = 0, stop: int | None = None) -> list[CaseRow]:
        """Read the rows from `start` up to `stop`, counted from 0. By default, read them all."""
        rows = []
        for indexes in self._chunks(self._indexes[start:stop]):
            with self.table.store.database.read():
                cases = self._cases(indexes)
                starts = [self._starts(each, indexes) for each in self._outcomes]
                rows += self._rows(indexes, cases, starts)
        return rows

    def excerpts(self, rows: Sequence[CaseRow], run_number: int) -> list[MarkedText]:
        """Return, for each row, the first piece of one run's answer that shows the finding.

        It comes with a few words around it. It is empty where there is nothing to highlight.
        """
        if self.found is None or self.found.spans is None:
            return [[] for _ in rows]
        table = self.table
        indexes = np.searchsorted(table.positions[0], [row.case.position for row in rows])
        positions = table.positions[run_number][indexes].tolist()
        answers = table.store.texts.answers(table.runs[run_number], positions)
        excerpts = []
        for answer in answers:
            words, _ = split_for_reader(answer)
            spans = [span for span in self.found.spans(answer) if span[1] <= len(words)]
            excerpts.append(_excerpt(words, spans))
        return excerpts

    def call_faults(self, rows: Sequence[CaseRow]) -> list[list[str]]:
        """Return, for each run and row, what is wrong with the calls of the answer that is shown.

        It is empty unless a rule has failed them. No results are read where no run allows calls.
        """
        table = self.table
        if not rows or not any(run.allows_calls for run in table.runs):
            return [[""] * len(rows) for _ in table.runs]
        indexes = np.searchsorted(table.positions[0], [row.case.position for row in rows])
        _, results = self._read(indexes)
        return [[_call_fault(repeats) for repeats in of_run] for of_run in results]

    def whole_rows(self) -> Iterator[tuple[CaseRow, Sequence[list[Result]]]]:
        """Yield every row with each run's results. Its cells have no `start`.

        The rows come in the dataset's order, in which they are read several times more quickly.
        """
        for indexes in self._chunks(np.sort(self._indexes)):
            cases, results = self._read(indexes)
            no_starts = [[""] * len(indexes)] * len(results)
            rows = self._rows(indexes, cases, no_starts)
            yield from zip(rows, zip(*results, strict=True), strict=True)

    def open(self, case_id: str) -> OpenCase | None:
        """Read a case in full, whether or not it is listed. Return None if the table lacks it."""
        index = self.table.index_of(case_id)
        if index is None:
            return None
        (case,), results = self._read(np.array([index]))
        votes = CaseVotes()
        if self.table.is_comparison:
            (votes,) = votes_on(self.table.pairing, [index])
        return OpenCase(case, [of_run for (of_run,) in results], votes)

    def locate(self, case_id: str) -> tuple[int, bool]:
        """Return how many rows come before a case, and whether it is listed itself.

        A case that has left the list, as after a correction, so keeps its place between the others.
        """
        index = self.table.index_of(case_id)
        if index is None:
            return 0, False
        turn = int(np.flatnonzero(self._order == index)[0])
        return int(self._is_listed[:turn].sum()), bool(self._is_listed[turn])

    def id_at(self, number: int) -> str | None:
        """Return the id of the case in a row, or None if there is no such row."""
        if not 0 <= number < len(self):
            return None
        return self._cases(self._indexes[number : number + 1])[0].id

    @property
    def _outcomes(self) -> list[RunOutcomes]:
        return self.table.outcomes(self.view.scorer)

    def _chunks(self, indexes: Ints) -> Iterator[Ints]:
        table = self.table
        positions = table.positions[0][indexes].tolist()
        for chunk in table.store.datasets.chunks(table.runs[0].dataset, positions, table.runs):
            yield np.searchsorted(table.positions[0], chunk)

    def _cases(self, indexes: Ints) -> list[Case]:
        positions = self.table.positions[0][indexes].tolist()
        runs = self.table.runs
        outputs = any(run.shares_retrieval for run in runs)
        return self.table.store.datasets.at(runs[0].dataset, positions, outputs=outputs)

    def _read(self, indexes: Ints) -> tuple[list[Case], list[list[list[Result]]]]:
        """Read some cases, and for each run its results for each of them."""
        table = self.table
        with table.store.database.read():
            cases = self._cases(indexes)
            return cases, [
                read_results(table.store, run, positions[indexes].tolist(), table.runs[0], cases)
                for run, positions in zip(table.runs, table.positions, strict=True)
            ]

    def _starts(self, outcomes: RunOutcomes, indexes: Ints) -> list[str]:
        positions = outcomes.positions[indexes].tolist()
        present = [position for position in positions if position != ABSENT]
        starts = self.table.store.table.answer_starts(outcomes.run, present, _READ_CHARS)
        places = zip(positions, outcomes.shown_repeat[indexes].tolist(), strict=True)
        return [clip(calls_first(starts.get(place, "")), START_CHARS) for place in places]

    def _rows(
        self, indexes: Ints, cases: Sequence[Case], starts: Sequence[Sequence[str]]
    ) -> list[CaseRow]:
        every_run = self._outcomes
        annotations = defaultdict(list)
        for each in self.table.store.tags.find(self.table.runs, [case.position for case in cases]):
            annotations[each.position].append(each)
        rows = []
        for number, (index, case) in enumerate(zip(indexes.tolist(), cases, strict=True)):
            cells = [
                _cell(outcomes, index, of_run[number])
                for outcomes, of_run in zip(every_run, starts, strict=True)
            ]
            rows.append(CaseRow(case, cells, self._preferred(index), annotations[case.position]))
        return rows

    def _preferred(self, index: int) -> str:
        values = self.table.values
        if values is None or not self.table.is_by_votes or np.isnan(values.gaps[index]):
            return ""
        if values.gaps[index] == 0:
            return "tie"
        return "B" if values.gaps[index] > 0 else "A"


def _call_fault(repeats: Sequence[Result]) -> str:
    shown = next((result for result in repeats if result.status != "passed"), None)
    scores = shown.scores.values() if shown else ()
    reason = next((score.reason for score in scores if score.failure_kind), "")
    return _BEFORE_FAULT.sub("", reason, count=1)


def _excerpt(answer: str, spans: Sequence[Span]) -> MarkedText:
    if not spans:
        return []
    start, end = spans[0]
    end = min(end, start + START_CHARS)
    lead = answer[:start] if start <= _LEAD_CHARS else "…" + answer[start - _LEAD_CHARS : start]
    return [(lead, False), (answer[start:end], True), (answer[end : start + START_CHARS], False)]


def _cell(outcomes: RunOutcomes, index: int, start: str) -> RunCell:
    score = float(outcomes.scores[index])
    return RunCell(
        outcome=outcomes.outcome_at(index),
        score=None if np.isnan(score) else score,
        corrected=bool(outcomes.corrected[index]),
        start=start,
        is_error=bool(outcomes.shows_error[index]),
    )
