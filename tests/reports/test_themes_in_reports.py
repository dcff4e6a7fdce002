"""A model's themes come back from an imported JSON report."""

import json

import pytest

from evalcore import Workspace
from evalcore.records.errors import EvalcoreError
from tests.support.themes import EXAMPLE, SLIP, ask, failing_run, has, reader, two_runs


def test_reasons_and_kinds_of_failure_are_the_same_after_an_import(workspace, server, tmp_path):
    a, b = two_runs(workspace, 60)
    run = failing_run(workspace, 30, 30)
    server.answer = reader({EXAMPLE: has("For example"), SLIP: has("carry")})
    ask(workspace, server, [a, b])
    ask(workspace, server, [run])
    workspace.reports.of_runs([b.id, a.id]).save(tmp_path / "pair.json")
    workspace.reports.of_runs([run.id]).save(tmp_path / "one.json")
    workspace.reports.of_runs([a.id]).save(tmp_path / "half.json")
    assert EXAMPLE not in (tmp_path / "half.json").read_text()

    other = Workspace(tmp_path / "other")
    (their_run,) = other.reports.import_report(tmp_path / "one.json")
    for _ in range(2):
        their_b, their_a = other.reports.import_report(tmp_path / "pair.json")
    found = other.reasons.confirmed(their_a, their_b)
    assert [reason.name for reason in found.reasons] == [EXAMPLE]
    assert found == workspace.reasons.confirmed(a, b)
    for each, runs in ((workspace, [a, b]), (other, [their_a, their_b])):
        assert each.analysis.usage(runs)[1]["reasons"].count == 61
    explanation = other.reasons.failure_kinds(their_run)
    assert [kind.name for kind in explanation.reasons] == [SLIP]
    assert explanation == workspace.reasons.failure_kinds(run)


@pytest.mark.parametrize(
    "change",
    [{"run_ids": ["1", "9"]}, {"themes": ["x" * 500]}, {"held_out": [[99, 99]], "labels": []}],
)
def test_a_report_whose_themes_were_changed_is_refused(workspace, server, tmp_path, change):
    a, b = two_runs(workspace, 30)
    server.answer = reader({EXAMPLE: has("For example")})
    ask(workspace, server, [a, b])
    path = tmp_path / "pair.json"
    workspace.reports.of_runs([a.id, b.id]).save(path)
    document = json.loads(path.read_text())
    document["theme_searches"][0] |= change
    path.write_text(json.dumps(document))
    with pytest.raises(EvalcoreError, match="themes"):
        Workspace(tmp_path / "other").reports.import_report(path)
