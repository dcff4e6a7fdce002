"""Giving cases the roles of their columns, and telling apart those that share an input."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from evalcore.datasets.option_notation import settle_notation
from evalcore.datasets.places import Origin
from evalcore.datasets.tool_columns import require_readable_tools
from evalcore.records.columns import Columns
from evalcore.records.datasets import Case
from evalcore.records.text import digest
from evalcore.records.whole_question import part_columns


def complete_cases(
    file: str, cases: list[Case], columns: Columns, origins: Sequence[Origin] = ()
) -> tuple[list[Case], Columns]:
    """Settle how a file names the right option, and make an id for each case that has none.

    Raises:
        DoubtError: The expected answers can name the options in more than one way.
        EvalcoreError: A case's tools cannot be read.
    """
    notation = settle_notation(file, _with_roles(cases, columns), columns)
    columns = columns.replace(expected_as=notation)
    occurrences: Counter[str] = Counter()
    completed = []
    for case in with_parts(cases, columns, origins):
        if not case.id:
            case_id = content_id(case.identity, case.expected)
            occurrences[case_id] += 1
            if occurrences[case_id] > 1:
                case_id += f"-{occurrences[case_id]}"
            case = replace(case, id=case_id)
        completed.append(case)
    return completed, columns


def content_id(identity: str, expected: str | None) -> str:
    """Make an id for a case that has none. It stays the same when rows are moved or added."""
    return digest(identity, expected)[:12]


def with_parts(cases: list[Case], columns: Columns, origins: Sequence[Origin] = ()) -> list[Case]:
    """Give cases their dataset's roles, and mark those that only their background tells apart.

    A mark is never taken away, so that a case still pairs in a dataset made of a few failures.

    Raises:
        EvalcoreError: A case's tools cannot be read.
    """
    cases = _with_roles(cases, columns)
    require_readable_tools(cases, origins)
    if not cases or not (cases[0].parts.context or cases[0].parts.system or cases[0].parts.tools):
        return cases
    by_question: dict[str, list[Case]] = defaultdict(list)
    for case in cases:
        by_question[case.identity_without_background].append(case)
    shared = {question for question, same in by_question.items() if _backgrounds_differ(same)}
    if not shared:
        return cases
    return [
        replace(case, shares_input=True) if case.identity_without_background in shared else case
        for case in cases
    ]


def _with_roles(cases: list[Case], columns: Columns) -> list[Case]:
    if not cases:
        return cases
    parts = part_columns(columns, cases[0].metadata)
    return [case if case.parts == parts else replace(case, parts=parts) for case in cases]


def _backgrounds_differ(cases: Sequence[Case]) -> bool:
    if len(cases) == 1:
        return False
    first = cases[0].question.background
    return any(case.question.background != first for case in cases[1:])
