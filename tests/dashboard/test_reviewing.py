"""What a reviewer meets on the Blind review page, from the name to the advice to stop."""

import json
import re

import pytest
from playwright.sync_api import expect

import evalcore
from evalcore import Workspace
from tests.support.browser import click, download, new_page, record_requests, settle, upload, visit
from tests.support.tools import FAULTS
from tests.support.voting import review_queue

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"


def store(cases=40, **answers):
    rows = [
        {"input": f"q{n}", **{model: f"{text} {n}" for model, text in answers.items()}}
        for n in range(cases)
    ]
    evalcore.run(rows, outputs=list(answers), scorers=["none"])


def start(app, name="Ann", **query):
    app.open("review", **query)
    app.fill("Your name", name)


def vote_for(app, *words):
    """Vote for the answer that holds the earliest of the words."""
    first, second = app.text.split("Answer A\n")[1].split("Answer B\n")
    word = next(word for word in words if word in first or word in second)
    app.click("A is better" if word in first else "B is better")


def note(app):
    return app.test.text_input[0].value


def test_open_ended_answers_are_reviewed_at_once_until_the_winner_is_certain(app):
    app.open("home")
    app.upload(UPLOADER, FAULTS / "open_ended.csv")
    app.click("Review them myself")
    app.wait_for("Who is reviewing?")
    app.test.switch_page("pages/review.py")
    app.fill("Your name", "Ann")
    votes = 0
    while "You can stop." not in app.text:
        assert not re.search("Model A|Model B|agreed", app.text)
        assert "See the verdict" not in app.buttons
        vote_for(app, "Thanks")
        votes += 1
    assert f"The winner is certain after votes on {votes} pairs. You can stop." in app.lines
    app.click("See the verdict")
    assert app.query["metric"] == "preference"
    assert re.search("[Pp]eople prefer(red)? Model B", app.text)


def test_a_gap_that_is_too_small_to_settle_is_called_so(app):
    store(4, zebra="good", quokka="poor")
    start(app, a=1, b=2)
    for _ in range(4):
        app.click("Tie")
    assert "The gap is too small to settle" in app.text
    assert app.buttons[-2:] == ["See the verdict", "Undo"]


def test_three_runs_end_with_the_leader_that_the_leaderboard_names(app, workspace):
    store(zebra="poor", quokka="best", okapi="fair")
    session = workspace.reviews.session(workspace.runs.all(), "Ann")
    for _ in range(27):
        task = session.queue().task
        session.cast(task.vote("a" if task.answers[0] < task.answers[1] else "b"))
    start(app, runs="1,2,3")
    while "You can stop." not in app.text:
        assert not re.search("zebra|quokka|okapi", app.text)
        vote_for(app, "best", "fair")
    app.click("See the verdict")
    assert "rank quokka first of 3 models" in app.text


def test_undo_brings_back_each_case_with_its_note_also_after_a_reload(app, reloaded):
    store(zebra="good", quokka="poor")
    start(app, a=1, b=2)
    cases = []
    for text in ("First", "Second"):
        cases.append(next(line for line in app.lines if line.startswith("Case ")))
        app.fill("Note", text)
        app.click("Tie")
    assert note(app) == ""
    app.click("Undo")
    assert (cases[1] in app.lines, note(app)) == (True, "Second")

    app = reloaded(app, "review")
    app.fill("Your name", " ann ")
    assert (cases[1] in app.lines, note(app)) == (True, "Second")
    app.click("Undo")
    assert (cases[0] in app.lines, note(app)) == (True, "First")
    app.click("Tie")
    assert (cases[1] in app.lines, note(app)) == (True, "Second")


def test_a_link_only_proposes_a_name_and_people_is_no_name(app):
    store(zebra="good", quokka="poor")
    app.open("review", a=1, b=2, reviewer="Ann")
    assert app.buttons == ["Continue as Ann"]
    app.fill("Your name", "People")
    assert "stands for all reviewers together" in app.text
    app.fill("Your name", "Bo")
    assert "Reviewing as Bo" in app.buttons
    assert app.query == {"a": "1", "b": "2"}


def test_the_only_run_of_a_workspace_is_marked_alone(app):
    store(zebra="**good**")
    start(app)
    assert "<strong>good</strong>" in "".join(card.value for card in app.cards)
    app.fill("Plain text", True)
    assert any(line.startswith("**good**") for line in app.lines)
    app.click("Pass")
    assert "1 of 40 reviewed" in app.text
    for label in ("Pass", "Pass", "Fail"):
        app.click(label)
    rate = (
        "People passed 75.0% of 4 answers by zebra, drawn at random (95% interval 30.1% to 95.4%)."
    )
    app.open("runs", run=1)
    assert rate in app.lines
    app.open("trust", tab="run", run=1)
    assert rate in app.lines


def test_what_no_rule_can_tell_is_decided_from_where_it_is_announced(app):
    rows = [{"input": f"q{n}", "expected": "4", "output": "4"} for n in range(3)]
    evalcore.run([*rows, {"input": "q", "expected": "4", "output": "It is either 4 or 5."}])
    app.open("runs", run=1)
    links = {link.proto.label: link.proto.query_string for link in app.test.get("page_link")}
    assert links["Decide them yourself"] == "runs=1&task=undecided"
    start(app, runs=1, task="undecided")
    assert "It is either 4 or 5." in app.lines
    app.click("Fail")
    assert "Nothing is left to review here." in app.lines
    app.click("See the verdict")
    assert "75.0%" in app.text
    assert "No rule can tell" not in app.text


def type_name(page, name):
    expect(page.get_by_label("Your name")).to_be_visible()
    settle(page)
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def wait_until_reviewed(page, count):
    expect(page.get_by_text(re.compile(rf"^{count} of \d+ reviewed"))).to_be_visible()


@pytest.mark.browser
def test_keys_work_on_long_answers_after_a_note_and_once_for_each_case(
    browser, page, url, workspace
):
    long = "![chart](http://127.0.0.1:9/chart.png)\n\n" + "A paragraph.\n\n" * 80
    store(zebra=f"good {long}", quokka=f"poor {long}")
    requests = record_requests(page)
    visit(page, f"{url}/review?a=1&b=2")
    type_name(page, "Ann")
    wait_until_reviewed(page, 0)
    page.get_by_text("A paragraph.").last.scroll_into_view_if_needed()
    for control in (page.get_by_role("button", name="Both bad"), page.get_by_label("Note")):
        expect(control).to_be_in_viewport(ratio=1)

    page.get_by_label("Note").fill("Both ramble")
    page.keyboard.press("Enter")
    page.keyboard.press("t")
    wait_until_reviewed(page, 1)
    expect(page.get_by_text("Answer B")).to_be_in_viewport()
    page.evaluate(
        """() => [..."tabu"].forEach(key => document.body.dispatchEvent(
            new KeyboardEvent("keydown", {key, bubbles: true})))"""
    )
    expect(page.get_by_text("so it did not count")).to_be_visible()
    wait_until_reviewed(page, 2)
    settle(page)
    runs = workspace.runs.all()
    assert workspace.analysis.compare(*runs).preference.ties == 2
    assert b"Both ramble" in workspace.reviews.export(*runs)
    assert not [address for address in requests if ":9/" in address]

    colleague = new_page(browser, own_cookies=True)
    visit(colleague, page.url)
    expect(colleague.get_by_text("Who is reviewing?")).to_be_visible()
    assert "Ann" not in colleague.inner_text("body")


@pytest.mark.browser
@pytest.mark.reference
def test_a_verdict_reached_by_keyboard_with_no_key_is_the_same_in_another_workspace(
    reference, page, url, shared_dashboard, workspace, tmp_path
):
    visit(page, url)
    upload(page, UPLOADER, *sorted((reference / "arena-hard").glob("*.jsonl")))
    click(page, "Review them myself")
    type_name(page, "Ann")
    votes = 0
    wait_until_reviewed(page, votes)
    while not page.get_by_text("You can stop").count():
        first, second = (page.locator(f".st-key-Answer-{side}").inner_text() for side in "AB")
        page.keyboard.press("a" if len(first) > len(second) else "b")
        votes += 1
        wait_until_reviewed(page, votes)
    expect(page.get_by_text(f"The winner is certain after votes on {votes} pairs")).to_be_visible()

    click(page, "See the verdict")
    verdict = workspace.analysis.compare(workspace.runs.get("1"), workspace.runs.get("2")).verdict
    assert re.search("prefer(red)? gpt-4-0314", verdict)
    expect(page.get_by_text(verdict)).to_be_visible()
    report = tmp_path / "report.json"
    report.write_bytes(download(page, "Download JSON").read_bytes())
    assert len(json.loads(report.read_bytes())["votes"]) == votes

    shared_dashboard.switch_to(tmp_path / "other")
    assert not Workspace(tmp_path / "other").runs.all()
    visit(page, f"{url}/runs")
    click(page, "Import a report")
    upload(page, "A JSON report from Evalcore", report)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_text(f"Imported 2 runs and {votes} votes.")).to_be_visible()
    visit(page, f"{url}/compare")
    expect(page.get_by_text(verdict)).to_be_visible()


def test_a_visitor_who_is_signed_in_is_not_asked_for_a_name(app, workspace):
    store(zebra="good", quokka="poor")
    app.test.session_state["signed_in_as"] = "ann@example.org"
    app.open("review", a=1, b=2, reviewer="Bo")
    app.click("Tie")
    assert review_queue(workspace, *workspace.runs.all(), "ann@example.org").done == 1
