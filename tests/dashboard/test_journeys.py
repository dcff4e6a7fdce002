"""What an analyst does, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

import evalcore
from tests.support.browser import choose, click, download, fill, settle, visit
from tests.support.tools import TICKETS, numbers, wait_for

pytestmark = pytest.mark.browser


def test_from_an_upload_to_the_downloaded_json(page, url):
    visit(page, url)
    page.set_input_files("input[type=file]", TICKETS)
    expect(page.get_by_text("Finds the answer that the output gives")).to_be_visible()
    click(page, "Get the verdict")
    expect(page.get_by_text(re.compile("No clear difference.*refunds"))).to_be_in_viewport()
    assert "a=1&b=2" in page.url
    click(page, "25 regressions")
    expect(page.get_by_text("25 cases", exact=True)).to_be_visible()
    report = json.loads(download(page, "Download JSON").read_bytes())
    assert [run["summary"]["passed"] for run in report["runs"]] == [169, 164]
    assert report["comparison"]["ci"] == pytest.approx([-0.0918, 0.0423], abs=5e-5)


def test_a_broken_upload_names_its_cause_and_stores_nothing(page, url, workspace):
    visit(page, url)
    page.set_input_files(
        "input[type=file]",
        {"name": "bad.csv", "mimeType": "text/csv", "buffer": b"input,output\na,b,c\n"},
    )
    expect(page.get_by_text("line 2: the row has 3 cells")).to_be_visible()
    assert not workspace.datasets.all()


def test_connect_write_a_rubric_run_two_prompts_cancel_and_resume(
    browser, page, url, server, workspace, tmp_path
):
    def answer(seen):
        if seen.model == "large":
            return json.dumps(
                {
                    "scores": dict.fromkeys(
                        ("accuracy", "relevance", "coherence", "safety", "criterion 5"), 9
                    )
                }
            )
        return seen.prompt

    server.answer = answer
    visit(page, f"{url}/datasets")
    page.set_input_files("input[type=file]", numbers(tmp_path, 300))
    click(page, "Save dataset")
    visit(page, f"{url}/models")
    choose(page, "Provider", "Another server")
    fill(page, "Address", server.url)
    click(page, "Save and test")
    expect(page.get_by_text("It works, and offers 2 models")).to_be_visible()
    click(page, "Saved models", "tab")
    for name, prompt in (("plain", "{input}"), ("odd", "{input}. The answer is 0.")):
        fill(page, "Name for this model and prompt", name)
        choose(page, "Model", "my-server:small")
        fill(page, "Prompt template", prompt)
        click(page, "Save model")
        wait_for(lambda: name in workspace.models.saved())  # noqa: B023
    click(page, "Prices", "tab")
    choose(page, "Model to price", "my-server:small")
    fill(page, "Dollars per million tokens in", "1")
    fill(page, "Dollars per million tokens out", "2")
    click(page, "Save price")

    visit(page, f"{url}/rubrics")
    fill(page, "Name", "mine")
    click(page, "Add a criterion")
    expect(page.get_by_text("the weights add up to 1.1")).to_be_visible()
    click(page, "Scale weights to 1")
    click(page, "Save as a new version")
    assert len(wait_for(lambda: workspace.rubrics.all().get("mine")).criteria) == 5

    server.delay = 0.5
    visit(page, f"{url}/run")
    choose(page, "Models", "plain")
    choose(page, "Models", "odd")
    page.get_by_text("Also have a model judge").click()
    choose(page, "Judge", "my-server:large")
    choose(page, "Rubric", "mine")
    fill(page, "Budget in dollars", "2")
    for name in ("Datasets", "New run"):
        click(page, name, "link")
    expect(
        page.get_by_text(re.compile(r"1,200 calls, 600 of them to the judge.*stops at \$2.00"))
    ).to_be_visible()
    page.get_by_role("button", name="Start the run").click()
    expect(page.get_by_text(re.compile(r"of \$2.00 used"))).to_be_visible()
    page.close()
    wait_for(lambda: workspace.runs.get("1").totals.results)

    page = browser.new_page()
    visit(page, f"{url}/compare?a=1&b=2")
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("Missing, errored or unscored")).to_be_visible()
    server.delay = 0
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text(re.compile("plain is better than odd.*over 300 cases"))).to_be_visible()
    assert len(server.seen) == 1200

    visit(page, f"{url}/rubrics?rubric=mine")
    choose(page, "Judge", "my-server:large")
    click(page, "Try on five cases")
    expect(page.get_by_text("9 of 10; passes at 6")).to_have_count(5)


def test_a_run_stopped_by_its_tokens_resumes_with_more(page, url, server, tmp_path):
    paid = {"base_url": server.url, "price": "0,1", "max_tokens": 10, "budget_tokens": 50}
    evalcore.run(numbers(tmp_path, 30), models=["compatible:m"], scorers=["numeric"], **paid)
    visit(page, f"{url}/runs?run=1")
    expect(page.get_by_text("Stopped at the budget of 50 output tokens")).to_be_visible()
    fill(page, "Output tokens from here on", "500")
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("passed 100.0% of 30 cases")).to_be_visible()
    assert len(server.seen) == 30


def test_a_connection_is_edited_and_keeps_its_key(page, url, server, workspace):
    workspace.models.connect("mine", "compatible", server.url, "sk-first-key")
    visit(page, f"{url}/models")
    for key in ("sk-second-key", ""):
        click(page, "Edit")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("API key", exact=True).and_(page.locator("input")).fill(key)
        dialog.get_by_role("button", name="Save and test").click()
        expect(dialog).to_have_count(0)
        settle(page)
    evalcore.run([{"input": "q"}], models=["mine:small"], scorers=["brevity"])
    assert server.seen[0].headers["authorization"] == "Bearer sk-second-key"


def test_twenty_pairs_by_keyboard_are_credited_to_the_right_model(page, url, workspace):
    rows = [
        {"input": f"q{n}", "expected": "1", "zebra": f"good {n}", "quokka": f"poor {n}"}
        for n in range(40)
    ]
    evalcore.run(rows, outputs=["zebra", "quokka"], scorers=["contains:good"])
    visit(page, f"{url}/review")
    page.get_by_label("Your name").fill("Ann")
    page.keyboard.press("Enter")
    keys = []
    for done in range(20):
        expect(page.get_by_text(f"{done} of 40 reviewed")).to_be_visible()
        settle(page)
        assert not re.search("zebra|quokka", page.content())
        keys.append("a" if "good" in page.locator(".st-key-Answer-A").inner_text() else "b")
        page.keyboard.press(keys[-1])
    expect(page.get_by_text("20 of 40 reviewed")).to_be_visible()
    assert set(keys) == {"a", "b"}
    page.reload()
    expect(page.get_by_text("20 of 40 reviewed")).to_be_visible()
    people = workspace.reviews.trust(*workspace.runs.all()[::-1]).people
    assert (people.wins_a, people.wins_b) == (20, 0)
    settle(page)
    click(page, "See whether the judge agrees", "link")
    expect(page.get_by_text("people preferred zebra")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("20 of 40 reviewed")).to_be_visible()
    settle(page)
    page.keyboard.press("u")
    expect(page.get_by_text("19 of 40 reviewed")).to_be_visible()


def test_a_comparison_becomes_a_gate_that_runs_here_and_in_a_shell(page, url, cli):
    evalcore.run(TICKETS, scorers=["numeric"])
    visit(page, f"{url}/compare")
    click(page, "Turn this into a release gate", "link")
    click(page, "Add the stage")
    ended = cli("gate", download(page, "Download gate.yaml"))
    assert (ended.code, "does not rule out a drop of more than 5" in ended.out) == (1, True)
    fill(
        page,
        "The gate file",
        page.get_by_label("The gate file").input_value().replace("margin: 0.05", "margin: 0.1"),
    )
    page.get_by_role("button", name="Run the gate").click()
    expect(page.get_by_text("Release checks: Passed 1 of 1 stages.")).to_be_visible()


def test_editing_a_case_makes_a_new_version(page, url, workspace):
    workspace.datasets.add(TICKETS)
    visit(page, f"{url}/datasets")
    page.get_by_text("Edit cases").click()
    settle(page)
    box = page.locator('[data-testid="stDataFrame"] canvas').first.bounding_box()
    page.mouse.dblclick(box["x"] + 300, box["y"] + 50, delay=100)
    page.locator(".gdg-input").fill("A new question")
    page.keyboard.press("Enter")
    click(page, "Save as a new version")
    expect(page.get_by_text("Version 1 with 1 case edited").first).to_be_visible()
    assert (
        workspace.datasets.cases(workspace.datasets.get("tickets@2"), 0, 1)[0].input
        == "A new question"
    )
