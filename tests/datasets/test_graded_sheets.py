"""Each score stays with its own model, on its own scale and in its own direction."""

import json

import openpyxl
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.datasets.sheets.model_sheets import MODEL_SHEETS
from evalcore.records.doubts import DoubtError
from tests.support.joined_files import QUESTIONS, draft_of, said, written

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PROMPTS = [f"Write a note to customer {number} about the order." for number in range(12)]


def graded(header, reply, *columns):
    """A CSV text of prompts and replies. Each further column repeats the values given for it."""
    rows = [
        [prompt, f"{reply} number {row}", *(str(each[row % len(each)]) for each in columns)]
        for row, prompt in enumerate(PROMPTS)
    ]
    return "\n".join([header, *map(",".join, rows)]) + "\n"


MONDAY = graded("prompt,response,rating", "We are sorry about order", [5, 4])
TUESDAY = "Your parcel will come as"
ONLY_SCORES = "id,llama,mistral\n" + "".join(f"{n},{8 + n % 3},{5 + n % 3}\n" for n in range(12))


def means(report):
    """Each model's mean score, as a fraction of its scale."""
    runs = json.loads(report.render("json"))["runs"]
    scores = {run["model"]: [each["score"] for each in run["results"]] for run in runs}
    return {model: round(sum(each) / len(each), 3) for model, each in scores.items()}


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"outputs": ["llama"]}, {"llama": 0.889}),
        ({"outputs": ["Mistral"]}, {"mistral": 0.556}),
        ({"outputs": ["llama"], "scores": ["llama"]}, {"llama": 0.889}),
        ({"outputs": ["new"], "model_names": {"llama": "new"}}, {"new": 0.889}),
    ],
)
def test_naming_a_model_without_text_only_chooses_it(tmp_path, options, expected):
    (file,) = written(tmp_path, {"scores.csv": ONLY_SCORES})
    assert means(evalcore.run(file, **options)) == expected


def test_a_model_is_not_given_anothers_scores(tmp_path):
    (file,) = written(tmp_path, {"scores.csv": ONLY_SCORES})
    with pytest.raises(EvalcoreError, match="“mistral” are another model's"):
        evalcore.run(file, outputs=["llama"], scores=["mistral"])


def test_a_model_of_a_long_file_may_be_named_like_a_column(tmp_path):
    text = "prompt,model,response,rating,pilot\n" + "".join(
        f"{prompt},{model},Some reply,{rating},old\n"
        for prompt in PROMPTS
        for model, rating in (("baseline", 3), ("pilot", 5))
    )
    (file,) = written(tmp_path, {"long.csv": text})
    assert means(evalcore.run(file, outputs=["pilot"])) == {"pilot": 1}


@pytest.mark.parametrize(
    "header", ["prompt,answer,rating", "Prompt,Answer,Grade", "prompt,response,score"]
)
def test_graded_answers_are_a_models_and_share_the_only_score(tmp_path, header):
    files = written(tmp_path, {"mon.csv": MONDAY, "tue.csv": graded(header, TUESDAY, [3, 2])})
    for ordered in (files, files[::-1]):
        report = evalcore.run(ordered)
        assert means(report) == {"mon": 0.875, "tue": 0.375}
        assert evalcore.compare(*report.runs).verdict.startswith("mon is better than tue")


def test_answers_that_may_be_a_key_are_asked_about():
    first = graded("prompt,response", "We are sorry about order")
    second = graded("prompt,answer", TUESDAY)
    with pytest.raises(DoubtError, match="the expected answers, or a model's"):
        draft_of({"mon.csv": first, "tue.csv": second})
    assert draft_of({"mon.csv": first, "gold.csv": second}).dataset.columns.expected == "answer"
    with pytest.raises(DoubtError, match="the expected answers, or a model's"):
        draft_of({"mon.csv": MONDAY, "gold.csv": graded("prompt,answer,rating", TUESDAY, [3, 2])})


def test_scores_beside_an_answer_key_are_not_dropped_silently(cli, tmp_path):
    tuesday = graded("prompt,answer,rating", TUESDAY, [3, 2])
    files = written(tmp_path, {"mon.csv": MONDAY, "tue.csv": tuesday})
    ended = cli("run", *files, "--expected", "answer")
    assert "No answer is scored by “rating” in tue.csv" in ended.err


def test_scores_that_may_differ_are_kept_apart_with_a_way_to_go_on(tmp_path):
    tone = graded("prompt,response,clarity", TUESDAY, [3, 2])
    assert "the same header in each file" in said(draft_of({"mon.csv": MONDAY, "tue.csv": tone}))
    files = {"mon.csv": MONDAY, "tue.csv": graded("prompt,response,score", TUESDAY, [9, 7])}
    assert "on different scales" in said(draft_of(files))
    report = evalcore.run(written(tmp_path, files), scale=(0, 10))
    assert means(report) == {"mon": 0.45, "tue": 0.8}


def test_separate_runs_compare_on_their_only_scores(tmp_path):
    files = {
        "mon.csv": graded("prompt,response,rating", "Sorry about order", [9, 8]),
        "tue.csv": graded("prompt,response,score", TUESDAY, [7, 2]),
        "wed.csv": graded("prompt,response,grade", TUESDAY, [7, 0]),
        "thu.csv": graded("prompt,response,clarity", TUESDAY, [7, 2]),
    }
    paths = written(tmp_path, files)
    monday, tuesday, wednesday, thursday = (evalcore.run(path).runs[0] for path in paths)
    assert evalcore.compare(monday, tuesday).units.difference == pytest.approx(-4)
    assert evalcore.compare(monday, tuesday, metric="pass_rate").difference == -0.5
    with pytest.raises(EvalcoreError, match="from 0 to 10, run “mon” again with that scale"):
        evalcore.compare(monday, wednesday)
    again = evalcore.run(paths[0], scale=(0, 10)).runs[0]
    assert evalcore.compare(again, wednesday).units.difference == pytest.approx(-5)
    with pytest.raises(EvalcoreError, match=r"It has “clarity”.*the same header"):
        evalcore.compare(monday, thursday)


def scores_of(header, *columns):
    text = graded(f"prompt,response,{header}", TUESDAY, *columns)
    return draft_of({"sheet.csv": text}).dataset.scores


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("needs_rewrite_score", [0, 1]),
        ("needs_rewrite_score", [2, 5]),
        ("sarcasm score", ["yes", "no"]),
        ("low_quality", ["Y", "N"]),
        ("not_helpful", [0, 1]),
        ("gpt4_judge_spam_score", [0, 1]),
    ],
)
def test_an_unknown_direction_is_asked_about(name, cells):
    with pytest.raises(DoubtError, match="Which is better"):
        scores_of(name, cells)


@pytest.mark.parametrize(
    "name", ["score", "is_correct", "gpt-4o-mini judge score", "human_rating", "non_toxic_score"]
)
def test_a_known_direction_is_not_asked_about(name):
    assert not scores_of(name, [0, 1])[name].lower_is_better


def test_an_unknown_side_score_does_not_block_the_verdict():
    assert list(scores_of("rating,sarcasm score", [5, 4], [0, 1])) == ["rating"]


@pytest.mark.parametrize("header", ["score,max_score", "Points,Out of", "score,maximum score"])
def test_a_column_of_maximums_sets_the_scale(tmp_path, header):
    (scale,) = scores_of(header, [5, 3], [20]).values()
    assert (scale.low, scale.high) == (0, 20)
    text = graded(f"prompt,response,{header}", TUESDAY, [5, 5, 4], [5, 10, 20])
    assert means(evalcore.run(written(tmp_path, {"a.csv": text}))) == {"response": 0.567}


def test_a_maximum_applies_only_to_its_own_score():
    assert scores_of("score,max_tokens", [5, 3], [20])["score"].high == 5
    scores = scores_of("score,clarity,max_clarity", [5, 3], [4, 2], [20])
    assert (scores["score"].high, scores["clarity"].high) == (5, 20)


def test_a_files_own_verdicts_that_disagree_are_stated(tmp_path):
    rows = [
        f"{n},{model},Paris,{label} Answer"
        for n in range(1, 7)
        for model, label in (("red", "Correct"), ("blue", "Incorrect"))
    ]
    answers = "\n".join(["id,model,output,label", *rows])
    files = written(tmp_path, {"quiz.csv": QUESTIONS, "answers.csv": answers})
    report = evalcore.run(files)
    comparison = evalcore.compare(*report.runs)
    assert "on 6 of 12 answers, and passes 100.0% for red and 0.0% for blue" in comparison.verdict
    assert "--scorer file:NAME" in comparison.notes[0]
    assert "disagrees" in evalcore.run(files, outputs=["red"]).render("markdown")
    assert "disagrees" not in evalcore.run(files, outputs=["blue"]).render("markdown")
    assert means(evalcore.run(files, scorers=["file:label"])) == {"red": 1, "blue": 0}


def workbook(tmp_path, sheets):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    for title, text in sheets.items():
        sheet = book.create_sheet(title)
        for line in text.splitlines():
            sheet.append(line.split(","))
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


BY_MODEL = {"Red": MONDAY, "Blue": graded("Prompt,Response,Rating", TUESDAY, [3, 2])}


def test_a_sheet_for_each_model_is_one_table(tmp_path):
    file = workbook(tmp_path, BY_MODEL)
    assert means(evalcore.run(file)) == {"Red": 0.875, "Blue": 0.375}
    assert means(evalcore.run(file, sheet="Blue")) == {"Response": 0.375}


@pytest.mark.parametrize(
    "other",
    [
        MONDAY.replace("customer", "supplier"),
        graded("prompt,response,rating", "We are sorry about order", [1, 2]),
    ],
    ids=["other questions", "the same answers"],
)
def test_sheets_that_are_no_models_are_read_alone(tmp_path, other):
    file = workbook(tmp_path, {"First": MONDAY, "Second": other})
    assert build(read_table(file)).dataset.outputs == ("response",)
    with pytest.raises(EvalcoreError, match="does not have a sheet for each model"):
        read_table(file, sheet=MODEL_SHEETS)


def test_the_form_offers_one_sheet_or_all(app, tmp_path):
    app.open("home")
    app.upload(
        "A CSV, Excel, JSON or Parquet file, or several together", workbook(tmp_path, BY_MODEL)
    )
    assert "The sheets “Red”, “Blue” are read as a model each" in app.text
    app.choose("Sheet", "Blue")
    assert "Sheet “Blue” of an Excel workbook." in app.text
    app.choose("Sheet", MODEL_SHEETS)
    assert "The sheets “Red”, “Blue” are read as a model each" in app.text


@pytest.mark.parametrize(("meaning", "rates"), [("no", (0.5, 0.75)), ("yes", (0.5, 0.25))])
def test_a_score_of_marks_and_blanks_is_asked_about(tmp_path, meaning, rates):
    path = tmp_path / "ticks.csv"
    rows = [f"Why {n}?,{'x' * (n % 2)},{'X' * (n % 4 > 0)}\n" for n in range(20)]
    path.write_text("Question,GPT correct,Claude correct\n" + "".join(rows))
    with pytest.raises(evalcore.EvalcoreError, match=f"--blank-means {meaning}"):
        evalcore.run(path)
    report = evalcore.run(path, blank_means=meaning)
    assert tuple(run.summary.pass_rate for run in report.runs) == rates


def test_the_verdict_names_another_score_that_has_the_opposite_winner(tmp_path):
    path = tmp_path / "two.csv"
    rows = [f"Why {n}?,5,2,{3 + n % 2},4\n" for n in range(30)]
    header = "Question,GPT fluency,GPT overall,Claude fluency,Claude overall\n"
    path.write_text(header + "".join(rows))
    verdict = evalcore.run(path).comparison.verdict
    assert verdict.startswith("GPT is better than Claude on fluency")
    assert verdict.endswith("But Claude is better on the file's “overall”.")
