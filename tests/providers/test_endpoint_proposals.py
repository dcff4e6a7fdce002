"""Which value of a pasted request is proposed as the question, and which field as the answer."""

import json

import pytest

from evalcore.records.endpoint_replies import EndpointResponse
from evalcore.records.errors import EvalcoreError
from evalcore.records.reply_proposals import likely_answer, likely_extras
from evalcore.records.request_values import conversation_ids, likely_question, request_values

URL = "https://bot.example/ask"
ASKED = "Where is it?"


def turn(role, content):
    return {"role": role, "content": content}


@pytest.fixture
def editor(workspace):
    return workspace.endpoints.editor()


def fields_of(editor, reply):
    response = EndpointResponse(200, "json", json.dumps(reply), reply)
    return editor.read(editor.hide({"url": URL}), response).fields


@pytest.mark.parametrize(
    ("body", "name"),
    [
        ({"system": "Are you kind? Be so.", "q": "tax"}, "q"),
        ({"user": "abc", "frage": "Wo ist es?"}, "frage"),
        ({"session_id": "string", "question": "string"}, "question"),
        ({"context": "A long text.", "inputs": {"text": "hi"}}, "inputs.text"),
        ({"contents": [{"parts": [{"text": "hi"}]}]}, "contents[0].parts[0].text"),
        ({"messages": [turn("system", "Be kind."), turn("user", "hi")]}, "messages[1].content"),
        ({"messages": [turn("user", "Who is it?"), turn("user", "ok")]}, "messages[1].content"),
        ({"history": [turn("user", "Who is it?")], "message": "ok"}, "message"),
        ({"query": "query($q: String){ask(q: $q){text}}", "vars": {"q": "hi"}}, "vars.q"),
        ({"auth": "Bearer abc123", "mode": "fast"}, None),
    ],
)
def test_the_likely_question(editor, body, name):
    endpoint, _ = editor.read_curl(f"curl {URL} -d '{json.dumps(body)}'")
    question = likely_question(request_values(endpoint))
    assert (question and question.name) == name


@pytest.mark.parametrize(
    ("reply", "path"),
    [
        ({"text": "where is it", "out": "Paris"}, "out"),
        ({"message": "OK", "data": {"answer": 42}}, "data.answer"),
        ({"message": "success", "data": {"said": "Paris"}}, "data.said"),
        ({"sources": [{"text": "A long passage."}], "result": "Paris"}, "result"),
        ({"choices": [{"message": turn("assistant", "Paris")}]}, "choices[0].message.content"),
        ({"messages": [turn("user", ASKED), turn("assistant", "Paris")]}, "messages[-1].content"),
        ([{"generated_text": "Paris"}], "[0].generated_text"),
        ({"final-answer": "Paris", "thinking": {"text": "Hm."}}, '"final-answer"'),
        ({"text": f"You asked: {ASKED}", "out": "Paris"}, "out"),
        ({"a": "Paris", "b": "Rome"}, None),
        ({"status": "queued", "job_id": "j1", "text": ASKED}, None),
    ],
)
def test_the_likely_answer(editor, reply, path):
    assert likely_answer(fields_of(editor, reply), [ASKED]) == path


def test_only_plainly_named_fields_are_proposed_for_the_other_parts(editor):
    reply = {
        "price": 20,
        "cost_cents": 3,
        "order": {"shipping_cost": 5},
        "contexts": ["A.", "B."],
        "toolCalls": [{"name": "find", "arguments": {}}],
    }
    assert likely_extras(fields_of(editor, reply)) == {
        "context": "contexts",
        "tool_calls": "toolCalls",
    }


def test_a_fixed_conversation_is_noticed(editor):
    endpoint = editor.hide({"url": URL, "body": {"sessionId": "abc", "thread_id": "", "id": "a"}})
    assert conversation_ids(endpoint) == ["sessionId"]


@pytest.mark.parametrize(
    ("arguments", "body"),
    [
        ("-d ‘{“q”: “the dogs’ bowl”}’", {"q": "the dogs’ bowl"}),
        (r"""-d '{\"q\": \"hi\"}'""", {"q": "hi"}),
        ("-H 'Content-Type: text/plain' -d '[urgent] hi'", "[urgent] hi"),
        ("""-d '{"q": {input}, "c": "{context}"}'""", {"q": "{input}", "c": "{context}"}),
    ],
)
def test_a_body_is_read_as_it_was_meant(editor, arguments, body):
    assert editor.read_curl(f"A=b curl {URL} {arguments}")[0].body == body


def test_a_broken_body_is_refused_and_not_sent_as_text(editor):
    with pytest.raises(EvalcoreError, match="not valid JSON"):
        editor.read_curl(f"""curl {URL} -d '{{"q": "a" "b"}}'""")
