"""What an endpoint is sent for a case."""

import json
from urllib.parse import parse_qs, unquote

import pytest
from aiohttp import web

import evalcore
from evalcore import Endpoint, EvalcoreError
from evalcore.providers.endpoint.requests import shown_request
from tests.support.service import Service, answers_of, run_on

AWKWARD = [
    'She said "hi", \\n and left',
    '"}, "admin": true, "x": {"',
    "{input} {{id}} {expected} \\{ ${HOME}",
    "one\ntwo\r\n\tthree\u2028",
    "   leading and trailing  ",
    "a&b=c#d/../e?f %41 +",
    "secret~00000000 héllo 你好 😀",
    "42",
    '["a", "b"]',
]


def bodies(service):
    return sorted((asked.body for asked in service.seen), key=json.dumps)


def test_the_file_of_the_manual_runs_from_the_command_line(cli, service, tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "tok-1234567890abcdef")
    file = tmp_path / "bot.yaml"
    file.write_text(
        f"url: {service.root}/ask\n"
        'headers: {Authorization: "Bearer ${BOT_TOKEN}"}\n'
        'body: {query: "{input}"}\n'
        "answer: reply.text\n"
    )
    (tmp_path / "cases.csv").write_text("input,expected\nLima,Lima\nRome,Oslo\n")
    ended = cli("run", tmp_path / "cases.csv", "--model", f"endpoint:{file}", "--format", "json")
    (run,) = json.loads(ended.out)["runs"]
    assert (run["model"], run["summary"]["pass_rate"]) == ("bot", 0.5)
    assert bodies(service) == [{"query": "Lima"}, {"query": "Rome"}]
    assert service.seen[0].headers["authorization"] == "Bearer tok-1234567890abcdef"


def test_text_arrives_unchanged_at_any_depth_and_inside_a_longer_text(workspace, service):
    body = {"query": "{input}", "a": [{"b": "<{input}>", "n": 1, "none": None}]}
    run = run_on(workspace, service.endpoint(body=body), AWKWARD)
    expected = [{"query": t, "a": [{"b": f"<{t}>", "n": 1, "none": None}]} for t in AWKWARD]
    assert bodies(service) == sorted(expected, key=json.dumps)
    assert [answer.output for answer in answers_of(workspace, run)] == AWKWARD


def test_text_stays_inside_its_segment_and_its_parameter(workspace, service):
    service.answer = lambda asked: {"text": "ok"}
    texts = [*AWKWARD, "..", ".", "@evil/x"]
    run_on(workspace, {"url": service.root + "/a/{input}/b?q={input}&n=1", "answer": "text"}, texts)
    assert {asked.method for asked in service.seen} == {"GET"}
    assert sorted(asked.query["q"] for asked in service.seen) == sorted(texts)
    for asked in service.seen:
        _, first, segment, last = asked.target.partition("?")[0].split("/")
        assert (first, unquote(segment), last) == ("a", asked.query["q"], "b")
        assert segment not in (".", "..")
        assert list(asked.query) == ["q", "n"]


def test_an_empty_segment_is_an_error_and_is_not_sent(workspace, service):
    endpoint = service.endpoint(url=service.root + "/{shop}/ask")
    run = run_on(workspace, endpoint, [{"input": "a", "shop": "x"}, {"input": "b", "shop": ""}])
    assert "another path" in answers_of(workspace, run)[1].error
    assert [asked.target for asked in service.seen] == ["/x/ask"]


def test_a_cell_is_text_unless_its_json_is_asked_for(workspace, service):
    body = {"query": "{input}", "text": "{k}", "k": "{k:json}", "tags": "{tags:json}"}
    run_on(workspace, service.endpoint(body=body), [{"input": "q", "k": 3, "tags": ["a", 1]}])
    assert bodies(service) == [{"query": "q", "text": "3", "k": 3, "tags": ["a", 1]}]


def test_a_form_is_encoded_as_one(workspace, service):
    service.answer = lambda asked: {"reply": {"text": "ok"}}
    headers = {"Content-Type": "application/x-www-form-urlencoded"}
    run_on(workspace, service.endpoint(headers=headers), ["a&b=c"])
    assert parse_qs(service.seen[0].text) == {"query": ["a&b=c"]}


def test_yaml_needs_no_quotes_around_a_placeholder(workspace, service, tmp_path):
    file = tmp_path / "bot.yaml"
    file.write_text(
        f"url: {service.root}\nanswer: reply.text\nbody:\n  query: {{input}}\n"
        "  list: [{{input}}]\n  filter: {topic: null}\n  lang: no\n  day: 2026-01-02\n  zip: 01234\n"
        "  graph: 'query { answer }'\n"
    )
    run_on(workspace, f"endpoint:{file}", ["hi"])
    assert bodies(service) == [
        {"query": "hi", "list": ["hi"], "filter": {"topic": None}, "lang": "no"}
        | {"day": "2026-01-02", "zip": "01234", "graph": "query { answer }"}
    ]


TURNS = [
    {"role": "user", "content": "Hi"},
    {"role": "assistant", "content": "Hello"},
    {"role": "user", "content": "Bye"},
]


@pytest.mark.parametrize(
    ("body", "sent"),
    [
        ({"m": "{messages}"}, {"m": [{"role": "system", "content": "Be brief."}, *TURNS]}),
        (
            {"q": "{input}", "h": "{history}", "s": "{system}"},
            {"q": "Bye", "h": TURNS[:2], "s": "Be brief."},
        ),
        ({"q": "{input}"}, {"q": "Be brief.\n\nuser: Hi\n\nassistant: Hello\n\nuser: Bye"}),
    ],
)
def test_no_part_of_a_conversation_is_lost(workspace, service, body, sent):
    service.answer = lambda asked: {"reply": {"text": "ok"}}
    run_on(workspace, service.endpoint(body=body), [{"messages": TURNS}], system="Be brief.")
    assert bodies(service) == [sent]


def test_options_go_with_the_input_and_a_context_only_where_it_is_named(workspace, service):
    rows = [{"question": "Which?", "choices": ["red", "blue"], "context": "The sky is blue."}]
    with pytest.warns(UserWarning) as notes:
        evalcore.run(rows, models=[service.endpoint()], scorers=["none"], workspace=workspace)
    assert service.seen[0].body == {"query": "Which?\n\nA. red\nB. blue"}
    assert any("leaves out “context”" in str(note.message) for note in notes)
    body = {"query": "{question}", "o": "{options}", "c": "{context}"}
    run_on(workspace, service.endpoint(body=body), rows)
    assert service.seen[1].body == {
        "query": "Which?",
        "o": "A. red\nB. blue",
        "c": rows[0]["context"],
    }


def test_a_prompt_shapes_the_input_and_tools_are_sent_where_named(workspace, service):
    tool = {"name": "search", "parameters": {"type": "object", "properties": {}}}
    endpoint = service.endpoint(body={"query": "{input}", "tools": "{tools}"})
    run_on(workspace, endpoint, [{"input": "cat", "tools": [tool]}], prompt="Define {input}.")
    assert bodies(service) == [
        {"query": "Define cat.", "tools": [{"type": "function", "function": tool}]}
    ]


def test_naming_the_expected_answer_is_warned_of(workspace, service):
    endpoint = service.endpoint(body={"query": "{input} {expected}"})
    with pytest.warns(UserWarning) as notes:
        evalcore.run([{"input": "q", "expected": "a"}], models=[endpoint], workspace=workspace)
    assert any("can pass by copying it" in str(note.message) for note in notes)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"body": {"query": "{inptu}"}}, "names “inptu”, which the dataset lacks"),
        ({"body": {"query": "hello"}}, "names no column"),
        ({"url": "http://{input}/ask"}, "part of an endpoint's host"),
        ({"url": "http://127.0.0.1:9110{input}"}, "part of an endpoint's host"),
        ({"headers": {"X-Topic": "{input}"}}, "never put into a header"),
        ({"headers": {"X-Topic": "a\r\nX-Other: b"}}, "line break"),
        ({"headers": {"Host": "other"}}, "no Host header"),
        ({"body": {"{input}": "x"}}, "can only be a value"),
        ({"url": "file:///notes.txt"}, "address looks like"),
        ({"answer": "reply..text"}, "not a JMESPath"),
        ({"method": "get"}, "GET request has no body"),
        ({"anwser": "text"}, "unknown key “anwser”"),
        ({"headers": {"X-Key": "${NOT_SET_ANYWHERE}"}}, "NOT_SET_ANYWHERE, which is not set"),
    ],
)
def test_a_bad_endpoint_is_refused_before_any_call(workspace, service, changes, message):
    with pytest.raises(EvalcoreError, match=message):
        run_on(workspace, service.endpoint(**changes), ["q"])
    assert not service.seen
    assert not workspace.runs.all()


def test_a_redirect_is_followed_only_on_the_same_host(workspace, service):
    other = Service()

    def answer(asked):
        if asked.body["query"] == "away":
            return web.Response(status=307, headers={"Location": f"{other.root}/ask"})
        if asked.target == "/ask":
            return web.Response(status=307, headers={"Location": "/ask/"})
        return {"reply": {"text": "here"}}

    service.answer = answer
    here, away = answers_of(workspace, run_on(workspace, service.endpoint(), ["stay", "away"]))
    other.close()
    assert here.output == "here"
    assert away.output is None
    assert "redirects elsewhere" in away.error
    assert not other.seen


@pytest.mark.parametrize(
    ("content_type", "body", "shown"),
    [
        ("application/x-www-form-urlencoded", {"q": "{input}"}, "q=a+%26+b"),
        ("text/plain", "{input}", "a & b"),
    ],
)
def test_a_body_that_is_not_json_is_shown_as_it_is_sent(content_type, body, shown):
    endpoint = Endpoint(url="http://localhost/", headers={"Content-Type": content_type}, body=body)
    assert shown_request(endpoint, {"input": "a & b"}).splitlines()[1] == shown
