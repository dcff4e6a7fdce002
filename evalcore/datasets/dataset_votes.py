"""The votes that a dataset holds in its columns of grades and of choices.

They are read from the cases whenever they are needed, and never stored apart from them. So they
exist once, and follow every edit, renaming and deletion of their dataset.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from evalcore.datasets.choices import (
    holds_only_0_and_1,
    is_judge_column,
    is_person_column,
    read_choice,
)
from evalcore.datasets.people_notes import note_columns, notes_on
from evalcore.datasets.roles.vocabulary import PERSON, grader_named_in, split_words
from evalcore.datasets.scores.cells import cell_value
from evalcore.datasets.vote_columns import names_a_judge, names_raters
from evalcore.records.datasets import Case, Dataset, Sample
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.text import clip, digest, find_name, quoted
from evalcore.records.thinking import split_thinking
from evalcore.records.votes import Choice, Vote


def has_choices(dataset: Dataset) -> bool:
    """Whether a dataset has a column of choices between its recorded answers."""
    return bool(dataset.columns.having("choice"))


def has_votes(dataset: Dataset) -> bool:
    """Whether a dataset has a column of people's grades, or one of choices."""
    return bool(dataset.grades) or has_choices(dataset)


def grades_are_scores(dataset: Dataset) -> bool:
    """Whether people's grades are a dataset's scores, because nothing else in its file can score."""
    if dataset.grades or dataset.tool or not dataset.scores:
        return False
    return all(_is_peoples(name, dataset) for name in dataset.scores)


def _is_peoples(score: str, dataset: Dataset) -> bool:
    if grader := grader_named_in(score):
        return not any(grader in split_words(model) for model in dataset.outputs)
    return not PERSON.isdisjoint(split_words(score))


def is_checked_by_grades(run: Run) -> bool:
    """Whether a run's file has people's grades that are not themselves what scores the run."""
    if grades_are_scores(run.dataset):
        return run.spec.scoring.has_own_grader
    return bool(run.dataset.grades)


def grade_scales(dataset: Dataset) -> dict[str, Scale]:
    """The scale of each column of people's grades, whether or not they serve as its scores."""
    return dataset.scores if grades_are_scores(dataset) else dataset.grades


def grade_cells(
    dataset: Dataset, sample: Sample, scales: Mapping[str, Scale]
) -> Iterator[tuple[str, str, Scale]]:
    """Yield the name, the cell and the scale of each of people's grades of a recorded answer.

    `scales` are the dataset's `grade_scales`.
    """
    for name, cell in sample.grades if dataset.grades else sample.scores:
        if name in scales:
            yield name, cell, scales[name]


def answer_key(output: str) -> str:
    """The hash by which a vote names an answer, which leaves out the model's thinking."""
    answer, _ = split_thinking(output)
    return digest(answer)


def votes_in(dataset: Dataset, cases: Iterable[Case]) -> Iterator[tuple[Vote, list[Vote]]]:
    """Yield each answer, or pair of answers, that could have votes, with those that it has.

    The first of the two is a vote without a rater, which only says what is voted on. Its `row`
    numbers these subjects.
    """
    row = 0
    notes, scales = note_columns(dataset), grade_scales(dataset)
    for case in cases:
        keys = {model: answer_key(output) for model, output in case.outputs.items()}
        for model_a, model_b in _sides(dataset, case, has_grades=bool(scales)):
            subject = Vote(
                rater="",
                choice="unreadable",
                input_key=digest(case.identity),
                a_key=keys[model_a],
                b_key=keys[model_b] if model_b else "",
                model_a=model_a,
                model_b=model_b,
                case_id=case.id,
                source=dataset.ref,
                row=row,
            )
            if model_b:
                yield subject, list(_choices(dataset, case, subject, notes))
            else:
                yield subject, list(_marks(dataset, case, subject, notes, scales))
            row += 1


def _sides(dataset: Dataset, case: Case, *, has_grades: bool) -> Iterator[tuple[str, str]]:
    """Yield each model that can be graded, with "" beside it, and each two that can be compared."""
    models = list(case.outputs)
    for index, model in enumerate(models):
        if has_grades:
            yield model, ""
        if has_choices(dataset):
            for other in models[index + 1 :]:
                yield model, other


def _marks(
    dataset: Dataset, case: Case, subject: Vote, notes: Sequence[str], scales: Mapping[str, Scale]
) -> Iterator[Vote]:
    """Make a mark of pass or fail of each grade of a model's first answer.

    A file with a row for each grader repeats that answer, and each such row is another rater's.
    """
    first, *others = case.recorded(subject.model_a)
    copies = [other for other in others if other.has_text and other.output == first.output]
    for number, sample in enumerate([first, *copies], 1):
        for name, cell, scale in grade_cells(dataset, sample, scales):
            if (value := cell_value(cell, scale)) is not None:
                rater = name if number == 1 else f"{name} ({number})"
                choice: Choice = "pass" if scale.passes(value) else "fail"
                note = notes_on(case, sample.columns, notes)
                if scale.unit != "verdict":
                    note = f"The grade in the file is {quoted(cell)}. {note}".strip()
                yield replace(subject, rater=rater, choice=choice, note=note)


def _choices(dataset: Dataset, case: Case, subject: Vote, notes: Sequence[str]) -> Iterator[Vote]:
    columns = dataset.columns.having("choice")
    for column in columns:
        rater = dataset.columns.name_of(column)
        by_judge = is_judge_column(rater)
        if len(columns) == 1 and (judge := _judge_of_row(case, rater)):
            rater, by_judge = judge, True
        choice = choice_between(dataset, case, column, (subject.model_a, subject.model_b))
        if choice is None and by_judge:
            choice = "unreadable"  # A judge was asked about every pair, and gave no verdict here.
        if choice is not None:
            note = "" if by_judge else notes_on(case, (), notes)
            yield replace(subject, rater=rater, choice=choice, by_judge=by_judge, note=note)


def _judge_of_row(case: Case, column: str) -> str:
    """The judge model that a row names as the rater of its one choice, as MT-Bench's rows do."""
    if is_person_column(column):
        return ""
    for name, cell in case.metadata.items():
        if names_raters(name) and names_a_judge(name, cell):
            return clip(cell.strip())
    return ""


def choice_between(
    dataset: Dataset, case: Case, column: str, models: tuple[str, str]
) -> Choice | None:
    """Read what a case's cell in a column of choices says about two of its models, if anything."""
    cell = case.metadata.get(dataset.columns.name_of(column), "")
    names_a, names_b = (_names_of(dataset, model) for model in models)
    if len(case.outputs | case.samples) > 2:
        # Among more than two answers, only a model's name says which one is meant.
        if read_choice(cell, names_a, names_b) != read_choice(cell, names_b, names_a):
            return read_choice(cell, names_a, names_b)
        return None
    outputs, side_of_1 = dataset.columns.outputs or (), dataset.columns.role_of(column).of
    choice = read_choice(cell, names_a, names_b)
    if side_of_1 in outputs and holds_only_0_and_1([cell]):
        is_one, is_first = choice == "a", outputs.index(side_of_1) == 0
        return "a" if is_one == is_first else "b"
    return choice


def self_contained_choice(dataset: Dataset, case: Case, column: str) -> str:
    """A case's cell in a column of choices, written so that it means the same in another file.

    A model's former name, and a 0 or 1 whose side the user had to say, become the winner's name.
    """
    columns = dataset.columns
    cell = case.metadata.get(columns.name_of(column), "")
    if columns.role_of(column).of and len(case.outputs) == 2:
        first, second = case.outputs
        choice = choice_between(dataset, case, column, (first, second))
        return {"a": first, "b": second}.get(choice or "", cell)
    former_name = find_name(cell.strip(), columns.model_names)
    return columns.model_names[former_name] if former_name else cell


def _names_of(dataset: Dataset, model: str) -> list[str]:
    """The names by which a cell may mean a model: its own, and those that it had in the file."""
    renamed = dataset.columns.model_names
    names = [former for former, name in renamed.items() if name == model]
    # After two models have exchanged their names, a cell still means the one that the file meant.
    return names if renamed.get(model, model) != model else [model, *names]
