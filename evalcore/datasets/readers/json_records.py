"""JSON and JSON Lines."""

import io
import json
from collections.abc import Iterator
from functools import partial
from itertools import islice

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.readers.json_outline import Outline
from evalcore.datasets.readers.json_shapes import find_records
from evalcore.datasets.readers.json_text import JsonText
from evalcore.datasets.readers.text_files import read_text_file
from evalcore.datasets.structured import from_records, too_deep
from evalcore.datasets.table import Table, unnamed_column
from evalcore.datasets.tools.format import Record
from evalcore.datasets.tools.reading import RecordSource, read_tool
from evalcore.datasets.tools.registry import TOOL_FORMATS, format_of
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload, file_stem
from evalcore.records.text import skip_space

_FILES_WITHOUT_CASES = {
    ("schema_version", "runs"): (
        "is an Evalcore report, and not a dataset. Import it as a report to see its runs."
    ),
    ("results", "configs", "n-shot"): (
        "holds only the totals of lm-evaluation-harness. Use the files whose names start with "
        "“samples_”, which it writes when it is told to log samples."
    ),
    ("eval", "plan", "stats"): "is an Inspect log without samples, so it holds no cases.",
}
"""What to say of a file that has these keys."""


def _read(file: Upload, options: ReadOptions) -> Table:
    return read_text_file(file, options.encoding, partial(_parse, options, file.folder))


def _parse(options: ReadOptions, folder: str, name: str, stream: io.TextIOWrapper) -> Table:
    about_file = {"stem": file_stem(name), "folder": folder}
    try:
        return _table(JsonText(name, stream.read()), options, about_file)
    except json.JSONDecodeError as error:
        raise EvalcoreError(f"{name}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise too_deep(name) from None


def _table(file: JsonText, options: ReadOptions, about_file: Record) -> Table:
    """Read the records in a list, in values that follow each other, or in a single object."""
    text = file.text
    after_byte_order_mark = 1 if text.startswith("\ufeff") else 0
    start = skip_space(text, after_byte_order_mark)
    if start == len(text):
        raise EvalcoreError(f"{file.name} is empty.")
    if text[start] == "{":
        root = Outline(file, start)
        if root.end == len(text):
            table = _table_of_object(file.name, root, options, about_file)
            table.row_noun = "record"
            return table
    in_list = text[start] == "["
    values = partial(_values, file, start + 1 if in_list else start, in_list=in_list)
    first_lines = [line for line, _ in islice(values(), 2)]
    if len(set(first_lines)) == len(first_lines):
        table = _table_of_records(file.name, values, options, about_file)
        table.row_noun = "line"
        return table

    def counted_values() -> Iterator[tuple[int, object]]:
        """Records that share a line are counted instead."""
        return enumerate((value for _, value in values()), 1)

    table = _table_of_records(file.name, counted_values, options, about_file)
    table.row_noun = "record"
    return table


def _table_of_records(
    name: str, source: RecordSource, options: ReadOptions, about_file: Record
) -> Table:
    _, first = next(iter(source()), (0, None))
    if not options.as_written and (tool := format_of(first)):
        return read_tool(name, tool, source, about_file)
    records = source()
    if options.header_row == 0:
        records = ((line, _as_record(value)) for line, value in records)
    table = from_records(name, records)
    table.notes.append("JSON records.")
    return table


def _as_record(value: object) -> object:
    return {unnamed_column(0): value} if isinstance(value, str) else value


def _table_of_object(name: str, root: Outline, options: ReadOptions, about_file: Record) -> Table:
    if not options.as_written and (export := _tool_export(name, root, about_file)):
        return export
    for keys, problem in _FILES_WITHOUT_CASES.items():
        if all(key in root.positions_by_key for key in keys) and not root.at("samples"):
            raise EvalcoreError(f"{name} {problem}")

    def source() -> Iterator[tuple[int, object]]:
        return enumerate(find_records(name, root, options.sheet).records, 1)

    found = find_records(name, root, options.sheet)
    table = _table_of_records(name, source, options, about_file)
    table.sheets = found.lists
    if found.note:
        table.notes.append(found.note)
    return table


def _tool_export(name: str, root: Outline, about_file: Record) -> Table | None:
    """Read an object that holds a tool's list of records, or that is one such record."""
    for tool in TOOL_FORMATS:
        for path in tool.lists:
            records = root.at(path)
            if records and records.is_list_of_records and tool.recognises(records.first()):
                holder = root.at(path.rpartition(".")[0]) or root
                header = {key: holder.get(key) for key in tool.header}
                return read_tool(name, tool, partial(_numbered, records), about_file | header)
    for tool in TOOL_FORMATS:
        has_keys = tool.keys and all(key in root.positions_by_key for key in tool.keys)
        is_one_record = len(root.children) < len(root)
        if has_keys and is_one_record and tool.recognises(root.whole()):
            return read_tool(name, tool, lambda: [(1, root.whole())], about_file)
    return None


def _numbered(records: Outline) -> Iterator[tuple[int, object]]:
    return enumerate(records.items(), 1)


def _values(file: JsonText, start: int, *, in_list: bool) -> Iterator[tuple[int, object]]:
    """Yield each value with its line number."""
    text = file.text
    line = 1
    lines_counted_to = 0
    position = skip_space(text, start)
    while position < len(text) or in_list:
        if in_list and text.startswith("]", position):
            rest = skip_space(text, position + 1)
            if rest < len(text):
                raise json.JSONDecodeError("more text follows the list", text, rest)
            return
        line += text.count("\n", lines_counted_to, position)
        lines_counted_to = position
        value, position = file.decode(position)
        yield line, value
        if text.startswith(",", position):
            position = skip_space(text, position + 1)


JSON = Reader(endings=("json", "jsonl", "ndjson"), read=_read)
