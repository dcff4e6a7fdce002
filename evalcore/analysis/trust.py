"""Checking the automatic grading against people's blind reviews, and their votes in a file.

People review in two ways. They choose the better of a pair, and those choices are keyed by the
pair's place in the order of review. Or they mark one answer as pass or fail, and those marks are
keyed by an answer number: twice the place for A's answer, and one more for B's.
"""

from collections import defaultdict

import numpy as np

from evalcore.analysis.automatic_grading import (
    are_graded_alike,
    are_graded_differently,
    automatic_passes,
    automatic_preferences,
    first_passes,
)
from evalcore.analysis.corrected_estimates import (
    Corrected,
    by_place,
    corrected_pass_rates,
    corrected_win_rate,
)
from evalcore.analysis.disagreements import disagreeing_choices, disagreeing_marks
from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.grader_checks import (
    find_grader,
    grader_check,
    headline_checks,
    main_check,
    overall_level,
    with_failures,
)
from evalcore.analysis.metrics import PASS_RATE
from evalcore.analysis.pair_votes import PairVotes, VotesByRater, pair_votes, voted_places
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import people_values
from evalcore.analysis.rater_results import rater_result
from evalcore.analysis.rater_values import without_duplicates
from evalcore.analysis.raters import LabelNumbers
from evalcore.analysis.review_check import review_check
from evalcore.analysis.review_panel import Panel
from evalcore.analysis.score_values import score_values
from evalcore.analysis.trust_records import Coverage, GraderCheck, Trust
from evalcore.analysis.tuned_labels import has_tested_a_draft, held_out_cases, tuned_cases
from evalcore.datasets.dataset_votes import grade_scales
from evalcore.records.results import JUDGE
from evalcore.records.scales import Scale

GradesByName = dict[str, LabelNumbers]
"""The labels of each automatic grading, with the main one first."""


def trust(pairing: Pairing, judge: str | None = None) -> Trust:
    """Hold the automatic grading of two runs against people's choices and marks.

    For one run, pair it with itself. `judge` names the grader that the verdict is about, in place
    of the main one. Raises an EvalcoreError if there is none of that name.
    """
    votes = pair_votes(pairing)
    scoring = pairing.a.spec.scoring
    preferers = {} if pairing.is_one_run else automatic_preferences(votes)
    passes = first_passes(pairing)
    choices, marks = _panels(votes)
    leanings = {name: _leanings(votes, values, choices) for name, values in preferers.items()}
    grades: GradesByName = {}
    if marks.deciding and are_graded_alike(pairing, PASS_RATE):
        gradings = automatic_passes(pairing, passes)
        grades = {name: _passes_by_answer(votes, values) for name, values in gradings.items()}

    untuned_leanings = _untuned(votes, choices, leanings)
    untuned_grades = _untuned(votes, marks, grades)
    of_choices = [grader_check(choices, name, labels) for name, labels in untuned_leanings.items()]
    of_choices = [with_failures(votes, check) for check in of_choices]
    of_marks = [grader_check(marks, name, labels) for name, labels in untuned_grades.items()]
    graders = [
        check for check in of_choices + of_marks if check.agreement or check.name in votes.judges
    ]
    if judge:
        judge = find_grader(judge, graders)
    main_chooser, main_marker = main_check(of_choices, judge), main_check(of_marks, judge)
    checks = headline_checks([check for check in (main_chooser, main_marker) if check])

    people = people_values(votes)
    disagreements = []
    if main_chooser:
        disagreements += disagreeing_choices(votes, choices, leanings[main_chooser.name])
    if main_marker:
        disagreements += disagreeing_marks(votes, marks, grades[main_marker.name])
    held_out = held_out_cases(votes) if disagreements else set()
    with_judge = [
        measured
        for panel, by_name in ((choices, untuned_leanings), (marks, untuned_grades))
        for name, labels in by_name.items()
        for measured in panel.each_with(name, labels)
    ]
    reviewers = tuple(dict.fromkeys([*choices.votes, *marks.votes]))
    has_grading = any(values.used_cases for values in (passes, *preferers.values()))
    is_overruled = bool(reviewers) and _is_overruled(votes)
    is_graded_differently = are_graded_differently(pairing)
    is_ungraded = bool(reviewers) and not has_grading and not is_graded_differently
    level = overall_level(checks, is_ungraded=is_ungraded)
    if is_overruled and level == "trusted" and checks[0].name not in votes.judges:
        level = "partly"
    return Trust(
        level=level,
        is_overruled=is_overruled,
        headline=checks[0].agreement if checks else None,
        checks=tuple(checks),
        graders=tuple(graders),
        reviewers=reviewers,
        has_grading=has_grading,
        is_graded_differently=is_graded_differently,
        models=(pairing.name_a, pairing.name_b),
        judge=main_chooser.name if main_chooser else next(iter(preferers), "the scores"),
        people=rater_result(votes, people) if people else None,
        with_judge=tuple(with_judge),
        between_people=(*choices.each_two(), *marks.each_two()),
        corrected=(
            *_win_rates(votes, people, preferers[main_chooser.name] if main_chooser else None),
            *corrected_pass_rates(votes, passes),
        ),
        disagreements=tuple(
            each.replace(is_held_out=each.index in held_out) for each in disagreements
        ),
        has_tested_a_draft=has_tested_a_draft(votes),
        tuned_labels=(
            _count_left_out(choices, leanings, untuned_leanings, main_chooser)
            + _count_left_out(marks, grades, untuned_grades, main_marker)
        ),
        set_aside=_set_aside(votes, choices, people),
        partly_voted=tuple(_partly_voted(votes)),
        grade_scales=_grade_scales(pairing) if any(votes.in_file.marks) else {},
        has_sampled_judge=scoring.judge is not None and JUDGE not in scoring.deciding,
        has_repeats=max(pairing.a.spec.repeats, pairing.b.spec.repeats) > 1,
    )


def _panels(votes: PairVotes) -> tuple[Panel, Panel]:
    """Return people's choices, and their marks."""
    pair_questions = answer_questions = None
    if votes.pairing.questions is not None:
        pair_questions = votes.pairing.questions[votes.index_by_place]
        answer_questions = np.repeat(pair_questions, 2)
    differing = set(votes.differing_places)
    choices = {
        rater: {
            place: vote for place, vote in without_duplicates(own).items() if place in differing
        }
        for rater, own in votes.people.items()
    }
    return (
        Panel("choices", choices, pair_questions),
        Panel("marks", _marks_by_answer(votes), answer_questions),
    )


def _untuned(votes: PairVotes, panel: Panel, by_name: GradesByName) -> GradesByName:
    """Return each grader's labels without the cases that tuned it."""
    items_per_place = 2 if panel.basis == "marks" else 1
    untuned = {}
    for name, labels in by_name.items():
        is_tuned = tuned_cases(votes, name)[votes.index_by_place].repeat(items_per_place).tolist()
        untuned[name] = {item: label for item, label in labels.items() if not is_tuned[item]}
    return untuned


def _count_left_out(
    panel: Panel, grades: GradesByName, untuned: GradesByName, main: GraderCheck | None
) -> int:
    """Count the reviewed items that tuned the main grader, or the first one if none is checked."""
    name = main.name if main else next(iter(grades), None)
    if name is None:
        return 0
    return len(panel.deciding.keys() & grades[name].keys() - untuned[name].keys())


def _is_overruled(votes: PairVotes) -> bool:
    pairing = votes.pairing
    if pairing.is_one_run or not are_graded_alike(pairing, None):
        return False
    check = review_check(votes, score_values(pairing, None))
    return check is not None and check.overrules


def _win_rates(
    votes: PairVotes, people: PairedValues | None, judge: PairedValues | None
) -> list[Corrected]:
    # People's choices in a file stand alone, and are no correction of a judge.
    if people is None or judge is None or votes.in_file.choices:
        return []
    corrected = corrected_win_rate(votes, people, judge)
    return [corrected] if corrected else []


def _set_aside(votes: PairVotes, choices: Panel, people: PairedValues | None) -> int:
    """Count the reviewed pairs that lie beyond the random start of the queue."""
    places = choices.deciding.keys() & voted_places(votes.sampled.choices)
    if people is None:
        return len(places)
    return sum(not people.counted[votes.index_by_place[place]] for place in places)


def _leanings(votes: PairVotes, values: PairedValues, choices: Panel) -> LabelNumbers:
    """Return which answer of each reviewed pair has the higher value, as in `PAIR_LABELS`."""
    signs = by_place(votes, np.sign(values.gaps))
    return {place: int(signs[place]) + 1 for place in choices.deciding if place in signs}


def _grade_scales(pairing: Pairing) -> dict[str, Scale]:
    scales: dict[str, Scale] = {}
    for run in (pairing.a, pairing.b):
        for dataset in versions_with_votes(pairing.store, run):
            scales |= grade_scales(dataset)
    return scales


def _partly_voted(votes: PairVotes) -> list[Coverage]:
    pairing = votes.pairing
    chosen = voted_places(votes.in_file.choices).intersection(votes.differing_places)
    parts = [Coverage(model=None, voted=len(chosen), total=len(votes.differing_places))]
    models = dict.fromkeys([pairing.name_a, pairing.name_b])
    for model, marks in zip(models, votes.in_file.marks, strict=False):
        parts.append(Coverage(model=model, voted=len(voted_places(marks)), total=len(votes.pairs)))
    return [part for part in parts if 0 < part.voted < part.total]


def _marks_by_answer(votes: PairVotes) -> VotesByRater:
    """Return each rater's marks by answer number. A mark on a text of both runs counts once."""
    marks: VotesByRater = defaultdict(dict)
    for side, by_rater in enumerate(votes.marks):
        for rater, votes_by_place in by_rater.items():
            for place, vote in without_duplicates(votes_by_place).items():
                if side == 0 or vote != votes.marks[0].get(rater, {}).get(place):
                    marks[rater][2 * place + side] = vote
    return marks


def _passes_by_answer(votes: PairVotes, passes: PairedValues) -> LabelNumbers:
    """Return the automatic grading's pass or fail by answer number."""
    grades = {}
    for side, side_values in enumerate((passes.a, passes.b)):
        for place, passed in by_place(votes, side_values.values).items():
            grades[2 * place + side] = round(passed)
    return grades
