"""Finding the examples in rubrics that quote what is deleted, and erasing them with it."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from pydantic_core import to_json

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.tuning.lessons import as_reason
from evalcore.jobs.tuning.plan import tunings
from evalcore.records.datasets import Dataset
from evalcore.records.deletions import QuotingRubrics
from evalcore.records.jobs import Job
from evalcore.records.question_keys import question_of
from evalcore.records.rubrics import GradedExample, Rubric
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.records.votes import Vote
from evalcore.store import Store


@dataclass(frozen=True)
class Quotes:
    """The examples that a deletion erases, and what it tells the user about them."""

    erased: frozenset[GradedExample] = frozenset()
    rubrics: QuotingRubrics | None = None


def find_quotes(
    store: Store,
    *,
    datasets: Sequence[Dataset] = (),
    runs: Sequence[Run] = (),
    jobs: Sequence[Job] = (),
    votes: Sequence[Vote] = (),
) -> Quotes:
    """Find the examples that quote what is to be deleted.

    An example goes with its dataset, unless another dataset has the same question, and with the
    vote whose note it holds. It stays when only a run is deleted, as the run's other copies do.
    """
    run_ids, job_ids = {run.id for run in runs}, {job.id for job in jobs}
    saved = _saved_versions(store)
    by_run = {run.id: _rubrics_of(run) for run in store.runs.all() if run.id not in run_ids}
    other_jobs = [job for job in store.jobs.all() if job.id not in job_ids]
    states = tunings(store).all()
    drafts = {
        job.id: states[job.uid].draft or states[job.uid].base
        for job in other_jobs
        if job.uid in states
    }
    rubrics = [*saved, *drafts.values(), *(each for own in by_run.values() for each in own)]
    for record in store.judges.all().values():
        if isinstance(record.criteria, Rubric):
            rubrics.append(record.criteria)
    rubrics = [rubric for rubric in rubrics if rubric.examples]
    if not rubrics:
        return Quotes()

    # A recorded answer stays in its dataset when its run goes.
    with_own_answers = [run for run in runs if datasets or run.spec.model.source != "recorded"]
    quoting = _quoting(store, rubrics, datasets, with_own_answers)
    erased: set[GradedExample] = set()
    if datasets and quoting:
        erased = quoting - _quoting(store, rubrics, store.datasets.sharing_inputs(datasets), [])
    notes = {(key, as_reason(vote.note)) for vote in votes for key in (vote.a_key, vote.b_key)}
    for example in {example for rubric in rubrics for example in rubric.examples}:
        if example.reason and any((key, example.reason) in notes for key in _answer_keys(example)):
            erased.add(example)

    def names_with(examples: set[GradedExample]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(each.name for each in saved if _has_any([each], examples)))

    found = QuotingRubrics(
        losing=names_with(erased),
        keeping=names_with(quoting - erased),
        runs=tuple(run_id for run_id, own in reversed(by_run.items()) if _has_any(own, erased)),
        jobs=tuple(
            job.id
            for job in reversed(other_jobs)
            if _is_in_spec(job, erased) or (job.id in drafts and _has_any([drafts[job.id]], erased))
        ),
    )
    return Quotes(frozenset(erased), found if found != QuotingRubrics() else None)


def erase_examples(store: Store, examples: Collection[GradedExample]) -> None:
    """Take some examples out of every saved version of a rubric, and of every pairwise judge."""
    if not examples:
        return

    def without(rubric: Rubric) -> Rubric:
        return rubric.replace(examples=tuple(x for x in rubric.examples if x not in examples))

    saved = InputResolver(store, None).saved_rubrics
    for rubric in _saved_versions(store):
        if _has_any([rubric], examples):
            saved.rewrite_version(rubric.name, rubric.version, without(rubric))
    for name, record in store.judges.all().items():
        if isinstance(record.criteria, Rubric) and _has_any([record.criteria], examples):
            # Its votes were cast with the examples, so no later judge may be taken for this one.
            fingerprint = digest(record.fingerprint, record.criteria.fingerprint)
            changed = record.replace(fingerprint=fingerprint, criteria=without(record.criteria))
            store.judges.put(name, changed)


def _quoting(
    store: Store, rubrics: Sequence[Rubric], datasets: Sequence[Dataset], runs: Sequence[Run]
) -> set[GradedExample]:
    """Return the examples whose question is in one of the datasets, or their answer in a run.

    A prompt may have added to a question, and a short answer such as "Yes" may be anybody's. So
    short of an exact question, the rubric must also have been tuned on those cases.
    """
    examples = {example for rubric in rubrics for example in rubric.examples}
    questions = {example.question for example in examples}
    tuned = [(set(rubric.tuned_on), rubric.examples) for rubric in rubrics]
    found: set[GradedExample] = set()
    for dataset in datasets:
        for case in store.datasets.cases(dataset, outputs=False):
            for text in questions & {case.input, case.question.transcript}:
                found |= {example for example in examples if example.question == text}
            question = question_of(case)
            for tuned_on, own in tuned:
                if question in tuned_on and case.input.strip():
                    found |= {example for example in own if case.input in example.question}
    for run in runs:
        cases = store.datasets.cases(run.dataset, outputs=False)
        question_by_case = {case.key: question_of(case) for case in cases}
        for answer in store.votes.first_answers(run):
            for tuned_on, own in tuned:
                if question_by_case[answer.case_key] in tuned_on:
                    found |= {each for each in own if answer.output_key in _answer_keys(each)}
    return found


def _answer_keys(example: GradedExample) -> set[str]:
    return {digest(text) for text in (example.answer, example.other_answer) if text}


def _saved_versions(store: Store) -> list[Rubric]:
    saved = InputResolver(store, None).saved_rubrics
    return [version for name in saved.all() for version in saved.versions(name)]


def _rubrics_of(run: Run) -> list[Rubric]:
    scoring = run.spec.scoring
    return [rubric for rubric in (scoring.rubric, *scoring.case_rubrics.values()) if rubric]


def _has_any(rubrics: Iterable[Rubric], examples: Collection[GradedExample]) -> bool:
    return any(example in examples for rubric in rubrics for example in rubric.examples)


def _is_in_spec(job: Job, examples: Collection[GradedExample]) -> bool:
    spec = to_json(job.spec)
    return any(to_json(each.question) in spec and to_json(each.answer) in spec for each in examples)
