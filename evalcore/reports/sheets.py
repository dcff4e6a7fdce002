"""Results as rows, for CSV, Excel and data frames. Read as a dataset, they give the same cases."""

from collections.abc import Iterator
from typing import Any, BinaryIO

from evalcore.datasets.export import CaseColumns, write_csv
from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.records.errors import EvalcoreError
from evalcore.reports.content import ReportContent, reason_of
from evalcore.reports.outline import outline

Cell = str | float | None
_ANSWER = ("latency_ms", "input_tokens", "output_tokens", "cost_usd")
_EXCEL_CHARS = 32_767
_EXCEL_ROWS = 1_048_576


class ResultRows:
    """A row for each result of each run."""

    def __init__(self, content: ReportContent) -> None:
        self._content = content
        datasets = {run.dataset.id: run.dataset for run in content.runs}
        self._layouts = {
            id_: CaseColumns(
                dataset, content.store.datasets.cases(dataset, outputs=False), standard=True
            )
            for id_, dataset in datasets.items()
        }
        self._own = list(
            dict.fromkeys(name for layout in self._layouts.values() for name in layout.header)
        )
        self._scorers = list(
            dict.fromkeys(n for run in content.runs for n in run.spec.scoring.fingerprints)
        )
        extra = (
            "status",
            "score",
            *(f"score_{n}" for n in self._scorers),
            "reason",
            "flags",
            *_ANSWER,
            "run",
            "trace_id",
        )
        self.header = [*self._own, "model", "output", *(RESULT_PREFIX + name for name in extra)]

    def __iter__(self) -> Iterator[list[Cell]]:
        models = [run.model for run in self._content.runs]
        for run in self._content.runs:
            layout = self._layouts[run.dataset.id]
            model = run.model + f" (run {run.id})" * (models.count(run.model) > 1)
            for case, result in self._content.results(run):
                cells = dict(zip(layout.header, layout.row(case), strict=True))
                yield [
                    *(cells.get(name, "") for name in self._own),
                    model + f" (repeat {result.repeat + 1})" * (run.spec.repeats > 1),
                    *(result.answer.output, result.status, result.score),
                    *(
                        result.scores[n].score if n in result.scores else None
                        for n in self._scorers
                    ),
                    *(reason_of(result), ", ".join(result.flags)),
                    *(getattr(result.answer, name) for name in _ANSWER),
                    *(run.id, result.trace_id),
                ]


def write_results_csv(content: ReportContent, file: BinaryIO) -> None:
    """The results alone."""
    rows = ResultRows(content)
    write_csv(
        file, rows.header, lambda: (["" if c is None else str(c) for c in row] for row in rows)
    )


def write_xlsx(content: ReportContent, file: BinaryIO) -> None:
    """A sheet with the verdict and figures, and one with the results. No text becomes a formula."""
    import xlsxwriter

    if sum(run.totals.results for run in content.runs) >= _EXCEL_ROWS:
        raise EvalcoreError(
            f"An Excel sheet holds {_EXCEL_ROWS:,} rows. Export these results as CSV."
        )
    found = outline(content, detailed=True)
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        bold = book.add_format({"bold": True})
        summary, results = book.add_worksheet("Summary"), book.add_worksheet("Results")
        lines: list[tuple[list[str], Any]] = [([found.title], bold), ([found.verdict], bold)]
        lines += [([line], None) for line in found.lines]
        for grid in found.figures:
            lines += [
                ([], None),
                ([grid.title], bold),
                (grid.header, bold),
                *((row, None) for row in grid.rows),
            ]
        summary.set_column(0, 15, 20)
        for at, (cells, style) in enumerate(lines):
            _write_row(summary, at, [*cells], style)
        rows = ResultRows(content)
        results.set_column(0, len(rows.header), 22)
        results.freeze_panes(1, 0)
        _write_row(results, 0, [*rows.header], bold)
        for at, row in enumerate(rows, 1):
            _write_row(results, at, row, None)


def _write_row(sheet: Any, at: int, cells: list[Cell], style: Any) -> None:
    for column, cell in enumerate(cells):
        if isinstance(cell, str) and cell:
            if len(cell) > _EXCEL_CHARS:
                cell = cell[: _EXCEL_CHARS - 40] + " [cut at Excel's limit for a cell]"
            if cell.startswith("<r>") and cell.endswith("</r>"):
                cell += " "  # XlsxWriter would take it for its own rich text, and not escape it.
            sheet.write_string(at, column, cell, style)
        elif isinstance(cell, int | float):
            sheet.write_number(at, column, cell)
