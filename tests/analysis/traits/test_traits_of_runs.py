"""Traits of stored runs, how they go with winning, and the cases that have them."""

import numpy as np
import pytest

import evalcore
from benchmarks.trait_answers import answers
from evalcore.analysis.explanation.halves import split_in_halves
from evalcore.analysis.explanation.traits import find_traits, standard_traits, trait_cases
from evalcore.analysis.paired_values import PairedValues
from evalcore.records.errors import EvalcoreError
from evalcore.reports.sentences.traits import describe_trait
from tests.support.server import chat
from tests.support.voting import stored_runs


def rows_of(a, b):
    return [
        {"id": f"c{n}", "input": f"Question {n}", "old": old, "new": new}
        for n, (old, new) in enumerate(zip(a, b, strict=True))
    ]


def found_in(workspace, a, b, values=None):
    return find_traits(split_in_halves(workspace.analysis.pairings.of(a, b)), values)


def test_a_found_trait_opens_its_cases_with_the_words_highlighted(workspace):
    a, b = answers(1, 120)
    b = [f"Here’s my take: {text}" if n % 2 else text for n, text in enumerate(b)]
    runs = stored_runs(workspace, rows_of(a, b))
    found = found_in(workspace, *runs)
    (trait,) = found.traits
    assert (found.pairs_read, found.held_out, trait.pairs) == (120, 60, 60)
    assert found.identified == pytest.approx(0.5 + trait.b / 2)
    assert describe_trait(trait, "old", "new").text == (
        f"new opens with “Here’s my take” in {trait.b:.0%} of answers, and old in 0%."
    )
    opened = trait_cases(workspace._store, runs, trait.key)
    assert list(opened.positions) == list(range(1, 120, 2))
    assert (opened.sample_size, opened.spans(b[1]), opened.spans(b[0])) == (None, [(0, 14)], [])


def test_a_trait_goes_with_winning_on_the_few_cases_that_have_values(workspace, monkeypatch):
    monkeypatch.setattr("evalcore.analysis.explanation.halves.MAX_PAIRS", 100)
    a, b = answers(2, 400)
    b = [f"{text} 🎉" if n % 2 else text for n, text in enumerate(b)]
    runs = stored_runs(workspace, rows_of(a, b))
    wins = np.where(np.arange(400) < 60, np.arange(400) % 2, np.nan)
    found = found_in(workspace, *runs, PairedValues.of_arrays(1 - wins, wins, binary=True))
    (trait,) = found.traits
    assert (found.pairs_read, trait.association.pairs) == (100, 60)
    assert describe_trait(trait, "old", "new").text.endswith(" This goes with winning.")


def test_cases_are_found_in_any_number_of_runs_and_in_a_stated_sample(workspace, monkeypatch):
    rows = rows_of(["Plain."] * 10, ["Plain."] * 10)
    rows[2]["old"] = "**Bold** text that goes on for a while."
    first = stored_runs(workspace, rows)
    other_rows = [{"id": r["id"], "input": r["input"], "third": "Plain."} for r in rows[:3:-1]]
    other_rows[0]["third"] = "**Also**"
    runs = [*first, *stored_runs(workspace, other_rows, models=["third"], name="other")]

    def positions(runs, key):
        return list(trait_cases(workspace._store, runs, key).positions)

    assert positions(runs, "trait:bold-text") == [2, 9]
    assert positions(runs[1:2], "trait:bold-text") == []
    assert positions(first, "trait:length") == [2]
    for key in standard_traits().keys() - {"trait:bold-text", "trait:length"}:
        assert positions(runs, key) == [], key
    monkeypatch.setattr("evalcore.analysis.explanation.halves.MIN_PAIRS", 4)
    monkeypatch.setattr("evalcore.analysis.explanation.halves.MAX_PAIRS", 4)
    assert trait_cases(workspace._store, runs, "trait:bold-text").sample_size == 4


def test_a_key_is_only_ever_text(workspace):
    runs = stored_runs(workspace, rows_of(["a b", "aaa"], ["x", "y"]))
    for key in ("", "trait:", "trait:nope", "trait:phrase:(.*)", "trait:phrase:" + "a" * 999):
        with pytest.raises(EvalcoreError, match="There is no trait"):
            trait_cases(workspace._store, runs, key)
    assert list(trait_cases(workspace._store, runs, "trait:phrase:(a+)+[b\ud800").positions) == [0]


@pytest.mark.reference
def test_the_arena_hard_models_are_told_apart(reference, workspace):
    paths = sorted((reference / "arena-hard").glob("*.jsonl"))
    report = evalcore.run(paths, scorers=["none"], workspace=workspace)
    found = found_in(workspace, *(workspace.runs.get(run.id) for run in report.runs))
    assert len(found.traits) >= 5
    assert {"Length", "Bold text"} <= {trait.name for trait in found.traits}
    assert found.identified >= 0.8


@pytest.mark.filterwarnings("ignore:Empty output")
def test_empty_cells_and_runs_of_one_case(workspace):
    a, b = answers(3, 100)
    runs = stored_runs(workspace, rows_of(a, [text * (n % 3 > 0) for n, text in enumerate(b)]))
    assert "Empty answers" in [trait.name for trait in found_in(workspace, *runs).traits]
    single = stored_runs(workspace, rows_of(["Yes"], ["No"]), name="single")
    assert found_in(workspace, *single) == ((), None, 1, 0)


def test_an_answer_that_reached_its_cap_on_tokens_is_cut_off(workspace, server):
    server.answer = lambda seen: chat("42", "length" if seen.prompt == "Second" else "stop")
    rows = [{"input": "First"}, {"input": "Second"}]
    options = {"models": ["compatible:m"], "base_url": server.url, "scorers": ["none"]}
    run = workspace.runs.get(evalcore.run(rows, workspace=workspace, **options).runs[0].id)
    assert list(trait_cases(workspace._store, [run], "trait:cut-off-endings").positions) == [1]
