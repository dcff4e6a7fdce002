"""Gate files."""

from evalcore.records.base import parse_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load
from evalcore.records.gates import Gate

_MAX_BYTES = 1_000_000


def read_gate(source: Source) -> Gate:
    """The gate in a YAML file. An unknown key is an error."""
    file = load(source, _MAX_BYTES)
    what = f"The gate {file.name}"
    data = parse_yaml(file.data, what)
    if not isinstance(data, dict):
        raise EvalcoreError(f"{what} must hold a list of “stages”.")
    return Gate.parse(data, what)
