"""People's reviews are held against the grading of the very answer that they saw."""

import json
from collections import Counter

import pytest

import evalcore
from evalcore.records.options import ProviderOptions
from tests.support.pairwise import judge_pairs
from tests.support.server import verdict
from tests.support.voting import review_queue, store_vote

CASES = [{"id": str(n), "input": f"case {n}", "expected": "1"} for n in range(30)]


def review_truly(workspace, runs, n, *, singly):
    for _ in range(n):
        task = review_queue(workspace, *runs, "Ann", singly=singly).task
        right = task.answers[0].endswith("1")
        choices = ("fail", "pass") if singly else ("b", "a")
        store_vote(workspace, task.vote(choices[right]))


def test_with_repeats_the_first_is_the_one_that_is_checked(workspace, server):
    asked = Counter()

    def answer(seen):
        asked[seen.model, seen.prompt] += 1
        right_at_first = (int(seen.prompt.split()[1]) % 3 > 0) == (seen.model == "a")
        return f"{seen.model} says {int(right_at_first == (asked[seen.model, seen.prompt] == 1))}"

    server.answer = answer
    models = {"models": ["compatible:a", "compatible:b"], "base_url": server.url}
    evalcore.run(CASES, scorers=["numeric"], repeats=3, concurrency=1, **models)
    runs = [workspace.runs.get(run_id) for run_id in "12"]
    review_truly(workspace, runs, 40, singly=True)
    review_truly(workspace, runs, 20, singly=False)
    found = workspace.reviews.trust(*runs)
    assert [(each.n, each.observed) for each in found.with_judge] == [(20, 1), (40, 1)]
    assert not found.disagreements
    assert "first repeat" in evalcore.report("1", "2").render("markdown")


def test_a_judge_beside_scorers_is_checked_by_itself(workspace, server):
    server.answer = lambda seen: verdict(9)
    rows = [case | {"a": "a says 1", "b": "b says 0"} for case in CASES]
    judged = {"judge": "compatible:j", "base_url": server.url, "judge_sample": 10}
    evalcore.run(rows, outputs=["a", "b"], scorers=["numeric"], **judged)
    runs = [workspace.runs.get(run_id) for run_id in "12"]
    review_truly(workspace, runs, 3, singly=False)
    assert "unchecked" in workspace.reviews.trust(*runs).notes[0]
    review_truly(workspace, runs, 60, singly=True)
    assert workspace.reviews.trust(*runs).notes == (
        "Without the scorers, Ann and the judge alone agree on 50.0% of 20 reviews.",
    )


def recorded(workspace, rows):
    evalcore.run(rows, outputs=["a", "b"], scorers=["numeric"])
    return [workspace.runs.get(run_id) for run_id in "12"]


def test_a_judge_that_saw_a_sample_is_corrected_as_on_compare(workspace):
    rows = [
        {"input": f"case {n}", "expected": "1", "a": f"says {n % 2}", "b": "says 1"}
        for n in range(120)
    ]
    runs = recorded(workspace, rows)

    def judge(prompt):
        first = prompt.rindex("says 1") < prompt.rindex("says 0")
        return json.dumps({"reasoning": "so", "winner": "A" if first else "B"})

    judge_pairs(workspace, *runs, judge, ProviderOptions(), sample=40)
    assert "a random 40 of 120 pairs" in evalcore.compare("1", "2").pairwise.verdict
    review_truly(workspace, runs, 12, singly=False)
    found = workspace.reviews.trust(*runs)
    preference = evalcore.compare("1", "2", metric="preference")
    assert (found.corrected[0].judge, found.corrected[0].corrected) == (1, 1)
    assert found.corrected[0].corrected_ci == found.people.ci == preference.win_rate_ci
    assert found.corrected_verdict.startswith("On win rate")


def test_two_reviewers_on_a_pair_count_as_their_mean(workspace):
    runs = recorded(workspace, [case | {"a": "says 0", "b": "says 1"} for case in CASES])
    review_truly(workspace, runs, 12, singly=False)
    for _ in range(12):
        store_vote(workspace, review_queue(workspace, *runs, "Bo").task.vote("tie"))
    assert workspace.reviews.trust(*runs).people.win_rate_b == 0.75


@pytest.mark.filterwarnings("ignore:Same input")
def test_a_vote_on_duplicate_cases_is_one_review(workspace):
    runs = recorded(workspace, [c | {"input": "q", "a": "says 0", "b": "says 1"} for c in CASES])
    review_truly(workspace, runs, 1, singly=False)
    review_truly(workspace, runs, 2, singly=True)
    assert [each.n for each in workspace.reviews.trust(*runs).with_judge] == [1, 2]
