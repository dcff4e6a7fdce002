"""A suite's table: its cells, the best of each column, real changes, and which model to use."""

import csv
import io
from datetime import UTC, datetime, timedelta
from itertools import count

import numpy as np
import pytest

import evalcore
from benchmarks.suite_simulations import MARGIN, suites
from evalcore.analysis.suites.board import suite_board
from evalcore.records.errors import EvalcoreError
from evalcore.records.suites import SuiteColumn, SuiteRound
from evalcore.reports.sentences.suites import describe_suite
from evalcore.stats.intervals import Estimate, wilson
from evalcore.stats.pooling import equal_weight_mean
from evalcore.store import Store

pytestmark = pytest.mark.filterwarnings("ignore:No (output of|expected answer)")

ANSWERS = {"+": "7", "-": "8", "!": ""}
"""A right answer, a wrong one, and none."""


@pytest.fixture
def tables(tmp_path, workspace):
    """Makes a round from each model's outcomes on each dataset, and gives its table."""
    rounds, weeks = [], count()

    def table(datasets, prices=None, margin=None, topic=None, scorer="numeric", blank=0):
        columns, week = [], next(weeks)
        for name, outcomes in datasets.items():
            path = tmp_path / f"{name}.csv"
            path.write_text(_file(topic or name, outcomes, prices or {}, blank, week))
            runs = evalcore.run(path, scorers=[scorer], workspace=workspace).runs
            columns.append(SuiteColumn(name=name, runs={run.model: run.id for run in runs}))
        models = tuple(dict.fromkeys(model for each in datasets.values() for model in each))
        now = datetime.now(UTC) + timedelta(weeks=week)
        this = SuiteRound(id="1", title="Weekly", created_at=now, models=models, columns=columns)
        board = suite_board(Store(workspace.home), this, rounds, list, margin)
        rounds.append(this)
        return describe_suite(board)

    return table


def _file(topic, outcomes, prices, blank, week):
    answers = ANSWERS | {"-": str(8 + week)}  # Last week's very answers would not be tested.
    text = io.StringIO()
    rows = csv.writer(text)
    figures = ["cost_usd", "latency_ms"] if prices else []
    rows.writerow(["id", "input", "expected", "model", "output", "error", *figures])
    for model, marks in outcomes.items():
        for case, mark in enumerate(marks):
            error = "HTTP 500" if mark == "!" else ""
            question = [case, f"Question {case} on {topic}?", "" if case < blank else "7"]
            rows.writerow([*question, model, answers[mark], error, *prices.get(model, ())])
    return text.getvalue()


def passes(right, cases=100, errors=0):
    return "+" * right + "-" * (cases - right - errors) + "!" * errors


def test_datasets_weigh_the_same_whatever_their_sizes(tables):
    board = tables(
        {
            "large": {"ash": passes(360, 400), "elm": passes(200, 400)},
            "small": {"ash": passes(10, 20), "elm": passes(11, 20)},
        }
    )

    ash, elm = board.overall
    assert (ash.value, elm.value) == pytest.approx((0.7, 0.525))
    assert ash.ci[0] < 0.62 and ash.ci[1] > 0.78  # The small dataset makes it uncertain.
    assert board.cell("ash", "large").ci == pytest.approx(wilson(0.9, 400))
    assert [column.best for column in board.datasets] == ["ash", None]
    assert board.verdict.startswith("ash is clearly the best, with 70.0% (95% interval")


def test_a_far_better_model_that_lacks_a_dataset_leaves_the_choice_open(tables):
    both = {"ash": passes(80), "elm": passes(60)}
    board = tables({"easy": both | {"oak": passes(100)}, "hard": both})

    assert board.models == ("ash", "elm", "oak")
    assert (board.overall[2].value, board.overall[2].lacking) == (None, ("hard",))
    assert board.cell("oak", "hard").remark == "Not run"
    assert not any(each.best for each in board.overall)
    assert "ash has the highest figure of the models that have every dataset" in board.verdict
    assert board.choice.cheapest is None
    assert board.choice.text.startswith("It cannot be told yet: some results of oak are missing")


def test_a_weaker_model_that_lacks_a_dataset_does_not_hold_up_the_choice(tables):
    both = {"ash": passes(80), "elm": passes(60)}
    board = tables({"easy": both | {"oak": passes(70)}, "hard": both})

    assert board.verdict.startswith("ash is clearly the best of the models that have every dataset")
    assert board.choice.text == (
        "Use ash: it is the only model shown to be within 5 points of the best overall. That leaves "
        "out oak, for lack of a whole result."
    )


def test_a_model_that_fails_its_hard_cases_with_errors_is_not_the_best(tables):
    board = tables({"sums": {"ash": passes(50), "elm": passes(70, errors=30)}})

    cell = board.cell("elm", "sums")
    assert (cell.value, cell.partial, cell.best) == (1.0, True, False)
    assert cell.remark == "Only 70 cases scored: 30 errors among 100 results"
    assert board.overall[1].value is None


def test_a_few_errors_count_against_a_cheap_model(tables):
    prices = {"ash": (0.01, 900), "elm": (0.001, 100)}
    elm = "!" * 32 + passes(328, 368)
    board = tables({"sums": {"ash": passes(360, 400), "elm": elm}}, prices)

    assert board.overall[1].shortfall > 0.08
    assert board.choice.cheapest != "elm"


def test_a_rivals_errors_do_not_hold_back_the_model_that_answered(tables):
    outcomes = {"ash": passes(92), "elm": passes(90, errors=10)}
    board = tables(dict.fromkeys(["one", "two", "three", "four"], outcomes))

    assert next(each for each in board.overall if each.model == "ash").good_enough == "yes"
    assert not any(each.best for each in board.overall)
    assert "That leaves out its 40 errors among 400 results." in board.verdict


def test_nothing_is_recommended_while_a_far_better_model_lacks_some_results(tables):
    others = {"elm": passes(75), "oak": passes(60)}
    board = tables(
        {"one": others | {"ash": passes(88, errors=12)}, "two": others | {"ash": passes(95)}},
        prices=dict.fromkeys(["ash", "elm", "oak"], (0.002, 100)),
    )

    assert (board.choice.cheapest, board.choice.fastest) == (None, None)
    assert board.choice.text.startswith("It cannot be told yet: some results of ash are missing")
    assert board.overall[2].cost_per_1000_usd == pytest.approx(2)


def test_a_leaderboard_gives_no_first_place_for_failing_the_hard_cases_with_errors(
    tables, workspace
):
    tables({"sums": {"ash": "-" * 10 + "+" * 90, "elm": passes(75, errors=25)}})

    board = workspace.analysis.leaderboard(workspace.runs.all())

    assert board.verdict.startswith("No model is clearly the best")
    assert "The lead of elm over ash is gone if missing scores count as failures." in board.verdict


def test_new_cases_and_new_errors_are_named_beside_no_clear_change(tables):
    tables({"sums": {"ash": passes(59, 60), "elm": "-" + passes(59, 59)}})
    board = tables({"sums": {"ash": passes(59), "elm": "-" + passes(91, 99, errors=8)}})

    assert board.changes.startswith("No clear change since the last time, in 2 results.")
    assert "The cases have changed in sums (60 of 100 are the same)." in board.changes
    assert "rose for elm on sums (from 0 to 8)." in board.changes


def test_cases_without_an_expected_answer_do_not_make_every_cell_partial(tables):
    board = tables({"sums": {"ash": passes(90), "elm": passes(50)}}, blank=30)

    assert not any(cell.partial for cell in board.cells)
    assert board.overall[0].best


def test_the_cheapest_and_the_fastest_are_chosen_among_those_within_the_margin(tables):
    prices = {"ash": (0.01, 900), "elm": (0.002, 1500), "fir": (0.005, 300), "oak": (0.0001, 50)}
    outcomes = {"ash": 270, "elm": 268, "fir": 267, "oak": 200}
    datasets = {name: {m: passes(n, 300) for m, n in outcomes.items()} for name in ("one", "two")}

    board = tables(datasets, prices)

    assert [each.good_enough for each in board.overall] == ["yes", "yes", "yes", "no"]
    assert (board.choice.cheapest, board.choice.fastest) == ("elm", "fir")
    assert board.choice.text == (
        "Use elm for the lowest cost ($2.00 per 1,000 answers), or fir for speed (300 ms an "
        "answer). The choice is among ash, elm and fir, which are within 5 points of the best "
        "overall."
    )
    assert tables(datasets, prices, margin=0.3).choice.cheapest == "oak"


def test_a_recommendation_names_the_dataset_on_which_its_model_is_far_behind(tables):
    datasets = {name: {"ash": passes(90), "elm": passes(90)} for name in ("one", "two", "three")}
    datasets["legal"] = {"ash": passes(90), "elm": passes(72)}

    board = tables(datasets, {"ash": (0.01, 900), "elm": (0.001, 900)}, margin=0.1)

    assert board.choice.cheapest == "elm"
    assert "But elm is 18.0 points behind ash on legal." in board.choice.text


def test_too_few_cases_give_no_recommendation(tables):
    prices = {"ash": (0.01, 900), "elm": (0.001, 100)}
    board = tables({"sums": {"ash": passes(8, 10), "elm": passes(8, 10)}}, prices)

    assert (board.choice.cheapest, board.choice.fastest) == (None, None)
    assert board.choice.text.startswith("It cannot be told yet")


def test_a_cheaper_model_that_is_not_shown_to_be_good_enough_is_named_with_its_risk(tables):
    prices = {"ash": (0.01, 900), "elm": (0.001, 900)}
    board = tables({"sums": {"ash": passes(85), "elm": passes(81)}}, prices)

    assert board.choice.cheapest == "ash"
    assert "elm is cheaper, but could be up to 8.6 points behind." in board.choice.text


def test_only_a_change_that_survives_the_correction_is_marked(tables):
    week = {name: {"ash": passes(80), "elm": passes(80)} for name in ("one", "two", "three")}
    assert tables(week).changes == "There is no earlier result to compare with."

    # Six cases lost would be clear in a comparison of its own.
    board = tables(week | {"two": {"ash": passes(74), "elm": passes(55)}})

    assert {(c.model, c.dataset): c.change for c in board.cells if c.change} == {
        ("elm", "two"): pytest.approx(-0.25)
    }
    assert board.cell("ash", "two").since_last.ci[1] < 0
    assert board.changes.startswith(
        "Of 6 results, 1 changed since the last time. elm on two got worse by 25.0 points"
    )


def test_a_week_in_which_a_model_was_down_hides_no_change(tables):
    tables({"sums": {"ash": passes(80), "elm": passes(80)}})
    down = tables({"sums": {"ash": passes(80), "elm": passes(5, errors=95)}})
    board = tables({"sums": {"ash": passes(80), "elm": passes(50)}})

    assert down.cell("elm", "sums").change is None
    assert "It cannot be told whether elm on sums changed" in down.changes
    assert board.cell("elm", "sums").change == pytest.approx(-0.3)


@pytest.mark.parametrize(
    ("other", "reason"),
    [({"scorer": "exact"}, "scored differently"), ({"topic": "maps"}, "other cases")],
)
def test_another_scoring_or_other_questions_are_not_a_change_in_the_model(tables, other, reason):
    tables({"sums": {"ash": passes(80), "elm": passes(80)}})
    board = tables({"sums": {"ash": passes(30), "elm": passes(30)}}, **other)

    assert [(cell.change, cell.since_last.untested) for cell in board.cells] == [(None, reason)] * 2
    assert "No clear change" not in board.changes


def test_the_same_questions_twice_are_not_twice_the_evidence(tables):
    outcomes = {"ash": passes(80), "elm": passes(77)}
    once = tables({"one": outcomes}, topic="sums")
    thrice = tables(dict.fromkeys(["one", "two", "three"], outcomes), topic="sums")

    assert thrice.overall[0].ci == pytest.approx(once.overall[0].ci)
    assert not thrice.overall[0].best
    assert "share questions" in thrice.notes[0]


def test_a_margin_in_points_is_refused(tables):
    with pytest.raises(EvalcoreError, match="fraction from 0 to 1"):
        tables({"sums": {"ash": passes(8, 10), "elm": passes(8, 10)}}, margin=5)


def test_a_pooled_interval_holds_its_mean_and_is_no_wider_than_twice_its_widest_part():
    random = np.random.default_rng(0)
    for _ in range(300):
        sizes = random.integers(2, 200, random.integers(1, 8))
        rates = random.binomial(sizes, random.choice([0, 0.5, 0.97, 1])) / sizes
        cells = [Estimate(rate, wilson(rate, n)) for rate, n in zip(rates, sizes, strict=True)]
        groups = random.integers(0, 3, len(sizes))

        mean, (low, high), *_ = equal_weight_mean(cells, groups)

        assert low <= mean <= high
        assert high - low <= 2 * max(cell.ci[1] - cell.ci[0] for cell in cells)
        assert mean == pytest.approx(rates.mean())


def test_simulated_suites_keep_their_error_rates():
    rates, cases = [0.6, 0.7, 0.8, 0.9], [100] * 4
    equal = suites(rates, cases, [0, 0, 0], samples=200)
    behind = suites(rates, cases, [0, MARGIN, MARGIN], samples=200)
    many_small = suites([0.95] * 12, [20] * 12, [0, 0], samples=200)

    assert min(equal.covered, many_small.covered) > 0.93
    assert max(equal.false_best, equal.false_change, behind.false_good_enough) <= 0.05
