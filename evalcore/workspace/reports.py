"""The part of the workspace that makes reports, and imports them."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from evalcore.analysis.compare import compare, values_on
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.contenders import Absence
from evalcore.analysis.dataset_groups import are_on_one_dataset, by_dataset
from evalcore.analysis.explanation.records import Explanation
from evalcore.analysis.leaderboard import leaderboard
from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.pairing import Pairings
from evalcore.analysis.suites.records import SuiteBoard
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.files import Source, Upload, load
from evalcore.records.gates import GateOutcome
from evalcore.records.models import labels_with_versions
from evalcore.records.runs import Run
from evalcore.reports.board_report import BoardReport
from evalcore.reports.boards.leaderboards import leaderboard_content, leaderboard_title
from evalcore.reports.boards.suites import suite_content
from evalcore.reports.colours import model_colours
from evalcore.reports.content import ReportContent
from evalcore.reports.importer import ImportedRuns, import_report, is_report, read_report
from evalcore.reports.outline import verdict_of
from evalcore.reports.report import Report
from evalcore.reports.sentences.comparisons import describe_comparison
from evalcore.reports.sentences.gates import describe_outcome
from evalcore.reports.sentences.leaderboards import describe_leaderboard
from evalcore.store import Store
from evalcore.workspace.imported_corrections import merge_corrections

if TYPE_CHECKING:
    from evalcore.workspace.explanations import Explanations


class Reports:
    """Reports of runs, gates, leaderboards and suites, as `Workspace.reports`."""

    def __init__(
        self, store: Store, pairings: Pairings, explanations: Callable[[], "Explanations"]
    ) -> None:
        """`explanations` is called only when a report needs one, since it is slow to load."""
        self._explanations = explanations
        self._store = store
        self._pairings = pairings

    def of_runs(
        self,
        run_ids: Sequence[str],
        title: str | None = None,
        comparison: Comparison | None = None,
        *,
        metric: str | None = None,
        rater: str | None = None,
        explanation: Explanation | None = None,
        explains_in_json: bool = True,
    ) -> Report:
        """Make a report of runs in their present state.

        Two runs are compared, and more are ranked. If that cannot be done on the default metric, the
        report says why. Runs on different datasets get a verdict for each dataset.

        Args:
            run_ids: The ids of one or more runs.
            title: The report's title. By default, it names the models and the dataset.
            comparison: A comparison of the first two runs, to show in place of a new one.
            metric: What to compare or rank the runs on, as in `analysis.compare`.
            rater: For preference, whose votes count alone.
            explanation: An explanation of the two runs, to show in place of a new one.
            explains_in_json: Whether the JSON of two runs holds their explanation, which takes a
                few seconds to work out. HTML and Markdown always do.

        Returns:
            The report. It reads the runs' results only when it is written.

        Raises:
            EvalcoreError: If no id is given or one is unknown, or if the runs cannot be compared on
                the metric or by the rater that was named.
        """
        runs = [self._store.runs.get(run_id) for run_id in run_ids]
        if not runs:
            raise EvalcoreError("A report needs at least one run.")
        if len(runs) == 1 and (metric or rater):
            raise EvalcoreError("A metric or a rater is for comparing runs. Name two or more.")
        if len(runs) > 1:
            runs = self._pairings.current(runs)
        content = ReportContent(
            self._store, self._pairings, runs, title or default_title(runs), comparison=comparison
        )
        if content.spans_datasets:
            content.title = title or default_title(runs, are_compared=False)
            content.parts = self._parts(runs, metric, rater)
            return Report(content)
        lacks_only_votes = False
        try:
            if comparison is None:
                self._compare_or_rank(content, metric, rater)
        except EvalcoreError as error:
            if metric or rater:
                raise
            content.obstacle = str(error)
            lacks_only_votes = isinstance(error, NoVotesError)
        if len(runs) == 2 and (content.comparison or lacks_only_votes):
            a, b = runs
            content.explain = lambda: (
                explanation or self._explanations().of(a, b, content.comparison)
            )
            content.explains_in_json = explains_in_json
        return Report(content)

    def _compare_or_rank(
        self, content: ReportContent, metric: str | None, rater: str | None
    ) -> None:
        runs = content.runs
        if len(runs) == 2:
            pairing = self._pairings.of(runs[0], runs[1])
            facts = compare(pairing, values_on(pairing, metric, rater))
            content.comparison = describe_comparison(facts)
        elif len(runs) > 2:
            content.ranking = describe_leaderboard(leaderboard(self._store, runs, metric, rater))

    def _parts(
        self, runs: Sequence[Run], metric: str | None = None, rater: str | None = None
    ) -> list[ReportContent]:
        """Compare or rank the runs on each dataset apart from the others."""
        parts = [
            ReportContent(self._store, self._pairings, group, title=name)
            for name, group in by_dataset(runs).items()
        ]
        for part in parts:
            try:
                self._compare_or_rank(part, metric, rater)
            except EvalcoreError as error:
                part.obstacle = str(error)
        if (metric or rater) and not any(part.comparison or part.ranking for part in parts):
            obstacles = [part.obstacle for part in parts if part.obstacle]
            apart = "These runs are on different datasets, so they are not compared."
            raise EvalcoreError(obstacles[0] if obstacles else apart)
        return parts

    def dataset_verdicts(self, runs: Sequence[Run]) -> dict[str, str]:
        """Give a verdict for each dataset, where runs may not be ranked together.

        Args:
            runs: One or more runs.

        Returns:
            Each dataset's verdict, by its name. It is empty if the runs are on one dataset.
        """
        if are_on_one_dataset(self._store, runs):
            return {}
        return {part.title: verdict_of(part) for part in self._parts(self._pairings.current(runs))}

    def run_verdict(self, run: Run) -> str:
        """Sum up one run as its report does, with what people's marks say of its pass rate."""
        return verdict_of(ReportContent(self._store, self._pairings, [run], title=""))

    def remarks(self, run: Run, among: Sequence[Run] = ()) -> list[str]:
        """Say what a reader should know of a run, beside its figures.

        Args:
            run: Any run.
            among: The runs that it is shown with, itself included, which its name must differ from.

        Returns:
            The sentences that a report has on its errors, flags, sample and repeats.
        """
        return ReportContent(self._store, self._pairings, among or [run], title="").remarks(run)

    def of_gate(self, outcome: GateOutcome, title: str | None = None) -> Report:
        """Make a report of a gate.

        Args:
            outcome: The gate's outcome.
            title: The report's title. By default, it is the gate's.

        Returns:
            The report, with those of the gate's runs that have not been deleted. The baseline of a
            stage on preference follows them, so that the votes are in the report too.
        """
        outcome = describe_outcome(outcome)
        stored = {run.id: run for run in self._store.runs.all()}
        run_ids = [stage.run_id for stage in outcome.stages]
        run_ids += [stage.rival_run_id for stage in outcome.stages if stage.rival_run_id]
        runs = [stored[run_id] for run_id in dict.fromkeys(run_ids) if run_id in stored]
        title = title or outcome.title
        return Report(ReportContent(self._store, self._pairings, runs, title, gate=outcome))

    def of_leaderboard(
        self, board: Leaderboard, title: str | None = None, absent: Sequence[Absence] = ()
    ) -> BoardReport[Leaderboard]:
        """Make the report of a leaderboard.

        Args:
            board: What `analysis.leaderboard` returned.
            title: The report's title. By default, it names the dataset.
            absent: The models that ran on the dataset but are not ranked, which the notes name.

        Returns:
            The report, which can be saved as JSON, HTML, Markdown, CSV, Excel or text.

        Raises:
            EvalcoreError: If one of its runs has been deleted.
        """
        runs = [self._store.runs.get(standing.run_id) for standing in board.standings]
        content = leaderboard_content(
            board,
            runs,
            title=title or leaderboard_title(runs),
            absent=absent,
            colours=model_colours(self._store.runs.all()),
        )
        return BoardReport(self._store, board, content)

    def of_suite(self, board: SuiteBoard, title: str | None = None) -> BoardReport[SuiteBoard]:
        """Make the report of a suite's table.

        Args:
            board: One round of a suite.
            title: The report's title. By default, it is the suite's.

        Returns:
            The report, which can be saved as JSON, HTML, Markdown, CSV, Excel or text.
        """
        found = [self._store.runs.find(cell.run) for cell in board.cells if cell.run]
        runs = {run.id: run for run in found if run}
        content = suite_content(board.replace(title=title or board.title), runs)
        return BoardReport(self._store, board, content)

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
        stands, and so does the later correction of a score. A judge's failure never replaces a
        readable vote.

        Args:
            file: The report's path, or its name and bytes.

        Returns:
            A list of all the report's runs, as this workspace has them. Its `votes` and `new_votes`
            count the votes, and its `text` says what came.

        Raises:
            EvalcoreError: If the file is no report, is damaged, or is from a newer Evalcore.
        """
        document = read_report(load(file))
        runs = import_report(self._store, document)
        merge_corrections(self._store, document.runs, runs)
        runs[:] = [self._store.runs.get(run.id) for run in runs]  # Their totals may have changed.
        return runs


def default_title(runs: Sequence[Run], *, are_compared: bool = True) -> str:
    """Return a title that names the models, or their number, and the datasets."""
    names = labels_with_versions([run.spec.model for run in runs])
    models = " against ".join(names) if len(runs) < 3 and are_compared else f"{len(runs)} runs"
    datasets = ", ".join(by_dataset(runs))
    return f"{models} on {datasets}"
