"""The rows that a table of cases lists, as a file with whole answers."""

import io
from collections.abc import Sequence
from typing import Any, Literal

from evalcore.analysis.case_table.selection import CaseRow, CaseSelection, RunCell
from evalcore.analysis.metrics import has_scores
from evalcore.datasets.header_names import PREFERRED
from evalcore.datasets.writing.safe_csv import write_csv
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Result
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.records.text import free_name, quoted
from evalcore.reports import tag_columns
from evalcore.reports.answer_sources import source_cells, source_columns
from evalcore.reports.notation import yes_no_text
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.sentences.runs import reason_of
from evalcore.reports.sheets import Cell, csv_cells
from evalcore.reports.writers.workbook import RowWriter, require_room_for, write_workbook

ExportFormat = Literal["csv", "xlsx"]


class CaseExport:
    """A row for each listed case, in order, with columns for each run."""

    def __init__(self, selection: CaseSelection) -> None:
        self._selection = selection
        self._table = table = selection.table
        self._dataset = table.runs[0].dataset
        self._repeats = [int(each.attempts.max(initial=1)) for each in table.outcomes(None)]
        self._sources = {run.id: self._source_columns(run) for run in table.runs}
        names = ["id", "input"]
        if self._dataset.columns.expected:
            names.append("expected")
        names += self._dataset.metadata
        if table.is_by_votes:
            names.append(PREFERRED)
        for run, name, repeats in zip(table.runs, table.names, self._repeats, strict=True):
            names += [f"{name}: {column}" for column in self._run_columns(run, repeats)]
        names += tag_columns.HEADER
        self._datasets = list(dataset_labels(table.runs).values())
        if self._datasets:
            names += [f"{name}: dataset" for name in table.names]
        self.header: list[str] = []
        for name in names:
            self.header.append(free_name(name, self.header))

    def rows(self) -> list[list[Cell]]:
        """Read the rows, with a cell for each column of the `header`."""
        by_position = {}
        for row, results in self._selection.whole_rows():
            cells: list[Cell] = [row.case.id, row.case.input]
            if self._dataset.columns.expected:
                cells.append(row.case.expected)
            cells += [row.case.metadata.get(name, "") for name in self._dataset.metadata]
            if self._table.is_by_votes:
                cells.append(self._preferred(row))
            for parts in zip(self._table.runs, row.cells, results, self._repeats, strict=True):
                cells += self._run_cells(row.case, *parts)
            cells += tag_columns.cells(row.annotations, self._table.names_by_id)
            by_position[row.case.position] = [*cells, *self._datasets]
        return [by_position[position] for position in self._selection.positions]

    def to_bytes(self, file_format: ExportFormat) -> bytes:
        """Return the rows as a CSV file or an Excel workbook, in which no text is a formula."""
        file = io.BytesIO()
        if file_format == "csv":
            rows = self.rows()
            write_csv(file, self.header, map(csv_cells, rows))
        elif file_format == "xlsx":
            require_room_for(len(self._selection))
            write_workbook(file, self._add_sheet)
        else:
            raise EvalcoreError(
                f"Cases can be exported as “csv” or “xlsx”, not as {quoted(file_format)}."
            )
        return file.getvalue()

    def _source_columns(self, run: Run) -> list[str]:
        """Runs on different datasets each have their own context, even if it is with their cases."""
        names = source_columns(run)
        if any(each.dataset.id != self._dataset.id for each in self._table.runs):
            names += self._dataset.columns.names_of("context")
        return list(dict.fromkeys(names))

    def _run_columns(self, run: Run, repeats: int) -> list[str]:
        scorer = self._selection.view.scorer
        by_scorer = f" by {scorer}" if scorer else ""
        columns = [f"outcome{by_scorer}"]
        if has_scores(run):
            columns += [f"score{by_scorer}", "corrected"]
        for repeat in range(repeats):
            number = f" {repeat + 1}" if repeats > 1 else ""
            columns += [f"answer{number}", f"reason{number}"]
            columns += [f"{name}{number}" for name in self._sources[run.id]]
        return columns

    def _run_cells(
        self, case: Case, run: Run, cell: RunCell, results: Sequence[Result], repeats: int
    ) -> list[Cell]:
        """Return a cell for each of a run's columns."""
        scorer, sources = self._selection.view.scorer, self._sources[run.id]
        cells: list[Cell] = [cell.outcome]
        if has_scores(run):
            score: Cell = cell.score
            if cell.score is not None and (scale := run.spec.scoring.yes_no_scale(scorer or "")):
                score = yes_no_text(scale, scale.fraction(cell.score))
            cells += [score, "yes" if cell.corrected else ""]
        for result in results[:repeats]:
            has_reason = has_scores(run) or result.answer.error
            cells += [result.answer.output, without_hints(reason_of(result)) if has_reason else ""]
            cells += source_cells(run, case, result.answer, sources)
        return cells + [None] * (2 + len(sources)) * (repeats - len(results))

    def _preferred(self, row: CaseRow) -> str:
        name_a, name_b = self._table.names[:2]
        return {"A": name_a, "B": name_b}.get(row.preferred, row.preferred)

    def _add_sheet(self, book: Any) -> None:
        sheet = book.add_worksheet("Cases")
        sheet.set_column(0, len(self.header), 22)
        sheet.freeze_panes(1, 1)
        writer = RowWriter(sheet)
        writer.append(self.header, book.add_format({"bold": True}))
        for row in self.rows():
            writer.append(row)
