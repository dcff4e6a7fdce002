"""The playground in Chromium: what is paid for, and typing while answers arrive."""

import re

from playwright.sync_api import expect

from evalcore.records.models import Price
from tests.support.browser import choose, click, settle, visit
from tests.support.playground import MODEL, PROMPTS, add_sums, connect


def prompt_box(page, index):
    return page.get_by_role("textbox", name="Prompt template").nth(index)


def write_prompt(page, index, text):
    prompt_box(page, index).fill(text)
    prompt_box(page, index).blur()
    settle(page)


def add_variant(page):
    click(page, "Add a variant")
    click(page, "An empty one", role="menuitem")


def ask_button(page):
    return page.get_by_role("button", name=re.compile(r"\bAsk$"))


def test_three_wordings_are_paid_for_once(page, url, workspace, server, home):
    connect(workspace, server)
    add_sums(workspace)
    workspace.models.set_price(MODEL, Price(input=1, output=2))
    visit(page, f"{url}/run")
    click(page, "Playground", role="tab")
    choose(page, "Model", MODEL)
    for _ in PROMPTS[1:]:
        add_variant(page)
    for index, prompt in enumerate(PROMPTS):
        write_prompt(page, index, prompt)
    expect(page.get_by_text("Still to ask: 30 calls")).to_be_visible()
    assert server.seen == []

    server.hold()
    ask_button(page).dblclick()
    expect(page.get_by_text("10 on the way")).to_have_count(3)
    prompt_box(page, 2).fill("")
    prompt_box(page, 2).press_sequentially("Kindly: ")
    server.release()
    expect(page.get_by_text("Everything is answered")).to_be_visible()
    expect(page.get_by_text("10 of 10 passed")).to_have_count(2)
    assert len(server.seen) == 30

    # The typing goes on where it was, and the click that ends it asks the new wording.
    page.keyboard.type("{input}")
    expect(prompt_box(page, 2)).to_have_value("Kindly: {input}")
    ask_button(page).click()
    expect(page.get_by_text("have made 40 calls")).to_be_visible()
    assert len(server.seen) == 40
    assert all(seen.prompt.startswith("Kindly") for seen in server.seen[30:])
    assert workspace.runs.all() == []

    page.reload()
    expect(page.get_by_text("10 of 10 passed")).to_have_count(2)
    click(page, "Runs", role="link")
    page.go_back()
    expect(prompt_box(page, 2)).to_have_value("Kindly: {input}")
    settle(page)

    for path in home.glob("cache.sqlite*"):
        path.unlink()
    click(page, "Run all cases")
    expect(page.get_by_text("90 calls; the playground has already made 30")).to_be_visible()
    page.get_by_role("button", name="Start the run").dblclick()
    expect(page.get_by_role("button", name="Run again")).to_be_visible()
    assert [run.totals.results for run in workspace.runs.all()] == [30, 30, 30]
    assert len(server.seen) == 40 + 60
