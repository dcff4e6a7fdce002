"""Settling the scale of each score and grade that a file gives its answers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import Literal

from evalcore.datasets.places import Origin, places_of
from evalcore.datasets.scores.cells import FAILED_JUDGE, Number, is_grading_word, read_cell
from evalcore.datasets.scores.columns import ScoreCells
from evalcore.datasets.scores.proposal import OutsideScaleError, propose_scale
from evalcore.records.columns import EVERY_SCORE, Columns
from evalcore.records.datasets import Case
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.scales import Scale, ScaleChoice
from evalcore.records.text import count, digest, find_name, listing, quoted

_READABLE_SHARE = 0.9
_LARGEST_USUAL_SCORE = 100

ScoreRole = Literal["score", "grade"]


def looks_like_scores(cells: Iterable[str]) -> bool:
    """Whether a column could hold scores, going by its cells alone.

    Nearly all of the filled cells must be small numbers or grading words. A few others are
    allowed, so that a slip is reported and does not hide the column.
    """
    filled = readable = 0
    for cell, times in Counter(cells).items():
        content = read_cell(cell)
        if content is None:
            continue
        filled += times
        if isinstance(content, Number):
            if content.out_of or abs(content.value) <= _LARGEST_USUAL_SCORE:
                readable += times
        elif is_grading_word(content):
            readable += times
    has_one_slip = filled >= 5 and readable == filled - 1
    return filled > 0 and (has_one_slip or readable >= filled * _READABLE_SHARE)


@dataclass
class SettledScales:
    """The scales of a dataset.

    Attributes:
        columns: The dataset's columns with every scale written out, so that a copy keeps them.
        scores: The scale of each score. The first is the main one.
        grades: The scale of each column of people's grades.
        warnings: A sentence for each score or grade that is left out.
    """

    columns: Columns
    scores: dict[str, Scale] = field(default_factory=dict)
    grades: dict[str, Scale] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def added_to(self, fingerprint: str) -> str:
        """A dataset's fingerprint with its scales. One without scales keeps its fingerprint."""
        scales = [*self.scores.items(), *self.grades.items()]
        if not scales:
            return fingerprint
        return digest(fingerprint, *(f"{name} {scale.model_dump_json()}" for name, scale in scales))


def settle_scales(
    file: str,
    cases: Sequence[Case],
    columns: Columns,
    *,
    is_export: bool = False,
    origins: Sequence[Origin] = (),
) -> SettledScales:
    """Give each score and each grade one scale, across all models.

    A score that the verdict does not rest on is left out, with a warning, if its scale is unclear.
    It rests on the first score in a tool's export, and in a file without expected answers.

    Raises:
        DoubtError: If the range or the direction of the main score could be one of several.
        EvalcoreError: If the main score has an unreadable cell, or if any value is outside a scale
            that the user chose.
    """
    scores = _gather(file, cases, columns, "score", origins)
    grades = _gather(file, cases, columns, "grade", origins)
    _require_known_names(columns, [*scores, *grades])
    for cells in [*scores, *grades] if is_export else grades:
        cells.yes_is_usually_good = True
    settled = SettledScales(columns)
    for index, cells in enumerate(scores):
        is_first = index == 0
        is_needed = is_first and (is_export or not columns.expected)
        if scale := _settle(
            cells, columns, settled.warnings, is_first=is_first, is_needed=is_needed
        ):
            settled.scores[cells.name] = scale
    for index, cells in enumerate(grades):
        is_first = index == 0 and not scores
        if scale := _settle(cells, columns, settled.warnings, is_first=is_first, is_needed=False):
            settled.grades[cells.name] = scale
    if EVERY_SCORE in columns.scales and not scores and not grades:
        settled.warnings.append(
            f"A scale or a passing mark was chosen, but no column is read as a score ({Hint.SCORE})."
        )
    choices = {name: scale.as_choice() for name, scale in (settled.grades | settled.scores).items()}
    settled.columns = columns.replace(scales=choices)
    return settled


def _gather(
    file: str, cases: Sequence[Case], columns: Columns, role: ScoreRole, origins: Sequence[Origin]
) -> list[ScoreCells]:
    """Collect the filled cells of each score, in the order of the columns' roles."""
    by_name: dict[str, ScoreCells] = {}
    for column in columns.having(role):
        name = columns.name_of(column)
        by_name.setdefault(name, ScoreCells(file, name, [])).headers.append(column)
    for case in cases:
        for model, samples in case.samples.items():
            for sample in samples:
                for name, cell in sample.scores if role == "score" else sample.grades:
                    if read_cell(cell) is None:
                        continue
                    if name not in by_name:
                        by_name[name] = ScoreCells(file, name, [name])
                    cells = by_name[name]
                    label = cells.first_case.get(cell) or _label(case, model, columns, origins)
                    cells.add(label, model, cell)
    return [cells for cells in by_name.values() if cells.first_case]


def _label(case: Case, model: str, columns: Columns, origins: Sequence[Origin]) -> str:
    """What a message calls a case: the id that the file gave it, or else its number and its row."""
    place = "" if columns.id else places_of(origins, [case.position], model)
    return f"{case.position + 1} ({place})" if place else case.id


def _require_known_names(columns: Columns, scores: list[ScoreCells]) -> None:
    """Refuse a direction for a score that does not exist, since a misspelling flips the winner."""
    known = [name for cells in scores for name in (cells.name, *cells.headers)]
    known += [name for column in columns.roles for name in (column, columns.name_of(column))]
    for name, choice in columns.scales.items():
        if name != EVERY_SCORE and choice.high is None and not find_name(name, set(known)):
            names = listing(cells.name for cells in scores) or "none"
            raise EvalcoreError(
                f"There is no score {quoted(name)}. The file's scores are {names} ({Hint.SCORE})."
            )


def _own_choice(cells: ScoreCells, columns: Columns) -> ScaleChoice:
    """What was chosen for one score, under its name or that of one of its columns."""
    own = ScaleChoice()
    for name, choice in columns.scales.items():
        if name != EVERY_SCORE and find_name(name, {cells.name, *cells.headers}):
            own = own.updated(choice)
    return own


def _suits(shared: ScaleChoice, cells: ScoreCells) -> bool:
    """Whether a scale that was chosen for no score in particular can be meant for a further one."""
    values = [number.value for number in cells.numbers().values()]
    if not values or shared.low is None or shared.high is None:
        return False
    if max(values) <= 1 < shared.high:
        return False
    return shared.low <= median(values) <= shared.high


def _settle(
    cells: ScoreCells, columns: Columns, warnings: list[str], *, is_first: bool, is_needed: bool
) -> Scale | None:
    """The scale of one score, or None if it is left out. The reason is added to `warnings`."""
    choice = _own_choice(cells, columns)
    shared = columns.scales.get(EVERY_SCORE)
    if shared and (is_first or _suits(shared, cells)):
        choice = shared.updated(choice)
    if failures := _failed_judgements(cells, choice):
        times = sum(cells.totals()[cell] for cell in failures)
        warnings.append(
            f"{quoted(cells.name)} is −1 for {count(times, 'answer')}, first in case "
            f"{cells.first_case[failures[0]]}. That marks a failed grading, so it counts as missing."
        )
        for cell in failures:
            cells.remove(cell)
        if not cells.first_case:
            return None
    try:
        scale = propose_scale(cells, choice)
    except EvalcoreError as error:
        was_chosen = choice.high is not None or choice.passing is not None
        if is_needed or (was_chosen and isinstance(error, OutsideScaleError)):
            raise
        reason = _advice(error) if isinstance(error, DoubtError) else str(error)
        warnings.append(f"{quoted(cells.name)} is left out. {reason}")
        return None
    if choice.lower_is_better and not scale.lower_is_better:
        warnings.append(
            f"The words in {quoted(cells.name)} already say which answers are good, so its "
            "direction is not reversed."
        )
    return scale


def _failed_judgements(cells: ScoreCells, choice: ScaleChoice) -> list[str]:
    """The cells that hold −1, unless that is a score, as it is among other negatives or 0 and 1."""
    values = {cell: number.value for cell, number in cells.numbers().items()}
    others = set(values.values()) - {FAILED_JUDGE}
    if choice.low is not None:
        is_a_score = choice.low < 0
    else:
        is_a_score = bool(others) and (min(others) < 0 or others <= {0, 1})
    if is_a_score:
        return []
    return [cell for cell, value in values.items() if value == FAILED_JUDGE]


def _advice(error: DoubtError) -> str:
    """A question that is not asked, with the setting that answers it."""
    doubt = error.doubts[0]
    (choice,) = doubt.readings[0].choices.scales.values()
    if choice.lower_is_better is None:
        return (
            f"{doubt.question} To use it, make it the first score and choose that ({Hint.SCALE})."
        )
    return f"{doubt.question} To use it, choose that ({Hint.DIRECTION})."
