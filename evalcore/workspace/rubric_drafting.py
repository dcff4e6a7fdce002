"""The part of the workspace in which a model drafts a rubric from a sentence."""

from typing import NamedTuple

from evalcore.guard import call_policy
from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.planning.cost_estimate import CallCounter
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.rubric_drafting.job import OPERATION
from evalcore.jobs.rubric_drafting.prompt import drafting_request, offered_columns
from evalcore.jobs.rubric_drafting.reading import DraftedRubric
from evalcore.records.calls import CallPolicy
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.file_options import FileOptions
from evalcore.records.jobs import RUBRIC_DRAFT, Job
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.rubrics import free_name
from evalcore.records.text import valid_unicode
from evalcore.store import Store
from evalcore.store.cache import ReplyCache

_MAX_DESCRIPTION_CHARS = 10_000


class DraftingPlan(NamedTuple):
    """A request for a draft that has been checked. The model is sent nothing else."""

    description: str
    columns: tuple[str, ...]
    model: Model
    policy: CallPolicy


class RubricDrafting:
    """The steps of `workspace.rubrics.draft`, for a caller that shows the cost first.

    `plan` checks a request, `estimate` says what it would cost, `create` stores its job, and
    `result` reads the draft once that job has ended.
    """

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store = store
        self._inputs = inputs

    def plan(
        self,
        description: str,
        model: str | Function | None,
        options: ProviderOptions,
        dataset: Dataset | str | None = None,
    ) -> DraftingPlan:
        """Check a request for a draft. Nothing is stored or paid for.

        Args:
            description: What matters in an answer.
            model: The model that writes the draft. With None, it is the default judge.
            options: The budget and the limits on the call.
            dataset: A dataset, its name or its file. The model is told the names of its columns.

        Raises:
            EvalcoreError: The description is empty or too long, or there is no such model or
                dataset.
        """
        description = valid_unicode(description).strip()
        if not description:
            raise EvalcoreError("Say in a sentence what matters in an answer.")
        if len(description) > _MAX_DESCRIPTION_CHARS:
            raise EvalcoreError(
                f"The description has {len(description):,} characters, and may have at most "
                f"{_MAX_DESCRIPTION_CHARS:,}."
            )
        settings = self._store.documents.settings()
        chosen = model or settings.judge
        if not chosen:
            raise EvalcoreError("Name a model to write the draft, because no default judge is set.")
        if isinstance(dataset, str):
            found = self._inputs.dataset(dataset, FileOptions())
            dataset = found if isinstance(found, Dataset) else found.dataset
        resolved = ModelResolver(self._store).judge(chosen, options)
        return DraftingPlan(
            description=description,
            columns=offered_columns(dataset) if dataset else (),
            model=resolved,
            policy=call_policy(options, [resolved], settings.monthly),
        )

    def estimate(self, plan: DraftingPlan) -> CostEstimate:
        """Estimate the cost of a plan's one call."""
        with ReplyCache(self._store.home) as cache:
            counter = CallCounter(self._store, cache, plan.policy, is_exhaustive=True)
            request = drafting_request(plan.model, plan.description, plan.columns)
            counter.count(OPERATION, plan.model, request, 1)
        return counter.estimate([plan.model], cases=0, labels=[plan.model.label])

    def create(self, plan: DraftingPlan) -> Job:
        """Store a plan's job.

        Raises:
            EvalcoreError: The model's server does not answer.
        """
        require_servers([plan.model])
        spec = {"description": plan.description, "columns": list(plan.columns)}
        title = f"{plan.model.label} drafting a rubric"
        job = new_job(RUBRIC_DRAFT, title, plan.policy, spec=spec, models=[plan.model])
        return self._store.jobs.add(job)

    def result(self, job: Job) -> DraftedRubric | None:
        """Return a job's draft under a name that no rubric has, or None if it has made none."""
        if job.kind != RUBRIC_DRAFT or "draft" not in job.result:
            return None
        drafted = DraftedRubric.model_validate_json(job.result["draft"])
        name = free_name(drafted.rubric.name, self._inputs.rubrics())
        return drafted.replace(rubric=drafted.rubric.replace(name=name))
