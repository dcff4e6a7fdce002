"""Files of conversations and of user turns: what is sent, and what is the answer."""

import json

import pytest

import evalcore
from evalcore.datasets.builder import build
from evalcore.datasets.registry import read_table
from evalcore.records.files import Upload


def draft_of(*rows):
    return build(read_table(Upload("chats.jsonl", "\n".join(map(json.dumps, rows)).encode())))


def chat(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def sent(case):
    return [turn["content"] for turn in case.question.messages()]


TEXTS = ("Hi", "Hello", "2 + 2?", "4")
SHARE_GPT = [{"from": ("human", "gpt")[n % 2], "value": t} for n, t in enumerate(TEXTS)]


@pytest.mark.parametrize(
    "row",
    [
        {"messages": chat(*TEXTS)},
        {"messages": repr(chat(*TEXTS))},
        {"messages": repr(chat(*TEXTS)).replace("}, {", "}\n {")},
        {"id": "x", "conversations": SHARE_GPT},
        {"id": 1, "input": chat(*TEXTS)},
        {"prompt": "Hi", "messages": chat(*TEXTS)},
        {"messages": chat(*TEXTS), "answer": "4"},
    ],
)
def test_the_last_assistant_turn_is_expected_and_not_sent(row):
    draft = draft_of(row)
    (case,) = draft.cases
    assert (sent(case), case.expected, case.outputs) == (["Hi", "Hello", "2 + 2?"], "4", {})
    assert any("is not sent" in note for note in draft.dataset.reading)


def test_a_conversation_that_breaks_off_ends_at_its_last_answer():
    draft = draft_of({"messages": chat("a?", "b")}, {"messages": chat("c?", "d", "e?")})
    assert [(sent(case), case.expected) for case in draft.cases] == [(["a?"], "b"), (["c?"], "d")]


def test_a_conversation_that_ends_in_a_question_is_sent_whole():
    (case,) = draft_of({"messages": chat(*TEXTS[:3]), "expected": "4"}).cases
    assert (sent(case), case.expected) == (["Hi", "Hello", "2 + 2?"], "4")


def test_beside_a_model_the_turn_is_that_models_answer():
    rows = [{"model": model, "conversation": chat("2 + 2?", text)} for model, text in ("x4", "y5")]
    (case,) = draft_of(*rows).cases
    assert (sent(case), case.expected, case.outputs) == (["2 + 2?"], None, {"x": "4", "y": "5"})


def test_beside_another_expected_answer_the_turn_is_recorded():
    (case,) = draft_of({"messages": chat("2 + 2?", "It is 5"), "expected": "4"}).cases
    assert (sent(case), case.expected, list(case.outputs.values())) == (
        ["2 + 2?"],
        "4",
        ["It is 5"],
    )


def test_a_turn_that_repeats_the_output_is_not_its_own_reference():
    (case,) = draft_of({"messages": chat("2 + 2?", "5"), "output": "5"}).cases
    assert (sent(case), case.expected, case.outputs) == (["2 + 2?"], None, {"output": "5"})


def test_the_answer_is_not_sent_where_a_tool_took_a_turn():
    turns = [*chat("Weather?"), {"role": "tool", "content": "dry"}, chat("", "Sunny")[1]]
    (case,) = draft_of({"messages": turns}).cases
    assert case.expected == "Sunny"
    assert "Sunny" not in case.question.transcript


def test_a_conversation_beside_a_later_question_is_its_context():
    (case,) = draft_of({"messages": chat("Who ruled?", "Anne"), "question": "When?"}).cases
    assert (case.input, case.expected) == ("When?", None)
    assert "Anne" in case.question.context


def test_rows_from_python_are_split_too():
    report = evalcore.run([{"messages": chat("2 + 2?", "4")}], models=[lambda prompt: prompt])
    (result,) = json.loads(report.render("json"))["runs"][0]["results"]
    assert (result["output"], result["expected"]) == ("2 + 2?", "4")


def test_a_scan_reads_the_whole_conversation():
    file = Upload("chats.jsonl", json.dumps({"messages": chat("Hi", "Hello")}).encode())
    assert "Hello" in read_table(file, whole_conversations=True).values("messages")[0]


@pytest.mark.parametrize("extra", [{}, {"question_id": 1}])
def test_of_user_turns_the_first_is_sent_with_its_own_reference(extra):
    row = {"turns": ["2 + 2?", "Twice that?"], "reference": ["4", "8"], "category": "sums"}
    draft = draft_of(extra | row)
    (case,) = draft.cases
    assert (sent(case), case.answers) == (["2 + 2?"], ("4",))
    assert any("Only the first turn" in note for note in draft.dataset.reading)


def test_recorded_replies_to_later_turns_are_no_repeats():
    (case,) = draft_of({"turns": ["2 + 2?", "Twice that?"], "responses": ["4", "8"], "id": 1}).cases
    assert [sample.output for sample in case.recorded("responses")] == ["4"]
