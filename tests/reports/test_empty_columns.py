"""Reports for reading leave out what nobody knows. Those for programs keep their columns."""

import pytest

import evalcore
from tests.support.tools import TICKETS


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_recorded_answers_have_no_column_of_cost_or_latency(form):
    report = evalcore.run(TICKETS, scorers=["numeric"])
    written = report.render(form)
    assert "characters" in written
    assert "Cost of" not in written and "latency" not in written and "unknown" not in written
    assert "result_latency_ms" in report.render("csv").partition("\n")[0]


def test_a_figure_that_one_model_lacks_is_a_dash():
    rows = [
        {"input": f"{n}?", "expected": "1", "output_a": "1", "cost_a": "0.002", "output_b": "2"}
        for n in range(10)
    ]
    lines = evalcore.run(rows).render("markdown").splitlines()
    header = next(at for at, line in enumerate(lines) if "Cost of 1,000 answers" in line)
    assert "| $2.00 |" in lines[header + 2].replace("\\", "")
    assert "| – |" in lines[header + 3]
