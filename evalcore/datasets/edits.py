"""Changing the cases of a dataset."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from evalcore.datasets.case_identity import content_id, with_parts
from evalcore.datasets.cells import accepted_answers
from evalcore.datasets.expected_answers import separator_of
from evalcore.datasets.expected_calls import is_about_calls
from evalcore.records.conversations import conversation
from evalcore.records.datasets import Case, Dataset, Recorded, Sample, outputs_and_samples
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import count


@dataclass
class Edits:
    """Changes to one version of a dataset. Cases are named by position, and cells by column.

    Attributes:
        changed: For each case to change, the new text of some of its cells.
        added: The cells of each case to add at the end.
        removed: The cases to leave out.
    """

    changed: dict[int, dict[str, str]] = field(default_factory=dict)
    added: list[dict[str, str]] = field(default_factory=list)
    removed: set[int] = field(default_factory=set)

    def __bool__(self) -> bool:
        return bool(self.changed or self.added or self.removed)

    @property
    def summary(self) -> str:
        """The counts in words, as in "2 cases edited, 1 added and 0 removed"."""
        return (
            f"{count(len(self.changed), 'case')} edited, {len(self.added):,} added and "
            f"{len(self.removed):,} removed"
        )


def cells_of(dataset: Dataset, case: Case) -> dict[str, str]:
    """Return the text of a case under each column that can be edited."""
    return {column: dataset.cell(case, column) for column in dataset.editable_columns}


def apply_edits(dataset: Dataset, cases: Iterable[Case], edits: Edits) -> list[Case]:
    """Return the cases after an edit. Those that were not touched still pair with older runs."""
    edited = []
    for case in cases:
        if case.position in edits.removed:
            continue
        if case.position in edits.changed:
            case = _with_cells(dataset, case, edits.changed[case.position])
        edited.append(case)
    blank = Case(id="", input="", metadata=dict.fromkeys(dataset.metadata, ""))
    for cells in edits.added:
        if any(cell.strip() for cell in cells.values()):
            edited.append(_with_cells(dataset, blank, cells))
    edited = [
        case if case.id else replace(case, id=content_id(case.identity, case.expected))
        for case in with_parts(edited, dataset.columns)
    ]
    ids: set[str] = set()
    for case in edited:
        if case.id in ids:
            raise EvalcoreError(f"Two cases have the id “{case.id}”. Give each its own.")
        ids.add(case.id)
    return [replace(case, position=position) for position, case in enumerate(edited)]


def _with_cells(dataset: Dataset, case: Case, cells: Mapping[str, str]) -> Case:
    """Put new text into some of a case's cells, which are named by their columns."""
    columns = dataset.columns
    text = cells.get(columns.input or "", case.input)
    cell = cells.get(columns.expected or "", case.expected or "")
    if cell != (case.expected or ""):
        # Other spellings of one answer, as a spreadsheet's number has, do not make its cell a list.
        lists_several = columns.several_answers or (
            case.accepted and case.expected not in case.accepted
        )
        if dataset.expects_calls and is_about_calls(cell):
            lists_several = False
        separator = separator_of(columns.expected or "", [cell])
        accepted = accepted_answers(cell, separator) if lists_several else ()
        case = replace(case, expected=cell if cell.strip() else None, accepted=accepted)
    outputs, samples = outputs_and_samples(_edited_samples(dataset, case, cells))
    metadata = {name: cells.get(name, old) for name, old in case.metadata.items()}
    if outputs != case.outputs:
        # A choice was made between the old answers, unless this edit makes a new one.
        for name in columns.names_of("choice"):
            if name in metadata and metadata[name] == case.metadata[name]:
                metadata[name] = ""
    return replace(
        case,
        id=cells.get(columns.id or "", case.id).strip(),
        input=text,
        messages=conversation(text),
        metadata=metadata,
        outputs=outputs,
        samples=samples,
    )


def _edited_samples(dataset: Dataset, case: Case, cells: Mapping[str, str]) -> Recorded:
    """Replace the sample that each edited cell showed, which is its model's first output.

    The new answer keeps only the old one's own columns, such as its context. Scores, grades,
    latency and cost were those of the old text. A cell that is as it was shown changes nothing.
    """
    # The case's own order of models says which is side A of a choice, so it comes first.
    models = dict.fromkeys([*case.outputs, *case.samples, *dataset.outputs])
    recorded = {model: list(case.recorded(model)) for model in models}
    for model, samples in recorded.items():
        if model not in cells or cells[model] == case.outputs.get(model, ""):
            continue
        if samples:
            shown = _shown_index(samples)
            samples[shown] = Sample(cells[model], columns=samples[shown].columns)
        else:
            samples.append(Sample(cells[model]))
    return recorded


def _shown_index(samples: list[Sample]) -> int:
    """The index of the first sample that has an output, or 0 if all are errors."""
    for index, sample in enumerate(samples):
        if sample.output is not None:
            return index
    return 0
