"""Format 1: the tables of the first release."""

from evalcore.store.sql import Connection

# Rows of `cases` are visible only once their row in `datasets` exists. Naming a compression spares
# DuckDB from trying each at every write, which takes twice as long. Text that is searched is in
# dict_fsst, which is two fifths larger than zstd and is read in two fifths of the time.
_TABLES = """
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
"""


def create(db: Connection) -> None:
    """Create the tables in an empty database."""
    db.execute(_TABLES)
