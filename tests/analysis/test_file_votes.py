"""People's grades and choices in a file check the grading, and count once."""

import csv
import io

import pytest

import evalcore
from evalcore.datasets import build
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.files import Upload
from tests.support.voting import review_queue


def upload(rows, name="graded.csv"):
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return Upload(name, file.getvalue().encode())


def run(workspace, rows):
    return [workspace.runs.get(each.id) for each in evalcore.run(rows, name="graded").runs]


def graded_rows(grade=lambda n: "pass" if n < 24 else "fail"):
    """The scorer passes the first 30 of 40 answers, and by default people pass the first 24."""
    return [
        {"id": n, "input": f"Sum {n}?", "expected": 7, "output": f"It is {7 + (n >= 30)}"}
        | {"human": grade(n)}
        for n in range(40)
    ]


def chosen_rows(choice=lambda n: "B" if n < 30 else "A" if n < 36 else "tie"):
    return [
        {"input": f"Poem {n}", "output_a": f"Roses {n}", "output_b": f"Violets {n}"}
        | {"winner": choice(n)}
        for n in range(40)
    ]


def figures(agreements):
    return {each.raters: (each.n, round(each.observed, 4)) for each in agreements}


def test_grades_check_one_run_and_do_not_score_it(workspace, cli, tmp_path):
    (tmp_path / "graded.csv").write_bytes(upload(graded_rows()).data)
    ended = cli("run", tmp_path / "graded.csv", "--human", "human")
    assert ended.code == 0
    assert "human and the scorers agree on 85.0% of 40 reviews" in ended.out
    assert "the pass rate is 60.0%" in ended.out
    assert workspace.runs.get("1").totals.passed == 30


def test_running_again_doubles_nothing(workspace):
    run(workspace, graded_rows())
    (again,) = run(workspace, graded_rows())
    assert figures(workspace.reviews.trust(again).with_judge) == {
        ("human", "the scorers"): (40, 0.85)
    }


def test_a_new_version_replaces_the_grades_of_the_same_answers(workspace):
    (old,) = run(workspace, graded_rows())
    corrected = graded_rows(lambda n: "" if n < 5 else "pass" if n < 30 else "fail")
    (new,) = run(workspace, corrected)
    for each in (old, new):
        assert list(figures(workspace.reviews.trust(each).with_judge).values()) == [(35, 1)]
    workspace.datasets.delete("graded@2")
    assert list(figures(workspace.reviews.trust(old).with_judge).values()) == [(40, 0.85)]


def test_deleting_the_dataset_leaves_no_vote(workspace):
    run(workspace, graded_rows())
    assert workspace.datasets.delete("graded").votes == 40
    ungraded = [{name: row[name] for name in row if name != "human"} for row in graded_rows()]
    (later,) = run(workspace, ungraded)
    assert workspace.reviews.trust(later).level == "unchecked"


def test_grades_on_some_rows_correct_no_figure(workspace):
    rows = graded_rows(lambda n: "" if n == 39 else "pass")
    (only,) = run(workspace, rows)
    trust = workspace.reviews.trust(only)
    assert trust.with_judge[0].n == 39
    assert not trust.corrected
    assert "grades for 39 of 40 answers" in " ".join(trust.notes)
    assert review_queue(workspace, only, only, "Ann", singly=True, shared=True).done == 0


@pytest.mark.parametrize(("failed", "level"), [(1, "too alike"), (12, "distrusted")])
def test_a_scorer_that_passes_everything_is_not_condemned_by_one_grade(workspace, failed, level):
    (only,) = run(workspace, graded_rows(lambda n: "fail" if n < failed else "pass")[:30])
    trust = workspace.reviews.trust(only)
    assert (trust.level, trust.headline.kappa_ci) == (level, None)


def test_several_graders_are_several_raters_beside_the_files_own_score(workspace):
    rows = [
        {"input": f"Poem {n}", "output": f"Roses {n}", "judge_score": 9 if n < 20 else 2}
        | {"annotator_1": 5 if n < 20 else 1, "annotator_2": 4 if n < 30 else 2}
        for n in range(40)
    ]
    (only,) = run(workspace, rows)
    trust = workspace.reviews.trust(only)
    assert figures(trust.with_judge) == {
        ("annotator_1", "the file's “judge_score”"): (40, 1),
        ("annotator_2", "the file's “judge_score”"): (40, 0.75),
    }
    assert figures(trust.between_people) == {("annotator_1", "annotator_2"): (40, 0.75)}
    assert trust.corrected[0].reviews == 40


def test_a_files_score_is_checked_beside_the_scorer(workspace):
    rows = [row | {"judge_score": 9 if row["id"] < 24 else 1} for row in graded_rows()]
    (only,) = run(workspace, rows)
    assert figures(workspace.reviews.trust(only).with_judge) == {
        ("human", "the scorers"): (40, 0.85),
        ("human", "the file's “judge_score”"): (40, 1),
    }


def test_without_text_each_model_keeps_its_own_grades(workspace):
    rows = [
        {"id": n, "model": model, "score": score, "human": "pass" if score > 5 else "fail"}
        for n in range(20)
        for model, score in (("gpt-4o", 9), ("claude", 2))
    ]
    trust = workspace.reviews.trust(*run(workspace, rows))
    assert list(figures(trust.with_judge).values()) == [(40, 1)]
    assert [figure.corrected for figure in trust.corrected] == [1, 0, -1]


def test_choices_alone_give_the_verdict(workspace, cli, tmp_path):
    (tmp_path / "poems.csv").write_bytes(upload(chosen_rows()).data)
    ended = cli("run", tmp_path / "poems.csv")
    assert ended.code == 0
    assert "People preferred output_b, with a win rate of 80.0% over 40 pairs" in ended.out
    found = cli("compare", 1, 2, "--metric", "preference", "--format", "json").json
    assert (found["rater"], found["winner"], found["win_rate_b"]) == ("people", "b", 0.8)
    assert found["difference"] == pytest.approx(0.6)
    assert cli("compare", 2, 1, "--format", "json").json["win_rate_b"] == pytest.approx(0.2)
    assert workspace.reviews.trust(*workspace.runs.all()).level == "ungraded"


def test_choices_find_their_cases_when_the_question_has_several_parts():
    rows = [row | {"instruction": "Write a poem on this."} for row in chosen_rows()]
    assert evalcore.run(rows).comparison.win_rate_b == 0.8


def test_a_verdict_on_a_few_chosen_rows_says_that_the_rest_could_overturn_it(workspace):
    runs = run(workspace, chosen_rows(lambda n: "B" if n < 12 else ""))
    comparison = workspace.analysis.compare(*runs)
    assert "pairs without a choice are numerous enough to overturn this" in comparison.verdict
    assert "Left out 28 pairs without a choice." in comparison.notes


def test_a_judge_and_a_majority_are_not_counted_as_more_people(workspace):
    rows = [
        {name: row[name] for name in row if name != "winner"}
        | {"rater1": "A", "rater2": "B", "rater3": "B", "human_majority": "B", "judge": "A"}
        for row in chosen_rows()
    ]
    runs = run(workspace, rows)
    assert workspace.analysis.compare(*runs).win_rate_b == 1
    trust = workspace.reviews.trust(*runs)
    assert trust.headline.raters == ("human_majority", "judge")
    assert len(trust.between_people) == 3


@pytest.mark.parametrize(("one_means", "win_rate_b"), [("output_a", 0.25), ("output_b", 0.75)])
def test_a_choice_of_0_and_1_follows_the_side_that_was_named(workspace, one_means, win_rate_b):
    table = workspace.datasets.read(upload(chosen_rows(lambda n: int(n < 30))))
    choice = Columns(roles={"winner": ColumnRole(role="choice", of=one_means)})
    dataset = workspace.datasets.save(build(table, choice))
    download = Upload("copy.csv", workspace.datasets.to_csv(dataset))
    for source in (dataset, workspace.datasets.add(download)):
        assert evalcore.run(source).comparison.win_rate_b == win_rate_b


def test_in_a_file_of_pairs_a_model_that_sits_a_row_out_has_no_error(workspace):
    models = ["gpt-4o", "claude", "llama"]
    rows = [
        {"prompt": f"Poem {n}", "model_a": models[n % 3], "model_b": models[(n + 1) % 3]}
        | {"response_a": f"Roses {n}", "response_b": f"Violets {n}"}
        | {"winner": ["model_a", "tie", "model_b"][n % 3]}
        for n in range(60)
    ]
    report = evalcore.run(rows)
    assert report.complete
    assert [each.summary.cases for each in report.runs] == [40, 40, 40]
    assert "People's choices rank gpt-4o first of 3 models" in report.render("summary")


@pytest.mark.reference
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_llmbar_with_no_flags(workspace, reference):
    evalcore.run(reference / "llmbar" / "mtbench_pairs.csv")
    found = workspace.reviews.trust(workspace.runs.get("1"), workspace.runs.get("2")).headline
    assert (found.raters, found.n, found.observed) == (("human", "gpt4_original_order"), 200, 0.795)
    assert found.kappa == pytest.approx(0.5899, abs=1e-4)


@pytest.mark.reference
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pandalm_with_no_flags(workspace, reference):
    evalcore.run(reference / "pandalm" / "pandalm_pairs.csv")
    ratings = workspace.analysis.leaderboard(workspace.runs.all()).ratings
    assert [round(each.rating) for each in ratings] == [1126, 1013, 997, 958, 907]
    agreements = workspace.reviews.dataset_figures(workspace.datasets.all()[0]).agreement
    kappas = {each.raters: round(each.kappa, 4) for each in agreements}
    assert kappas["annotator1", "annotator2"] == 0.8520
    assert kappas["annotator1", "annotator3"] == 0.8789
    assert kappas["annotator2", "annotator3"] == 0.8617
    assert kappas["human_majority", "gpt35"] == 0.4929
    assert figures(agreements)["human_majority", "gpt35"] == (974, 0.7156)


def test_winners_without_the_answers_give_a_verdict(workspace):
    rows = [{"prompt": row["input"], "winner": row["winner"]} for row in chosen_rows()]
    report = evalcore.run(rows)
    assert "People preferred Model B, with a win rate of 80.0%" in report.comparison.verdict
    renamed = workspace.datasets.rename_model(report.runs[0].dataset.name, "Model B", "new")
    copy = workspace.datasets.add(Upload("copy.csv", workspace.datasets.to_csv(renamed)))
    assert "People preferred new, with a win rate of 80.0%" in evalcore.run(copy).comparison.verdict


def test_the_names_of_a_battles_models_are_not_taken_for_answers():
    first, second = (
        {"model_a": "gpt-4", "model_b": "vicuna"},
        {"model_a": "vicuna", "model_b": "gpt-4"},
    )
    rows = [first | {"winner": "model_a"}] * 5 + [second | {"winner": "model_b"}] * 25
    verdict = evalcore.run(rows).comparison.verdict
    assert "People preferred gpt-4, with a win rate of 100.0% over 30 pairs" in verdict


def test_a_row_that_names_a_judge_model_is_not_a_persons_choice():
    rows = [row | {"judge": "gpt-4"} for row in chosen_rows()]
    assert evalcore.run(rows).comparison.verdict.startswith("The judge gpt-4 preferred output_b")
