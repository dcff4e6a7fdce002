"""What the Trust page leads with, and what it lists, once a judge has been tried or taught."""

import re
from urllib.parse import parse_qsl

import pytest

import evalcore
from tests.support.rubric_trials import DRAFT, SAVED, graded_run, set_up
from tests.support.teaching import chosen_rows, judged_run, learning_judge, numbers_in, serve
from tests.support.tools import wait_for

LIST_THEM = "List the held-out cases too"
TO_TAUGHT = "See how far the taught judge agrees with people"
TO_TRUST = "See how far the grading agrees with the file's people"


def query_of(app, label):
    (link,) = [link for link in app.test.get("page_link") if link.proto.label == label]
    return dict(parse_qsl(link.proto.query_string))


def judged(server, basis, **options):
    """Store labelled runs that a judge has judged, and return their ids."""
    if basis == "marks":
        return [judged_run(server, **options)]
    serve(server, learning_judge)
    evalcore.run(chosen_rows(), scorers=["none"])
    evalcore.compare("1", "2", judge="compatible:judge", base_url=server.url, **options)
    return ["1", "2"]


def teach(workspace, ids):
    job = workspace.jobs.get(evalcore.tune(*ids).job_id)
    return job, workspace.tuning.save(job)


def grade_again(app, workspace, job):
    app.open("trust", teaching=job.id)
    app.click("Grade again")
    app.wait_for("40.0%" if len(job.run_ids) == 1 else "It goes by the rubric “pairwise-")
    wait_for(lambda: not workspace.jobs.live())


@pytest.mark.parametrize("basis", ["marks", "choices"])
def test_held_out_disagreements_are_listed_only_by_a_recorded_step(app, server, workspace, basis):
    ids = judged(server, basis)
    runs = [workspace.runs.get(run_id) for run_id in ids]
    held_out = sum(each.is_held_out for each in workspace.reviews.trust(*runs).disagreements)
    app.open("trust")
    assert "40 disagreements" in app.lines
    assert LIST_THEM not in app.buttons

    job = workspace.jobs.get(evalcore.tune(*ids).job_id)
    app.run()
    assert f"Held out and not listed: {held_out} of 40 disagreements." in app.text
    assert f"{40 - held_out} disagreements" in app.lines
    app.test.query_params["page"] = "8"
    app.run()
    tested = workspace.rubric_trials.read(workspace.tuning.state(job).held_out)
    assert numbers_in(app.text)
    assert numbers_in(app.text).isdisjoint(numbers_in(str([x.case.input for x in tested])))

    app.click(LIST_THEM)
    assert "40 disagreements" in app.lines
    assert LIST_THEM not in app.buttons
    # The taught draft was written before the step, and an edit of it comes after.
    saved = workspace.tuning.save(job)
    judge = {"judges": "compatible:judge", "base_url": server.url}
    assert 0 < workspace.rubric_trials.run(saved, **judge).seen < 100
    edited = saved.replace(guidelines=(*saved.guidelines, "Be strict."))
    assert workspace.rubric_trials.run(edited, **judge).verdict.startswith("Not tested.")


def test_a_trial_holds_cases_back_from_trust_and_its_counts_add_up(
    app, server, workspace, tmp_path
):
    set_up(workspace, server)
    workspace.configure(judge="lab:large")
    graded_run(workspace, tmp_path, 40, rubric="support", judge="lab:large")
    workspace.rubric_trials.run(SAVED, "lab:large")
    app.open("trust")
    held_out = int(re.search(r"not listed: (\d+) of 10 disagreements", app.text)[1])
    listed = 10 - held_out

    result = workspace.rubric_trials.run(DRAFT, "lab:large")
    app.open("rubrics", trial=result.job_id)
    app.click("Open that draft in the editor")
    assert f"It fixed {held_out} held-out cases and broke 0." in app.text
    assert f"10 fixed (the {held_out} held out and {listed} more) and 0 broken." in app.text
    assert f"Fixed: 10 in all, which is {listed} listed here and {held_out} held out." in app.lines


@pytest.mark.parametrize("basis", ["marks", "choices"])
def test_grading_again_leads_to_the_taught_judge_and_pays_once(app, server, workspace, basis):
    ids = judged(server, basis, judge_price=(1, 1))
    server.seen.clear()
    job, _ = teach(workspace, ids)
    tested = len(server.seen) - 1
    server.seen.clear()
    grade_again(app, workspace, job)
    assert tested > 20
    assert len(server.seen) == 100 * len(ids) - tested

    app.open("trust", teaching=job.id)
    for query in (query_of(app, TO_TAUGHT), {}):
        app.open("trust", **query)
        assert "The automatic grading can be trusted here" in app.text
    if basis == "choices":
        (selector,) = [box for box in app.test.selectbox if box.label == "Judge to check"]
        assert "rubric pairwise-" in selector.value


def test_the_verdict_leads_to_a_taught_judge_that_is_not_the_main_one(app, server, workspace):
    ids = judged(server, "choices", criteria="The shorter is better.")
    evalcore.compare(*ids, judge="compatible:judge", base_url=server.url, criteria="Be kind.")
    job, _ = teach(workspace, ids)
    grade_again(app, workspace, job)
    app.run()
    app.open("trust", **query_of(app, TO_TRUST))
    assert "The automatic grading can be trusted here" in app.text
    app.open("trust", a=1, b=2)
    assert "Do not trust" in app.text
