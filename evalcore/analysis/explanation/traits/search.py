"""Finding traits on one half of the pairs, and confirming them on the other."""

from typing import NamedTuple

import numpy as np

from evalcore.analysis.explanation import confirmation
from evalcore.analysis.explanation.association import associations
from evalcore.analysis.explanation.halves import Halves
from evalcore.analysis.explanation.records import Association, Trait, TraitKind
from evalcore.analysis.explanation.traits import rule
from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.catalog import LENGTH
from evalcore.analysis.explanation.traits.evidence import Evidence, Sample
from evalcore.analysis.explanation.traits.measures import Measure, Rank
from evalcore.analysis.explanation.traits.selection import Candidate, choose
from evalcore.analysis.paired_values import PairedValues
from evalcore.stats.intervals import ALPHA, Ints

_KINDS: dict[Rank, TraitKind] = {
    Rank.FAILURE: "defect",
    Rank.FEATURE: "feature",
    Rank.PHRASE: "phrase",
    Rank.HABIT: "habit",
}


class FoundTraits(NamedTuple):
    """The confirmed traits of two runs' answers."""

    traits: tuple[Trait, ...]
    """The clearest is first."""
    identified: float | None
    """The share of held-out pairs in which they tell A from B. None if there are no traits."""
    pairs_read: int
    held_out: int


class Confirmed(NamedTuple):
    """The traits that held, each with its measure, and how often they tell A from B."""

    traits: list[Trait]
    measures: list[Measure]
    identified: float | None


def find_traits(halves: Halves, values: PairedValues | None) -> FoundTraits:
    """Find how two runs' answers differ. `values` are the scores or votes, if there are any."""
    searched, held_out = halves.start_of(halves.searched), halves.start_of(halves.held_out)
    pairs_read = len(searched) + len(held_out)
    if not len(held_out):
        return FoundTraits((), None, pairs_read, 0)
    samples = _read(halves, searched), _read(halves, held_out)
    traits, measures, identified = confirm(*samples)
    if traits and values is not None:
        read = list(zip((searched, held_out), samples, strict=True))
        found = _associations(measures, halves, values, read)
        traits = [
            trait.replace(association=association)
            for trait, association in zip(traits, found, strict=True)
        ]
    return FoundTraits(tuple(traits), identified, pairs_read, len(held_out))


def confirm(searched: Sample, held_out: Sample) -> Confirmed:
    """Choose traits on one sample, and keep those that hold on another."""
    candidates = choose(searched)
    tests = [Evidence(candidate.measure, held_out) for candidate in candidates]
    p_values = confirmation.adjusted(
        [
            test.p_value(candidate.evidence.direction)
            for candidate, test in zip(candidates, tests, strict=True)
        ]
    )
    kept = [index for index, p_value in enumerate(p_values) if p_value < ALPHA]
    if not kept:
        return Confirmed([], [], None)
    kept.sort(key=lambda index: (p_values[index], candidates[index].measure.key))
    return Confirmed(
        traits=[_trait(candidates[index], tests[index], p_values[index]) for index in kept],
        measures=[candidates[index].measure for index in kept],
        identified=rule.share_identified(
            [candidates[index].evidence for index in kept], [tests[index] for index in kept]
        ),
    )


def _trait(candidate: Candidate, test: Evidence, p_adjusted: float) -> Trait:
    measure = candidate.measure
    example = f", as in “{candidate.example}”" if candidate.example else ""
    return Trait(
        key=measure.key,
        name=measure.name + example,
        predicate=measure.predicate,
        a=test.means[0],
        b=test.means[1],
        p_adjusted=p_adjusted,
        pairs=len(test.sample),
        unit=measure.unit,
        kind=_KINDS[measure.rank],
    )


def _read(halves: Halves, indexes: Ints) -> Sample:
    pairing = halves.pairing
    texts = pairing.store.texts
    with pairing.store.database.read():
        pairs = halves.read(indexes)
        questions = texts.input_starts(pairing.a, pairing.positions_a[indexes].tolist())
        flags_a, flags_b = (texts.flags(run, at[indexes].tolist()) for run, at in pairing.sides)
    a, b = Answers(pairs.a, questions, flags_a), Answers(pairs.b, questions, flags_b)
    return Sample(a, b, pairs.groups)


def _associations(
    measures: list[Measure], halves: Halves, values: PairedValues, read: list[tuple[Ints, Sample]]
) -> list[Association | None]:
    """Say how each trait goes with winning. No trait depends on a score, so both halves count."""
    order = np.concatenate([halves.searched, halves.held_out])
    with_values = order[values.used[order]]
    # People may have voted on a few cases among many, which the sample would mostly miss.
    unread = with_values[~np.isin(with_values, np.concatenate([indexes for indexes, _ in read]))]
    room = sum(int((~values.used[indexes]).sum()) for indexes, _ in read)
    if len(extra := halves.start_of(unread, share=1)[:room]):
        read = [*read, (extra, _read(halves, extra))]
    indexes = np.concatenate([indexes for indexes, _ in read])
    used = values.used[indexes]
    if not used.any():
        return [None] * len(measures)

    samples = [sample for _, sample in read]
    families = [measure.family for measure in measures]
    lengths = np.concatenate([np.log1p(each.b.chars) - np.log1p(each.a.chars) for each in samples])
    return associations(
        values.gaps[indexes[used]],
        [
            np.concatenate([Evidence(measure, sample).differences for sample in samples])[used]
            for measure in measures
        ],
        lengths[used],
        None if halves.groups is None else halves.groups[indexes[used]],
        length_trait=families.index(LENGTH.family) if LENGTH.family in families else None,
        defects=[index for index, measure in enumerate(measures) if measure.rank == Rank.FAILURE],
    )
