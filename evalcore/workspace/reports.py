"""Reports, out and in."""

from collections.abc import Sequence

from evalcore.analysis.compare import compare
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.trust import trust
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, load
from evalcore.records.gates import GateOutcome
from evalcore.records.runs import Run
from evalcore.reports.content import ReportContent
from evalcore.reports.importer import import_report, is_report, read_report
from evalcore.reports.outline import run_lines
from evalcore.reports.report import Report
from evalcore.store import Store


class Reports:
    """A report reads its results only when it is written."""

    def __init__(self, store: Store, pairings: Pairings) -> None:
        self._store, self._pairings = store, pairings

    def of_runs(
        self, run_ids: Sequence[str], title: str | None = None, comparison: Comparison | None = None
    ) -> Report:
        """Of runs as they are now. Two runs are compared, where they can be."""
        runs, notes = [self._store.runs.get(run_id) for run_id in run_ids], []
        if not runs:
            raise EvalcoreError("A report needs at least one run.")
        if len(runs) > 1:
            runs = self._pairings.current(runs)
        if len(runs) == 2 and comparison is None:
            try:
                comparison = compare(self._pairings.of(*runs))
            except EvalcoreError as error:
                notes.append(str(error))
        if comparison:
            notes += self._reviews(*runs[:2])
        return Report(
            ReportContent(self._store, runs, title or default_title(runs), comparison, notes=notes)
        )

    def _reviews(self, a: Run, b: Run) -> list[str]:
        """What people's reviews say of the grading, if there are any."""
        if all(vote.by_judge for vote in self._store.votes.on_inputs_of(a)):
            return []
        found = trust(self._pairings.of(a, b))
        said = (found.verdict, found.corrected_verdict, found.people_verdict, *found.notes)
        return [line for line in said if line and found.with_judge]

    def remarks(self, run: Run) -> list[str]:
        """What a report says of a run's errors, flags, sample and repeats."""
        return list(run_lines(ReportContent(self._store, [run], ""), run))

    def of_gate(self, outcome: GateOutcome, title: str | None = None) -> Report:
        """Of a gate, with those of its runs that have not been deleted."""
        known = {run.id: run for run in self._store.runs.all()}
        runs = [known[stage.run_id] for stage in outcome.stages if stage.run_id in known]
        return Report(ReportContent(self._store, runs, title or outcome.title, gate=outcome))

    def is_report(self, file: Upload) -> bool:
        """Whether a file is a JSON report."""
        return is_report(file)

    def import_report(self, file: Source) -> list[Run]:
        """Store the runs of a JSON report. Those that are already here are not stored twice."""
        return import_report(self._store, read_report(load(file)))


def default_title(runs: Sequence[Run]) -> str:
    """A title for a report that was given none."""
    who = " against ".join(run.model for run in runs) if len(runs) < 3 else f"{len(runs)} runs"
    return f"{who} on {', '.join(dict.fromkeys(run.dataset.name for run in runs))}"
