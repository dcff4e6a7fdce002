"""The database's format, as numbered steps. A released step never changes: add the next one."""

from collections.abc import Callable

from duckdb import DuckDBPyConnection


def _count_questions(db: DuckDBPyConnection) -> None:
    """Make room for recorded samples and errors, and count the repeated questions of every run."""
    from evalcore.records.runs import Run
    from evalcore.store.questions import store_questions
    from evalcore.store.totals import run_totals

    db.execute(
        """ALTER TABLE recorded ADD COLUMN error TEXT;
        ALTER TABLE results ADD COLUMN undecided BOOLEAN;
        ALTER TABLE results ADD COLUMN tool_call BOOLEAN;
        CREATE TABLE questions (run_id INTEGER, position INTEGER, first_position INTEGER);"""
    )
    for id_, body in db.execute("SELECT id, body FROM runs").fetchall():
        run = Run.model_validate_json(body.replace('"tally":', '"totals":'))
        if store_questions(db, run):
            run = run.replace(totals=run_totals(db, run))
        db.execute("UPDATE runs SET body = ? WHERE id = ?", [run.model_dump_json(), id_])


MIGRATIONS: list[str | Callable[[DuckDBPyConnection], None]] = [
    # 1. Rows of `cases` are visible only once their row in `datasets` exists. Long text stays in
    # `cases`, `recorded` and `result_texts`, so that totals never read it. Naming a compression
    # spares DuckDB from trying each at every write, which takes twice as long. Text that is
    # searched is in dict_fsst: two fifths larger than in zstd, and read in two fifths of the time.
    """
    CREATE SEQUENCE dataset_ids;
    CREATE SEQUENCE run_ids;
    CREATE SEQUENCE vote_ids;
    CREATE TABLE datasets (id INTEGER, name TEXT, version INTEGER, body TEXT);
    CREATE TABLE cases (
        dataset_id INTEGER, position INTEGER, case_id TEXT, case_key TEXT, input_key TEXT,
        input_chars INTEGER, input TEXT USING COMPRESSION dict_fsst,
        expected TEXT USING COMPRESSION dict_fsst, metadata TEXT USING COMPRESSION zstd,
        extras TEXT USING COMPRESSION zstd);
    CREATE TABLE recorded (
        dataset_id INTEGER, position INTEGER, model TEXT, output TEXT USING COMPRESSION zstd);
    CREATE TABLE documents (kind TEXT, name TEXT, version INTEGER, body TEXT);
    CREATE TABLE runs (id INTEGER, uid TEXT, body TEXT);
    CREATE TABLE results (
        run_id INTEGER, position INTEGER, repeat INTEGER, case_key TEXT, status TEXT, score DOUBLE,
        complete BOOLEAN, critical BOOLEAN, flagged BOOLEAN, cached BOOLEAN, latency_ms DOUBLE,
        cost_usd DOUBLE, output_key TEXT, output_chars INTEGER);
    CREATE TABLE result_texts (
        run_id INTEGER, position INTEGER, repeat INTEGER, output TEXT USING COMPRESSION dict_fsst,
        body TEXT USING COMPRESSION zstd);
    CREATE TABLE scores (
        run_id INTEGER, position INTEGER, repeat INTEGER, name TEXT, score DOUBLE, passed BOOLEAN,
        sampled BOOLEAN, expected_label TEXT, given_label TEXT);
    CREATE TABLE calls (
        run_id INTEGER, operation TEXT, ok BOOLEAN, cached BOOLEAN, latency_ms DOUBLE,
        input_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE, unconfirmed_usd DOUBLE);
    CREATE TABLE votes (
        id BIGINT DEFAULT nextval('vote_ids'), rater TEXT, choice TEXT, input_key TEXT, a_key TEXT,
        b_key TEXT, model_a TEXT, model_b TEXT, case_id TEXT, by_judge BOOLEAN, flipped BOOLEAN,
        note TEXT, flagged BOOLEAN, source TEXT, row INTEGER);
    """,
    # 2. `recorded` has a row for each sample. `questions` holds only the cases whose question is
    # repeated. Rows of `runs` with a negative id are rescorings by newer rules (see `rescorings`).
    _count_questions,
]
