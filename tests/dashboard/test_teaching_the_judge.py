"""Teaching a judge from the Trust page."""

import pytest

import evalcore
from tests.support.correcting import correct
from tests.support.teaching import (
    GUIDELINE,
    chosen_rows,
    judged_run,
    learning_judge,
    marked_rows,
    misled_judge,
    numbers_in,
    review,
    serve,
    without,
)


def links(app):
    """The address of each link on the page, by its label."""
    return {link.proto.label: link.proto.query_string for link in app.test.get("page_link")}


def own_rubric(workspace):
    return workspace.rubrics.save(workspace.rubrics.get("default").replace(name="support")).name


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
    app.click("Save the rubric")
    assert workspace.rubrics.get("default").version == 1
    saved = workspace.rubrics.get(f"default-{workspace.runs.get('1').dataset.name}")
    assert (saved.guidelines, bool(saved.tuned_on)) == ((GUIDELINE,), True)

    app.open("trust", teaching=job_id)
    assert f"The draft is saved as the rubric “{saved.name}”, version 1." in app.lines
    app.click("Grade again")
    app.wait_for("40.0%")
    assert workspace.runs.get("2").spec.scoring.rubric == saved


def test_peoples_grades_are_no_part_of_the_grading_that_they_check(app, server, workspace):
    serve(server, learning_judge)
    rows = [without([row], "grade")[0] | {"human_grade": row["grade"]} for row in marked_rows()]
    report = evalcore.run(rows, scorers=["file"], judge="compatible:judge", base_url=server.url)
    assert report.runs[0].summary.pass_rate == 0.8
    app.open("trust", tab="run", run=1)
    assert "agree on 60.0% of 100 reviews" in app.text
    assert "can be trusted" not in app.text


@pytest.mark.parametrize(("marks", "is_contradicted"), [(9, None), (10, False), (50, True)])
def test_marks_that_contradict_the_judge_lead_the_runs_verdict_everywhere(
    app, server, workspace, marks, is_contradicted
):
    serve(server, learning_judge)
    rows = without(marked_rows(), "grade")
    if is_contradicted is False:
        rows = [row for row in rows if "refund" not in row["output"]]
    evalcore.run(rows, judge="compatible:judge", base_url=server.url)
    review(workspace, ["1"], "mark", marks)
    verdict = workspace.reports.run_verdict(workspace.runs.get("1"))
    assert (f"Corrected by people's {marks} marks" in verdict) == (is_contradicted is not None)
    assert verdict.startswith("Corrected by") == bool(is_contradicted)
    assert verdict in evalcore.report("1").render("text")
    for page, query in [("runs", {"run": 1}), ("home", {})]:
        app.open(page, **query)
        assert verdict in app.lines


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
    app.wait_for("It goes by the rubric “pairwise-")


def test_with_too_few_labels_the_page_says_how_many_more(app, server):
    judged_run(server, marked_rows(15))
    app.open("trust", tab="run", run=1, teach="yes")
    assert "There are too few labels to teach the judge" in app.text
    assert "Draft and test" not in app.buttons
    assert "Go to Blind review" in [link.proto.label for link in app.test.get("page_link")]


def test_a_removed_teaching_is_said_to_be_gone(app):
    app.open("trust", teaching=7)
    assert "no longer here" in app.text


def test_a_draft_that_did_worse_is_not_offered(app, server):
    judged_run(server, judge=misled_judge)
    app.open("trust", teaching=evalcore.tune("1").job_id)
    assert "Do not use this draft" in app.text
    assert not {"Open the draft in the editor", "Grade again"} & set(app.buttons)


def test_a_second_draft_with_the_same_guidelines_can_be_kept(app, server, workspace):
    run = workspace.runs.get(judged_run(server, rubric=own_rubric(workspace)))
    first = evalcore.tune("1")
    workspace.tuning.save(workspace.jobs.get(first.job_id))
    for label in workspace.tuning.material([run]).tuning:
        if label.positions[0] % 5 == 1:
            correct(
                workspace,
                "1",
                f"case-{label.positions[0]}",
                passed=False,
                author="Ann",
                reason="A promise.",
            )
    second = evalcore.tune("1")
    assert second.rubric.guidelines == first.rubric.guidelines

    app.open("trust", teaching=second.job_id)
    assert "is saved as" not in app.text
    assert "People corrected" in app.text
    app.click("Open the draft in the editor")
    app.click("Save as a new version")
    app.click("Save mine anyway")
    for result, version in ((second, 3), (first, 2)):
        app.open("trust", teaching=result.job_id)
        assert f"The draft is saved as the rubric “support”, version {version}." in app.lines


def test_a_draft_that_was_edited_before_saving_is_known(app, server, workspace):
    judged_run(server, rubric=own_rubric(workspace))
    job_id = evalcore.tune("1").job_id
    app.open("trust", teaching=job_id)
    app.click("Open the draft in the editor")
    app.fill("Instructions for the judge (optional)", "These are replies of a help desk.")
    app.click("Save as a new version")
    app.open("trust", teaching=job_id)
    assert "version 2. That version was edited" in app.text
    assert {"Open the draft in the editor", "Grade again"} <= set(app.buttons)


def test_after_grading_again_no_page_leads_to_a_comparison_of_the_two(app, cli, server, workspace):
    judged_run(server)
    saved = workspace.tuning.save(workspace.jobs.get(evalcore.tune("1").job_id))
    assert cli("rescore", 1, *serve(server, learning_judge), "--rubric", saved.name).code == 0
    app.open("trust")
    assert "The automatic grading can be trusted here" in app.text
    assert links(app)["Back to the run"] == "run=2"

    app.open("trust", a=1, b=2)
    assert "These two runs were not graded in the same way" in app.text
    assert "Only people" not in app.text
    assert "Back to the verdict" not in links(app)
    assert links(app)["Check run 2 by itself"] == "tab=run&run=2"
    assert "metric=preference" in links(app)["Ask a judge"]
    for page, query in (("runs", {"run": 2}), ("runs", {"run": "1,2"}), ("home", {})):
        app.open(page, **query)
        assert not [label for label in links(app) if label.startswith("Compare")]


def test_trust_passes_over_runs_that_share_no_case(app, server):
    judged_run(server)
    evalcore.run([{"input": "Hello?", "output": "Hi", "expected": "Hi"}], scorers=["exact"])
    app.open("trust")
    assert "cannot be compared" not in app.text
    assert links(app)["Back to the run"] == "run=1"


def test_trust_opens_on_the_pair_that_people_chose_between(app, server):
    serve(server, learning_judge)
    evalcore.run(chosen_rows(40), scorers=["none"])
    evalcore.run([{"input": "Hello?", "output_a": "Hi", "output_b": "Ho"}], scorers=["none"])
    app.open("trust")
    assert links(app)["Back to the verdict"] == "a=1&b=2"
