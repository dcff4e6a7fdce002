"""Sentences about the scores that a file already holds."""

from collections.abc import Mapping

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.file_disagreement import FileDisagreement
from evalcore.records.hints import Hint
from evalcore.records.retrieval import RETRIEVAL_TITLES
from evalcore.records.text import count, listing


def disagreement_sentences(by_model: Mapping[str, FileDisagreement]) -> tuple[str, str] | None:
    """Say what the file's own pass or fail gives and how to use it, if it often differs."""
    if not any(each.is_notable for each in by_model.values()):
        return None
    columns = listing(dict.fromkeys(each.column for each in by_model.values()))
    differing = sum(each.differing for each in by_model.values())
    compared = count(sum(each.compared for each in by_model.values()), "answer")
    rates = [f"{each.pass_rate:.1%} for {model}" for model, each in by_model.items()]
    figures = " and ".join(filter(None, (", ".join(rates[:-1]), rates[-1])))
    return (
        f"The file's own {columns} disagrees with this grading on {differing:,} of {compared}, "
        f"and passes {figures}.",
        f"To go by {columns} instead, score the answers again with the file's own score as the "
        f"scorer ({Hint.FILE_SCORER}).",
    )


def opposite_scores_sentence(comparison: Comparison) -> str:
    """Name the file's other scores on which the model that loses the verdict is clearly ahead."""
    if comparison.winner is None or comparison.units is None:
        return ""
    if comparison.units.unit == "yes/no":
        return ""
    opposite = []
    for name, gap in comparison.scorers.items():
        if comparison.a.retrieval and name in RETRIEVAL_TITLES:
            continue  # Those figures have a sentence of their own.
        if gap.units and gap.units.unit != "yes/no" and gap.ci:
            low, high = gap.ci
            is_loser_ahead = low > 0 if comparison.winner == "a" else high < 0
            if is_loser_ahead:
                opposite.append(name)
    if not opposite:
        return ""
    loser = comparison.b if comparison.winner == "a" else comparison.a
    return f"But {loser.model} is better on the file's {listing(opposite)}."
