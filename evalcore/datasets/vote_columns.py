"""Guessing what the columns of a file of votes are for, and who a row's rater is."""

import re
from collections.abc import Sequence

from evalcore.datasets.choices import is_judge_column, is_person_column, looks_like_choices
from evalcore.datasets.table import Table
from evalcore.records.text import fold
from evalcore.records.votes import VoteColumns

_USUAL_VOTE_COLUMNS = ("human", "vote", "winner", "preference", "label", "choice")
_PEOPLES_NAMES = re.compile(r"(annotator|reviewer|labell?er|worker)(id|name)?")
_MODELS_NAMES = re.compile(r"(judge|evaluator|grader)(model|llm)(id|name)?")
_ANY_RATERS_NAMES = re.compile(r"(rater|judge|evaluator|grader|voter)(id|name)?")
_MODEL_NAME = re.compile(r"[a-z][\w.-]*[:/]\S+|[a-z]+(?:-[a-z]+)*-v?\d+\.\d\S*|\S+-(?:v\d+|latest)")
"""A name with a provider or a version, as in "acme:large", "grok-4.1" and "grader-v2"."""


def with_guesses(table: Table, chosen: VoteColumns) -> VoteColumns:
    """Fill in the columns that the user has not named, where their names leave no doubt."""
    if not any([chosen.model_a, chosen.model_b, chosen.output_a, chosen.output_b]):
        model_a, model_b = _sides(table, "model")
        output_a, output_b = _sides(table, "(output|response|answer)")
        chosen = chosen.replace(
            model_a=model_a, model_b=model_b, output_a=output_a, output_b=output_b
        )
    if not chosen.humans and not chosen.judges:
        names = [name for name in table.columns if fold(name) in _USUAL_VOTE_COLUMNS]
        names = names or [name for name in table.columns if _holds_a_raters_votes(table, name)]
        judges = [name for name in names if is_judge_column(name)]
        chosen = chosen.replace(
            humans=tuple(name for name in names if name not in judges), judges=tuple(judges)
        )
    vote_columns = [table.find(name) for name in (*chosen.humans, *chosen.judges)]
    if chosen.rater is None and len(vote_columns) == 1:
        others = [name for name in table.columns if name not in vote_columns]
        chosen = chosen.replace(rater=_rater_column(table, others))
    return chosen


def _sides(table: Table, stem: str) -> tuple[str | None, str | None]:
    """Find two columns such as "model_a" and "model_b", or "model_1" and "model_2"."""
    a, b = (
        next((name for name in table.columns if re.fullmatch(stem + side, fold(name))), None)
        for side in ("[a1]", "[b2]")
    )
    return (a, b) if a and b else (None, None)


def _holds_a_raters_votes(table: Table, name: str) -> bool:
    is_named_for_a_rater = is_person_column(name) or is_judge_column(name)
    return is_named_for_a_rater and looks_like_choices(table.values(name), [])


def _rater_column(table: Table, candidates: Sequence[str]) -> str | None:
    for name in candidates:
        cells = table.values(name)
        # Raters may be numbered 1 and 2, but a column of A and B is one more rater's votes.
        is_numbered = all(cell.strip().isdigit() for cell in cells)
        if names_raters(name) and (is_numbered or not looks_like_choices(cells, [])):
            return name
    return None


def names_raters(column: str) -> bool:
    """Return whether a column's name says that each cell names its row's rater."""
    patterns = (_PEOPLES_NAMES, _MODELS_NAMES, _ANY_RATERS_NAMES)
    return any(pattern.fullmatch(fold(column)) for pattern in patterns)


def names_a_judge(column: str, cell: str) -> bool:
    """Return whether a cell in a column of raters names a model, and not a person."""
    name = cell.strip().casefold()
    if not name or is_person_column(name):
        return False
    if _MODELS_NAMES.fullmatch(fold(column)):
        return True
    if _PEOPLES_NAMES.fullmatch(fold(column)) and name.replace(" ", "").isalpha():
        return False  # A reviewer may well be called Claude.
    if re.fullmatch(r"judge[\W_]*\d+", name) or "@" in name:
        return False
    return is_judge_column(name) or bool(_MODEL_NAME.fullmatch(name))
