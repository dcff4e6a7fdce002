"""Sentences that join the parts of a report into one story, and on importing one."""

from evalcore.analysis.comparison_records import Comparison, RaterResult
from evalcore.records.text import count, with_and
from evalcore.records.votes import failure_cause
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.preferences import rater_title

GRADING_ALONE = (
    "The figures of the scores are those of the automatic grading alone. People's reviews do not "
    "bear them out, so read them as what the grading gave, and not as a finding."
)
NO_REVIEWS = "Nobody has reviewed these answers, so it is not known whether people would agree."


def verdict_source_text(result: RaterResult) -> str:
    """Point to the verdict, in place of repeating a rater's result."""
    return f"The result of {_rater_name(result)} is stated at the top."


def unassisted_text(result: RaterResult) -> str:
    """Give people's own result, and say why it is not quite that of the verdict."""
    return (
        f"Taken alone, {_uncapitalised(result.verdict)} The win rate at the top differs from this "
        "only because it also draws on the judge's votes on the other pairs."
    )


def judge_failure_text(result: RaterResult) -> str:
    """Say on how many pairs a judge failed, and why."""
    cause = failure_cause(result.failure).removesuffix(".")
    return f"{rater_title(result)} failed on {count(result.unscored, 'pair')}: {cause}."


def conclusion(comparison: Comparison, scored: Comparison | None) -> str | None:
    """Say who favours which model, and on whom the verdict rests. None with only one source.

    `scored` is the comparison by scores, which may be `comparison` itself.
    """
    winners = _winners_by_source(comparison, scored)
    if len(winners) < 2:
        return None
    outcomes = {
        "b": f"In favour of {comparison.b.model}",
        "a": f"In favour of {comparison.a.model}",
        None: "No clear difference",
    }
    sentences = []
    for winner, outcome in outcomes.items():
        if sources := [source for source, own in winners.items() if own == winner]:
            sentences.append(f"{outcome}: {with_and(sources)}.")
    if len(sentences) > 1:
        return " ".join([*sentences, _whom_the_verdict_follows(comparison)])
    (winner,) = set(winners.values())
    everyone = f"{with_and(list(winners))} {'both' if len(winners) == 2 else 'all'}"
    if winner is None:
        return f"In sum, {everyone} show no clear difference."
    return (
        f"In sum, {everyone} favour {comparison.a.model if winner == 'a' else comparison.b.model}."
    )


def _winners_by_source(comparison: Comparison, scored: Comparison | None) -> dict[str, str | None]:
    winners: dict[str, str | None] = {}
    check = scored.review_check if scored else None
    if scored and scored.ci:
        winners["the scores"] = check.grading_winner if check else scored.winner
    judges = [result for result in comparison.raters if result.kind == "judge"]
    people = [result for result in comparison.raters if result.kind == "people"]
    # The result that the report states for people may be sharper than that of their votes alone.
    stated = comparison.preference or (check.preference if check else None)
    for result in [*judges, *people, *([stated] if stated else [])]:
        if result.pairs:
            winners[_rater_name(result)] = result.winner
    if check and check.basis == "marks":
        winners["people's marks"] = check.winner
    return winners


def _whom_the_verdict_follows(comparison: Comparison) -> str:
    stated = comparison.preference
    if comparison.is_overruled or (stated and stated.kind == "people"):
        return "The verdict follows people, because scores and judges only stand in for them."
    if stated:
        return f"The verdict is that of {_rater_name(stated)} alone."
    metric = Notation(comparison.units).title(comparison.metric)
    return f"The verdict is on {metric}, which need not be what a judge or a person prefers."


def _rater_name(result: RaterResult) -> str:
    return _uncapitalised(rater_title(result))


def _uncapitalised(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def import_text(runs: int, votes: int, new_votes: int) -> str:
    """Say what an import brought. `new_votes` is the number of the votes that were not here yet."""
    if not votes:
        return f"Imported {count(runs, 'run')}."
    if not new_votes:
        return f"Imported {count(runs, 'run')}. The report has {count(votes, 'vote')}, and none is new."
    text = f"Imported {count(runs, 'run')} and {count(new_votes, 'vote')}."
    if new_votes < votes:
        text += f" For the other {votes - new_votes:,}, the same or a later vote was already here."
    return text
