"""Grouping two runs' inputs into topics, and testing the topics as slices.

Topics come from the inputs alone, never from answers or scores. So they can be tested on the same
cases in which they were found.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from evalcore.analysis.explanation.confirmation import FAMILIES
from evalcore.analysis.explanation.halves import shuffled_indexes
from evalcore.analysis.explanation.records import Topic
from evalcore.analysis.explanation.topic_groups import NO_TOPIC, group_texts
from evalcore.analysis.found_cases import FoundCases
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.slices import CaseGroup, case_groups, find_slices
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.stats.intervals import Ints, Mask

MAX_CASES = 4_000
"""Topics are found in a random sample of this size, where there are more cases."""
OTHER = "other inputs"
"""The name of the cases that fit no topic."""
_MAX_BYTES = 3_000_000
"""How much text is grouped in all. It is in bytes, because an ideograph is more work than a letter."""
_MAX_INPUT_BYTES = 4_000
_KEY_PREFIX = "topic:"


class FoundTopics(NamedTuple):
    """The topics of two runs' inputs."""

    topics: tuple[Topic, ...]
    """The largest comes first, and the cases that fit no topic come last."""
    cases_read: int
    """The number of cases that were grouped."""


class _Grouping(NamedTuple):
    cases_by_name: dict[str, Mask]
    cases_read: int
    is_sample: bool


_GROUPINGS: WeakKeyDictionary[Pairing, _Grouping] = WeakKeyDictionary()
"""Each pairing's topics, for as long as the pairing itself is kept."""


def find_topics(
    pairing: Pairing, values: PairedValues | None, skip_column: str | None = None
) -> FoundTopics:
    """Group the inputs into topics, and test each one's gap if there are values.

    The topics and the comparison's own slices are corrected as one family. `skip_column` names the
    column of related cases, which is not a slice.
    """
    grouping = _grouping(pairing)
    other_slices = []
    if values is not None and grouping.cases_by_name:
        other_slices = case_groups(pairing, skip_column)
    topics = tested_topics(grouping.cases_by_name, values, other_slices)
    return FoundTopics(topics, grouping.cases_read)


def tested_topics(
    cases_by_name: dict[str, Mask], values: PairedValues | None, other_slices: list[CaseGroup]
) -> tuple[Topic, ...]:
    """Return a record of each topic, with its figures if it has enough values to be tested."""
    # No column of a file has an empty name, so it marks the topics among the slices.
    groups = [CaseGroup("", name, cases) for name, cases in cases_by_name.items()]
    slices = () if values is None else find_slices(values, groups + other_slices, FAMILIES)
    slices_by_name = {slice_.value: slice_ for slice_ in slices if not slice_.column}
    topics = []
    for name, cases in cases_by_name.items():
        topic = Topic(key=_KEY_PREFIX + name, name=name, cases=int(cases.sum()))
        if name in slices_by_name:
            figures = dict(slices_by_name[name])
            topic = topic.replace(**{k: v for k, v in figures.items() if k in Topic.model_fields})
        elif values is not None:
            topic = topic.replace(paired_cases=int((cases & values.used).sum()))
        topics.append(topic)
    return tuple(topics)


def topic_cases(pairing: Pairing, key: str) -> FoundCases:
    """Return the cases of the topic with this key. Raises EvalcoreError if there is none."""
    grouping = _grouping(pairing)
    name = key.removeprefix(_KEY_PREFIX)
    if name not in grouping.cases_by_name:
        raise EvalcoreError(f"The cases of these runs have no topic “{name}”.")
    return FoundCases(
        name=name,
        positions=pairing.positions_a[grouping.cases_by_name[name]],
        sample_size=grouping.cases_read if grouping.is_sample else None,
    )


def _grouping(pairing: Pairing) -> _Grouping:
    if pairing not in _GROUPINGS:
        _GROUPINGS[pairing] = _group_inputs(pairing)
    return _GROUPINGS[pairing]


def _group_inputs(pairing: Pairing) -> _Grouping:
    indexes = np.flatnonzero(pairing.in_sample)
    is_sample = len(indexes) > MAX_CASES
    if is_sample:
        order = shuffled_indexes(pairing)
        indexes = np.sort(order[pairing.in_sample[order]][:MAX_CASES])
    found = group_texts(_read_inputs(pairing, indexes))
    members = {name: indexes[found.numbers == number] for number, name in enumerate(found.names)}
    members = dict(sorted(members.items(), key=lambda item: (-len(item[1]), item[0])))
    if members and NO_TOPIC in found.numbers:
        members[OTHER] = indexes[found.numbers == NO_TOPIC]
    every_index = np.arange(pairing.size)
    cases_by_name = {name: np.isin(every_index, each) for name, each in members.items()}
    return _Grouping(cases_by_name, len(indexes), is_sample)


def _read_inputs(pairing: Pairing, indexes: Ints) -> list[str]:
    """Return what each case asks. Of a long input, only the start and the end are kept."""
    datasets, dataset = pairing.store.datasets, pairing.a.dataset
    half = min(_MAX_INPUT_BYTES, _MAX_BYTES // max(1, len(indexes))) // 2
    texts = []
    for chunk in datasets.chunks(dataset, pairing.positions_a[indexes].tolist()):
        for case in datasets.at(dataset, chunk, outputs=False):
            text = _asked(case).encode()
            if len(text) > 2 * half:
                text = text[:half] + b" " + text[-half:]
            texts.append(text.decode(errors="ignore"))
    return texts


def _asked(case: Case) -> str:
    """Return the user's turns of a conversation, or else the question that both runs share."""
    turns = [turn["content"] for turn in case.messages if turn["role"] == "user"]
    return "\n".join(turns) or case.identity
