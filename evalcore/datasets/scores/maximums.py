"""Reading scores against a column that states their maximum, such as "max_score" or "Out of"."""

from collections.abc import Iterator

from evalcore.datasets.scores import names as score_names
from evalcore.datasets.scores.cells import FAILED_JUDGE, Number, read_cell
from evalcore.datasets.table import Table
from evalcore.records.columns import EVERY_SCORE, Columns
from evalcore.records.datasets import Recorded, Sample
from evalcore.records.text import listing, quoted


def with_maximums(
    table: Table, columns: Columns, outputs: list[Recorded]
) -> tuple[list[Recorded], list[str]]:
    """Write each score that has a stated maximum as "5/20", which says what its scale is.

    Args:
        table: A row for each case.
        columns: The roles of the columns.
        outputs: Each row's samples.

    Returns:
        The samples, and a sentence for each column of maximums.
    """
    if not columns.having("score"):
        return outputs, []
    of_answers = {name: None for _, sample in _samples(outputs) for name, _ in sample.columns}
    headers = [*table.columns, *of_answers]
    subjects = {
        header: subject
        for header in headers
        if columns.role_of(header).role == "other"
        and (subject := score_names.maximum_of(header)) is not None
    }
    notes = []
    # A column that names its score comes first, because a score keeps the first maximum it gets.
    for header in sorted(subjects, key=lambda header: -len(subjects[header])):
        of_cases = table.values(header) if header in table.columns else [""] * len(outputs)
        cells = {_stated(sample, header, of_cases[row]) for row, sample in _samples(outputs)}
        maximums = {value for cell in cells if (value := _plain_number(cell))}
        if not _are_limits(maximums, headers):
            continue
        scores = _scores_limited(subjects[header], columns, outputs)
        if len(maximums) == 1:
            scores = [name for name in scores if not _has_chosen_scale(name, columns)]
        if not scores:
            continue
        outputs = [
            {
                model: [_out_of(each, scores, _stated(each, header, cell)) for each in samples]
                for model, samples in recorded.items()
            }
            for recorded, cell in zip(outputs, of_cases, strict=True)
        ]
        note = f"{quoted(header)} gives the maximum of {listing(scores)}."
        if len(maximums) > 1:
            note += " It differs by row, so each score counts as a share of its own maximum."
        notes.append(note)
    return outputs, notes


def _samples(outputs: list[Recorded]) -> Iterator[tuple[int, Sample]]:
    for row, recorded in enumerate(outputs):
        for samples in recorded.values():
            for sample in samples:
                yield row, sample


def _stated(sample: Sample, header: str, of_case: str) -> str:
    """The cell with an answer's maximum, which is its own or else its case's."""
    return dict(sample.columns).get(header, of_case)


def _plain_number(cell: str) -> float | None:
    content = read_cell(cell)
    return content.value if isinstance(content, Number) and not content.out_of else None


def _are_limits(maximums: set[float], headers: list[str]) -> bool:
    """Whether numbers are the most that can be scored, and not the best of several scores."""
    if not maximums or min(maximums) < 0:
        return False
    words = {word for header in headers for word in score_names.spaced(header).split()}
    are_round = all((2 * value).is_integer() for value in maximums)
    return len(maximums) == 1 or (are_round and words.isdisjoint({"min", "mean", "avg"}))


def _scores_limited(subject: str, columns: Columns, outputs: list[Recorded]) -> list[str]:
    """The scores that a maximum is about, given the other words of its header."""
    names = columns.names_of("score")
    if named := [name for name in names if score_names.spaced(name) == subject]:
        return named
    if subject and not score_names.is_generic(subject):
        return [name for name in names if _topic(name) == _topic(subject)]
    if generic := [name for name in names if score_names.is_generic(name)]:
        return generic[:1]
    # A pass or a fail, or a fraction, is not a number of points.
    with_points = {
        name
        for _, sample in _samples(outputs)
        for name, cell in sample.scores
        if (_plain_number(cell) or 0) > 1
    }
    return [name for name in names if name in with_points]


def _topic(name: str) -> list[str]:
    return [word for word in score_names.spaced(name).split() if not score_names.is_generic(word)]


def _has_chosen_scale(name: str, columns: Columns) -> bool:
    choices = (columns.scales.get(key) for key in (name, EVERY_SCORE))
    return any(choice and choice.high is not None for choice in choices)


def _out_of(sample: Sample, names: list[str], maximum_cell: str) -> Sample:
    maximum = _plain_number(maximum_cell)
    if not maximum:
        return sample
    scores = []
    for name, cell in sample.scores:
        value = _plain_number(cell) if name in names else None
        is_points = value is not None and value != FAILED_JUDGE
        scores.append((name, f"{value:.12g}/{maximum:.12g}" if is_points else cell))
    return sample._replace(scores=tuple(scores))
