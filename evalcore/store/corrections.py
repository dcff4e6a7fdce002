"""Finding the corrections of a workspace, and the stored answers that one could apply to."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.records.datasets import Case
from evalcore.records.results import Correction
from evalcore.records.runs import Run
from evalcore.store.database import Database
from evalcore.store.result_rows import CORRECTION_COLUMNS, correction_from_row


@dataclass(frozen=True)
class LatestCorrections:
    """The last word on each thing that has been corrected, which may be a withdrawal."""

    by_subject: dict[str, Correction]
    output_keys: frozenset[str | None]
    """The keys of the corrected answers' texts. None stands for answers whose text is not known."""


class CorrectionStore:
    """Queries across runs. A result's own corrections are read and written with the result."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def latest(self) -> LatestCorrections:
        """Read the newest correction of each subject, from whichever run holds it."""
        rows = self._database.rows(
            f"""SELECT output_key, {CORRECTION_COLUMNS} FROM corrections
            WHERE run_id > 0 AND subject != ''"""
        )
        corrections = [correction_from_row(row[1:]) for row in rows]
        corrections.sort(key=lambda correction: correction.created_at.timestamp())
        return LatestCorrections(
            by_subject={correction.subject: correction for correction in corrections},
            output_keys=frozenset(row[0] for row in rows),
        )

    def positions(self, run: Run) -> list[int]:
        """The positions at which a run has a corrected score."""
        query = "SELECT DISTINCT position FROM uncorrected_results WHERE run_id = ? ORDER BY ALL"
        return [position for (position,) in self._database.rows(query, [int(run.results_id)])]

    def same_answers(
        self, runs: Sequence[Run], case: Case, output_key: str | None
    ) -> dict[str, list[int]]:
        """By run id, the positions at which these runs gave this text to this case's input."""
        owners = ", ".join(f"({int(run.id)}, {run.dataset.id})" for run in runs)
        rows = self._database.rows(
            f"""SELECT run_id::TEXT, list(DISTINCT position)
            FROM (SELECT run_id, position FROM results WHERE output_key IS NOT DISTINCT FROM ?)
            JOIN (VALUES {owners}) owners(run_id, dataset_id) USING (run_id)
            SEMI JOIN (SELECT dataset_id, position FROM cases WHERE input = ?)
                USING (dataset_id, position)
            GROUP BY run_id""",
            [output_key, case.input],
        )
        return dict(rows)
