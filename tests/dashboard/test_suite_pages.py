"""A suite on the Leaderboard page: its table, its rounds, and running it."""

import html
import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from evalcore.records.models import Price
from evalcore.records.suites import Suite
from tests.support.browser import click, settle, visit
from tests.support.server import Server, error
from tests.support.tools import wait_for, write_csv

DATASETS = ("billing", "refunds", "shipping", "sums")
MODELS = ("lab:large", "lab:medium", "lab:small")
CASES = 40


@pytest.fixture
def misses(server, workspace, tmp_path):
    """Four datasets and a server. It gives how many cases each model gets wrong on each."""
    for name in DATASETS:
        rows = [(f"{name} {number}", number) for number in range(CASES)]
        workspace.datasets.add(write_csv(tmp_path / f"{name}.csv", ["input", "expected"], rows))
    wrong = {"large": 2, "medium": 3, "small": 20}
    wrong = {(model, name): count for model, count in wrong.items() for name in DATASETS}

    def answer(seen):
        name, number = seen.prompt.split()
        return "-1" if int(number) < wrong[seen.model, name] else number

    server.answer = answer
    workspace.models.connect("lab", "compatible", server.url)
    return wrong


def save(workspace, models=MODELS[::2], datasets=DATASETS[:2], **options):
    entries = [{"dataset": name, "scorers": ["numeric"]} for name in datasets]
    suite = Suite.model_validate(
        {"title": "Weekly", "models": models, "datasets": entries, **options}
    )
    return workspace.suites.save(suite)


def run(workspace):
    return workspace.suites.run(workspace.suites.plan(workspace.suites.get("Weekly")))


def links(app, style):
    """The words, the page and the parameters of each link of one style in the table."""
    markup = "".join(card.value for card in app.cards)
    found = []
    for href, words in re.findall(rf'<a class="{style}[^"]*" href="([^"]*)"[^>]*>([^<]*)', markup):
        address = urlsplit(html.unescape(href))
        query = {name: ",".join(values) for name, values in parse_qs(address.query).items()}
        found.append((words, address.path, query))
    return found


def test_the_answer_comes_first_and_follows_the_margin(app, workspace, misses, reloaded):
    save(workspace)
    run(workspace)
    app.open("leaderboard")
    assert app.test.info[0].value.replace("\\", "").count("Use lab")
    assert "it is the only model shown to be within 5 points of the best" in app.text
    assert "lab:large 95.0% ★ best" in app.text
    app.fill("Margin in points", 70.0)
    assert app.query["margin"] == "70"
    assert "within 70 points of the best" in reloaded(app, "leaderboard").text
    app.open("leaderboard", suite="Weekly", margin="nan")
    assert "must be a number from 0 to 100" in app.text


def test_links_lead_to_runs_comparisons_and_each_datasets_leaderboard(app, workspace, misses):
    save(workspace)
    first = run(workspace)
    misses["large", "refunds"] = 30
    second = run(workspace)
    billing, refunds = (column.runs for column in second.columns)
    app.open("leaderboard", suite="Weekly")
    before = first.columns[1].runs["lab:large"]
    change = {"a": before, "b": refunds["lab:large"], "metric": "pass_rate"}
    assert links(app, "change") == [("▼ 70.0 points worse", "compare", change)]
    assert ("95.0%", "runs", {"run": billing["lab:large"]}) in links(app, "value")
    with_best = {"a": billing["lab:large"], "b": billing["lab:small"], "metric": "pass_rate"}
    assert ("vs best", "compare", with_best) in links(app, "versus")

    _, page, query = links(app, "dataset")[0]
    app.open(page, **query)
    assert "lab:large" in app.test.info[0].value.replace("\\", "").replace("\u2060", "")
    assert "Run the suite" not in app.buttons

    app.open("leaderboard", suite="Weekly")
    app.pick("round", first.id)
    assert not links(app, "change")
    app.click("Show the latest")
    assert len(links(app, "change")) == 1


def test_the_table_follows_a_deleted_run_and_says_why_a_cell_is_empty(app, workspace, misses):
    save(workspace)
    only = run(workspace)
    app.open("leaderboard")
    workspace.runs.delete(only.columns[0].runs["lab:small"])
    app.run()
    assert "lab:small Its run was deleted" in app.text
    assert "Lacks billing" in app.text


def test_a_files_score_is_in_its_own_units_and_names_stay_text(app, workspace, tmp_path):
    name = "<img src=x> **b**"
    rows = [
        (f"question {n}", model, "words", score - n % 2)
        for n in range(20)
        for model, score in ((name, 9), ("other", 4))
    ]
    path = write_csv(tmp_path / "rated.csv", ["input", "model", "output", "score"], rows)
    workspace.datasets.add(path, scale=(1, 10))
    suite = {"title": "Weekly", "datasets": [{"dataset": "rated", "name": "<b>rated</b>"}]}
    workspace.suites.save(Suite.model_validate(suite))
    run(workspace)
    app.open("leaderboard")
    assert "<b>rated</b> mean score out of 10" in app.text
    assert f"{name} 8.50 ★ best" in app.text
    assert "<img" not in "".join(card.value for card in app.cards)


def test_the_last_table_is_within_reach_while_a_round_runs(app, workspace, server, misses):
    save(workspace)
    first = run(workspace)
    server.hold()
    app.open("leaderboard")
    app.click("Run the suite")
    app.wait_for("This round is still running.")
    assert "lab:large Running" in app.text
    assert "Cancel" in app.buttons
    app.click(next(label for label in app.buttons if label.startswith("Show the table of")))
    assert app.query["round"] == first.id
    assert "lab:large 95.0%" in app.text
    assert "Cancel" in app.buttons
    server.release()
    wait_for(lambda: not workspace.jobs.live())
    app.click("Show the latest")
    assert "No clear change since the last time" in app.text


def test_a_failed_round_says_why_and_can_be_resumed(app, workspace, server, misses):
    save(workspace)
    run(workspace)
    answer = server.answer
    server.answer = lambda seen: error(404, "gone") if seen.model == "small" else answer(seen)
    run(workspace)
    app.open("leaderboard")
    assert "lab:large 95.0%" in app.text
    assert any(label.startswith("Show the table of") for label in app.buttons)
    server.answer = answer
    app.click("Resume")
    app.wait_for("No clear change since the last time, in 4 results.")


def test_nothing_is_paid_for_before_the_estimate_is_confirmed(app, workspace, server, misses):
    for model in MODELS:
        workspace.models.set_price(model, Price(input=1, output=2))
    save(workspace, budget_usd=3)
    app.open("leaderboard")
    app.click("Run the suite")
    assert "160 calls. About $" in app.text
    assert "the suite stops at $3" in app.text
    assert not workspace.suites.rounds()
    app.click("Start")
    app.wait_for("lab:large 95.0%")
    assert len(server.seen) == 160


def test_a_server_that_is_down_starts_no_round(app, workspace, misses):
    closed = Server()
    closed.close()
    save(workspace, models=["compatible:large"], base_url=closed.url)
    app.open("leaderboard")
    app.click("Run the suite")
    assert app.test.error
    assert not workspace.suites.rounds()
    app.run()
    assert not app.test.error


@pytest.mark.browser
def test_of_three_models_on_four_datasets_only_the_worse_cell_is_marked(
    page, url, workspace, misses
):
    save(workspace, MODELS, DATASETS)
    first = run(workspace)
    misses["medium", "refunds"] = 20
    misses["large", "sums"] += 1  # This is within chance.
    visit(page, f"{url}/leaderboard")
    page.get_by_role("button", name="Run the suite").dblclick(delay=30)
    expect(page.get_by_text("Of 12 results, 1 changed since the last time.")).to_be_visible()
    settle(page)
    second, _ = workspace.suites.rounds()

    table = page.get_by_role("region", name="Models against datasets")
    assert table.evaluate("box => box.scrollWidth <= box.clientWidth")
    marks = table.get_by_role("link", name=re.compile("[▲▼]"))
    expect(marks).to_have_text(["▼ 42.5 points worse"])
    marks.click()
    expect(page.get_by_role("heading", name="Compare")).to_be_visible()
    query = parse_qs(urlsplit(page.url).query)
    before, now = (each.columns[1].runs["lab:medium"] for each in (first, second))
    assert (query["a"], query["b"]) == ([before], [now])
    expect(page.get_by_test_id("stAlert").first).to_contain_text("42.5 points")
    page.go_back()
    expect(marks).to_have_count(1)
    click(page, "refunds", role="link")
    expect(page.get_by_role("link", name="Compare the top two")).to_be_visible()
