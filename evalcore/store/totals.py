"""A run's totals. A case counts once in every rate, as the mean of its repeats."""

from typing import Any

from duckdb import DuckDBPyConnection

from evalcore.records.runs import Run
from evalcore.records.totals import Moments, RunTotals, ScorerTotals
from evalcore.store.sql import among, one

PASSED = "CASE status WHEN 'passed' THEN 1.0 WHEN 'failed' THEN 0.0 END"
_SCORE = "avg(score) AS score, bool_and(score IN (0, 1)) AS at_ends"
_BY_QUESTION = """count(pass) AS pass_n, fsum(pass) AS pass_total, count(score) AS score_n,
    fsum(score) AS score_total, bool_and(at_ends) AS at_ends"""
_MOMENTS = ", ".join(
    f"""coalesce(sum({value}_n), 0), coalesce(fsum({value}_total), 0),
    coalesce(fsum({value}_total * {value}_total / {value}_n), 0), {binary}, sum({value}_n * {value}_n),
    count({value}_total)"""
    for value, binary in (("pass", "true"), ("score", "coalesce(bool_and(at_ends), true)"))
)
"""The fields of `Moments` for passes and then for scores, from a row for each question."""
_TOTALS = {
    "passed": "count(*) FILTER (status = 'passed')",
    "failed": "count(*) FILTER (status = 'failed')",
    "errors": "count(*) FILTER (status = 'error')",
    "unscored": "count(*) FILTER (status = 'unscored')",
    "incomplete": "count(*) FILTER (NOT complete)",
    "undecided": "count(*) FILTER (undecided)",
    "tool_calls": "count(*) FILTER (tool_call)",
    "corrected": "coalesce(sum(corrected), 0)",
    "critical_failures": "count(*) FILTER (critical)",
    "flagged": "count(*) FILTER (flagged)",
    "cached": "count(*) FILTER (cached)",
    "mean_latency_ms": "avg(latency_ms)",
    "p95_latency_ms": "quantile_cont(latency_ms, 0.95)",
    "mean_chars": "avg(output_chars)",
    "answer_cost_usd": (
        "CASE WHEN count(cost_usd) = count(*) FILTER (status != 'error') THEN fsum(cost_usd) END"
    ),
}


def result_tables(run: Run) -> tuple[str, str]:
    """The tables or views from which a run's results and its scores are read."""
    if run.ignores_corrections:
        return "original_results", "original_scores"
    return "results", "scores"


def run_totals(db: DuckDBPyConnection, run: Run) -> RunTotals:
    """Add up a run's results and, if people have corrected any, also those that they replace."""
    totals = _with_untuned(db, run)
    if not totals.corrected:
        return totals
    query = "SELECT count(*) FROM corrected_scores WHERE run_id = ? AND decided"
    return totals.replace(
        decided=one(db, query, [int(run.results_id)]),
        uncorrected=_with_untuned(db, run.replace(ignores_corrections=True)),
    )


def _with_untuned(db: DuckDBPyConnection, run: Run) -> RunTotals:
    """Add up all of a run's results and, if its prompt was tuned, also those of the other cases."""
    totals = _add_up(db, run)
    tuned = run.spec.tuned_on
    if tuned is None:
        return totals
    query = f"""SELECT count(DISTINCT position) FROM {result_tables(run)[0]}
        WHERE run_id = ? AND {among(tuned.failures)} AND {PASSED} IS NOT NULL"""
    return totals.replace(
        untuned=_add_up(db, run, f"NOT ({among(tuned.positions)})"),
        tuned_failures=one(db, query, [int(run.results_id)]),
    )


def _add_up(db: DuckDBPyConnection, run: Run, condition: str = "true") -> RunTotals:
    results_table, scores_table = result_tables(run)
    own = f"run_id = {int(run.results_id)} AND {condition}"
    with_question = f"""LEFT JOIN (SELECT position, first_position FROM questions
        WHERE run_id = {int(run.id)}) USING (position)"""
    question = "coalesce(first_position, position)"
    (totals,) = db.execute(
        f"SELECT {', '.join(_TOTALS.values())} FROM {results_table} WHERE {own}"
    ).fetchall()
    ((unstable, *moments),) = db.execute(
        f"""SELECT coalesce(sum(unstable), 0), {_MOMENTS} FROM (
            SELECT count(*) FILTER (pass > 0 AND pass < 1) AS unstable, {_BY_QUESTION} FROM (
                SELECT position, avg({PASSED}) AS pass, {_SCORE}
                FROM {results_table} WHERE {own} GROUP BY position) {with_question}
            GROUP BY {question})"""
    ).fetchall()
    scorers = db.execute(
        f"""SELECT name, sum(yes), sum(no), sum(none), bool_or(sampled), {_MOMENTS} FROM (
            SELECT name, sum(yes) AS yes, sum(no) AS no, sum(none) AS none,
                bool_or(sampled) AS sampled, {_BY_QUESTION} FROM (
                SELECT name, position, count(*) FILTER (passed) AS yes,
                    count(*) FILTER (NOT passed) AS no, count(*) FILTER (score IS NULL) AS none,
                    bool_or(sampled) AS sampled, avg(passed::INTEGER) AS pass, {_SCORE}
                FROM {scores_table} WHERE {own} GROUP BY name, position) {with_question}
            GROUP BY name, {question})
        GROUP BY name ORDER BY name"""
    ).fetchall()
    by_scorer = {}
    for name, passed, failed, unscored, sampled, *scorer_moments in scorers:
        passes, scores = _moments(scorer_moments)
        by_scorer[name] = ScorerTotals(
            passed=passed,
            failed=failed,
            unscored=unscored,
            sampled=sampled,
            passes=passes,
            scores=scores,
        )
    passes, scores = _moments(moments)
    counts = dict(zip(_TOTALS, totals, strict=True))
    return RunTotals(**counts, passes=passes, scores=scores, unstable=unstable, scorers=by_scorer)


def _moments(row: list[Any]) -> tuple[Moments, Moments]:
    """The moments of passes and of scores, from the columns of `_MOMENTS`."""
    names = list(Moments.model_fields)
    passes = dict(zip(names, row[: len(names)], strict=True))
    scores = dict(zip(names, row[len(names) :], strict=True))
    return Moments(**passes), Moments(**scores)
