"""An Excel workbook, with sheets for the verdict and figures, the results, and any votes."""

from dataclasses import replace
from itertools import chain
from typing import Any, BinaryIO

from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.reports.boards.content import BoardContent
from evalcore.reports.content import ReportContent
from evalcore.reports.figures import Figure
from evalcore.reports.outline import outline
from evalcore.reports.result_rows import ResultRows
from evalcore.reports.sections import Outline
from evalcore.reports.sentences.hints import without_hints
from evalcore.reports.sheets import DATE, Cell
from evalcore.reports.tables import TextTable
from evalcore.reports.vote_index import VoteIndex
from evalcore.reports.vote_rows import VOTES_HEADER, vote_rows
from evalcore.reports.writers.report_format import ReportFormat
from evalcore.reports.writers.workbook import (
    RowWriter,
    add_table_sheet,
    number_style,
    require_room_for,
    write_workbook,
)

_ENDINGS = {1: [""], 2: [", low", ", high"], 3: ["", ", low", ", high"]}
"""What follows a column's name, by how many numbers its cells hold."""


def write_excel(content: ReportContent, file: BinaryIO) -> None:
    """Write the workbook. Every text is stored as a string, so that none becomes a formula."""
    results = sum(run.totals.results for run in content.runs)
    require_room_for(max(results, sum(1 for _ in content.vote_index.all())))

    def add_sheets(book: Any) -> None:
        bold = book.add_format({"bold": True})
        _add_summary(book, outline(content))
        _write_results(book.add_worksheet("Results"), content, bold)
        if content.vote_index.cases():
            _add_votes(book, content.vote_index, bold)

    write_workbook(file, add_sheets)


def write_board_excel(board: BoardContent, file: BinaryIO) -> None:
    """Write a sheet for each of a board's tables, and one with its verdict, notes and method."""
    sections = [replace(section, tables=[]) for section in board.outline.sections]
    sentences = replace(board.outline, sections=sections)

    def add_sheets(book: Any) -> None:
        for table in board.sheets:
            add_table_sheet(book, table)
        _add_summary(book, sentences)

    write_workbook(file, add_sheets)


def _add_summary(book: Any, report: Outline) -> None:
    sheet, bold = book.add_worksheet("Summary"), book.add_format({"bold": True})
    sheet.set_column(0, 15, 20)
    writer = RowWriter(sheet)
    writer.append([report.title], bold)
    writer.append([without_hints(report.verdict)], bold)
    for line in [*report.where_and_why, *report.lines, report.byline]:
        if line:
            writer.append([without_hints(line)])
    for section in report.sections:
        if section.title:
            writer.append([])
            writer.append([section.title], bold)
        for line in section.lines:
            writer.append([without_hints(line)])
        for table in section.tables:
            writer.append([])
            if table.title:
                writer.append([table.title], bold)
            _write_figures(book, writer, table, bold)


def _write_figures(book: Any, writer: RowWriter, table: TextTable, bold: Any) -> None:
    """Write a table with its figures as numbers. Each end of an interval gets a column."""
    widths = [
        max(len(cell.numbers) if isinstance(cell, Figure) else 1 for cell in column)
        for column in zip(*table.rows, strict=True)
    ]
    header = []
    for name, width in zip(table.header, widths, strict=True):
        header += [name + ending for ending in _ENDINGS[width]]
    writer.append(header, bold)
    for row in table.rows:
        cells: list[Cell] = []
        styles = []
        for cell, width in zip(row, widths, strict=True):
            values = cell.numbers if isinstance(cell, Figure) else (cell,)
            cells += [*values, *[None] * (width - len(values))]
            style = number_style(book, cell.number_format) if isinstance(cell, Figure) else None
            styles += [style] * width
        writer.append(cells, number_styles=styles)


def _write_results(sheet: Any, content: ReportContent, bold: Any) -> None:
    rows = ResultRows(content)
    sheet.set_column(0, len(rows.header), 22)
    sheet.freeze_panes(1, 0)
    writer = RowWriter(sheet)
    writer.append(rows.header, bold)
    reason_column = rows.header.index(f"{RESULT_PREFIX}reason")
    for row in chain.from_iterable(rows.read(content.store, list)):
        row[reason_column] = without_hints(str(row[reason_column]))
        writer.append(row)


def _add_votes(book: Any, votes: VoteIndex, bold: Any) -> None:
    sheet = book.add_worksheet("Votes")
    sheet.set_column(0, len(VOTES_HEADER), 22)
    sheet.freeze_panes(1, 0)
    writer = RowWriter(sheet)
    writer.append(VOTES_HEADER, bold)
    styles = [number_style(book, DATE)] * len(VOTES_HEADER)  # Its only numbers are the dates.
    for row in vote_rows(votes):
        writer.append(row, number_styles=styles)


EXCEL = ReportFormat(
    name="xlsx",
    title="Excel",
    suffix=".xlsx",
    mime="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    write=write_excel,
    write_board=write_board_excel,
    binary_kind="An Excel workbook",
)
