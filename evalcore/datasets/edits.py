"""Changing the cases of a dataset."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

from evalcore.datasets.cells import accepted_answers, conversation
from evalcore.records.datasets import Case, Dataset, Sample, outputs_and_samples
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import digest


def edited(
    dataset: Dataset,
    cases: Iterable[Case],
    changed: Mapping[int, Mapping[str, str]],
    added: Sequence[Mapping[str, str]],
    removed: Collection[int],
) -> list[Case]:
    """The cases after an edit. Those that were not touched keep their pairing with older runs."""
    blank = Case("", "", metadata=dict.fromkeys(dataset.metadata, ""))
    kept = [
        _with(dataset, case, changed[case.position]) if case.position in changed else case
        for case in cases
        if case.position not in removed
    ]
    kept += [_with(dataset, blank, cells) for cells in added if any(map(str.strip, cells.values()))]
    ids: set[str] = set()
    for case in kept:
        if case.id in ids:
            raise EvalcoreError(f"Two cases have the id “{case.id}”. Give each its own.")
        ids.add(case.id)
    return [replace(case, position=at) for at, case in enumerate(kept)]


def _with(dataset: Dataset, case: Case, cells: Mapping[str, str]) -> Case:
    own = dataset.columns
    text = cells.get(own.input or "", case.input)
    if own.expected in cells:
        cell = cells[own.expected or ""]
        several = bool(own.several_answers or case.accepted)
        accepted = accepted_answers(cell, bars=True) if several else ()
        case = replace(case, expected=cell if cell.strip() else None, accepted=accepted)
    typed = {
        model: cells[model]
        for model in dataset.outputs
        if cells.get(model) or (model in cells and model in case.outputs)
    }
    recorded = {model: list(case.recorded(model)) for model in dataset.outputs}
    for model, output in typed.items():
        # The cell shows a model's first output, or nothing if it has only errors.
        shown = (at for at, sample in enumerate(recorded[model]) if sample.output is not None)
        at = next(shown, 0)
        recorded[model][at : at + 1] = [Sample(output)]
    outputs, samples = outputs_and_samples(recorded)
    return replace(
        case,
        id=cells.get(own.id or "", case.id).strip() or digest(text, case.expected)[:12],
        input=text,
        messages=conversation(text),
        metadata={name: cells.get(name, old) for name, old in case.metadata.items()},
        outputs=outputs,
        samples=samples,
    )
