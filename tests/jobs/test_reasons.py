"""A model proposes themes on one half of the pairs, and only those that hold on the other stay."""

import json
import re

import pytest

import evalcore
from evalcore.jobs.reasons.names import ModelNames
from evalcore.records.errors import EvalcoreError
from evalcore.records.votes import Vote
from tests.support.server import error
from tests.support.themes import (
    EXAMPLE,
    ask,
    at_random,
    has,
    is_labelling,
    plan_for,
    reader,
    two_runs,
)

REAL = {EXAMPLE: has("For example")}
INVENTED = {
    "is warm": at_random(1),
    "rhymes": lambda answer, side: False,
    "is in words": lambda answer, side: True,
    "is bold": lambda answer, side: side == "A",
    "is wise": lambda answer, side: side == "B",
}
PRICED = {"price": "1,1", "judge_max_tokens": 200}


def names(found):
    return [reason.name for reason in found.reasons]


def tasks_in(calls):
    return {number for seen in calls for number in re.findall(r"task (\d+)\?", seen.prompt)}


def test_a_real_theme_is_kept_with_its_counts_and_invented_ones_are_dropped(workspace, server):
    a, b = two_runs(workspace)
    server.answer = reader(INVENTED | REAL)
    plan = plan_for(workspace, server, [a, b])
    assert workspace.reasons.estimate(plan).calls == 121
    assert not server.seen

    assert ask(workspace, server, [a, b]).status == "completed"

    labelling = [seen for seen in server.seen if is_labelling(seen)]
    assert (len(server.seen), len(labelling)) == (121, 120)
    assert tasks_in(server.seen[:1]).isdisjoint(tasks_in(labelling))
    with_example = sorted(int(number) for number in tasks_in(labelling) if int(number) % 3)
    found = workspace.reasons.confirmed(a, b)
    (reason,) = found.reasons
    assert (reason.name, reason.pairs) == (EXAMPLE, 60)
    assert (reason.count_a, reason.count_b) == (0, len(with_example))
    assert reason.p_adjusted == pytest.approx(3 * 6 * 2 * 0.5 ** len(with_example))
    assert reason.text.startswith(f"{b.model} “{EXAMPLE}” in {len(with_example)} of 60 answers")
    assert "proposed 6 themes" in found.notes[0]
    assert "1 theme held up on those, and 5 were dropped" in found.notes[0]

    cases = workspace.reasons.cases_of([a, b], reason.key)
    assert (cases.positions.tolist(), cases.sample_size) == (with_example, 60)
    answer = f"Do it, {with_example[0]}. For example, so."
    assert [answer[start:end] for start, end in cases.spans(answer)] == ["For example"]
    assert cases.spans("For example, in an answer that was not labelled.") == []


def test_the_reasons_follow_when_a_and_b_are_exchanged_and_asking_again_is_free(workspace, server):
    a, b = two_runs(workspace, 60)
    server.answer = reader(REAL)
    ask(workspace, server, [b, a])
    (forward,), (backward,) = (
        workspace.reasons.confirmed(*runs).reasons for runs in ((a, b), (b, a))
    )
    assert (forward.a, forward.b, forward.text) == (backward.b, backward.a, backward.text)
    assert forward.b > forward.a
    plan = plan_for(workspace, server, [a, b])
    assert plan.is_done
    assert workspace.reasons.estimate(plan).calls == 0


def test_labels_are_not_shown_for_other_answers(workspace, server):
    a, b = two_runs(workspace, 60)
    server.answer = reader(REAL)
    ask(workspace, server, [a, b])
    (reason,) = workspace.reasons.confirmed(a, b).reasons
    _, other = two_runs(workspace, 61)
    assert workspace.reasons.confirmed(a, other) == ((), ())
    with pytest.raises(EvalcoreError, match="not among"):
        workspace.reasons.cases_of([a, other], reason.key)

    with workspace._store.database.write() as db:
        db.execute("UPDATE results SET output_key = 'another' WHERE run_id = ?", [int(b.id)])
    found = workspace.reasons.confirmed(a, b)
    assert not found.reasons
    assert "30 cases whose answer or grade has changed" in found.notes[-1]


def test_notes_reach_the_proposer_with_the_right_letters_and_no_name_reaches_anyone(
    workspace, server
):
    a, b = two_runs(workspace, 40)
    votes = [
        Vote(
            rater="Ann",
            choice="a",
            input_key=pair.input_key,
            a_key=pair.b_key,
            b_key=pair.a_key,
            model_a=b.model,
            model_b=a.model,
            case_id=pair.case_id,
            note=f"A is clearer on task {pair.a}? Claude beats Zephyr 7B.",
            shown_first="a",
        )
        for pair in workspace._store.votes.pairs(a, b)
    ]
    workspace._store.votes.add(votes)
    proposed = [f"{b.model} {EXAMPLE}", "is better than Claude", "Answer B is kind", "B is brief"]
    server.answer = reader(dict.fromkeys(proposed))
    ask(workspace, server, [a, b])

    remark = "A person preferred answer B (they saw the answers in the other order, so their A is"
    assert remark in server.seen[0].prompt
    assert tasks_in(server.seen[:1]).isdisjoint(tasks_in(server.seen[1:]))
    assert not re.search("claude|zephyr", json.dumps([s.body for s in server.seen]), re.IGNORECASE)
    assert "clearer" not in server.seen[1].prompt
    shown = [server.seen[1].fenced(f"theme_{number}") for number in (1, 2, 3)]
    assert shown == [EXAMPLE, "is kind", "is brief"]


def test_theme_names_are_bounded_and_distinct(workspace, server):
    a, b = two_runs(workspace, 40)
    proposed = ["Is\nkind\x1b\ud800.", "is  kind\ufffd", "", "…", 7, "long " * 500]
    proposed += [f"has {number} parts" for number in range(20)]
    label = reader({})
    server.answer = lambda seen: (
        label(seen) if is_labelling(seen) else json.dumps({"themes": proposed})
    )
    ask(workspace, server, [a, b])
    (search,) = workspace._store.themes.ended([a.id, b.id])
    assert search.themes[0] == "is kind\ufffd"
    assert (len(search.themes), len(search.themes[1]), search.unusable) == (8, 120, 18)


def test_a_failed_call_is_unlabelled_and_only_that_is_asked_again(workspace, server):
    a, b = two_runs(workspace)
    label = reader(REAL)

    def answer(seen):
        number = int(re.search(r"task (\d+)", seen.prompt)[1])
        if is_labelling(seen) and number % 3 == 0:
            return "No idea." if number % 2 else error(400)
        return label(seen)

    server.answer = answer
    job = ask(workspace, server, [a, b])
    found = workspace.reasons.confirmed(a, b)
    assert job.status == "incomplete"
    assert found.reasons[0].b == 1
    unlabelled = 60 - found.reasons[0].pairs
    assert f"failed to label {unlabelled} cases" in job.reason
    assert f"leave out {unlabelled} cases" in found.notes[-1]

    server.answer = label
    server.seen.clear()
    assert ask(workspace, server, [a, b]).id == job.id
    assert len(server.seen) == 2 * unlabelled
    found = workspace.reasons.confirmed(a, b)
    assert (found.reasons[0].pairs, len(found.notes)) == (60, 1)


@pytest.mark.parametrize(
    ("reply", "cause", "calls"),
    [(lambda: "Hello.", "could not be read", 2), (lambda: error(400, "no way"), "no way", 1)],
)
def test_a_failed_proposal_stops_the_job_with_its_cause(workspace, server, reply, cause, calls):
    a, b = two_runs(workspace, 40)
    server.answer = lambda seen: reply()
    job = ask(workspace, server, [a, b])
    assert (job.status, len(server.seen)) == ("stopped", calls)
    assert job.reason.startswith("The model failed to propose themes.")
    assert cause in job.reason
    assert workspace.reasons.confirmed(a, b) == ((), ())


def test_a_model_that_labels_nothing_is_not_asked_further(workspace, server):
    a, b = two_runs(workspace)
    server.answer = lambda seen: json.dumps({"themes": [EXAMPLE]})
    job = ask(workspace, server, [a, b], concurrency=2)
    assert job.status == "stopped"
    assert len(server.seen) < 40


def test_no_theme_means_no_labelling(workspace, server):
    a, b = two_runs(workspace, 40)
    server.answer = reader({})
    assert ask(workspace, server, [a, b]).status == "completed"
    assert len(server.seen) == 1
    assert "proposed no theme" in workspace.reasons.confirmed(a, b).notes[0]
    assert plan_for(workspace, server, [a, b]).is_done


def test_a_stopped_job_shows_nothing_and_is_resumed_without_paying_twice(workspace, server):
    a, b = two_runs(workspace)
    server.answer = reader(REAL)
    job = ask(workspace, server, [a, b], budget_tokens=600, concurrency=1, **PRICED)
    assert job.status == "stopped"
    assert job.done > 20
    assert workspace.reasons.confirmed(a, b) == ((), ())

    (job,) = workspace.jobs.execute(workspace.jobs.reopen(job.id, budget_tokens=100_000))
    assert job.status == "completed"
    assert len(server.seen) == len(workspace.jobs.calls(job)) == 121
    assert names(workspace.reasons.confirmed(a, b)) == [EXAMPLE]


def test_asking_again_replaces_the_themes_and_makes_the_test_stricter(workspace, server):
    a, b = two_runs(workspace)
    server.answer = reader(REAL)
    first_job = ask(workspace, server, [a, b], 40, **PRICED)
    (first,) = workspace.reasons.confirmed(a, b).reasons

    larger = plan_for(workspace, server, [a, b], 50, **PRICED)
    estimate = workspace.reasons.estimate(larger)
    assert (estimate.calls, estimate.cached_calls) == (101, 81)

    workspace.jobs.delete(first_job.id)
    server.answer = reader({"shows how": has("For example")})
    ask(workspace, server, [a, b], 40, model="compatible:another")
    found = workspace.reasons.confirmed(a, b)
    assert names(found) == ["shows how"]
    assert found.reasons[0].p_adjusted == pytest.approx(2 * first.p_adjusted)
    assert "latest of 2 attempts" in found.notes[-1]


@pytest.mark.parametrize(
    ("cases", "sample", "message"),
    [(12, None, "too few pairs"), (60, 9, "too small"), (60, 0, "whole number")],
)
def test_too_few_pairs_are_refused_before_any_call(workspace, server, cases, sample, message):
    with pytest.raises(EvalcoreError, match=message):
        ask(workspace, server, two_runs(workspace, cases), sample)
    assert not server.seen


def test_deleting_a_run_erases_its_themes_and_renaming_keeps_them(workspace, server, home):
    a, b = two_runs(workspace, 60)
    server.answer = reader({"mentions a quokka": has("For example")})
    ask(workspace, server, [a, b])
    workspace.runs.rename(b.id, "renamed")
    b = workspace.runs.get(b.id)
    assert workspace.reasons.confirmed(a, b).reasons[0].text.startswith("renamed ")
    assert "renamed" in workspace.reasons.jobs([a, b])[0].title

    workspace.runs.delete(a.id)
    assert not [
        path for path in home.rglob("*") if path.is_file() and b"quokka" in path.read_bytes()
    ]


def test_a_model_with_a_small_context_proposes_from_fewer_pairs(workspace, server):
    a, b = two_runs(workspace, 60)
    label = reader(REAL)
    too_long = "This model's maximum context length is 4096 tokens."
    server.answer = lambda seen: error(400, too_long) if "<case_6_" in seen.prompt else label(seen)
    assert ask(workspace, server, [a, b]).status == "completed"
    assert "from 5 pairs" in workspace.reasons.confirmed(a, b).notes[0]


def test_a_cancelled_job_keeps_its_themes_and_pays_for_nothing_twice(workspace, server):
    a, b = two_runs(workspace, 60)
    job = workspace.reasons.create(plan_for(workspace, server, [a, b], concurrency=2))
    label = reader(REAL)

    def answer(seen):
        if len(server.seen) == 1:
            workspace.jobs.cancel(job.id)
        return label(seen)

    server.answer = answer
    with pytest.raises(EvalcoreError, match="already reading"):
        ask(workspace, server, [b, a])
    assert workspace.jobs.execute(job)[0].status == "interrupted"
    assert plan_for(workspace, server, [a, b]).search.themes == (EXAMPLE,)
    assert ask(workspace, server, [a, b]).id == job.id
    assert len(server.seen) == 61


def test_identical_answers_are_not_paid_for_and_the_shares_say_so(workspace, server):
    rows = [
        {"input": f"task {n}?", "output_a": "So.", "output_b": "So." if n % 4 else "For example."}
        for n in range(160)
    ]
    a, b = (workspace.runs.get(run.id) for run in evalcore.run(rows, scorers=["none"]).runs)
    server.answer = reader(REAL)
    ask(workspace, server, [a, b])
    assert all(int(number) % 4 == 0 for number in tasks_in(server.seen))
    explanation = workspace.explanations.explain(a, b)
    assert "differing answers (100%)" in explanation.reasons[0].text
    assert "100% of differing answers" in explanation.summary[2]


def test_a_name_that_is_an_ordinary_word_is_hidden_only_where_it_is_a_name(workspace):
    a, b = two_runs(workspace, 2)
    workspace.runs.rename(a.id, "concise")
    names = ModelNames([workspace.runs.get(a.id), b])
    assert names.anonymous_theme("is concise") == "is concise"
    assert names.anonymous_theme("Concise skips the steps") == "skips the steps"
    assert names.anonymous_theme("is longer than concise") is None
    assert names.masked_in_answer("A concise Claude 3 Opus.") == "A concise [model]."
