"""Checking the automatic grading against people's blind reviews, and their votes in a file.

People review in two ways. They choose the better of a pair, and those choices are keyed by the
pair's place in the order of review. Or they mark one answer as pass or fail, and those marks are
keyed by an answer number: twice the place for A's answer, and one more for B's.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from evalcore.analysis.automatic_grading import automatic_passes, automatic_preferences
from evalcore.analysis.corrected_estimates import (
    Corrected,
    by_place,
    corrected_pass_rates,
    corrected_win_rate,
)
from evalcore.analysis.disagreements import disagreeing_choices, disagreeing_marks
from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.metrics import PASS_RATE, has_scores
from evalcore.analysis.pair_votes import PairVotes, VotesByRater, pair_votes, voted_places
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import people_values
from evalcore.analysis.rater_results import rater_result
from evalcore.analysis.rater_values import without_duplicates
from evalcore.analysis.raters import LabelNumbers
from evalcore.analysis.review_panel import Panel, level_of, opposed_camps
from evalcore.analysis.score_values import score_values_or_blank
from evalcore.analysis.trust_records import Coverage, GraderCheck, Trust, TrustLevel
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import JUDGE
from evalcore.records.scales import Scale
from evalcore.records.text import find_name, listing, quoted
from evalcore.records.votes import PREFERENCE

_UNDECIDED: tuple[TrustLevel, ...] = ("unchecked", "too few", "too alike")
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
    passes = score_values_or_blank(pairing, PASS_RATE, first_repeat=True)
    choices, marks = _panels(votes)
    leanings = {name: _leanings(votes, values, choices) for name, values in preferers.items()}
    grades: GradesByName = {}
    if marks.deciding and has_scores(pairing.a) and has_scores(pairing.b):
        gradings = automatic_passes(pairing, passes)
        grades = {name: _passes_by_answer(votes, values) for name, values in gradings.items()}

    of_choices = [_check(choices, name, labels) for name, labels in leanings.items()]
    of_choices = [_with_failures(votes, check) for check in of_choices]
    of_marks = [_check(marks, name, labels) for name, labels in grades.items()]
    graders = [
        check for check in of_choices + of_marks if check.agreement or check.name in votes.judges
    ]
    if judge:
        judge = _find_grader(judge, graders)
    main_chooser, main_marker = _main_check(of_choices, judge), _main_check(of_marks, judge)
    checks = _headline_checks([check for check in (main_chooser, main_marker) if check])

    people = people_values(votes)
    disagreements = []
    if main_chooser:
        disagreements += disagreeing_choices(votes, choices, leanings[main_chooser.name])
    if main_marker:
        disagreements += disagreeing_marks(votes, marks, grades[main_marker.name])
    with_judge = [
        measured
        for panel, by_name in ((choices, leanings), (marks, grades))
        for name, labels in by_name.items()
        for measured in panel.each_with(name, labels)
    ]
    reviewers = tuple(dict.fromkeys([*choices.votes, *marks.votes]))
    has_grading = any(values.used_cases for values in (passes, *preferers.values()))
    return Trust(
        level=_overall_level(checks, is_ungraded=bool(reviewers) and not has_grading),
        headline=checks[0].agreement if checks else None,
        checks=tuple(checks),
        graders=tuple(graders),
        reviewers=reviewers,
        has_grading=has_grading,
        models=(pairing.name_a, pairing.name_b),
        judge=main_chooser.name if main_chooser else next(iter(preferers), "the scores"),
        people=rater_result(votes, people) if people else None,
        with_judge=tuple(with_judge),
        between_people=(*choices.each_two(), *marks.each_two()),
        corrected=(
            *_win_rates(votes, people, preferers[main_chooser.name] if main_chooser else None),
            *corrected_pass_rates(votes, passes),
        ),
        disagreements=tuple(disagreements),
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


def _check(panel: Panel, name: str, grades: LabelNumbers) -> GraderCheck:
    together = panel.together_with(name, grades)
    camps = opposed_camps({each.raters[0]: each for each in panel.each_with(name, grades)})
    is_divided = together is not None and (panel.is_divided or camps is not None)
    return GraderCheck(
        name=name,
        basis=panel.basis,
        level="divided" if is_divided else level_of(together),
        agreement=together,
        among_people=panel.among_themselves,
        camps=None if panel.is_divided else camps,
    )


def _with_failures(votes: PairVotes, check: GraderCheck) -> GraderCheck:
    """Add how often a pairwise judge voted, and how often it failed."""
    if check.name not in votes.judges:
        return check
    cast = votes.judges[check.name].values()
    causes = [vote.note for vote in cast if vote.choice not in PREFERENCE]
    return check.replace(
        votes=len(cast) - len(causes),
        failures=len(causes),
        failure=next(filter(None, causes), None),
    )


def _find_grader(wanted: str, graders: Sequence[GraderCheck]) -> str:
    names = list(dict.fromkeys(check.name for check in graders))
    if name := find_name(wanted, names):
        return name
    known = f" The judge can be {listing(names)}." if names else ""
    raise EvalcoreError(f"There is no judge {quoted(wanted)} to check on these answers.{known}")


def _main_check(checks: Sequence[GraderCheck], judge: str | None) -> GraderCheck | None:
    """Choose the grader that is asked for, or else the first that enough reviews bear on.

    So a judge that failed, or saw only a few pairs, does not hide the others.
    """
    if judge:
        return next((check for check in checks if check.name == judge), None)
    for check in checks:
        if check.level not in ("unchecked", "too few"):
            return check
    return max((check for check in checks if check.agreement), key=_reviews, default=None)


def _reviews(check: GraderCheck) -> int:
    return check.agreement.n if check.agreement else 0


def _headline_checks(checks: Sequence[GraderCheck]) -> list[GraderCheck]:
    """Choose between the check by choices and that by marks, or keep both if they are opposed."""
    ranked = sorted(checks, key=lambda check: (check.level in _UNDECIDED, -_reviews(check)))
    are_opposed = {check.level for check in ranked} == {"trusted", "distrusted"}
    return ranked if are_opposed else ranked[:1]


def _overall_level(checks: Sequence[GraderCheck], *, is_ungraded: bool) -> TrustLevel:
    if not checks:
        return "ungraded" if is_ungraded else "unchecked"
    return "partly" if len(checks) > 1 else checks[0].level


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
