"""Hit rate, recall and MRR, from the ids of the retrieved and the relevant documents."""

import json
import random
from statistics import fmean

import pytest

import evalcore
from evalcore import Workspace
from evalcore.datasets.document_ids import read_ids
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from tests.support.grounding import checking_judge, write_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CASES = range(24)
# The last four cases have no relevant ids. Of the others, bm25 finds one of two in every other.
FIGURES = {
    "bm25": {"hit_rate": 0.5, "recall": 0.25, "mrr": 0.25},
    "dense": {"hit_rate": 1, "recall": 1, "mrr": 1},
}


def question(n):
    return {"id": n, "question": f"What is in policy {n}?"}


def relevant(n):
    return f"d{n};e{n}" if n < 20 else ""


def retrieved(model, n):
    if model == "dense":
        return json.dumps([f"d{n}", f"e{n}", "x1"])
    return json.dumps(["x1", f"d{n}" if n % 2 else "x2", "x3"])


def own_file(folder, model, *, answers=True, ids="retrieved_ids", gold="relevant_ids", **more):
    rows = []
    for n in CASES:
        row = question(n) | {ids: retrieved(model, n)} | more
        if gold:
            row[gold] = relevant(n)
        if answers:
            row["response"] = f"The answer is Lima, says {model}."
        rows.append(row)
    return write_rows(folder / f"{model}.csv", rows)


def files_of(layout, folder, *, answers):
    def answer(column):
        return {column: "The answer is Lima."} if answers else {}

    if layout == "files":
        return [
            own_file(folder, "bm25", answers=answers),
            own_file(folder, "dense", answers=answers, ids="retrieved_docs", gold="gold_doc_ids"),
        ]
    asked = [question(n) | {"relevant_ids": relevant(n)} for n in CASES]
    if layout == "with questions":
        own = [own_file(folder, model, answers=answers, gold="") for model in FIGURES]
        return [write_rows(folder / "questions.csv", asked), *own]
    rows = []
    for n, row in enumerate(asked):
        for model in FIGURES:
            if layout == "wide":
                row |= {f"{model}_retrieved_ids": retrieved(model, n), **answer(f"{model}_answer")}
            else:
                own = {"retriever": model, "retrieved_ids": retrieved(model, n)}
                rows.append(row | own | answer("response"))
    return [write_rows(folder / "results.csv", rows or asked)]


def figures_of(run):
    return {name: each.avg_score for name, each in run.summary.scorer_breakdown.items()}


@pytest.mark.parametrize("answers", [True, False])
@pytest.mark.parametrize("layout", ["files", "with questions", "wide", "long"])
def test_each_model_has_its_own_figures_in_every_layout(cli, tmp_path, layout, answers):
    ended = cli("run", *files_of(layout, tmp_path, answers=answers), "--format", "json")

    assert ended.code == 0, ended.err
    for run, (model, figures) in zip(ended.json["runs"], FIGURES.items(), strict=True):
        assert run["model"].startswith(model)
        breakdown = run["summary"]["scorer_breakdown"]
        assert {name: each["avg_score"] for name, each in breakdown.items()} == figures
        assert all(each["avg_score_ci"] for each in breakdown.values())
        assert not run["dataset"]["groups"]
    comparison = ended.json["comparison"]
    assert (comparison["metric"], comparison["winner"]) == ("hit_rate", "b")
    assert (comparison["paired_cases"], comparison["dropped_cases"]) == (20, 0)
    assert comparison["a"]["retrieval"]["k"] == 3


@pytest.mark.parametrize(
    ("ids", "gold"),
    [
        ("retrieved_doc_ids", "relevant_docs"),
        ("retrieved_context_ids", "reference_context_ids"),
        ("Retrieved documents", "Expected documents"),
        ("retrievedIds", "expected_ids"),
        ("top_k_ids", "gold_doc_id"),
        ("predicted_doc_ids", "ground_truth_doc_ids"),
        ("doc_ids", "relevant_doc_ids"),
        ("retrieved", "relevant"),
        ("retrieved_chunks", "golden_chunk_ids"),
    ],
)
def test_the_columns_are_recognised_and_taken_for_nothing_else(tmp_path, ids, gold):
    (run,) = evalcore.run(own_file(tmp_path, "bm25", ids=ids, gold=gold)).runs
    columns = run.dataset.columns
    assert figures_of(run) == FIGURES["bm25"]
    assert (columns.expected, columns.outputs, columns.having("context")) == ("", ("response",), [])


def test_a_ragas_export_keeps_its_context_and_its_own_scores(tmp_path):
    lines = [
        {
            "user_input": f"Policy {n}?",
            "retrieved_contexts": ["Returns are accepted."],
            "retrieved_context_ids": [n + 100, n],
            "reference_context_ids": [str(n)],
            "response": "Yes.",
            "faithfulness": 0.75,
            "recall": 0.25,
        }
        for n in range(4)
    ]
    path = tmp_path / "ragas.jsonl"
    path.write_text("\n".join(map(json.dumps, lines)))
    (run,) = evalcore.run(path).runs
    own = {"faithfulness": 0.75, "file's recall": 0.25}
    assert figures_of(run) == own | {"hit_rate": 1, "recall": 1, "mrr": 0.5}
    assert run.summary.avg_score == 0.75
    assert run.dataset.columns.having("context") == ["retrieved_contexts"]


def test_passages_are_not_taken_for_ids():
    passage = "Returns are accepted within thirty days."
    rows = [
        {"question": "When?", "retrieved_docs": passage, "relevant_docs": passage, "output": "x"}
    ]
    (run,) = evalcore.run(rows, scorers=["none"]).runs
    assert "retrieved_docs" in run.dataset.columns.having("context")
    assert not run.dataset.retrieval


@pytest.mark.parametrize(
    "cell",
    [
        '["d1", "d2", "d1"]',
        "['d1', 'd2']",
        "['d1' 'd2']",
        "('d1', 'd2')",
        "[d1, d2]",
        "d1, d2",
        "d1;d2;",
        "d1 | d2 | D1",
        "d1\r\nd2",
        "d1 d2",
        '[{"id": "d1", "text": "a, b"}, {"doc_id": "d2"}]',
        "[('d1', 0.9), ('d2', 0.4)]",
        '{"d2": 1, "d3": 0, "d1": 2}',
    ],
)
def test_ways_to_list_ids(cell):
    assert read_ids(cell) == ("d1", "d2")


def test_the_figures_follow_their_definitions_on_random_files():
    rng = random.Random(17)
    writers = [json.dumps, repr, lambda ids: json.dumps([f"{each}" for each in ids])]
    writers += [lambda ids, mark=mark: mark.join(map(str, ids)) for mark in (", ", ";", "|", "\n")]
    writers.append(lambda ids: repr([float(each) for each in ids]))
    rows, expected = [], {"hit_rate": [], "recall": [], "mrr": []}
    for n in range(400):
        found = rng.choices(range(15), k=rng.randrange(8))
        wanted = rng.choices(range(15), k=rng.randrange(4))
        cells = {"retrieved_ids": found, "relevant_ids": wanted}
        rows.append(question(n) | {name: rng.choice(writers)(ids) for name, ids in cells.items()})
        if wanted:
            ranked = list(dict.fromkeys(found))
            ranks = [ranked.index(each) + 1 for each in set(wanted) if each in ranked]
            expected["hit_rate"].append(bool(ranks))
            expected["recall"].append(len(ranks) / len(set(wanted)))
            expected["mrr"].append(1 / min(ranks) if ranks else 0)

    (run,) = evalcore.run(rows).runs

    assert figures_of(run) == pytest.approx({name: fmean(each) for name, each in expected.items()})


def test_the_figures_do_not_decide_where_something_else_grades(cli, tmp_path):
    files = [own_file(tmp_path, model, expected="Lima") for model in FIGURES]
    ended = cli("run", *files)
    assert ended.code == 0
    assert "No clear difference on pass rate" in ended.out
    assert "retrieved 3 documents for each case (k = 3): hit rate 50.0% (95% interval" in ended.out
    assert "leave out 4 cases without relevant ids" in ended.out

    ended = cli("compare", 1, 2, "--metric", "MRR", "--format", "json")
    assert ended.code == 0
    assert (ended.json["difference"], ended.json["dropped_cases"]) == (0.75, 0)
    assert "dense is better than bm25 on MRR" in ended.json["verdict"]
    assert ended.json["scorers"]["recall"]["b"] == 1


def test_a_run_says_when_the_hit_rate_decides(cli, tmp_path):
    ended = cli("run", own_file(tmp_path, "bm25", answers=False))
    assert "is 50.0% over 20 cases" in ended.out
    assert "No answer is graded: a case passes when a relevant document was retrieved." in ended.out


@pytest.mark.parametrize("more", [{}, {"expected": "Lima"}])
def test_a_gate_leaves_out_cases_without_relevant_ids(tmp_path, more):
    def passes(model, **conditions):
        stage = {"name": "found", "dataset": str(own_file(tmp_path, model, **more)), **conditions}
        return evalcore.gate({"stages": [stage]}).passed

    assert passes("dense", metric="recall", min_mean=1)
    assert passes("bm25", metric="hit_rate", min_mean=0.5)
    assert not passes("bm25", metric="mrr", min_mean=0.26)
    assert passes("dense", metric="recall", baseline="2", max_drop=0.05)
    assert not passes("bm25", metric="recall", baseline="1", max_drop=0.05)


def two_systems(bm25, dense):
    return [
        question(n) | {"relevant_ids": n, "bm25_doc_ids": bm25(n), "dense_doc_ids": dense(n)}
        for n in CASES
    ]


def test_a_verdict_says_when_the_systems_retrieved_different_numbers():
    a, b = evalcore.run(two_systems(lambda n: [n + 1], lambda n: [n + 1, n + 2, n])).runs
    assert "k = 1 for bm25 and k = 3 for dense" in evalcore.compare(a, b).verdict


def test_ids_that_are_written_differently_give_no_winner():
    a, b = evalcore.run(two_systems(lambda n: [f"doc_{n}.pdf"], lambda n: [n])).runs
    comparison = evalcore.compare(a, b)
    assert comparison.winner is None
    assert "written differently, as “doc_0.pdf” and “0” are" in comparison.verdict


def test_a_system_that_finds_nothing_relevant_scores_zero_with_a_warning():
    a, b = evalcore.run(two_systems(lambda n: [n + 100], lambda n: [n])).runs
    comparison = evalcore.compare(a, b)
    assert (comparison.winner, comparison.a.value) == ("b", 0)
    assert "No id that “bm25” retrieved matches" in comparison.verdict


def test_a_model_without_ids_is_not_credited_with_anothers(tmp_path):
    closed_book = [question(n) | {"response": "Lima"} for n in CASES]
    files = [
        own_file(tmp_path, "bm25", expected="Lima"),
        write_rows(tmp_path / "gpt.csv", closed_book),
    ]
    bm25, gpt = evalcore.run(files).runs
    assert figures_of(bm25) == FIGURES["bm25"] | {"answer": 1}
    assert figures_of(gpt) == {"answer": 1}


def test_ids_in_the_file_of_questions_hold_for_every_model(tmp_path):
    questions = own_file(tmp_path, "bm25", answers=False).rename(tmp_path / "questions.csv")
    answers = [
        write_rows(tmp_path / f"{model}.csv", [{"id": n, "response": model} for n in CASES])
        for model in ("gpt", "claude")
    ]
    runs = evalcore.run([questions, *answers]).runs
    assert {run.model: figures_of(run) for run in runs} == dict.fromkeys(
        ["gpt", "claude"], FIGURES["bm25"]
    )


def test_two_lists_for_one_answer_are_a_question():
    row = {"question": "Why?", "output": "So.", "relevant_ids": "d1"}
    rows = [row | {"retrieved_ids": "d2,d1", "reranked_ids": "d1,d2"}]
    with pytest.raises(DoubtError):
        evalcore.run(rows)
    (run,) = evalcore.run(rows, retrieved="reranked_ids").runs
    assert figures_of(run)["mrr"] == 1


@pytest.mark.parametrize("answers", [True, False])
def test_the_figures_survive_a_report_and_a_download(tmp_path, workspace, answers):
    report = evalcore.run(files_of("files", tmp_path, answers=answers))
    report.save(tmp_path / "report.json")
    download = tmp_path / "download.csv"
    download.write_bytes(workspace.datasets.to_csv(report.runs[0].dataset))

    other = Workspace(tmp_path / "other")
    other.reports.import_report(tmp_path / "report.json")

    assert evalcore.compare("1", "2", metric="recall", workspace=other).difference == 0.75
    again = evalcore.run(download, workspace=other).runs
    assert {run.model: figures_of(run) for run in again} == FIGURES


def test_the_pages_show_the_figures(app, tmp_path):
    evalcore.run([own_file(tmp_path, model, expected="Lima") for model in FIGURES])
    app.open("runs", run=1)
    assert "recall 25.0% (95% interval" in app.text
    app.open("compare", a=1, b=2, metric="mrr")
    assert "dense is better than bm25 on MRR" in app.text
    assert "Both retrieved 3 documents for each case (k = 3)." in app.text


def test_a_live_model_has_the_figures_of_the_context_that_it_is_sent(tmp_path, server):
    server.answer = lambda seen: "Lima"
    file = own_file(tmp_path, "bm25", answers=False, expected="Lima", context="It is in Peru.")
    (run,) = evalcore.run(file, models=["compatible:bot"], base_url=server.url).runs
    assert figures_of(run) == FIGURES["bm25"] | {"answer": 1}
    assert run.summary.pass_rate == 1


def test_a_ranking_says_when_the_systems_retrieved_different_numbers():
    rows = two_systems(lambda n: [n], lambda n: [n + 1, n])
    report = evalcore.run([row | {"hybrid_doc_ids": row["bm25_doc_ids"]} for row in rows])
    assert "They retrieved different numbers of documents" in report.render("summary")


@pytest.mark.parametrize("more", [{}, {"expected": "Lima"}])
def test_a_gate_on_recall_can_be_built_on_the_page(app, tmp_path, more):
    evalcore.run(own_file(tmp_path, "bm25", **more))
    app.open("gates")
    app.choose("Retrieval figure", "recall")
    app.fill("Least recall (0 to 1)", 0.2)
    app.click("Add the stage")
    (text,) = [area.value for area in app.test.text_area if "stages" in (area.value or "")]
    assert "metric: recall" in text
    assert "min_mean: 0.2" in text


@pytest.mark.parametrize(
    "ids",
    [
        {
            "retrieved_id_1": "x",
            "retrieved_id_2": "d1",
            "gold_doc_id_1": "d1",
            "gold_doc_id_2": "d2",
        },
        {"bm25_retrieved": ["x", "d1"], "retrieved_at": "2026-01-02 10:00", "relevant": "d1|d2"},
        {"metadata": {"retrieved_ids": ["x", "d1"], "relevant_ids": ["d1", "d2"]}},
        {"retrieved_ids": "8;007", "relevant_ids": [7.0, 9]},
    ],
)
def test_other_ways_to_lay_out_the_same_ids(ids):
    rows = [question(n) | {"answer": f"Returns are accepted within {n} days."} for n in CASES]
    (run,) = evalcore.run([row | ids for row in rows]).runs
    assert figures_of(run) == {"hit_rate": 1, "recall": 0.5, "mrr": 0.5}
    assert run.model == "answer"


def test_a_row_for_each_document_gives_no_false_figures():
    rows = [
        {"question": f"Policy {n}?", "retrieved_doc_id": found, "relevant_doc_id": "d1"}
        for n in CASES
        for found in ("d1", "x")
    ]
    (run,) = evalcore.run(rows).runs
    assert figures_of(run) == {}
    assert "They need one row for each question and system" in " ".join(run.dataset.warnings)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "csv"])
def test_reports_have_the_figures(tmp_path, form):
    report = evalcore.run([own_file(tmp_path, model, expected="Lima") for model in FIGURES])
    assert ("value_mrr" if form == "csv" else "MRR 0.250 (95% interval") in report.render(form)


@pytest.mark.parametrize(
    "cells",
    [
        {"expected_ids": "A0", "predicted_ids": "A0,B98,B99"},
        {"expected_ids": "A0;A1", "ranked_ids": "A1,A0"},
        {"expected_doc_id": "d1", "predicted_doc_id": "d1"},
        {"expected_ids": "0, 100"},
        {"relevant_ids": "d1;d2"},
        {"retrieved": "2024-01-01"},
    ],
)
def test_other_ids_are_not_about_retrieval(cells):
    rows = [question(n) | cells | {"output": "A0"} for n in CASES]
    (run,) = evalcore.run(rows).runs
    assert run.dataset.columns.having("retrieved ids", "relevant ids") == []
    assert (run.model, figures_of(run), run.summary.pass_rate) == ("output", {}, None)


@pytest.mark.parametrize(
    ("expected", "predicted"),
    [("a.py", "a.py,b.py"), ("A0", "A0,B98,B99"), ("A0", "B98, A0"), ("doc_a", "doc_a; doc_b")],
)
def test_an_extraction_with_wrong_extra_items_does_not_pass(expected, predicted):
    row = {"input": "Which?", "expected_files": expected, "predicted_files": predicted}
    (run,) = evalcore.run([row]).runs
    assert (run.dataset.retrieval, run.summary.passed, run.summary.unscored) == ({}, 0, 1)


@pytest.mark.parametrize("flags", [(), ("--scorer", "none")])
def test_a_hit_passes_no_answer_and_every_answer_is_kept(cli, tmp_path, workspace, flags):
    ended = cli("run", *files_of("files", tmp_path, answers=True), *flags)

    assert ended.code == 0, ended.err
    assert "is better than bm25 on hit rate" in ended.out
    assert "about what was retrieved, and not about the answers" in ended.out
    assert "unscored" not in ended.out
    for run_id, figures in zip("12", FIGURES.values(), strict=True):
        run = workspace.runs.get(run_id)
        assert (run.status, run.totals.results, run.totals.passed) == ("completed", 24, 0)
        assert {name: each.scores.mean for name, each in run.totals.scorers.items()} == figures


def test_a_gate_on_the_pass_rate_is_not_met_by_hits(tmp_path):
    stage = {"name": "right", "dataset": str(own_file(tmp_path, "dense")), "min_pass_rate": 0.9}
    with pytest.raises(EvalcoreError, match="a gate needs scores"):
        evalcore.gate({"stages": [stage]})


def test_a_run_says_that_its_figures_leave_out_errors(cli, tmp_path):
    rows = [
        question(n) | {"retrieved_ids": "d1", "relevant_ids": "d1", "output": "Yes.", "error": ""}
        for n in CASES
    ]
    rows[0] |= {"output": "", "error": "Timeout"}
    ended = cli("run", write_rows(tmp_path / "bm25.csv", rows))
    assert "Whatever was retrieved for its 1 error is not counted." in ended.out


def test_the_pages_show_the_retrieval_of_answers_that_are_not_graded(app, tmp_path):
    evalcore.run(files_of("files", tmp_path, answers=True))
    app.open("runs", run=1)
    assert "stored without scores. Its retrieval has hit rate 50.0%" in app.text
    for tab in ("overview", "why", "cases"):
        app.open("compare", a=1, b=2, tab=tab)
        assert "dense is better than bm25 on hit rate" in app.text
    app.open("leaderboard", run="1,2")
    assert "hit rate" in app.text
    app.open("trends")
    assert "50.0%" in app.text
    assert "unscored" not in app.text


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json", "csv"])
def test_reports_rank_answers_that_are_not_graded_by_their_retrieval(form):
    rows = two_systems(lambda n: [n + 1], lambda n: [n])
    more = {f"{model}_output": "Yes." for model in ("bm25", "dense", "hybrid")}
    report = evalcore.run([row | more | {"hybrid_doc_ids": row["dense_doc_ids"]} for row in rows])
    assert "hit_rate" in report.render(form).lower().replace(" ", "_")


def test_the_results_of_a_live_model_have_the_ids_of_its_context(tmp_path, server):
    server.answer = lambda seen: "Lima"
    file = own_file(tmp_path, "bm25", answers=False, expected="Lima", context="It is in Peru.")
    report = evalcore.run(file, models=["compatible:bot"], base_url=server.url)
    assert '""x1"", ""d1""' in report.render("csv")


def test_a_verdict_on_groundedness_says_so_and_names_the_better_retriever(tmp_path, server):
    server.answer = checking_judge
    contexts = {"bm25": "The answer is Lima, says bm25.", "dense": "Shipping takes two days."}
    files = [own_file(tmp_path, model, contexts=text) for model, text in contexts.items()]
    report = evalcore.run(files, rubric="groundedness", judge="compatible:j", base_url=server.url)

    verdict = report.comparison.verdict
    assert verdict.startswith("bm25 is better than dense on pass rate")
    assert "Passing means that an answer is grounded" in verdict
    assert "But dense retrieves better: hit rate 100.0% against 50.0%, recall" in verdict
    markdown = report.render("markdown")
    assert "rubric.groundedness" in markdown
    assert "| rubric |" not in markdown
