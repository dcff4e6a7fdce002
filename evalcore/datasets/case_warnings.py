"""The warnings about a dataset's cases, such as an empty input or a missing output."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from evalcore.datasets.expected_calls import (
    UnreadableCallError,
    comparable_name,
    expected_calls,
    tool_names,
)
from evalcore.datasets.places import Origin, places_of
from evalcore.records.columns import Columns
from evalcore.records.datasets import Case, Dataset
from evalcore.records.text import count, listing

_NO_OUTPUT = "No output of “{}”"
_EMPTY_OUTPUT = "Empty output of “{}”, scored as an empty answer"


class _Problem(NamedTuple):
    """The cases that are suspect in one way, and the model whose answers it concerns, if any."""

    title: str
    cases: list[Case]
    model: str = ""


def warnings_for(dataset: Dataset, scored: Collection[str]) -> list[str]:
    """The dataset's warnings, without those about recorded outputs that are not `scored`."""
    irrelevant_starts: tuple[str, ...] = ()
    for model in dataset.outputs:
        if model not in scored:
            irrelevant_starts += (_NO_OUTPUT.format(model), _EMPTY_OUTPUT.format(model))
    return [warning for warning in dataset.warnings if not warning.startswith(irrelevant_starts)]


def case_warnings(
    cases: list[Case],
    columns: Columns,
    models: tuple[str, ...],
    origins: Sequence[Origin],
    *,
    expects_calls: bool = False,
) -> list[str]:
    """Write a warning for each kind of suspect case, which says where the first few are.

    Without `origins`, the cases are named only by their ids.
    """
    blank = [case for case in cases if not case.input.strip() and case.question.is_blank]
    questions = [case.identity.strip() for case in cases]
    repeated = {text for text, times in Counter(questions).items() if text and times > 1}
    problems = [
        _Problem("Empty input", blank),
        _Problem(
            "Same input as another case",
            [case for case, text in zip(cases, questions, strict=True) if text in repeated],
        ),
    ]
    if expects_calls:
        problems += _call_problems(cases)
    elif columns.expected:
        problems.append(
            _Problem("No expected answer", [case for case in cases if case.expected is None])
        )
    for model in models:
        asked = cases
        if columns.has_pairs:  # Its models take turns, so most cases were never put to this one.
            asked = [case for case in cases if model in case.outputs or model in case.samples]
        missing = [case for case in asked if model not in case.outputs]
        empty = [case for case in asked if _has_empty_output(case, model)]
        problems.append(_Problem(_NO_OUTPUT.format(model), missing, model))
        title = _EMPTY_OUTPUT.format(model)
        if expects_calls:
            title += " (an output of [] stands for no call)"
        problems.append(_Problem(title, empty, model))
    return [_sentence(problem, columns, origins) for problem in problems if problem.cases]


def _call_problems(cases: list[Case]) -> list[_Problem]:
    """Find the expected calls that are blank or unreadable, or that no model could make."""
    blank = _Problem("No expected answer, so not scored (write [] to expect no call)", [])
    not_offered = _Problem("Expected call of a tool that the case does not offer", [])
    unreadable: dict[str, list[Case]] = {}
    for case in cases:
        offered = tool_names(case)
        try:
            calls = [call for cell in case.answers for call in expected_calls(cell, offered) or ()]
        except UnreadableCallError as error:
            title = f"Expected call that cannot be read and is not scored, because {error}"
            unreadable.setdefault(title, []).append(case)
            continue
        needed = {comparable_name(call["name"]) for call in calls}
        if not case.answers:
            blank.cases.append(case)
        elif offered and not needed <= set(map(comparable_name, offered)):
            not_offered.cases.append(case)
    return [blank, *(_Problem(title, found) for title, found in unreadable.items()), not_offered]


def _has_empty_output(case: Case, model: str) -> bool:
    """Whether any repeat is empty. A file that has only scores has no text to be missed."""
    if model not in case.samples:
        return model in case.outputs and not case.outputs[model].strip()
    return any(
        sample.has_text and sample.output is not None and not sample.output.strip()
        for sample in case.samples[model]
    )


def _sentence(problem: _Problem, columns: Columns, origins: Sequence[Origin]) -> str:
    sentence = f"{problem.title}: {count(len(problem.cases), 'case')}"
    places = places_of(origins, (case.position for case in problem.cases), problem.model)
    if columns.id or not places:
        sentence += f" ({listing((case.id for case in problem.cases), 5)})"
    return f"{sentence}, in {places}." if places else f"{sentence}."
