"""Gate files."""

from evalcore.records.files import Source
from evalcore.records.gates import Gate
from evalcore.records.yaml_files import read_record


def read_gate(source: Source) -> Gate:
    """The gate in a YAML file. An unknown key is an error."""
    return read_record(source, Gate, "gate", "stages")
