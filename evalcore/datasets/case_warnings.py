"""The warnings about a dataset's cases, such as an empty input or a missing output."""

from collections import Counter
from collections.abc import Collection

from evalcore.records.columns import Columns
from evalcore.records.datasets import Case, Dataset
from evalcore.records.text import count, listing

_NO_OUTPUT = "No output of “{}”"
_EMPTY_OUTPUT = "Empty output of “{}”, scored as an empty answer"


def warnings_for(dataset: Dataset, scored: Collection[str]) -> list[str]:
    """The dataset's warnings, without those about recorded outputs that are not `scored`."""
    irrelevant_starts: tuple[str, ...] = ()
    for model in dataset.outputs:
        if model not in scored:
            irrelevant_starts += (_NO_OUTPUT.format(model), _EMPTY_OUTPUT.format(model))
    return [warning for warning in dataset.warnings if not warning.startswith(irrelevant_starts)]


def case_warnings(cases: list[Case], columns: Columns, models: tuple[str, ...]) -> list[str]:
    """Write a warning for each kind of suspect case, with the first few ids."""
    input_counts = Counter(case.input.strip() for case in cases)
    repeated_inputs = {text for text, times in input_counts.items() if text and times > 1}
    ids_by_problem = {
        "Empty input": [case.id for case in cases if not case.input.strip()],
        "Same input as another case": [
            case.id for case in cases if case.input.strip() in repeated_inputs
        ],
    }
    if columns.expected:
        ids_by_problem["No expected answer"] = [case.id for case in cases if case.expected is None]
    for model in models:
        ids_by_problem[_NO_OUTPUT.format(model)] = [
            case.id for case in cases if model not in case.outputs
        ]
        ids_by_problem[_EMPTY_OUTPUT.format(model)] = [
            case.id for case in cases if model in case.outputs and not case.outputs[model].strip()
        ]
    return [
        f"{problem}: {count(len(ids), 'case')} ({listing(ids, 5)})."
        for problem, ids in ids_by_problem.items()
        if ids
    ]
