"""Sentences about which model a judge or people preferred."""

from evalcore.analysis.certainty import VOTES_BEFORE_A_FORECAST
from evalcore.analysis.comparison_records import Comparison, Preferences, RaterResult
from evalcore.records.text import count, listing, percent, percent_range
from evalcore.records.votes import failure_cause
from evalcore.reports.sentences.tuned_cases import tuning_text

_NOTABLE_SHARE = 0.05
_FEWEST_OPPOSED = 5
_NOTABLE_OPPOSITION = 1 / 3


def preference_verdict(subject: str, model_a: str, model_b: str, votes: Preferences) -> str:
    """Say which model was preferred. `subject` opens the sentence, and says by whom."""
    if votes.ci is None or votes.win_rate_b is None:
        return f"{subject} gave too few usable votes for a verdict."
    model, rate = model_b, votes.win_rate_b
    low, high = votes.ci
    if high < 0.5:
        # A is the winner, so its win rate is the one to state.
        model, rate = model_a, 1 - rate
        low, high = 1 - high, 1 - low
    pairs = count(votes.wins_a + votes.wins_b + votes.ties, "pair")
    figures = (
        f"a win rate of {percent(rate)} over {pairs} (95% interval {percent_range((low, high))})"
    )
    if low > 0.5:
        return f"{subject} preferred {model}, with {figures}."
    return f"{subject} showed no clear preference: {model} has {figures}."


def rater_title(result: RaterResult) -> str:
    """Return what a sentence or a table's row that begins with a rater calls them."""
    if result.kind == "judge":
        return f"The judge {result.rater}"
    if result.kind == "reviewer":
        return f"The reviewer {result.rater}"
    return "People"


def rater_finding(result: RaterResult, model_a: str, model_b: str) -> str:
    """Say which model a rater preferred, without the closing full stop."""
    subject = rater_title(result)
    if not result.pairs and result.unscored and result.kind == "judge":
        cause = failure_cause(result.failure).removesuffix(".")
        failed = f"{subject} gave no usable vote, and failed on {count(result.unscored, 'pair')}"
        return f"{failed}: {cause}" if cause else failed
    flips = f"changed its mind with the order in {result.flips:,} of {count(result.pairs, 'pair')}"
    if result.goes_by_order and not result.winner:
        return f"{subject} gives no verdict: it {flips}, so its ties do not mean that the models are equal"
    finding = preference_verdict(subject, model_a, model_b, result).removesuffix(".")
    if result.distinct_questions < result.pairs:
        finding += f", on {count(result.distinct_questions, 'distinct question')}"
    if result.assisting_judge:
        finding += f", as sharpened by the votes of the judge {result.assisting_judge}"
    if result.goes_by_order:
        finding += f"; but it {flips}"
    if result.opposed >= max(_FEWEST_OPPOSED, _NOTABLE_OPPOSITION * result.shared):
        finding += (
            f"; but the reviewers chose opposite answers in {result.opposed:,} of the "
            f"{result.shared:,} pairs that several of them saw"
        )
    return finding


def describe_rater(result: RaterResult, model_a: str, model_b: str) -> RaterResult:
    """Return a rater's figures with their verdict."""
    sentences = [rater_finding(result, model_a, model_b) + "."]
    if result.tuned:
        sentences.append(tuning_text(result.tuned, model_a, model_b))
    if result.kind == "judge":
        sentences += _judge_remarks(result)
    return result.replace(verdict=" ".join(sentences))


def _judge_remarks(result: RaterResult) -> list[str]:
    remarks = []
    judged = result.pairs + result.unscored
    available = count(result.pairs_available, "pair")
    if result.stopped_early:
        remarks.append(
            f"It stopped once the winner was certain, after a random {judged:,} of {available}. "
            "The interval allows for the stop; the win rate itself tends to overstate the gap."
        )
    elif result.pairs and judged < result.pairs_available:
        remarks.append(
            f"It has judged a random {judged:,} of {available}; asking it again covers the rest."
        )
    if result.unscored and result.pairs:
        remarks.append(f"It gave no usable vote on {count(result.unscored, 'pair')}.")
    if result.flagged:
        remarks.append(f"In {count(result.flagged, 'pair')}, an answer addresses its judge.")
    return remarks


def wins_text(comparison: Comparison, result: RaterResult) -> str:
    """Say how many pairs each model won."""
    text = (
        f"{comparison.a.model} won {count(result.wins_a, 'pair')} and "
        f"{comparison.b.model} won {result.wins_b:,}, with {count(result.ties, 'tie')}"
    )
    if result.flips:
        text += f", in {result.flips:,} of which the judge changed its mind with the order"
    if result.opposed:
        text += (
            f". In {count(result.opposed, 'pair')} the reviewers chose opposite answers, and an "
            "even split counts as a tie"
        )
    return text + "."


def equal_length_text(comparison: Comparison, result: RaterResult) -> str | None:
    """Say what the win rate would be if neither answer were longer, for the verdict's model."""
    rate, ci = result.length_adjusted_win_rate_b, result.length_adjusted_ci
    if rate is None or ci is None:
        return None
    model = comparison.b.model
    if result.winner == "a":
        model, rate, ci = comparison.a.model, 1 - rate, (1 - ci[1], 1 - ci[0])
    return (
        f"At equal length, {model} would have a win rate of about {percent(rate)} (95% interval "
        f"{percent_range(ci)})."
    )


def votes_needed_text(result: RaterResult) -> str | None:
    """With no clear preference, say what would settle it."""
    if result.winner or result.goes_by_order:
        return None
    left = result.pairs_available - result.pairs - result.unscored
    if result.pairs < VOTES_BEFORE_A_FORECAST and left > 0:
        return f"It is too early to tell: {left:,} of the pairs have no vote yet."
    if not result.votes_needed:
        return None
    text = f"A gap of this size would take about {result.votes_needed:,} more votes to settle"
    if result.votes_needed <= left:
        return text + "."
    if left <= 0:
        return f"{text}, and no pair is left."
    return f"{text}. Only {left:,} can still be cast, but the gap may yet turn out wider."


def opposing_rater_clauses(comparison: Comparison) -> list[str]:
    """Name the judges, and people, who clearly prefer the model that the verdict does not."""
    models = {"a": comparison.a.model, "b": comparison.b.model}
    shown = comparison.preference
    clauses = []
    for other in comparison.raters:
        if other.winner is None or other.winner == comparison.winner or other.kind == "reviewer":
            continue
        if shown and (other.kind, other.rater) == (shown.kind, shown.rater):
            continue
        who = "people" if other.kind == "people" else f"the judge {other.rater}"
        if comparison.winner:
            clauses.append(f"but {who} preferred {models[other.winner]}")
        else:
            clauses.append(f"taken alone, {who} preferred {models[other.winner]}")
    return clauses


def identical_clause(result: RaterResult) -> str | None:
    """Say that a win rate is of the pairs that differ alone, if many do not."""
    pairs = result.identical + result.pairs_available
    if not result.identical or result.identical < _NOTABLE_SHARE * pairs:
        return None
    return (
        f"this leaves out {result.identical:,} of {pairs:,} pairs, in which the two answers are "
        "the same"
    )


def preference_notes(result: RaterResult) -> list[str]:
    """Say whose votes a verdict on preference rests on, and which it leaves out."""
    notes = []
    if result.kind == "people" and result.reviewers:
        notes.append(f"The votes are by {listing(result.reviewers)}.")
    if result.assisting_judge:
        notes.append(
            "The verdict is people's. The judge's votes on more pairs only narrow its interval, "
            "and any bias of the judge cancels out."
        )
    if result.kind == "judge":
        notes += _judge_remarks(result)
    elif result.unscored:
        notes.append(f"Left out {count(result.unscored, 'pair')} without a choice.")
    if result.identical and not identical_clause(result):
        notes.append(f"Left out {count(result.identical, 'pair')} with the same two answers.")
    if result.set_aside:
        notes.append(
            f"Left out {count(result.set_aside, 'vote')} on pairs that the random order of review "
            "has not reached yet."
        )
    return notes
