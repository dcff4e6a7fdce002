"""Reading a record, such as a gate or a suite, from a YAML file."""

from typing import TypeVar

from evalcore.records.base import Record, parse_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load

RecordT = TypeVar("RecordT", bound=Record)
_MAX_BYTES = 1_000_000


def read_record(source: Source, kind: type[RecordT], noun: str, main_list: str) -> RecordT:
    """Read a file in which an unknown key is an error. Messages use the `noun` and the `main_list`."""
    file = load(source, _MAX_BYTES)
    what = f"The {noun} {file.name}"
    data = parse_yaml(file.data, what)
    if not isinstance(data, dict):
        raise EvalcoreError(f"{what} must hold a list of “{main_list}”.")
    return kind.parse(data, what)
