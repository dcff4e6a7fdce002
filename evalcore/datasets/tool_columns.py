"""Refusing a dataset in which a case's tools cannot be read, before any call is paid for."""

from collections.abc import Iterator, Sequence

from evalcore.datasets.places import Origin, places_of
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import count, quoted
from evalcore.records.tool_declarations import tools_in_cell


def require_readable_tools(cases: Sequence[Case], origins: Sequence[Origin]) -> None:
    """Check the tools of every case.

    Raises:
        EvalcoreError: A declaration is broken. The message names its row, or else its case.
    """
    broken = [(case, problem) for case in cases if (problem := _problem_in(case))]
    if not broken:
        return
    (case, (column, cause)), *others = broken
    place = places_of(origins, [case.position]) or f"the case {quoted(case.id)}"
    message = f"The tools in {place} cannot be read: {cause}."
    if others:
        places = places_of(origins, [other.position for other, _ in others])
        message += f" The tools in {places or count(len(others), 'more case')} are broken too."
    raise EvalcoreError(
        f"{message} Correct the column {quoted(column)}, or give it another role if it is not to "
        f"be sent ({Hint.NO_TOOLS})."
    )


def _problem_in(case: Case) -> tuple[str, str] | None:
    """The column of a case's first broken declaration, and what is wrong with it."""
    for column, cell in _tool_cells(case):
        try:
            tools_in_cell(cell)
        except ValueError as error:
            return column, str(error)
    return None


def _tool_cells(case: Case) -> Iterator[tuple[str, str]]:
    """The case's own cells of tools, and those that belong to its recorded answers."""
    for column in case.parts.tools:
        yield column, case.metadata.get(column, "")
        for samples in case.samples.values():
            for sample in samples:
                yield column, dict(sample.columns).get(column, "")
