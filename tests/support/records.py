"""Files of JSON records, and the datasets that are read from them."""

import json

from evalcore.datasets import build, read_table
from evalcore.records.columns import Columns
from evalcore.records.files import Upload


def json_file(content, name="results.json", folder=""):
    """A file that holds a value, or a line for each item if its name ends in .jsonl."""
    lines = content if name.endswith(".jsonl") else [content]
    return Upload(name, "\n".join(map(json.dumps, lines)).encode(), folder)


def draft_of(content, name="results.json", folder="", **chosen):
    """The dataset in a file, given the file's text or the value that it holds."""
    if isinstance(content, str):
        file = Upload(name, content.encode())
    else:
        file = json_file(content, name, folder)
    return build(read_table(file), Columns(**chosen))


def samples_of(draft, model=None):
    """Every sample of a model, case by case. By default it is the only model."""
    if model is None:
        (model,) = draft.dataset.outputs
    return [sample for case in draft.cases for sample in case.recorded(model)]


def outputs_of(draft, model=None):
    return [sample.output for sample in samples_of(draft, model)]


def verdicts_of(draft, model=None):
    """The cell of the first score, for each sample of a model."""
    first = next(iter(draft.dataset.scores))
    return [dict(sample.scores).get(first) for sample in samples_of(draft, model)]
