"""The export of a suite's table."""

from collections.abc import Mapping

from evalcore.analysis.suites.records import DatasetColumn, Overall, SuiteBoard, SuiteCell
from evalcore.records.runs import Run
from evalcore.records.version import __version__
from evalcore.reports import sheets
from evalcore.reports.boards.content import (
    BoardContent,
    has_own_units,
    interval_cells,
    unit_cells,
    units_title,
    yes_or_no,
)
from evalcore.reports.sections import Outline, Section, byline
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.sentences.methods import suite_method
from evalcore.reports.sentences.suites import headlines
from evalcore.reports.sheets import Cell, Column, Sheet, in_utc, sheet_of
from evalcore.reports.tables import suites as tables


def suite_content(board: SuiteBoard, runs: Mapping[str, Run]) -> BoardContent:
    """Lay out a suite's table. `runs` has those of its runs that still exist, by their ids."""
    long_form = _long_form(board, runs)
    overall = sheet_of("Overall", [_overall_row(board, each) for each in board.overall])
    further = {"method": suite_method(board), "evalcore_version": __version__}
    return BoardContent(
        outline=_outline(board, runs),
        long_form=long_form,
        sheets=[_grid(board), long_form, overall],
        document=board.model_dump(mode="json") | further,
    )


def _outline(board: SuiteBoard, runs: Mapping[str, Run]) -> Outline:
    changes = tables.changes_table(board)
    figures = [tables.grid_table(board), *([changes] if changes.rows else [])]
    notes = list(board.notes)
    if board.reason and not any(board.reason in text for text in [board.verdict, *notes]):
        notes.insert(0, board.reason)
    sections = [Section(tables=[*figures, tables.overall_table(board)])]
    if notes:
        sections.append(Section(title="Notes", lines=notes))
    method = suite_method(board)
    sections.append(Section(title="Method", lines=method, tables=[tables.datasets_table(board)]))
    answer, *further_answers = (f"{question} {text}" for question, text in headlines(board) if text)
    return Outline(
        title=board.title,
        byline=byline([run.dataset for run in runs.values()], board.created_at),
        verdict=answer,
        where_and_why=further_answers,
        lines=[],
        sections=sections,
        cases=[],
    )


def _grid(board: SuiteBoard) -> Sheet:
    """Make the sheet of models against datasets. What is no number goes in the last column."""
    columns = [Column("Model")]
    for dataset in board.datasets:
        columns.append(Column(dataset.name, sheets.PERCENT))
        if dataset.scale and has_own_units(dataset.scale):
            columns.append(Column(units_title(dataset.name, dataset.scale), sheets.DECIMAL))
    columns += [Column("Overall", sheets.PERCENT), Column("Remarks")]
    rows = []
    for overall in board.overall:
        row: list[Cell] = [overall.model]
        remarks = ["Clearly the best overall."] if overall.best else []
        for dataset in board.datasets:
            cell = board.cell(overall.model, dataset.name)
            row.append(cell.value)
            if dataset.scale and has_own_units(dataset.scale):
                row.append(None if cell.value is None else dataset.scale.value_of(cell.value))
            if remark := _remark(cell, dataset):
                remarks.append(f"{dataset.name}: {remark}.")
        rows.append([*row, overall.value, " ".join(remarks)])
    return Sheet("Grid", columns, rows)


def _remark(cell: SuiteCell, dataset: DatasetColumn) -> str:
    parts = ["clearly the best"] if cell.best else []
    parts += [tables.change_text(cell, dataset), without_hints(cell.remark).removesuffix(".")]
    return ", ".join(part for part in parts if part)


def _long_form(board: SuiteBoard, runs: Mapping[str, Run]) -> Sheet:
    rows = []
    for dataset in board.datasets:
        for overall in board.overall:
            cell = board.cell(overall.model, dataset.name)
            run = runs.get(cell.run or "")
            row = _cell_row(cell, dataset)
            row |= {
                Column("overall", sheets.PERCENT): overall.value,
                **interval_cells("overall_ci", overall.ci),
                Column("dataset_version"): run.dataset.version if run else None,
                Column("suite"): board.title,
                Column("date_utc", sheets.DATE): in_utc(board.created_at),
            }
            if dataset.scale and has_own_units(dataset.scale):
                change = None if cell.change is None else dataset.scale.gap_of(cell.change)
                row |= unit_cells(dataset.scale, cell.value, cell.ci)
                row[Column("change_in_units", sheets.DECIMAL_CHANGE)] = change
            rows.append(row)
    return sheet_of("Long form", rows)


def _cell_row(cell: SuiteCell, dataset: DatasetColumn) -> dict[Column, Cell]:
    last, standing, counts = cell.since_last, cell.standing_change, cell.counts
    return {
        Column("dataset"): cell.dataset,
        Column("model"): cell.model,
        Column("run"): cell.run,
        Column("value", sheets.PERCENT): cell.value,
        **interval_cells("ci", cell.ci),
        Column("change", sheets.PERCENT_CHANGE): cell.change,
        Column("standing_change", sheets.PERCENT_CHANGE): standing.difference if standing else None,
        Column("best"): yes_or_no(cell.best),
        Column("metric"): dataset.metric,
        Column("cases", sheets.WHOLE): cell.cases if cell.run else None,
        Column("errors", sheets.WHOLE): counts.errors if counts else None,
        Column("unscored", sheets.WHOLE): counts.unscored if counts else None,
        Column("partial"): yes_or_no(cell.partial),
        Column("cost_per_1000_usd", sheets.DOLLARS): cell.cost_per_1000_usd,
        Column("latency_ms", sheets.WHOLE): cell.latency_ms,
        Column("remark"): without_hints(cell.remark),
        Column("last_run"): last.run if last else None,
        Column("last_date_utc", sheets.DATE): in_utc(last.time) if last else None,
        Column("since_last", sheets.PERCENT_CHANGE): last.difference if last else None,
        **interval_cells("since_last_ci", last.ci if last else None, sheets.PERCENT_CHANGE),
        Column("since_last_p_adjusted", "0.000"): last.p_adjusted if last else None,
    }


def _overall_row(board: SuiteBoard, overall: Overall) -> dict[Column, Cell]:
    return {
        Column("model"): overall.model,
        Column("value", sheets.PERCENT): overall.value,
        **interval_cells("ci", overall.ci),
        Column("best"): yes_or_no(overall.best),
        Column("shortfall", sheets.PERCENT): overall.shortfall,
        Column("margin", sheets.PERCENT): board.choice.margin,
        Column("good_enough"): overall.good_enough,
        Column("cost_per_1000_usd", sheets.DOLLARS): overall.cost_per_1000_usd,
        Column("latency_ms", sheets.WHOLE): overall.latency_ms,
        Column("lacks"): ", ".join(overall.lacking),
    }
