"""Asking a judge about the answers that people have labelled, just as a run would ask it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from evalcore.analysis.labels.records import VERDICTS, Label, Verdict
from evalcore.datasets.people_notes import note_columns
from evalcore.guard import Caller
from evalcore.jobs.planning.prompts import shared_prompts
from evalcore.records.calls import Request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.records.questions import with_own_context
from evalcore.records.results import Result
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.whole_question import Question
from evalcore.scorers.judges.pairwise import PairwiseJudge
from evalcore.scorers.judges.rubric import RubricJudge, rubric_template
from evalcore.store import Store

_LABELS_IN_CHUNK = 100


@dataclass(frozen=True, slots=True)
class LabelledCase:
    """A label with its texts. `results` has the first result of each of the label's runs."""

    label: Label
    dataset: Dataset
    case: Case
    question: Question
    results: tuple[Result, ...]


class JudgeVerdict(NamedTuple):
    """What a judge said of a labelled case. Without a verdict, `reason` is the cause."""

    verdict: Verdict | None
    reason: str


def require_hidden_labels(rubric: Rubric, runs: Sequence[Run]) -> None:
    """Refuse a rubric that names a column of people's verdicts or notes, which the judge would read."""
    for run in runs:
        dataset = run.dataset
        of_people = {*dataset.columns.having("grade", "choice"), *note_columns(dataset)}
        for column in rubric_template(rubric, dataset.column_names).columns:
            if column in of_people:
                raise EvalcoreError(
                    f"The rubric “{rubric.name}” shows the judge the column “{column}”, which holds "
                    "people's verdicts or notes, so its agreement with them would prove nothing."
                )


def read_labelled(store: Store, labels: Sequence[Label]) -> Iterator[list[LabelledCase]]:
    """Read the texts of some labels, in their order and in chunks."""
    runs = {run_id: store.runs.get(run_id) for run_id in {i for x in labels for i in x.run_ids}}
    for start in range(0, len(labels), _LABELS_IN_CHUNK):
        chunk = labels[start : start + _LABELS_IN_CHUNK]
        places = {place for x in chunk for place in zip(x.run_ids, x.positions, strict=True)}
        stored = {}
        for run_id, run in runs.items():
            positions = sorted(position for own_id, position in places if own_id == run_id)
            for case, results in store.results.with_cases(run, positions):
                stored[run_id, case.position] = (case, results[0])
        yield [
            _labelled_case(
                label,
                [runs[run_id] for run_id in label.run_ids],
                [stored[place] for place in zip(label.run_ids, label.positions, strict=True)],
            )
            for label in chunk
        ]


def _labelled_case(
    label: Label, runs: Sequence[Run], stored: Sequence[tuple[Case, Result]]
) -> LabelledCase:
    (case, first), *others = stored
    results = [first]
    for other_case, other in others:
        results.append(replace(other, answer=with_own_context(other.answer, case, other_case)))
    question = shared_prompts([run.spec.model for run in runs], runs[0].dataset).task(case)
    return LabelledCase(label, runs[0].dataset, case, question, tuple(results))


class LabelJudge:
    """One judge under one set of criteria. It is never shown what people said."""

    def __init__(self, model: Model, criteria: str | Rubric | None) -> None:
        """Single answers need a rubric. A choice can also go by words, or by the usual criteria."""
        self._model = model
        self._criteria = criteria

    def requests(self, item: LabelledCase) -> list[Request]:
        """Return the calls that `verdict` makes, for an estimate of their cost."""
        answers = [result.answer for result in item.results]
        if len(answers) == 1:
            case = item.case.with_columns(answers[0].columns)
            return [self._grader(item).request(case, item.question, answers[0].output or "")]
        chooser = PairwiseJudge(self._model, self._criteria, item.dataset)
        orders = (answers, answers[::-1])
        return [chooser.request(item.case, item.question, *order) for order in orders]

    async def verdict(self, caller: Caller, item: LabelledCase) -> JudgeVerdict:
        """Have the judge mark one answer, or choose between two in both orders."""
        answers = [result.answer for result in item.results]
        if len(answers) == 1:
            case = item.case.with_columns(answers[0].columns)
            output = answers[0].output or ""
            score = await self._grader(item).score(caller, case, item.question, output)
            if score.passed is None:
                return JudgeVerdict(None, score.reason)
            return JudgeVerdict("pass" if score.passed else "fail", score.reason)
        chooser = PairwiseJudge(self._model, self._criteria, item.dataset)
        preference = await chooser.choose(caller, item.case, item.question, *answers)
        for verdict in VERDICTS["choices"]:
            if verdict == preference.choice:
                return JudgeVerdict(verdict, preference.reason)
        return JudgeVerdict(None, preference.reason)

    def _grader(self, item: LabelledCase) -> RubricJudge:
        assert isinstance(self._criteria, Rubric)
        dataset = item.dataset
        return RubricJudge(self._model, self._criteria, dataset.column_names, dataset.cell)
