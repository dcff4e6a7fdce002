"""Reading the cases that the model is shown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evalcore.jobs.planning.prompts import PromptBuilder, shared_prompts
from evalcore.records.datasets import Case
from evalcore.records.output_calls import judged_output
from evalcore.records.questions import split_contexts, with_own_context
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.themes import Positions
from evalcore.store import Store

_CHUNK = 50


@dataclass(frozen=True, slots=True)
class Example:
    """One case with the first result of each run.

    Attributes:
        task: The question, with the context that all the answers were given.
        contexts: For each answer, any context that it alone was given.
    """

    case: Case
    task: str
    results: tuple[Result, ...]
    contexts: tuple[str, ...]

    @property
    def positions(self) -> Positions:
        """The case's position in the dataset of each run."""
        return tuple(result.position for result in self.results)

    @property
    def answers(self) -> list[str]:
        """The text of each answer, with its tool calls written readably."""
        return [judged_output(result.answer.output or "") for result in self.results]


def read_examples(
    store: Store, runs: Sequence[Run], cases: Sequence[Positions]
) -> Iterator[list[Example]]:
    """Read some cases for the model that looks for themes, a chunk at a time."""
    prompts = shared_prompts([run.spec.model for run in runs], runs[0].dataset)
    for start in range(0, len(cases), _CHUNK):
        chunk = cases[start : start + _CHUNK]
        by_run = []
        for side, run in enumerate(runs):
            found = store.results.with_cases(run, [positions[side] for positions in chunk])
            by_run.append({case.position: (case, results[0]) for case, results in found})
        yield [
            _example([of_run[at] for of_run, at in zip(by_run, positions, strict=True)], prompts)
            for positions in chunk
        ]


def _example(sides: Sequence[tuple[Case, Result]], prompts: PromptBuilder) -> Example:
    case = sides[0][0]
    answers = [with_own_context(result.answer, case, own_case) for own_case, result in sides]
    shared, own = split_contexts(case, answers)
    return Example(
        case=case,
        task=prompts.task(case).with_contexts(shared.contexts).transcript,
        results=tuple(result for _, result in sides),
        contexts=tuple(question.context for question in own),
    )
