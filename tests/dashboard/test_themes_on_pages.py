"""Asking a model for reasons and for kinds of failure, on the pages."""

from tests.support.themes import EXAMPLE, MODEL, SLIP, failing_run, has, reader, two_runs


def test_the_kinds_of_failure_are_found_from_the_runs_page(app, workspace, server):
    run = failing_run(workspace, 30, 30)
    app.open("runs", run=run.id, tab="failures")
    assert "none is set up yet" in app.text

    workspace.configure(judge=MODEL)
    server.answer = reader({SLIP: has("carry")})
    app.run()
    app.fill("Address of the compatible server", server.url)
    assert "labels 45 other answers. 46 calls." in app.text
    assert not server.seen
    app.click("Find the kinds of failure")
    app.wait_for(f"The answer “{SLIP}” in ")
    assert "46 calls, 0 of them from the cache" in app.text
    app.click("Cases")
    assert app.query["finding"].startswith("failure:")
    assert len(app.case_ids) == workspace.reasons.failure_kinds(run).reasons[0].count_a


def test_a_run_without_failures_has_no_form(app, workspace):
    app.open("runs", run=failing_run(workspace, 0, 30).id, tab="failures")
    assert "has no failures" in app.text
    assert "Find the kinds of failure" not in app.buttons


def test_reasons_are_found_from_the_why_tab_and_open_their_cases(app, workspace, server):
    a, b = two_runs(workspace, 60)
    workspace.configure(judge=MODEL)
    server.answer = reader({EXAMPLE: has("For example")})
    app.open("compare", a=a.id, b=b.id, tab="why")
    app.fill("Address of the compatible server", server.url)
    app.click("Find the reasons")
    app.wait_for("Every theme held up")
    assert app.text.count("Every theme held up") == 1
    assert f"{b.model} “{EXAMPLE}” in " in app.text

    (reason,) = workspace.reasons.confirmed(a, b).reasons
    app.click("Cases")
    assert app.query["finding"] == reason.key
    assert len(app.case_ids) == reason.count_b
