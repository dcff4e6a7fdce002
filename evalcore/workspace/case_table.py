"""The part of the workspace that lists the cases of some runs as a table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evalcore.analysis.case_table.filters import matching, run_number
from evalcore.analysis.case_table.selection import CaseSelection
from evalcore.analysis.case_table.sorting import in_order, sort_keys
from evalcore.analysis.case_table.table import CaseTable, TableFinding
from evalcore.analysis.case_table.view import BY_FINDING, CaseView
from evalcore.analysis.explanation.traits import standard_traits
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.reports.case_export import CaseExport, ExportFormat
from evalcore.store import Store

if TYPE_CHECKING:
    from evalcore.workspace import Workspace

_TABLES_KEPT = 3
_FOUND_BY_JOBS = ("reason", "failure")
"""The kinds of finding that can change while their runs stay the same."""


class CaseTables:
    """The cases of any number of runs, filtered and sorted, as `Workspace.case_table`.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> report = evalcore.run("examples/tickets.csv", scorers=["numeric"], workspace=workspace)
        >>> table = workspace.case_table.of([run.id for run in report.runs], compare=True)
        >>> regressions = workspace.case_table.select(table, show="regressions", order="id")
        >>> [cell.outcome for cell in regressions.rows(0, 1)[0].cells]
        ['passed', 'failed']
    """

    def __init__(self, store: Store, workspace: "Workspace") -> None:
        self._store = store
        self._workspace = workspace
        # The dashboard's threads share this, so it is replaced whole and never changed in place.
        self._recent: tuple[tuple[object, CaseTable], ...] = ()

    def of(
        self,
        runs: Sequence[Run | str],
        *,
        compare: bool = False,
        metric: str | None = None,
        rater: str | None = None,
    ) -> CaseTable:
        """Make the table of some runs. It has a row for the cases of the first run's dataset.

        Args:
            runs: One or more runs or their ids, in the order of their columns.
            compare: Whether the first two are A and B of a comparison. The rows are then the cases
                that it is about, and can be filtered by kinds such as "regressions".
            metric: What A and B are compared on, as in `analysis.compare`.
            rater: For preference, whose votes to go by.

        Returns:
            The table, for `select`. It also lists the `scorers` and the `slices` to filter by.

        Raises:
            EvalcoreError: If there are too few runs, or if A and B cannot be compared.
        """
        run_ids = dict.fromkeys(run if isinstance(run, str) else run.id for run in runs)
        if len(run_ids) < (2 if compare else 1):
            needed = "two different runs to compare" if compare else "at least one run"
            raise EvalcoreError(f"A table of cases needs {needed}.")
        # The runs are read again, because a score may have been corrected since the caller got them.
        stored = [self._workspace.runs.get(run_id) for run_id in run_ids]
        states = [(run.id, run.revision, run.model, run.dataset.name) for run in stored]
        key = (states, compare, metric, rater, self._store.votes.revision())
        for recent_key, table in self._recent:
            if recent_key == key:
                return table
        pairings = self._workspace.analysis.pairings
        pairing = pairings.of(stored[0], stored[1] if compare else stored[0])
        current = pairings.current(stored)
        if compare:
            current[:2] = pairing.a, pairing.b
        table = CaseTable(pairing, current, metric, rater)
        self._recent = ((key, table), *self._recent[: _TABLES_KEPT - 1])
        return table

    def select(self, table: CaseTable, **view: Any) -> CaseSelection:
        """Filter and sort all the cases of a table.

        Args:
            table: What `of` returned.
            **view: The fields of `CaseView`: `show`, `of`, `outcomes`, `scorer`, `slices`,
                `finding`, `finding_of`, `tags`, `tags_on`, `search`, `order` and `descending`.

        Returns:
            The matching cases in order. Its `rows(start, stop)` reads some, and `open(case_id)` one
            in full.

        Raises:
            EvalcoreError: If the view names something that these runs do not have.
        """
        wanted = CaseView(**view)
        cases = matching(table, wanted)
        finding = sorted_by = None
        if wanted.finding:
            finding = self.finding(table, wanted.finding, wanted.finding_of)
            cases &= finding.cases
        if wanted.order.startswith(BY_FINDING):
            sorted_by = self.finding(table, wanted.order.removeprefix(BY_FINDING))
            keys = np.where(sorted_by.cases, 0.0, 1.0)
        else:
            keys = sort_keys(table, wanted)
        order = in_order(keys, descending=wanted.descending)
        return CaseSelection(table, wanted, order, cases, finding=finding, sorted_by=sorted_by)

    def finding(self, table: CaseTable, key: str, run_id: str | None = None) -> TableFinding:
        """Find the cases of a table that have a trait, a topic, a theme or a wrong field.

        Args:
            table: What `of` returned.
            key: The finding's key. `traits` lists some, and an explanation has others.
            run_id: The one run in whose answers to look. By default, those of all the runs count.

        Returns:
            The finding, and whether each case has it.

        Raises:
            EvalcoreError: If these runs have no such finding.
        """
        runs, positions = table.runs, table.positions[0]
        if run_id:
            number = run_number(table, run_id)
            runs, positions = [table.runs[number]], table.positions[number]

        def find() -> TableFinding:
            found = self._workspace.explanations.cases_of(runs, key)
            return TableFinding(found, np.isin(positions, found.positions))

        if key.partition(":")[0] in _FOUND_BY_JOBS:
            return find()
        return table.remember(("finding", key, run_id), find)

    def traits(self, table: CaseTable) -> dict[str, str]:
        """List the traits that a table can be filtered and sorted by without a search for traits.

        Args:
            table: What `of` returned.

        Returns:
            The name of each by its key. There are none if the runs have scores but no answers.
        """
        return standard_traits() if any(run.has_text for run in table.runs) else {}

    def export(self, selection: CaseSelection, file_format: ExportFormat = "csv") -> bytes:
        """Write every row of a selection, in its order, with whole answers, tags and notes.

        Args:
            selection: What `select` returned.
            file_format: "csv", or "xlsx" for Excel.

        Returns:
            The contents of the file.

        Raises:
            EvalcoreError: If the format is unknown, or cannot hold so many rows.
        """
        return CaseExport(selection).to_bytes(file_format)
