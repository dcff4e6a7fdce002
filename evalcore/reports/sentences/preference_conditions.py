"""The sentences that say whether a run holds its own against a gate's baseline on preference."""

from collections.abc import Sequence

from evalcore.analysis.baseline_votes import BaselineVotes
from evalcore.analysis.comparison_records import RaterResult
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import win_rate
from evalcore.records.text import count, listing, percent, percent_range, quoted
from evalcore.reports.sentences.tuned_cases import tuning_text

TOO_FEW_PAIRS = "Too few cases are answered by both this run and the baseline to compare them."


def win_rate_text(
    result: RaterResult | None,
    counted: BaselineVotes,
    pairing: Pairing,
    *,
    margin: float,
    met: bool,
) -> str:
    """State the win rate against the baseline, and whether it rules out what the margin forbids."""
    assert counted.gap
    assert counted.gap.ci
    low, high = counted.gap.ci
    baseline = f"the baseline ({pairing.a.model}, run {pairing.a.id})"
    interval = f"95% interval {percent_range((win_rate(low), win_rate(high)))}"
    finding = (
        f"{'rules' if met else 'does not rule'} out a win rate below {percent(win_rate(-margin))}"
    )
    if high < -margin:
        finding = f"is clearly below the {percent(win_rate(-margin))} that is needed"
    if result is None or not counted.differing:
        text = (
            f"Every answer is the same as that of {baseline}, over {count(counted.pairs, 'pair')}. "
            f"That is a win rate of 50.0% ({interval}), which {finding}."
        )
        return text if met else f"{text} More cases, or a wider margin, would."
    identical = counted.pairs - counted.differing
    pairs = count(counted.pairs, "pair")
    if counted.voted < counted.differing:
        pairs = f"a random {counted.voted:,} of {count(counted.differing, 'differing pair')}"
    sentences = [
        f"By {_votes_of(result)}, the win rate against {baseline} is "
        f"{percent(win_rate(counted.gap.value))} over {pairs} ({interval}), which {finding}."
    ]
    if result.tuned:
        sentences.append(tuning_text(result.tuned, "the baseline", "this run", of_gate=True))
    if identical:
        sentences.append(f"The same answer in both counts as a tie, in {count(identical, 'pair')}.")
    if counted.flips:
        sentences.append(
            f"A change of mind with the order counts as a tie, in {count(counted.flips, 'pair')}."
        )
    if not met and high > -margin:
        more = "votes" if counted.voted < counted.differing else "cases"
        sentences.append(f"More {more} could settle it.")
    if result.flagged:
        sentences.append(f"In {count(result.flagged, 'pair')}, an answer addresses its judge.")
    if pairing.size < pairing.a.cases:
        lacking = count(pairing.a.cases - pairing.size, "more case")
        sentences.append(f"The baseline has {lacking}, which this stage lacks.")
    return " ".join(sentences)


def unanswered_text(cases: int) -> str:
    """Say that errors fail the condition, whatever the other answers are like."""
    return (
        f"The model gave no answer to {count(cases, 'case')}, so it has no win rate against the "
        "baseline."
    )


def failed_judge_text(reason: str) -> str:
    """Say that a judge's failed calls fail the condition."""
    return f"There is no win rate against the baseline, because some votes are missing. {reason}".strip()


def no_votes_text(rater: str | None, others: Sequence[str], pairing: Pairing) -> str:
    """Say that the rater has not voted on these answers, and how to get votes."""
    whose = f" by {quoted(rater)}" if rater else ""
    text = (
        f"There is no win rate against the baseline, because there are no votes{whose} on these "
        "answers."
    )
    if others:
        return f"{text} The rater can be {listing(dict.fromkeys(others))}."
    return (
        f"{text} Name a judge in the stage, or review runs {pairing.a.id} and {pairing.b.id} on the "
        "Blind review page."
    )


def lacking_votes_text(result: RaterResult, counted: BaselineVotes) -> str:
    """Say that the votes cover too little of the answers for a win rate."""
    text = (
        f"There is no win rate against the baseline, because {_votes_of(result)} cover only "
        f"{counted.voted:,} of the {count(counted.differing, 'pair')} whose answers differ."
    )
    if result.failure:
        text += f" {result.failure.removesuffix('.')}."
    if result.set_aside:
        text += (
            f" That leaves out {count(result.set_aside, 'vote')} on pairs that the random order of "
            "review has not reached."
        )
    return text


def flips_text(counted: BaselineVotes) -> str:
    """Say that a judge which goes by the order cannot vouch for a run."""
    return (
        f"But the judge changed its mind with the order in {counted.flips:,} of "
        f"{count(counted.voted, 'pair')}, so its ties cannot be relied on. Choose another judge."
    )


def objection_text(objector: RaterResult) -> str:
    """Say that another rater clearly prefers the baseline."""
    text = (
        f"But {_votes_of(objector)} clearly favour the baseline, with a win rate of "
        f"{percent(objector.win_rate_b)} for this run (95% interval {percent_range(objector.ci)})."
    )
    if objector.kind == "judge":
        text += " To go by one judge, name it as the stage's rater."
    return text


def _votes_of(result: RaterResult) -> str:
    if result.kind == "people":
        return "people's votes"
    return f"the votes of the {result.kind} {result.rater}"
