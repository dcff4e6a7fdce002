"""Guessing what each column is for."""

from evalcore.datasets import header_names
from evalcore.datasets.table import Table
from evalcore.records.datasets import Columns
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import fold, listing

_SAMPLE = 200


def guess_columns(table: Table, chosen: Columns) -> Columns:
    """Fill in what the user did not choose. In the result, an empty name means none."""
    free = [c for c in table.columns if not c.startswith(("__", header_names.RESULT_PREFIX))]

    def take(column: str | None) -> str | None:
        found = table.find(column) if column else column
        if found in free:
            free.remove(found)
        return found

    def role(given: str | None, usual: list[str]) -> str:
        return given if given is not None else take(header_names.first_match(free, usual)) or ""

    given = [take(name) for name in (chosen.input, chosen.expected, chosen.id, chosen.model)]
    outputs = [take(name) or "" for name in chosen.outputs or ()]
    input_, id_ = role(given[0], header_names.INPUT), role(given[2], header_names.ID)
    numbered = [c for c in free if header_names.NUMBERED_EXPECTED.fullmatch(fold(c))]
    if (
        given[1] is None
        and numbered
        and not header_names.first_match(free, ["expected", "reference"])
    ):
        given[1] = take(numbered[0])
    expected = role(given[1], header_names.EXPECTED)
    if not input_:
        input_ = take(_only_candidate(table, free)) or ""
    guessed = [c for c in free if header_names.is_output(c)]
    outputs = outputs if chosen.outputs is not None else guessed
    model = given[3]
    if model is None:
        model = (
            take(header_names.first_match(free, header_names.MODEL[:3]))
            if len(outputs) == 1
            else ""
        )
        model = model or (_repeats_cases(table, free, id_ or input_) if len(outputs) == 1 else "")
    if chosen.outputs is None and not outputs:
        outputs = _answer_like(table, [c for c in free if c not in numbered], expected)
    if model and id_ and chosen.id is None and _numbers_rows(table, id_, input_):
        id_ = ""
    several = chosen.several_answers
    if several is None:
        several = fold(expected) in header_names.SEVERAL_EXPECTED or expected in table.list_columns
    if model and len(outputs) != 1:
        raise EvalcoreError(f"With models named in “{model}”, choose exactly one output column.")
    if input_ == expected or input_ in outputs:
        raise EvalcoreError(f"The column “{input_}” cannot be both the input and an answer.")
    return Columns(
        input=input_,
        expected=expected,
        id=id_,
        outputs=tuple(dict.fromkeys(outputs)),
        model=model,
        several_answers=several,
    )


def _only_candidate(table: Table, free: list[str]) -> str:
    left = [c for c in free if not header_names.is_output(c)]
    if len(left) != 1:
        raise EvalcoreError(
            f"{table.name} has no column with a usual name for the input, such as “input”, "
            f"“prompt” or “question”. Choose one of {listing(table.columns)} ({Hint.INPUT})."
        )
    return left[0]


def _numbers_rows(table: Table, id_column: str, input_column: str) -> bool:
    """In the long layout, an id that never repeats while the inputs do is the row's, not the case's."""
    ids, inputs = (len(set(table.values(column))) for column in (id_column, input_column))
    return ids == len(table.rows) >= 2 * inputs


def doubts(table: Table, chosen: Columns, guessed: Columns) -> list[str]:
    """A warning for each guess that had a likely rival."""
    found = []
    for given, taken, usual, role, advice in (
        (
            chosen.input,
            guessed.input,
            header_names.INPUT[:5],
            "input",
            f"choose the column ({Hint.INPUT}), or name both in the prompt ({Hint.PROMPT})",
        ),
        (
            chosen.expected,
            guessed.expected,
            header_names.EXPECTED[:-3],
            "expected answer",
            f"choose the column ({Hint.EXPECTED})",
        ),
    ):
        used = (guessed.input, guessed.expected, *(chosen.outputs or ()))
        rivals = [c for c in table.columns if fold(c) in usual and c not in used]
        rivals = [column for column in rivals if not column.startswith("__")]
        if given is None and taken and rivals:
            found.append(
                f"Took “{taken}” as the {role}, and not {listing(rivals)}. To change that, {advice}."
            )
    return found


def _repeats_cases(table: Table, free: list[str], case_column: str) -> str:
    """A column such as "system" names models only if cases come back under several values."""
    column = header_names.first_match(free, header_names.MODEL)
    if column is None:
        return ""
    cases = table.values(case_column)
    return column if len({*zip(cases, table.values(column), strict=True)}) > len({*cases}) else ""


def _answer_like(table: Table, free: list[str], expected: str) -> list[str]:
    """Columns named after their models: varied prose, or cells that often equal the expected."""
    wanted = (
        [cell.strip().casefold() for cell in table.values(expected, _SAMPLE)] if expected else []
    )
    found = []
    for column in free:
        cells = [cell.strip().casefold() for cell in table.values(column, _SAMPLE)]
        varied = len(set(cells)) > len(cells) * 0.6
        prose = varied and sum(" " in cell and len(cell) > 15 for cell in cells) > len(cells) / 2
        right = sum(a == b != "" for a, b in zip(cells, wanted, strict=False)) > len(cells) / 10
        if (prose or right) and fold(column) not in header_names.NEVER_OUTPUT:
            found.append(column)
    return found if len(found) > 1 else []
