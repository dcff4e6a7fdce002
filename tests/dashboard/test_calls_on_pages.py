"""Tool calls are shown readably, and as text, wherever an answer is."""

import html
import re

import pytest

import evalcore
from tests.support import playground
from tests.support.calls import READABLE, openai_call, two_assistants
from tests.support.server import chat

AS_NUMBER = 'search(limit=5, query="<b>order 0</b>")'
AS_TEXT = 'search(limit="5", query="<b>order 0</b>")'
VENDORS_SPELLING = re.compile(r"call_7Qx|toolu_|tool_use|tool_calls|arguments")


def markup(app):
    return "\n".join(element.proto.body for element in app.test.get("html"))


def gives_a_number(output, case, tool_calls):
    return tool_calls[0]["arguments"]["limit"] == 5


@pytest.fixture
def report():
    return evalcore.run(two_assistants(), scorers=[gives_a_number])


def test_a_case_shows_both_sides_calls_and_marks_their_differences(app, report):
    app.open("compare", a=1, b=2, tab="cases", case="c0")
    assert AS_NUMBER in html.unescape(markup(app))
    assert AS_TEXT in html.unescape(markup(app))
    assert "<b>order" not in markup(app)
    assert not VENDORS_SPELLING.search(markup(app))
    app.open("compare", a=1, b=2, tab="cases", case="c0", view="Differences")
    assert re.findall(r"<mark[^>]*>(.*?)</mark>", html.unescape(markup(app))) == ['"', '"']


def test_blind_review_does_not_tell_the_vendor(app):
    evalcore.run(two_assistants(1, expected=False), scorers=["none"])
    app.open("review", a=1, b=2)
    app.fill("Your name", "Ann")
    assert AS_NUMBER in html.unescape(markup(app))
    assert AS_TEXT in html.unescape(markup(app))
    assert not VENDORS_SPELLING.search(markup(app) + app.text)


def test_reports_write_calls_readably(report):
    page = report.render("html")
    assert AS_TEXT in html.unescape(page)
    assert "<b>order" not in page
    assert "search(limit=" in report.render("markdown").replace("\\", "")


def test_why_says_who_calls_a_tool_and_reports_no_punctuation(app):
    rows = []
    for number in range(200):
        row = {"input": f"Order {number}?"}
        for model, share in (("zebra", 10), ("quokka", 2)):
            calls = [{"name": "search", "arguments": {"id": number, "full": True}}]
            is_calling = number % share == 0
            row[f"output_{model}"] = "" if is_calling else f"Order {number} is on its way to you."
            row[f"tool_calls_{model}"] = calls if is_calling else []
        rows.append(row)
    evalcore.run(rows, scorers=["none"])
    app.open("compare", a=1, b=2, tab="why")
    sentences = re.findall(r"output_\w+ [^.\n]* of answers, and[^.\n]*", app.text)
    assert [sentence.partition(" in ")[0] for sentence in sentences] == [
        "output_quokka calls a tool"
    ]
    assert not re.search("longer|JSON|commas|says nothing", app.text)


def test_the_playground_shows_a_live_call(app, workspace, server):
    playground.add_sums(workspace, 5)
    playground.connect(workspace, server)
    server.answer = lambda seen: chat(None, "tool_calls", tool_calls=[openai_call()])
    playground.open_trial(app, workspace, playground.variants())
    playground.ask(app)
    assert READABLE in html.unescape(markup(app))
