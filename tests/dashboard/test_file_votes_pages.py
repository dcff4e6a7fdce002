"""The pages show what people's grades and choices in a file say."""

import evalcore
from tests.analysis.test_file_votes import chosen_rows, graded_rows


def test_trust_opens_on_the_only_run(app):
    evalcore.run(graded_rows())
    app.open("trust")
    assert "human and the scorers agree on 85.0% of 40 reviews" in app.text
    assert "human said fail, and the automatic grading said pass" in app.text


def test_choices_give_a_verdict_with_its_cases(app):
    evalcore.run(chosen_rows())
    app.open("compare", a=1, b=2)
    assert "People preferred output_b, with a win rate of 80.0%" in app.text
    app.click(next(label for label in app.buttons if label.startswith("6 A won")))
    assert "Roses 30" in app.text
    assert "Roses 29" not in app.text
    app.open("leaderboard")
    assert "People's choices rank output_b first" in app.text
    app.open("trust", tab="files")
    assert any(line.startswith("winner | output_a | output_b | 6 | 30 | 4") for line in app.lines)
    for page in ("trends", "gates", "review", "runs"):
        app.open(page)


def test_choices_without_the_answers_can_be_looked_at(app):
    rows = [{"prompt": row["input"], "winner": row["winner"], "gpt4": "B"} for row in chosen_rows()]
    evalcore.run(rows)
    app.open("compare", a=1, b=2)
    assert "People preferred Model B" in app.text
    app.open("trust", a=1, b=2)
    assert "winner and gpt4 agree on 75.0% of 40 reviews" in app.text
    for tab in ("cases", "pairwise"):
        app.open("compare", a=1, b=2, tab=tab)
