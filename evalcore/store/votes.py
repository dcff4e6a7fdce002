"""Votes, and how they meet the outputs of runs."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import UTC, datetime
from operator import attrgetter
from typing import NamedTuple

from evalcore.records.datasets import Dataset
from evalcore.records.runs import Run
from evalcore.records.sampling import SAMPLE_SEED
from evalcore.records.text import digest
from evalcore.records.votes import Side, Vote, person_key
from evalcore.store.contexts import first_context_keys
from evalcore.store.database import Database
from evalcore.store.sql import among, insert

_COLUMNS = ", ".join(field.name for field in fields(Vote))
_as_row = attrgetter(*(field.name for field in fields(Vote)))
_CHUNK = 20_000
_LISTED = "SELECT unnest(string_split(?, ' '))"
"""The keys in a parameter, which is one text because DuckDB is slow to take a long list."""
_NO_TEXT = digest("")
_IS_REVIEW = "source = '' AND NOT by_judge"
"""Whether a person cast a vote on the review page."""


class Pair(NamedTuple):
    """A case that two runs both answered. With repeats, their first answers are used."""

    a: int
    """Its position in run A's dataset."""
    b: int
    """Its position in run B's dataset."""
    place: int
    """Its place in the random order of review."""
    case_id: str
    input_key: str
    a_key: str
    b_key: str
    length_gap: int
    """How many characters longer B's answer is."""
    a_context: str = ""
    """A hash of the context of A's answer. It is empty if its dataset has none."""
    b_context: str = ""

    @property
    def sides(self) -> tuple[Side, Side]:
        """The keys of each answer's text and of its context."""
        return (self.a_key, self.a_context), (self.b_key, self.b_context)

    @property
    def is_identical(self) -> bool:
        """Whether the answers have the same text and context, so that no judge need be asked."""
        return self.sides[0] == self.sides[1]


class FirstAnswer(NamedTuple):
    """A run's first answer to a case, which is the one that votes are cast on."""

    case_key: str
    case_id: str
    input_key: str
    output_key: str
    context_key: str = ""


def _standing(columns: str, runs: Sequence[Run], condition: str = "true") -> str:
    """The query for each rater's latest vote on the inputs of some runs, oldest first."""
    of_datasets = among([run.dataset.id for run in runs], "dataset_id")
    return f"""SELECT {columns} FROM votes
        WHERE a_key != '' AND input_key IN (SELECT input_key FROM cases WHERE {of_datasets})
            AND {condition}
        QUALIFY 1 = row_number() OVER (
            PARTITION BY if(by_judge, rater, replace(lower(rater), ' ', '')), by_judge, input_key,
                least(a_key || a_context, b_key || b_context),
                greatest(a_key || a_context, b_key || b_context)
            ORDER BY choice = 'unreadable', id DESC)
        ORDER BY id"""


def _pairs(a: Run, others: Sequence[Run], *, without_text: bool) -> str:
    """The query for the `Pair`s of a run with each of some others, each after that other's id."""
    key = f"coalesce(output_key, '{_NO_TEXT}')" if without_text else "output_key"

    def answers(runs: Sequence[Run]) -> str:
        of_runs = among([int(run.results_id) for run in runs], "run_id")
        return f"""(SELECT run_id, position, case_key, {key} AS output_key, output_chars
            FROM results WHERE {of_runs} AND repeat = 0 AND status != 'error'
                AND {key} IS NOT NULL)"""

    return f"""SELECT y.run_id, x.position AS a, y.position AS b,
            row_number() OVER (
                PARTITION BY y.run_id ORDER BY md5('{SAMPLE_SEED}' || case_key)) - 1 AS place,
            case_id, input_key, x.output_key AS a_key, y.output_key AS b_key,
            y.output_chars - x.output_chars AS length_gap
        FROM {answers([a])} x JOIN {answers(others)} y USING (case_key)
        JOIN (SELECT case_key, case_id, input_key FROM cases WHERE dataset_id = {a.dataset.id})
            USING (case_key)"""


class VoteStore:
    """The votes of a workspace. A rater's later vote on the same texts replaces the earlier one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, votes: Sequence[Vote], replacing_source: str | None = None) -> None:
        """Store votes, in place of those that came from the same file before."""
        now = datetime.now(UTC).isoformat(timespec="microseconds")
        self.restore([replace(vote, cast_at=now) for vote in votes], replacing_source)

    def restore(self, votes: Sequence[Vote], replacing_source: str | None = None) -> None:
        """Store votes as `add` does, but keep the times at which they were first cast."""
        rows = [_as_row(vote) for vote in votes]
        with self._database.write() as db:
            if replacing_source:
                db.execute("DELETE FROM votes WHERE source = ?", [replacing_source])
            for start in range(0, len(rows), _CHUNK):
                insert(db, "votes", _COLUMNS, rows[start : start + _CHUNK])

    def remove(self, vote: Vote) -> None:
        """Take back a rater's vote on these texts."""
        with self._database.write() as db:
            rows = db.execute(
                f"""SELECT id, rater FROM votes WHERE {_IS_REVIEW} AND input_key = $1
                AND a_context IN ('', $4)
                AND ((a_key = $2 AND b_key = $3) OR (a_key = $3 AND b_key = $2))""",
                [vote.input_key, vote.a_key, vote.b_key, vote.a_context],
            ).fetchall()
            self.delete([id_ for id_, rater in rows if person_key(rater) == person_key(vote.rater)])

    def delete(self, ids: Sequence[int]) -> None:
        """Remove the votes with these numbers."""
        with self._database.write() as db:
            db.execute("DELETE FROM votes WHERE id IN (SELECT unnest(?::BIGINT[]))", [list(ids)])

    def ids_of_source(self, source: str) -> list[int]:
        """The numbers of the votes of one file."""
        rows = self._database.rows("SELECT id FROM votes WHERE source = ?", [source])
        return [id_ for (id_,) in rows]

    def only_on(self, datasets: Sequence[Dataset], runs: Sequence[Run]) -> list[tuple[int, str]]:
        """The number and the file of each vote on a text that only these datasets and runs have."""
        of_datasets = among([dataset.id for dataset in datasets], "dataset_id")
        of_runs = among([int(run.id) for run in runs], "run_id")
        return self._database.rows(
            f"""WITH texts AS (
                SELECT run_id, input_key, output_key FROM results
                JOIN (SELECT id AS run_id, (body ->> '$.dataset.id')::INTEGER AS dataset_id
                    FROM runs WHERE id > 0) USING (run_id)
                JOIN cases USING (dataset_id, position)
                WHERE input_key IN (SELECT input_key FROM votes)),
            lost_answers AS (
                SELECT input_key, output_key FROM texts WHERE {of_runs}
                EXCEPT SELECT input_key, output_key FROM texts WHERE NOT ({of_runs})),
            lost_inputs AS (
                SELECT input_key FROM cases WHERE {of_datasets}
                EXCEPT SELECT input_key FROM cases WHERE NOT ({of_datasets}))
            SELECT id, source FROM votes WHERE input_key IN (SELECT input_key FROM lost_inputs)
                OR EXISTS (SELECT 1 FROM lost_answers lost
                    WHERE lost.input_key = votes.input_key AND output_key IN (a_key, b_key))"""
        )

    def latest_by_a_judge(self) -> int:
        """The number of the latest vote that a judge made; 0 if none."""
        return int(self._database.rows("SELECT max(id) FROM votes WHERE by_judge")[0][0] or 0)

    def revision(self) -> tuple[int, int, int]:
        """The count of votes, and the numbers of the latest vote and of the latest dataset."""
        query = "SELECT count(*), max(id), (SELECT max(id) FROM datasets) FROM votes"
        ((votes, latest_vote, latest_dataset),) = self._database.rows(query)
        return votes, latest_vote or 0, latest_dataset or 0

    def revision_without_reviews(self) -> tuple[int, int, int]:
        """The same as `revision`, leaving out the votes that were cast on the review page."""
        ((votes, latest_vote, latest_dataset),) = self._database.rows(
            f"""SELECT count(*), max(id), (SELECT max(id) FROM datasets) FROM votes
            WHERE NOT ({_IS_REVIEW})"""
        )
        return votes, latest_vote or 0, latest_dataset or 0

    def judged_after(self, judge: str, number: int) -> list[Vote]:
        """The readable votes of a judge since a number."""
        rows = self._database.rows(
            f"""SELECT {_COLUMNS} FROM votes
            WHERE by_judge AND source = '' AND rater = ? AND id > ? AND choice != 'unreadable'""",
            [judge, number],
        )
        return [Vote(*row) for row in rows]

    def on_inputs(self, input_keys: Sequence[str]) -> list[Vote]:
        """Every vote on some inputs, oldest first."""
        query = f"SELECT {_COLUMNS} FROM votes WHERE input_key IN ({_LISTED}) ORDER BY id"
        return [Vote(*row) for row in self._database.rows(query, [" ".join(set(input_keys))])]

    def known_answers(self, votes: Sequence[Vote]) -> set[tuple[str, str]]:
        """The keys of the input and the output, wherever a run has an output that is voted on."""
        keys = {key for vote in votes for key in (vote.a_key, vote.b_key)}
        query = f"""SELECT DISTINCT input_key, output_key FROM results
            JOIN (SELECT DISTINCT case_key, input_key FROM cases) USING (case_key)
            WHERE output_key IN ({_LISTED})"""
        return set(self._database.rows(query, [" ".join(keys)]))

    def sources(self) -> list[str]:
        """The files that votes were imported from."""
        query = "SELECT DISTINCT source FROM votes WHERE source != '' ORDER BY source"
        return [source for (source,) in self._database.rows(query)]

    def of_source(self, source: str) -> list[Vote]:
        """The votes of one file."""
        query = f"SELECT {_COLUMNS} FROM votes WHERE source = ? ORDER BY id"
        return [Vote(*row) for row in self._database.rows(query, [source])]

    def pairs(self, a: Run, b: Run, *, without_text: bool = False) -> list[Pair]:
        """The cases that both answered, in a random order that is the same in every run.

        With `without_text`, an answer of which a file has only scores counts as an empty one.
        """
        return self.pairs_with_each(a, [b], without_text=without_text)[0]

    def pairs_with_each(
        self, a: Run, others: Sequence[Run], *, without_text: bool = False
    ) -> list[list[Pair]]:
        """The `pairs` of one run with each of some others, from one query."""
        query = _pairs(a, others, without_text=without_text)
        by_run: dict[int, list[Pair]] = {int(other.results_id): [] for other in others}
        for run_id, *row in self._database.rows(f"SELECT * FROM ({query}) ORDER BY place"):
            by_run[run_id].append(Pair(*row))
        of_a = first_context_keys(self._database, a)
        found = []
        for other in others:
            pairs = by_run[int(other.results_id)]
            of_b = first_context_keys(self._database, other)
            if of_a or of_b:
                pairs = [
                    pair._replace(a_context=of_a.get(pair.a, ""), b_context=of_b.get(pair.b, ""))
                    for pair in pairs
                ]
            found.append(pairs)
        return found

    def runs_voted_against(self, run: Run, others: Sequence[Run]) -> set[str]:
        """The ids of those `others` with an answer that was compared with a different one of a run's."""
        rows = self._database.rows(
            f"""WITH sides AS (
                SELECT input_key, a_key AS output_key, b_key AS other_key,
                    a_context != b_context AS has_other_context FROM votes
                UNION SELECT input_key, b_key, a_key, a_context != b_context FROM votes),
            opposed AS (
                SELECT DISTINCT case_key, other_key AS output_key FROM sides
                JOIN (SELECT case_key, input_key FROM cases WHERE dataset_id = {run.dataset.id})
                    USING (input_key)
                JOIN (SELECT case_key, output_key FROM results WHERE run_id = {int(run.results_id)})
                    USING (case_key, output_key)
                WHERE other_key != sides.output_key OR has_other_context)
            SELECT DISTINCT run_id FROM results JOIN opposed USING (case_key, output_key)"""
        )
        voted = {run_id for (run_id,) in rows}
        return {other.id for other in others if int(other.results_id) in voted}

    def runs_voted_on(self, *, marks: bool) -> set[str]:
        """The ids of the runs with an answer that a person has marked, or else compared with another."""
        rows = self._database.rows(
            """WITH voted AS (
                SELECT DISTINCT input_key, unnest([a_key, b_key]) AS output_key FROM votes
                WHERE NOT by_judge AND (b_key = '') = ?)
            SELECT DISTINCT run_id::TEXT FROM voted
            JOIN (SELECT DISTINCT case_key, input_key FROM cases) USING (input_key)
            JOIN results USING (case_key, output_key)""",
            [marks],
        )
        return {run_id for (run_id,) in rows}

    def on_inputs_of(self, run: Run) -> list[Vote]:
        """Each rater's latest vote or mark on the inputs of a run, oldest first.

        An unreadable vote, such as a judge's failed call, never replaces a readable one.
        """
        return [Vote(*row) for row in self._database.rows(_standing(_COLUMNS, [run]))]

    def on_answers_of(self, a: Run, b: Run) -> list[Vote]:
        """The same, without the votes on texts that neither of two runs gave."""
        of_runs = among([int(a.results_id), int(b.results_id)], "run_id")
        texts = f"SELECT output_key FROM results WHERE {of_runs}"
        condition = f"a_key IN ({texts}) AND b_key IN ({texts} UNION ALL SELECT '')"
        return [Vote(*row) for row in self._database.rows(_standing(_COLUMNS, [a], condition))]

    def reviews_on(self, runs: Sequence[Run]) -> list[Vote]:
        """Each person's latest vote or mark from the review page on some runs' inputs, oldest first."""
        return [Vote(*row) for row in self._database.rows(_standing(_COLUMNS, runs, _IS_REVIEW))]

    def numbered_on_inputs_of(self, runs: Sequence[Run]) -> Iterator[tuple[int, Vote]]:
        """Yield the same votes for several runs, each after its number, reading a chunk at a time."""
        ids = [id_ for (id_,) in self._database.rows(_standing("id", runs))]
        for start in range(0, len(ids), _CHUNK):
            wanted = among(ids[start : start + _CHUNK], "id")
            query = f"SELECT id, {_COLUMNS} FROM votes WHERE {wanted} ORDER BY id"
            for id_, *row in self._database.rows(query):
                yield id_, Vote(*row)

    def first_answers(self, run: Run) -> list[FirstAnswer]:
        """A run's first answers in the dataset's order. One without text counts as empty."""
        rows = self._database.rows(
            f"""SELECT position, case_key, case_id, input_key, coalesce(output_key, '{_NO_TEXT}')
            FROM results JOIN (SELECT case_key, case_id, input_key FROM cases
                WHERE dataset_id = {run.dataset.id}) USING (case_key)
            WHERE run_id = {int(run.results_id)} AND repeat = 0 AND status != 'error'
            ORDER BY position"""
        )
        contexts = first_context_keys(self._database, run)
        return [FirstAnswer._make([*row, contexts.get(position, "")]) for position, *row in rows]
