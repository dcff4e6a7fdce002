"""The part of the workspace that chooses the runs of a leaderboard, and reports on it."""

from collections.abc import Sequence

from evalcore.analysis.contenders import Absence, Entrants, absences, entrants, vote_absences
from evalcore.analysis.dataset_groups import are_on_one_dataset, by_dataset
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.metrics import PREFERENCE_METRIC, is_preference
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import listing, quoted
from evalcore.reports.board_report import BoardReport
from evalcore.reports.sentences.leaderboards import absence_notes
from evalcore.store import Store
from evalcore.workspace.analysis import Analysis
from evalcore.workspace.datasets import Datasets
from evalcore.workspace.reports import Reports
from evalcore.workspace.runs import Runs


class Leaderboards:
    """Leaderboards as the page shows them, as `Workspace.leaderboards`."""

    def __init__(
        self, store: Store, datasets: Datasets, runs: Runs, analysis: Analysis, reports: Reports
    ) -> None:
        self._store = store
        self._datasets = datasets
        self._runs = runs
        self._analysis = analysis
        self._reports = reports

    def entrants(
        self, dataset: Dataset, metric: str | None = None, named: Sequence[Run] = ()
    ) -> Entrants:
        """Find the runs that a dataset's leaderboard can rank, and those that it ranks by default.

        Args:
            dataset: A stored dataset. Runs on its other versions count too, after those on this one.
            metric: What the runs are to be ranked on, if that has been chosen.
            named: The runs that have been chosen, if any. They decide the default metric.

        Returns:
            The runs, of which `latest` has each model's latest finished one.
        """
        runs = [run for run in self._runs.all() if run.dataset.name == dataset.name]
        runs = self._analysis.newest_answers_first(self._analysis.current(runs))
        return entrants(runs, dataset.id, metric, named)

    def report(
        self,
        of: Sequence[str],
        *,
        metric: str | None = None,
        rater: str | None = None,
        title: str | None = None,
    ) -> BoardReport[Leaderboard]:
        """Rank the models on a dataset, or some runs.

        Args:
            of: The name of one dataset, or the ids or names of two or more runs.
            metric: What to rank them on, as in `analysis.compare`.
            rater: For preference, whose votes count alone.
            title: The report's title. By default, it names the dataset.

        Returns:
            The report, which can be saved as JSON, HTML, Markdown, CSV, Excel or text.

        Raises:
            EvalcoreError: If there are not two runs to rank, if they are on different datasets or
                were scored differently, or if they have neither scores nor votes.
        """
        absent: list[Absence] = []
        if len(of) == 1:
            runs, absent, metric = self._default_runs(self._dataset(of[0]), metric, rater)
        else:
            runs = list({run.id: run for run in map(self._runs.find_by_name, of)}.values())
            if not are_on_one_dataset(self._store, runs):
                raise EvalcoreError(
                    f"These runs are on different datasets ({listing(by_dataset(runs))}), so they "
                    "cannot be ranked together. Rank one dataset at a time, or run a suite."
                )
        board = self._analysis.leaderboard(runs, metric, rater)
        return self._reports.of_leaderboard(board, title, absent)

    def _dataset(self, name: str) -> Dataset:
        try:
            return self._datasets.get(name)
        except EvalcoreError:
            if self._store.runs.find(name) is None:
                raise
        raise EvalcoreError("A leaderboard needs a dataset's name, or at least two runs.")

    def _default_runs(
        self, dataset: Dataset, metric: str | None, rater: str | None
    ) -> tuple[list[Run], list[Absence], str | None]:
        """Return the runs that the page ranks, the models that it leaves out, and its metric."""
        if rater and not metric:
            metric = PREFERENCE_METRIC
        found = self.entrants(dataset, metric)
        runs = found.latest
        absent = []
        if runs:
            absent = (vote_absences if found.is_by_votes else absences)(found.on_dataset, runs)
        if len(runs) < 2:
            alike = "" if found.is_by_votes else " that were scored alike"
            need = (
                f"A leaderboard of {quoted(dataset.name)} needs finished runs of at least two "
                f"models{alike}."
            )
            raise EvalcoreError(" ".join([need, *absence_notes(absent)]))
        if found.is_by_votes and not is_preference(metric, rater, runs):
            metric = metric or PREFERENCE_METRIC
        return runs, absent, metric
