"""Holding a run against its baseline on preference. Whatever is missing fails the condition."""

from dataclasses import replace

from evalcore.analysis.baseline_votes import BaselineVotes, baseline_votes, newly_unanswered
from evalcore.analysis.clusters import cluster_numbers, column_to_group_by
from evalcore.analysis.comparison_records import RaterResult
from evalcore.analysis.pair_votes import PairVotes, Rater, pair_votes
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.preference import preference_values, raters_of
from evalcore.analysis.rater_results import rater_result, rater_results
from evalcore.analysis.rater_values import rater_values
from evalcore.gates.plan import ReadyStage
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Condition
from evalcore.records.jobs import Job
from evalcore.reports.sentences import preference_conditions as sentences

_ROUNDING = 1e-9


def preference_condition(ready: ReadyStage, pairing: Pairing, judging: Job | None) -> Condition:
    """Hold B's share of wins less the baseline's to the margin.

    `judging` is the job in which the stage's own judge chose between the answers, if it has one.
    """
    stage = ready.stage
    limit = -stage.margin

    def failure(text: str) -> Condition:
        return Condition(name="baseline", passed=False, value=None, limit=limit, text=text)

    if unanswered := newly_unanswered(pairing):
        return failure(sentences.unanswered_text(unanswered))
    if judging and judging.status != "completed":
        # An older vote on the same answers would otherwise stand in for a call that failed.
        return failure(sentences.failed_judge_text(judging.reason))

    votes = pair_votes(pairing)
    values = _values(ready, votes, judging)
    if values and stage.cluster_by:
        column = column_to_group_by(pairing.a.dataset, stage.cluster_by)
        values = replace(values, clusters=cluster_numbers(pairing, column))
    counted = baseline_votes(votes, values, stage.judge_sample)
    result = rater_result(votes, values) if values else None
    if counted.gap is None and counted.differing:
        if result is None:
            others = [rater.name for rater in raters_of(votes)]
            return failure(sentences.no_votes_text(stage.rater, others, pairing))
        return failure(sentences.lacking_votes_text(result, counted))
    if counted.gap is None or counted.gap.ci is None:
        return failure(sentences.TOO_FEW_PAIRS)

    worst_gap = counted.gap.ci[0]
    met = worst_gap >= limit - _ROUNDING
    text = sentences.win_rate_text(result, counted, pairing, margin=stage.margin, met=met)
    if met and _rests_on_flips(counted, limit):
        met = False
        text += f" {sentences.flips_text(counted)}"
    if met and result and (objector := _objector(ready, votes, result)):
        met = False
        text += f" {sentences.objection_text(objector)}"
    return Condition(name="baseline", passed=met, value=worst_gap, limit=limit, text=text)


def _values(ready: ReadyStage, votes: PairVotes, judging: Job | None) -> PairedValues | None:
    """Return the votes of the stage's judge alone, or else of its rater, if they have cast any."""
    if ready.judging:
        return rater_values(votes, Rater("judge", judging.models[0].label)) if judging else None
    try:
        return preference_values(votes.pairing, ready.stage.rater)
    except EvalcoreError:
        return None


def _objector(ready: ReadyStage, votes: PairVotes, deciding: RaterResult) -> RaterResult | None:
    """Return a rater who is certain that the run loses, and whom the deciding judge cannot overrule.

    People always are such a rater. So is another judge, if the stage names none.
    """
    if deciding.kind != "judge":
        return None
    names_its_rater = bool(ready.judging or ready.stage.rater)
    for other in rater_results(votes):
        is_heard = other.kind == "people" or (other.kind == "judge" and not names_its_rater)
        if not is_heard or other.rater == deciding.rater or other.winner != "a" or not other.ci:
            continue
        # People's win rate leaves out identical answers, which the margin counts as ties.
        share = other.pairs_available / (other.pairs_available + other.identical)
        if (2 * other.ci[0] - 1) * share < -ready.stage.margin:
            return other
    return None


def _rests_on_flips(counted: BaselineVotes, limit: float) -> bool:
    """Return whether the margin is met only because a judge mostly goes by the order.

    Flips are ties, so a judge that always picks the first answer would pass any run.
    """
    if 2 * counted.flips <= counted.voted:
        return False
    worst = counted.gap_if_flips_lost
    return worst is None or worst.ci is None or worst.ci[0] < limit - _ROUNDING
