"""Which judge is taught, and what it goes by now. What the user leaves open is the runs' own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import combinations

from evalcore.analysis.labels.records import Basis, Label
from evalcore.analysis.preference import judges_named
from evalcore.jobs.pairwise.plan import pairwise_jobs, resolve_judging
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.requirements import require_context
from evalcore.records.base import Record
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.rubrics import Criterion, Rubric
from evalcore.records.runs import Run
from evalcore.records.text import find_name, listing
from evalcore.reports.sentences import tuning as sentences
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.scorers.judges.scorers import cases_choose, rubric_named_by
from evalcore.store import Store

_PAIRWISE = "pairwise"
_NAME_CHARS = 100
_USUAL_CRITERIA = (
    "The better answer serves the task better: first of all by being right, then by being helpful "
    "and clear."
)


class TuningRequest(Record):
    """What a user can choose about teaching a judge. Each field may be left open.

    Attributes:
        judge: The judge to teach: "PROVIDER:NAME", a saved model's name, or a function.
        teacher: The model that proposes the guidelines. By default it is the judge.
        rubric: The rubric to start from: its name, a file or the rubric itself.
        criteria: For a pairwise judge, the user's own words to start from.
        labels: Whether to learn from "marks" of single answers, or from "choices" between two.
        rater: Of several pairwise judges that have voted, the name of the one to start from.
    """

    judge: str | Function | None = None
    teacher: str | Function | None = None
    rubric: str | Rubric | None = None
    criteria: str | None = None
    labels: Basis | None = None
    rater: str | None = None


@dataclass(frozen=True)
class Subject:
    """A judge's criteria before it is taught.

    Attributes:
        basis: Whether it marks single answers, or chooses between two.
        criteria: A rubric, the user's own words, or None for a pairwise judge's usual criteria.
        draft_name: The name of the rubric that the draft will be.
        own_judge: The model that has judged the runs in this way, unless it came in a report.
        has_judged: Whether any judge has judged the runs in this way.
        is_main_rubric: Whether the rubric grades the cases that name no rubric of their own.
        notes: What the user should know about this choice.
    """

    basis: Basis
    criteria: str | Rubric | None
    draft_name: str
    own_judge: Model | None
    has_judged: bool
    is_main_rubric: bool = True
    notes: list[str] = field(default_factory=list)

    @property
    def rubric(self) -> Rubric:
        """The criteria as a rubric, which guidelines and examples can be added to."""
        if isinstance(self.criteria, Rubric):
            return self.criteria
        # In a rubric, braces would name a column.
        description = (self.criteria or _USUAL_CRITERIA).replace("{", "\\{")
        criterion = Criterion(name="overall", description=description, weight=1)
        return Rubric(name=_PAIRWISE, criteria=(criterion,))

    def applies_to(self, case: Case) -> bool:
        """Whether a run would grade a case by these criteria. A case can name another rubric."""
        if self.basis == "choices":
            return True
        name = rubric_named_by(case)
        if name == "":
            return self.is_main_rubric
        return name is not None and _is_name_of(name, self.rubric)


def subject_of_marks(
    store: Store,
    inputs: InputResolver,
    runs: Sequence[Run],
    request: TuningRequest,
    cases: Sequence[Case],
) -> Subject:
    """Find the rubric for some labelled `cases`: the named one, or the one that grades most."""
    newest_first = sorted(runs, key=lambda run: int(run.id), reverse=True)
    judged = [run for run in newest_first if run.spec.scoring.rubric]
    by_cell = {
        cell: rubric
        for run in reversed(judged)
        for cell, rubric in run.spec.scoring.case_rubrics.items()
    }
    cells = Counter(cell for cell in map(rubric_named_by, cases) if cell is not None)
    notes = []
    if request.rubric:
        rubric = inputs.rubric(request.rubric)
    else:
        usual_cell = max(cells, key=cells.__getitem__, default="")
        of_cases = by_cell.get(usual_cell) or (usual_cell and inputs.case_rubric(usual_cell))
        rubric = of_cases or _own_rubric(judged) or _default_rubric(store, inputs)
        if not judged and not of_cases:
            notes.append(sentences.default_rubric_note(rubric))
    for run in runs:
        template = rubric_template(rubric, run.dataset.column_names)
        template.require_known(f"The rubric “{rubric.name}”")
        require_context(run.dataset, rubric, [run.spec.model])

    is_named_by_cases = any(_is_name_of(cell, rubric) for cell in cells)
    own_names = {run.spec.scoring.rubric.name for run in judged if run.spec.scoring.rubric}
    if any(run.spec.scoring.judge_unscored or run.spec.scoring.scorers for run in judged):
        notes.append(sentences.JUDGE_ALONE)
    draft_name = _draft_name(inputs, rubric, newest_first[0])
    if draft_name != rubric.name and is_named_by_cases:
        notes.append(sentences.named_by_cases_note(rubric))
    if draft_name == store.documents.settings().rubric:
        notes.append(sentences.workspace_default_note(rubric))
    judges = [run.spec.scoring.judge for run in judged if not run.imported]
    return Subject(
        basis="marks",
        criteria=rubric,
        draft_name=draft_name,
        own_judge=next(iter(judges), None),
        has_judged=bool(judged),
        is_main_rubric=not is_named_by_cases or rubric.name in own_names,
        notes=notes,
    )


def subject_of_choices(
    store: Store, inputs: InputResolver, runs: Sequence[Run], request: TuningRequest
) -> Subject:
    """Find what a pairwise judge goes by: what is named, or what one last went by on these runs."""
    jobs = [job for a, b in combinations(runs, 2) for job in pairwise_jobs(store, a, b)]
    jobs.sort(key=lambda job: int(job.id), reverse=True)
    for wanted in (request.judge, request.rater):
        if isinstance(wanted, str):
            jobs = [job for job in jobs if judges_named(wanted, [job.models[0].label])] or jobs
    record = store.judges.get(jobs[0].models[0].label) if jobs else None
    judged = [run for run in runs if run.spec.scoring.rubric]

    own_judge = None
    if jobs and not jobs[0].imported:
        # The label is the rater's name, which also describes the criteria.
        own_judge = jobs[0].models[0].replace(label=jobs[0].models[0].label.partition(" (")[0])
    elif judged and not judged[0].imported:
        own_judge = judged[0].spec.scoring.judge

    criteria: str | Rubric | None = None
    if request.rubric or request.criteria:
        for run in runs:
            criteria = resolve_judging(
                inputs,
                run.dataset,
                [run.spec.model],
                criteria=request.criteria,
                rubric=request.rubric,
            ).criteria
    elif record:
        criteria = record.criteria
    elif judged:
        criteria = _own_rubric(sorted(judged, key=lambda run: int(run.id), reverse=True))
    notes = [] if jobs else [sentences.NO_PAIRWISE_JUDGE]
    return Subject(
        basis="choices",
        criteria=criteria,
        draft_name=_draft_name(inputs, criteria, runs[-1]),
        own_judge=own_judge,
        has_judged=bool(jobs),
        notes=notes,
    )


def labelled_cases(store: Store, runs: Sequence[Run], labels: Sequence[Label]) -> dict[str, Case]:
    """Return the case of each label by the label's key, where cases can choose their rubric."""
    found = {}
    for run in runs:
        if not cases_choose(run.dataset):
            continue
        own: dict[int, list[Label]] = {}
        for label in labels:
            if label.run_ids[0] == run.id:
                own.setdefault(label.positions[0], []).append(label)
        for case in store.datasets.cases(run.dataset, outputs=False):
            for label in own.get(case.position, ()):
                found[label.key] = case
    return found


def _draft_name(inputs: InputResolver, criteria: str | Rubric | None, run: Run) -> str:
    """Name the draft of a built-in rubric after the dataset too, as all datasets share that rubric."""
    if isinstance(criteria, Rubric) and not find_name(criteria.name, inputs.presets()):
        return criteria.name
    start = criteria.name if isinstance(criteria, Rubric) else _PAIRWISE
    return f"{start}-{run.dataset.name.replace('@', '-')}"[:_NAME_CHARS].strip()


def _own_rubric(newest_first: Sequence[Run]) -> Rubric | None:
    """Return the rubric of some runs. Of several versions, it is that of the newest run."""
    rubrics = [run.spec.scoring.rubric for run in newest_first if run.spec.scoring.rubric]
    names = list(dict.fromkeys(rubric.name for rubric in rubrics))
    if len(names) > 1 and len({rubric.fingerprint for rubric in rubrics}) > 1:
        raise EvalcoreError(
            f"These runs were graded by different rubrics: {listing(names)}. Choose the rubric to "
            "teach, or use the runs of only one."
        )
    return next(iter(rubrics), None)


def _default_rubric(store: Store, inputs: InputResolver) -> Rubric:
    return inputs.rubric(store.documents.settings().rubric or "default")


def _is_name_of(reference: str, rubric: Rubric) -> bool:
    return find_name(reference.partition("@")[0], [rubric.name]) is not None
