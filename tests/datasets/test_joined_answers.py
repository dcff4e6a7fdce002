"""In a joined dataset, each answer has its model's name, and its own columns and scores."""

import pytest

from evalcore import EvalcoreError
from evalcore.datasets.dataset_votes import choice_between
from evalcore.records.datasets import Sample
from tests.support.joined_files import CAPITALS, QUESTIONS, answers_of, draft_of, said, sheet


def answers(text="{a}", header="id,output"):
    return sheet(header, "{n}," + text)


@pytest.mark.parametrize(
    ("paths", "models"),
    [
        (["bm25.csv", "dense.csv"], ("bm25", "dense")),
        (["gpt-3.5.csv", "results_v2.csv"], ("gpt-3.5", "results_v2")),
        (["r/red/model_outputs.csv", "r/blue/model_outputs.csv"], ("red", "blue")),
        (["red/out/maps.csv", "blue/out/maps.csv"], ("red", "blue")),
        (["red/output.csv", "blue/predictions.csv"], ("red", "blue")),
        (["output.csv", "model_outputs.csv"], ("Model A", "Model B")),
        (["model_outputs.csv", "model_outputs (1).csv"], ("Model A", "Model B")),
    ],
)
def test_a_model_is_named_after_its_file_or_its_folder(paths, models):
    files = {path: sheet("id,question,output", f"{{n}},{{q}},{path}") for path in paths}
    draft = draft_of(files)
    assert draft.cases[0].outputs == dict(zip(models, paths, strict=True))
    assert ("“Model B” is from" in said(draft)) == ("Model B" in models)
    with_questions = draft_of({"elsewhere/quiz.csv": QUESTIONS, **files})
    assert with_questions.dataset.outputs == models


@pytest.mark.parametrize("column", ["model", "generator", "model_id"])
def test_a_model_is_named_by_its_column_and_can_be_renamed(column):
    files = {"quiz.csv": QUESTIONS}
    files |= {f"{n}.csv": answers(f"m{n},{{a}}", f"id,{column},output") for n in (1, 2)}
    assert draft_of(files).dataset.outputs == ("m1", "m2")
    assert draft_of(files, model_names={"m2": "new"}).dataset.outputs == ("m1", "new")


def test_one_model_in_two_files_is_two_models_or_repeats():
    files = {"quiz.csv": QUESTIONS}
    files |= {f"{day}.csv": answers(f"gpt,{day}", "id,model,output") for day in ("mon", "tue")}
    assert draft_of(files).cases[0].outputs == {"gpt (mon)": "mon", "gpt (tue)": "tue"}
    draft = draft_of(files, model_names={"gpt (mon)": "gpt", "gpt (tue)": "gpt"})
    assert [sample.output for sample in draft.cases[0].recorded("gpt")] == ["mon", "tue"]


def test_one_models_answers_to_other_cases_are_its_parts():
    files = {
        "quiz.csv": QUESTIONS,
        "mine_part1.csv": sheet("id,output", "{n},{a}", range(3)),
        "mine_part2.csv": sheet("id,output", "{n},{a}", range(3, 6)),
    }
    assert answers_of(draft_of(files), "mine") == CAPITALS


def test_wide_long_and_single_files_mix():
    wide = sheet("id,question,expected,output_a,output_b", "{n},{q},{a},1,2")
    long = answers("x,3", "id,model,output") + answers("y,4", "").lstrip()
    draft = draft_of({"wide.csv": wide, "long.csv": long, "mine.csv": answers("5")})
    assert draft.cases[5].outputs == {
        "output_a": "1",
        "output_b": "2",
        "x": "3",
        "y": "4",
        "mine": "5",
    }


def test_each_answer_keeps_its_context_score_error_latency_and_cost():
    draft = draft_of(
        {
            "red.csv": sheet(
                "id,question,topic,retrieved_contexts,output,red_score,latency_ms,cost,error",
                "{n},{q},t{n},Red text {n},{a},{n},120,0.5,",
            ),
            "blue.csv": sheet(
                "id,question,Topic,Context,output,Blue score,latency_s,cost,error",
                "{n},{q},t{n},Blue text {n},{a},7,2,0.25,",
            ).replace("Cairo,7,2,0.25,", ",,2,0.25,timeout"),
        }
    )
    (red,), (blue,) = draft.cases[0].samples.values()
    assert red.columns == (("Context", "Red text 1"),)
    assert blue.columns == (("Context", "Blue text 1"),)
    assert (red.scores, red.latency_ms, red.cost_usd) == ((("score", "1"),), 120, 0.5)
    assert (blue.scores, blue.latency_ms, blue.cost_usd) == ((("score", "7"),), 2000, 0.25)
    assert draft.cases[5].recorded("blue")[0].error == "timeout"
    assert list(draft.cases[0].metadata.values()) == ["t1"]


def test_an_answer_without_a_context_is_not_given_anothers():
    files = {
        "rag.csv": sheet("question,context,output", "{q},Atlas page {n},{a}"),
        "plain.csv": sheet("question,output", "{q},no"),
    }
    case = draft_of(files).cases[0]
    assert (case.metadata, case.recorded("plain")[0].columns) == ({}, (("context", ""),))


def test_a_context_that_the_files_share_stays_with_the_case():
    files = {f"{n}.csv": sheet("question,context,output", "{q},Atlas page {n}," + n) for n in "ab"}
    case = draft_of(files).cases[0]
    assert (case.metadata, case.samples) == ({"context": "Atlas page 1"}, {})


@pytest.mark.parametrize(
    "scores",
    [
        {"marks.csv": answers("Red,8", "id,model,score") + answers("blue,3", "").lstrip()},
        {"marks.csv": answers("8,3", "id,red_score,blue_score")},
        {"red_scores.csv": answers("8", "id,score"), "blue_scores.csv": answers("3", "id,score")},
    ],
    ids=["long", "wide", "a file for each"],
)
def test_scores_in_another_file_go_to_the_answers(scores):
    files = {"quiz.csv": QUESTIONS, "red.csv": answers(), "blue.csv": answers("no")}
    draft = draft_of(scores | files)
    assert (draft.dataset.outputs, list(draft.dataset.scores)) == (("red", "blue"), ["score"])
    (red,), (blue,) = draft.cases[0].samples.values()
    assert (red.output, red.scores) == ("Lima", (("score", "8"),))
    assert (blue.output, blue.scores) == ("no", (("score", "3"),))


def test_scores_that_name_no_model_are_refused_until_they_are_given_one():
    files = {"quiz.csv": QUESTIONS, "red.csv": answers(), "blue.csv": answers("no")}
    files["marks.csv"] = answers("8", "id,score")
    with pytest.raises(EvalcoreError, match="does not say whose answers it scores"):
        draft_of(files)
    case = draft_of(files, model_names={"marks": "blue"}).cases[0]
    assert [case.recorded(model)[0].scores for model in case.outputs] == [(), (("score", "8"),)]


def test_two_judges_scores_of_one_answer_are_both_kept():
    files = {"quiz.csv": QUESTIONS, "red.csv": answers()}
    files |= {
        f"{judge}.csv": answers(f"red,{score}", "id,model,score")
        for judge, score in (("strict", 6), ("kind", 9))
    }
    (sample,) = draft_of(files).cases[0].recorded("red")
    assert sample.scores == (("score", "6"), ("score (kind)", "9"))


def test_peoples_grades_and_choices_in_other_files_check_the_scoring():
    files = {"quiz.csv": QUESTIONS, "red.csv": answers(), "blue.csv": answers("no")}
    files["grades.csv"] = answers("red,4", "id,model,human_rating") + answers("red,5", "").lstrip()
    files["votes.csv"] = answers("blue", "id,winner")
    draft = draft_of(files, model_names={"blue": "new"})
    assert (draft.dataset.scores, draft.dataset.repeats) == ({}, {})
    (sample,) = draft.cases[0].recorded("red")
    assert sample.grades == (("human_rating", "4"), ("human_rating (2)", "5"))
    assert choice_between(draft.dataset, draft.cases[0], "winner", ("red", "new")) == "b"


def test_a_scored_copy_of_a_models_answers_is_that_model():
    files = {"quiz.csv": QUESTIONS, "red.csv": answers()}
    draft = draft_of(files | {"red_results.csv": answers("{a},true", "id,output,passed")})
    assert draft.cases[0].samples == {"red": (Sample("Lima", scores=(("passed", "true"),)),)}
