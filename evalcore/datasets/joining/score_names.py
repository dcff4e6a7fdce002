"""Finding the one score that the models' files have under different names, such as "rating"."""

from collections.abc import Collection, Mapping, Sequence

from evalcore.datasets.joining.files import ReadFile
from evalcore.datasets.scores.cells import read_cell
from evalcore.datasets.scores.columns import ScoreCells
from evalcore.datasets.scores.names import is_generic
from evalcore.datasets.scores.proposal import propose_scale
from evalcore.records.columns import EVERY_SCORE
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import listing


def shared_score_names(files: Sequence[ReadFile]) -> dict[ReadFile, str]:
    """For each file whose only score has a generic name, the first such name on the same scale."""
    first_names: dict[tuple[float, bool] | None, str] = {}
    shared = {}
    for file in files:
        names = file.columns.names_of("score")
        if file.has_answers and len(names) == 1 and is_generic(names[0]):
            shared[file] = first_names.setdefault(_top_of_scale(file, names[0], files), names[0])
    # A name that some file has beside other scores means something more particular there.
    elsewhere = {
        name for file in files if file not in shared for name in file.columns.names_of("score")
    }
    own = {name for file in shared for name in file.columns.names_of("score")}
    return shared if own.isdisjoint(elsewhere) else {}


def _top_of_scale(
    file: ReadFile, name: str, files: Sequence[ReadFile]
) -> tuple[float, bool] | None:
    """The highest value and the direction that a file's score has alone, or None if unclear."""
    cells = ScoreCells(file.name, name, [name])
    for recorded in file.part.outputs:
        for model, samples in recorded.items():
            for sample in samples:
                for _, cell in sample.scores:
                    if read_cell(cell) is not None:
                        cells.add("", model, cell)
    if not cells.first_case:
        return None
    # Once the scores are one, the user's choices are made under the name that they share.
    choice = ScaleChoice()
    for each in (*files, file):
        for key in (EVERY_SCORE, *each.columns.names_of("score")[:1]):
            if key in each.columns.scales:
                choice = choice.updated(each.columns.scales[key])
    try:
        scale = propose_scale(cells, choice)
    except EvalcoreError:
        return None
    return scale.high, scale.lower_is_better


def unshared_scores_warning(scores_by_file: Mapping[ReadFile, Collection[str]]) -> list[str]:
    """Say how to go on if the models' files all have scores, and no two have the same one."""
    names = [name for scores in scores_by_file.values() for name in scores]
    if len(scores_by_file) < 2 or not all(scores_by_file.values()) or len(set(names)) < len(names):
        return []
    found = "; ".join(f"{file.name} has {listing(each)}" for file, each in scores_by_file.items())
    if all(map(is_generic, names)) and len(names) == len(scores_by_file):
        advice = f"They seem to be on different scales. If not, choose their scale ({Hint.SCALE})."
    else:
        advice = "If they are the same score, give its column the same header in each file."
    return [f"The files have no score in common to be compared on: {found}. {advice}"]
