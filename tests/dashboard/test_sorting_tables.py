"""Tables sort figures by value, with blanks last, and a tick stays on its row."""

import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.reports.tables.sorting import sorted_indexes
from tests.support.browser import click, settle, visit
from tests.support.tools import write_csv


@pytest.mark.parametrize(
    ("ordered", "last"),
    [
        (["0.0%", "9.0%", "85.0% (mean 4.2)", "100.0%"], ["–", ""]),
        (["2", "10", "999 of 2,000", "1,200", "1,200,000"], ["No scorer", ""]),
        (["$0.00", "<$0.0001", "$0.0001", "$0.09", "$9.50", "$1,000.00"], ["unknown"]),
        (["90 ms", "850 ms", "1.2 s", "1,000.0 s"], ["–"]),
        (["−12.0 to −3.0", "−2.5 ✓", "0.0", "+0.5", "+10.0"], [" "]),
        (["-1", "1e-3", "0,125", "0.25", ".3", "1,5"], []),
        (["2025-12-31 23:59", "2026-02-01 09:00", "2026-11-01 08:00"], [""]),
        (["7b", "case 2", "Case 10", "tickets@9", "tickets@10"], [""]),
    ],
)
def test_cells_sort_by_value_with_blanks_last_in_both_directions(ordered, last):
    cells = [*last, *ordered[1::2], *ordered[::2]]
    assert [cells[at] for at in sorted_indexes(cells)] == ordered + last
    assert [cells[at] for at in sorted_indexes(cells, descending=True)] == ordered[::-1] + last


def run_models(count):
    """Model number n passes n of the cases."""
    models = [f"m{n}" for n in range(1, count + 1)]
    rows = [
        {"input": f"q{at}", "expected": "1"}
        | {model: "1" if at <= n else "2" for n, model in enumerate(models)}
        for at in range(count)
    ]
    evalcore.run(rows, outputs=models, scorers=["exact"])


def test_the_order_of_runs_is_in_the_address(app):
    run_models(11)
    evalcore.run([{"input": "q", "output": "a"}], scorers=["none"])
    app.open("runs", sort="up:Pass rate")
    rates = app.test.dataframe[0].value["Pass rate"].tolist()
    assert (rates[:2], rates[-2:]) == (["9.1%", "18.2%"], ["100.0%", "–"])
    app.open("runs", sort="up:No such column")
    assert app.test.dataframe[0].value["Run"].tolist()[:2] == ["12", "11"]


def test_a_datasets_cases_are_sorted_across_its_pages(app, workspace, tmp_path):
    rows = [[f"q{n}", n or ""] for n in range(120)]
    workspace.datasets.add(write_csv(tmp_path / "numbers.csv", ["input", "expected"], rows))
    app.open("datasets", sort="down:expected")
    assert app.test.dataframe[0].value["expected"].tolist()[:2] == ["119", "118"]
    app.query["page"] = "3"
    app.run()
    assert app.test.dataframe[0].value["expected"].tolist()[-3:] == ["2", "1", ""]


@pytest.mark.browser
def test_a_click_on_a_header_sorts_and_ticks_stay_on_their_runs(page, url):
    run_models(11)
    visit(page, f"{url}/runs")
    box = page.get_by_test_id("stDataFrame").locator("canvas").first.bounding_box()

    def press(x, row):
        page.mouse.click(box["x"] + x, box["y"] + 18 + 35 * row, delay=100)
        page.wait_for_timeout(300)  # The grid waits a moment before it reports a selection.
        settle(page)

    press(16, row=1)
    press(170, row=0)
    expect(page.get_by_test_id("glide-cell-2-1")).to_have_text("2")
    press(16, row=2)
    press(170, row=0)
    expect(page.get_by_test_id("glide-cell-2-1")).to_have_text("10")
    press(170, row=0)
    assert "sort=" not in page.url
    press(205, row=0)
    expect(page.get_by_role("menuitem", name="Autosize")).to_be_visible()
    expect(page.get_by_role("menuitem", name="Sort")).to_have_count(0)
    page.keyboard.press("Escape")
    click(page, "Compare the two")
    page.wait_for_url("**/compare?a=2&b=11*")
