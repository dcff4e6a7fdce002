"""Nested values are reached by path, and an envelope is never scored as the answer."""

import json
from pathlib import Path

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.records.doubts import DoubtError
from evalcore.records.files import Upload
from tests.support.records import draft_of, json_file, outputs_of, verdicts_of
from tests.support.tools import statuses

FAULTS = Path(__file__).parents[1] / "data" / "faults"
MESSAGE = {"role": "assistant", "content": "Lima"}
COMPLETION = {"choices": [{"message": MESSAGE}], "usage": {"total_tokens": 42}}


def with_outputs(*outputs, expected="Lima", column="output", **chosen):
    rows = [
        {"question": f"Question {n}?", "expected": expected, column: output}
        for n, output in enumerate(outputs)
    ]
    if expected is None:
        rows = [{key: row[key] for key in ("question", column)} for row in rows]
    return draft_of(rows, **chosen)


def passes(file):
    return statuses(evalcore.run(file))


@pytest.mark.parametrize("name", ["double_encoded.csv", "wrapped_output.jsonl"])
def test_wrapped_answers_pass(name):
    assert passes(FAULTS / name) == [["passed"] * 2]
    draft = build(read_table(FAULTS / name))
    assert outputs_of(draft) == ["Lima", "Havana"]
    assert draft.cases[0].input == "Capital of Peru?"


def test_each_nested_model_has_its_own_answers():
    assert passes(FAULTS / "nested_model_columns.jsonl") == [["passed"] * 3] * 2


@pytest.mark.parametrize(
    "output",
    [
        MESSAGE,
        COMPLETION,
        json.dumps(COMPLETION),
        str(COMPLETION),
        {"status_code": 200, "body": COMPLETION},
        {"choices": [{"text": "Lima", "index": 0}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "Quito?"}, "Lima"]},
        [{"type": "text", "text": "Lima"}],
        {"output": [{"type": "reasoning"}, {**MESSAGE, "content": [{"text": "Lima"}]}]},
        {
            "candidates": [
                {"content": {"parts": [{"text": "?", "thought": True}, {"text": "Lima"}]}}
            ]
        },
        {"message": MESSAGE, "done": True},
        {"type": "ai", "content": "Lima"},
        [{"role": "user", "content": "Not Quito?"}, MESSAGE],
        [{"generated_text": "Lima"}],
        {"answer": "Lima", "sources": ["Quito"]},
        str({"answer": "Lima", "sources": ["Quito"]}),
        ["Lima"],
        [["Lima"]],
    ],
)
def test_the_answer_is_taken_out_of_its_envelope(output):
    assert outputs_of(with_outputs(output, output)) == ["Lima", "Lima"]


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ({"answer": "Lima", "country": "Peru"}, {"answer": "Lima", "country": "Peru"}),
        ({"answer": "Lima"}, {"answer": "Lima"}),
        ([1, 2, 3], [1, 2, 3]),
        ([7], [7]),
        (["a", "b"], "a, b"),
        ({"name": "Ann", "duration": 3}, None),
        ({"answer": "Lima", "confidence": 0.9}, None),
        (["Ann", "Bo"], None),
        ({"name": "search", "arguments": {"q": "x"}}, "search"),
        ('{"answer": "Lima"}', "Lima"),
    ],
)
def test_structured_output_stays_whole(output, expected):
    text = output if isinstance(output, str) else json.dumps(output)
    assert outputs_of(with_outputs(output, output, expected=expected)) == [text, text]


def test_a_list_of_samples_is_repeats():
    draft = with_outputs(["Lima", "Quito"], ["Lima", None], column="responses")
    assert outputs_of(draft) == ["Lima", "Quito", "Lima", None]
    assert set(draft.dataset.repeats.values()) == {2}


def test_a_failed_call_in_an_envelope_is_an_error():
    failure = {"error": {"message": "Limit of 42 reached", "code": 429}}
    assert outputs_of(with_outputs(COMPLETION, failure)) == ["Lima", None]


@pytest.mark.parametrize(
    ("outputs", "answers"),
    [
        (
            [{"draft": "Quito", "final-text": "Lima"}],
            [["Quito"], ["Lima"], ['{"draft": "Quito", "final-text": "Lima"}']],
        ),
        (
            [["Quito", "Lima"], ["Lima"]],
            [
                ["Quito", "Lima", "Lima"],
                ["Quito", "Lima"],
                ["Lima", "Lima"],
                ['["Quito", "Lima"]', '["Lima"]'],
            ],
        ),
    ],
)
def test_an_unclear_cell_is_asked_about_and_each_answer_works(outputs, answers):
    with pytest.raises(DoubtError) as raised:
        with_outputs(*outputs)
    (doubt,) = raised.value.doubts
    chosen = [with_outputs(*outputs, outputs=each.choices.outputs) for each in doubt.readings]
    assert list(map(outputs_of, chosen)) == answers


@pytest.mark.parametrize(
    "path",
    [
        "log.gpt-4.steps[1].said",
        'log."gpt-4".steps[-1].said',
        'log."gpt-4".steps[?n > `1`].said | [0]',
    ],
)
def test_any_path_can_be_named(path):
    steps = [{"n": 1, "said": "Hm"}, {"n": 2, "said": "Lima"}]
    draft = draft_of([{"input": "Peru?", "log": {"gpt-4": {"steps": steps}}}], outputs=(path,))
    assert outputs_of(draft) == ["Lima"]


def test_a_path_reaches_into_a_csv_cell_and_a_wrong_one_is_refused():
    text = 'input,raw\nPeru?,"{""a"": [{""b"": 1.50}]}"\n'
    assert outputs_of(draft_of(text, "f.csv", outputs=("raw.a[0].b",))) == ["1.50"]
    with pytest.raises(EvalcoreError, match=r"nothing at “raw.a\[0\].c”"):
        draft_of(text, "f.csv", outputs=("raw.a[0].c",))


def test_an_object_that_was_spread_can_still_be_named_whole():
    row = {"input": "Who?", "person": {"label": "Ann", "age": 3}}
    (case,) = draft_of([row], expected="person").cases
    assert json.loads(case.expected) == row["person"]


def test_an_object_that_describes_the_case_is_there_whole_and_in_parts():
    (case,) = draft_of([{"input": "Hi", "customer": {"tier": "gold"}}]).cases
    assert case.metadata == {"customer": '{"tier": "gold"}', "customer.tier": "gold"}


def test_a_wrapped_question_and_expected_answer_are_unwrapped():
    row = {"input": {"question": "Peru?"}, "expected": {"answer": "Lima"}}
    (case,) = draft_of([row | {"output": {"answer": "Lima"}}]).cases
    assert (case.input, case.expected, *case.outputs.values()) == ("Peru?", "Lima", "Lima")


def test_no_part_of_a_question_is_dropped():
    (case,) = draft_of([{"input": {"question": "Translate", "language": "Welsh"}}]).cases
    assert "Welsh" in case.input


def test_squads_answers_are_still_accepted_answers():
    answers = {"text": ["Lima", "lima"], "answer_start": [3, 9]}
    (case,) = draft_of([{"question": "Peru?", "answers": answers}]).cases
    assert case.accepted == ("Lima", "lima")


def test_quotes_stay_unless_every_text_has_them():
    draft = draft_of('input,output\na,"""To be"""\nb,or not\n', "f.csv")
    assert outputs_of(draft) == ['"To be"', "or not"]


CASES = [{"question": "Peru?", "output": "Lima"}, {"question": "Cuba?", "output": "Havana"}]
BY_ID = dict(zip(["q1", "q2"], CASES, strict=True))


@pytest.mark.parametrize(
    "content",
    [
        BY_ID,
        {"settings": {"seed": 1}, "results": BY_ID},
        {"data": {"rows": CASES}},
        {"authors": [{"name": "A"}, {"name": "B"}, {"name": "C"}], "cases": CASES},
        {"prompt": "Answer: {question}", "cases": CASES},
        {"train": CASES[:1], "test": CASES[1:]},
        {case["question"]: {"output": case["output"]} for case in CASES},
        {"question": ["Peru?", "Cuba?"], "output": [MESSAGE, {**MESSAGE, "content": "Havana"}]},
    ],
)
def test_the_cases_are_found_wherever_an_object_keeps_them(content):
    draft = draft_of(content)
    assert [case.input for case in draft.cases] == ["Peru?", "Cuba?"]
    assert outputs_of(draft) == ["Lima", "Havana"]


@pytest.mark.parametrize("wrap", [list, lambda cases: {"results": cases}, lambda _: BY_ID])
def test_an_object_keyed_by_model_has_those_models(wrap):
    draft = draft_of({"gpt-4.1": wrap(CASES), "claude": wrap(CASES)})
    assert (draft.dataset.size, draft.dataset.outputs) == (2, ("gpt-4.1", "claude"))


def test_a_model_that_is_named_beside_the_list_names_the_outputs():
    assert draft_of({"model": "gpt-4", "results": CASES}).dataset.outputs == ("gpt-4",)


def test_one_of_several_lists_can_be_chosen():
    file = json_file({"train": CASES[:1], "test": CASES[1:]})
    assert read_table(file).sheets == ("All lists", "train", "test")
    assert read_table(file, sheet="test").rows == [["Cuba?", "Havana"]]
    with pytest.raises(EvalcoreError, match="has no list “dev”"):
        read_table(file, sheet="dev")


def test_one_case_with_a_list_of_objects_is_one_case():
    case = {"question": "Peru?", "evidence": [{"page": 1}, {"page": 2}], "answer": "Lima"}
    assert [each.input for each in draft_of([case], "one.jsonl").cases] == ["Peru?"]


def test_many_records_or_answers_can_be_keyed_by_id():
    ids = [f"case-{n}" for n in range(1500)]
    assert read_table(json_file(dict.fromkeys(ids, CASES[0]))).values("id") == ids
    answers = read_table(json_file(dict.fromkeys(ids, "Lima")))
    assert (answers.columns, answers.rows[-1]) == (["id", "output"], ["case-1499", "Lima"])


@pytest.mark.parametrize(
    "answers",
    [
        {
            "completions": [
                {"model": "gpt-4o", "response": "Lima", "score": 5},
                {"model": "claude-3", "response": "Quito", "score": 2},
            ]
        },
        {
            "outputs": {
                "gpt-4o": {"text": "Lima", "score": 5},
                "claude-3": {"text": "Quito", "score": 2},
            }
        },
        {
            "output": {"gpt-4o": "Lima", "claude-3": "Quito"},
            "scores": {"gpt-4o": 5, "claude-3": 2},
        },
    ],
)
def test_models_inside_a_record_are_models_with_their_own_scores(answers):
    draft = draft_of([{"question": text, **answers} for text in ("Peru?", "Capital of Peru?")])
    first, second = draft.dataset.outputs
    assert "gpt-4o" in first and "claude-3" in second and not draft.dataset.repeats
    assert (outputs_of(draft, second), verdicts_of(draft, second)) == (["Quito"] * 2, ["2"] * 2)


def test_a_list_of_the_failures_is_not_a_second_model():
    draft = draft_of({"details": CASES, "failures": CASES[1:]})
    assert outputs_of(draft) == ["Lima", "Havana"]


def test_a_record_under_one_key_and_an_answer_with_aliases():
    answer = {"value": "Lima", "aliases": ["Lima", "City of Kings"]}
    draft = draft_of([{"item": {"question": "Peru?", "answer": answer}}])
    assert (draft.cases[0].answers, draft.dataset.outputs) == (("Lima", "City of Kings"), ())


def test_a_header_and_rows_as_pandas_splits_them():
    data = b'{"columns": ["input", "output"], "index": [0, 1], "data": [["a", "b"], ["c", null]]}'
    table = read_table(Upload("table.json", data))
    assert (table.columns, table.rows) == (["input", "output"], [["a", "b"], ["c", ""]])


def test_a_list_of_nested_cases_is_read_before_a_shorter_one_that_describes_them():
    cases = [{"id": n, "instance": {"query": f"Why {n}?", "response": "So."}} for n in range(3)]
    data = {"metrics": [{"prompt": "Is it safe?", "category": "graded"}], "instances": cases}
    table = read_table(Upload("data.json", json.dumps(data).encode()))
    assert table.values("instance.query") == ["Why 0?", "Why 1?", "Why 2?"]
