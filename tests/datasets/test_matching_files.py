"""The rows of several files find their cases, or the user is asked."""

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets.joining import BY_POSITION, MatchError
from evalcore.records.doubts import DoubtError
from evalcore.records.files import Upload
from tests.support.joined_files import (
    ALL,
    CAPITALS,
    QUESTIONS,
    answers_of,
    draft_of,
    joined,
    said,
    sheet,
    written,
)

BACKWARDS = ALL[::-1]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("id,output", "{n},{a}"),
        ("ID,response", "{n}.0,{a}"),
        ("question_id,output", " {n} ,{a}"),
        ("qid,prediction", "{n},{a}"),
        ("answer_id,question_id,text", "x{i},{n},{a}"),
        ("id,answer", "{n},{a}"),
        ("id,label", "{n},{a}"),
        ("id,text", "{n},{a}"),
        ("id,guess", "{n},{a}"),
        ("question,output", "{q},{a}"),
        ("question,answer", "{q},{a}"),
        ("utterance,output", "{q},{a}"),
        ("prompt,completion", '"  {q}\r\n",{a}'),
        ("id,question,output", "run-{i},{q},{a}"),
        ("id,prompt,output", "{n},Answer in one word. {q} Answer:,{a}"),
        ("prompt,question,output", "Be brief. {q},{q},{a}"),
    ],
)
def test_answers_in_any_order_find_their_questions(header, row):
    draft = draft_of({"mine.csv": sheet(header, row, BACKWARDS), "quiz.csv": QUESTIONS})
    assert [case.expected for case in draft.cases] == CAPITALS
    assert answers_of(draft, "mine") == CAPITALS
    assert (draft.dataset.name, draft.dataset.warnings) == ("quiz", ())


def test_an_id_that_numbers_the_rows_gives_way_to_the_questions_id_or_to_the_input():
    numbered = "".join(f"{row},{6 - row + 1},{CAPITALS[6 - row]}\n" for row in range(1, 7))
    draft = draft_of({"quiz.csv": QUESTIONS, "mine.csv": "id,question_id,output\n" + numbered})
    assert answers_of(draft, "mine") == CAPITALS

    lines = sheet("", "{q},{a}", BACKWARDS).split("\n")[1:-1]
    shuffled = "id,question,output\n" + "".join(f"{n},{line}\n" for n, line in enumerate(lines, 1))
    result = joined({"quiz.csv": QUESTIONS, "mine.csv": shuffled})
    assert (result.match, answers_of(result.draft, "mine")) == ("question", CAPITALS)


@pytest.mark.parametrize(
    "unrelated",
    [
        "How many legs has animal {n}?",
        "What is the population of country {n}?",
        "What is the capital of country 1{n}?",
    ],
)
def test_the_same_id_with_another_question_is_not_joined_unless_the_user_says_so(unrelated):
    files = {
        "gpt.csv": sheet("id,question,output", "{n},What is the capital of country {n}?,{a}"),
        "claude.csv": sheet("id,question,output", "{n}," + unrelated + ",{a}"),
    }
    with pytest.raises(MatchError, match="the same ids, but other questions") as caught:
        joined(files)
    assert "id" in caught.value.choices
    draft = draft_of(files, match="id")
    assert draft.dataset.size == 6
    assert "joined all the same: 6 cases" in said(draft)


def in_two_wordings(first, second, order=ALL):
    """Two files with the same ids and expected answers, each given as its path and its outputs."""
    files = {}
    for (path, outputs), question, rows in (
        (first, "{q}", ALL),
        (second, "Wie heißt die Hauptstadt von Land {n}?", order),
    ):
        answers = ",{a}" * len(outputs.split(","))
        files[path] = sheet(
            f"id,question,expected,{outputs}", f"{{n}},{question},{{a}}{answers}", rows
        )
    return files


@pytest.mark.parametrize("order", [ALL, BACKWARDS])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("maps.csv", "answer_Atlas,answer_Nova"), ("towns.csv", "answer_Atlas,answer_Nova")),
        (("a.csv", "answer_Atlas,answer_Nova"), ("b.csv", "answer_Atlas,answer_Orion")),
        (("maps.csv", "output"), ("towns.csv", "output")),
        (("gpt_maps.csv", "output"), ("gpt_towns.csv", "output")),
    ],
)
def test_equal_ids_and_expected_answers_do_not_join_one_models_other_questions(
    first, second, order
):
    files = in_two_wordings(first, second, order)
    with pytest.raises(MatchError, match="the same ids, but other questions.*a dataset of its own"):
        joined(files)
    assert draft_of(files, match="id").dataset.size == 6


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("english.csv", "answer_Atlas"), ("german.csv", "answer_Nova")),
        (("gpt.csv", "output"), ("claude.csv", "output")),
        (("gpt/answers.csv", "output"), ("claude/answers.csv", "output")),
    ],
)
def test_different_models_are_joined_on_translated_questions(first, second):
    draft = draft_of(in_two_wordings(first, second, BACKWARDS))
    assert [len(case.outputs) for case in draft.cases] == [2] * 6
    assert "joined all the same: 6 cases" in said(draft)


def test_files_of_other_questions_alone_are_stacked_though_ids_and_expected_answers_agree():
    other = sheet("id,question,expected", "{n},Where did author {n} live?,{a}")
    assert draft_of({"maps.csv": QUESTIONS, "books.csv": other}).dataset.size == 12


def test_a_command_and_python_refuse_to_pair_one_models_other_questions(cli, workspace, tmp_path):
    models = "answer_Atlas,answer_Nova"
    paths = written(tmp_path, in_two_wordings(("maps.csv", models), ("towns.csv", models)))
    result = cli("run", *paths)
    assert result.code != 0
    assert "the same ids, but other questions" in result.err
    with pytest.raises(MatchError):
        workspace.datasets.add(paths)
    assert workspace.datasets.all() == []


@pytest.mark.parametrize("header", ["id,answer_{}", "id,question,answer_{}"])
def test_a_model_that_is_named_like_a_metric_is_found_in_a_file_of_its_own(header):
    row = "{n},{q},{a}" if "question" in header else "{n},{a}"
    files = {f"{name}.csv": sheet(header.format(name), row) for name in ("Atlas", "Comet")}
    assert draft_of({"quiz.csv": QUESTIONS} | files).dataset.outputs == ("Atlas", "Comet")


def test_whole_numbers_under_a_metrics_name_in_a_file_of_their_own_are_asked_about():
    files = {"quiz.csv": QUESTIONS, "mine.csv": sheet("id,answer_Comet", "{n},{n}9")}
    with pytest.raises(DoubtError, match="Does “answer_Comet” hold a model's answers?"):
        joined(files)


def test_one_id_with_another_question_is_kept_apart_and_named():
    other = sheet("id,question,output", "{n},{q},{a}").replace("capital of Kenya", "size of Mars")
    draft = draft_of({"a.csv": sheet("id,question,output", "{n},{q},{a}"), "b.csv": other})
    assert [len(case.outputs) for case in draft.cases] == [2, 2, 1, 2, 2, 2, 1]
    assert "those are not joined: 1 case (“3”)" in said(draft)


def test_each_answer_keeps_its_own_prompt():
    files = {
        "short.csv": sheet("id,prompt,output", "{n},Be brief. {q},{a}"),
        "steps.csv": sheet("id,prompt,output", "{n},{q} Think step by step.,{a}", BACKWARDS),
    }
    case = draft_of(files).cases[0]
    assert dict(case.recorded("steps")[0].columns) == {
        "own prompt": "What is the capital of Peru? Think step by step."
    }


@pytest.mark.parametrize(
    ("questions", "answers", "match"),
    [
        (sheet("question,expected", "{q},{a}"), sheet("output", "{a}"), BY_POSITION),
        (QUESTIONS, sheet("id,output", "{i},{a}"), BY_POSITION),
        (
            sheet("index,question,expected", "{i},{q},{a}"),
            sheet("index,output", "{i},{a}"),
            "index",
        ),
        (sheet("land,question,expected", "L{i},{q},{a}"), sheet("land,output", "L{i},{a}"), "land"),
    ],
    ids=["no key", "counted from 0 and from 1", "row numbers", "an unusual column"],
)
def test_rows_are_never_paired_by_position_without_the_users_word(questions, answers, match):
    files = {"quiz.csv": questions, "mine.csv": answers}
    with pytest.raises(MatchError) as caught:
        joined(files)
    assert match in caught.value.choices
    assert answers_of(draft_of(files, match=match), "mine") == CAPITALS


def test_a_column_that_no_file_has_or_that_many_cases_share_cannot_match():
    files = {
        "quiz.csv": sheet("topic,question", "geo,{q}"),
        "mine.csv": sheet("topic,prompt,output", "geo,x{n},{a}"),
    }
    with pytest.raises(MatchError, match="None of the files has a column “nope”"):
        joined(files, match="nope")
    with pytest.raises(EvalcoreError, match="Many cases have the same “topic”"):
        joined(files, match="topic")


def test_a_repeated_input_is_told_apart_by_the_other_columns():
    draft = draft_of(
        {
            "a.csv": "question,expected,output\nWhich is true?,A,a1\nWhich is true?,B,a2\nHi?,C,a3\n",
            "b.csv": "question,expected,output\nHi?,C,b3\nWhich is true?,B,b2\nWhich is true?,A,b1\n",
        }
    )
    assert answers_of(draft, "b") == ["b1", "b2", "b3"]


def test_a_repeated_input_is_repeats_of_one_question_and_is_named_if_it_could_be_several():
    answers = "question,output\nOne?,x\nOne?,y\n"
    draft = draft_of({"quiz.csv": "question,expected\nOne?,1\n", "mine.csv": answers})
    assert draft.dataset.repeats == {"mine": 2}
    draft = draft_of({"quiz.csv": "question,expected\nOne?,1\nOne?,2\n", "mine.csv": answers})
    assert "Matched 2 rows of mine.csv in their order" in said(draft)


def test_what_did_not_match_is_named_in_both_directions():
    answers = sheet("id,output", "{n},{a}", range(5)) + "99,stray\n"
    result = joined({"quiz.csv": QUESTIONS, "mine.csv": answers})
    assert [file.unmatched for file in result.files] == [("6",), ("99",)]
    assert result.draft.dataset.size == 6
    assert "1 row of quiz.csv matches no row of another file: “6”" in said(result.draft)
    assert "Left out 1 row of mine.csv that matches no case: “99”" in said(result.draft)


def test_models_that_answered_a_sample_of_the_questions_are_compared_on_it():
    files = {"quiz.csv": QUESTIONS}
    files |= {f"{name}.csv": sheet("id,output", "{n},{a}" + name, [1, 4]) for name in "ab"}
    draft = draft_of(files)
    assert [case.id for case in draft.cases] == ["2", "5"]
    assert "The models answered 2 of 6 questions" in said(draft)


def test_expected_answers_that_differ_are_named_or_asked_about():
    header = "id,question,expected,output"
    wrong = sheet(header, "{n},{q},{a},{a}").replace("Oslo,", "Bergen,")
    draft = draft_of({"a.csv": wrong, "quiz.csv": QUESTIONS})
    assert [case.expected for case in draft.cases] == CAPITALS
    assert "different expected answers for 1 case (“5”). Those of “quiz.csv”" in said(draft)
    with pytest.raises(DoubtError, match=r"1 case \(“5”\). Which are right\?"):
        joined({"a.csv": wrong, "b.csv": sheet(header, "{n},{q},{a},no")})


def test_a_column_named_answer_is_a_models_where_each_file_has_its_own():
    files = {
        f"{name}.csv": sheet("question,answer", "{q},{a} " + name) for name in ("rag", "plain")
    }
    dataset = draft_of(files).dataset
    assert (dataset.outputs, dataset.columns.expected) == (("rag", "plain"), "")
    draft = draft_of({"test.csv": sheet("question,answer", "{q},{a}"), **files})
    assert [case.expected for case in draft.cases] == CAPITALS


def test_a_file_of_expected_answers_is_told_by_its_name_or_asked_about():
    files = {"quiz.csv": sheet("id,question", "{n},{q}"), "mine.csv": sheet("id,output", "{n},no")}
    draft = draft_of(files | {"gold.csv": sheet("id,answer", "{n},{a}")})
    assert ([case.expected for case in draft.cases], draft.dataset.outputs) == (CAPITALS, ("mine",))
    with pytest.raises(DoubtError, match="the expected answers, or a model's"):
        joined(files | {"answers.csv": sheet("id,answer", "{n},{a}")})


def test_parts_of_one_table_are_stacked_and_can_be_sliced_by_file():
    parts = {
        "south.csv": sheet("id,question,expected,output", "{n},{q},{a},{a}", range(3)),
        "sums.csv": sheet("id,question,expected,output", "{n},Add 7 to {n}.,x{n},{a}", range(3)),
    }
    draft = draft_of(parts)
    assert (len(draft.dataset.outputs), draft.dataset.groups) == (1, ("file",))
    assert [case.id for case in draft.cases][2:4] == ["south/3", "sums/1"]
    assert "stacked as 2 parts" in said(draft)


@pytest.mark.parametrize("pattern", ["{model}_{subject}.csv", "{model}/{subject}.csv"])
def test_a_file_for_each_model_and_subject(pattern):
    questions = {"maps": "{q}", "sums": "Add 7 to {n}."}
    files = {
        pattern.format(model=model, subject=subject): sheet(
            "id,question,output", f"{{n}},{question},{model}"
        )
        for model in ("red", "blue")
        for subject, question in questions.items()
    }
    draft = draft_of(files)
    assert [case.outputs for case in draft.cases] == [{"red": "red", "blue": "blue"}] * 12
    assert {case.metadata["file"] for case in draft.cases} == {"maps", "sums"}


def test_bare_answers_go_to_the_questions_with_the_nearest_name():
    files = {"maps.csv": QUESTIONS, "sums.csv": sheet("id,question,expected", "{n},Add {n}.,x{n}")}
    with pytest.raises(EvalcoreError, match="not clear which of them mine.csv answers"):
        joined(files | {"mine.csv": sheet("id,output", "{n},{a}")})
    answers = {
        "mine_sums.csv": sheet("id,output", "{n},x{n}"),
        "mine_maps.csv": sheet("id,output", "{n},{a}"),
    }
    draft = draft_of(files | answers)
    assert answers_of(draft, "mine") == [case.expected for case in draft.cases]


@pytest.mark.parametrize("copy", ["a (1).csv", "./a.csv"])
def test_the_same_file_twice_is_refused(copy):
    text = sheet("id,question,output", "{n},{q},{a}")
    with pytest.raises(EvalcoreError, match="The same file is given twice"):
        joined({"a.csv": text, copy: text})
    assert "Is it a copy?" in said(draft_of({"a.csv": text, "b.csv": text}))


@pytest.mark.parametrize(
    ("prompt", "is_named"), [("{q} Think step by step.", True), ('"{q}!"', False)]
)
def test_without_ids_a_question_is_found_in_another_prompt(prompt, is_named):
    files = {
        "x.csv": sheet("prompt,expected,output", "{q},{a},no"),
        "y.csv": sheet("prompt,expected,output", prompt + ",{a},{a}", BACKWARDS),
    }
    draft = draft_of(files)
    assert answers_of(draft, "y") == CAPITALS
    assert ("matched on the question within them" in said(draft)) == is_named


def test_the_same_cases_in_other_words_are_not_stacked():
    files = {
        "x.csv": sheet("prompt,expected,output", "{q},{a},no"),
        "y.csv": sheet("prompt,expected,output", "Name seat of government {n},{a},{a}"),
    }
    with pytest.raises(MatchError, match="their rows seem to be about the same cases"):
        joined(files)


def test_the_first_files_model_comes_first_though_it_lacks_the_first_case():
    files = {
        "quiz.csv": QUESTIONS,
        "b.csv": sheet("id,output", "00{n},{a}", range(1, 6)),
        "a.csv": sheet("id,output", "{n},no"),
    }
    assert draft_of(files).dataset.outputs == ("b", "a")


def test_an_answer_key_is_not_told_from_a_model_by_a_name_alone():
    key, answers = sheet("id,question,answer", "{n},{q},{a}"), sheet("id,output", "{n},no")
    draft = draft_of({"quiz_v2.csv": key, "mine.csv": answers})
    assert (draft.dataset.columns.expected, draft.dataset.outputs) == ("answer", ("mine",))
    with pytest.raises(DoubtError, match="trivia.csv: Does “answer” hold the expected answers"):
        joined({"trivia.csv": key, "gpt.csv": sheet("id,question,answer", "{n},{q},no")})


def test_bare_answers_follow_the_questions_ids_and_not_another_models_row_numbers():
    lines = sheet("", "Be brief. {q},no", BACKWARDS).split("\n")[1:-1]
    numbered = "id,prompt,answer\n" + "".join(f"{n},{line}\n" for n, line in enumerate(lines, 1))
    files = {"quiz.csv": QUESTIONS, "red.csv": numbered, "blue.csv": sheet("id,output", "{n},{a}")}
    draft = draft_of(files)
    assert (answers_of(draft, "blue"), answers_of(draft, "red")) == (CAPITALS, ["no"] * 6)


def test_row_order_leaves_a_file_whose_ids_match_joined_on_them():
    texts = {
        "questions.csv": "id,question\n" + "".join(f"{n},Why {n}?\n" for n in (1, 2, 3)),
        "alpha.csv": "id,response\n" + "".join(f"{n},Alpha {n}\n" for n in (3, 1, 2)),
        "beta.csv": "response\n" + "".join(f"Beta {n}\n" for n in (1, 2, 3)),
    }
    files = [Upload(name, text.encode()) for name, text in texts.items()]
    workspace = evalcore.Workspace()
    cases = workspace.datasets.cases(workspace.datasets.add(files, match="row order"))
    assert cases[0].outputs == {"alpha": "Alpha 1", "beta": "Beta 1"}
