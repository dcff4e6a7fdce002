"""Compressed files open, and what a failed download leaves behind is named."""

import gzip
import io
import tarfile

import pytest

from evalcore import EvalcoreError
from evalcore.datasets import build, read_table, sheet_names
from evalcore.records.files import Upload
from tests.support.tools import FAULTS

CSV = b"input,expected\nWhy?,So\n"
JSON_LINES = b'{"input": "Why?", "expected": "So"}\n'
LFS_POINTER = b"version https://git-lfs.github.com/spec/v1\noid sha256:4d7a21\nsize 12345\n"


def archive():
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode="w:gz") as tar:
        tar.addfile(tarfile.TarInfo("a.csv"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("gpt-4.1.csv.gz", gzip.compress(CSV)),
        ("gpt-4.1.JSONL.GZ", gzip.compress(JSON_LINES)),
        ("gpt-4.1.csv.gz", gzip.compress(CSV[:9]) + gzip.compress(CSV[9:])),
        ("gpt-4.1.jsonl", gzip.compress(JSON_LINES)),
        ("gpt-4.1.jsonl.gz", JSON_LINES),
        ("gpt-4.1.txt", JSON_LINES),
    ],
    ids=["csv", "capitals", "two members", "no ending", "already unpacked", "json as text"],
)
def test_a_file_opens_under_its_name_without_endings(name, data):
    draft = build(read_table(Upload(name, data)))
    assert draft.dataset.name == "gpt-4.1"
    assert [(case.input, case.expected) for case in draft.cases] == [("Why?", "So")]


def test_a_compressed_workbook_lists_its_sheets():
    file = Upload("f.xlsx.gz", gzip.compress((FAULTS / "cover_sheet.xlsx").read_bytes()))
    assert sheet_names(file) == ("Read me", "Q3 cases")


def test_a_file_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("evalcore.datasets.table.MAX_FILE_BYTES", 1_000_000)
    with pytest.raises(EvalcoreError, match="unpacks to more than the limit of 1 MB"):
        read_table(Upload("f.csv.gz", gzip.compress(CSV * 50_000)))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("f.csv", LFS_POINTER, "Git LFS pointer"),
        ("f.parquet", LFS_POINTER, "Git LFS pointer"),
        ("f.jsonl.gz", LFS_POINTER.replace(b"\n", b"\r\n"), "Git LFS pointer"),
        ("f.tsv", b"/annex/objects/SHA256E-s31390--f50d7a.tsv\n", "git-annex pointer"),
        ("f.json", b"../.git/annex/objects/Xk/2v/MD5E-s9--ab.json/MD5E-s9--ab.json", "git-annex"),
        ("f.csv", b"\n\n<!DOCTYPE html>\n<html lang='en'>", "web page"),
        ("f.xlsx", b"<html><head><title>Sign in</title>", "web page"),
        ("f.csv.gz", gzip.compress(CSV)[:-6], "damaged or incomplete"),
        ("f.csv.gz", gzip.compress(b""), "is empty"),
        ("f.tar.gz", archive(), "archive of files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_holds_no_data_is_named_for_what_it_is(name, data, cause):
    with pytest.raises(EvalcoreError, match=cause):
        read_table(Upload(name, data))
