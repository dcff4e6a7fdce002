"""A model proposes kinds of failure on half of a run's failures, and they are tested on the rest."""

import re

import pytest
from scipy.stats import hypergeom

from evalcore.records.errors import EvalcoreError
from tests.support.themes import SLIP, ask, at_random, failing_run, has, reader, two_runs

THEMES = {
    "is careless": at_random(2),
    "states an answer": has("The answer"),
    "is polite": lambda answer, side: "carry" not in answer,
    SLIP: has("carry the one"),
}


def sums_in(calls):
    return {int(number) for seen in calls for number in re.findall(r"Sum (\d+)", seen.prompt)}


def test_only_a_kind_that_is_more_common_among_failures_is_kept(workspace, server):
    run = failing_run(workspace)
    server.answer = reader(THEMES, quote="carry the one")
    assert ask(workspace, server, [run]).status == "completed"

    proposal, *labelling = server.seen
    assert max(sums_in([proposal])) < 40
    assert "A scorer failed the answer" in proposal.prompt
    assert proposal.fenced("case_1_expected").startswith("70")
    assert sums_in([proposal]).isdisjoint(sums_in(labelling))
    for seen in labelling:
        tags = set(re.findall(r"<([a-z]+)[_\d]*-", seen.prompt))
        assert tags == {"theme", "task", "answer"}
    assert len({seen.texts[0] for seen in labelling}) == 1

    slips = sorted(number for number in sums_in(labelling) if number < 40 and number % 4)
    explanation = workspace.reasons.failure_kinds(run)
    (kind,) = explanation.reasons
    assert (kind.name, kind.count_a, kind.count_b) == (SLIP, len(slips), 0)
    assert (kind.failures, kind.passes) == (20, 60)
    assert kind.p_adjusted == pytest.approx(3 * 4 * hypergeom.pmf(len(slips), 80, len(slips), 20))
    assert SLIP in explanation.summary[1]
    assert kind.key.startswith("failure:")
    assert workspace.reasons.cases_of([run], kind.key).positions.tolist() == slips


@pytest.mark.parametrize(
    ("failures", "passes", "message"),
    [(0, 30, "has no failures"), (30, 0, "passes 0 distinct cases"), (5, 30, "read one by one")],
)
def test_a_run_on_which_nothing_could_be_confirmed_is_refused(
    workspace, server, failures, passes, message
):
    run = failing_run(workspace, failures, passes)
    with pytest.raises(EvalcoreError, match=message):
        ask(workspace, server, [run])
    assert message in workspace.reasons.failure_kinds(run).summary[1]
    assert not server.seen


def test_a_run_without_scores_is_refused(workspace, server):
    with pytest.raises(EvalcoreError, match="has no scores"):
        ask(workspace, server, two_runs(workspace, 30)[:1])


def test_peoples_notes_and_corrections_reach_only_the_proposal(workspace, server):
    run = failing_run(workspace, 12, 20)
    for number, case_id in enumerate(workspace.tags.case_ids(run, range(12))):
        workspace.tags.add_note(f"Seen on Sum {number} too", run, case_id, on="answer")
        workspace.corrections.add(
            run, case_id, passed=False, score=0.1, reason="Sloppy", author="Al"
        )
    server.answer = reader(THEMES)
    ask(workspace, server, [workspace.runs.get(run.id)])
    proposal, *labelling = server.seen
    assert "A person noted on the answer: Seen on Sum" in proposal.prompt
    assert "A person failed the answer: Sloppy" in proposal.prompt
    assert sums_in([proposal]).isdisjoint(sums_in(labelling))
    assert not any("Seen on" in seen.prompt or "Sloppy" in seen.prompt for seen in labelling)
