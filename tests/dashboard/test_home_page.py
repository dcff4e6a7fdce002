"""The Home page: from a file to a verdict."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import click, download, fill, upload, visit
from tests.support.tools import FAULTS, TICKETS

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"


@pytest.mark.browser
def test_from_an_upload_to_the_downloaded_json(page, url):
    visit(page, url)
    upload(page, UPLOADER, TICKETS)
    expect(page.get_by_text("The scorer “Right answer” grades the answers")).to_be_visible()
    click(page, "Get the verdict")
    expect(page.get_by_text(re.compile("No clear difference.*refunds"))).to_be_in_viewport()
    assert "a=1&b=2" in page.url
    click(page, "25 regressions")
    expect(page.get_by_text("25 cases", exact=True)).to_be_visible()
    report = json.loads(download(page, "Download JSON").read_bytes())
    assert [run["summary"]["passed"] for run in report["runs"]] == [169, 164]
    assert report["comparison"]["ci"] == pytest.approx([-0.0918, 0.0423], abs=5e-5)


def test_a_broken_upload_names_its_cause_and_stores_nothing(app, workspace, tmp_path):
    (tmp_path / "bad.csv").write_bytes(b"input,output\na,b,c\n")
    app.open("home")
    app.upload(UPLOADER, tmp_path / "bad.csv")
    assert "line 2: the row has 3 cells" in app.text
    assert not workspace.datasets.all()


def test_cases_that_no_rule_can_tell_are_offered_to_a_judge_and_not_to_resume(
    app, server, workspace
):
    def judge(seen):
        score = 9 if "Sure" in seen.fenced("answer") else 1
        return json.dumps({"scores": {"correctness": {"score": score}}})

    server.answer = judge
    workspace.models.connect("lab", "compatible", server.url)
    workspace.configure(judge="lab:large")
    app.open("home")
    app.upload(UPLOADER, FAULTS / "paraphrase.csv")
    assert "a judge or a person must grade them" in app.text
    app.click("Read the answers side by side")
    app.wait_for("No verdict on pass rate")
    assert "Resume" not in app.buttons
    app.click("Read them")
    assert len(app.case_ids) == 12
    app.open_case()
    assert app.text.count("may be a paraphrase of the expected sentence") == 2
    app.click("Have a judge decide")
    app.click("Ask the judge")
    app.wait_for("output_a is better than output_b")
    assert "The first regressions" in app.lines
    assert len(server.seen) == 24


@pytest.mark.browser
@pytest.mark.reference
def test_three_files_are_joined_and_named(page, url, reference):
    names = ["answer_gpt35.jsonl", "question.jsonl", "answer_vicuna-13b.jsonl"]
    visit(page, url)
    upload(page, UPLOADER, *(reference / "vicuna" / name for name in names))
    sentence = re.compile(
        "80 cases from 3 files, joined on “question_id”.*gpt-3.5-turbo.*vicuna-13b"
    )
    expect(page.get_by_text(sentence)).to_be_in_viewport()
    fill(page, "Name of “gpt-3.5-turbo:20230327”", "ChatGPT")
    expect(page.get_by_role("button", name="Read the answers side by side")).to_be_in_viewport()
    click(page, "Read the answers side by side")
    expect(page.get_by_text("A: ChatGPT").first).to_be_in_viewport()
    expect(page.get_by_text("Improving your time management skills can help")).to_be_in_viewport()


@pytest.mark.browser
@pytest.mark.reference
def test_a_graded_sheet_gives_its_verdict_in_one_click(page, url, reference):
    visit(page, url)
    upload(page, UPLOADER, reference / "vicuna" / "scored.csv")
    expect(page.get_by_role("button", name="Get the verdict")).to_be_in_viewport(ratio=1)
    click(page, "Get the verdict")
    expect(page.get_by_text("8.66 against 7.98 out of 10")).to_be_in_viewport()


@pytest.mark.browser
def test_roles_that_come_back_into_view_are_unchanged(page, url):
    visit(page, url)
    upload(page, UPLOADER, FAULTS / "bm25.csv", FAULTS / "dense.csv")
    sentence = page.get_by_text("20 cases from 2 files, joined on “id”, with the answers of “bm25”")
    expect(sentence).to_be_visible()
    for name in ("dense.csv", "bm25.csv", "dense.csv", "bm25.csv"):
        click(page, name, "tab")
    expect(page.get_by_role("combobox", name="response")).to_have_value("Model's answer")
    expect(page.get_by_role("button", name="Undo my changes")).to_have_count(0)
    expect(sentence).to_be_visible()
