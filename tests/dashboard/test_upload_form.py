"""The upload form: what it says and asks about files, and what can be changed in it."""

import json

import openpyxl
import pytest

from evalcore.records.columns import ROLES
from evalcore.records.text import markdown_text
from evalcore.reports.sentences.datasets import ROLE_LABELS
from evalcore.workspace.datasets import Datasets
from tests.support.tools import FAULTS, write_csv

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"
SAVE = "Save dataset"
QUESTIONS = [f"What is {number} and one more?" for number in range(12)]


@pytest.fixture
def drop(app):
    """A function that drops files on the Datasets page, whose form stores them without a run."""
    app.open("datasets")
    return lambda *paths: app.upload(UPLOADER, *paths)


@pytest.fixture
def save(app, workspace):
    """A function that stores what the form holds, and returns the dataset."""

    def store():
        app.click(SAVE)
        return workspace.datasets.all()[0]

    return store


def questions_file(folder):
    rows = [[f"q{number}", text, number + 1] for number, text in enumerate(QUESTIONS)]
    return write_csv(folder / "questions.csv", ["id", "question", "expected"], rows)


def answers_file(folder, name, numbers=range(12), text="It is {}."):
    folder.mkdir(exist_ok=True)
    rows = [[f"q{number}", text.format(number + 1)] for number in numbers]
    return write_csv(folder / name, ["id", "output"], rows)


def scored_file(folder):
    header = ["question", "gpt_answer", "llama_answer", "gpt_score", "llama_score"]
    rows = [
        [text, f"Long {text}", f"Short {text}", 8 + n % 3, 6] for n, text in enumerate(QUESTIONS)
    ]
    return write_csv(folder / "scored.csv", header, rows)


def value(app, label):
    return app._control(label, "selectbox", "radio", "text_input", "number_input").value


def test_every_role_has_a_label_of_its_own():
    assert set(ROLE_LABELS) == set(ROLES)
    assert len(set(ROLE_LABELS.values())) == len(ROLES)


def test_files_dropped_one_after_another_are_joined_and_named(app, drop, save, tmp_path):
    drop(answers_file(tmp_path, "gpt.csv"))
    drop(answers_file(tmp_path, "llama.csv", text="Maybe {}"))
    drop(questions_file(tmp_path))
    assert (
        "12 cases from 3 files, joined on “id”, with expected answers and the answers of “gpt” and "
        "“llama”." in app.lines
    )
    assert save().outputs == ("gpt", "llama")


@pytest.mark.parametrize(
    ("numbers", "ending"),
    [
        (range(14), "; 2 rows of llama.csv did not match."),
        (range(9), "; there is no answer of “llama” to 3 cases."),
    ],
)
def test_the_first_sentence_says_what_did_not_match(app, drop, tmp_path, numbers, ending):
    llama = answers_file(tmp_path, "llama.csv", numbers, "Maybe {}")
    drop(questions_file(tmp_path), answers_file(tmp_path, "gpt.csv"), llama)
    assert next(line for line in app.lines if "joined on" in line).endswith(ending)


def test_a_file_dropped_twice_counts_once_and_a_namesake_is_another_model(app, drop, tmp_path):
    first = answers_file(tmp_path / "a", "results.csv")
    drop(questions_file(tmp_path), first, first)
    assert "from 2 files" in app.text
    drop(answers_file(tmp_path / "b", "results.csv", text="Maybe {}"))
    assert "the answers of “Model A” and “Model B”" in app.text
    assert "“Model B” is from results (2).csv. Name them (see “Model names”)" in app.text


def test_models_are_renamed_and_never_merged(app, drop, save, tmp_path):
    llama = answers_file(tmp_path, "llama.csv", text="Maybe {}")
    drop(questions_file(tmp_path), answers_file(tmp_path, "gpt.csv"), llama)
    app.fill("Name of “gpt”", "LLAMA")
    assert "Two models would be named" in app.text
    assert SAVE not in app.buttons
    app.fill("Name of “gpt”", "Current")
    app.fill("Name of “llama”", "Next")
    app.fill("Name of “llama”", "")
    assert save().outputs == ("Current", "llama")


def test_a_name_stays_with_its_file_when_another_is_added(app, drop, save, tmp_path):
    drop(questions_file(tmp_path), answers_file(tmp_path, "gpt.csv"))
    app.fill("Name of “gpt”", "Current")
    drop(answers_file(tmp_path, "llama.csv", text="Maybe {}"))
    assert save().outputs == ("Current", "llama")


def test_the_column_to_match_on_can_be_picked(app, drop, save, workspace, tmp_path):
    def file(name, order):
        rows = [[f"{name} asks: {QUESTIONS[n]}", f"topic {n}", f"{name} {n}"] for n in order]
        return write_csv(tmp_path / f"{name}.csv", ["prompt", "about", "output"], rows)

    drop(file("gpt", range(12)), file("llama", reversed(range(12))))
    app.choose("Match the files on", "about")
    assert "12 cases from 2 files, joined on “about”" in app.text
    assert workspace.datasets.cases(save())[0].outputs == {"gpt": "gpt 0", "llama": "llama 0"}


def test_a_role_is_changed_in_one_file_of_several(app, drop, save, tmp_path):
    drop(answers_file(tmp_path, "gpt.csv"), questions_file(tmp_path))
    app.open_tab(markdown_text("questions.csv"))
    assert value(app, "expected") == "Expected answer"
    app.choose("expected", "Other")
    dataset = save()
    assert (dataset.columns.expected, dataset.outputs) == ("", ("gpt",))


def test_a_column_has_one_role_and_a_model_taken_away_stays_away(app, drop):
    drop(FAULTS / "right_answer.csv")
    app.choose("GPT answer", "Other")
    assert "with expected answers and the answers of “Claude answer”." in app.text
    app.choose("GPT answer", "Expected answer")
    assert value(app, "Right answer") == "Other"
    app.click("Undo my changes")
    assert "the answers of “GPT answer” and “Claude answer”." in app.text
    assert value(app, "Right answer") == "Expected answer"


def test_a_column_is_given_to_a_model(app, drop, save, workspace, tmp_path):
    header = ["question", "output_a", "output_b", "left", "right"]
    rows = [[text, "x", "y", f"doc {n}", f"page {n}"] for n, text in enumerate(QUESTIONS)]
    drop(write_csv(tmp_path / "wide.csv", header, rows))
    for column, model in (("left", "output_b"), ("right", "output_a")):
        app.choose(column, "Context")
        app.choose(f"Model of {column}", f"Of {model}")
    case = workspace.datasets.cases(save())[0]
    assert case.recorded("output_a")[0].columns == (("context", "page 0"),)
    assert case.recorded("output_b")[0].columns == (("context", "doc 0"),)


def test_scores_that_were_swapped_are_given_to_their_models(app, drop, save, workspace, tmp_path):
    drop(scored_file(tmp_path))
    app.choose("Model of gpt_score", "Of llama_answer")
    app.choose("Model of llama_score", "Of gpt_answer")
    case = workspace.datasets.cases(save())[0]
    assert case.recorded("gpt_answer")[0].scores == (("score", "6"),)
    assert case.recorded("llama_answer")[0].scores == (("score", "8"),)


def test_a_further_score_does_not_become_the_main_one(app, drop, save, tmp_path):
    rows = [[text, "So", 1 + n % 5, 5 - n % 5] for n, text in enumerate(QUESTIONS)]
    drop(write_csv(tmp_path / "a.csv", ["question", "output", "score", "level"], rows))
    app.choose("level", "Score")
    assert list(save().scores) == ["score", "level"]


def test_a_long_file_has_one_column_of_answers(app, drop, save, workspace, tmp_path):
    rows = [["Why?", model, "Raw", f"Clean {model}"] for model in ("gpt", "llama")]
    drop(write_csv(tmp_path / "a.csv", ["question", "model", "output", "notes"], rows))
    app.choose("notes", "Model's answer")
    assert workspace.datasets.cases(save())[0].outputs["llama"] == "Clean llama"


def test_a_scale_is_proposed_and_edited_and_a_bad_one_can_be_taken_back(app, drop, save, tmp_path):
    drop(scored_file(tmp_path))
    assert [value(app, label) for label in ("Lowest", "Highest", "Passing mark")] == [1, 10, 7]
    app.fill("Highest", 5)
    assert SAVE not in app.buttons
    assert "(see “Scales”)" in app.text
    assert "That change needs your attention at the top." in app.lines
    app.fill("Highest", 20)
    app.fill("Passing mark", 9)
    app.choose("“score”", "Lower is better")
    scale = save().scores["score"]
    assert (scale.high, scale.passing, scale.lower_is_better) == (20, 9, True)


def test_a_doubt_is_asked_with_no_answer_and_the_answer_can_be_changed(app, drop, save, tmp_path):
    question = "Both “input” and “question” could be what a model is asked. Which is it?"
    drop(write_csv(tmp_path / "a.csv", ["input", "question", "output"], [["a", "b", "c"]]))
    assert (value(app, question), value(app, "input")) == (None, None)
    assert SAVE not in app.buttons
    assert "--" not in app.text
    app.choose(question, "Only “input”")
    assert SAVE in app.buttons
    app.choose(question, "Only “question”")
    assert (value(app, "input"), value(app, "question")) == ("Other", "Question")
    assert save().columns.input == "question"


def test_a_role_that_contradicts_an_answer_takes_its_place(app, drop, save, tmp_path):
    drop(write_csv(tmp_path / "a.csv", ["input", "question", "output"], [["a", "b", "c"]]))
    app.choose(app.test.radio[0].label, "Only “input”")
    app.choose("question", "Question")
    assert "Your answers" not in app.lines
    assert save().columns.input == "question"


def test_an_unreadable_file_among_several_is_named_and_can_be_removed(app, drop, tmp_path):
    (tmp_path / "broken.json").write_text('[{"id": ')
    drop(questions_file(tmp_path), tmp_path / "broken.json", answers_file(tmp_path, "gpt.csv"))
    assert [error.value.count("broken") for error in app.test.error] == [1]
    assert SAVE not in app.buttons
    app.remove_upload(UPLOADER, "broken.json")
    assert "12 cases from 2 files" in app.text


def test_a_sheet_and_a_header_row_are_chosen_though_the_guess_is_unreadable(app, drop, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["question", "expected"])
    sheet = book.create_sheet("Cases")
    for row in (["input", "output"], ["question", "expected"], ["Why?", "So"]):
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    drop(tmp_path / "a.xlsx")
    app.choose("Sheet", "Sheet")
    assert "but no rows" in app.text
    app.choose("Sheet", "Cases")
    app.choose("Header row", "Row 2")
    assert "1 case, with expected answers and no model's answers yet." in app.lines
    app.choose("Header row", "No header")
    assert "The first 3 of 3 rows." in app.lines


def test_a_first_row_that_may_be_a_case_is_asked_about(app, drop, tmp_path):
    (tmp_path / "a.csv").write_text("France,Paris\nPeru,Lima\nJapan,Tokyo\n")
    drop(tmp_path / "a.csv")
    (question,) = app.test.radio
    assert question.value is None
    app.choose(question.label.replace("\\", ""), "It is a case")
    assert "The first 3 of 3 rows." in app.lines
    assert value(app, "Header row") == 0


def test_files_are_not_read_or_joined_again_for_a_click(app, drop, monkeypatch, tmp_path):
    drop(questions_file(tmp_path), answers_file(tmp_path, "gpt.csv"))
    for step in ("read", "guess_files", "preview_files"):
        monkeypatch.setattr(Datasets, step, None)
    app.fill("Dataset name", "Sums")
    app.click(SAVE)
    assert "Saved Sums, version 1." in app.text


def test_a_stored_dataset_shows_its_roles_scales_and_own_columns(app, workspace, tmp_path):
    workspace.datasets.add(scored_file(tmp_path))
    app.open("datasets")
    assert "Model's answer | “gpt_answer”, “llama_answer”" in app.lines
    assert "Score | “score” (1 to 10, where 7 or more passes)" in app.lines
    assert app.test.dataframe[0].value["gpt_answer: score"].tolist()[:3] == ["8", "9", "10"]
    rag = workspace.datasets.add([FAULTS / "bm25.csv", FAULTS / "dense.csv"])
    app.open("datasets", dataset=rag.ref)
    assert "Context | “retrieved_contexts” (each answer has its own)" in app.lines


def test_an_export_is_graded_by_its_own_results(app, workspace):
    app.open("home")
    app.upload(UPLOADER, FAULTS / "ragas_metrics.csv")
    assert "2 cases from ragas's export" in app.text
    assert "The file's own “answer_relevancy” grades the answers: 0 to 1" in app.text
    app.click("Get the verdict")
    app.wait_for("completed")
    assert workspace.runs.get("1").spec.scoring.main_file_score.column == "answer_relevancy"


def test_three_models_with_nothing_to_grade_them_are_read_side_by_side(app, tmp_path):
    rows = [{"question": text, "output": f"Well, {text}"} for text in QUESTIONS]
    app.open("home")
    for model in ("gpt", "llama", "bard"):
        lines = [json.dumps(row | {"output": f"{model}: {row['output']}"}) for row in rows]
        (tmp_path / f"{model}.jsonl").write_text("\n".join(lines))
        app.upload(UPLOADER, tmp_path / f"{model}.jsonl")
    app.click("Read the answers side by side")
    app.wait_for("there is no verdict yet")
    assert f"gpt: Well, {QUESTIONS[0]}" in app.text
    assert f"llama: Well, {QUESTIONS[0]}" in app.text


def test_a_model_dropped_later_is_compared_with_the_earlier_one(app, tmp_path):
    def file(name, offset):
        rows = [[text, n + 1, n + offset] for n, text in enumerate(QUESTIONS)]
        return write_csv(tmp_path / name, ["question", "expected", "output"], rows)

    app.open("home")
    app.upload(UPLOADER, file("gpt.csv", 1))
    assert "drop the other one's file as well" in app.text
    app.click("Get the verdict")
    app.wait_for("passed 100.0%")
    app.open("home")
    app.upload(UPLOADER, file("llama.csv", 2))
    assert "in “gpt”, which has the same cases (run 1)" in app.text
    app.click("Get the verdict")
    app.wait_for("gpt (output) is better than llama (output)")
