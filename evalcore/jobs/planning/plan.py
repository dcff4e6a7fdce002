"""Runs that have been checked, and the storing of them with their job."""

import uuid
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property

from evalcore.jobs.create import new_job, require_servers
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.planning.tuned_cases import with_tuned_cases
from evalcore.providers.endpoint.requests import shown_request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.estimates import FirstPrompt
from evalcore.records.jobs import RUNS, Job
from evalcore.records.messages import Message
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.runs import Run, RunSpec
from evalcore.records.sampling import drawn_from, sample_order
from evalcore.records.tuned_cases import TriedCase
from evalcore.reports.sentences.jobs import runs_title
from evalcore.store import Store


@dataclass
class Plan:
    """Runs that have been checked, and are ready to be stored."""

    store: Store
    dataset: Dataset
    unstored_cases: list[Case] | None
    """The cases, for as long as the dataset is not in the store."""
    specs: list[RunSpec] = field(default_factory=list)
    functions: dict[str, Function] = field(default_factory=dict)
    """The user's Python functions that the runs use, by label."""
    notes: list[str] = field(default_factory=list)
    """What the user should know before starting."""
    tags: tuple[str, ...] = ()
    cannot_score: bool = False
    """Whether the answers will have no scores because nothing can grade them, and not by choice."""
    tried_elsewhere: Sequence[TriedCase] = ()
    """The cases that tuned the prompt in another workspace, as a gate's file lists them."""

    def cases(self) -> Iterable[Case]:
        """The dataset's cases. Once they are stored, they come without their recorded outputs."""
        return self.unstored_cases or self.store.datasets.cases(self.dataset, outputs=False)

    @cached_property
    def sample_order(self) -> list[int]:
        """The positions of the dataset's cases, in the order in which a sample draws them."""
        if self.unstored_cases:
            return sample_order(self.unstored_cases)
        return self.store.datasets.sample_order(self.dataset)

    def positions(self, spec: RunSpec) -> Sequence[int]:
        """The positions of the cases that the limit of one of the runs draws, in ascending order."""
        if spec.limit is None:
            return range(self.dataset.size)
        return sorted(drawn_from(self.sample_order, spec))

    def cases_at(self, positions: Sequence[int], *, outputs: bool = True) -> Iterator[Case]:
        """Yield the cases at some positions, whether or not they are stored yet."""
        if self.unstored_cases:
            yield from (self.unstored_cases[position] for position in positions)
            return
        for chunk in self.store.datasets.chunks(self.dataset, positions):
            yield from self.store.datasets.at(self.dataset, chunk, outputs=outputs)

    def drawn_cases(self, spec: RunSpec) -> Iterator[Case]:
        """Yield those of `cases` that the limit of one of the runs draws."""
        return self.cases_at(self.positions(spec), outputs=False)

    def has_recorded(self, model: str, figure: str) -> bool:
        """Whether the file gives some answer of a model this field of a `Sample`."""
        for case in self.unstored_cases or self.store.datasets.cases(self.dataset):
            for sample in case.recorded(model):
                if getattr(sample, figure) is not None:
                    return True
        return False

    @property
    def models(self) -> list[Model]:
        """Every model that will be called, the judge included."""
        return called_models(self.specs)

    def first_prompts(self) -> list[FirstPrompt]:
        """What the live models will be sent for the first case. Those asked alike share one."""
        prompts: dict[str, FirstPrompt] = {}
        for spec in self.specs:
            if spec.model.source == "recorded" or spec.outputs_from:
                continue
            builder = PromptBuilder(spec.model, self.dataset)
            case = next(filter(builder.has_question, self.drawn_cases(spec)), None)
            if case is None:
                continue
            request = builder.request(case, repeat=0)
            messages, tools = request.messages, request.tools
            if spec.model.endpoint:
                shown = shown_request(spec.model.endpoint, request.values or {})
                messages, tools = (Message(role="request", content=shown),), ()
            new = FirstPrompt(models=(), case_id=case.id, messages=messages, tools=tools)
            same = prompts.get(repr(new), new)
            prompts[repr(new)] = same.replace(models=(*same.models, spec.model.label))
        return list(prompts.values())

    def create(self, parent: Job | None = None) -> Job:
        """Store the dataset, the runs and their job, which then waits for a process to take it up."""
        require_servers(self.models)
        self.store_dataset()
        return self.store_runs(parent)

    def store_dataset(self) -> None:
        """Store the dataset, unless it is stored already."""
        if self.unstored_cases:
            self.dataset = self.store.datasets.add(self.dataset, self.unstored_cases)
            self.unstored_cases = None

    def store_runs(self, parent: Job | None) -> Job:
        """Store the runs and their job, once the dataset is stored."""
        runs = self.runs()
        job = new_job(
            RUNS,
            runs_title(runs),
            self.specs[0].calls,
            models=self.models,
            parent_id=parent.id if parent else None,
        )
        job, _ = self.store.runs.add(job.replace(total=sum(run.planned for run in runs)), runs)
        return job

    def runs(self) -> list[Run]:
        """The runs as they will be, without their ids."""
        now = datetime.now(UTC)
        return [
            Run(
                uid=uuid.uuid4().hex,
                created_at=now,
                updated_at=now,
                dataset=self.dataset,
                spec=with_tuned_cases(self.store, spec, self.cases, self.tried_elsewhere),
                cases=spec.sample_size or self.dataset.size,
                tags=self.tags,
            )
            for spec in self.specs
        ]


def called_models(specs: Iterable[RunSpec]) -> list[Model]:
    """The models that these runs call."""
    return [model for spec in specs for model in spec.called_models]
