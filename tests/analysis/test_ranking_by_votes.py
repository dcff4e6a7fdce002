"""The leaderboard that is built from votes."""

from itertools import combinations

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.analysis.leader import certain_leader
from evalcore.analysis.preference import preference_values
from evalcore.records.errors import NoVotesError
from evalcore.records.options import ProviderOptions
from tests.support.pairwise import judge_pairs
from tests.support.qualities import cast, fair_judge, links, stored_runs
from tests.support.tools import wait_for


@pytest.fixture
def runs(workspace):
    return stored_runs(
        workspace, 60, weak=lambda n: 1 + n % 3, fair=lambda n: 2 + n % 2, good=lambda n: 5
    )


def test_without_votes_there_is_no_ranking(workspace, runs):
    with pytest.raises(NoVotesError, match="Nobody has chosen between the answers"):
        workspace.analysis.leaderboard(runs)


def test_a_judges_votes_rank_runs_without_scores_as_compare_has_them(workspace, runs):
    for a, b in combinations(runs, 2):
        cast(workspace, a, b, "gpt", by_judge=True)
    board = workspace.analysis.leaderboard(runs)
    assert [each.model for each in board.standings] == ["good", "fair", "weak"]
    assert board.verdict.startswith("The choices of the judge gpt rank good first of 3 models")
    assert (board.metric, board.rater, board.cases) == ("preference", "gpt", 180)
    for matchup, (a, b) in zip(board.head_to_head, combinations(runs, 2), strict=True):
        compared = workspace.analysis.compare(a, b)
        assert (matchup.votes.win_rate_b, matchup.votes.ci) == (
            compared.win_rate_b,
            compared.win_rate_ci,
        )
    assert board.verdict in evalcore.report("1", "2", "3").render("summary")


def test_people_name_a_leader_exactly_when_the_review_may_stop(workspace, runs):
    leaders = []
    for start in range(0, 14, 2):
        for a, b in combinations(runs, 2):
            cast(workspace, a, b, start=start, stop=start + 2)
        pairings = workspace.analysis.pairings.among(runs)
        gaps = {matchup: preference_values(each).overall for matchup, each in pairings.items()}
        leaders.append(certain_leader(gaps, 3))
        verdict = workspace.analysis.leaderboard(runs).verdict
        assert ("rank good first" in verdict) == (leaders[-1] == 2)
        assert ("no clear leader" in verdict) == (leaders[-1] is None)
    assert (leaders[0], leaders[-1]) == (None, 2)


def test_a_model_that_meets_no_other_keeps_the_first_place_open(workspace, runs):
    cast(workspace, runs[0], runs[1], "gpt", by_judge=True)
    board = workspace.analysis.leaderboard(runs)
    assert board.unranked == ("good",)
    assert board.verdict.startswith("No model can be called the best yet, because no votes link")


def test_a_stray_vote_does_not_displace_a_judge_and_raters_can_be_chosen(workspace, runs):
    for a, b in combinations(runs, 2):
        cast(workspace, a, b, "gpt", by_judge=True)
    cast(workspace, runs[0], runs[1], "Ann", stop=1)
    cast(workspace, runs[0], runs[1], "ANN", start=1, stop=2)
    board = workspace.analysis.leaderboard(runs)
    assert (board.rater, board.raters) == ("gpt", ("people", "Ann", "gpt"))
    by_ann = workspace.analysis.leaderboard(runs, rater="ann")
    assert (by_ann.rater, by_ann.cases, by_ann.unranked) == ("Ann", 2, ("good",))
    with pytest.raises(EvalcoreError, match="no votes by “Bob”"):
        workspace.analysis.leaderboard(runs, "preference", "Bob")


def test_a_circle_of_wins_has_no_leader(workspace):
    runs = stored_runs(
        workspace, 300, x=lambda n: n % 3, y=lambda n: (n + 1) % 3, z=lambda n: (n + 2) % 3
    )
    cast(workspace, runs[0], runs[1], "gpt", by_judge=True)
    cast(workspace, runs[1], runs[2], "gpt", by_judge=True)
    cast(workspace, runs[0], runs[2], "gpt", by_judge=True)
    assert "no clear leader" in workspace.analysis.leaderboard(runs).verdict


def test_the_page_offers_review_and_then_links_each_win_rate(app, workspace, runs):
    app.open("leaderboard", run="1,2,3")
    assert "Nobody has chosen between the answers of these runs yet." in app.text
    assert "Review them myself" in links(app)
    for a, b in combinations(runs, 2):
        cast(workspace, a, b)
    app.open("leaderboard")
    assert "People's choices rank good first of 3 models" in app.text
    assert "(compare?a=1&b=3&metric=preference&rater=people)" in app.text
    app.choose("Votes by", "Ann")
    assert "The choices of the reviewer Ann rank good first" in app.text


def test_one_budget_covers_every_two_runs_and_nothing_is_paid_twice(workspace, server):
    server.answer = fair_judge
    runs = stored_runs(workspace, 10, x=lambda n: 1, y=lambda n: 2, z=lambda n: 3)
    options = ProviderOptions(base_url=server.url, price="1,1", judge_max_tokens=20, concurrency=1)
    judge_pairs(workspace, runs[0], runs[1], "compatible:j", options)
    plan = workspace.tournaments.plan(runs, "compatible:j", options.replace(budget_tokens=150))
    assert workspace.pairwise.estimate(*plan.matchups).calls == 40
    (job,) = workspace.jobs.execute(workspace.tournaments.create(plan))
    assert (job.status, job.done, job.total) == ("stopped", 2, 3)
    assert 40 < len(server.seen) <= 50
    (job,) = workspace.jobs.execute(workspace.jobs.reopen(job.id, budget_tokens=1000))
    assert (job.status, len(server.seen)) == ("completed", 60)
    assert not workspace.jobs.unfinished()
    assert [each.model for each in workspace.analysis.leaderboard(runs).standings] == list("zyx")


def test_the_page_has_one_judge_vote_on_every_missing_pair(app, workspace, server):
    server.answer = fair_judge
    stored_runs(workspace, 12, x=lambda n: 1, y=lambda n: 2, z=lambda n: 3)
    workspace.configure(judge="compatible:j")
    app.open("leaderboard", run="1,2,3", metric="preference", ask="judge")
    app.fill("Address of the compatible server", server.url)
    assert "72 calls" in app.text
    app.click("Ask the judge")
    app.wait_for("The choices of the judge compatible:j rank z first of 3 models")
    assert len(server.seen) == 72


def test_the_judges_ranking_is_kept_back_before_a_review(app, workspace, server):
    server.answer = fair_judge
    stored_runs(workspace, 12, x=lambda n: 1, y=lambda n: 2, z=lambda n: 3)
    workspace.configure(judge="compatible:j")
    app.open("leaderboard", run="1,2,3", metric="preference", ask="judge", then="review")
    app.fill("Address of the compatible server", server.url)
    app.click("Ask the judge")
    wait_for(lambda: not any(job.live for job in workspace.jobs.all()))
    app.run()
    assert "Start the blind review" in app.buttons and "rank z first" not in app.text
    app.click("Show the result now")
    assert "rank z first" in app.text


def test_raters_are_named_as_in_a_comparison(workspace, runs):
    for (a, b), spelling in zip(
        combinations(runs, 2), ["Ann Lee", "ann lee", "AnnLee"], strict=True
    ):
        cast(workspace, a, b, spelling)
        cast(workspace, a, b, "openai:wise", by_judge=True)
    assert workspace.analysis.leaderboard(runs, rater="wise").rater == "openai:wise"
    board = workspace.analysis.leaderboard(runs, rater="Ann Lee")
    assert (board.raters, len(board.head_to_head)) == (("people", "Ann Lee", "openai:wise"), 3)
