"""The part of the workspace that makes reports, and imports them."""

from collections.abc import Sequence

from evalcore.analysis.compare import compare, values_on
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.file_ratings import judge_agreements
from evalcore.analysis.file_votes import versions_with_votes
from evalcore.analysis.pair_votes import ALL_PEOPLE
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.trust import trust
from evalcore.datasets.dataset_votes import has_choices
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, load
from evalcore.records.gates import GateOutcome
from evalcore.records.runs import Run
from evalcore.reports.content import ReportContent
from evalcore.reports.importer import ImportedRuns, import_report, is_report, read_report
from evalcore.reports.report import Report
from evalcore.reports.sentences.comparisons import describe_comparison
from evalcore.reports.sentences.gates import describe_outcome
from evalcore.reports.sentences.trust import (
    REVIEWS_IGNORE_CLUSTERS,
    corrected_rate_lines,
    describe_trust,
    judge_agreement_lines,
    supporting_lines,
)
from evalcore.store import Store


class Reports:
    """Reports of runs and gates, as `Workspace.reports`."""

    def __init__(self, store: Store, pairings: Pairings) -> None:
        self._store = store
        self._pairings = pairings

    def of_runs(
        self, run_ids: Sequence[str], title: str | None = None, comparison: Comparison | None = None
    ) -> Report:
        """Make a report of runs in their present state.

        Two runs are compared on the default metric. If they cannot be, the report says why.

        Args:
            run_ids: The ids of one or more runs.
            title: The report's title. By default, it names the models and the dataset.
            comparison: A comparison of the first two runs, to show in place of the default one.

        Returns:
            The report. It reads the runs' results only when it is written.

        Raises:
            EvalcoreError: If no id is given, or one is unknown.
        """
        runs = [self._store.runs.get(run_id) for run_id in run_ids]
        if not runs:
            raise EvalcoreError("A report needs at least one run.")
        if len(runs) > 1:
            runs = self._pairings.current(runs)
        notes = []
        if len(runs) == 2 and comparison is None:
            try:
                pairing = self._pairings.of(runs[0], runs[1])
                comparison = describe_comparison(compare(pairing, values_on(pairing, None)))
            except EvalcoreError as error:
                notes.append(str(error))
        if comparison:
            review_notes = self._review_notes(runs[0], runs[1], comparison.rater)
            notes += review_notes
            if review_notes and comparison.cluster_by:
                notes.append(REVIEWS_IGNORE_CLUSTERS)
        else:
            notes += self._agreement_notes(runs)
            for run in runs:
                prefix = f"For {run.model}: " if len(runs) > 1 else ""
                notes += [prefix + note for note in self._review_notes(run, run)]
        content = ReportContent(
            self._store,
            self._pairings,
            runs,
            title or default_title(runs),
            comparison=comparison,
            notes=notes,
        )
        return Report(content)

    def _review_notes(self, a: Run, b: Run, rater: str | None = None) -> list[str]:
        """Return what people's reviews say of the grading. `rater` is that of the verdict."""
        versions = [*versions_with_votes(self._store, a), *versions_with_votes(self._store, b)]
        in_file = any(dataset.grades or a.id != b.id for dataset in versions)
        if not in_file and all(vote.by_judge for vote in self._store.votes.on_inputs_of(a)):
            return []
        reviews = describe_trust(trust(self._pairings.of(a, b)))
        if not reviews.with_judge:
            return []
        if rater == ALL_PEOPLE.name:
            reviews = reviews.replace(people_verdict=None)
        return [reviews.verdict, *supporting_lines(reviews), *corrected_rate_lines(reviews)]

    def _agreement_notes(self, runs: Sequence[Run]) -> list[str]:
        """Return how far the judges in the runs' file agree with its people, over all its pairs."""
        dataset = runs[0].dataset
        if len(runs) < 3 or not has_choices(dataset) or any(run.dataset != dataset for run in runs):
            return []
        return judge_agreement_lines(judge_agreements(self._store, dataset))

    def remarks(self, run: Run) -> list[str]:
        """Say what a reader should know of a run, beside its figures.

        Args:
            run: Any run.

        Returns:
            The sentences that a report has on its errors, flags, sample and repeats.
        """
        return ReportContent(self._store, self._pairings, [run], title="").remarks(run)

    def of_gate(self, outcome: GateOutcome, title: str | None = None) -> Report:
        """Make a report of a gate.

        Args:
            outcome: The gate's outcome.
            title: The report's title. By default, it is the gate's.

        Returns:
            The report, with those of the gate's runs that have not been deleted.
        """
        outcome = describe_outcome(outcome)
        stored = {run.id: run for run in self._store.runs.all()}
        runs = [stored[stage.run_id] for stage in outcome.stages if stage.run_id in stored]
        title = title or outcome.title
        return Report(ReportContent(self._store, self._pairings, runs, title, gate=outcome))

    def is_report(self, file: Upload) -> bool:
        """Tell a JSON report from a dataset.

        Args:
            file: A file's name and bytes.

        Returns:
            Whether it begins as a JSON report does.
        """
        return is_report(file)

    def import_report(self, file: Source) -> ImportedRuns:
        """Store the runs and votes of a JSON report. Nothing that is already here is stored twice.

        Where a rater has voted on the same answers both here and in the report, the later vote
        stands. A judge's failure never replaces a readable vote.

        Args:
            file: The report's path, or its name and bytes.

        Returns:
            A list of all the report's runs, as this workspace has them. Its `votes` and `new_votes`
            count the votes, and its `text` says what came.

        Raises:
            EvalcoreError: If the file is no report, is damaged, or is from a newer Evalcore.
        """
        return import_report(self._store, read_report(load(file)))


def default_title(runs: Sequence[Run]) -> str:
    """Return a title that names the models, or their number, and the datasets."""
    models = " against ".join(run.model for run in runs) if len(runs) < 3 else f"{len(runs)} runs"
    datasets = ", ".join(dict.fromkeys(run.dataset.name for run in runs))
    return f"{models} on {datasets}"
