"""Finding the scores and people's grades that a file already holds."""

from collections import Counter

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.owners import Ownership, models_in_scores, owners
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.datasets.scores.names import maximum_of, stated_range
from evalcore.records.columns import Columns, Role
from evalcore.records.doubts import Reading
from evalcore.records.hints import Flag
from evalcore.records.text import listing


def find_scores(sheet: Worksheet) -> None:
    """Take the scores and grades, and say whose answers each is about."""
    chosen = [
        sheet[name]
        for name in sheet.columns.having("score", "grade")
        if not sheet.columns.roles[name].of
    ]
    guessed = [
        column
        for column in sheet.free
        if sheet.is_open(_role_by_name(sheet, column)) and _may_be_score(sheet, column)
    ]
    if len(sheet.outputs) > 1:
        _find_in_wide_file(sheet, chosen, guessed)
    elif sheet.outputs or sheet.columns.model:
        _find_for_one_answer(sheet, guessed)
    else:
        _find_without_answers(sheet, chosen, guessed)
    _let_grades_score(sheet)


def _role_by_name(sheet: Worksheet, column: Column) -> Role:
    grader = vocabulary.grader_named_in(column.name)
    # Beside "Atlas's answer", "Atlas's grade" is the one that Atlas got.
    if grader and sheet.outputs and not any(output.says({grader}) for output in sheet.outputs):
        return "grade"
    is_peoples = column.says(vocabulary.PERSON | vocabulary.EXPECTED_ALONE | {"true"})
    return "grade" if is_peoples else "score"


def _may_be_score(sheet: Worksheet, column: Column) -> bool:
    if column.is_nested and not any(output.is_nested for output in sheet.outputs):
        return False  # A list has a score for each sample only where the output lists samples.
    if column.folded in ("error", "errors") or (
        column.is_counter and not column.says(vocabulary.SCORE)
    ):
        return False
    if _is_in_a_grid(sheet, column):
        return column.holds_scores  # In "threshold_accuracy", the first word names a system.
    if column.says(vocabulary.NOT_SCORE) and column.words[-1] not in ("score", "rating"):
        return False
    if column.words[-1:] == ("success",) and column.values == {"true"} and _has_other_scores(sheet):
        return False  # It says that each call succeeded.
    if "gradelevel" in column.folded:
        return False  # It says how hard a text is to read.
    if column.says({"confidence", "difficulty", "retrieval", "max", "threshold", "question"}):
        return False
    if maximum_of(column.name) is not None:
        return False
    return column.holds_scores or (column.is_numeric and column.says(vocabulary.SCORE))


def _has_other_scores(sheet: Worksheet) -> bool:
    return any(each.holds_scores for each in sheet.saying(vocabulary.SCORE, but_not={"success"}))


def _is_in_a_grid(sheet: Worksheet, column: Column) -> bool:
    """Whether a score's name, other than a plain "score", follows several different first words."""
    name = column.words[1:]
    if not name or name[-1] not in vocabulary.SCORE - {"score", "rating", "points", "marks"}:
        return False
    return sum(other.words[1:] == name for other in sheet.free) > 2


def _is_named_as_score(column: Column) -> bool:
    _, dot, last_key = column.name.rpartition(".")
    if dot and len(vocabulary.split_words(last_key)) > 1:
        # "clarity.long_sentence_ratio" is a detail of a score.
        return not vocabulary.SCORE.isdisjoint(vocabulary.split_words(last_key))
    if column.says(vocabulary.SCORE) or stated_range(column.name):
        return True
    if column.says(vocabulary.PERSON) and not column.says(vocabulary.VAGUE_SCORE):
        # "rater_2" holds grades, but "rater" holds who gave them, and "user_age" is no grade.
        others = [word for word in column.words if word not in vocabulary.PERSON]
        if not others:
            return column.says({"human", "humans", "manual", "expert", "thumbs"})
        return not column.says({"user"})
    return column.says(vocabulary.VAGUE_SCORE) or column.share("pass(?:ed)?|fail(?:ed)?") > 0.9


def _find_in_wide_file(sheet: Worksheet, chosen: list[Column], guessed: list[Column]) -> None:
    owned = owners(sorted(chosen + guessed, key=lambda column: column.position), sheet.outputs)
    models_with = Counter(ownership.name for ownership in owned.values())
    for column in chosen:
        if column in owned:
            sheet.give(column, sheet.columns.roles[column.name].role, *owned[column])
    if unowned := [column for column in chosen if column not in owned]:
        _ask_whose(sheet, unowned, sheet.columns.roles[unowned[0].name].role)
    for column in guessed:
        if column not in owned:
            continue
        is_beside_every_model = models_with[owned[column].name] == len(sheet.outputs)
        if _is_named_as_score(column) or (is_beside_every_model and not sheet.expected):
            sheet.give(column, _role_by_name(sheet, column), *owned[column])
    if not sheet.expected and not sheet.columns.having("score", "grade", "choice"):
        unowned = [column for column in guessed if column.says({"score", "rating", "grade"})]
        if len(unowned) > 1:
            _ask_whose(sheet, unowned, "score")
    _name_alike(sheet)


def _ask_whose(sheet: Worksheet, columns: list[Column], role: Role) -> None:
    """Ask which model each score is about: all at once if there is one score for each model."""
    if len(columns) == len(sheet.outputs):
        orders = [sheet.outputs, sheet.outputs[::-1]]
    else:
        columns = columns[:1]
        orders = [[output] for output in sheet.outputs]
    readings = []
    for outputs in orders:
        pairs = dict(zip(columns, outputs, strict=True))
        label = ", ".join(f"“{score.name}” scores “{pairs[score].name}”" for score in columns)
        readings.append(sheet.reading(label, *each_as(role, columns), of=pairs))
    if columns[0].name not in sheet.chosen.roles:
        readings.append(_no_scores("No model's"))
    verb = "does" if len(columns) == 1 else "do"
    sheet.ask(f"Whose answers {verb} {listing(column.name for column in columns)} score?", readings)


def _no_scores(label: str) -> Reading:
    return Reading(label, Columns(complete=("score",)), Flag.SCORE.set_to(""))


def _name_alike(sheet: Worksheet) -> None:
    """Give one name to the scores that the user gave to different models, so that they compare."""
    for role in ("score", "grade"):
        given = {name: sheet.columns.roles[name] for name in sheet.columns.having(role)}
        unnamed = [name for name in given if given[name].of and not given[name].name]
        if not unnamed:
            continue
        owned = owners([sheet[name] for name in unnamed], sheet.outputs)
        has_one_each = len({each.of for each in given.values()}) == len(given)
        names = [each.name for each in given.values() if each.name]
        names += [ownership.name for ownership in owned.values()]
        for name in unnamed:
            if has_one_each:
                sheet.give(sheet[name], role, given[name].of, names[0] if names else role)
            elif sheet[name] in owned:
                sheet.give(sheet[name], role, given[name].of, owned[sheet[name]].name)


def _find_for_one_answer(sheet: Worksheet, guessed: list[Column]) -> None:
    """Take the scores in a file whose every row is one answer."""
    owned = {} if sheet.columns.model else owners(guessed, sheet.outputs)
    unnamed = []
    for column in guessed:
        if _is_named_as_score(column):
            name = owned[column].name if column in owned else ""
            sheet.give(column, _role_by_name(sheet, column), name=name)
        elif column.says(vocabulary.PERSON | {"status"}):
            continue
        elif not sheet.outputs or column.position > sheet.outputs[0].position:
            unnamed.append(column)
    if sheet.expected or not unnamed:
        return
    if sheet.columns.having("score", "grade"):
        # Among scores, a column such as "Tone" with the same kind of cells is one more.
        known = [sheet[name] for name in sheet.columns.having("score", "grade")]
        values = {value for column in known for value in column.values}
        for column in unnamed:
            if len(column.values) > 2 and len(column.values & values) > 1:
                sheet.give(column, "score")
        return
    names = listing(column.name for column in unnamed)
    question = (
        "Is {} a score of the answers?" if len(unnamed) == 1 else "Are {} scores of the answers?"
    )
    sheet.ask(
        question.format(names),
        [
            sheet.reading("Yes", *each_as("score", unnamed)),
            _no_scores("No"),
        ],
    )


def _find_without_answers(sheet: Worksheet, chosen: list[Column], guessed: list[Column]) -> None:
    """Take the scores in a file with no answer text, whose headers name the models."""
    named = [
        column
        for column in guessed
        if column.says(vocabulary.SCORE)
        or vocabulary.names_a_model(column.name)
        or (not sheet.input and _is_named_as_score(column))
    ]
    others = [column for column in guessed if column not in named]
    is_named = bool(named or chosen)
    if is_named or sheet.expected:
        guessed = named
    else:
        guessed = [column for column in guessed if len(column.values) > 1]
    columns = sorted(chosen + guessed, key=lambda column: column.position)
    owned: dict[Column, Ownership] = models_in_scores(columns)
    # Beside "Old accuracy" and "New accuracy", "Old tone" and "New tone" are scores too.
    models = {ownership.of for ownership in owned.values()}
    for column, ownership in models_in_scores(others).items():
        if ownership.of in models:
            owned[column] = ownership
    owned = dict(sorted(owned.items(), key=lambda item: item[0].position))
    if owned and not is_named:
        names = listing(column.name for column in owned)
        sheet.ask(
            f"Are {names} the scores of different models?",
            [
                sheet.reading("Yes", *each_as("score", owned)),
                _no_scores("No"),
            ],
        )
    for column, ownership in owned.items():
        role = (
            sheet.columns.roles[column.name].role
            if column in chosen
            else _role_by_name(sheet, column)
        )
        sheet.give(column, role, *ownership)
    if not owned and not sheet.expected:
        for column in guessed:
            # Beside bare questions, "grade" and "points" describe the question.
            is_of_an_answer = column.says(vocabulary.SCORE - {"grade", "points", "marks", "rank"})
            if is_of_an_answer or (is_named and not sheet.input):
                sheet.give(column, _role_by_name(sheet, column))
    _name_alike(sheet)


def _let_grades_score(sheet: Worksheet) -> None:
    """People's grades check a scoring. Where there is nothing to check, they are the scores."""
    if sheet.expected or sheet.columns.having("score") or not sheet.is_open("score"):
        return
    for name in sheet.columns.having("grade"):
        if name not in sheet.chosen.roles:
            given = sheet.columns.roles[name]
            sheet.give(sheet[name], "score", given.of, given.name)
