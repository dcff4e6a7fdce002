"""Checking the automatic grading against people's blind reviews.

People review in two ways. They choose the better of a pair, and those choices are keyed by the
pair's place in the order of review. Or they mark one answer as pass or fail, and those marks are
keyed by an answer number: twice the place for A's answer, and one more for B's.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from evalcore.analysis.comparison_records import Preferences
from evalcore.analysis.corrected_estimates import (
    MARK_VALUES,
    MIN_REVIEWS,
    Corrected,
    by_place,
    corrected_pass_rates,
    corrected_win_rate,
)
from evalcore.analysis.metrics import PASS_RATE, SCORE, Metric, shared_scores
from evalcore.analysis.pair_votes import ALL_PEOPLE, PairVotes, Rater
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import preferences, rater_values, without_duplicates
from evalcore.analysis.raters import (
    PAIR_LABELS,
    Agreement,
    LabelNumbers,
    agreement,
    agreements_among,
    label_numbers,
)
from evalcore.analysis.score_values import metric_values, score_values_or_blank
from evalcore.records.base import Record
from evalcore.records.results import JUDGE
from evalcore.stats.intervals import Ints
from evalcore.store.queries import Measure

MARK_LABELS = ("fail", "pass")
JUDGE_ALONE = "the judge alone"
"""The rater's name for a rubric's judge, when scorers also decide whether a case passes."""
TrustLevel = Literal["unchecked", "too few", "too alike", "trusted", "partly", "distrusted"]


class Disagreement(Record):
    """A case on which a person and the automatic grading differ.

    Attributes:
        index: The case's index, as `workspace.analysis.pairs` takes it.
        marked_model: The model whose answer was marked, or None for a choice between two.
        rater: The person's name.
        person: What the person said: a model's name, "a tie", "pass" or "fail".
        judge: What the automatic grading said.
        note: The person's remark.
        about: What was being decided, in words.
    """

    index: int
    marked_model: str | None
    rater: str
    person: str
    judge: str
    note: str
    about: str = ""


class Trust(Record):
    """How far the automatic grading of two runs agrees with people.

    Attributes:
        level: What the agreement with the most reviews shows. "unchecked", "too few" and
            "too alike" say why the reviews cannot tell yet.
        models: Models A and B.
        judge: The name of what people's choices between two answers are held against.
        people: People's preferences on the random start of the queue, where the answers differ.
        with_judge: Each person's agreement with the automatic grading.
        between_people: The agreement of each two people.
        corrected: The figures that there are enough reviews to correct.
        disagreements: The cases on which a person and the automatic grading differ.
        set_aside: The number of reviewed pairs that lie beyond the random start of the queue.
        has_sampled_judge: Whether a rubric's judge grades a sample, and so decides no case.
        has_repeats: Whether cases were asked more than once. Only the first answer is reviewed.
        verdict: Whether the automatic grading can be trusted, in words.
        people_verdict: Which model people preferred, in words.
        corrected_verdict: Which model is better after the correction, in words.
        notes: Sentences on what limits these figures.
    """

    level: TrustLevel
    models: tuple[str, str]
    judge: str
    people: Preferences | None
    with_judge: tuple[Agreement, ...]
    between_people: tuple[Agreement, ...]
    corrected: tuple[Corrected, ...]
    disagreements: tuple[Disagreement, ...]
    set_aside: int
    has_sampled_judge: bool
    has_repeats: bool
    verdict: str = ""
    people_verdict: str | None = None
    corrected_verdict: str | None = None
    notes: tuple[str, ...] = ()


def trust(pairing: Pairing) -> Trust:
    """Hold the automatic grading of two runs against people's choices and marks."""
    votes = PairVotes(pairing)
    scoring = pairing.a.spec.scoring
    judge_name, judge = _automatic_preference(votes)
    people = rater_values(votes, ALL_PEOPLE)
    passes = score_values_or_blank(pairing, PASS_RATE, first_repeat=True)

    choices = {
        rater: label_numbers(without_duplicates(votes_by_place))
        for rater, votes_by_place in votes.people.items()
    }
    reviewed = {place for labels in choices.values() for place in labels}
    reviewed.intersection_update(votes.differing_places)
    leanings = by_place(votes, np.sign(judge.gaps))
    judge_choices = {place: int(leanings[place]) + 1 for place in reviewed if place in leanings}
    marks = _marks_by_answer(votes)
    grades = _passes_by_answer(votes, passes) if marks else {}

    pair_questions = answer_questions = None
    if pairing.questions is not None:
        pair_questions = pairing.questions[votes.index_by_place]
        answer_questions = np.repeat(pair_questions, 2)

    grader = "the scorers" if scoring.scorers else "the judge"
    with_judge = _agreements_with((judge_name, judge_choices), choices, PAIR_LABELS, pair_questions)
    with_judge += _agreements_with((grader, grades), marks, MARK_LABELS, answer_questions)
    if marks and scoring.scorers and JUDGE in shared_scores(pairing.a, pairing.b):
        # Scorers beside the rubric's judge could hide its faults, so it is also checked alone.
        judge_alone = (JUDGE_ALONE, _passes_by_answer(votes, _rubric_passes(pairing)))
        with_judge += _agreements_with(judge_alone, marks, MARK_LABELS, answer_questions)
    between_people = agreements_among(choices, PAIR_LABELS, pair_questions)
    between_people += agreements_among(marks, MARK_LABELS, answer_questions)

    corrected = corrected_pass_rates(votes, passes)
    if corrected_wins := corrected_win_rate(votes, people, judge):
        corrected.insert(0, corrected_wins)
    disagreements = _disagreeing_choices(votes, choices, judge_choices)
    disagreements += _disagreeing_marks(votes, marks, grades)
    return Trust(
        level=_trust_level(with_judge),
        models=(pairing.name_a, pairing.name_b),
        judge=judge_name,
        people=preferences(people) if people.used_cases else None,
        with_judge=tuple(with_judge),
        between_people=tuple(between_people),
        corrected=tuple(corrected),
        disagreements=tuple(disagreements),
        set_aside=sum(not people.counted[votes.index_by_place[place]] for place in reviewed),
        has_sampled_judge=scoring.judge is not None and JUDGE not in scoring.deciding,
        has_repeats=max(pairing.a.spec.repeats, pairing.b.spec.repeats) > 1,
    )


def most_reviewed(agreements: Sequence[Agreement]) -> Agreement:
    """Return the agreement that rests on the most reviews."""
    return max(agreements, key=lambda measured: measured.n)


def _trust_level(with_judge: list[Agreement]) -> TrustLevel:
    if not with_judge:
        return "unchecked"
    measured = most_reviewed(with_judge)
    if measured.n < 2 * MIN_REVIEWS:
        return "too few"
    if measured.kappa is None:
        return "too alike"
    low, high = measured.kappa_ci or (measured.kappa, measured.kappa)
    if measured.kappa >= 0.6 and low >= 0.4:
        return "trusted"
    if measured.kappa < 0.4 and high < 0.6:
        return "distrusted"
    return "partly"


def _automatic_preference(votes: PairVotes) -> tuple[str, PairedValues]:
    """Return the name and the values of what people's choices are held against.

    That is the latest pairwise judge, or else the rubric's judge, or else the runs' scores.
    """
    if votes.latest_judge:
        values = rater_values(votes, Rater("judge", votes.latest_judge))
        if values.counted.any():
            return votes.latest_judge, values
    pairing = votes.pairing
    scoring = pairing.a.spec.scoring
    if scoring.judge and JUDGE in scoring.deciding and JUDGE in shared_scores(pairing.a, pairing.b):
        name, metric = f"{scoring.judge.label} (by the rubric)", JUDGE
    else:
        name, metric = "the scores", SCORE
    return name, score_values_or_blank(pairing, metric, first_repeat=True)


def _rubric_passes(pairing: Pairing) -> PairedValues:
    measure = Measure(scorers=(JUDGE,), first_repeat=True)
    return metric_values(pairing, Metric(JUDGE, measure, measure))


def _marks_by_answer(votes: PairVotes) -> dict[str, LabelNumbers]:
    """Return each rater's marks by answer number. The same text from both runs is one answer."""
    marks: dict[str, LabelNumbers] = defaultdict(dict)
    for side, by_rater in enumerate(votes.marks):
        for rater, votes_by_place in by_rater.items():
            for place, vote in without_duplicates(votes_by_place).items():
                pair = votes.pairs[place]
                if side == 0 or pair.a_key != pair.b_key:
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
    grader: tuple[str, LabelNumbers],
    by_person: Mapping[str, LabelNumbers],
    labels: tuple[str, ...],
    questions: Ints | None,
) -> list[Agreement]:
    """Measure each person's agreement with a grader, which is given as its name and its labels."""
    grader_name, grader_labels = grader
    agreements = []
    for person, person_labels in by_person.items():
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
