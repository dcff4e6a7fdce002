"""Whose votes a verdict on preference rests on, and what it says."""

import json

import pytest

import evalcore
from evalcore.analysis.raters import vote_figures
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.votes import Vote


class Answers:
    """Two runs without scores, on which votes are cast by their place in the review queue."""

    def __init__(self, workspace, cases=200, identical=0):
        rows = [
            {
                "input": f"q{n:03}",
                "a": f"first {n}",
                "b": f"{'first' if n < identical else 'other'} {n}",
            }
            for n in range(cases)
        ]
        report = evalcore.run(rows, outputs=["a", "b"], scorers=["none"])
        self.workspace = workspace
        self.runs = [workspace.runs.get(run.id) for run in report.runs]
        self.pairing = workspace.analysis.pairings.of(*self.runs)

    def cast(self, rater, choices, start=0, **more):
        pairs = self.pairing.pairs
        if not more.get("by_judge"):
            pairs = [pairs[place] for place in self.pairing.differing_places]
        self.pairing.store.votes.add(
            [
                Vote(rater, choice, p.input_key, p.a_key, p.b_key, "a", "b", p.case_id, **more)
                for p, choice in zip(pairs[start:], choices, strict=False)
            ]
        )

    def judge(self, name, choices, **more):
        self.cast(name, choices, by_judge=True, **more)

    def compare(self, **options):
        return self.workspace.analysis.compare(*self.runs, **options)

    def certainty(self):
        return self.workspace.reviews.session([*self.runs], "Ann").certainty()


@pytest.fixture
def answers(workspace):
    return Answers(workspace)


MOSTLY_B = ["b", "b", "a", "b", "tie"] * 40
EVEN = ["a", "b"] * 100


def test_without_votes_the_ways_to_a_verdict_are_named(answers):
    with pytest.raises(NoVotesError, match="Blind review page, or have a judge choose"):
        answers.compare()
    assert (answers.certainty().state, answers.certainty().votes) == ("open", 0)


def test_the_reviewer_is_told_to_stop_exactly_when_compare_has_a_winner(answers):
    for votes, choice in enumerate(MOSTLY_B, 1):
        answers.cast("Ann", [choice], start=votes - 1)
        certainty, comparison = answers.certainty(), answers.compare()
        assert (certainty.state == "certain") == (comparison.winner is not None)
        if comparison.winner:
            break
    assert (votes, comparison.winner, comparison.method) == (47, "b", "betting")
    assert certainty.text == "The winner is certain after votes on 47 pairs. You can stop."
    assert comparison.verdict.startswith("People preferred b, with a win rate of 71.3% over 47")
    assert comparison.difference == pytest.approx(comparison.b.value - comparison.a.value)


def test_how_sure_it_is_does_not_tell_which_side_leads(answers):
    answers.cast("Ann", MOSTLY_B[:35])
    a, b = answers.runs
    one_way, other_way = (
        answers.workspace.reviews.session([*runs], "Ann").certainty() for runs in ((a, b), (b, a))
    )
    assert one_way.text == other_way.text
    assert "% sure that one model is better" in one_way.text and "more votes" in one_way.text


def test_a_gap_that_the_pairs_left_cannot_settle_is_called_too_small(answers):
    answers.cast("Ann", EVEN[:20])
    assert answers.certainty().state == "open"
    answers.cast("Ann", ["b"] * 32 + ["a"] * 28)
    certainty = answers.certainty()
    assert (certainty.state, certainty.pairs_left) == ("too close", 140)
    assert f"about {certainty.votes_needed:,} more votes, with 140 pairs left" in certainty.text


def test_a_reviewer_is_not_sent_away_while_the_gap_may_still_be_wide_enough(workspace):
    answers = Answers(workspace, cases=500)
    answers.cast("Ann", EVEN[:30])
    assert answers.certainty().state == "open"
    assert "It may still turn out wider." in answers.certainty().text
    answers.cast("Ann", EVEN[:80])
    assert answers.certainty().state == "too close"


def test_a_biased_judge_does_not_decide_once_people_vote(answers):
    answers.judge("j", ["a", "b", "b", "b", "b", "b"] * 34)
    assert (answers.compare().rater, answers.compare().winner) == ("j", "b")
    answers.cast("Ann", EVEN[:60])
    both = answers.compare()
    assert (both.rater, both.preference.assisting_judge, both.winner) == ("people", "j", None)
    assert "the judge j preferred b" in both.verdict
    assert both.difference == pytest.approx(both.b.value - both.a.value)
    assert answers.compare(rater="J").winner == "b"
    assert answers.compare(rater="people").preference.assisting_judge is None


def test_a_good_judge_settles_what_people_alone_have_not(answers):
    answers.judge("j", MOSTLY_B)
    answers.cast("Ann", MOSTLY_B[:30])
    assert (answers.compare().winner, answers.compare(rater="people").winner) == ("b", None)
    assert answers.certainty().state == "certain"


def test_a_judge_adds_nothing_once_people_have_seen_every_pair(answers):
    answers.judge("j", ["a"] * 200)
    answers.cast("Ann", MOSTLY_B)
    assert answers.compare().ci == answers.compare(rater="people").ci
    assert "but the judge j preferred a" in answers.compare().verdict


def test_a_judge_that_stopped_early_counts_up_to_its_stop_and_helps_nobody(answers):
    answers.judge("j", MOSTLY_B[:60], could_stop_early=True)
    result = answers.compare().preference
    assert (result.pairs, result.stopped_early, result.winner) == (47, True, "b")
    answers.cast("Ann", MOSTLY_B[:10])
    assert answers.compare().preference.assisting_judge is None


def test_a_second_or_failed_judge_hides_nothing(answers):
    answers.judge("first", MOSTLY_B)
    answers.judge("broken", ["unreadable"] * 200, note="No verdict: the key was refused.")
    answers.judge("second", ["a"] * 200)
    answers.judge("first", ["unreadable"] * 200)
    comparison = answers.compare()
    assert (comparison.rater, comparison.paired_cases, comparison.pairwise.judge) == (
        "first",
        200,
        "first",
    )
    assert "but the judge second preferred a" in comparison.verdict
    verdicts = {result.rater: result.verdict for result in comparison.raters}
    assert verdicts["broken"].endswith("failed on 200 pairs: the key was refused.")


def test_one_person_under_two_spellings_votes_once(answers):
    answers.cast("Émile", ["a"] * 20)
    answers.cast("éMILE", ["b"] * 10)
    result = answers.compare().preference
    assert (result.wins_a, result.wins_b, result.ties, len(result.reviewers)) == (10, 10, 0, 1)


def test_reviewers_who_share_the_work_each_have_a_verdict(answers):
    answers.cast("Ann", ["b"] * 15)
    answers.cast("Bob", ["a"] * 12, start=15)
    answers.cast("Cy", ["a"] * 9, start=100)
    assert answers.compare().paired_cases == 27
    assert (answers.compare(rater="bob").paired_cases, answers.compare(rater="bob").winner) == (
        12,
        "a",
    )
    assert any("Left out 9 votes" in note for note in answers.compare().notes)
    with pytest.raises(EvalcoreError, match="no votes by “Di”.*people.*Ann.*Bob"):
        answers.compare(rater="Di")
    with pytest.raises(EvalcoreError, match="only for the metric “preference”"):
        answers.compare(metric="score", rater="Ann")


def test_peoples_verdict_says_when_most_answers_are_the_same(workspace):
    answers = Answers(workspace, identical=160)
    answers.cast("Ann", ["b"] * 20)
    verdict = answers.compare().verdict
    assert "win rate of 100.0% over 20 pairs" in verdict
    assert "leaves out 160 of 200 pairs, in which the two answers are the same" in verdict


def test_votes_that_skip_pairs_count_only_if_the_rest_could_not_matter(answers):
    answers.judge("j", MOSTLY_B)
    answers.cast("Ann", ["a"] * 110, start=1, source="votes.csv")
    assert answers.compare().rater == "j"
    answers.cast("Ann", ["a"] * 150, start=1, source="votes.csv")
    comparison = answers.compare()
    assert (comparison.rater, comparison.winner, comparison.paired_cases) == ("people", "a", 150)
    assert "Left out 50 pairs without a choice." in comparison.notes


def test_identical_answers_say_nothing_about_length(workspace):
    rows = [{"input": f"q{n}", "a": "Yes", "b": "Yes" + "!" * (n % 2 * n)} for n in range(60)]
    runs = evalcore.run(rows, outputs=["a", "b"], scorers=["none"]).runs

    def likes_b(prompt):
        first = prompt[prompt.index("<answer_A") : prompt.index("<answer_B")]
        return json.dumps({"explanation": "", "winner": "A" if "!" in first else "B"})

    result = evalcore.compare(*runs, judge=likes_b).preference
    assert (result.wins_b, result.ties, result.length_adjusted_win_rate_b) == (30, 30, None)


def test_a_function_that_has_changed_its_mind_votes_afresh(answers):
    favourite = ["first"]

    def judge(prompt):
        first = prompt[prompt.index("<answer_A") : prompt.index("<answer_B")]
        return json.dumps({"explanation": "", "winner": "A" if favourite[0] in first else "B"})

    assert evalcore.compare(*(run.id for run in answers.runs), judge=judge).winner == "a"
    favourite[0] = "other"
    assert evalcore.compare(*(run.id for run in answers.runs), judge=judge).winner == "b"


def test_a_judge_that_goes_by_the_order_shows_no_draw(answers):
    answers.judge("j", ["tie"] * 200, flipped=True, shown_first="a")
    verdict = answers.compare().verdict
    assert verdict.startswith(
        "The judge j gives no verdict: it changed its mind with the order in 200"
    )
    assert "interval" not in verdict


def test_the_verdict_says_when_reviewers_oppose_each_other(answers):
    answers.cast("Ann", ["b"] * 80)
    answers.cast("Bob", ["b"] * 38 + ["a"] * 2)
    assert "opposite" not in answers.compare().verdict
    answers.cast("Bob", ["a"] * 40)
    assert "chose opposite answers in 40 of the 40 pairs that several" in answers.compare().verdict


def test_a_judge_that_often_fails_is_not_called_trusted(answers):
    votes = ["a", "b", "b", "b"] * 50
    answers.cast("Ann", votes)
    answers.judge("j", ["a", "b", "unreadable", "unreadable"] * 50)
    trust = answers.workspace.reviews.trust(*answers.runs)
    assert trust.level == "partly"
    assert "But it failed on 100 of 200 pairs" in trust.verdict


def test_an_imported_judge_that_only_failed_agrees_with_nobody():
    votes = [
        Vote(rater, choice, "q", "x", b_key, "a", "b", str(row), by_judge=rater == "j", row=row)
        for row, b_key, choices in ((0, "x", ("tie", "tie")), (1, "y", ("a", "unreadable")))
        for rater, choice in zip(("Ann", "j"), choices, strict=True)
    ]
    assert vote_figures(votes).agreement == ()
