"""The Trust headline pools every reviewer, and shows every judge."""

import pytest

from evalcore.records.errors import EvalcoreError
from evalcore.records.votes import Vote
from tests.analysis.test_contradicted_grading import graded, is_right, review

CASES = [
    {
        "input": f"q{n}",
        "output_a": f"{'ok' if n % 2 else 'no'} a{n}",
        "output_b": f"{'no' if n % 2 else 'ok'} b{n}",
    }
    for n in range(80)
]


def is_wrong(answer):
    return not is_right(answer)


def cast(workspace, runs, rater, places, choose, **fields):
    """Store a choice on some places of the queue. `choose` is given the right one."""
    votes = []
    for pair in workspace.analysis.pairings.of(*runs).pairs[places]:
        choice = choose("a" if pair.a % 2 else "b")
        keys = (pair.input_key, pair.a_key, pair.b_key)
        votes.append(Vote(rater, choice, *keys, "output_a", "output_b", pair.case_id, **fields))
    workspace._store.votes.add(votes)


def rightly(side):
    return side


def wrongly(side):
    return "b" if side == "a" else "a"


@pytest.fixture
def runs(workspace):
    return graded(workspace, CASES)


@pytest.mark.parametrize("basis", ["choices", "marks"])
def test_a_contrary_reviewer_never_turns_trust_into_distrust(workspace, runs, basis):
    review(workspace, runs, CASES, 30, basis)
    levels = []
    for n in (1, 3, 5, 15, 30, 31):
        review(workspace, runs, CASES, n, basis, is_wrong, "Bo")
        levels.append((found := workspace.reviews.trust(*runs)).level)
        if n == 5:
            assert found.headline.observed == pytest.approx(27.5 / 30)
            assert "often disagree" in found.notes[0]
    assert levels == ["trusted"] * 3 + ["divided"] * 3
    assert found.verdict.startswith("The reviewers disagree with each other")


def test_reviewers_who_share_out_the_cases_are_added_up(workspace, runs):
    cast(workspace, runs, "Ann", slice(12), rightly)
    cast(workspace, runs, "Bo", slice(8, 24), rightly)
    found = workspace.reviews.trust(*runs)
    assert (found.level, found.headline.n, found.headline.raters[0]) == ("trusted", 24, "people")


def test_reviewers_who_never_meet_can_still_disagree(workspace, runs):
    cast(workspace, runs, "Ann", slice(25), rightly)
    cast(workspace, runs, "Bo", slice(25, 51), wrongly)
    found = workspace.reviews.trust(*runs)
    assert found.level == "divided"
    assert "the reviews of “Ann” confirm it, and those of “Bo” do not" in found.verdict


def test_marks_and_choices_that_differ_do_not_take_turns_as_the_headline(workspace, runs):
    review(workspace, runs, CASES, 15, "marks")
    for n in (29, 31):
        cast(workspace, runs, "Ann", slice(n), wrongly)
        assert workspace.reviews.trust(*runs).level == "partly"


def test_partial_and_failed_judges_hide_nothing(workspace, runs):
    cast(workspace, runs, "Ann", slice(30), rightly)
    failed = {"by_judge": True, "note": "HTTP 500"}
    cast(workspace, runs, "broken", slice(80), lambda side: "unreadable", **failed)
    cast(workspace, runs, "brief", slice(4), wrongly, by_judge=True)
    found = workspace.reviews.trust(*runs)
    assert (found.level, found.headline.raters) == ("trusted", ("Ann", "the scores"))
    assert "The judge broken failed on 80 pairs: HTTP 500." in found.notes

    cast(workspace, runs, "good", slice(80), rightly, by_judge=True)
    cast(workspace, runs, "bad", slice(40), wrongly, by_judge=True)
    found = workspace.reviews.trust(*runs)
    assert {check.name: check.level for check in found.graders} == {
        "good": "trusted",
        "broken": "unchecked",
        "brief": "too few",
        "bad": "distrusted",
        "the scores": "trusted",
    }
    bad = workspace.reviews.trust(*runs, judge="bad")
    assert (bad.level, len(bad.disagreements)) == ("distrusted", 30)
    preference = workspace.analysis.compare(*runs, "preference")
    assert bad.corrected[0].corrected_ci == bad.people.ci == preference.win_rate_ci
    assert "no usable vote" in workspace.reviews.trust(*runs, judge="broken").verdict
    with pytest.raises(EvalcoreError, match="The judge can be “good”"):
        workspace.reviews.trust(*runs, judge="other")


def test_scores_in_place_of_a_judge_give_the_win_rate_of_compare(workspace, runs):
    cast(workspace, runs, "Ann", slice(30), rightly)
    (figure,) = workspace.reviews.trust(*runs).corrected
    preference = workspace.analysis.compare(*runs, "preference")
    assert (figure.corrected, figure.corrected_ci) == (
        preference.win_rate_b,
        preference.win_rate_ci,
    )


def test_runs_that_share_no_scorer_still_show_their_votes(workspace, runs):
    runs[1] = graded(workspace, CASES, scorers=["brevity"])[1]
    cast(workspace, runs, "Ann", slice(30), rightly)
    cast(workspace, runs, "good", slice(80), rightly, by_judge=True)
    assert workspace.reviews.trust(*runs).level == "trusted"


def test_runs_without_scores_or_a_judge_are_explained(workspace):
    runs = graded(workspace, CASES, scorers=["none"])
    assert workspace.reviews.trust(*runs).verdict.startswith("There is nothing to check yet.")
    cast(workspace, runs, "Ann", slice(30), lambda side: "b")
    found = workspace.reviews.trust(*runs)
    assert "no judge to check" in found.verdict
    assert found.people_verdict.startswith("People preferred output_b")
