"""What each row and column of a suite stands for, and which of another round is the same one."""

import os
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import PurePath

from pydantic_core import to_json

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.endpoints import Endpoint
from evalcore.records.models import Model
from evalcore.records.scoring import Scoring
from evalcore.records.suites import Identity, SuiteDataset, SuiteModel
from evalcore.records.text import as_typed, digest
from evalcore.scorers.functions import function_name, function_version

FILE, DATASET, SAVED_MODEL = "file:", "dataset:", "saved:"
"""How a source begins that is a file, a stored dataset or a saved model."""


def dataset_identity(inputs: InputResolver, entry: SuiteDataset, scoring: Scoring) -> Identity:
    """Describe a dataset of a suite by what stays the same when it gets a new version."""
    sources, versions = [], []
    for reference in entry.datasets:
        if inputs.file(reference):
            sources.append(FILE + _as_path(reference))
        else:
            sources.append(DATASET + inputs.stored_dataset(reference).name)
            versions.append(reference.partition("@")[2])
    options = {name: getattr(entry, name) for name in entry.model_fields_set - {"dataset", "name"}}
    if entry.rubric and scoring.rubric:
        options["rubric"] = scoring.rubric.fingerprint  # Its name can change.
    return Identity(
        given_name=entry.name, sources=tuple(sources), variant=_hash_of(options, *versions)
    )


def model_identity(entry: SuiteModel, model: Model) -> Identity:
    """Describe a model of a suite by what stays the same when it gets a new version."""
    options = entry.chosen() | {"base_url": entry.base_url}
    version = ""
    if callable(entry.model):
        source, version = f"function:{model.name}", function_version(entry.model)
    elif model.saved_name:
        source = SAVED_MODEL + model.saved_name
        version = "" if model.label == model.saved_name else str(model.version)
    elif isinstance(entry.model, Endpoint):
        source, version = f"endpoint:{model.name}", entry.model.url
    elif model.endpoint:
        source = f"endpoint:{_as_path(entry.model.partition(':')[2].strip())}"
    else:
        source = f"model:{as_typed(entry.model)}"
    return Identity(given_name=entry.name, sources=(source,), variant=_hash_of(options, version))


def _as_path(reference: str) -> str:
    return PurePath(os.path.normpath(reference)).as_posix()


def _hash_of(options: Mapping[str, object], *versions: str) -> str:
    def as_text(value: object) -> str:
        return (
            f"{function_name(value)} {function_version(value)}" if callable(value) else str(value)
        )

    return digest(to_json(sorted(options.items()), fallback=as_text).decode(), *versions)


def numbered(identities: Sequence[Identity]) -> list[Identity]:
    """Tell apart, by their order, entries that are written twice in the very same way."""
    seen: Counter[Identity] = Counter()
    distinct = []
    for identity in identities:
        seen[identity] += 1
        distinct.append(identity.replace(variant=f"{identity.variant} {seen[identity]}"))
    return distinct


def _by_given_name(identity: Identity) -> Hashable:
    return identity.given_name


def _by_sources_and_variant(identity: Identity) -> Hashable:
    return (identity.sources, identity.variant) if identity.sources else None


def _by_sources(identity: Identity) -> Hashable:
    return identity.sources


def match(now: Mapping[str, Identity], then: Mapping[str, Identity]) -> dict[str, str]:
    """Find the name that each of this round's rows, or columns, had in an earlier round.

    The name that the suite gives comes first, then the same sources with the same options, and
    then the same sources alone. What could mean two entries of either round matches none.
    """
    matched: dict[str, str] = {}
    for key_of in (_by_given_name, _by_sources_and_variant, _by_sources):
        earlier_names = _names_by_key(then, key_of)
        for key, name in _names_by_key(now, key_of).items():
            earlier_name = earlier_names.get(key)
            if earlier_name and name not in matched and earlier_name not in matched.values():
                matched[name] = earlier_name
    return matched


def _names_by_key(
    identities: Mapping[str, Identity], key_of: Callable[[Identity], Hashable]
) -> dict[Hashable, str]:
    """The names whose key no other name has."""
    keys = {name: key_of(identity) for name, identity in identities.items()}
    counts = Counter(keys.values())
    return {key: name for name, key in keys.items() if key and counts[key] == 1}
