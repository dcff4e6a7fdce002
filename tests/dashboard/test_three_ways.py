"""From dropped answers that nothing scores to a review, a judge, or both."""

import pytest

import evalcore
from tests.support.tools import FAULTS, wait_for, write_csv
from tests.support.voting import open_rows, review, stored_runs

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"
WAYS = {"Review them myself", "Ask a judge", "Both"}


def answers(folder, model, *, scored=False):
    header = ["id", "question", "response", *(["score"] if scored else [])]
    rows = [[f"q{n}", f"Question {n}", f"{model} says {n}", n % 10 + 1] for n in range(12)]
    path = folder / f"{model}.csv"
    write_csv(path, header, [row[: len(header)] for row in rows])
    return path


def drop(app, *paths):
    app.open("runs")  # Leaving the page empties its uploader.
    app.open("home")
    app.upload(UPLOADER, *paths)


def take(app, label):
    """Press a button, and follow the storing of the answers until the next page opens."""
    app.click(label)

    def has_left_home():
        if "Which model is better?" in app.lines:
            app.run()
        return "Which model is better?" not in app.lines

    wait_for(has_left_home, interval=0.2)
    return dict(app.query)


@pytest.mark.parametrize(
    ("label", "query"),
    [("Ask a judge", {"tab": "pairwise"}), ("Both", {"tab": "pairwise", "then": "review"})],
)
def test_the_judges_form_is_one_click_after_the_drop(app, workspace, tmp_path, label, query):
    drop(app, answers(tmp_path, "old"), answers(tmp_path, "new"))
    assert set(app.buttons) >= WAYS
    assert take(app, label) == {"a": "1", "b": "2", **query}
    assert "Judge" in [box.label for box in app.test.selectbox]
    assert all(run.spec.scoring.is_empty for run in workspace.runs.all())


def test_a_second_drop_finds_the_same_runs_and_their_votes(app, workspace, tmp_path):
    files = [answers(tmp_path, "old"), answers(tmp_path, "new")]
    drop(app, *files)
    assert take(app, "Review them myself").items() >= {"a": "1", "b": "2"}.items()
    assert "Blind review" in app.lines
    review(workspace, workspace.runs.get("1"), workspace.runs.get("2"), "Ann", 5)
    for again in (files, files[::-1]):
        drop(app, *again)
        take(app, "Read the answers side by side")
        assert "over 5 pairs" in app.text
        assert len(workspace.runs.all()) == 2


@pytest.mark.parametrize("scored", [(False, False), (True, False), (False, True)])
def test_the_second_models_file_may_come_later(app, tmp_path, scored):
    drop(app, answers(tmp_path, "old", scored=scored[0]))
    assert "Ask a judge" not in app.buttons
    if scored[0]:
        app.click("Get the verdict")
    else:
        assert take(app, "Review them myself")["runs"] == "1"
    drop(app, answers(tmp_path, "new", scored=scored[1]))
    assert take(app, "Ask a judge") == {"a": "1", "b": "2", "tab": "pairwise"}


@pytest.mark.parametrize("scored", ["old", "new"])
def test_scores_for_only_one_model_give_no_verdict(app, tmp_path, scored):
    drop(app, *(answers(tmp_path, model, scored=model == scored) for model in ("old", "new")))
    assert "Get the verdict" not in app.buttons
    take(app, "Ask a judge")
    assert "Judge" in [box.label for box in app.test.selectbox]


def test_three_models_are_reviewed_or_judged_together(app, tmp_path):
    files = [answers(tmp_path, model) for model in ("old", "new", "next")]
    drop(app, *files)
    assert take(app, "Review them myself")["runs"] == ["1", "2", "3"]
    drop(app, *files)
    assert take(app, "Ask a judge")["ask"] == "judge"
    assert "Leaderboard" in app.lines


def test_expected_sentences_have_the_ways_too(app):
    drop(app, FAULTS / "paraphrase.csv")
    assert set(app.buttons) >= {"Have a judge grade them", *WAYS}
    assert take(app, "Ask a judge")["metric"] == "preference"


def test_stored_runs_without_votes_offer_the_ways(app, workspace):
    models = ("old", "new", "next")
    stored_runs(workspace, open_rows(6, models), models)
    app.open("runs", run="1,2,3")
    assert set(app.buttons) >= WAYS
    app.open("compare", a=1, b=2)
    assert set(app.buttons) >= WAYS
    assert "unscored" not in app.text
    app.click("Ask a judge")
    app.click("Choose another way")
    assert set(app.buttons) >= WAYS


def test_compare_opens_on_the_latest_runs_although_they_have_no_scores(app, workspace):
    stored_runs(
        workspace, [row | {"expected": "says"} for row in open_rows(3)], scorers=["contains"]
    )
    stored_runs(workspace, open_rows(4))
    app.open("compare")
    assert (app.query["a"], app.query["b"]) == ("3", "4")


def test_a_report_that_is_dropped_on_home_leads_to_its_verdict(app, workspace, tmp_path):
    elsewhere = evalcore.Workspace(tmp_path / "elsewhere")
    files = [answers(tmp_path, "old"), answers(tmp_path, "new")]
    evalcore.run(files, scorers=["none"], workspace=elsewhere)
    review(elsewhere, elsewhere.runs.get("1"), elsewhere.runs.get("2"), "Ann", 5)
    report = elsewhere.reports.of_runs(["1", "2"])
    report.save(tmp_path / "report.json")
    drop(app, tmp_path / "report.json")
    assert take(app, "Import").items() >= {"a": "1", "b": "2"}.items()
    assert "over 5 pairs" in report.comparison.verdict and "over 5 pairs" in app.text
