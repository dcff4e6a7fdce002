"""A suite's tables, which the page, the command line and the exported files all show."""

from evalcore.analysis.metrics import metric_title
from evalcore.analysis.suites.records import DatasetColumn, Overall, SuiteBoard, SuiteCell
from evalcore.records.text import UNKNOWN, duration, percent, percent_range, with_and
from evalcore.reports.figures import dollars, number
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.samples import sample_text
from evalcore.reports.tables.table import TextTable, when

BEST_MARK, BETTER_MARK, WORSE_MARK = "★", "▲", "▼"
GRID_LEGEND = (
    f"Each figure has its 95% interval in brackets. {BEST_MARK} marks a model that is clearly the "
    f"best in its column. {BETTER_MARK} and {WORSE_MARK} mark a real change since the last time, "
    "allowing for the number of cells."
)
_GOOD_ENOUGH = {"yes": "yes", "no": "no", "unclear": "cannot tell", None: UNKNOWN}


def grid_table(board: SuiteBoard) -> TextTable:
    """Tabulate models against datasets, with the overall figure in the last column.

    The rows follow `board.models`, and the columns after the first follow `board.datasets`. Each
    cell has a line for each of its `cell_lines`.
    """
    header = ["Model", *(column_title(column) for column in board.datasets), "Overall"]
    rows = []
    for overall in board.overall:
        cells = [cell_lines(board.cell(overall.model, each.name), each) for each in board.datasets]
        cells.append(overall_lines(overall))
        rows.append([overall.model, *("\n".join(lines) for lines in cells)])
    return TextTable(
        "Models against datasets", header, rows, whole=True, stacked=True, caption=GRID_LEGEND
    )


def column_title(column: DatasetColumn) -> str:
    """Name a dataset, with the scale of its figures if they are not plain percentages."""
    return column.name + Notation(column.scale).basis


def cell_lines(cell: SuiteCell, column: DatasetColumn) -> list[str]:
    """Write a cell's value, and then its interval, its real change and its remark, if it has them."""
    write = Notation(column.scale)
    lines = _figure_lines(write.value(cell.value), write.values(cell.ci), is_best=cell.best)
    return [line for line in [*lines, change_text(cell, column), cell.remark] if line]


def overall_lines(overall: Overall) -> list[str]:
    """Write a model's overall value and its interval, or else why it has none."""
    lines = _figure_lines(percent(overall.value), percent_range(overall.ci), is_best=overall.best)
    if overall.lacking:
        lines.append(f"lacks {with_and(overall.lacking)}")
    return lines


def _figure_lines(value: str, interval: str, *, is_best: bool) -> list[str]:
    lines = [f"{value} {BEST_MARK}" if is_best else value]
    if interval != UNKNOWN:
        lines.append(f"({interval})")
    return lines


def change_text(cell: SuiteCell, column: DatasetColumn) -> str:
    """Write a real change, as in "▼ 12.0 points worse". Without one, the text is empty."""
    change = cell.marked_change.difference if cell.marked_change else None
    if change is None:
        return ""
    write = Notation(column.scale)
    size = write.size(change) + write.points
    return f"{BETTER_MARK} {size} better" if change > 0 else f"{WORSE_MARK} {size} worse"


def overall_table(board: SuiteBoard) -> TextTable:
    """Tabulate each model's overall figure, cost and speed, and whether it is good enough."""
    margin = f"{board.choice.margin * 100:g}"
    header = [
        "Model",
        "Overall",
        "95% interval",
        f"Within {margin} {'point' if margin == '1' else 'points'} of the best",
        "Cost of 1,000 answers",
        "Mean latency",
    ]
    rows = [
        [
            overall.model,
            " ".join(line for line in overall_lines(overall) if not line.startswith("(")),
            percent_range(overall.ci),
            _GOOD_ENOUGH[overall.good_enough],
            dollars(overall.cost_per_1000_usd),
            duration(overall.latency_ms),
        ]
        for overall in board.overall
    ]
    known = ["Quality"]
    if any(overall.cost_per_1000_usd is not None for overall in board.overall):
        known.append("cost")
    if any(overall.latency_ms is not None for overall in board.overall):
        known.append("speed")
    return TextTable(with_and(known), header, rows)


def changes_table(board: SuiteBoard) -> TextTable:
    """Tabulate the real changes since the last time. It has no rows if there are none."""
    header = ["Dataset", "Model", "Change", "95% interval", "Runs", "Last time", "Also changed"]
    columns = {column.name: column for column in board.datasets}
    rows = []
    for cell in board.cells:
        if last := cell.marked_change:
            column = columns[cell.dataset]
            rows.append(
                [
                    cell.dataset,
                    cell.model,
                    change_text(cell, column),
                    Notation(column.scale).gaps(last.ci),
                    f"{last.run} and {cell.run}",
                    when(last.time),
                    ", ".join(last.differs_in) or UNKNOWN,
                ]
            )
    return TextTable("Real changes since the last time", header, rows)


def datasets_table(board: SuiteBoard) -> TextTable:
    """Tabulate what each column measures, on how many cases, and in which runs."""
    rows = []
    for column in board.datasets:
        cells = [board.cell(model, column.name) for model in board.models]
        counts = sorted({cell.cases for cell in cells if cell.value is not None}) or [0]
        cases: str = number(counts[0])
        if len(counts) > 1:
            cases += f" to {number(counts[-1])}"
        if column.sample:
            cases += f", from {sample_text(column.sample)}"
        measure = metric_title(column.metric) + Notation(column.scale).basis
        runs = ", ".join(cell.run for cell in cells if cell.run)
        rows.append([column.name, measure, cases, runs or UNKNOWN])
    return TextTable("Datasets", ["Dataset", "Measure", "Scored cases", "Runs"], rows)
