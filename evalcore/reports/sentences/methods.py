"""How the figures of a leaderboard or a suite were worked out, for those who are sent them."""

from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.suites.records import SuiteBoard
from evalcore.records.text import count
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import cases_text

_INTERVALS = (
    "Intervals are 95%: Wilson's for passes and fails, and a t interval for graded scores. They "
    "allow for the choice of cases. Repeats of one question count as one."
)


def leaderboard_method(board: Leaderboard) -> list[str]:
    """Say what a leaderboard ranks by, and when it calls a lead clear."""
    if board.rater:
        return _votes_method(board)
    write = Notation(board.scale)
    unit = "points" if write.is_percentage else "the score's own units"
    return [
        f"Models are ranked on {write.title(board.metric)}{write.basis}, over the "
        f"{cases_text(board.cases, board.distinct_questions)} that all of them have a score for. "
        "An error or an unscored answer is left out, and is not counted as a failure.",
        _INTERVALS,
        f"Each two models are compared case by case, with a paired t test. Leads are in {unit}. ✓ "
        "marks a lead that holds at the 5% level, after Holm's correction for the number of pairs.",
        "A range of ranks means that these cases cannot tell those models apart.",
    ]


def _votes_method(board: Leaderboard) -> list[str]:
    rater = "people" if board.rater_kind == "people" else f"the {board.rater_kind} {board.rater}"
    return [
        f"Models are ranked on the choices of {rater}, over {count(board.cases, 'pair')} of "
        "answers. A tie counts as half a win.",
        "Ratings are Bradley-Terry's, and average 1000. A model that is 100 points ahead of another "
        "is preferred to it about two times in three. Their 95% intervals come from a bootstrap of "
        "whole cases.",
        "Head to head, each cell has a win rate and the number of pairs. ✓ marks a clear "
        "preference, allowing for the number of models.",
        "A range of ranks means that the votes cannot tell those models apart yet.",
    ]


def suite_method(board: SuiteBoard) -> list[str]:
    """Say how a suite's cells, marks, overall figures and choice were worked out."""
    return [
        "Each cell is one model's mean over the scored cases of one dataset. An error or an "
        "unscored answer is left out, and is not counted as a failure.",
        _INTERVALS,
        "A model is the best of a column only if it clearly beats every other model on the same "
        "cases.",
        "A change is tested case by case against the same model on the same dataset the last time. "
        "It is marked only if it holds at the 5% level, corrected for the number of cells tested.",
        "The overall figure weighs every dataset equally, with each score taken as a share of its "
        "scale. A model that lacks a dataset has none.",
        "A model is recommended only if, with 95% confidence, no other is better overall by more "
        f"than the margin, which is {board.choice.margin * 100:g} percentage points.",
    ]
