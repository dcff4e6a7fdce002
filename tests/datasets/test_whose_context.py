"""A claim is checked against what its system was given, and never against an ideal context."""

import csv
import io
import json

import pytest

import evalcore
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from tests.support.grounding import checking_judge, write_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FACT = "The warranty lasts two months."
OTHER = "Shipping takes two days."
THIRD = "Returns are always free."


def rows(**cells):
    return [{"input": f"How long is warranty {n}?", **cells} for n in range(3)]


@pytest.fixture
def grounded(server):
    """A function that gives each model's share of grounded answers."""
    server.answer = checking_judge

    def pass_rates(source, **options):
        judging = {"rubric": "groundedness", "judge": "compatible:j", "base_url": server.url}
        return [run.summary.pass_rate for run in evalcore.run(source, **judging, **options).runs]

    return pass_rates


@pytest.mark.parametrize(
    ("ideal", "retrieved"),
    [
        ("context", "retrieval_context"),
        ("contexts", "retrievedChunks"),
        ("reference_contexts", "retrieved_contexts"),
        ("gold_passages", "context"),
        ("positive_passages", "contexts"),
        ("relevant_docs", "retrieved_docs"),
        ("source_document", "retrieved_context"),
        ("oracle_context", "rag_context"),
    ],
)
def test_an_ideal_context_supports_no_claim(grounded, ideal, retrieved):
    assert grounded(rows(output=FACT, **{ideal: FACT, retrieved: OTHER})) == [0]


@pytest.mark.parametrize("nothing", [None, []])
def test_deepevals_context_does_not_stand_in_for_an_empty_retrieval(grounded, tmp_path, nothing):
    cases = rows(actualOutput=FACT, success=True, context=[FACT], retrievalContext=nothing)
    cases[0]["retrievalContext"] = [FACT]
    path = tmp_path / "run.json"
    path.write_text(json.dumps({"testCases": cases}))
    assert grounded(path) == [pytest.approx(1 / 3)]


@pytest.mark.parametrize(
    "cells",
    [
        {"output": FACT, "gold_context": FACT},
        {"output": FACT, "context": FACT, "retrieval_context": None},
        {"actualOutput": FACT, "success": True, "context": [FACT]},
    ],
)
def test_answers_with_only_an_ideal_context_are_refused(grounded, tmp_path, cells):
    path = tmp_path / "run.json"
    path.write_text(json.dumps(rows(**cells)))
    with pytest.raises(EvalcoreError, match="has only the ideal context"):
        grounded(path)


def test_the_user_can_say_that_the_ideal_context_was_given(grounded):
    assert grounded(rows(output=FACT, gold_context=FACT), context="gold_context") == [1]
    assert grounded(rows(output=FACT, given_context=FACT)) == [1]


def test_a_system_named_oracle_keeps_its_context(grounded):
    cells = {"oracle_context": FACT, "bm25_context": OTHER}
    assert grounded(rows(**cells, oracle_output=FACT, bm25_output=FACT)) == [1, 0]


def test_the_ideal_context_in_a_file_of_questions_supports_no_claim(grounded, tmp_path):
    files = [
        write_rows(tmp_path / "questions.csv", rows(gold_context=FACT)),
        write_rows(tmp_path / "rag.csv", rows(output=FACT, retrieved_context=FACT)),
        write_rows(tmp_path / "gpt.csv", rows(output=FACT)),
    ]
    assert grounded(files) == [1, 0]


def test_another_text_beside_the_retrieved_one_is_a_question(grounded):
    source = rows(output=FACT, passage=FACT, retrieved_context=OTHER)
    with pytest.raises(DoubtError, match="Was the model given “passage”"):
        grounded(source)
    assert grounded(source, context="retrieved_context", other="passage") == [0]


ANSWERS = {"answer_1": FACT, "answer_2": FACT}


@pytest.mark.parametrize(
    ("cells", "pass_rates"),
    [
        ({"context_1": FACT, "context_2": OTHER, "context_3": THIRD, **ANSWERS}, [1, 1]),
        (
            {
                "passage_a": FACT,
                "passage_b": OTHER,
                "passage_c": THIRD,
                "output_a": FACT,
                "output_b": FACT,
            },
            [1, 1],
        ),
        ({"context_1": FACT, "context_2": OTHER, **ANSWERS, "answer_3": FACT}, [1, 1, 1]),
        ({"context_1": FACT, "answer_1": FACT, "context_2": OTHER, "answer_2": FACT}, [1, 0]),
        ({"context_1": [FACT, THIRD], "context_2": [OTHER, THIRD], **ANSWERS}, [1, 0]),
    ],
)
def test_numbered_contexts_go_by_what_the_file_shows(grounded, cells, pass_rates):
    assert grounded(rows(**cells)) == pass_rates


def test_numbers_that_may_count_passages_or_models_are_a_question(grounded, cli, tmp_path):
    path = write_rows(tmp_path / "both.csv", rows(context_1=FACT, context_2=OTHER, **ANSWERS))
    shared, own = ["context_1", "context_2"], ["context_1=answer_1", "context_2=answer_2"]
    with pytest.raises(DoubtError) as raised:
        grounded(path)
    flags = [reading.flags for reading in raised.value.doubts[0].readings]
    assert flags == [" ".join(f"--context {each}" for each in names) for names in (shared, own)]

    assert grounded(path, context=shared) == [1, 1]
    assert grounded(path, context=own) == [1, 0]
    assert (
        "Context of all the models: “context_1”, “context_2”"
        in cli("import", path, *flags[0].split()).out
    )
    assert "Context of “answer_2”: “context_2”" in cli("import", path, *flags[1].split()).out


def test_numbered_ids_are_one_list_for_all_the_answers():
    ids = {f"retrieved_id_{rank}": f"d{rank}" for rank in (1, 2, 3)}
    runs = evalcore.run(rows(**ids, relevant_ids="d2", **ANSWERS)).runs
    assert [run.summary.scorer_breakdown["mrr"].avg_score for run in runs] == [0.5, 0.5]


def own_files(folder):
    return [
        write_rows(
            folder / f"{model}.csv",
            rows(
                expected=FACT, contexts=context, retrieved_ids=ids, relevant_ids="d1", output=FACT
            ),
        )
        for model, context, ids in (("bm25", OTHER, "d2;d1"), ("dense", FACT, "d1;d3"))
    ]


@pytest.mark.parametrize("together", [True, False])
def test_exports_have_each_answers_context_and_ids(tmp_path, workspace, together):
    files = own_files(tmp_path)
    for source in [files] if together else files:
        evalcore.run(source)
    runs = [workspace.runs.get(run_id) for run_id in "12"]

    report = workspace.reports.of_runs(["1", "2"])
    results = list(csv.DictReader(io.StringIO(report.render("csv").lstrip("\ufeff"))))
    sources = [(row["contexts"], row["retrieved_ids"], row["relevant_ids"]) for row in results]
    assert sources == [(OTHER, "d2;d1", "d1")] * 3 + [(FACT, "d1;d3", "d1")] * 3

    tables = workspace.case_table
    export = tables.export(tables.select(tables.of(runs))).decode("utf-8-sig")
    first = next(csv.DictReader(io.StringIO(export)))
    cells = {name: cell for name, cell in first.items() if ": " in name}
    assert [cell for name, cell in cells.items() if name.endswith("contexts")] == [OTHER, FACT]
    ids = [cell for name, cell in cells.items() if name.endswith("retrieved_ids")]
    assert ids == ["d2;d1", "d1;d3"]


def test_exported_results_read_back_with_the_same_figures(grounded, tmp_path):
    evalcore.run(own_files(tmp_path)).save(tmp_path / "results.csv")
    assert grounded(tmp_path / "results.csv") == [0, 1]
    again = evalcore.run(tmp_path / "results.csv").runs
    assert [run.summary.scorer_breakdown["mrr"].avg_score for run in again] == [0.5, 1]
