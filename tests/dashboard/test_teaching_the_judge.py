"""Teaching a judge from the Trust page."""

import evalcore
from tests.support.teaching import (
    GUIDELINE,
    chosen_rows,
    learning_judge,
    marked_rows,
    numbers_in,
    serve,
)


def judged_run(server, size=100):
    serve(server, learning_judge)
    evalcore.run(marked_rows(size), human=["grade"], judge="compatible:judge", base_url=server.url)
    server.seen.clear()


def test_from_the_disagreements_to_a_run_graded_by_the_saved_draft(app, server, workspace):
    judged_run(server)
    app.open("trust", tab="run", run=1)
    app.click("Teach the judge")
    assert "The draft is then tested on" in app.text
    assert not server.seen
    app.click("Draft and test")
    app.wait_for("Agreement with people improved")
    assert GUIDELINE in app.text
    held_out = {n for seen in server.seen[1:] for n in numbers_in(seen.prompt)}
    assert numbers_in(app.text)
    assert held_out.isdisjoint(numbers_in(app.text))

    job_id = workspace.jobs.all()[0].id
    app.click("Open the draft in the editor")
    assert workspace.rubrics.get("default").version == 1
    app.click("Save as a new version")
    saved = workspace.rubrics.get("default")
    assert (saved.guidelines, bool(saved.tuned_on)) == ((GUIDELINE,), True)

    app.open("trust", teaching=job_id)
    assert "The draft is saved as the rubric “default”, version 2." in app.lines
    app.click("Grade again")
    app.wait_for("40.0%")
    assert workspace.runs.get("2").spec.scoring.rubric == saved


def test_a_pairwise_judge_is_taught_and_votes_again(app, server, workspace):
    serve(server, learning_judge)
    evalcore.run(chosen_rows(), scorers=["none"])
    evalcore.compare("1", "2", judge="compatible:judge", base_url=server.url)
    app.open("trust", a=1, b=2)
    app.click("Teach the judge")
    app.click("Draft and test")
    app.wait_for("Agreement with people improved")
    job_id = workspace.jobs.all()[0].id
    app.click("Open the draft in the editor")
    app.click("Save the rubric")
    app.open("trust", teaching=job_id)
    app.click("Grade again")
    app.wait_for("It goes by the rubric “pairwise”, version 1")


def test_with_too_few_labels_the_page_says_how_many_more(app, server):
    judged_run(server, size=15)
    app.open("trust", tab="run", run=1, teach="yes")
    assert "There are too few labels to teach the judge" in app.text
    assert "Draft and test" not in app.buttons
    assert "Go to Blind review" in [link.proto.label for link in app.test.get("page_link")]


def test_a_removed_teaching_is_said_to_be_gone(app):
    app.open("trust", teaching=7)
    assert "no longer here" in app.text
