"""All the people who reviewed in one way, taken together.

Each case counts once. Where several people reviewed it, they share its weight, so one more review
can move an agreement by no more than one case.
"""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from itertools import permutations
from typing import Literal

import numpy as np

from evalcore.analysis.corrected_estimates import MIN_REVIEWS
from evalcore.analysis.file_votes import deciding_votes
from evalcore.analysis.marked_values import MARK_VALUES
from evalcore.analysis.pair_votes import ALL_PEOPLE, VotesByRater
from evalcore.analysis.raters import (
    MARK_LABELS,
    PAIR_LABELS,
    Agreement,
    LabelNumbers,
    agreement,
    agreement_of_table,
    agreements_among,
)
from evalcore.analysis.trust_records import TrustLevel
from evalcore.datasets.choices import is_summary_column
from evalcore.records.votes import PREFERENCE, Vote
from evalcore.stats.agreement import has_constant_rater
from evalcore.stats.intervals import Ints

ENOUGH_REVIEWS = 2 * MIN_REVIEWS
_FEW_EXCEPTIONS = 5
_SUBSTANTIAL_SHARE = 1 / 3
"""A dispute over less than this share of the reviews does not decide the headline."""


class Panel:
    """People's choices between two answers, or their marks of single answers.

    Attributes:
        basis: Which of the two they are.
        labels: The labels that a review can give.
        votes: Each person's readable votes, by the number of the pair or the answer.
        by_rater: The same votes as positions in `labels`.
    """

    def __init__(
        self, basis: Literal["choices", "marks"], votes: VotesByRater, questions: Ints | None
    ) -> None:
        """`questions` has a number for each item, shared by the items on one repeated question."""
        self.basis = basis
        self.labels: tuple[str, ...] = PAIR_LABELS if basis == "choices" else MARK_LABELS
        self._questions = questions
        readable = PREFERENCE if basis == "choices" else MARK_VALUES
        self.votes = {
            rater: {item: vote for item, vote in by_item.items() if vote.choice in readable}
            for rater, by_item in votes.items()
        }
        self.by_rater = {
            rater: {item: label_of(vote) for item, vote in by_item.items()}
            for rater, by_item in self.votes.items()
        }

    @cached_property
    def deciding(self) -> dict[int, list[Vote]]:
        """The votes on each item. In a file, a column such as "majority" stands for the others."""
        by_item = defaultdict(list)
        for votes in self.votes.values():
            for item, vote in votes.items():
                by_item[item].append(vote)
        return {
            item: deciding_votes([vote for vote in votes if vote.source])
            + [vote for vote in votes if not vote.source]
            for item, votes in by_item.items()
        }

    @cached_property
    def _independent(self) -> dict[str, LabelNumbers]:
        """The raters without a column such as "majority", which was made from the others."""
        return {
            rater: labels for rater, labels in self.by_rater.items() if not is_summary_column(rater)
        }

    def together_with(self, grader: str, grades: LabelNumbers) -> Agreement | None:
        """Measure how far all the people agree with a grader, if it graded any of their items."""
        items = list(self.deciding.keys() & grades.keys())
        if not items:
            return None
        table = np.zeros((len(self.labels), len(self.labels)))
        raters = set()
        for item in items:
            for vote in self.deciding[item]:
                table[label_of(vote), grades[item]] += 1 / len(self.deciding[item])
                raters.add(vote.rater)
        name = raters.pop() if len(raters) == 1 else ALL_PEOPLE.name
        return agreement_of_table((name, grader), table, self.labels, self._distinct(items))

    def each_with(self, grader: str, grades: LabelNumbers) -> list[Agreement]:
        """Measure how far each person agrees with a grader."""
        measured = (
            agreement((rater, grader), own, grades, labels=self.labels, questions=self._questions)
            for rater, own in self.by_rater.items()
        )
        return [each for each in measured if each]

    def each_two(self) -> list[Agreement]:
        """Measure how far each two people agree."""
        return agreements_among(self._independent, self.labels, self._questions)

    @cached_property
    def among_themselves(self) -> Agreement | None:
        """How far two people agree on an item, over the items that several have reviewed."""
        by_item = defaultdict(list)
        for labels in self._independent.values():
            for item, label in labels.items():
                by_item[item].append(label)
        shared = {item: labels for item, labels in by_item.items() if len(labels) > 1}
        if not shared:
            return None
        table = np.zeros((len(self.labels), len(self.labels)))
        for given in shared.values():
            for first, second in permutations(given, 2):
                table[first, second] += 1 / (len(given) * (len(given) - 1))
        raters = ("one reviewer", "another")
        return agreement_of_table(raters, table, self.labels, self._distinct(list(shared)))

    @cached_property
    def is_divided(self) -> bool:
        """Whether people clearly disagree with each other, on a substantial share of their items."""
        among = self.among_themselves
        if among is None or among.n < _SUBSTANTIAL_SHARE * len(self.deciding):
            return False
        return level_of(among, fewest=MIN_REVIEWS) == "distrusted"

    def _distinct(self, items: list[int]) -> int | None:
        return None if self._questions is None else len(np.unique(self._questions[items]))


def label_of(vote: Vote) -> int:
    """Return a readable choice's position in `PAIR_LABELS`, or a mark's in `MARK_LABELS`."""
    return MARK_VALUES[vote.choice] if vote.choice in MARK_VALUES else PREFERENCE[vote.choice] + 1


def level_of(measured: Agreement | None, fewest: int = ENOUGH_REVIEWS) -> TrustLevel:
    """Say what one agreement shows."""
    if measured is None:
        return "unchecked"
    if measured.n < fewest:
        return "too few"
    # Against a rater who always says the same, kappa is 0 however rarely the other one differs.
    exceptions = round(measured.n * (1 - measured.observed))
    is_constant = has_constant_rater(np.array(measured.confusion))
    if measured.kappa is None or (is_constant and exceptions < _FEW_EXCEPTIONS):
        return "too alike"
    low, high = measured.kappa_ci or (measured.kappa, measured.kappa)
    if measured.kappa >= 0.6 and low >= 0.4:
        return "trusted"
    if measured.kappa < 0.4 and high < 0.6:
        return "distrusted"
    return "partly"


def opposed_camps(each: Mapping[str, Agreement]) -> tuple[list[str], list[str]] | None:
    """Return who alone would trust a grader and who would not, if both camps are substantial.

    People who share out the cases never meet on one, so only this can show that they disagree.
    """
    reviews = sum(measured.n for measured in each.values())
    trusting = [rater for rater in each if level_of(each[rater]) == "trusted"]
    distrusting = [rater for rater in each if level_of(each[rater]) == "distrusted"]
    for camp in (trusting, distrusting):
        if not camp or sum(each[rater].n for rater in camp) < _SUBSTANTIAL_SHARE * reviews:
            return None
    return trusting, distrusting
