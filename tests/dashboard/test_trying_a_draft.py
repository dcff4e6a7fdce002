"""The tab “Try this draft”, on answers that people have graded."""

import pytest

from tests.support.rubric_trials import DRAFT, SAVED, graded_file, graded_run, set_up
from tests.support.voting import mark


@pytest.fixture(autouse=True)
def judges(workspace, server):
    set_up(workspace, server)
    workspace.configure(judge="lab:large")


def test_a_files_grades_lead_to_a_trial_that_survives_a_reload_and_goes_out_of_date(
    app, reloaded, workspace, server, tmp_path
):
    workspace.datasets.add(graded_file(tmp_path, 24), outputs=["bot"])
    app.open("rubrics", rubric="support")
    app.click("Use these labels")
    assert "24 labels from the file" in app.text
    app.fill("Passing score", 1.0)
    app.choose("Other judges, to compare with it", "lab:small")
    assert "“Before” is the saved version 1, judged by lab:large." in app.text
    assert "72 calls. About $" in app.text
    assert server.seen == []

    app.click("Try this draft")
    app.wait_for("Agreement with people got worse, from 75.0% to 50.0% on 24 labels")
    app = reloaded(app, "rubrics")
    assert "It fixed 0 cases and broke 6." in app.text
    assert "This draft has been tried with these judges" in app.text
    assert app.lines.count("People, in the file: fail") == 4
    assert "they can test no later draft" in app.text
    app.click("List the held-out cases too")
    assert "List the held-out cases too" not in app.buttons
    assert "got worse, from 75.0% to 50.0% on 24 labels" in app.text
    assert app.lines.count("People, in the file: fail") == 6
    assert app.lines.count("Before: fail") == app.lines.count("After: pass") == 6
    assert "2 of 10; passes at 1. It is wrong." in app.text

    app.fill("Passing score", 7.0)
    assert "Out of date: the draft has changed" in app.text
    assert "48 calls" in app.text
    assert "None of these labels can test the draft" in app.text
    assert "This is attempt 2 on these labels" in app.text
    assert len(server.seen) == 72


def test_a_judge_that_is_good_enough_can_be_made_the_default(app, workspace, tmp_path):
    graded_run(workspace, tmp_path, 24)
    saved = workspace.rubrics.save(DRAFT)
    workspace.rubric_trials.run(saved, ["lab:large", "lab:small", "lab:lenient"])
    app.open("rubrics", rubric="support")
    assert "lab:small is the cheapest judge that is good enough" in app.text
    assert "Make lab:lenient the default judge" not in app.buttons
    app.click("Make lab:small the default judge")
    assert workspace.settings.judge == "lab:small"


def test_a_files_comments_are_shown_with_the_wrong_cases(app, workspace, tmp_path):
    rows = [f"Where is parcel {n}?,A rude reply {n}.,fail,Far too curt {n}" for n in range(12)]
    (tmp_path / "notes.csv").write_text("\n".join(["question,bot,human_grade,comment", *rows]))
    workspace.datasets.add(tmp_path / "notes.csv", outputs=["bot"])
    trials = workspace.rubric_trials
    trials.add_runs(trials.sources()[0])
    listed = trials.run(SAVED, "lab:large").labels
    app.open("rubrics", rubric="support")
    assert 0 < app.text.count("Far too curt") == len(listed) < 12


def test_trust_lists_the_held_out_disagreements_last_and_marks_them(app, workspace, tmp_path):
    run = graded_run(workspace, tmp_path, 20, rubric="support", judge="lab:large")
    kept = sum(each.is_held_out for each in workspace.reviews.trust(run, run).disagreements)
    app.open("trust")
    marked = ["held out for testing" in text for text in app.text.split("grading said pass.")[:-1]]
    assert 0 < kept < 5
    assert marked == [False] * (5 - kept) + [True] * kept


def test_a_cancelled_trial_leads_back_to_its_draft_and_is_resumed(app, workspace, tmp_path):
    graded_run(workspace, tmp_path, 8)
    trials = workspace.rubric_trials
    job = trials.create(trials.plan(DRAFT, "lab:large"))
    workspace.jobs.cancel(job.id)
    workspace.jobs.execute(job)
    app.open("rubrics", trial=job.id)
    assert "Out of date" in app.text
    app.click("Open that draft in the editor")
    assert "Out of date" not in app.text
    app.click("Resume")
    app.wait_for("It fixed 2 cases and broke 0.")


def test_without_labels_it_says_how_to_get_some_and_then_finds_the_reviews(
    app, workspace, tmp_path
):
    run = graded_run(workspace, tmp_path, 8, graded=False)
    app.open("rubrics", rubric="support")
    assert "Mark some answers as pass or fail in a blind review" in app.text
    assert "Try on five cases" in app.buttons
    mark(workspace, run, "Ann", 3, "fail")
    app.run()
    assert "3 labels from reviews. They are on the answers of bot." in app.text
    workspace.rubric_trials.run(SAVED, "lab:lenient")
    app.run()
    app.click("List the held-out cases too")
    assert app.lines.count("People, in a review: fail") == app.text.count("Checked.") == 3
