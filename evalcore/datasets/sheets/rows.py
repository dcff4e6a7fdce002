"""Making a table of the rows of a CSV file or a sheet."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from evalcore.datasets.sheets.header_rows import SAMPLE_ROWS, Header, find_header, header_at
from evalcore.datasets.table import RawRow, Table, check_size, count_filled, tidy_columns
from evalcore.datasets.tools.promptfoo import with_numbered_headers
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import clip, count

SKIPPED_LINES = "Skipped "
"""How the note about lines above the header starts."""
_WIDEST_SHEET = 16_384


def from_rows(
    name: str, rows: Iterable[RawRow], *, ragged: bool = False, header_row: int | None = None
) -> Table:
    """Find the header, leave out empty rows, and hold the rest to the limits.

    Args:
        name: The file's name.
        rows: All of its rows.
        ragged: Whether a row may leave out the empty cells at its end, as those of a sheet do.
        header_row: The header's line, or 0 if there is none. By default it is found by content.
    """
    filled_rows = _filled_rows(name, rows)
    sample = _first_rows(filled_rows, header_row or 0)
    if not sample:
        raise EvalcoreError(f"{name} is empty.")
    header = _header(name, sample, header_row)
    lines: list[int] = []
    table = Table(
        name,
        columns=list(header.names),
        rows=[],
        lines=lines,
        notes=_notes(header, sample),
        title=" ".join(cell for row in sample[: header.titles] for cell in row.cells if cell),
        header_row=header.line,
        header_is_unclear=header.is_unclear,
    )
    header_cells = sample[header.titles].cells if header.line else None
    model_row = list(header.names) or sample[header.titles].cells
    for line, cells, _ in chain(sample[header.titles + header.height :], filled_rows):
        if cells == header_cells and len(cells) > 1:
            table.warnings.append(f"Left out line {line}, which repeats the header.")
            continue
        if len(cells) != len(model_row) and (header.line or not ragged):
            _check_width(table, RawRow(line, cells), model_row, ragged=ragged)
            cells = (cells + [""] * len(model_row))[: len(model_row)]
        check_size(name, line=line, cells=cells, rows_so_far=len(lines))
        table.rows.append(cells)
        lines.append(line)
    if not header.line:
        _fill_to_widest_row(table)
    table.columns = with_numbered_headers(table.columns)
    return tidy_columns(table)


def _filled_rows(name: str, rows: Iterable[RawRow]) -> Iterator[RawRow]:
    for row in rows:
        # A spreadsheet may pad a row with empty cells up to its own width, and no further.
        if len(row.cells) > _WIDEST_SHEET:
            check_size(name, line=row.line, cells=row.cells, rows_so_far=0)
        if any(map(str.strip, row.cells)):
            yield row


def _first_rows(rows: Iterator[RawRow], header_row: int) -> list[RawRow]:
    """The rows above a chosen header, and a sample from there on."""
    sample = []
    for row in rows:
        sample.append(row)
        if row.line >= header_row:
            break
    return sample + list(islice(rows, SAMPLE_ROWS - 1))


def _header(name: str, sample: list[RawRow], header_row: int | None) -> Header:
    if header_row is None:
        return find_header(sample)
    if header_row == 0:
        return Header()
    for index, row in enumerate(sample):
        if row.line == header_row:
            return header_at(sample, index)
    raise EvalcoreError(
        f"{name} has nothing that starts in row {header_row}, so that cannot be its header. "
        f"Choose another row ({Hint.HEADER_ROW})."
    )


def _notes(header: Header, sample: list[RawRow]) -> list[str]:
    notes = []
    if header.titles:
        skipped = count(header.titles, "line")
        place = "the header" if header.line else "the cases"
        notes.append(
            f"{SKIPPED_LINES}{skipped} above {place}: “{clip(' '.join(sample[0].cells))}”."
        )
    if not header.line:
        notes.append("There is no header, so the first row is a case and the columns are numbered.")
    return [*notes, *header.notes]


def _check_width(table: Table, row: RawRow, model_row: list[str], *, ragged: bool) -> None:
    """Refuse a row that has more cells than the header or the first case, or that lacks some."""
    named_width = max(index for index, cell in enumerate(model_row) if cell.strip()) + 1
    too_long = count_filled(row.cells[len(model_row) :]) > 0
    too_short = len(row.cells) < named_width and not ragged
    if not too_long and not too_short:
        return
    model = "the header" if table.header_row else "the first row"
    advice = "A cell that holds the separator or a line break needs double quotes around it."
    if ragged:
        advice = f"Name every column, or choose another header ({Hint.HEADER_ROW})."
    raise EvalcoreError(
        f"{table.name}, line {row.line}: the row has {count(len(row.cells), 'cell')} and {model} "
        f"has {len(model_row)}. {advice}"
    )


def _fill_to_widest_row(table: Table) -> None:
    """Give a table that has no header as many unnamed columns as its widest row has cells."""
    table.columns = [""] * max(map(len, table.rows))
    check_size(table.name, line=1, cells=table.columns, rows_so_far=len(table.rows) - 1)
    for row in table.rows:
        row.extend([""] * (len(table.columns) - len(row)))
