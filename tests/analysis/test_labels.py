"""People's labels are gathered, split and held against a judge without flattering it."""

import random
from dataclasses import replace

import pytest

import evalcore
from benchmarks.tuning import SCENARIOS, share_called_improved
from evalcore.analysis.labels.change import agreement_change
from evalcore.analysis.labels.gathering import gather_labels
from evalcore.analysis.labels.records import Label
from evalcore.analysis.labels.split import split_labels, tuned_on_after
from tests.support.voting import mark, open_rows, review, stored_runs


def label(number, *votes, question=None, can_test=True):
    key = str(number)
    return Label(key, ("1",), (number,), question or key, votes, (), (), "file", can_test)


def alternating(size, **fields):
    return [label(n, ("fail", "pass")[n % 2], **fields) for n in range(size)]


def verdicts(labels, wrong=()):
    other = {"pass": "fail", "fail": "pass"}
    return {x.key: other[x.verdict] if int(x.key) in wrong else x.verdict for x in labels}


def labels_of(workspace, runs, basis="marks"):
    return gather_labels(workspace._store, [workspace.runs.get(run.id) for run in runs], basis)


def graded_run(workspace, inputs, human=True):
    rows = [{"input": text, "expected": "1", "bot": f"{n % 2}"} for n, text in enumerate(inputs)]
    if human:
        rows = [row | {"human": ("fail", "pass")[n % 2]} for n, row in enumerate(rows)]
    report = evalcore.run(rows, outputs=["bot"], scorers=["numeric"], workspace=workspace)
    return workspace.runs.get(report.runs[0].id)


def test_a_column_of_grades_gives_labels_that_can_test(workspace):
    labels = labels_of(workspace, [graded_run(workspace, [f"q{n}" for n in range(8)])])
    assert {x.positions[0]: x.verdict for x in labels} == {
        n: ("fail", "pass")[n % 2] for n in range(8)
    }
    assert {(x.source, x.can_test) for x in labels} == {("file", True)}


def test_a_correction_teaches_but_never_tests(workspace):
    run = graded_run(workspace, [f"q{n}" for n in range(40)], human=False)
    for case, _ in workspace.runs.results(run, range(0, 40, 2)):
        run = workspace.runs.get(run.id)
        workspace.corrections.add(run, case.id, passed=True, reason="Zero is fine.", author="A")
    labels = labels_of(workspace, [run])
    assert len(labels) == 20
    assert {(x.verdict, x.notes, x.can_test) for x in labels} == {
        ("pass", ("Zero is fine.",), False)
    }
    split = split_labels(labels)
    assert split.tuning
    assert not split.held_out


def test_only_reviews_in_the_random_order_can_test(workspace):
    a, b = stored_runs(workspace, open_rows(20))
    review(workspace, a, b, "Ann", 6, note="Clearer.")
    (first, *_) = workspace._store.votes.on_answers_of(a, b)
    late = workspace._store.votes.pairs(a, b)[15]
    texts = {"input_key": late.input_key, "a_key": late.a_key, "b_key": late.b_key}
    workspace._store.votes.add([replace(first, **texts)])
    labels = labels_of(workspace, [a, b], "choices")
    assert [x.positions[0] for x in labels if not x.can_test] == [late.a]
    assert len(labels) == 7
    mark(workspace, a, "Ann", 3)
    assert [x.can_test for x in labels_of(workspace, [a, b])] == [True] * 3


def test_choices_are_turned_with_the_runs(workspace):
    a, b = stored_runs(workspace, open_rows(10))
    review(workspace, a, b, "Ann", 10)
    forward, backward = (labels_of(workspace, runs, "choices") for runs in ([a, b], [b, a]))
    assert [x.key for x in forward] == [x.key for x in backward]
    assert all({x.verdict, y.verdict} == {"a", "b"} for x, y in zip(forward, backward, strict=True))


def test_copies_of_a_question_stay_on_one_side(workspace):
    inputs = [text for n in range(30) for text in (f"What is {n}?", f"what  IS {n}")]
    split = split_labels(labels_of(workspace, [graded_run(workspace, inputs)]))
    tuning, held_out = ({x.positions[0] // 2 for x in part} for part in split)
    assert tuning
    assert held_out
    assert not tuning & held_out


@pytest.mark.parametrize("seed", range(5))
def test_a_label_keeps_its_side_whatever_else_is_labelled(seed):
    labels = alternating(200)
    held_out = set(split_labels(labels).held_out)
    some = random.Random(seed).sample(labels, 60)
    assert set(split_labels(some).held_out) == held_out & set(some)
    assert 80 < len(held_out) < 120


def test_a_question_that_tuned_is_never_held_out():
    labels = alternating(60)
    split = split_labels(labels)
    used = tuned_on_after((), split.tuning)
    assert [label for label in labels if label.question not in used] == split.held_out
    moved = split.held_out[0]
    assert moved in split_labels(labels, [moved.question]).tuning


def test_a_clear_gain_is_an_improvement_and_names_its_cases():
    labels = alternating(40)
    change = agreement_change(labels, verdicts(labels, range(14)), verdicts(labels, [20]))
    assert (change.outcome, change.before.agreement, change.after.agreement) == (
        "improved",
        0.65,
        0.975,
    )
    assert (len(change.fixed), change.broken) == (14, ("20",))
    assert (
        agreement_change(labels, verdicts(labels), verdicts(labels, range(14))).outcome == "worse"
    )


def test_a_later_attempt_needs_more_evidence():
    labels = alternating(40)
    before, after = verdicts(labels, range(7)), verdicts(labels)
    outcomes = [agreement_change(labels, before, after, attempt).outcome for attempt in (1, 5)]
    assert outcomes == ["improved", "unclear"]


def test_labels_that_cannot_test_prove_nothing():
    labels = alternating(12) + alternating(60, can_test=False)[12:]
    change = agreement_change(labels, verdicts(labels, range(60)), verdicts(labels))
    assert (change.outcome, change.more_needed, len(change.fixed)) == ("too few", 8, 60)


def test_labels_that_all_say_the_same_prove_nothing():
    labels = [label(n, "pass") for n in range(40)]
    change = agreement_change(labels, verdicts(labels, range(20)), verdicts(labels))
    assert change.outcome == "one-sided"


def test_giving_no_verdict_is_no_way_to_improve():
    labels = alternating(60)
    after = {key: verdict for key, verdict in verdicts(labels).items() if int(key) < 40}
    change = agreement_change(labels, verdicts(labels, range(12)), after)
    assert (change.outcome, change.without_verdict) == ("unclear", 20)


def test_reviewers_share_the_weight_of_a_label():
    labels = [label(0, "pass", "pass", "fail"), label(1, "pass", "fail")]
    change = agreement_change(labels, {"0": "fail", "1": "fail"}, {"0": "pass", "1": "pass"})
    assert change.after.agreement == pytest.approx((2 / 3 + 1 / 2) / 2)
    assert change.fixed == ("0",)


@pytest.mark.parametrize("name", [name for name in SCENARIOS if "fall" not in name])
def test_a_judge_that_is_no_better_is_seldom_called_improved(name):
    assert share_called_improved(SCENARIOS[name], questions=40, samples=200) <= 0.05
