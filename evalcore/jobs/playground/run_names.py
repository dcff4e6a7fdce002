"""Giving each wording a name of its own, because leaderboards and trends go by a run's name."""

import itertools
from collections.abc import Sequence

from evalcore.jobs.playground.earlier_runs import is_same_wording
from evalcore.records.models import Model
from evalcore.records.playground import numbered_name, unnumbered_name


def name_among(model: Model, others: Sequence[Model]) -> str:
    """The model's label, with a number if one of the others has that label for another wording.

    A wording that already has a number under this label keeps it.
    """
    taken = {other.label for other in others if not is_same_wording(other, model)}
    name = unnumbered_name(model.label)
    for other in others:
        if other.label not in taken and unnumbered_name(other.label) == name:
            return other.label
    if model.label not in taken:
        return model.label
    numbered = (numbered_name(name, number) for number in itertools.count(2))
    return next(each for each in numbered if each not in taken)
