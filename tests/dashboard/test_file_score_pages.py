"""The pages show a file's own scores in their own units."""

import pytest

import evalcore
from tests.support.scored_sheets import ratings, sheet, toxicity

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_regressions_are_the_cases_that_score_worse_even_if_they_still_pass(app, tmp_path):
    evalcore.run(ratings(tmp_path))
    app.open("compare", a=1, b=2)
    assert "8.50 against 6.50 out of 10" in app.text
    app.click("40 regressions")
    assert "40 cases" in app.lines
    app.open_case(1)
    assert "score: 9" in app.text
    assert "score: 7" in app.text


def test_the_leaderboard_and_the_trend_open_on_the_files_score(app, tmp_path):
    evalcore.run(toxicity(tmp_path))
    app.open("leaderboard")
    assert "new_answer is clearly the best on toxicity score" in app.text
    assert "1 | new_answer | 0.150" in app.text
    app.open("trends")
    assert "0.550 on a scale of 0 to 1 (lower is better)" in app.text


def test_a_stage_is_written_in_the_files_units(app, tmp_path):
    evalcore.run(ratings(tmp_path))
    app.open("gates", run=2, baseline=1)
    app.fill("Least mean (1 to 10)", 6)
    app.fill("By more than", 0.5)
    app.click("Add the stage")
    text = app.test.text_area[0].value
    assert "min_mean: 6" in text
    assert "max_drop: 0.5" in text


def test_scores_without_text_are_not_shown_as_empty_answers(app, tmp_path):
    rows = [[f"q{n}", 9, 4 + n % 3] for n in range(20)]
    evalcore.run(sheet(tmp_path, ["question", "gpt_score", "llama_score"], rows))
    app.open("compare", a=1, b=2)
    assert "score: 9" in app.text
    assert "empty" not in app.text
    app.open_tab("Pairwise judge")
    assert "nothing to read" in app.text
    for page in ("review", "trust"):
        app.open(page, a=1, b=2)


def test_scoring_again_starts_from_the_files_score(app, tmp_path):
    evalcore.run(ratings(tmp_path))
    app.open("runs", run="1,2")
    app.click("Score again")
    assert "is read as 1 to 10, where 7 or more passes" in app.text
