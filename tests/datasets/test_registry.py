"""Adding a file format takes one definition and one entry."""

import io
import zipfile

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import FILE_TYPES, read_table, registry
from evalcore.datasets.readers.base import Reader
from evalcore.datasets.readers.text_files import read_text_file
from evalcore.datasets.structured import from_records
from evalcore.records.files import Upload

CARDS = "%CARDS\ninput=2+2 expected=4 output=4\ninput=café expected=oui output=non\n"


def parse_cards(name, stream):
    records = []
    for number, line in enumerate(stream, 1):
        if not line.startswith("%"):
            records.append((number, dict(field.split("=") for field in line.split())))
    return from_records(name, records)


def read_cards(file, options):
    return read_text_file(file, options.encoding, parse_cards)


def read_zipped_cards(file, options):
    with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
        return read_cards(Upload(file.name, archive.read("cards")), options)


@pytest.fixture
def register(monkeypatch):
    def register(reader):
        monkeypatch.setattr(registry, "READERS", (*registry.READERS, reader))

    return register


@pytest.mark.parametrize(
    ("name", "text"),
    [("quiz.CARDS", CARDS.removeprefix("%CARDS\n")), ("quiz.txt", CARDS), ("quiz", CARDS)],
    ids=["by its ending", "by its bytes under another ending", "by its bytes alone"],
)
def test_a_new_format_needs_one_entry(name, text, register, tmp_path):
    register(Reader(endings=("cards",), signatures=(b"%CARDS",), read=read_cards))
    (tmp_path / name).write_text(text, encoding="utf-8")
    summary = evalcore.run(tmp_path / name, scorers=["exact"]).runs[0].summary
    assert (summary.passed, summary.failed) == (1, 1)


def test_the_ending_decides_between_formats_that_start_alike(register):
    register(Reader(endings=("deck",), signatures=(b"PK\x03\x04",), read=read_zipped_cards))
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("cards", CARDS)
    assert read_table(Upload("quiz.deck", file.getvalue())).values("input") == ["2+2", "café"]
    with pytest.raises(EvalcoreError, match="not a readable Excel workbook"):
        read_table(Upload("quiz.csv", file.getvalue()))


def test_the_upload_controls_take_each_readers_endings_once():
    endings = [ending for reader in registry.READERS for ending in reader.endings]
    assert sorted(FILE_TYPES) == sorted({*endings, "gz"})
