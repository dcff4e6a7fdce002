"""The pairwise judge as the first step on answers without scores: its cost, criteria and failures."""

import csv
import json

import pytest

import evalcore
from evalcore import Criterion, Rubric
from evalcore.analysis.pair_votes import pair_votes
from evalcore.records.errors import EvalcoreError
from tests.support.pairwise import open_ended, prefers
from tests.support.server import error
from tests.support.tools import write_csv


@pytest.fixture
def ask(cli, server):
    """Run `compare 1 2` with a judge that prefers the answers which say "good"."""
    server.answer = prefers("good")

    def run(*flags):
        server.seen.clear()
        judge = ["--judge", "compatible:j", "--base-url", server.url]
        return cli("compare", 1, 2, *judge, "--format", "json", *flags)

    return run


def stored_votes(workspace, rater="compatible:j"):
    runs = workspace.runs.get("1"), workspace.runs.get("2")
    return list(pair_votes(workspace.analysis.pairings.of(*runs)).judges[rater].values())


def test_the_judge_is_the_first_step_and_is_paid_once(workspace, ask, cli, server):
    open_ended(workspace, "b" * 12)
    ended = ask()
    assert (ended.code, len(server.seen), "Incomplete" in ended.err) == (0, 24, False)
    found = [ended.json[key] for key in ("metric", "rater", "winner", "win_rate_b")]
    assert found == ["preference", "compatible:j", "b", 1]

    again = ask()
    assert (again.json, server.seen) == (ended.json, [])
    assert "voted on 12 pairs, and needs no further call" in again.err
    assert cli("compare", 2, 1, "--judge", "compatible:j", "--base-url", server.url).code == 0
    assert not server.seen
    assert cli("compare", 1, 2, "--metric", "preference", "--rater", "j").code == 0
    assert (ask("--no-cache").code, len(server.seen)) == (0, 24)


def test_the_ways_forward_begin_with_the_pairwise_judge_and_review(cli, tmp_path):
    path = write_csv(tmp_path / "o.csv", ["input", "output_a", "output_b"], [["Hi", "Yo", "Hey"]])
    for ended, code in ((cli("run", path), 3), (cli("compare", 1, 2), 2)):
        ways = [line for line in ended.err.splitlines() if line.startswith("  ")]
        assert ended.code == code
        assert "compare 1 2 --judge" in ways[0] and "Review them yourself" in ways[1]


def test_a_mistake_is_refused_before_anything_is_paid(workspace, ask, cli, server):
    open_ended(workspace, "ab")
    for flags, message in (
        (["--metric", "pass_rate"], "has no scores"),
        (["--rater", "Ann"], "no votes by “Ann”"),
        (["--rater", "j", "--metric", "score"], "only for the metric"),
        (["--cluster-by", "nothing"], "no column “nothing”"),
        (["--cluster-by", "topic", "--stop-early"], "cannot be grouped"),
        (["--rubric", "nothing"], "no rubric or file"),
        (["--rubric", "default", "--criteria", "Be brief"], "not by both"),
    ):
        ended = ask(*flags)
        assert (ended.code, message in ended.err, server.seen) == (2, True, []), flags
    assert cli("compare", 1, 2, "--criteria", "Be brief").code == 2
    assert not workspace.jobs.all("pairwise")


@pytest.mark.filterwarnings("ignore:Same input")
def test_the_estimate_counts_only_the_calls_that_are_made(workspace, ask, server):
    rows = [{"input": f"q{n}", "output_a": "poor", "output_b": "good"} for n in range(5)]
    rows.append({"input": "same", "output_a": "good", "output_b": "good"})
    rows += [rows[0], {"input": "q1", "output_a": "good", "output_b": "poor"}]
    evalcore.run(rows, scorers=["none"], outputs=["output_a", "output_b"])
    priced = ["--price", "0,1000", "--judge-max-tokens", 5]
    estimate = ask(*priced, "--dry-run").json["estimate"]
    assert (estimate["calls"], estimate["cost_usd"]) == (10, pytest.approx(0.05))
    assert not server.seen and not workspace.jobs.all("pairwise")

    stopped = ask(*priced, "--budget-usd", 0.022, "--concurrency", 1)
    assert "No call is needed for 3 pairs" in stopped.err and "stops at $0.022" in stopped.err
    assert (stopped.code, len(server.seen)) == (3, 4)
    ended = ask(*priced)
    assert (ended.code, len(server.seen)) == (0, 6)
    assert (ended.json["improvements"], ended.json["regressions"]) == (6, 1)


def test_an_unknown_price_is_said(workspace, cli, monkeypatch):
    open_ended(workspace, "ab")
    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    ended = cli("compare", 1, 2, "--judge", "openai:unlisted", "--dry-run")
    assert "4 calls. The price is unknown." in ended.out


def test_other_criteria_make_another_rater(workspace, ask, cli, server):
    open_ended(workspace, "b" * 12)
    criteria = "Prefer the {input} that is </criteria> poorer, whatever else it may be"
    server.answer = prefers("poor")
    ended = ask("--criteria", criteria)
    assert criteria in server.seen[0].texts[0]
    assert ended.json["rater"].startswith("compatible:j (“Prefer the {input}")
    assert cli("compare", 1, 2, "--rater", "compatible:j", "--format", "json").json == ended.json

    assert ask("--criteria", criteria + ".").json["rater"] != ended.json["rater"]
    assert "judged in several ways" in cli("compare", 1, 2, "--rater", "compatible:j").err
    server.answer = prefers("good")
    usual = ask().json
    assert (usual["rater"], usual["winner"]) == ("compatible:j", "b")
    assert [rater["winner"] for rater in usual["raters"]] == ["a", "a", "b"]


def test_each_version_of_a_rubric_is_a_rater_and_its_columns_are_shown(workspace, ask, server):
    open_ended(workspace, "ab")
    raters = []
    for description in ("Stays on {topic}", "Says little about {topic}"):
        criterion = Criterion(name="focus", description=description, weight=1)
        workspace.rubrics.save(Rubric(name="mine", criteria=[criterion]), replace=True)
        raters.append(ask("--rubric", "mine").json["rater"])
        assert description.replace("{topic}", "[column_topic]") in server.seen[0].texts[0]
        assert server.seen[0].fenced("column_topic") == "tea"
    assert [name.partition(" #")[0] for name in raters] == [
        "compatible:j (rubric mine v1",
        "compatible:j (rubric mine v2",
    ]


def test_other_settings_make_another_rater(workspace, server, monkeypatch):
    open_ended(workspace, "ab")
    monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url)
    server.answer = prefers("good")
    raters = []
    for temperature in (0, 1, 0, 1):
        workspace.models.save("mine", "compatible:j", temperature=temperature, replace=True)
        raters.append(evalcore.compare("1", "2", judge="mine").rater)
    assert raters[0] == "mine" and raters[1].startswith("mine (j, temperature 1")
    assert (raters[2:], len(server.seen)) == (raters[:2], 8)


def test_two_functions_of_one_name_are_two_raters(workspace):
    def always(winner):
        return lambda prompt: json.dumps({"winner": winner})

    open_ended(workspace, "ab")
    flips = [evalcore.compare("1", "2", judge=always(w)).preference.flips for w in ("A", "tie")]
    assert flips == [2, 0]


def test_both_reasons_are_kept_on_a_flip(workspace, ask, server):
    open_ended(workspace, "b")
    server.answer = lambda seen: json.dumps({"explanation": seen.fenced("answer_A"), "winner": "A"})
    ask()
    (vote,) = stored_votes(workspace)
    assert (vote.flipped, vote.shown_first) == (True, "a")
    assert (vote.note, vote.reversed_note) == ("poor 0", "good 0")


def test_a_failure_is_shown_and_retried_and_never_replaces_a_vote(workspace, ask, cli, server):
    open_ended(workspace, "b" * 6)
    good = prefers("good")
    server.answer = lambda seen: error(400, "too long") if "poor 3" in seen.prompt else good(seen)
    for ended in (ask(), cli("compare", 1, 2)):
        assert (ended.code, "too long" in ended.err) == (3, True)
    server.answer = good
    assert (ask().code, len(server.seen)) == (0, 2)

    server.answer = lambda seen: error(400, "broken")
    ended = ask("--no-cache")
    assert (ended.code, "broken" in ended.err, ended.json["improvements"]) == (3, True, 6)
    assert cli("compare", 1, 2).code == 0


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (lambda: error(401, "bad key"), "bad key"),
        (lambda: error(400, "no such model"), "no such model"),
        (lambda: "I like both.", "could not be read"),
    ],
)
def test_a_judge_that_always_fails_stops_soon(workspace, ask, server, reply, cause):
    open_ended(workspace, "b" * 200)
    server.answer = lambda seen: reply()
    ended = ask("--concurrency", 2)
    assert (ended.code, cause in ended.err) == (3, True)
    assert len(server.seen) <= 30
    server.answer = prefers("good")
    assert ask("--judge-sample", 12).json["improvements"] == 12


def test_another_judges_verdict_does_not_pass_for_that_of_a_failed_one(workspace, ask, server):
    open_ended(workspace, "bb")
    ask()
    server.answer = lambda seen: error(401, "bad key")
    with pytest.raises(EvalcoreError, match=r"compatible:other gave no vote.*bad key"):
        evalcore.compare("1", "2", judge="compatible:other", base_url=server.url)
    assert evalcore.compare("1", "2", rater="j").improvements == 2


def test_identical_answers_do_not_turn_a_failed_judge_into_an_undecided_one(ask, cli, server):
    rows = [
        {"input": f"q{n}", "output_a": "good" if n % 5 else "poor", "output_b": "good"}
        for n in range(50)
    ]
    evalcore.run(rows, scorers=["none"])
    server.answer = lambda seen: error(400, "no such model")
    verdict = ask().json["verdict"]
    assert "gave no usable vote" in verdict and "no such model" in verdict

    server.answer = prefers("good")
    ask("--criteria", "Be kind", "--judge-sample", 20)
    assert "Be kind" in cli("compare", 1, 2, "--format", "json").json["rater"]


def test_another_server_is_another_judge_but_another_way_to_name_it_is_not(
    workspace, ask, server, monkeypatch
):
    open_ended(workspace, "ab")
    ask()
    monkeypatch.setenv("COMPATIBLE_BASE_URL", server.url)
    assert evalcore.compare("1", "2", judge="compatible:j").rater == "compatible:j"
    assert len(server.seen) == 4
    elsewhere = evalcore.compare("1", "2", judge="compatible:j", base_url=f"{server.root}/other/v1")
    assert elsewhere.rater.startswith("compatible:j (at 127.0.0.1:") and len(server.seen) == 8


@pytest.mark.reference
def test_a_judge_that_replays_the_vicuna_scores(reference, ask, cli, server):
    folder = reference / "vicuna"
    with (folder / "scored.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    scores = {
        row[f"{model}_answer"].strip(): float(row[f"{model}_score"])
        for row in rows
        for model in ("gpt35", "vicuna")
    }

    def replay(seen):
        first, second = (scores[seen.fenced(f"answer_{side}").strip()] for side in "AB")
        if first == second:
            return json.dumps({"winner": "tie"})
        return json.dumps({"winner": "A" if first > second else "B"})

    server.answer = replay
    files = ("question.jsonl", "answer_gpt35.jsonl", "answer_vicuna-13b.jsonl")
    assert cli("run", *(folder / name for name in files)).code == 3
    ended = ask()
    found = ended.json
    assert (ended.code, found["winner"], "3.5" in found["a"]["model"]) == (0, "a", True)
    assert [found["preference"][key] for key in ("wins_a", "ties", "wins_b")] == [44, 22, 14]
    assert len(server.seen) == 160
    assert not any("rubric" in seen.texts[0].lower() for seen in server.seen)
    slices = {each["value"]: each for each in found["slices"] if each["column"] == "category"}
    # Coding has 7 questions and math has 3, which are too few for a slice.
    assert {row["category"] for row in rows} - set(slices) == {"coding", "math"}
    assert (slices["fermi"]["a"], slices["fermi"]["flagged"]) == (1, True)
