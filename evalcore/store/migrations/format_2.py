"""Format 2: jobs, answers with columns of their own, and scores as rows that can be corrected."""

import json
from collections import defaultdict
from typing import Any

from pydantic import TypeAdapter
from pydantic_core import from_json, to_json

from evalcore.records.conversations import conversation
from evalcore.records.jobs import CUT_SHORT, LIVE, RUNS, Job, JobStatus
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.store.chunks import in_chunks
from evalcore.store.migrations.hide_addresses import hide_addresses
from evalcore.store.questions import store_questions
from evalcore.store.result_rows import ResultRows
from evalcore.store.sql import Connection, among, one
from evalcore.store.totals import run_totals

_TABLES = """
    -- A row of `runs` with a negative id is an old run as newer rules score it.
    CREATE SEQUENCE rescoring_ids;

    CREATE SEQUENCE job_ids;
    CREATE TABLE jobs (id INTEGER, kind TEXT, body TEXT);
    -- The hash of each text that a job without runs has sent, by which a deletion finds the job.
    CREATE TABLE job_texts (job_id INTEGER, text_key TEXT);

    ALTER TABLE calls RENAME TO old_calls;
    CREATE TABLE calls (
        job_id INTEGER, run_id INTEGER, reply_id TEXT USING COMPRESSION zstd, operation TEXT,
        ok BOOLEAN, cached BOOLEAN, latency_ms DOUBLE, input_tokens BIGINT, output_tokens BIGINT,
        cost_usd DOUBLE, unconfirmed_usd DOUBLE);

    -- A row for each recorded attempt of a model at a case.
    ALTER TABLE recorded RENAME TO old_recorded;
    CREATE TABLE recorded (
        dataset_id INTEGER, position INTEGER, model TEXT, repeat INTEGER,
        output TEXT USING COMPRESSION dict_fsst, error TEXT, columns TEXT USING COMPRESSION zstd,
        figures TEXT);
    INSERT INTO recorded
        SELECT dataset_id, position, model, 0, output, NULL, NULL, NULL
        FROM old_recorded ORDER BY rowid;

    -- The size of each case with its recorded outputs, by which chunks are cut.
    ALTER TABLE cases ADD COLUMN chars BIGINT;
    UPDATE cases SET chars = input_chars + coalesce(length(expected), 0) + length(metadata)
        + coalesce((SELECT sum(length(output)) FROM recorded
            WHERE recorded.dataset_id = cases.dataset_id AND recorded.position = cases.position), 0);

    -- Only the cases whose question is repeated have a row.
    CREATE TABLE questions (run_id INTEGER, position INTEGER, first_position INTEGER);

    -- What follows from an answer and its scores. It holds no long text, so totals are quick.
    DROP TABLE results;
    CREATE TABLE results (
        run_id INTEGER, position INTEGER, repeat INTEGER, case_key TEXT, status TEXT, score DOUBLE,
        complete BOOLEAN, critical BOOLEAN, flagged BOOLEAN, cached BOOLEAN, latency_ms DOUBLE,
        cost_usd DOUBLE, output_key TEXT, output_chars INTEGER, undecided BOOLEAN,
        tool_call BOOLEAN, corrected INTEGER, chars BIGINT);

    -- With `in_dataset`, the output and the columns are not here but in `recorded`.
    CREATE TABLE answers (
        run_id INTEGER, position INTEGER, repeat INTEGER, in_dataset BOOLEAN,
        output TEXT USING COMPRESSION dict_fsst, columns TEXT USING COMPRESSION zstd, error TEXT,
        reasoning TEXT USING COMPRESSION zstd, flags TEXT, input_tokens BIGINT,
        output_tokens BIGINT, trace_id TEXT USING COMPRESSION zstd);

    -- What each scorer gave. The criteria of a rubric have rows of their own, with `criterion` set.
    DROP TABLE scores;
    CREATE TABLE original_scores (
        run_id INTEGER, position INTEGER, repeat INTEGER, ordinal INTEGER, name TEXT,
        criterion TEXT, source TEXT, score DOUBLE, passed BOOLEAN, sampled BOOLEAN,
        expected_label TEXT, given_label TEXT, reason TEXT USING COMPRESSION zstd,
        details TEXT USING COMPRESSION zstd);

    -- The latest for a score stands, and one without a score withdraws.
    CREATE TABLE corrections (
        run_id INTEGER, position INTEGER, repeat INTEGER, ordinal INTEGER, output_key TEXT,
        name TEXT, score DOUBLE, passed BOOLEAN, reason TEXT, author TEXT, created_at TEXT,
        subject TEXT, followed BOOLEAN, case_rubric TEXT);

    -- Only a corrected result has rows in these two: the grades that stand in place of its
    -- scorers', and the row that it would otherwise have in `results`.
    CREATE TABLE corrected_scores (
        run_id INTEGER, position INTEGER, repeat INTEGER, name TEXT, score DOUBLE, passed BOOLEAN,
        decided BOOLEAN);
    CREATE TABLE uncorrected_results AS SELECT * FROM results LIMIT 0;

    -- Tags and notes. `answer_key` is empty for one that is on a case as a whole.
    CREATE TABLE annotations (
        dataset TEXT, input_key TEXT, case_id TEXT, is_only_case BOOLEAN, answer_key TEXT,
        kind TEXT, key TEXT, text TEXT, created_at TEXT, updated_at TEXT);

    -- How each call of the playground ended, under the key that the cache has for it.
    CREATE TABLE trial_replies (
        dataset_id INTEGER, key TEXT, position INTEGER, reply TEXT USING COMPRESSION zstd,
        error TEXT, is_final BOOLEAN);

    ALTER TABLE votes ADD COLUMN shown_first TEXT DEFAULT '';
    ALTER TABLE votes ADD COLUMN reversed_note TEXT DEFAULT '';
    ALTER TABLE votes ADD COLUMN could_stop_early BOOLEAN DEFAULT false;
    ALTER TABLE votes ADD COLUMN cast_at TEXT DEFAULT '';
    ALTER TABLE votes ADD COLUMN cast_on TEXT DEFAULT '';
    ALTER TABLE votes ADD COLUMN a_context TEXT DEFAULT '';
    ALTER TABLE votes ADD COLUMN b_context TEXT DEFAULT '';
    UPDATE votes SET shown_first = 'a' WHERE by_judge AND source = '';

    -- The scores that stand, which is what totals and comparisons read.
    CREATE VIEW scores AS
        SELECT run_id, position, repeat, name, sampled, expected_label, given_label,
            coalesce(latest.score, original_scores.score) AS score,
            coalesce(latest.passed, original_scores.passed) AS passed
        FROM original_scores LEFT JOIN corrected_scores latest
            USING (run_id, position, repeat, name);

    -- The results as they would be without any correction.
    CREATE VIEW original_results AS
        SELECT * FROM results WHERE corrected = 0 UNION ALL SELECT * FROM uncorrected_results;
"""

_CLEAN_UP = """
    DROP TABLE old_calls;
    DROP TABLE old_recorded;
    DROP TABLE result_texts;
    DELETE FROM documents WHERE kind = 'gate of outcome';
"""

_DEFAULT_CAP = 16_384
_DIED = "Its process ended before it finished."


def upgrade(db: Connection) -> None:
    """Bring a database of format 1 to format 2."""
    hide_addresses(db)
    db.execute(_TABLES)
    _read_conversations_with_tools(db)
    bodies = db.execute("SELECT body FROM runs ORDER BY id").fetchall()
    runs = [_read_run(body) for (body,) in bodies]
    for together in _by_command(runs):
        job = _add_job(db, together)
        for run in together:
            _upgrade_run(db, run.replace(job_id=job.id))
    _end_running_gates(db)
    db.execute(_CLEAN_UP)


def _read_conversations_with_tools(db: Connection) -> None:
    """Give their turns to the cases that format 1 took for JSON text. Their keys stay the same."""
    rows = db.execute(
        "SELECT dataset_id, position, input, extras FROM cases "
        "WHERE starts_with(ltrim(input), '[') AND regexp_matches(input, 'tool|function')"
    ).fetchall()
    changed = []
    for dataset_id, position, text, extras in rows:
        messages = conversation(text)
        if any("tool_calls" in message for message in messages):
            accepted, _, checks = from_json(extras)
            changed.append((to_json([accepted, messages, checks]).decode(), dataset_id, position))
    if changed:
        db.executemany("UPDATE cases SET extras = ? WHERE dataset_id = ? AND position = ?", changed)


def _read_run(body: str) -> Run:
    fields = json.loads(body)
    fields["totals"] = fields.pop("tally")
    for model in (fields["spec"]["model"], fields["spec"]["scoring"]["judge"]):
        if model and model["connection"]:
            # Format 1 did not note where these came from. This address was nearly always typed
            # with the command, and this cap was nearly never.
            model["address_given"] = model["connection"]["name"] == "compatible"
            model["cap_is_default"] = model["paid"] and model["max_tokens"] == _DEFAULT_CAP
    return Run.model_validate(fields)


def _by_command(runs: list[Run]) -> list[list[Run]]:
    """The runs in the groups in which they were worked on. Each group becomes a job."""
    groups: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        spec = run.spec
        if run.imported:
            groups[run.id].append(run)
        else:
            scoring = spec.scoring.model_dump_json()
            groups[spec.calls.account, run.dataset.id, spec.stop_early_seed, scoring].append(run)
    return list(groups.values())


def _add_job(db: Connection, runs: list[Run]) -> Job:
    """The job of some runs. If they were still live, it is found dead when it is first read."""
    latest = max(runs, key=lambda run: run.updated_at)
    worst_first: list[JobStatus] = [*LIVE, *CUT_SHORT, "incomplete", "completed"]
    worst = min(runs, key=lambda run: worst_first.index(run.status))
    job = Job(
        id=str(one(db, "SELECT nextval('job_ids')")),
        uid=runs[0].uid,
        kind=RUNS,
        title=f"{', '.join(run.model for run in runs)} on {latest.dataset.name}",
        created_at=runs[0].created_at,
        updated_at=latest.updated_at,
        policy=latest.spec.calls,
        models=tuple(dict.fromkeys(model for run in runs for model in run.spec.called_models)),
        run_ids=tuple(run.id for run in runs),
        status="running" if worst.live else worst.status,
        reason=worst.reason,
        done=sum(run.totals.results for run in runs),
        total=sum(run.planned for run in runs),
        budget_used=latest.budget_used,
        imported=latest.imported,
        lost_usd={holder: usd for run in runs for holder, usd in run.lost_usd.items()},
    )
    db.execute("INSERT INTO jobs VALUES (?, ?, ?)", [int(job.id), job.kind, job.model_dump_json()])
    return job


def _upgrade_run(db: Connection, run: Run) -> None:
    """Move a run's calls and results to their new tables, and count its repeated questions once."""
    db.execute(
        """INSERT INTO calls SELECT ?, run_id, NULL, * EXCLUDE (run_id) FROM old_calls
        WHERE run_id = ? ORDER BY rowid""",
        [int(run.job_id), int(run.id)],
    )
    adapter = TypeAdapter(Result)
    sizes = dict(
        db.execute(
            """SELECT position, sum(coalesce(length(output), 0) + length(body)) FROM result_texts
            WHERE run_id = ? GROUP BY position ORDER BY position""",
            [int(run.id)],
        ).fetchall()
    )
    for positions in in_chunks(sizes, sizes.__getitem__):
        rows = ResultRows()
        for output, body, is_recorded in _old_results(db, run, positions):
            fields: dict[str, Any] = json.loads(body)
            fields["answer"]["output"] = output
            result = run.spec.scoring.with_sources(adapter.validate_python(fields))
            rows.add(run, result, in_dataset=is_recorded)
        rows.insert(db)
    if store_questions(db, [run]):
        run = run.replace(totals=run_totals(db, run))
    db.execute("UPDATE runs SET body = ? WHERE id = ?", [run.model_dump_json(), int(run.id)])


def _old_results(db: Connection, run: Run, positions: list[int]) -> list[tuple[Any, ...]]:
    """The output and the JSON of a chunk of results, and whether the dataset has that output."""
    chunk = among(positions)
    model = run.spec.model.name if run.spec.model.source == "recorded" else None
    return db.execute(
        f"""SELECT texts.output, body, coalesce(texts.output = recorded.output, false)
        FROM (SELECT * FROM result_texts WHERE run_id = ? AND {chunk}) texts
        LEFT JOIN (SELECT * FROM recorded WHERE dataset_id = ? AND model = ? AND {chunk}) recorded
            USING (position, repeat)
        ORDER BY position, repeat""",
        [int(run.id), run.dataset.id, model],
    ).fetchall()


def _end_running_gates(db: Connection) -> None:
    """A gate of format 1 has no job that could tell whether it still runs, and it does not."""
    query = "SELECT name, body FROM documents WHERE kind = 'gate outcome'"
    for name, body in db.execute(query).fetchall():
        outcome = json.loads(body)
        if outcome["status"] == "running":
            db.execute(
                "UPDATE documents SET body = ? WHERE kind = 'gate outcome' AND name = ?",
                [json.dumps(outcome | {"status": "stopped", "reason": _DIED}), name],
            )
