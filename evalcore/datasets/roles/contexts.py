"""Telling the context that a system was given from the ideal one, which it may never have seen."""

from collections.abc import Iterable

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.numbered import owners_or_shared
from evalcore.datasets.roles.owners import Ownership, owners
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.records.datasets import Dataset
from evalcore.records.text import listing

_RETRIEVED = frozenset("retrieved retrieval retriever reranked".split())
_IDEAL = vocabulary.EXPECTED - {"key", "best", "standard", "matching"} | frozenset(
    "ground oracle positive positives pos relevant supporting annotated labeled labelled".split()
)
_IDEAL_BESIDE_RETRIEVED = frozenset("source sources original negative negatives".split())
_PLAIN = (("context",), ("contexts",))


def is_ideal(header: str, all_headers: Iterable[str] = ()) -> bool:
    """Whether a context's header says that it is what a system should have found.

    Beside a "retrieval_context", a plain "context" is the ideal one, as it is in deepeval.
    """
    words = vocabulary.split_words(header)
    if not _IDEAL.isdisjoint(words):
        return True
    if _names_retrieved(header) or not any(map(_names_retrieved, all_headers)):
        return False
    return words in _PLAIN or not _IDEAL_BESIDE_RETRIEVED.isdisjoint(words)


def _names_retrieved(header: str) -> bool:
    words = set(vocabulary.split_words(header))
    if words & (vocabulary.ABOUT | vocabulary.SCORE | _IDEAL):
        return False
    return bool(words & _RETRIEVED and words & (vocabulary.CONTEXT - _RETRIEVED))


def ideal_contexts(dataset: Dataset) -> list[str]:
    """The ideal contexts that a dataset sends with its questions, for want of any other."""
    columns = dataset.columns
    contexts = columns.names_of("context")
    if not all(is_ideal(name, dataset.metadata) for name in contexts):
        return []
    return contexts


def find_contexts(sheet: Worksheet, candidates: list[Column]) -> None:
    """Take the contexts. One that is named after a model belongs to that model's answers."""
    chosen = [sheet[name] for name, given in sheet.chosen.roles.items() if given.role == "context"]
    columns = _given_to_models(sheet, [column for column in candidates if column in sheet.free])
    columns += [column for column in chosen if not sheet.chosen.roles[column.name].name]
    columns.sort(key=lambda column: column.position)
    owned = owners_or_shared(sheet, columns, "context")
    for column in columns:
        ownership = owned.get(column, Ownership("", ""))
        if owner := sheet.chosen.role_of(column.name).of:
            ownership = Ownership(owner, ownership.name or "context")
        sheet.give(column, "context", *ownership)


def _given_to_models(sheet: Worksheet, candidates: list[Column]) -> list[Column]:
    """Leave out the ideal contexts where there is another, and ask about any that may be ideal."""
    # Beside an "oracle_answer", the "oracle_context" is what that system was given.
    owned = owners(candidates, sheet.outputs) if len(sheet.outputs) > 1 else {}
    chosen = sheet.chosen.having("context")
    headers = [*chosen, *(column.name for column in candidates)]
    given = [
        column
        for column in candidates
        if not is_ideal(column.name, headers)
        or (column in owned and not is_ideal(owned[column].name))
    ]
    if not given and not chosen:
        return candidates
    for column in candidates:
        if column not in given:
            sheet.give(column, "other")
    retrieved = [column for column in given if _names_retrieved(column.name)]
    unclear = [column for column in given if column not in retrieved and column not in owned]
    if sheet.outputs and unclear and any(column not in owned for column in retrieved):
        sheet.ask(
            f"Was the model given {listing(column.name for column in unclear)}, as well as what "
            "was retrieved for it?",
            [
                sheet.reading(
                    "No, only what was retrieved",
                    *each_as("context", retrieved),
                    *each_as("other", unclear),
                ),
                sheet.reading("Yes", *each_as("context", given)),
            ],
        )
    return given
