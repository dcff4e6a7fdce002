"""A message names the control that it points to, and opens it or links to it."""

import openpyxl
import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.records.models import Price
from evalcore.scorers.registry import SCORERS
from tests.safety.items import ATTACK
from tests.support.browser import choose, click, fill, visit
from tests.support.server import chat
from tests.support.tools import TICKETS, numbers, write_csv

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"
NO_PRICE = (
    "Give its price (see “Prices” on the Models page), or a budget in output tokens "
    "(see “Budget in output tokens”)."
)


def is_open(app, label):
    """Whether the last expander whose label starts like this is open."""
    expanders = [block for block in app.test.expander if block.label.startswith(label)]
    return expanders[-1].proto.expanded


def links(app):
    return [link.proto.label for link in app.test.get("page_link")]


@pytest.fixture
def unpriced(server, workspace):
    """The connection "paid" has a key and no prices, and the month has a budget in dollars."""
    workspace.models.connect("paid", "compatible", server.url, key="secret")
    workspace.models.on_offer("paid")
    workspace.configure(monthly={"usd": 5})
    evalcore.run(TICKETS, scorers=["numeric"])


def test_a_fault_in_an_upload_points_to_its_columns(app, tmp_path):
    file = write_csv(tmp_path / "a.csv", ["id", "input", "output"], [[1, "a", "x"], [1, "b", "y"]])
    app.open("home")
    app.upload(UPLOADER, file)
    assert "or use no id column (see “Columns”)." in app.text
    app.choose("id", "Other")
    assert "2 cases" in app.text


def test_an_ambiguous_decimal_mark_opens_the_scorer(app, tmp_path):
    rows = [["a", "1,5", "1,5"], ["b", "1,234", "1"]]
    app.open("home")
    app.upload(UPLOADER, write_csv(tmp_path / "a.csv", ["input", "expected", "output"], rows))
    app.choose("Scorers", SCORERS["numeric"].title)
    assert is_open(app, "Grade them another way")
    assert "Choose the decimal mark (see “Decimal mark”)." in app.text
    assert is_open(app, SCORERS["numeric"].title)


def test_a_stored_warning_links_to_the_upload(app, workspace, tmp_path):
    (tmp_path / "a.csv").write_bytes("input,expected\ncafé,thé\n".encode("cp1252"))
    workspace.datasets.add(tmp_path / "a.csv")
    app.open("datasets")
    assert "(see “Encoding” when you add the file on the Datasets page)" in app.text
    assert "Add the file again" in links(app)


def test_new_run_opens_the_budget_in_tokens_for_an_unknown_price(unpriced, app):
    app.open("run")
    assert not is_open(app, "Advanced")
    app.choose("Models", "paid:small")
    assert NO_PRICE in app.text
    assert is_open(app, "Advanced")
    assert "Set a price" in links(app)
    app.fill("Budget in output tokens", 5000)
    assert "Start the run" in app.buttons
    app.open("models", tab="prices")
    app.choose("Model to price", "paid:small")


def test_a_scan_has_a_way_on_from_an_unknown_price(unpriced, app):
    app.open("safety")
    app.fill("Text", ATTACK)
    app.choose("Model", "paid:small")
    app.click("Scan")
    assert NO_PRICE in app.text
    assert is_open(app, "Second opinion")
    app.fill("Budget in output tokens", 5000)
    app.click("Scan")
    app.wait_for("Prompt injection detected.")


def test_a_benchmark_names_its_own_controls(unpriced, app, tmp_path):
    app.open("safety")
    app.open_tab("Benchmark a detector")
    app.upload(
        "A zip of items, or a table of texts with a label column",
        write_csv(tmp_path / "a.csv", ["one", "two", "three"], [["a", "b", "1"]]),
    )
    app.click("Run the benchmark")
    assert "(see “Text column”)" in app.text
    app.fill("Text column", "one")
    app.click("Run the benchmark")
    assert "(see “Label column”)" in app.text
    app.choose("Encoding", "cp1252")
    app.choose("A model as analyzer", "paid:small")
    app.click("Run the benchmark")
    assert NO_PRICE in app.text
    assert is_open(app, "Advanced")


def test_a_missing_address_names_its_field(app, workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    workspace.configure(judge="compatible:m")
    app.open("compare", tab="pairwise")
    assert "Give one (see “Address of the compatible server”)" in app.text


def test_a_file_that_is_not_in_its_encoding_names_the_choice(app, tmp_path):
    (tmp_path / "a.csv").write_bytes("input,output\ncafé,thé\n".encode("cp1252"))
    app.open("home")
    app.upload(UPLOADER, tmp_path / "a.csv")
    assert "choose another encoding (see “Encoding”)" in app.text
    app.choose("Encoding", "utf-8")
    assert "Choose its encoding (see “Encoding”)" in app.text


def test_a_workbook_of_several_sheets_names_the_choice(app, tmp_path):
    book = openpyxl.Workbook()
    for sheet in (book.active, book.create_sheet("Other")):
        sheet.append(["input", "output"])
        sheet.append(["a", "b"])
    book.save(tmp_path / "a.xlsx")
    app.open("home")
    app.upload(UPLOADER, tmp_path / "a.xlsx")
    assert "and not “Other” (see “Sheet”)" in app.text
    app.choose("Sheet", "Other")
    assert "Sheet “Other” of an Excel workbook." in app.text


def test_runs_that_were_scored_differently_can_be_scored_alike(app):
    evalcore.run(TICKETS, outputs=["output_a"], scorers=["numeric"])
    evalcore.run(TICKETS, outputs=["output_b"], scorers=["exact"])
    app.open("compare")
    assert "Score one again like the other (see “Score again”)" in app.text
    assert "Score again" in app.buttons


def test_a_gate_file_is_told_its_own_keys(unpriced, app):
    app.open("gates")
    app.fill("The gate file", "stages: [{name: one, dataset: tickets, model: 'paid:small'}]")
    assert "(set “budget_tokens” in the gate file)" in app.text


def test_a_file_of_votes_names_its_fields(app, tmp_path):
    app.open("trust")
    app.open_tab("Votes made elsewhere")
    app.upload("A file of votes", write_csv(tmp_path / "v.csv", ["x", "y"], [["a", "b"]]))
    app.click("Import votes")
    assert "(see “Name of model A” and “Name of model B”)" in app.text


def test_a_judge_that_was_cut_off_opens_its_cap_and_the_answer_stays_as_written(app, server):
    server.answer = lambda seen: chat('{"scores": ', finish="length")
    rows = [{"input": "Run it (--input).", "output_a": "Use it (--budget-usd)."}]
    evalcore.run(rows, judge="compatible:judge", base_url=server.url)
    app.open("runs", run=1)
    assert "was too low (see “The judge's token cap”)" in app.text
    assert is_open(app, "With new limits")
    app.open("runs", run=1, tab="cases")
    app.open_case()
    assert "was too low (see “The judge's token cap”)" in app.text
    assert {"Run it (--input).", "Use it (--budget-usd)."} <= set(app.lines)


def test_a_budget_stop_names_the_field_beside_resume(app, server, workspace, tmp_path):
    workspace.models.set_price("compatible:m", Price(input=0, output=1000))
    evalcore.run(
        numbers(tmp_path, 30),
        models=["compatible:m"],
        scorers=["numeric"],
        base_url=server.url,
        max_tokens=10,
        budget_usd=0.03,
    )
    app.open("runs", run=1)
    assert "Resume with a new budget (see “Dollars to spend from here on”)" in app.text


def test_a_link_to_a_missing_run_names_the_list(app):
    app.open("runs", run=9)
    assert "Choose one from the list (see “Runs” in the menu)." in app.text


@pytest.mark.browser
def test_an_error_opens_a_control_above_it_and_stays(unpriced, page, url):
    visit(page, f"{url}/compare?a=1&b=2&tab=pairwise")
    choose(page, "Judge", "paid:small")
    field = page.get_by_label("Budget in output tokens")
    expect(page.get_by_text("The price of")).to_be_visible()
    expect(field).to_be_visible()
    fill(page, "Token cap for the judge", "50")
    expect(field).to_be_visible()
    click(page, "Set a price", "link")
    expect(page.get_by_role("tab", name="Prices")).to_have_attribute("aria-selected", "true")
