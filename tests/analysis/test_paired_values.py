"""Scores and votes give one kind of value, and everything that reads it works on both."""

from dataclasses import replace

import pytest

import evalcore
from evalcore.analysis.cases import select_cases
from evalcore.analysis.compare import compare
from evalcore.analysis.pair_votes import ALL_PEOPLE, Rater, pair_votes
from evalcore.analysis.preference import preference_values
from evalcore.analysis.rater_values import rater_values
from evalcore.analysis.score_values import gap_sums_against, score_values
from evalcore.records.votes import Vote
from evalcore.reports.sentences.comparisons import describe_comparison
from evalcore.store.queries import Measure

JUDGE = Rater("judge", "j")
ANN = Rater("reviewer", "Ann")


def pairing_of(workspace, rows):
    report = evalcore.run(rows, outputs=["a", "b"], scorers=["numeric"])
    a, b = (workspace.runs.get(run.id) for run in report.runs)
    return workspace.analysis.pairings.of(a, b)


@pytest.fixture
def pairing(workspace):
    """100 cases that both runs pass, so that only votes tell the runs apart."""
    rows = [
        {
            "id": str(n),
            "input": f"q{n:03}",
            "topic": "tax" if n < 20 else "fun",
            "expected": "1",
            "a": "It is 1",
            "b": "Surely 1",
        }
        for n in range(100)
    ]
    return pairing_of(workspace, rows)


def cast(pairing, rater, choose, places=None):
    """Store a vote at each place of the review queue. `choose` takes the case's number."""
    pairs = pairing.pairs if places is None else [pairing.pairs[place] for place in places]
    votes = [
        Vote(
            rater=rater.name,
            choice=choose(int(pair.case_id)),
            input_key=pair.input_key,
            a_key=pair.a_key,
            b_key=pair.b_key,
            model_a="a",
            model_b="b",
            case_id=pair.case_id,
            by_judge=rater.kind == "judge",
        )
        for pair in pairs
    ]
    pairing.store.votes.add(votes)


def values_of(pairing, rater):
    return rater_values(pair_votes(pairing), rater)


def b_wins_except_on_tax(case):
    """A wins 20 cases, 10 are ties, and B wins 70."""
    if case < 20:
        return "a"
    return "tie" if case < 30 else "b"


@pytest.mark.parametrize("rater", [JUDGE, ANN])
def test_a_raters_gap_is_bs_share_of_wins_less_as(pairing, rater):
    cast(pairing, rater, b_wins_except_on_tax)
    result = describe_comparison(compare(pairing, values_of(pairing, rater)))
    assert (result.metric, result.winner, result.paired_cases) == ("preference", "b", 100)
    assert (result.a.value, result.b.value, result.difference) == pytest.approx((0.2, 0.7, 0.5))
    assert (result.regressions, result.improvements) == (20, 70)
    assert "but a is preferred where topic is “tax” (a win rate of 100.0%)" in result.verdict
    assert [(s.value, s.difference, s.flagged) for s in result.slices] == [
        ("fun", 0.875, True),
        ("tax", -1, True),
    ]


def test_the_pairwise_and_trust_figures_are_those_of_the_raters_values(pairing, workspace):
    cast(pairing, JUDGE, b_wins_except_on_tax)
    cast(pairing, ANN, b_wins_except_on_tax, range(40))
    pairwise = workspace.analysis.compare(pairing.a, pairing.b).pairwise
    people = workspace.reviews.trust(pairing.a, pairing.b).people
    by_default = preference_values(pairing)
    for figures, values in ((pairwise, values_of(pairing, JUDGE)), (people, by_default)):
        gap = values.overall
        assert 2 * figures.win_rate_b - 1 == pytest.approx(gap.value)
        assert [2 * end - 1 for end in figures.ci] == pytest.approx(gap.ci)


def test_cases_are_filtered_and_ordered_by_a_raters_values(pairing):
    cast(pairing, JUDGE, lambda case: "unreadable" if case == 0 else b_wins_except_on_tax(case))
    values = values_of(pairing, JUDGE)

    def select(kind="all", **options):
        return select_cases(pairing, kind, values=values, **options)

    assert select("regressions") == list(range(1, 20))
    assert select("improvements") == list(range(30, 100))
    assert select("both wrong") == list(range(20, 30))
    assert select("errors") == [0]
    assert select("regressions", within=("topic", "fun")) == []
    assert select("improvements", search="q09") == list(range(90, 100))
    assert select(order="best first") == [*range(30, 100), *range(20, 30), *range(1, 20), 0]
    assert select(order="worst first")[:19] == select("regressions")


@pytest.mark.parametrize("rater", [JUDGE, ANN])
def test_only_the_unbroken_start_of_the_queue_counts(pairing, rater):
    cast(pairing, rater, lambda case: "b", range(15))
    cast(pairing, rater, lambda case: "a", range(16, 100))
    values = values_of(pairing, rater)
    assert (values.used_cases, values.overall.value) == (15, 1)
    assert select_cases(pairing, "regressions", values=values) == []


def test_a_rater_is_one_reviewer_or_one_judge_or_all_people(pairing):
    cast(pairing, ANN, lambda case: "b", range(10))
    cast(pairing, Rater("reviewer", "Bo"), lambda case: "tie", range(20))
    cast(pairing, Rater("judge", "Ann"), lambda case: "a")
    assert values_of(pairing, ANN).overall.value == 1
    assert values_of(pairing, Rater("judge", "Ann")).overall.value == -1
    people = values_of(pairing, ALL_PEOPLE)
    assert (people.used_cases, people.overall.value) == (20, 0.25)
    assert values_of(pairing, Rater("reviewer", "Nobody")).overall is None


def test_unreadable_votes_can_overturn_a_raters_verdict(pairing):
    cast(pairing, JUDGE, lambda case: "b" if case < 30 else "unreadable")
    values = values_of(pairing, JUDGE)
    assert values.could_be_overturned()
    assert not replace(values, counted=values.used).could_be_overturned()


@pytest.mark.filterwarnings("ignore:Same input", "ignore:No output")
def test_the_sums_that_trends_take_from_sql_are_those_of_the_paired_values(workspace):
    rows = [
        {"id": str(n), "input": f"q{n % 17}", "expected": "1", "a": str(n % 2), "b": str(n % 3)}
        for n in range(40)
    ]
    rows[0]["b"] = None
    pairing = pairing_of(workspace, rows)
    from_sql = gap_sums_against(pairing.store, pairing.a, [pairing.b], Measure())
    assert from_sql[pairing.b.id] == pytest.approx(score_values(pairing).sums())
