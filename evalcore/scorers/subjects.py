"""What a correction is about: one answer to one question, measured in one way.

Two scores have the same subject when a person's correction of one holds for the other. The model,
the case's id, the dataset's version, the version of a rule and the judge's model are no part of it.
"""

from evalcore.records.columns import ID_ROLES
from evalcore.records.corrections import original_grades
from evalcore.records.datasets import Case, Dataset
from evalcore.records.questions import is_context, prompt_columns
from evalcore.records.results import CHECKS, JUDGE, PYTHON, Result
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.text import digest
from evalcore.records.tool_declarations import readable_tools
from evalcore.scorers.judges.rubric import rubric_template
from evalcore.scorers.judges.scorers import rubric_named_by


def subjects_of(run: Run, case: Case, result: Result) -> dict[str, str]:
    """A hash of the subject of each of a result's scores and criteria, by the score's name."""
    scoring, answer = run.spec.scoring, result.answer
    with_own_columns = case.with_columns(answer.columns)
    whole_answer = _answer_key(run, with_own_columns, result)
    subjects = {}
    for spec in scoring.scorers:
        answer_key = whole_answer
        if spec.kind not in (CHECKS, PYTHON):
            # A rule never reads the context that a model retrieved for itself.
            without_own_columns = case.with_columns(dict.fromkeys(run.dataset.answer_columns, ""))
            answer_key = _answer_key(run, without_own_columns, result)
        subjects[spec.name] = digest(answer_key, _scorer_key(spec, with_own_columns, result))
    for file_score in scoring.file_scores:
        subjects[file_score.name] = digest(whole_answer, file_score.fingerprint)
    for file_score in scoring.retrieval_scores:
        ids = [
            with_own_columns.metadata.get(name) for name in run.dataset.columns.names_of(*ID_ROLES)
        ]
        subjects[file_score.name] = digest(subjects[file_score.name], *ids)
    if JUDGE in result.scores and (rubric := rubric_of(scoring, with_own_columns)):
        for name, key in _rubric_keys(run, rubric, with_own_columns).items():
            subjects[name] = digest(whole_answer, key)
    return {name: subjects[name] for name in original_grades(result) if name in subjects}


def rubric_of(scoring: Scoring, case: Case) -> Rubric | None:
    """The rubric by which a case was judged: the one that it names, or else the run's."""
    return scoring.case_rubrics.get(rubric_named_by(case) or "", scoring.rubric)


def _answer_key(run: Run, case: Case, result: Result) -> str:
    """A hash of the question with its context and tools, the expected answer and the output."""
    question = case.question
    parts = [case.identity_without_background, question.system, repr(case.answers)]
    parts.append(repr(case.right_letters))
    if question.tools:
        parts.append(readable_tools(question.tools))
    context_columns = {*case.parts.context, *filter(is_context, case.metadata)}
    parts += sorted(filter(None, (case.metadata.get(column) for column in context_columns)))
    if run.has_text:
        return digest(*parts, result.answer.output)
    # Without its text, an answer is known only by its place in the file and the scores there.
    grades = original_grades(result).values()
    cells = [score.extracted for score in grades if score.source == "file"]
    return digest(*parts, run.spec.model.name, case.id, str(result.repeat), *cells)


def _scorer_key(spec: ScorerSpec, case: Case, result: Result) -> str:
    """A hash of a scorer's settings, and of all that it reads beside the answer and its question."""
    options = sorted(item for item in spec.options.items() if item[0] != "source")
    reads: object = None
    if spec.kind == PYTHON:
        reads = sorted(case.metadata.items())
    elif spec.kind == CHECKS:
        settings = sorted(item for item in case.metadata.items() if item[0].startswith("__"))
        reads = (case.checks, settings)
    elif spec.kind == "keywords":
        reads = case.column("keywords")
    elif spec.kind == "latency":
        reads = result.answer.latency_ms
    elif spec.kind == "cost":
        reads = result.answer.cost_usd
    return digest(spec.kind, repr(options), repr(reads))


def _rubric_keys(run: Run, rubric: Rubric, case: Case) -> dict[str, str]:
    """A hash for the overall score, and one for each criterion that leaves out the others."""
    # A judge sees the prompt, and so any further column that the model's template puts in it.
    asked = _template_cells(run, case)
    keys = {JUDGE: digest(rubric.fingerprint, *asked, *_named_cells(run.dataset, rubric, case))}
    for criterion in rubric.criteria:
        wording = criterion.model_dump_json(
            exclude={"weight", "critical", *criterion.unused_fields}
        )
        cells = _named_cells(run.dataset, rubric.replace(criteria=(criterion,)), case)
        keys[f"{JUDGE}.{criterion.name}"] = digest(rubric.description, wording, *asked, *cells)
    return keys


def _named_cells(dataset: Dataset, rubric: Rubric, case: Case) -> list[str]:
    columns = rubric_template(rubric, dataset.column_names).columns
    return [dataset.cell(case, column) for column in columns]


def _template_cells(run: Run, case: Case) -> list[str]:
    """The cells that a model's prompt template adds to the question."""
    if not run.spec.model.prompt:
        return []
    return [
        case.metadata[column]
        for column in sorted(prompt_columns(run.spec.model, run.dataset))
        if column in case.metadata and column not in case.parts.columns and not is_context(column)
    ]
