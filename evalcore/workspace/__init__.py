"""The one facade that pages, commands and Python users call."""

import os
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from platformdirs import user_data_path

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.records.settings import WorkspaceSettings
from evalcore.store import Store
from evalcore.workspace.datasets import Datasets
from evalcore.workspace.demos import Demos
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.models import Models
from evalcore.workspace.rubrics import Rubrics
from evalcore.workspace.runs import Runs
from evalcore.workspace.tags import Tags

if TYPE_CHECKING:
    from evalcore.workspace.analysis import Analysis
    from evalcore.workspace.case_table import CaseTables
    from evalcore.workspace.corrections import Corrections
    from evalcore.workspace.detectors import Detectors
    from evalcore.workspace.endpoints import Endpoints
    from evalcore.workspace.explanations import Explanations
    from evalcore.workspace.gates import Gates
    from evalcore.workspace.leaderboards import Leaderboards
    from evalcore.workspace.pairwise import PairwiseJudging
    from evalcore.workspace.playground import Playground
    from evalcore.workspace.reasons import Reasons
    from evalcore.workspace.reports import Reports
    from evalcore.workspace.reviews import Reviews
    from evalcore.workspace.rubric_trials import RubricTrials
    from evalcore.workspace.safety import Safety
    from evalcore.workspace.suites import Suites
    from evalcore.workspace.tournaments import Tournaments
    from evalcore.workspace.tuning import JudgeTuning


def default_home() -> Path:
    """`EVALCORE_HOME`, or else the user's data folder."""
    return Path(os.environ.get("EVALCORE_HOME") or user_data_path("evalcore", appauthor=False))


class Workspace:
    """A folder with a database, a cache and keys, and all that can be done with them.

    It does everything that the dashboard's pages do, through its parts `datasets`, `rubrics`,
    `models`, `runs`, `jobs`, `analysis`, `reviews`, `tags`, `pairwise`, `reports`, `gates`,
    `suites`, `safety` and `detectors`. Any number of threads and processes can use it at once.

    Args:
        home: The folder. Left out, it is `EVALCORE_HOME`, or else the user's data folder. It is
            created if it is missing, and upgraded, after a copy, if it has an older format.
        local_files: With False, no name is ever taken for a path or for Python code. That is how
            the dashboard opens it, because its visitors may not be the machine's owner.

    Raises:
        EvalcoreError: The folder cannot be used, or a newer Evalcore wrote it.

    Example:
        >>> import evalcore
        >>> workspace = evalcore.Workspace()
        >>> workspace.datasets.add("examples/tickets.csv").ref
        'tickets@1'
        >>> report = evalcore.run("tickets", scorers=["numeric"], workspace=workspace)
        >>> [job.status for job in workspace.jobs.all()]
        ['completed']
    """

    def __init__(self, home: str | Path | None = None, *, local_files: bool = True) -> None:
        self.home = Path(home or default_home()).expanduser().resolve()
        self._store = Store(self.home)
        self._inputs = InputResolver(self._store, Path() if local_files else None)
        self.datasets = Datasets(self._store, self._inputs)
        self.models = Models(self._store)
        self.jobs = Jobs(self._store, self._inputs)
        self.rubrics = Rubrics(self._store, self._inputs, self.jobs)
        self.runs = Runs(self._store, self._inputs, self.jobs)
        self.tags = Tags(self._store)
        self.demos = Demos(self.datasets, self.runs, self.jobs)

    # The parts below load on first use. They need numpy, and a run starts calling sooner without it.

    @cached_property
    def analysis(self) -> "Analysis":
        """Summaries, comparisons, leaderboards and trends."""
        from evalcore.workspace.analysis import Analysis

        return Analysis(self._store)

    @cached_property
    def corrections(self) -> "Corrections":
        """People's corrections of scores."""
        from evalcore.workspace.corrections import Corrections

        return Corrections(self._store)

    @cached_property
    def case_table(self) -> "CaseTables":
        """The cases of any runs as a table, to filter, sort and export."""
        from evalcore.workspace.case_table import CaseTables

        return CaseTables(self._store, self)

    @cached_property
    def endpoints(self) -> "Endpoints":
        """Users' own HTTP services, as models."""
        from evalcore.workspace.endpoints import Endpoints

        return Endpoints(self._store, self._inputs)

    @cached_property
    def explanations(self) -> "Explanations":
        """Why one model wins."""
        from evalcore.workspace.explanations import Explanations

        return Explanations(self._store, self.analysis, self.reasons)

    @cached_property
    def reviews(self) -> "Reviews":
        """Votes, and what they say about the judge."""
        from evalcore.workspace.reviews import Reviews

        return Reviews(self._store, self.analysis.pairings)

    @cached_property
    def pairwise(self) -> "PairwiseJudging":
        """Having a judge choose between the answers of two runs."""
        from evalcore.workspace.pairwise import PairwiseJudging

        return PairwiseJudging(self._store, self._inputs, self.analysis)

    @cached_property
    def playground(self) -> "Playground":
        """Trying wordings of a prompt on a few cases."""
        from evalcore.workspace.playground import Playground

        return Playground(self._store, self._inputs, self.jobs)

    @cached_property
    def reasons(self) -> "Reasons":
        """Having a model find why two runs differ, or how one fails."""
        from evalcore.workspace.reasons import Reasons

        return Reasons(self._store, self.analysis.pairings)

    @cached_property
    def rubric_trials(self) -> "RubricTrials":
        """Trying a draft rubric, and several judges, on the answers that people have graded."""
        from evalcore.workspace.rubric_trials import RubricTrials

        return RubricTrials(self._store, self._inputs, self.jobs, self.runs)

    @cached_property
    def tuning(self) -> "JudgeTuning":
        """Teaching a judge from people's labels."""
        from evalcore.workspace.tuning import JudgeTuning

        return JudgeTuning(self._store, self._inputs, self.rubrics)

    @cached_property
    def tournaments(self) -> "Tournaments":
        """Having one judge choose between each two of several runs."""
        from evalcore.workspace.tournaments import Tournaments

        return Tournaments(self._store, self._inputs)

    @cached_property
    def reports(self) -> "Reports":
        """Making reports, and importing them."""
        from evalcore.workspace.reports import Reports

        return Reports(self._store, self.analysis.pairings, lambda: self.explanations)

    @cached_property
    def leaderboards(self) -> "Leaderboards":
        """Choosing the runs of a leaderboard, and reporting on it."""
        from evalcore.workspace.leaderboards import Leaderboards

        return Leaderboards(self._store, self.datasets, self.runs, self.analysis, self.reports)

    @cached_property
    def gates(self) -> "Gates":
        """Gates and their outcomes."""
        from evalcore.workspace.gates import Gates

        return Gates(self._store, self._inputs, self.jobs)

    @cached_property
    def suites(self) -> "Suites":
        """Suites of models and datasets, and each time that they were run."""
        from evalcore.workspace.suites import Suites

        return Suites(self._store, self._inputs, self.jobs, self.analysis.current)

    @cached_property
    def safety(self) -> "Safety":
        """Injection rules, and scans with them."""
        from evalcore.workspace.safety import Safety

        return Safety(self._store, self._inputs, self.jobs)

    @cached_property
    def detectors(self) -> "Detectors":
        """Detectors measured against ground truth."""
        from evalcore.workspace.detectors import Detectors

        return Detectors(self._store, self._inputs, self.jobs)

    @property
    def settings(self) -> WorkspaceSettings:
        """Defaults, the monthly budget, prices and baselines."""
        return self._store.documents.settings()

    def configure(self, **changes: object) -> None:
        """Change some of the settings.

        Args:
            **changes: `model`, `judge` and `rubric` are the defaults for runs. `monthly` is the
                budget of each calendar month, as in `{"usd": 50}`.

        Raises:
            EvalcoreError: A setting is unknown, or its value is not valid.
        """
        self._store.documents.change_settings(
            lambda old: WorkspaceSettings.parse({**dict(old), **changes}, "A setting")
        )

    def backup(self, target: str | Path) -> None:
        """Write everything but keys and cached replies to a zip file."""
        from evalcore.store.backups import back_up

        back_up(self._store.database, Path(target))

    def copies(self) -> list[Path]:
        """The copies of its records that the workspace made before each upgrade and each restore.

        Deleting a dataset or a run does not reach into them.
        """
        from evalcore.store.backups import copies

        return copies(self.home)

    def delete_copies(self) -> list[Path]:
        """Delete those copies, and return what they were."""
        from evalcore.store.backups import delete_copies

        return delete_copies(self.home)

    def notices(self) -> list[str]:
        """What has happened to the workspace that its users should know, a sentence each."""
        return self._store.notices()


def restore(source: str | Path, home: str | Path | None = None) -> Path:
    """Go back to a backup, and return where what it replaced is. The workspace need not open."""
    from evalcore.store import backups

    return backups.restore(Path(home or default_home()).expanduser().resolve(), Path(source))
