"""Asking a model for reasons and for kinds of failure, on the pages."""

from tests.support.themes import MODEL, SLIP, failing_run, has, reader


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


def test_a_run_without_failures_has_no_form(app, workspace):
    app.open("runs", run=failing_run(workspace, 0, 30).id, tab="failures")
    assert "has no failures" in app.text
    assert "Find the kinds of failure" not in app.buttons
