"""Other tools' files are read with their own scores, errors and models."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table, table
from evalcore.datasets.joining import ChosenTable, join_files
from evalcore.datasets.readers.inspect_archive import zipfile
from evalcore.records.files import Upload
from tests.support.records import draft_of, json_file, outputs_of, samples_of, verdicts_of
from tests.support.tools import document, statuses


def as_csv(*rows):
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def pass_counts(file):
    return [(each.count("passed"), len(each)) for each in statuses(evalcore.run(file))]


@pytest.mark.reference
@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("inspect_popularity.json", [(2, 3)]),
        ("inspect_mmlu.eval", [(0, 1)]),
        ("promptfoo.json", [(11, 12), (11, 12)]),
        ("promptfoo.csv", [(11, 12), (11, 12)]),
    ],
)
def test_the_reference_exports_give_their_own_results(reference, name, counts):
    assert pass_counts(reference / "exports" / name) == counts


@pytest.mark.reference
def test_arena_hards_answer_is_the_last_message(reference):
    draft = build(read_table(reference / "arena-hard" / "gpt-4-0314.jsonl"))
    assert (draft.dataset.size, draft.dataset.outputs) == (500, ("gpt-4-0314",))
    assert outputs_of(draft)[0].startswith("To implement a SCIM")


def promptfoo_result(question, *, prompt=0, label="Say {{q}}", **changes):
    return {
        "provider": {"id": "echo", "label": ""},
        "prompt": {"raw": f"{label} {question}", "label": label},
        "promptIdx": prompt,
        "vars": {"q": question},
        "testCase": {"assert": [{"type": "not-contains", "value": "sorry"}]},
        "response": {"output": "[1, 2]", "tokenUsage": {"prompt": 5, "completion": 7}},
        "gradingResult": {"reason": "All assertions passed"},
        "success": True,
        "score": 1,
        "namedScores": {"tone": 0.25},
        "latencyMs": 30,
        "cost": 0.5,
    } | changes


def promptfoo(*results):
    return {"results": {"version": 3, "prompts": [{"raw": "x"}], "results": results}}


def test_promptfoo_tells_a_failed_check_from_a_failed_call():
    draft = draft_of(
        promptfoo(
            promptfoo_result("a"),
            promptfoo_result("b", success=False, error="Expected no sorry", failureReason=1),
            promptfoo_result("c", success=False, error="429", failureReason=2, response=None),
            promptfoo_result("d", gradingResult={"reason": "No assertions"}),
        )
    )
    samples = samples_of(draft)
    assert verdicts_of(draft) == ["true", "false", None, None]
    assert [sample.error for sample in samples] == [None, None, "429", None]
    assert list(draft.dataset.scores) == ["pass", "score", "tone"]
    first = samples[0]
    assert (first.output, first.latency_ms, first.cost_usd) == ("[1, 2]", 30, 0.5)
    assert (first.input_tokens, first.output_tokens) == (5, 7)
    assert [case.expected for case in draft.cases] == [None] * 4


@pytest.mark.parametrize(
    ("labels", "models"),
    [
        (("brief", "polite"), ("echo (brief)", "echo (polite)")),
        (("Say {{q}}", "Sing {{q}}"), ("echo (prompt 1)", "echo (prompt 2)")),
        (("same", "same"), ("echo (1)", "echo (2)")),
    ],
)
def test_promptfoos_prompts_are_models_and_its_repeats_are_repeats(labels, models):
    results = [promptfoo_result("a", prompt=n, label=label) for n, label in enumerate(labels)]
    dataset = draft_of(promptfoo(*results, *results)).dataset
    assert (dataset.size, dataset.outputs) == (1, models)
    assert dataset.repeats == dict.fromkeys(models, 2)


def test_promptfoos_csv_is_read_in_its_old_form_and_its_new():
    old = as_csv(
        ["q", "[a] {{q}}", "[b] {{q}}"],
        ["Peru?", "[PASS] (1.00) Lima", "[FAIL] (0.00) Quito\n\nFail Reason: Expected Lima"],
        ["Cuba?", "[PASS] Havana", "[ERROR] timed out"],
    )
    new = as_csv(
        ["q", "[a] {{q}}", "Status", "Score", "[b] {{q}}", "Status", "Score"],
        ["Peru?", "Lima", "PASS", "1.00", "Quito", "FAIL", "0.00"],
        ["Cuba?", "Havana", "PASS", "1.00", "timed out", "ERROR", "0.00"],
    )
    for text in (old, new):
        draft = draft_of(text, "results.csv")
        assert outputs_of(draft, "a") == ["Lima", "Havana"]
        assert outputs_of(draft, "b") == ["Quito", None]
        assert verdicts_of(draft, "b") == ["false", None]


def inspect_sample(number, value, epoch=1, **changes):
    return {
        "id": number,
        "epoch": epoch,
        "input": f"Question {number}?",
        "target": "A",
        "output": {
            "choices": [{"message": {"role": "assistant", "content": "attachment://0"}}],
            "usage": {"input_tokens": 3, "input_tokens_cache_read": 4, "output_tokens": 1},
            "time": 0.5,
        },
        "scores": {"choice": {"value": value}, "judge": {"value": {"style": 0.5}}},
        "attachments": {"0": "ANSWER: A"},
    } | changes


INSPECT_HEADER = {"eval": {"model": "mock/model"}, "plan": {}, "stats": {}}


def eval_file(entries, compression=zipfile.ZIP_ZSTANDARD):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", compression) as archive:
        for name, value in entries:
            archive.writestr(name, json.dumps(value))
    return Upload("log.eval", data.getvalue())


def test_an_inspect_log_keeps_its_grades_epochs_and_errors():
    failed = inspect_sample(3, None, scores=None, output={}, error={"message": "Overloaded"})
    samples = [inspect_sample(1, "C"), inspect_sample(2, "P"), inspect_sample(1, "I", 2), failed]
    draft = draft_of(INSPECT_HEADER | {"samples": samples})
    assert draft.dataset.repeats == {"mock/model": 2}
    assert verdicts_of(draft) == ["1", "0", "0.5", None]
    assert draft.dataset.scores["choice"].passing == 1
    assert list(draft.dataset.scores) == ["choice", "style"]
    first, *_, last = samples_of(draft)
    assert (first.output, first.latency_ms, first.input_tokens) == ("ANSWER: A", 500, 7)
    assert last.error == "Overloaded"


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("compression", [zipfile.ZIP_ZSTANDARD, zipfile.ZIP_DEFLATED])
def test_an_unfinished_eval_file_with_a_retry_and_a_large_sample(compression):
    entries = [
        ("_journal/start.json", INSPECT_HEADER),
        ("samples/10_epoch_1/sample.json", inspect_sample(10, "I")),
        ("samples/10_epoch_1/attachments/0.json", ["ANSWER: B"]),
        ("samples/2_epoch_1.json", inspect_sample(2, "I")),
        ("samples/2_epoch_1.json", inspect_sample(2, "C")),
    ]
    draft = build(read_table(eval_file(entries, compression)))
    assert (outputs_of(draft), verdicts_of(draft)) == (["ANSWER: A", "ANSWER: B"], ["1", "0"])


def test_a_bad_eval_file_is_refused_with_the_cause(monkeypatch):
    entries = [("header.json", INSPECT_HEADER), ("samples/1_epoch_1.json", inspect_sample(1, "C"))]
    whole = eval_file(entries)
    for file, cause in [
        (Upload("log.eval", whole.data[:-30]), "not a readable Inspect log"),
        (eval_file(entries[:1]), "without samples"),
        (eval_file(entries[1:]), "no header.json"),
    ]:
        with pytest.raises(EvalcoreError, match=cause):
            read_table(file)
    monkeypatch.setattr(table, "MAX_FILE_BYTES", 100)
    with pytest.raises(EvalcoreError, match="unpacks to more than the limit"):
        read_table(whole)


def test_lm_evals_filters_are_scores_of_one_answer():
    rows = [
        {
            "doc_id": number,
            "doc": {"question": "?", "subject": "sums"},
            "target": "18",
            "arguments": {"gen_args_0": {"arg_0": f"Question {number}", "arg_1": {"until": []}}},
            "resps": [["It makes 18."]],
            "filtered_resps": ["18"],
            "filter": name,
            "metrics": ["exact_match"],
            "exact_match": score,
        }
        for name, score in (("strict-match", 0.0), ("flexible-extract", 1.0))
        for number in range(2)
    ]
    draft = draft_of(rows, "samples_gsm8k_2026.jsonl", folder="meta__llama")
    assert (draft.dataset.outputs, draft.dataset.repeats) == (("meta/llama",), {})
    assert outputs_of(draft) == ["It makes 18."] * 2
    assert dict(samples_of(draft)[0].scores) == {
        "exact_match (strict-match)": "0.0",
        "exact_match (flexible-extract)": "1.0",
    }


@pytest.mark.parametrize("is_old", [False, True])
def test_lm_evals_likeliest_option_is_the_answer(is_old):
    requests = [["Capital of Peru?", " Lima"], ["Capital of Peru?", " Quito"]]
    if not is_old:
        requests = {f"gen_args_{n}": {"arg_0": a, "arg_1": b} for n, (a, b) in enumerate(requests)}
    replies = [[-10.5, False], [-9, True]] if is_old else [["-10.5", "False"], ["-9", "True"]]
    row = {"doc_id": 0, "target": "0", "arguments": requests, "filtered_resps": replies}
    draft = draft_of([row | {"acc": 0.0, "acc_norm": 1.0}], "arc.jsonl")
    assert (outputs_of(draft), verdicts_of(draft)) == (["Quito"], ["0.0"])
    assert list(draft.dataset.scores) == ["acc", "acc_norm"]
    assert draft.cases[0].expected in ("Lima", "A")


def openai_result(name, *texts):
    choices = [{"message": {"role": "assistant", "content": text}} for text in texts]
    body = {"model": "gpt", "choices": choices, "usage": {"prompt_tokens": 3}}
    return {"custom_id": name, "response": {"status_code": 200, "body": body}, "error": None}


def test_an_openai_batch_keeps_its_failures_as_errors():
    refused = {"status_code": 400, "body": {"error": {"message": "Too long"}}}
    rows = [
        {"custom_id": "a", "response": None, "error": {"code": "x", "message": "Expired"}},
        {"custom_id": "b", "response": refused, "error": None},
        openai_result("c", "Lima"),
        openai_result("d", "Lima", "Quito"),
    ]
    samples = samples_of(draft_of(rows, "batch.jsonl"), "gpt")
    assert [each.output or each.error for each in samples] == [
        *("Expired", "Too long"),
        *("Lima", "Lima", "Quito"),
    ]
    assert samples[2].input_tokens == 3


def test_a_path_in_a_tools_own_record_can_be_named():
    path = "response.body.choices[0].message.role"
    draft = draft_of([openai_result("a", "Lima")], "batch.jsonl", outputs=(path,))
    assert outputs_of(draft) == ["assistant"]


def test_an_anthropic_batch_keeps_its_failures_as_errors():
    content = [{"type": "thinking", "thinking": "Quito?"}, {"type": "text", "text": "Lima"}]
    results = [
        {"type": "succeeded", "message": {"role": "assistant", "model": "c", "content": content}},
        {"type": "errored", "error": {"type": "error", "error": {"message": "Overloaded"}}},
        {"type": "expired"},
    ]
    rows = [{"custom_id": f"q{n}", "result": result} for n, result in enumerate(results)]
    samples = samples_of(draft_of(rows, "batch.jsonl"), "c")
    texts = [each.output or each.error for each in samples]
    assert texts == ["Lima", "Overloaded", "The request ended as “expired”."]


@pytest.mark.parametrize("key", ["body", "params"])
def test_a_batchs_requests_are_questions(key):
    request = {"model": "gpt", "messages": [{"role": "user", "content": "Peru?"}]}
    draft = draft_of([{"custom_id": "a", key: request}], "requests.jsonl")
    assert (draft.cases[0].id, draft.cases[0].input, draft.dataset.outputs) == ("a", "Peru?", ())


def test_mt_benchs_first_turn_goes_with_its_own_reference_and_answer():
    question = {"question_id": 1, "turns": ["Peru?", "And Cuba?"], "reference": ["Lima", "Havana"]}
    (case,) = draft_of([question], "question.jsonl").cases
    assert (case.input, case.answers) == ("Peru?", ("Lima",))
    answer = {"question_id": 1, "model_id": "m", "choices": [{"turns": ["Lima", "Havana"]}]}
    assert outputs_of(draft_of([answer], "m.jsonl"), "m") == ["Lima"]


def test_mt_benchs_rating_is_the_mean_of_the_turns_that_were_read():
    ratings = [(1, 1, 4), (1, 2, 3), (2, 1, 2), (2, 2, -1)]
    rows = [
        {"question_id": q, "model": "m", "user_prompt": "", "judgment": "", "turn": t, "score": s}
        for q, t, s in ratings
    ]
    draft = draft_of(rows, "gpt-4_single.jsonl")
    assert verdicts_of(draft) == ["3.5", "2"]
    assert (draft.dataset.scores["rating"].low, draft.dataset.scores["rating"].high) == (1, 10)


def alpaca(number, preference, second="b"):
    pair = {"output_1": "x", "generator_1": "a", "output_2": "y", "generator_2": second}
    return {"instruction": f"Q{number}", **pair, "annotator": "judge", "preference": preference}


def mt_bench_pair(number, winners):
    pair = {"model_1": "a", "model_2": "b", "g1_winner": winners[0], "g2_winner": winners[1]}
    return {"question_id": number, **pair, "turn": 1}


def arena_hard(number, verdicts):
    games = [verdict and {"score": verdict} for verdict in verdicts]
    return {"uid": f"u{number}", "model": "b", "baseline": "a", "games": games}


def comparator(number, score):
    return {"input_text": f"Q{number}", "output_text_a": "x", "output_text_b": "y", "score": score}


@pytest.mark.parametrize(
    ("record", "verdicts"),
    [
        (alpaca, [1.0, 2.0, 0, None]),
        (
            mt_bench_pair,
            [("model_1",) * 2, ("model_2",) * 2, ("model_1", "model_2"), ("model_1", "error")],
        ),
        (arena_hard, [("A>>B", "B>A"), ("B>A", "A>B"), ("A>B", "A>B"), ("A>B", None)]),
        (comparator, [1.5, -0.5, 0, None]),
    ],
)
def test_each_side_gets_its_share_of_the_win(record, verdicts):
    content = [record(number, verdict) for number, verdict in enumerate(verdicts)]
    if record is comparator:
        content = {"models": [{"name": "a"}, {"name": "b"}], "examples": content}
    draft = draft_of(content)
    assert verdicts_of(draft, "a") == ["1", "0", "0.5", None]
    assert verdicts_of(draft, "b") == ["0", "1", "0.5", None]


def test_a_baselines_shares_against_different_models_are_not_mixed():
    draft = draft_of([alpaca(1, 1.0), alpaca(1, 2.0, second="c")])
    assert set(draft.dataset.outputs) == {"a (against b)", "b", "a (against c)", "c"}


def test_the_vicuna_benchmarks_reviews_name_their_models_in_the_files_name():
    review = {
        "question_id": 1,
        "answer1_id": "x",
        "answer2_id": "y",
        "text": "8 9",
        "score": [8, 9],
    }
    draft = draft_of([review], "review_alpaca_vicuna.jsonl")
    assert (verdicts_of(draft, "alpaca"), verdicts_of(draft, "vicuna")) == (["8"], ["9"])


def test_ragas_is_graded_by_its_own_first_metric_in_a_file_or_a_frame(tmp_path):
    frame = pd.DataFrame(
        {
            "user_input": ["Peru?", "Cuba?", "Chad?"],
            "retrieved_contexts": [["On Peru"], ["On Cuba"], ["On Chad"]],
            "response": ["Lima", "Havana", "Paris"],
            "reference": ["Quito", "Havana", "Paris"],
            "faithfulness": [1.0, 0.0, None],
            "factual_correctness(mode=f1)": [0.0, 1.0, 1.0],
        }
    )
    frame.to_csv(tmp_path / "ragas.csv", index=False)
    for source in (tmp_path / "ragas.csv", frame):
        assert statuses(evalcore.run(source)) == [["passed", "failed", "unscored"]]


def test_deepeval_keeps_each_threshold_and_does_not_blame_a_model_for_its_judge():
    def case(number, *, success, **metric):
        metric = {"name": "Leakage", "threshold": 0.3, "success": success} | metric
        answer = {"actualOutput": "x", "success": success, "metricsData": [metric]}
        return {"name": "test_bot", "input": f"Q{number}", "evaluationCost": 9, **answer}

    cases = [
        case(1, success=True, score=0.1),
        case(2, success=False, score=0.9),
        case(3, success=False, error="The judge timed out"),
    ]
    draft = draft_of({"testRunData": {"testCases": cases, "hyperparameters": {"Model": "m"}}})
    assert verdicts_of(draft, "m") == ["true", "false", None]
    scale = draft.dataset.scores["Leakage"]
    assert (scale.passing, scale.lower_is_better) == (0.3, True)
    assert samples_of(draft)[0].cost_usd is None


QUESTION, ANSWER = {"question": "Peru?"}, {"answer": "Lima"}
SPAN = {"root_span_id": "r", "input": "Peru?", "expected": "Lima", "output": "Lima"}
PHOENIX = {"example_id": "e", "input": QUESTION, "reference_output": ANSWER, "output": "Lima"}
EXPERIMENTS = {
    "LangSmith": [
        {"inputs.question": "Peru?", "outputs.answer": "Lima", "reference.answer": "Lima"}
        | {"feedback.right": 1, "execution_time": 2, "example_id": "e", "id": "run"}
    ],
    "Braintrust": [
        SPAN | {"is_root": False, "input": [{"role": "user", "content": "Grade it"}], "scores": {}},
        SPAN | {"is_root": True, "scores": {"right": 1}, "metrics": {"start": 10, "end": 12}},
    ],
    "Phoenix": [PHOENIX | {"annotations": [{"name": "right", "score": 1}], "latency_ms": 2000}],
}


@pytest.mark.parametrize("tool", EXPERIMENTS)
@pytest.mark.parametrize("ending", ["json", "csv"])
def test_a_platforms_experiment_is_read_with_no_flags(tool, ending):
    content = EXPERIMENTS[tool]
    if ending == "csv":
        header = list(content[-1])
        content = as_csv(header, *([json.dumps(row.get(key)) for key in header] for row in content))
    draft = draft_of(content, f"experiment.{ending}")
    ((sample,), (case,)) = samples_of(draft), draft.cases
    assert (draft.dataset.tool, case.input, case.expected) == (tool, "Peru?", "Lima")
    assert (sample.output, sample.scores, sample.latency_ms) == ("Lima", (("right", "1"),), 2000)


def test_braintrusts_scores_may_be_on_the_spans_of_its_scorers():
    root = SPAN | {"is_root": True}
    scorer = SPAN | {"is_root": False, "output": {"score": 0}, "scores": {"right": 0}}
    draft = draft_of([scorer, root])
    assert (outputs_of(draft), verdicts_of(draft)) == (["Lima"], ["0"])


def test_phoenixs_repetitions_are_repeats():
    rows = [PHOENIX | {"repetition_number": n, "annotation_right_score": n} for n in (0, 1)]
    assert list(draft_of(rows).dataset.repeats.values()) == [2]


@pytest.mark.parametrize(
    "item",
    [
        {"inputs": QUESTION, "outputs": ANSWER},
        {"id": "i", "input": QUESTION, "expectedOutput": ANSWER, "sourceTraceId": None},
        {"id": "i", "input": QUESTION, "expected": "Lima", "root_span_id": "i"},
    ],
)
def test_a_platforms_dataset_has_expected_answers_and_no_model(item):
    draft = draft_of([item])
    assert (draft.cases[0].input, draft.cases[0].expected) == ("Peru?", "Lima")
    assert draft.dataset.outputs == ()


def test_langfuses_traces_keep_their_scores():
    trace = {"id": "t", "timestamp": "", "sessionId": None, "input": QUESTION, "output": "Lima"}
    draft = draft_of([trace | {"tags": ["1"], "helpful": [0.75]}])
    assert (outputs_of(draft), verdicts_of(draft)) == (["Lima"], ["0.75"])


def test_a_file_that_holds_no_cases_is_named_for_what_it_is():
    report = evalcore.run([{"input": "a", "expected": "b", "output": "b"}])
    totals = {"results": {"gsm8k": {"acc": 1}}, "configs": {}, "n-shot": {}}
    for content, what in [
        (document(report), "is an Evalcore report"),
        (totals, "only the totals of lm-evaluation-harness"),
        (INSPECT_HEADER, "Inspect log without samples"),
    ]:
        with pytest.raises(EvalcoreError, match=what):
            read_table(json_file(content))


def test_squads_questions_each_get_their_paragraph():
    answers = [{"text": "Lima"}, {"text": "Lima"}, {"text": "in Lima"}]
    questions = [{"id": name, "question": f"{name}?", "answers": answers} for name in "ab"]
    article = {"title": "Peru", "paragraphs": [{"context": "It is in Lima.", "qas": questions}]}
    draft = draft_of({"version": "1.1", "data": [article]})
    assert [case.answers for case in draft.cases] == [("Lima", "in Lima")] * 2
    assert draft.cases[1].column("context") == "It is in Lima."


def test_big_benchs_best_option_is_the_expected_answer():
    example = {"input": "Peru?", "target_scores": {"Quito": 0, "Lima": 1}}
    draft = draft_of({"name": "capitals", "task_prefix": "Name it.", "examples": [example]})
    assert draft.cases[0].expected in ("Lima", "B")
    assert draft.dataset.columns.having("instruction", "option") == ["instruction", "options"]


def test_a_batchs_answer_is_the_message_and_not_the_envelope(cli):
    faults = Path(__file__).parents[1] / "data" / "faults"
    ended = cli(
        "run", faults / "batch_cases.csv", faults / "batch_output.jsonl", "--format", "json"
    )
    (run,) = json.loads(ended.out)["runs"]
    assert [(each["output"], each["status"]) for each in run["results"]] == [
        ("not json, 42", "passed")
    ]


def test_a_baseline_is_kept_apart_across_files_too():
    files = [json_file([alpaca(1, 1.0)], "b.json"), json_file([alpaca(1, 2.0, "c")], "c.json")]
    dataset = join_files([ChosenTable(read_table(file)) for file in files]).draft.dataset
    assert (len(dataset.outputs), dataset.repeats) == (4, {})


def test_another_score_can_be_made_the_verdict(tmp_path, cli):
    file = tmp_path / "results.json"
    file.write_text(json.dumps(promptfoo(promptfoo_result("a"))))
    (run,) = json.loads(cli("run", file, "--score", "tone", "--format", "json").out)["runs"]
    assert run["results"][0]["status"] == "failed"


def test_a_tools_pairs_can_still_be_read_as_they_were_written():
    written = read_table(json_file([alpaca(1, 2.0)])).as_written()
    assert (written.values("output_2"), written.values("preference")) == (["y"], ["2.0"])


def test_one_models_outputs_are_not_taken_for_langsmiths_expected_answers():
    draft = draft_of([{"inputs": QUESTION, "outputs": {"gpt": "Lima"}}])
    assert (draft.cases[0].expected, outputs_of(draft)) == (None, ["Lima"])


def test_a_users_passing_mark_replaces_the_tools(tmp_path):
    file = tmp_path / "log.json"
    file.write_text(json.dumps(INSPECT_HEADER | {"samples": [inspect_sample(1, "P")]}))
    assert statuses(evalcore.run(file)) == [["failed"]]
    assert statuses(evalcore.run(file, pass_mark=0.5)) == [["passed"]]
