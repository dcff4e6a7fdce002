"""The two demos and the sample files, which come with Evalcore."""

from collections.abc import Sequence
from typing import Literal

from evalcore.jobs.planning.plan import Plan
from evalcore.records.files import Upload, load
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import find_name, first_free
from evalcore.workspace.bundle import BUNDLE
from evalcore.workspace.datasets import Datasets
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.runs import Runs

Sample = Literal["expected-answers", "scores", "open-ended-answers"]
_OPEN_ENDED_TAG = "open-ended demo"
_SUPPORT_MODELS = ("SmolLM2-135M", "SmolLM2-360M")


class Demos:
    """The demos, as `Workspace.demos`. Each stores its recorded answers when it is first opened."""

    def __init__(self, datasets: Datasets, runs: Runs, jobs: Jobs) -> None:
        self._datasets = datasets
        self._runs = runs
        self._jobs = jobs

    def checked(self) -> list[Run]:
        """Return two models' runs on trivia questions, scored against the expected answers."""
        return self._runs_of(self._plan("trivia", RunOptions(scorers=("answer",), tags=("demo",))))

    def open_ended(self) -> list[Run]:
        """Return the larger model's runs on support questions, under its two prompts.

        The smaller model's two runs are stored as well. None of them has a score or a vote.
        """
        options = RunOptions(scorers=("none",), tags=(_OPEN_ENDED_TAG,))
        outputs = self._plan("support", options).dataset.outputs
        for model in _SUPPORT_MODELS:
            its_prompts = tuple(output for output in outputs if output.startswith(model))
            runs = self._runs_of(self._plan("support", options.replace(outputs=its_prompts)))
        return runs

    def _plan(self, demo: str, options: RunOptions) -> Plan:
        """Plan a demo's runs, under a name that none of the user's own datasets has."""
        answers = load(BUNDLE / "data" / "demo" / demo / "answers.csv").data
        wanted = f"{demo} demo"
        plan = self._runs.plan(Upload(f"{wanted}.csv", answers), options)
        stored = self._datasets.all()
        own = {each.name for each in stored if each.fingerprint == plan.dataset.fingerprint}
        taken = {each.name for each in stored} - own
        name = first_free(wanted, lambda candidate: find_name(candidate, taken))
        if name == wanted:
            return plan
        return self._runs.plan(Upload(f"{name}.csv", answers), options)

    def _runs_of(self, plan: Plan) -> list[Run]:
        earlier = self._runs.made_by(plan)
        if earlier and not any(run.live for run in earlier):
            return earlier
        (job,) = self._jobs.execute(self._runs.create(plan))
        return [self._runs.get(run_id) for run_id in job.run_ids]


def is_open_ended_demo(runs: Sequence[Run]) -> bool:
    """Return whether these runs are one model's in the open-ended demo, as it stored them."""
    are_demos = all(_OPEN_ENDED_TAG in run.tags and run.spec.scoring.is_empty for run in runs)
    return are_demos and len({run.job_id for run in runs}) == 1


def sample_file(sample: Sample) -> bytes:
    """Return a small CSV file of one of the kinds that give a verdict."""
    return load(BUNDLE / "data" / "samples" / f"{sample}.csv").data
