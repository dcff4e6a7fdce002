"""Reading the inputs and answers of many cases at once, without their scores."""

from collections.abc import Sequence

from pydantic_core import from_json

from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.queries import Arrays
from evalcore.store.sql import among


class Texts:
    """Bare texts, for analyses that read thousands of them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def shuffled_positions(self, run: Run) -> Arrays:
        """Return each `position` of a run's dataset, in a random order that its cases fix."""
        with self._database.read() as db:
            query = (
                "SELECT position FROM cases WHERE dataset_id = ? "
                "ORDER BY md5_number('explanation' || case_key), position"
            )
            return dict(db.execute(query, [run.dataset.id]).fetchnumpy())

    def answer_sizes(self, run: Run) -> Arrays:
        """Return the `position` and `chars` of each case whose first attempt gave an answer."""
        with self._database.read() as db:
            query = """SELECT position, coalesce(output_chars, 0) AS chars FROM results
                WHERE run_id = ? AND repeat = 0 AND status != 'error'"""
            return dict(db.execute(query, [int(run.results_id)]).fetchnumpy())

    def first_results(self, run: Run, positions: Sequence[int] | None = None) -> Arrays:
        """Return the `position`, `status`, `output_key` and `chars` of a run's first answers."""
        wanted = "true" if positions is None else among(positions)
        with self._database.read() as db:
            query = f"""SELECT position, status::TEXT AS status, output_key,
                    coalesce(output_chars, 0) AS chars
                FROM results WHERE run_id = ? AND repeat = 0 AND output_key IS NOT NULL
                    AND {wanted}"""
            return dict(db.execute(query, [int(run.results_id)]).fetchnumpy())

    def input_starts(self, run: Run, positions: Sequence[int]) -> list[str]:
        """Return the first 4,000 characters of the input at each position."""
        query = (
            "SELECT position, left(input, 4000) FROM cases "
            f"WHERE dataset_id = ? AND {among(positions)}"
        )
        inputs = dict(self._database.rows(query, [run.dataset.id]))
        return [inputs.get(position) or "" for position in positions]

    def flags(self, run: Run, positions: Sequence[int]) -> list[list[str]]:
        """Return the flags of the first answer at each position, such as that it was cut off."""
        query = (
            "SELECT position, flags FROM answers "
            f"WHERE run_id = ? AND repeat = 0 AND flags IS NOT NULL AND {among(positions)}"
        )
        flags = dict(self._database.rows(query, [int(run.results_id)]))
        return [from_json(flags.get(position, "[]")) for position in positions]

    def answers(self, run: Run, positions: Sequence[int]) -> list[str]:
        """Return the first answer at each position. It is empty where there is none."""
        where = f"repeat = 0 AND {among(positions)}"
        with self._database.read() as db:
            query = f"SELECT position, in_dataset, output FROM answers WHERE run_id = ? AND {where}"
            rows = db.execute(query, [int(run.results_id)]).fetchall()
            outputs = {position: output for position, in_dataset, output in rows if not in_dataset}
            if len(outputs) < len(rows):
                recorded = db.execute(
                    "SELECT position, output FROM recorded "
                    f"WHERE dataset_id = ? AND model = ? AND {where}",
                    [run.dataset.id, run.spec.model.name],
                ).fetchall()
                outputs = dict(recorded) | outputs
        return [outputs.get(position) or "" for position in positions]

    def positions_expecting_objects(self, run: Run) -> Arrays:
        """Return each `position` whose expected answer starts like a JSON object, or like several."""
        with self._database.read() as db:
            query = (
                "SELECT position FROM cases WHERE dataset_id = ? AND regexp_matches(expected, ?)"
            )
            opening = r'^\s*(```\w*)?[\["\s]*\{\s*\\?"'
            return dict(db.execute(query, [run.dataset.id, opening]).fetchnumpy())
