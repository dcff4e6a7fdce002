"""The part of the workspace that lists the cases of some runs as a table."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from evalcore.analysis.case_table.filters import matching
from evalcore.analysis.case_table.selection import CaseSelection
from evalcore.analysis.case_table.sorting import in_order, sort_keys
from evalcore.analysis.case_table.table import CaseTable
from evalcore.analysis.case_table.view import CaseView
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.reports.case_export import CaseExport, ExportFormat
from evalcore.store import Store

if TYPE_CHECKING:
    from evalcore.workspace import Workspace

_TABLES_KEPT = 3


class CaseTables:
    """The cases of any number of runs, filtered and sorted, as `Workspace.case_table`.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> runs = evalcore.run("examples/tickets.csv", scorers=["numeric"], workspace=workspace).runs
        >>> table = workspace.case_table.of(runs, compare=True)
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
        runs: Sequence[Run],
        *,
        compare: bool = False,
        metric: str | None = None,
        rater: str | None = None,
    ) -> CaseTable:
        """Make the table of some runs. It has a row for the cases of the first run's dataset.

        Args:
            runs: One or more runs, in the order of their columns.
            compare: Whether the first two are A and B of a comparison. The rows are then the cases
                that it is about, and can be filtered by kinds such as "regressions".
            metric: What A and B are compared on, as in `analysis.compare`.
            rater: For preference, whose votes to go by.

        Returns:
            The table, for `select`. It also lists the `scorers` and the `slices` to filter by.

        Raises:
            EvalcoreError: If there are too few runs, or if A and B cannot be compared.
        """
        runs = list({run.id: run for run in runs}.values())
        if len(runs) < (2 if compare else 1):
            needed = "two different runs to compare" if compare else "at least one run"
            raise EvalcoreError(f"A table of cases needs {needed}.")
        states = [(run.id, run.revision, run.model, run.dataset.name) for run in runs]
        key = (states, compare, metric, rater, self._store.votes.revision())
        for recent_key, table in self._recent:
            if recent_key == key:
                return table
        pairings = self._workspace.analysis.pairings
        pairing = pairings.of(runs[0], runs[1] if compare else runs[0])
        current = pairings.current(runs)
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
                `finding`, `tags`, `search`, `order` and `descending`.

        Returns:
            The matching cases in order. Its `rows(start, stop)` reads some, and `open(case_id)` one
            in full.

        Raises:
            EvalcoreError: If the view names something that these runs do not have.
        """
        wanted = CaseView(**view)
        cases = matching(table, wanted)
        order = in_order(sort_keys(table, wanted), descending=wanted.descending)
        return CaseSelection(table, wanted, order, cases, None)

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
