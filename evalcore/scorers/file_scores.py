"""The scores that a file already gives its answers, as the scores of a run."""

from collections.abc import Mapping

from evalcore.datasets.scores.cells import cell_value
from evalcore.records.results import Score
from evalcore.records.scoring import FileScore, Scoring
from evalcore.records.text import quoted


def scores_from_file(scoring: Scoring, cells: Mapping[str, str]) -> dict[str, Score]:
    """The file's scores of one answer, from its cells by the name that the file gives each."""
    return {spec.name: _score(spec, cells.get(spec.column, "")) for spec in scoring.written_scores}


def _score(spec: FileScore, cell: str) -> Score:
    scale, beside = spec.scale, not spec.decides
    value = cell_value(cell, scale)
    if value is None:
        return Score(None, None, "The file has no score here.", source="file", beside=beside)
    reason = f"The file gives {quoted(cell)}"
    if scale.unit != "verdict":
        direction = "less" if scale.lower_is_better else "more"
        reason += (
            f" on a scale of {scale.low:g} to {scale.high:g}, where {scale.passing:g} or "
            f"{direction} passes"
        )
    return Score(
        score=scale.fraction(value),
        passed=scale.passes(value),
        reason=f"{reason}.",
        extracted=cell,
        source="file",
        beside=beside,
    )
