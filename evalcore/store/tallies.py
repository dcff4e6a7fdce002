"""A run's totals. A case counts once in every rate, as the mean of its repeats."""

from typing import Any

from evalcore.records.runs import Moments, ScorerTally, Tally
from evalcore.store.database import Connection

PASSED = "CASE status WHEN 'passed' THEN 1.0 WHEN 'failed' THEN 0.0 END"
_MOMENTS = ", ".join(
    f"count({x}), coalesce(fsum({x}), 0), coalesce(fsum({x} * {x}), 0), {binary}"
    for x, binary in (("pass", "true"), ("score", "coalesce(bool_and(at_ends), true)"))
)
_SCORE = "avg(score) AS score, bool_and(score IN (0, 1)) AS at_ends"
_TOTALS = {
    "passed": "count(*) FILTER (status = 'passed')",
    "failed": "count(*) FILTER (status = 'failed')",
    "errors": "count(*) FILTER (status = 'error')",
    "unscored": "count(*) FILTER (status = 'unscored')",
    "incomplete": "count(*) FILTER (NOT complete)",
    "critical_failures": "count(*) FILTER (critical)",
    "flagged": "count(*) FILTER (flagged)",
    "cached": "count(*) FILTER (cached)",
    "mean_latency_ms": "avg(latency_ms)",
    "p95_latency_ms": "quantile_cont(latency_ms, 0.95)",
    "mean_chars": "avg(output_chars)",
    "answer_cost_usd": "CASE WHEN count(cost_usd) = count(output_key) THEN fsum(cost_usd) END",
}


def tally(db: Connection, run_id: str) -> Tally:
    """Add up a run's results."""
    run = f"run_id = {int(run_id)}"
    (totals,) = db.execute(
        f"SELECT {', '.join(_TOTALS.values())} FROM results WHERE {run}"
    ).fetchall()
    ((unstable, *moments),) = db.execute(
        f"""SELECT count(*) FILTER (pass > 0 AND pass < 1), {_MOMENTS} FROM (
            SELECT avg({PASSED}) AS pass, {_SCORE}
            FROM results WHERE {run} GROUP BY position)"""
    ).fetchall()
    scorers = db.execute(
        f"""SELECT name, sum(yes), sum(no), sum(none), bool_or(sampled), {_MOMENTS} FROM (
            SELECT name, count(*) FILTER (passed) AS yes, count(*) FILTER (NOT passed) AS no,
                count(*) FILTER (score IS NULL) AS none, bool_or(sampled) AS sampled,
                avg(passed::INTEGER) AS pass, {_SCORE}
            FROM scores WHERE {run} GROUP BY name, position)
        GROUP BY name ORDER BY name"""
    ).fetchall()
    return Tally(
        **dict(zip(_TOTALS, totals, strict=True)),
        **_moments(moments),
        unstable=unstable,
        scorers={
            name: ScorerTally(passed=yes, failed=no, unscored=none, sampled=apart, **_moments(rest))
            for name, yes, no, none, apart, *rest in scorers
        },
    )


def _moments(row: list[Any]) -> dict[str, Any]:
    return {
        name: Moments(**dict(zip(Moments.model_fields, values, strict=True)))
        for name, values in (("passes", row[:4]), ("scores", row[4:]))
    }
