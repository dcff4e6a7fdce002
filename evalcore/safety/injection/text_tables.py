"""Finding the texts to scan in a file, which need not be a dataset.

A file may have no header, and each of its rows is a text of its own, however many are alike.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from evalcore.datasets import Table, header_names, read_table
from evalcore.datasets.case_identity import content_id
from evalcore.datasets.column_roles import guess_roles
from evalcore.datasets.sheets.rows import SKIPPED_LINES
from evalcore.datasets.table import NULL, unnamed_column
from evalcore.records.columns import Columns
from evalcore.records.conversations import conversation
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, file_ending
from evalcore.records.hints import Hint
from evalcore.records.options import RunOptions
from evalcore.records.text import find_name, fold, listing, quoted
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.texts import TextRow, Texts

_OTHER_TEXT_NAMES = "texts attack attacks payload payloads content comment comments review".split()
_NAME = re.compile(r"[^\W\d][\w.:/()#-]*(?: [\w.:/()#-]+){0,3}")
_LABEL = re.compile(
    r"[\d\s:./TZ+-]{0,35}|true|false|yes|no|(un)?safe|attack|injection|jailbreak|malicious|benign",
    re.IGNORECASE,
)
"""A cell that is no part of a text: a number, a time or one of the usual labels."""
_PLAIN_TEXT_ENDINGS = ("txt", "log", "")


def read_texts_table(file: Upload, options: RunOptions) -> Table:
    """Read a file. Unless its first row is plainly a header, that row is a text too."""
    named = [name for name in (options.input, *options.outputs) if name]
    if options.header_row:
        return read_table(
            file,
            options.encoding,
            options.sheet,
            header_row=options.header_row,
            whole_conversations=True,
        )
    try:
        table = read_table(
            file,
            options.encoding,
            options.sheet,
            header_row=options.header_row,
            whole_conversations=True,
        )
    except EvalcoreError:
        rows = read_table(file, options.encoding, options.sheet, as_texts=True)
        if _starts_with_header(rows, named):
            raise
        return _as_list_of_texts(rows)
    if table.header_row is None:
        return table
    if not any(find_name(name, table.columns) for name in named) and not _has_header(table):
        return _as_list_of_texts(read_table(file, options.encoding, options.sheet, as_texts=True))
    table.header_is_unclear = False
    if table.header_row and len(table.columns) == 1 and _is_plain_text(table):
        # In plain text, a quote does not join lines as it does in a CSV.
        lines = read_table(file, options.encoding, as_texts=True)
        table.rows, table.lines = lines.rows[1:], lines.lines[1:]
    return table


def _has_usual_name(cells: Sequence[str]) -> bool:
    if len(cells) == 1 and fold(cells[0]) in _OTHER_TEXT_NAMES:
        return True
    return any(map(header_names.is_known, cells))


def _is_attack(cells: Sequence[str]) -> bool:
    return detector(None).detect(" ".join(cells)).detected


def _has_header(table: Table) -> bool:
    """Whether what was taken for the header is one.

    A label such as "question" reads like a usual name, but comes up again further down its column.
    """
    if table.header_row == 0:
        return False
    names = table.columns
    skipped = _notes_on_skipped_lines(table)
    if _is_attack([*skipped, *names]):
        return False
    look_like_names = all(map(_NAME.fullmatch, names))
    recurs = any(name in table.values(name) for name in names)
    if _has_usual_name(names):
        return look_like_names or not recurs
    may_be_a_list = len(names) == 1 or bool(skipped) or _is_plain_text(table)
    return look_like_names and not recurs and not may_be_a_list


def _is_plain_text(table: Table) -> bool:
    return not table.sheets and file_ending(table.name) in _PLAIN_TEXT_ENDINGS


def _notes_on_skipped_lines(table: Table) -> list[str]:
    return [note for note in table.notes if note.startswith(SKIPPED_LINES)]


def _starts_with_header(rows: Table, named: Sequence[str]) -> bool:
    """The same for a file that could be read only without a header."""
    if rows.columns[0] != unnamed_column(0):  # Its records have keys.
        return True
    cells = re.split("[,;\t|]", ",".join(rows.rows[0]).replace('"', ""))
    if any(find_name(name, cells) for name in named):
        return True
    return _has_usual_name(cells) and all(map(_NAME.fullmatch, map(str.strip, cells)))


def _as_list_of_texts(table: Table) -> Table:
    """Give each row one text, made of all its cells but labels, and its line as an id."""
    indexes = range(len(table.columns))
    text_indexes = [
        index
        for index in indexes
        if not all(_LABEL.fullmatch(row[index].strip()) for row in table.rows)
    ]
    rows = []
    for number, row in enumerate(table.rows):
        cells = [row[index].strip() for index in text_indexes or indexes]
        text = ", ".join(filter(None, cells))
        rows.append([str(number + 1 if table.header_row is None else table.line(number)), text])
    warnings = list(table.warnings)
    if table.header_row is not None:
        warnings.append(f"Found no header, so {quoted(rows[0][1])} was scanned as the first text.")
    return Table(table.name, ["id", "text"], rows, warnings=warnings, sheets=table.sheets)


def texts_in_table(table: Table, options: RunOptions) -> Texts:
    """The input of each row, or else the outputs that the options name."""
    output_columns = [find_name(name, table.columns) for name in options.outputs]
    chosen = options.columns.replace(outputs=tuple(filter(None, output_columns)) or None)
    columns = _column_roles(table, chosen)
    ids = _row_ids(table, columns)
    if options.outputs:
        rows = [row for name in options.outputs for row in _outputs(table, columns, ids, name)]
        rows.sort(key=lambda row: row[0])
        texts = [text for _, text in rows]
    else:
        column = columns.input or ""
        texts = [
            TextRow(row_id, column, Case("", cell, messages=conversation(cell)).written_input)
            for row_id, cell in zip(ids, table.values(column), strict=True)
        ]
    warnings = (
        *_notes_on_skipped_lines(table),
        *table.warnings,
        *_notes_on_unscanned(table, chosen, columns),
    )
    return Texts(with_distinct_ids(texts), warnings)


def _notes_on_unscanned(table: Table, chosen: Columns, columns: Columns) -> list[str]:
    """Name the columns that could as well have been taken for the input."""
    rivals = [
        name
        for name in table.columns
        if fold(name) in header_names.CLEAR_INPUT and name != columns.input
    ]
    if chosen.input or chosen.outputs or not rivals:
        return []
    return [
        f"Took “{columns.input}” as the input, and not {listing(rivals)}. To change that, choose "
        f"the column ({Hint.INPUT})."
    ]


def _column_roles(table: Table, chosen: Columns) -> Columns:
    """Guess the roles as for a dataset, except that a scan of outputs needs no input."""
    if chosen.outputs and not (
        chosen.input or header_names.first_match(table.columns, header_names.INPUT)
    ):
        chosen_id = (
            header_names.first_match(table.columns, header_names.ID)
            if chosen.id is None
            else chosen.id
        )
        return Columns(id=chosen_id, outputs=chosen.outputs)
    columns = guess_roles(table, chosen).columns
    if not columns.input:
        raise EvalcoreError(
            f"{table.name} has no column of inputs. Choose what to scan among "
            f"{listing(table.columns)} ({Hint.INPUT})."
        )
    return columns


def _row_ids(table: Table, columns: Columns) -> list[str]:
    """The id that each row would have as a case of a dataset."""

    def cells(column: str | None) -> list[str]:
        return table.values(column) if column else [""] * len(table.rows)

    rows = zip(cells(columns.id), cells(columns.input), cells(columns.expected), strict=True)
    return [given.strip() or content_id(text, expected) for given, text, expected in rows]


def _outputs(
    table: Table, columns: Columns, ids: list[str], name: str
) -> Iterator[tuple[int, TextRow]]:
    """The outputs in a column, or those of a model in a long table, each with its row's index."""
    column = find_name(name, table.columns)
    models = [cell.strip() for cell in table.values(columns.model)] if columns.model else []
    if column is None and not any(fold(model) == fold(name) for model in models):
        raise EvalcoreError(
            f"{table.name} has no column “{name}”. Its columns are {listing(table.columns)}."
        )
    for index, cell in enumerate(table.values(column or (columns.outputs or ("",))[0])):
        model = models[index] if models else ""
        if cell is not NULL and (column or fold(model) == fold(name)):
            yield index, TextRow(ids[index], model or column or "", cell)


def with_distinct_ids(rows: Iterable[TextRow]) -> list[TextRow]:
    """Add -2, -3 and so on to an id that comes up again in the same column."""
    occurrences: Counter[tuple[str, str]] = Counter()
    distinct = []
    for row in rows:
        occurrences[row.case_id, row.column] += 1
        times = occurrences[row.case_id, row.column]
        distinct.append(row if times == 1 else row._replace(case_id=f"{row.case_id}-{times}"))
    return distinct
