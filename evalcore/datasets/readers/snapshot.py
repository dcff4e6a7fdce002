"""An exact copy of a dataset, for where a table is wanted and not the dataset itself."""

from evalcore.datasets.readers.base import Reader, ReadOptions
from evalcore.datasets.table import Table
from evalcore.datasets.writing.export import to_table
from evalcore.datasets.writing.snapshot import SIGNATURES, read_snapshot
from evalcore.records.files import Upload


def _read(file: Upload, options: ReadOptions) -> Table:
    draft = read_snapshot(file)
    table, _ = to_table(draft.dataset, draft.cases, standard=True)
    table.name = file.name
    return table


SNAPSHOT = Reader(endings=(), signatures=SIGNATURES, read=_read)
