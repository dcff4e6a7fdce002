"""Gathering each case's answers from all the files, and adding the scores that came apart."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from evalcore.datasets.joining import names
from evalcore.datasets.joining.case_columns import MergedColumn
from evalcore.datasets.joining.files import ReadFile
from evalcore.datasets.joining.score_names import shared_score_names, unshared_scores_warning
from evalcore.records.calls import MAX_REPEATS
from evalcore.records.columns import ANSWER_ROLES, EVERY_SCORE, ColumnRole, Role
from evalcore.records.datasets import Recorded, Sample
from evalcore.records.errors import EvalcoreError
from evalcore.records.scales import ScaleChoice
from evalcore.records.text import count, listing

_Cells = tuple[tuple[str, str], ...]
_MEASURES = ("latency_ms", "cost_usd", "input_tokens", "output_tokens")


class AnswerGatherer:
    """A gatherer of the answers and scores in the files.

    Attributes:
        outputs: Each case's samples, by model.
        roles: The roles of the columns that describe answers, under their names in the dataset.
        scales: What the files and the user say about the scale of each score.
        notes: Sentences on how scores were added.
        warnings: Sentences on scores that found no answer.
    """

    def __init__(self, columns: Sequence[MergedColumn], case_count: int) -> None:
        self.outputs: list[Recorded] = [{} for _ in range(case_count)]
        self.roles: dict[str, ColumnRole] = {}
        self.scales: dict[str, ScaleChoice] = {}
        self.notes: list[str] = []
        self.warnings: list[str] = []
        self._columns = [column for column in columns if column.goes_with_answers]
        self._has_stored = False
        self._score_names: dict[tuple[Role, str], str] = {}
        self._only_scores: dict[ReadFile, str] = {}

    def add(self, files: Sequence[ReadFile]) -> None:
        """Add the files' answers in the order given, and then the scores of other files."""
        self._has_stored = any(file.given.is_stored for file in files)
        self._only_scores = shared_score_names(files)
        scores_by_file = {}
        for file in files:
            if file.has_answers:
                score_names = self._name_scores(file)
                self._add_answers(file, score_names)
                scores_by_file[file] = [
                    score_names[each] for each in file.columns.names_of("score")
                ]
        self.warnings += unshared_scores_warning(scores_by_file)
        has_answers = any(file.has_answers for file in files)
        for file in files:
            if file.has_only_scores:
                self._add_scores(file, warn=has_answers)
        for file in files:
            if file.columns.having("choice"):
                self._restore_sides(file)

    def _restore_sides(self, file: ReadFile) -> None:
        """Put the answers in the order in which a choice such as "A" or "B" refers to them."""
        for case, recorded in zip(file.cases, file.part.outputs, strict=True):
            if case is not None:
                sides: Recorded = {file.names[model]: [] for model in recorded}
                self.outputs[case] = sides | self.outputs[case]

    def _add_answers(self, file: ReadFile, score_names: dict[str, str]) -> None:
        for case, model, samples in self._samples(file, score_names):
            earlier = self.outputs[case].get(model)
            if earlier is None or (
                self._has_stored and (file.given.only_outputs or earlier == samples)
            ):
                self.outputs[case][model] = samples
            elif _adds_to(earlier, samples) and (
                file.names_its_models or bool(earlier[0].scores) != bool(samples[0].scores)
            ):
                self.outputs[case][model] = list(map(_combined, earlier, samples))
            else:
                self.outputs[case][model] = [*earlier, *samples]
                if len(earlier) + len(samples) > MAX_REPEATS:
                    raise EvalcoreError(
                        f"“{model}” has more than the limit of {MAX_REPEATS:,} samples of a case."
                    )

    def _add_scores(self, file: ReadFile, *, warn: bool) -> None:
        without_answer: dict[str, int] = {}
        was_averaged = False
        for case, model, scored in self._samples(file, self._name_scores(file)):
            answers = self.outputs[case].get(model)
            if answers is None:
                self.outputs[case][model] = scored
                without_answer[model] = without_answer.get(model, 0) + 1
                continue
            if len(scored) != len(answers):
                was_averaged = was_averaged or any(sample.scores for sample in scored[1:])
                scored = [self._as_one(file, scored)] * len(answers)
            self.outputs[case][model] = list(map(_combined, answers, scored))
        if was_averaged:
            self.notes.append(f"Several scores of one answer in {file.name} count as their mean.")
        if warn and without_answer:
            self.warnings.append(
                f"{file.name} has scores for {count(sum(without_answer.values()), 'answer')} that no "
                f"file has, of {listing(without_answer, 5)}. They are kept without a text."
            )

    def _as_one(self, file: ReadFile, scored: list[Sample]) -> Sample:
        """Merge the rows about one answer. Scores are averaged, and each grade is another rater's."""
        scores: dict[str, list[str]] = {}
        grades = []
        for number, sample in enumerate(scored, 1):
            for name, cell in sample.scores:
                scores.setdefault(name, []).append(cell)
            for name, cell in sample.grades:
                rater = name if number == 1 else f"{name} ({number})"
                self.roles.setdefault(rater, ColumnRole(role="grade"))
                grades.append((rater, cell))
        means = tuple((name, _mean(file, name, cells)) for name, cells in scores.items())
        return scored[0]._replace(scores=means, grades=tuple(grades))

    def _name_scores(self, file: ReadFile) -> dict[str, str]:
        """Record a file's roles and scales. Return its scores' names in the dataset.

        "gpt_score" in gpt.csv and "Score" in claude.csv are one score. A score that the same answers
        have from another file is a second one.
        """
        columns = file.columns
        of_model = set(names.words_of(" ".join([file.given.stem, *file.names.values()])))
        of_model = set(names.own_words(" ".join(of_model)))
        taken = self._names_in_use(file) if file.has_only_scores else set()
        renamed: dict[str, str] = {}
        for role in ("score", "grade"):
            for name in columns.names_of(role):
                words = names.words_of(name)
                kept = [word for word in words if word not in of_model]
                if not kept or not file.has_answers:
                    kept = words
                bare = name if kept == words else " ".join(kept)
                shared = self._score_names.setdefault((role, "".join(kept) or name), bare)
                if role == "score" and self._only_scores.get(file, name) != name:
                    shared = self._only_scores[file]
                    self.notes.append(f"“{name}” in {file.name} is the same score as “{shared}”.")
                if shared in renamed.values():
                    shared = name
                if shared in taken or self.roles.get(shared, ColumnRole(role=role)).role != role:
                    shared = f"{name} ({file.label})"
                renamed[name] = shared
                self.roles[shared] = ColumnRole(role=role)
        for column in columns.having(*ANSWER_ROLES):
            if columns.roles[column].role not in ("score", "grade"):
                self.roles.setdefault(
                    columns.name_of(column), ColumnRole(role=columns.roles[column].role)
                )
        for name, choice in columns.scales.items():
            shared = renamed.get(name, name)
            earlier = self.scales.get(shared, ScaleChoice())
            if name == EVERY_SCORE or name in renamed or name in file.given.chosen.scales:
                self.scales[shared] = earlier.replace(**choice.model_dump(exclude_none=True))
        return renamed

    def _names_in_use(self, file: ReadFile) -> set[str]:
        """The scores and grades that the answers which a file is about have already."""
        in_use: set[str] = set()
        for case, recorded in zip(file.cases, file.part.outputs, strict=True):
            if case is None:
                continue
            for model in recorded:
                for sample in self.outputs[case].get(file.names[model], ()):
                    in_use.update(name for name, _ in (*sample.scores, *sample.grades))
        return in_use

    def _samples(
        self, file: ReadFile, score_names: dict[str, str]
    ) -> Iterator[tuple[int, str, list[Sample]]]:
        """A file's samples with their cases and models, and with the dataset's names in them."""
        table = file.part.table
        moved = [
            (column.name_in_answers, table.columns.index(column.holders[file]))
            for column in self._columns
            if file in column.holders and not (file.has_only_scores and column.role != "other")
        ]
        # An answer without a context of its own must not be judged against another's.
        blank = tuple(
            (column.name, "")
            for column in self._columns
            if column.role == "context"
            and file.has_answers
            and not (
                column.stays_with_cases or file in column.holders or file in column.own_holders
            )
        )
        column_names = {
            column.own_holders[file]: column.name_in_answers
            for column in self._columns
            if file in column.own_holders
        }
        renames_scores = any(old != new for old, new in score_names.items())
        for case, row, recorded in zip(file.cases, table.rows, file.part.outputs, strict=True):
            if case is None:
                continue
            own = (*((name, row[index] or "") for name, index in moved), *blank)
            for model, samples in recorded.items():
                if own or column_names or renames_scores:
                    samples = [
                        sample._replace(
                            columns=(*_renamed(sample.columns, column_names), *own),
                            scores=_renamed(sample.scores, score_names),
                            grades=_renamed(sample.grades, score_names),
                        )
                        for sample in samples
                    ]
                yield case, file.names[model], samples


def _renamed(cells: _Cells, new_names: dict[str, str]) -> _Cells:
    return tuple((new_names.get(name, name), cell) for name, cell in cells)


def _adds_to(earlier: list[Sample], later: list[Sample]) -> bool:
    """Whether later samples are the earlier answers again, and contradict none of their scores."""
    if [sample.output for sample in earlier] != [sample.output for sample in later]:
        return False
    return all(
        dict(first.scores).get(name, cell) == cell
        for first, second in zip(earlier, later, strict=True)
        for name, cell in second.scores
    )


def _combined(answer: Sample, more: Sample) -> Sample:
    """An answer with what another file says about it. What it has already stays."""
    fields: dict[str, Any] = {}
    for name in ("columns", "scores", "grades"):
        cells = dict(getattr(answer, name))
        for column, cell in getattr(more, name):
            cells.setdefault(column, cell)
        fields[name] = tuple(cells.items())
    if more.has_text:  # Beside scores alone, a latency or a cost is the judge's.
        for name in _MEASURES:
            if getattr(answer, name) is None:
                fields[name] = getattr(more, name)
    return answer._replace(**fields)


def _mean(file: ReadFile, name: str, cells: list[str]) -> str:
    if len(set(cells)) == 1:
        return cells[0]
    try:
        return f"{fmean(map(float, cells)):.10g}"
    except ValueError:
        raise EvalcoreError(
            f"{file.name} gives one answer several values of “{name}” ({listing(cells, 3)}), which "
            "have no mean. Keep one row for each answer, or give each rater a column."
        ) from None
