"""Small files to join, written as text."""

from pathlib import PurePath

from evalcore.datasets import read_table
from evalcore.datasets.joining import ChosenTable, join_files
from evalcore.records.columns import Columns
from evalcore.records.files import Upload

COUNTRIES = ["Peru", "Chile", "Kenya", "Japan", "Norway", "Egypt"]
CAPITALS = ["Lima", "Santiago", "Nairobi", "Tokyo", "Oslo", "Cairo"]
ALL = range(len(COUNTRIES))


def sheet(header, row, cases=ALL, **fields):
    """A CSV text. `row` is a template with {n} (from 1), {i} (from 0), {q} and {a}."""
    lines = [
        row.format(
            i=i, n=i + 1, q=f"What is the capital of {COUNTRIES[i]}?", a=CAPITALS[i], **fields
        )
        for i in cases
    ]
    return "\n".join([header, *lines]) + "\n"


QUESTIONS = sheet("id,question,expected", "{n},{q},{a}")


def joined(files, match=None, model_names=None):
    """Join the texts in a dict, whose keys are the files' paths."""
    chosen = Columns(model_names=model_names or {})
    tables = [
        ChosenTable(
            read_table(Upload(path.rpartition("/")[2], text.encode())), chosen, PurePath(path)
        )
        for path, text in files.items()
    ]
    return join_files(tables, match=match)


def draft_of(files, **options):
    return joined(files, **options).draft


def written(folder, files):
    """Write the texts in a dict into a folder, and return their paths."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in files]


def answers_of(draft, model):
    return [case.outputs.get(model) for case in draft.cases]


def said(draft):
    """All the warnings, as one text."""
    return " ".join(draft.dataset.warnings)
