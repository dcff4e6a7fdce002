"""Checking the automatic grading against people's blind reviews, and their votes in a file.

People review in two ways. They choose the better of a pair, and those choices are keyed by the
pair's place in the order of review. Or they mark one answer as pass or fail, and those marks are
keyed by an answer number: twice the place for A's answer, and one more for B's.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from evalcore.analysis.automatic_grading import automatic_passes, automatic_preferences
from evalcore.analysis.corrected_estimates import (
    MIN_REVIEWS,
    by_place,
    corrected_pass_rates,
    corrected_win_rate,
)
from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.marked_values import MARK_VALUES
from evalcore.analysis.metrics import PASS_RATE
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, pair_votes, voted_places
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import people_values
from evalcore.analysis.rater_values import preferences, rater_values, without_duplicates
from evalcore.analysis.raters import (
    PAIR_LABELS,
    Agreement,
    LabelNumbers,
    agreement,
    agreements_among,
    label_numbers,
)
from evalcore.analysis.score_values import score_values_or_blank
from evalcore.analysis.trust_records import Coverage, Disagreement, Trust, TrustLevel
from evalcore.datasets.choices import is_summary_column
from evalcore.records.results import JUDGE
from evalcore.records.scales import Scale
from evalcore.stats.agreement import has_constant_rater
from evalcore.stats.intervals import Ints

_FEW = 5
MARK_LABELS = ("fail", "pass")
Grader = tuple[str, LabelNumbers]
"""The name of some automatic grading, and its labels."""


def trust(pairing: Pairing) -> Trust:
    """Hold the automatic grading of two runs against people's choices and marks.

    For one run, pair it with itself.
    """
    votes = pair_votes(pairing)
    scoring = pairing.a.spec.scoring
    preferers = automatic_preferences(votes)
    judge_name, judge = next(iter(preferers.items()))
    people = people_values(votes) or rater_values(votes, ALL_PEOPLE)
    passes = score_values_or_blank(pairing, PASS_RATE, first_repeat=True)

    choices = {
        rater: label_numbers(without_duplicates(votes_by_place))
        for rater, votes_by_place in votes.people.items()
    }
    reviewed = {place for labels in choices.values() for place in labels}
    reviewed.intersection_update(votes.differing_places)
    choosers = [(name, _leanings(votes, values, reviewed)) for name, values in preferers.items()]
    marks = _marks_by_answer(votes)
    gradings = automatic_passes(pairing, passes) if marks else {"": passes}
    graders = [(name, _passes_by_answer(votes, values)) for name, values in gradings.items()]

    pair_questions = answer_questions = None
    if pairing.questions is not None:
        pair_questions = pairing.questions[votes.index_by_place]
        answer_questions = np.repeat(pair_questions, 2)

    with_main = _agreements_with(choosers[:1], choices, PAIR_LABELS, pair_questions)
    with_main += _agreements_with(graders[:1], marks, MARK_LABELS, answer_questions)
    with_others = _agreements_with(choosers[1:], choices, PAIR_LABELS, pair_questions)
    with_others += _agreements_with(graders[1:], marks, MARK_LABELS, answer_questions)
    between_people = agreements_among(_independent(choices), PAIR_LABELS, pair_questions)
    between_people += agreements_among(_independent(marks), MARK_LABELS, answer_questions)
    headline = most_reviewed(with_main or with_others) if with_main or with_others else None

    corrected = corrected_pass_rates(votes, passes)
    # People's choices in a file stand alone, and are no correction of a judge.
    if not votes.in_file.choices and (corrected_wins := corrected_win_rate(votes, people, judge)):
        corrected.insert(0, corrected_wins)
    disagreements = _disagreeing_choices(votes, _deciding(choices), choosers[0][1])
    disagreements += _disagreeing_marks(votes, _deciding(marks), graders[0][1])
    in_queue = reviewed & voted_places(votes.sampled.choices)
    is_ungraded = not judge.used_cases and bool(reviewed or marks)
    return Trust(
        level="ungraded" if headline is None and is_ungraded else _trust_level(headline),
        headline=headline,
        models=(pairing.name_a, pairing.name_b),
        judge=judge_name,
        people=preferences(people) if people.used_cases else None,
        with_judge=(*with_main, *with_others),
        between_people=tuple(between_people),
        corrected=tuple(corrected),
        disagreements=tuple(disagreements),
        set_aside=sum(not people.counted[votes.index_by_place[place]] for place in in_queue),
        partly_voted=tuple(_partly_voted(votes)),
        grade_scales=_grade_scales(pairing) if any(votes.in_file.marks) else {},
        has_sampled_judge=scoring.judge is not None and JUDGE not in scoring.deciding,
        has_repeats=max(pairing.a.spec.repeats, pairing.b.spec.repeats) > 1,
    )


def most_reviewed(agreements: Sequence[Agreement]) -> Agreement:
    """Return the agreement that rests on the most reviews, if possible of all people together."""
    return max(agreements, key=lambda measured: (measured.n, is_summary_column(measured.raters[0])))


def _trust_level(measured: Agreement | None) -> TrustLevel:
    if measured is None:
        return "unchecked"
    if measured.n < 2 * MIN_REVIEWS:
        return "too few"
    # Against a rater who always says the same, kappa is 0 however rarely the other one differs.
    disagreements = round(measured.n * (1 - measured.observed))
    has_few_exceptions = has_constant_rater(np.array(measured.confusion)) and disagreements < _FEW
    if measured.kappa is None or has_few_exceptions:
        return "too alike"
    low, high = measured.kappa_ci or (measured.kappa, measured.kappa)
    if measured.kappa >= 0.6 and low >= 0.4:
        return "trusted"
    if measured.kappa < 0.4 and high < 0.6:
        return "distrusted"
    return "partly"


def _leanings(votes: PairVotes, values: PairedValues, places: set[int]) -> LabelNumbers:
    """Return which answer has the higher value at some places, as positions in `PAIR_LABELS`."""
    signs = by_place(votes, np.sign(values.gaps))
    return {place: int(signs[place]) + 1 for place in places if place in signs}


def _independent(by_rater: dict[str, LabelNumbers]) -> dict[str, LabelNumbers]:
    """Leave out a column such as "majority", which agrees with the raters that it was made from."""
    return {rater: labels for rater, labels in by_rater.items() if not is_summary_column(rater)}


def _deciding(by_rater: dict[str, LabelNumbers]) -> dict[str, LabelNumbers]:
    """Keep only a column such as "majority" if there is one, so that a case is listed once."""
    summaries = {rater: labels for rater, labels in by_rater.items() if is_summary_column(rater)}
    return summaries or by_rater


def _grade_scales(pairing: Pairing) -> dict[str, Scale]:
    scales: dict[str, Scale] = {}
    for run in (pairing.a, pairing.b):
        for dataset in versions_with_votes(pairing.store, run):
            scales |= dataset.grades
    return scales


def _partly_voted(votes: PairVotes) -> list[Coverage]:
    pairing = votes.pairing
    chosen = voted_places(votes.in_file.choices).intersection(votes.differing_places)
    parts = [Coverage(model=None, voted=len(chosen), total=len(votes.differing_places))]
    models = dict.fromkeys([pairing.name_a, pairing.name_b])
    for model, marks in zip(models, votes.in_file.marks, strict=False):
        parts.append(Coverage(model=model, voted=len(voted_places(marks)), total=len(votes.pairs)))
    return [part for part in parts if 0 < part.voted < part.total]


def _marks_by_answer(votes: PairVotes) -> dict[str, LabelNumbers]:
    """Return each rater's marks by answer number. A mark on a text of both runs counts once."""
    marks: dict[str, LabelNumbers] = defaultdict(dict)
    for side, by_rater in enumerate(votes.marks):
        for rater, votes_by_place in by_rater.items():
            for place, vote in without_duplicates(votes_by_place).items():
                if side == 0 or vote != votes.marks[0].get(rater, {}).get(place):
                    marks[rater][2 * place + side] = MARK_VALUES[vote.choice]
    return marks


def _passes_by_answer(votes: PairVotes, passes: PairedValues) -> LabelNumbers:
    """Return the automatic grading's pass or fail by answer number."""
    grades = {}
    for side, side_values in enumerate((passes.a, passes.b)):
        for place, passed in by_place(votes, side_values.values).items():
            grades[2 * place + side] = round(passed)
    return grades


def _agreements_with(
    graders: Sequence[Grader],
    by_person: Mapping[str, LabelNumbers],
    labels: tuple[str, ...],
    questions: Ints | None,
) -> list[Agreement]:
    """Measure each person's agreement with each grader."""
    agreements = []
    for (grader_name, grader_labels), (person, person_labels) in product(
        graders, by_person.items()
    ):
        measured = agreement(
            (person, grader_name), person_labels, grader_labels, labels=labels, questions=questions
        )
        if measured:
            agreements.append(measured)
    return agreements


def _disagreeing_choices(
    votes: PairVotes, choices: Mapping[str, LabelNumbers], judge_choices: LabelNumbers
) -> list[Disagreement]:
    label_names = (votes.pairing.name_a, "a tie", votes.pairing.name_b)
    disagreements = []
    for rater, labels in choices.items():
        for place, label in labels.items():
            if place in judge_choices and judge_choices[place] != label:
                disagreement = Disagreement(
                    index=int(votes.index_by_place[place]),
                    marked_model=None,
                    rater=rater,
                    person=label_names[label],
                    judge=label_names[judge_choices[place]],
                    note=votes.people[rater][place].note,
                )
                disagreements.append(disagreement)
    return disagreements


def _disagreeing_marks(
    votes: PairVotes, marks: Mapping[str, LabelNumbers], grades: LabelNumbers
) -> list[Disagreement]:
    models = (votes.pairing.name_a, votes.pairing.name_b)
    disagreements = []
    for rater, labels in marks.items():
        for answer, label in labels.items():
            if answer in grades and grades[answer] != label:
                place, side = divmod(answer, 2)
                disagreement = Disagreement(
                    index=int(votes.index_by_place[place]),
                    marked_model=models[side],
                    rater=rater,
                    person=MARK_LABELS[label],
                    judge=MARK_LABELS[grades[answer]],
                    note=votes.marks[side][rater][place].note,
                )
                disagreements.append(disagreement)
    return disagreements
