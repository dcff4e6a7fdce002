"""An endpoint's tool calls are scored only where they are known to be read."""

import json
from collections import Counter

import pytest

import evalcore
from evalcore.jobs.runs import endpoint_calls
from evalcore.records.endpoint_replies import ReplyField
from evalcore.records.reply_proposals import likely_extras
from tests.support.service import answers_of, events, run_on

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CALL = {"name": "search", "arguments": {"query": "refunds"}}
ROWS = [
    {"input": "hello", "expected": "[]"},
    {"input": "forgets", "expected": json.dumps(CALL)},
    {"input": "finds", "expected": json.dumps(CALL)},
]
RIGHT = ["passed", "missing call", "passed"]


@pytest.fixture
def ask(workspace, service):
    """Run on a service that sends `calling` for the case "finds", and `silent` for the others."""

    def run(calling, silent, rows=ROWS, options=None, **paths):
        service.answer = lambda asked: calling if asked.body["query"] == "finds" else silent
        endpoint = service.endpoint(**{"answer": "say"} | paths)
        return run_on(workspace, endpoint, rows, **{"scorers": []} | (options or {}))

    return run


def outcomes(workspace, run):
    """For each case, how its answer failed, or else its status."""
    found = workspace.runs.results(workspace.runs.get(run.id), range(run.dataset.size))
    return [
        next((score.failure_kind for score in result.scores.values()), None) or result.status
        for _, results in found
        for result in results
    ]


@pytest.mark.parametrize("scorer", ["tool_calls", "answer", "none"])
@pytest.mark.parametrize(
    ("path", "cause"), [("action", "path “action”"), ("", "no “tool_calls” path")]
)
def test_calls_that_no_path_finds_make_errors(workspace, ask, path, cause, scorer):
    calling, silent = {"say": "Wait.", "actions": [CALL]}, {"say": "Hi.", "actions": []}
    run = ask(calling, silent, options={"scorers": [scorer]}, tool_calls=path)
    assert (run.status, run.totals.errors) == ("incomplete", 3)
    for answer in answers_of(workspace, run):
        assert cause in answer.error
        assert "calls at “actions”" in answer.error


def test_a_service_that_never_shows_its_calls_is_not_scored(workspace, ask):
    run = ask({"say": "I have searched."}, {"say": "Hi."}, tool_calls="actions")
    assert outcomes(workspace, run) == ["error"] * 3
    assert "actions || `[]`" in answers_of(workspace, run)[0].error


@pytest.mark.parametrize("path", ["actions[*].fnuction", "actions[?type=='cal']"])
def test_a_mistyped_projection_is_not_an_empty_list(workspace, ask, path):
    calling = {"say": "Wait.", "actions": [{"type": "function", "function": CALL}]}
    run = ask(calling, {"say": "Hi.", "actions": []}, tool_calls=path)
    assert outcomes(workspace, run) == ["passed", "missing call", "error"]


@pytest.mark.parametrize(
    ("calling", "path"),
    [
        ({"actions": [CALL]}, "actions"),
        ({"actions": [{"type": "function", "function": CALL}]}, "actions[*].function"),
        ({"steps": [{"note": "Thinking."}, {"call": CALL}]}, "steps[*].call"),
        ({"action": CALL}, "action"),
    ],
)
@pytest.mark.parametrize("words", ["Wait.", None])
def test_the_suggested_path_would_find_every_call(workspace, ask, calling, path, words):
    run = ask({"say": words} | calling, {"say": "Hi."})
    assert f"calls at “{path}”" in answers_of(workspace, run)[2].error


@pytest.mark.parametrize("path", ["actions[0]", "actions[0].function"])
@pytest.mark.parametrize(("calls", "outcome"), [(1, "passed"), (2, "error")])
def test_a_path_to_the_first_call_hides_no_other(workspace, ask, path, calls, outcome):
    calling = {"say": "Wait.", "actions": [{"type": "function", "function": CALL}] * calls}
    run = ask(calling, {"say": "Hi."}, tool_calls=path)
    assert outcomes(workspace, run)[2] == outcome


def test_the_last_message_can_be_chosen_among_several_with_calls(workspace, ask):
    message = {"role": "assistant", "tool_calls": [CALL]}
    run = ask({"messages": [message, message]}, {"say": "Hi."}, tool_calls="messages[-1]")
    assert outcomes(workspace, run) == RIGHT


@pytest.mark.parametrize(
    ("name", "proposed"), [("actions", "actions"), ("history", None), ("tools", None)]
)
def test_a_list_of_calls_is_proposed_whatever_it_is_called(name, proposed):
    fields = [ReplyField(name, json.dumps([CALL, CALL]), "list")]
    assert likely_extras(fields).get("tool_calls") == proposed


@pytest.mark.parametrize(("path", "outcome"), [("action", "error"), ("actions", "needless call")])
def test_cases_that_all_expect_no_call(workspace, ask, path, outcome):
    rows = [row | {"expected": "[]"} for row in ROWS]
    run = ask({"say": "Wait.", "actions": [CALL]}, {"say": "Hi."}, rows, tool_calls=path)
    assert outcomes(workspace, run) == ["passed", "passed", outcome]


@pytest.mark.parametrize("concurrency", [1, 8])
@pytest.mark.parametrize(
    ("calling", "path"),
    [
        ({"say": "Wait.", "actions": [CALL]}, "actions"),
        ({"say": json.dumps(CALL)}, ""),
        ({"say": 'search(query="refunds")'}, ""),
        ({"say": f"<tool_call>{json.dumps(CALL)}</tool_call>"}, "actions"),
    ],
)
def test_one_call_that_is_read_lets_earlier_replies_be_scored(
    workspace, service, ask, calling, path, concurrency
):
    run = ask(calling, {"say": "Hi."}, options={"concurrency": concurrency}, tool_calls=path)
    assert outcomes(workspace, run) == RIGHT
    assert (run.status, len(service.seen)) == ("completed", 3)


@pytest.mark.parametrize(
    ("reply", "path"),
    [
        ({"say": "Hi.", "actions": []}, "actions"),
        ({"say": "Hi.", "actions": []}, "actions[*].function"),
        ({"say": "Hi.", "actions": [], "history": [CALL]}, "actions"),
        ({"say": "Hi."}, "actions || `[]`"),
        ({"say": "Hi."}, "`[]`"),
    ],
)
def test_a_service_that_never_calls_misses_its_calls(workspace, ask, reply, path):
    run = ask(reply, reply, tool_calls=path)
    assert outcomes(workspace, run) == ["passed", "missing call", "missing call"]


def test_a_call_in_one_text_does_not_excuse_calls_that_are_not_read(workspace, ask):
    calling = {"say": 'search(query="refunds")', "actions": [CALL]}
    run = ask(calling, {"say": "Wait.", "actions": [CALL]}, tool_calls="action")
    assert outcomes(workspace, run) == ["error", "error", "passed"]


def test_earlier_calls_in_a_reply_do_not_count_once_the_path_has_worked(workspace, ask):
    run = ask({"actions": [CALL]}, {"say": "Hi.", "history": [CALL]}, tool_calls="actions")
    assert outcomes(workspace, run) == RIGHT


def test_a_run_without_a_sign_of_calls_stops_asking(workspace, service, ask, monkeypatch):
    monkeypatch.setattr(endpoint_calls, "_MOST_MISSED_CALLS", 4)
    rows = [{"input": f"q{number}", "expected": json.dumps(CALL)} for number in range(30)]
    run = ask({}, {"say": "Hi."}, rows, {"concurrency": 1}, tool_calls="action")
    assert Counter(outcomes(workspace, run)) == {"error": 30}
    assert len(service.seen) < 8


def test_resuming_scores_what_was_held_without_asking_again(workspace, service, ask):
    options = {"concurrency": 1, "budget_calls": 2}
    calling = {"say": "Wait.", "actions": [CALL]}
    run = ask(calling, {"say": "Hi."}, options=options, tool_calls="actions")
    assert outcomes(workspace, run) == ["error", "error"]
    evalcore.resume(run.id, workspace=workspace, budget_calls=10)
    assert outcomes(workspace, run) == RIGHT
    assert len(service.seen) == 3


def test_a_resumed_run_knows_that_its_calls_were_read(workspace, ask):
    options = {"concurrency": 1, "budget_calls": 1}
    calling = {"say": "Wait.", "actions": [CALL]}
    run = ask(calling, {"say": "Hi."}, ROWS[::-1], options, tool_calls="actions")
    evalcore.resume(run.id, workspace=workspace, budget_calls=10)
    assert outcomes(workspace, run) == RIGHT[::-1]


@pytest.mark.parametrize(
    ("words", "answer"), [({"say": None}, "say"), ({"say": ""}, "say"), ({}, "say"), ({}, "")]
)
def test_an_empty_list_of_calls_is_an_answer(workspace, ask, words, answer):
    calling, silent = words | {"actions": [CALL]}, words | {"actions": []}
    run = ask(calling, silent, answer=answer, tool_calls="actions")
    assert outcomes(workspace, run) == RIGHT


def test_an_empty_list_of_calls_in_a_stream_is_an_answer(workspace, service):
    service.answer = lambda asked: events({"actions": []}, "data: [DONE]")
    run = run_on(workspace, service.endpoint(tool_calls="actions"), ROWS[:2], scorers=[])
    assert outcomes(workspace, run) == RIGHT[:2]


@pytest.mark.parametrize("silent", [{}, {"say": None, "actions": None}])
def test_a_reply_with_neither_words_nor_a_list_is_an_error(workspace, ask, silent):
    run = ask({"actions": [CALL]}, silent, tool_calls="actions")
    assert outcomes(workspace, run) == ["error", "error", "passed"]


@pytest.mark.parametrize("others", [[], ROWS])
def test_a_null_answer_is_an_error_where_words_are_expected(workspace, ask, others):
    rows = [{"input": "Capital?", "expected": "Paris"}, *others]
    run = ask({"actions": [CALL]}, {"say": None, "actions": []}, rows, tool_calls="actions")
    assert outcomes(workspace, run)[0] == "error"
