"""Rebuilding datasets from the cases and answers in a JSON report."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.datasets.builder import describe
from evalcore.records.datasets import Case, Dataset, Recorded, Sample, outputs_and_samples
from evalcore.reports.documents import GradedVersion, ReportDocument, ResultDocument, RunDocument
from evalcore.store import Store


def import_dataset(store: Store, runs: Sequence[RunDocument]) -> Dataset:
    """The dataset of some runs: the workspace's own if it has it, or else one made from them."""
    theirs = runs[0].dataset
    for ours in store.datasets.all():
        if (ours.name, ours.fingerprint) == (theirs.name, theirs.fingerprint):
            return ours
    documents = {each.position: each for each in (*runs[0].results, *runs[0].cases_without_result)}
    recorded: list[Recorded] = [{} for _ in range(theirs.size)]
    by_model = {
        run.settings.model.name: run for run in runs if run.settings.model.source == "recorded"
    }
    answers = [(model, result) for model, run in by_model.items() for result in run.results]
    answers.sort(key=lambda answer: answer[1].in_file.side if answer[1].in_file else 0)
    for model, result in answers:
        sample = _sample(result, has_text=model not in theirs.without_text)
        recorded[result.position].setdefault(model, []).append(sample)
    blank_metadata = dict.fromkeys(theirs.metadata, "")
    cases = []
    for position, attempts in enumerate(recorded):
        case = documents[position].case()
        outputs, samples = outputs_and_samples(attempts)
        metadata = blank_metadata | case.metadata
        cases.append(replace(case, metadata=metadata, outputs=outputs, samples=samples))
    draft = describe(
        theirs.name, cases, theirs.columns, ["From a report."], [], theirs.outputs, theirs.tool
    )
    return store.datasets.add(draft.dataset, draft.cases)


def _sample(result: ResultDocument, *, has_text: bool) -> Sample:
    """The recorded answer behind a result."""
    in_file = result.in_file
    return Sample(
        output=result.output,
        error=result.error,
        columns=tuple(result.columns.items()),
        scores=tuple(in_file.scores.items()) if in_file else (),
        grades=tuple(in_file.grades.items()) if in_file else (),
        latency_ms=result.latency_ms,
        cost_usd=result.cost_usd,
        input_tokens=result.input_tokens,
        output_tokens=result.output_tokens,
        has_text=has_text,
    )


def missing_graded_versions(
    store: Store, document: ReportDocument
) -> list[tuple[Dataset, Sequence[Case]]]:
    """Rebuild the versions that came for their votes, unless the workspace has all the datasets."""
    ours = {(dataset.name, dataset.fingerprint) for dataset in store.datasets.all()}
    theirs = [run.dataset for run in document.runs]
    theirs += [version.dataset for version in document.graded_versions]
    if ours.issuperset((dataset.name, dataset.fingerprint) for dataset in theirs):
        return []
    return [_rebuilt_version(version) for version in document.graded_versions if version.cases]


def _rebuilt_version(version: GradedVersion) -> tuple[Dataset, Sequence[Case]]:
    """Make a dataset of the cases and the answers that a report has of a version."""
    theirs = version.dataset
    blank_metadata = dict.fromkeys(theirs.metadata, "")
    cases = []
    for position, document in enumerate(version.cases):
        recorded: dict[str, list[Sample]] = {}
        for answer in document.answers:
            sample = Sample(
                output=answer.output,
                scores=tuple(answer.scores.items()),
                grades=tuple(answer.grades.items()),
                has_text=answer.model not in theirs.without_text,
            )
            recorded.setdefault(answer.model, []).append(sample)
        outputs, samples = outputs_and_samples(recorded)
        metadata = blank_metadata | document.metadata
        case = replace(document.case(), position=position, metadata=metadata)
        cases.append(replace(case, outputs=outputs, samples=samples))
    notes = ["From a report, which had it only for the grades and choices on its runs' answers."]
    draft = describe(theirs.name, cases, theirs.columns, notes, [], theirs.outputs, theirs.tool)
    return draft.dataset, draft.cases
