"""An endpoint's runs on the dashboard's pages."""

from tests.support.service import run_on

ROWS = [{"input": f"q{n}", "expected": f"q{n}", "relevant_ids": "d1"} for n in range(4)]


def test_the_playground_opens_without_offering_an_endpoint(app, workspace, service):
    workspace.endpoints.save("bot", service.endpoint())
    run = run_on(workspace, "bot", ROWS, scorers=["exact"])
    app.open("run", tab="playground", **{"from": run.id})
    (picker,) = [box for box in app.test.selectbox if box.label == "Model"]
    assert "bot" not in picker.options
    assert picker.value is None


def test_a_run_shows_its_calls_and_compare_its_retrieval(app, workspace, service):
    service.answer = lambda asked: {
        "reply": {"text": asked.body["query"]},
        "ids": ["d1"] if "v2" in asked.target else ["d2"],
    }
    for path in ("v1", "v2"):
        endpoint = service.endpoint(url=f"{service.root}/{path}", retrieved="ids")
        workspace.endpoints.save("bot", endpoint, replace=True)
        run_on(workspace, "bot", ROWS, scorers=["exact"])
    app.open("runs", run=2)
    assert any("4 of 10,000 calls to endpoints made" in line for line in app.lines)
    app.open("compare", a=1, b=2, metric="hit_rate")
    assert any("favour a longer list" in line for line in app.lines)
