"""A verdict of the automatic grading gives way to people's reviews that contradict it."""

from dataclasses import replace

import pytest

import evalcore
from benchmarks import contradictions
from evalcore.records.votes import Vote


def rows(cases=200, false_passes=(6, 7, 8), true_b=6):
    """A is right in 60% of cases. The scorer passes every "ok", including B's wrong ones."""
    return [
        {
            "input": f"q{n}",
            "output_a": f"ok a{n}" if n % 10 < 6 else f"no a{n}",
            "output_b": (
                f"ok b{n}"
                if n % 10 < true_b
                else f"ok but wrong b{n}"
                if n % 10 in false_passes
                else f"no b{n}"
            ),
        }
        for n in range(cases)
    ]


def is_right(answer):
    return answer.startswith("ok") and "wrong" not in answer


def graded(workspace, cases, **options):
    report = evalcore.run(cases, **(options or {"scorers": ["contains:ok"]}))
    return [workspace.runs.get(run.id) for run in report.runs]


def review(workspace, runs, cases, n, basis, right=is_right, rater="Ann"):
    """Store, all at once, the true marks or choices on the first `n` cases of the queue."""
    votes = []
    for pair in workspace.analysis.pairings.of(*runs).pairs[:n]:
        a, b = (right(cases[pair.a][column]) for column in ("output_a", "output_b"))
        choice = "tie" if a == b else "a" if a else "b"
        vote = Vote(rater, choice, pair.input_key, pair.a_key, pair.b_key, "", "", pair.case_id)
        if basis == "choices":
            votes.append(vote)
        else:
            for key, passed in ((pair.a_key, a), (pair.b_key, b)):
                votes.append(
                    replace(vote, a_key=key, b_key="", choice="pass" if passed else "fail")
                )
    workspace._store.votes.add(votes)


@pytest.mark.parametrize("basis", ["marks", "choices"])
def test_a_false_lead_is_not_announced(workspace, cli, basis):
    runs = graded(workspace, rows())
    assert workspace.analysis.compare(*runs).winner == "b"
    review(workspace, runs, rows(), 60, basis)
    for metric in (None, "score"):
        found = workspace.analysis.compare(*runs, metric)
        check = found.review_check
        assert (found.winner, check.outcome, check.basis) == (None, "contradicted", basis)
        assert (check.winner, check.grading_winner) == (None, "b")
        assert check.ci[0] < 0 < check.ci[1] < found.difference == pytest.approx(0.3)
        assert found.verdict.startswith("People's reviews contradict the automatic grading.")
        assert "is better" not in found.verdict
        assert "the grading alone gave output_b 90.0% against 60.0%" in found.verdict
    assert workspace.analysis.compare(*runs[::-1]).review_check.grading_winner == "a"
    assert cli("compare", 1, 2, "--format", "json").json["winner"] is None
    assert "reviews contradict" in evalcore.report("1", "2").render("summary")


@pytest.mark.parametrize("basis", ["marks", "choices"])
@pytest.mark.parametrize(("reviews", "outcome"), [(10, "open"), (80, "confirmed")])
def test_reviews_that_agree_leave_the_verdict_alone(workspace, basis, reviews, outcome):
    cases = rows(true_b=9)
    runs = graded(workspace, cases)
    before = workspace.analysis.compare(*runs)
    review(workspace, runs, cases, reviews, basis)
    after = workspace.analysis.compare(*runs)
    assert (after.verdict, after.winner) == (before.verdict, "b")
    assert after.review_check.outcome == outcome


@pytest.mark.parametrize("basis", ["marks", "choices"])
def test_reviews_show_a_difference_that_the_grading_misses(workspace, basis):
    cases = rows(true_b=2, false_passes=(2, 3, 4, 5))
    runs = graded(workspace, cases)
    review(workspace, runs, cases, 60, basis)
    found = workspace.analysis.compare(*runs)
    assert (found.winner, found.review_check.winner) == (None, "a")
    assert "misses a difference" in found.verdict
    assert ("output_a is better" if basis == "marks" else "preferred output_a") in found.verdict


def test_a_grading_that_mostly_agrees_is_not_trusted_once_it_is_overruled(workspace):
    cases = rows(false_passes=(6, 7))
    runs = graded(workspace, cases)
    review(workspace, runs, cases, 120, "marks")
    found = workspace.reviews.trust(*runs)
    assert found.headline.kappa > 0.7 and found.level == "partly"
    assert found.verdict.endswith("the reviews overrule its verdict.")


def test_an_overstated_lead_keeps_its_winner_and_is_corrected(workspace):
    cases = rows(400, true_b=8, false_passes=(8, 9))
    runs = graded(workspace, cases)
    review(workspace, runs, cases, 200, "marks")
    found = workspace.analysis.compare(*runs)
    assert (found.winner, found.review_check.outcome) == ("b", "overstated")
    assert found.review_check.difference == pytest.approx(0.2, abs=0.04)
    assert workspace.reviews.trust(*runs).corrected[-1].corrected_ci == found.review_check.ci


def test_a_files_complete_grades_overrule_its_score(workspace):
    cases = [
        row
        | {f"score_{side}": 9 if "ok" in row[f"output_{side}"] else 3 for side in "ab"}
        | {f"human_{side}": "pass" if is_right(row[f"output_{side}"]) else "fail" for side in "ab"}
        for row in rows(60)
    ]
    found = workspace.analysis.compare(*graded(workspace, cases, name="scored"))
    assert (found.winner, found.review_check.outcome) == (None, "contradicted")
    assert "7.20" not in found.verdict
    assert "gave output_b 8.40 against 6.60 out of 10" in found.verdict


@pytest.mark.parametrize(
    ("scores", "grades", "outcome"),
    [((8, 10), (8, 8), "contradicted"), ((6, 8), (7, 9), "confirmed")],
)
def test_a_files_grades_are_compared_as_numbers_and_not_as_passes(
    workspace, scores, grades, outcome
):
    cases = [
        row
        | {"score_a": scores[0] - n % 2, "score_b": scores[1]}
        | {"human_a": grades[0] + n % 3 // 2, "human_b": grades[1] + (n % 3 == 0)}
        for n, row in enumerate(rows(60))
    ]
    check = workspace.analysis.compare(*graded(workspace, cases, name="scored")).review_check
    assert (check.basis, check.outcome) == ("grades", outcome)


def test_one_aspect_among_several_is_not_held_against_reviews(workspace):
    runs = graded(workspace, rows(), scorers=["contains:ok", "regex:."])
    review(workspace, runs, rows(), 60, "marks")
    assert workspace.analysis.compare(*runs, "contains").review_check is None


@pytest.mark.parametrize("basis", ["marks", "choices"])
def test_alarms_are_rare_for_a_right_grading_and_come_soon_for_a_biased_one(basis):
    right = contradictions.Scenario(0.92, slips=0.05, picks_in_ties=True)
    assert contradictions.alarms(right, basis, samples=20, reviews=50).share <= 0.05
    biased = contradictions.Scenario(0.6, leniency=0.8)
    assert contradictions.alarms(biased, basis, samples=20).median_cases <= 60
