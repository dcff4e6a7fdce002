"""The context and the ids that an endpoint returns are that answer's own."""

import json

import pytest

import evalcore
from evalcore import Criterion, EvalcoreError, Rubric, Workspace
from evalcore.analysis.pairing import Pairing
from evalcore.records.options import RunOptions
from tests.support.grounding import checking_judge
from tests.support.server import verdict
from tests.support.service import run_on

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CLAIM = "Refunds take five days."
OTHER = "The shop opens at nine."
PASSAGES = {"right": [CLAIM], "wrong": [OTHER], "none": None}


@pytest.fixture
def judged(server, service):
    """The options of a run that a judge checks against its context."""
    server.answer = checking_judge
    service.answer = lambda asked: {
        "reply": {"text": CLAIM},
        "docs": PASSAGES[asked.query.get("index") or asked.body["query"]],
    }
    return {
        "scorers": [],
        "judge": "compatible:j",
        "base_url": server.url,
        "rubric": "groundedness",
    }


def passes(workspace, run, name="rubric"):
    found = workspace.runs.results(workspace.runs.get(run.id), range(run.dataset.size))
    scores = [result.scores.get(name) for _, results in found for result in results]
    return [score and (score.passed if name == "rubric" else score.score) for score in scores]


@pytest.mark.parametrize(
    "columns",
    [{}, {"context": CLAIM}, {"documents": OTHER}, {"output": OTHER, "retrieved_contexts": CLAIM}],
)
def test_claims_are_checked_against_the_returned_context(workspace, service, judged, columns):
    rows = [{"input": name, **columns} for name in PASSAGES]
    run = run_on(workspace, service.endpoint(context="docs"), rows, **judged)
    assert passes(workspace, run) == [True, False, None]


def test_it_survives_rescoring_export_and_import(workspace, service, judged, tmp_path):
    run = run_on(workspace, service.endpoint(context="docs"), list(PASSAGES))
    report = evalcore.report(run.id, workspace=workspace)
    assert "returned context" in report.render("csv")
    assert OTHER in report.render("csv")
    (tmp_path / "report.json").write_text(report.render("json"))
    elsewhere = Workspace(tmp_path / "elsewhere")
    elsewhere.reports.import_report(tmp_path / "report.json")
    for each in (workspace, elsewhere):
        job = each.runs.create(each.runs.plan_rescore(["1"], RunOptions(**judged)))
        each.jobs.execute(job)
        assert passes(each, each.runs.all()[0]) == [True, False, None]
    assert len(service.seen) == 3


def test_the_examples_of_a_report_show_what_each_endpoint_returned(workspace, service):
    service.answer = lambda asked: {
        "reply": {"text": asked.query["says"]},
        "docs": [f"<b>Passage {asked.query['says']}"],
    }
    for says in ("1", "2"):
        endpoint = service.endpoint(url=f"{service.root}/ask?says={says}", context="docs")
        run_on(workspace, endpoint, [{"input": "q", "expected": "1"}], scorers=["exact"])
    both = evalcore.report("1", "2", workspace=workspace).render("html")
    assert 0 < both.index("&lt;b&gt;Passage 1") < both.index("&lt;b&gt;Passage 2")
    assert "<div>&lt;b&gt;Passage 2</div>" in evalcore.report("2", workspace=workspace).render(
        "html"
    )


def test_a_criterion_can_name_the_context(workspace, service, server, judged):
    server.answer = lambda seen: verdict(10 if CLAIM in seen.fenced("column_context") else 0)
    criterion = Criterion(name="accuracy", weight=1, description="It agrees with {context}.")
    options = judged | {"rubric": Rubric(name="agrees", criteria=[criterion])}
    run = run_on(workspace, service.endpoint(context="docs"), list(PASSAGES), **options)
    assert passes(workspace, run) == [True, False, None]
    with pytest.raises(EvalcoreError, match="which the dataset lacks"):
        run_on(workspace, service.endpoint(), list(PASSAGES), **options)


def test_the_same_words_under_two_contexts_are_two_answers(workspace, service, server, judged):
    def run(index):
        endpoint = service.endpoint(url=f"{service.root}/ask?index={index}", context="docs")
        return run_on(workspace, endpoint | {"name": index}, ["a", "b"], **judged)

    right, again, wrong = run("right"), run("right"), run("wrong")
    assert all(pair.is_identical for pair in Pairing(workspace._store, right, again).pairs)
    assert not any(pair.is_identical for pair in Pairing(workspace._store, right, wrong).pairs)
    judge = {name: judged[name] for name in ("judge", "base_url", "rubric")}
    evalcore.compare(right.id, wrong.id, workspace=workspace, **judge)
    votes = workspace.reviews.export(right, wrong).decode("utf-8-sig").splitlines()
    assert len(votes) == 3
    assert not any("tie" in line for line in votes[1:])


IDS = {"first": ["d1", "d9"], "second": ["d9", "d2"], "miss": ["d8"], "none": None}
IDS["spelt"] = ["d1.pdf"]


@pytest.mark.parametrize(
    "recorded", [{}, {"retrieved_ids": '["d1", "d2"]', "context": "What the file has."}]
)
def test_figures_come_from_the_returned_ids(workspace, service, recorded):
    service.answer = lambda asked: {"reply": {"text": "x"}, "ids": IDS[asked.body["query"]]}
    rows = [
        {"input": name, "relevant_doc_ids": json.dumps(["d1", "d2"])} | recorded for name in IDS
    ]
    run = run_on(workspace, service.endpoint(retrieved="ids"), rows)
    assert passes(workspace, run, "hit_rate") == [1, 1, 0, None, None]
    assert passes(workspace, run, "recall") == [0.5, 0.5, 0, None, None]
    assert passes(workspace, run, "mrr") == [1, 0.5, 0, None, None]
    assert "hit rate" in evalcore.report(run.id, workspace=workspace).render("markdown")
    assert not run_on(workspace, service.endpoint(), rows).spec.scoring.retrieval_scores


@pytest.mark.parametrize(("least", "is_passed"), [(0.5, True), (0.6, False)])
def test_a_gate_holds_the_hit_rate(workspace, service, least, is_passed):
    service.answer = lambda asked: {"reply": {"text": "x"}, "ids": IDS[asked.body["query"]]}
    rows = [{"input": name, "relevant_ids": "d1"} for name in ("first", "miss")]
    rows.append({"input": "second", "relevant_ids": ""})
    run = run_on(workspace, service.endpoint(retrieved="ids"), rows)
    text = workspace.gates.with_stage("", "hits", run, {"metric": "hit_rate", "min_mean": least})
    outcome = workspace.gates.run(workspace.gates.plan_text(text))
    assert (outcome.status, outcome.passed) == ("decided", is_passed)


def test_a_new_dataset_version_keeps_the_context(workspace, service, judged):
    endpoint = service.endpoint(context="docs")
    run = run_on(
        workspace, endpoint, [{"input": name, "expected": "a"} for name in PASSAGES], **judged
    )
    run_on(workspace, endpoint, [{"input": name, "expected": "b"} for name in PASSAGES])
    service.seen.clear()
    workspace.jobs.execute(workspace.runs.create(workspace.runs.plan_on_latest_version([run.id])))
    latest = workspace.runs.all()[0]
    assert (latest.dataset.version, service.seen) == (2, [])
    assert passes(workspace, latest) == [True, False, None]


def test_a_suite_does_not_blame_an_endpoint_for_a_judge_that_has_grown_harsher(
    workspace, service, server, judged, tmp_path
):
    (tmp_path / "cases.csv").write_text("input\n" + "".join(f"Case {n}?\n" for n in range(20)))
    endpoint = service.endpoint(url=f"{service.root}/ask?index=right", context="docs")
    workspace.endpoints.save("bot", endpoint)
    dataset = {"dataset": str(tmp_path / "cases.csv"), "judge": "compatible:j"}
    suite = {"title": "W", "models": ["bot"], "base_url": server.url, "datasets": [dataset]}

    for grade in (9, 2):
        server.answer = lambda seen, grade=grade: verdict(grade)
        board = evalcore.suite(suite, workspace=workspace).board

    (cell,) = board.cells
    assert (cell.since_last.value, cell.value, cell.change) == (1, 0, None)
    assert "the judge graded 20 unchanged answers differently" in board.changes
