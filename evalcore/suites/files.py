"""Suite files, and the form in which a suite is written to one."""

import json
from typing import Any

from pydantic_core import PydanticSerializationError

from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source
from evalcore.records.suites import Suite
from evalcore.records.yaml_files import read_record
from evalcore.store import Store


def read_suite(source: Source) -> Suite:
    """Read the suite in a YAML file. An unknown key is an error."""
    return read_record(source, Suite, "suite", "datasets")


def definition_of(store: Store, suite: Suite) -> dict[str, Any]:
    """Return what a suite sets, as its file would write it, with any token in an address hidden."""
    if any(isinstance(entry.model, Endpoint) for entry in suite.model_entries):
        raise EvalcoreError("Save the suite's endpoints first, and give them by their names.")
    try:
        as_json = suite.model_dump_json(exclude_unset=True)
    except PydanticSerializationError:
        raise EvalcoreError("This suite holds Python functions, which cannot be saved.") from None
    written: dict[str, Any] = json.loads(ModelResolver(store).hide_addresses(as_json))
    datasets = [{"dataset": entry["dataset"]} | entry for entry in written.pop("datasets")]
    first = {key: written[key] for key in ("title", "models") if key in written}
    return first | written | {"datasets": datasets}
