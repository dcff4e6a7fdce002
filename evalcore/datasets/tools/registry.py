"""The list of other tools' formats, and the recognition of a table that is in one of them."""

from collections.abc import Iterator
from functools import partial

from evalcore.datasets.header_names import METADATA_PREFIX
from evalcore.datasets.nesting.double_encoding import decode_texts
from evalcore.datasets.nesting.paths import decode_cell
from evalcore.datasets.table import NULL, Table
from evalcore.datasets.tools import (
    batches,
    benchmarks,
    chat_benchmarks,
    harnesses,
    inspect_logs,
    lm_eval,
    metric_libraries,
    pairwise,
    platforms,
    promptfoo,
)
from evalcore.datasets.tools.format import Record, ToolFormat, as_object
from evalcore.datasets.tools.reading import read_tool
from evalcore.records.columns import Columns

TOOL_FORMATS: tuple[ToolFormat, ...] = (
    promptfoo.PROMPTFOO_JSON,
    promptfoo.PROMPTFOO_CSV,
    inspect_logs.INSPECT,
    lm_eval.LM_EVAL,
    harnesses.HELM,
    harnesses.OPENCOMPASS,
    batches.OPENAI_RESULTS,
    batches.OPENAI_REQUESTS,
    batches.ANTHROPIC_RESULTS,
    batches.ANTHROPIC_REQUESTS,
    chat_benchmarks.MT_BENCH_QUESTIONS,
    chat_benchmarks.MT_BENCH_ANSWERS,
    chat_benchmarks.MT_BENCH_RATINGS,
    chat_benchmarks.VICUNA_REVIEWS,
    chat_benchmarks.ARENA_HARD_ANSWERS,
    pairwise.ALPACA_EVAL,
    pairwise.MT_BENCH_PAIRS,
    pairwise.ARENA_HARD_JUDGMENTS,
    pairwise.FIRST_ARENA_HARD_JUDGMENTS,
    pairwise.LLM_COMPARATOR,
    metric_libraries.RAGAS_AGENT,
    metric_libraries.RAGAS,
    metric_libraries.FIRST_RAGAS,
    metric_libraries.DEEPEVAL,
    platforms.LANGSMITH_EXPERIMENT,
    platforms.LANGSMITH_DOWNLOAD,
    platforms.LANGSMITH_DATASET,
    platforms.BRAINTRUST,
    platforms.PHOENIX,
    platforms.LANGFUSE_ITEMS,
    platforms.LANGFUSE_TRACES,
    benchmarks.SQUAD,
    benchmarks.BIG_BENCH,
    benchmarks.TRUTHFUL_QA,
)


def format_of(record: object) -> ToolFormat | None:
    """The format of a file that starts with this record, if it is a tool's."""
    return next((tool for tool in TOOL_FORMATS if tool.recognises(record)), None)


def as_tool_export(table: Table, folder: str = "") -> Table:
    """Read a table of any file type in its tool's format. Any other table is returned as it is."""
    if table.known != Columns():
        return table
    tool = format_of(_record(table, table.rows[0], decodes=True))
    if tool is None:
        return table
    # promptfoo's cells are the models' own text, which may happen to be JSON.
    decodes = tool is not promptfoo.PROMPTFOO_CSV
    if decodes:
        decode_texts(table, table.columns)
    source = partial(_records, table, decodes=decodes)
    export = read_tool(table.name, tool, source, {"stem": table.stem, "folder": folder})
    export.notes[:0] = table.notes
    export.warnings, export.sheets = table.warnings, table.sheets
    export.header_row, export.row_noun = table.header_row, table.row_noun
    export.sheet_rows = table.sheet_rows
    return export


def _records(table: Table, *, decodes: bool) -> Iterator[tuple[int, Record]]:
    for index, row in enumerate(table.rows):
        yield table.line(index), _record(table, row, decodes=decodes)


def _record(table: Table, row: list[str], *, decodes: bool) -> Record:
    record: Record = {}
    for column, cell in zip(table.columns, row, strict=True):
        value = decode_cell(cell) if decodes else None
        if value is None and cell is not NULL:
            value = cell
        if column.startswith(METADATA_PREFIX):
            metadata = record["metadata"] = as_object(record.get("metadata"))
            metadata[column.removeprefix(METADATA_PREFIX)] = value
        elif column != "metadata" or value is not None:
            record[column] = value
    return record
