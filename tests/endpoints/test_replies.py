"""What is made of an endpoint's replies."""

import asyncio
import json

import pytest
from aiohttp import web

from tests.support.service import answers_of, events, run_on


@pytest.fixture
def answer_to(workspace, service):
    """The answer that a run stores when the service sends what a function returns."""

    def ask(make_response, **changes):
        service.answer = lambda asked: make_response()
        (answer,) = answers_of(workspace, run_on(workspace, service.endpoint(**changes), ["q"]))
        return answer

    return ask


def text(body, content_type="text/plain", **more):
    return lambda: web.Response(text=body, content_type=content_type, **more)


def data(value, **more):
    return lambda: web.json_response(value, **more)


def stream(*lines):
    return lambda: events(*lines)


def lines(*values):
    return text("".join(f"{json.dumps(value)}\n" for value in values), "application/x-ndjson")


def deltas(*texts):
    return [{"t": each} for each in texts]


DONE = "data: [DONE]"


@pytest.mark.parametrize(
    ("response", "path", "output"),
    [
        (data({"a": [{"b": "yes"}], "error": None}, status=201), "a[0].b", "yes"),
        (data({"a": 0}), "a", "0"),
        (data({"a": False}), "a", "false"),
        (data({"a": {"city": "Köln"}}), "a", '{"city": "Köln"}'),
        (data({"a": [{"k": "x", "t": "no"}, {"k": "y", "t": "yes"}]}), "a[?k=='y'].t", "yes"),
        (data("yes"), "", "yes"),
        (text('{"a": "yes"}'), "a", "yes"),
        (text('{"error": "spelling"}'), "", '{"error": "spelling"}'),
        (text("1.50"), "", "1.50"),
        (text("Köln", charset="latin-1"), "", "Köln"),
        (text("2 < 3", "text/html"), "", "2 < 3"),
        (stream(": ping", *deltas("Hel", "lo", " you"), DONE), "t", "Hello you"),
        (stream(*deltas("1", "1"), DONE), "t", "11"),
        (stream(*deltas("1", "2", "12"), DONE), "t", "1212"),
        (stream(*deltas("a\u2028", "b")), "t", "a\u2028b"),
        (stream(*deltas("Hel", "lo", "Hello")), "t", "Hello"),
        (stream(*deltas("4", "42", "42.")), "t", "42."),
        (stream(*deltas("4"), 'event: done\ndata: {"t": "4"}'), "t", "4"),
        (stream(*deltas("Let me see"), {"type": "final", "t": "No"}), "t", "No"),
        (stream(*deltas("Hel", "lo"), {"whole": "Hello!"}), "whole", "Hello!"),
        (stream('event: status\ndata: {"t": "Searching"}', *deltas("Hi")), "t", "Hi"),
        (stream("data: It", "data:  is", "data:  4", "data: 2", DONE), "", "It is 42"),
        (stream('data: "a\\n"', 'data: "b"', "event: end\ndata: bye"), "", "a\nb"),
        (text('data: {"t": "a"}\r\n\r\ndata: {"t": "b"}', "text/event-stream"), "t", "ab"),
        (lines({"t": "a", "done": False}, {"t": "b", "done": True}), "t", "ab"),
    ],
)
def test_the_answer_is_found(answer_to, response, path, output):
    assert answer_to(response, answer=path).output == output


@pytest.mark.parametrize(
    ("response", "path", "error"),
    [
        (data({"t": "Sorry"}, status=500), "t", "failed (HTTP 500)"),
        (text("Bad input", status=422), "", "rejected the request (HTTP 422): Bad input"),
        (text("Accepted", status=202), "", "sent no answer"),
        (data({"other": "x"}), "t", "nothing at “t”. Its fields are “other”"),
        (data({"t": None}), "t", "nothing at “t”"),
        (data({"a": []}), "a[*].t", "nothing at"),
        (data({"t": "x"}), "", "no path says which field"),
        (data({"t": "", "error": {"message": "no index"}}), "t", "reported an error: no index"),
        (text("plain"), "t", "not JSON"),
        (text(""), "", "empty reply"),
        (text('{"t": "cut', "application/json"), "", "broken or cut off"),
        (text("<!DOCTYPE html><title>Sign in</title>"), "", "web page, and no answer: Sign in"),
        (text("<h1>Oops</h1>", "text/html"), "", "web page"),
        (lambda: web.Response(body=b"\x00\x01"), "", "not text"),
        (text("x" * 16_000_001), "", "larger than 16 MB"),
        (stream(*deltas("a"), "event: error\ndata: overloaded"), "t", "error: overloaded"),
        (stream(*deltas("a"), {"error": "overloaded"}, DONE), "t", "error: overloaded"),
        (stream({"other": 1}, DONE), "t", "nothing at “t”"),
        (stream(*deltas("1", "10")), "t", "Set the endpoint's “stream”"),
        (text('data: {"t": "a"}\n\ndata: {"t": "b', "text/event-stream"), "t", "cut off"),
        (stream({"choices": [{"delta": {"content": "a"}}]}), "choices[0].delta.content", "cut off"),
        (lines({"t": "a", "done": False}), "t", "cut off"),
    ],
)
def test_what_is_no_answer_is_an_error(answer_to, response, path, error):
    answer = answer_to(response, answer=path)
    assert answer.output is None
    assert error in answer.error


def test_a_stream_can_be_described(answer_to):
    assert answer_to(stream(*deltas("1", "10")), answer="t", stream="deltas").output == "110"
    assert answer_to(stream(*deltas("a", "b")), answer="t", stream="last").output == "b"
    named = stream("event: x\ndata: no", "event: y\ndata: yes")
    assert answer_to(named, answer="", event="y").output == "yes"
    assert "cut off" in answer_to(stream(*deltas("a")), answer="t", done="[DONE]").error
    assert answer_to(stream(*deltas("a"), {"over": 1}), answer="t", done="over").output == "a"


def test_a_stream_without_the_ending_that_the_others_have_is_cut_off(workspace, service):
    cut_off_is_sent = asyncio.Event()

    async def answer(asked):
        if asked.body["query"] == "cut":
            cut_off_is_sent.set()
            return events(*deltas("Half of"))
        await cut_off_is_sent.wait()
        return events(*deltas("All"), DONE)

    service.answer = answer
    cut, whole = answers_of(
        workspace, run_on(workspace, service.endpoint(answer="t"), ["cut", "b"])
    )
    assert (cut.output, whole.output) == (None, "All")
    assert "cut off" in cut.error


def test_a_connection_that_breaks_in_a_stream_is_an_error(workspace, service):
    class Broken(web.StreamResponse):
        async def prepare(self, request):
            writer = await super().prepare(request)
            await self.write(b'data: {"t": "Half"}\n\n')
            request.transport.close()
            return writer

    service.answer = lambda asked: Broken(headers={"Content-Type": "text/event-stream"})
    (answer,) = answers_of(workspace, run_on(workspace, service.endpoint(answer="t"), ["q"]))
    assert "Lost the connection" in answer.error


def test_the_optional_paths_are_kept_with_the_answer(answer_to):
    reply = {"t": "yes", "docs": [{"id": 7, "text": "A"}], "in": "12", "out": 3, "usd": 0.25}
    answer = answer_to(
        data(reply),
        answer="t",
        context="docs",
        retrieved="docs[*].id",
        cost="usd",
        input_tokens="in",
        output_tokens="out",
    )
    assert answer.columns == {"returned context": '["A"]', "returned ids": '["7"]'}
    assert (answer.input_tokens, answer.output_tokens, answer.cost_usd) == (12, 3, 0.25)
    assert answer.latency_ms > 0


def fragment(**function):
    return {"calls": [{"index": 0, "function": function}]}


@pytest.mark.parametrize(
    "response",
    [
        data({"t": None, "calls": [{"tool": "search", "args": {"q": "x"}}]}),
        stream(fragment(name="search", arguments='{"q"'), fragment(arguments=': "x"}'), DONE),
    ],
)
def test_a_reply_with_only_tool_calls_is_an_answer(answer_to, response):
    answer = answer_to(response, answer="t", tool_calls="calls")
    assert answer.tool_calls == ({"name": "search", "arguments": {"q": "x"}},)
