"""The cases on which a person and the automatic grading differ."""

from collections.abc import Iterator

from evalcore.analysis.pair_votes import PairVotes
from evalcore.analysis.raters import MARK_LABELS, LabelNumbers
from evalcore.analysis.review_panel import Panel, label_of
from evalcore.analysis.trust_records import Disagreement
from evalcore.records.votes import Vote


def disagreeing_choices(
    votes: PairVotes, choices: Panel, leanings: LabelNumbers
) -> list[Disagreement]:
    """List the choices that go against a grader's, which are keyed by their place in review."""
    model_a, model_b = votes.pairing.name_a, votes.pairing.name_b
    label_names = (model_a, "a tie", model_b)
    return [
        Disagreement(
            index=int(votes.index_by_place[place]),
            marked_model=None,
            rater=vote.rater,
            person=label_names[label_of(vote)],
            judge=label_names[leanings[place]],
            note=vote.note,
            shown_first={"a": model_a, "b": model_b}.get(vote.shown_first),
        )
        for place, vote in _differing(choices, leanings)
    ]


def disagreeing_marks(votes: PairVotes, marks: Panel, grades: LabelNumbers) -> list[Disagreement]:
    """List the marks that go against a grader's, which are keyed by their answer number."""
    models = (votes.pairing.name_a, votes.pairing.name_b)
    disagreements = []
    for answer, vote in _differing(marks, grades):
        place, side = divmod(answer, 2)
        disagreement = Disagreement(
            index=int(votes.index_by_place[place]),
            marked_model=models[side],
            rater=vote.rater,
            person=MARK_LABELS[label_of(vote)],
            judge=MARK_LABELS[grades[answer]],
            note=vote.note,
        )
        disagreements.append(disagreement)
    return disagreements


def _differing(panel: Panel, grades: LabelNumbers) -> Iterator[tuple[int, Vote]]:
    for item, votes in panel.deciding.items():
        for vote in votes:
            if item in grades and grades[item] != label_of(vote):
                yield item, vote
