"""Starting a run on a sample in the dashboard, and extending it."""

import pytest

from tests.support.sampling import SIZE, case_ids, run_live, run_recorded
from tests.support.tuned_prompts import EVEN, Lab


def test_new_run_takes_a_sample(app, workspace):
    run_recorded(workspace)
    app.open("run")
    app.fill("Cases to run", 12)
    assert f"The run takes a random 12 of {SIZE} cases." in app.text
    app.click("Start the run")
    app.wait_for(f"This rests on a random 12 of {SIZE} cases.")


def test_the_table_lists_only_the_drawn_cases(app, workspace):
    (sample,) = run_recorded(workspace, outputs=["output_a"], limit=12)
    (whole,) = run_recorded(workspace, outputs=["output_b"])
    app.open("runs", run=sample.id, tab="cases")
    assert set(app.case_ids) == case_ids(workspace, sample)
    app.open("compare", a=whole.id, b=sample.id, tab="cases", show="all")
    assert set(app.case_ids) == case_ids(workspace, sample)


def test_compare_extends_both_runs_after_showing_the_cost(app, workspace, server):
    run_live(workspace, server, ("m", "n"), limit=10)
    app.open("compare", a=1, b=2)
    app.click("Extend to more cases")
    assert "100 calls" in app.text
    app.click("Extend")
    app.wait_for(f"over {SIZE} cases")
    assert len(server.seen) == 2 * SIZE
    assert "Extend to more cases" not in app.buttons


@pytest.mark.parametrize("limit", [12, 25, None])
def test_the_gate_builder_has_a_field_for_the_sample(app, workspace, limit):
    run_recorded(workspace, outputs=["output_a"], limit=12)
    app.open("gates")
    if limit != 12:
        app.fill("Cases to run", limit)
    app.click("Add the stage")
    (text,) = [area.value for area in app.test.text_area if "stages:" in (area.value or "")]
    assert workspace.gates.plan_text(text).gate.stages[0].limit == limit


def test_the_gate_builder_proposes_a_pass_rate_that_a_tuned_run_meets(app, workspace, server):
    Lab(workspace, server).tuned_run(range(20), passes=EVEN | set(range(20)))
    app.open("gates")
    app.click("Add the stage")
    (text,) = [area.value for area in app.test.text_area if "stages:" in (area.value or "")]
    assert "min_pass_rate: 0.45" in text
