"""The Gates page."""

import pytest

import evalcore
from tests.support.browser import click, download, visit
from tests.support.tools import TICKETS


@pytest.mark.browser
def test_a_comparison_becomes_a_gate_that_runs_in_a_shell(page, url, cli):
    evalcore.run(TICKETS, scorers=["numeric"])
    visit(page, f"{url}/compare")
    click(page, "Turn this into a release gate", "link")
    click(page, "Add the stage")
    ended = cli("gate", download(page, "Download gate.yaml"))
    assert ended.code == 1
    assert "does not rule out a drop of more than 5" in ended.out


def test_a_gate_is_edited_and_runs_on_the_page(app):
    evalcore.run(TICKETS, scorers=["numeric"])
    app.open("gates", run=2, baseline=1)
    app.click("Add the stage")
    (gate_file,) = app.test.text_area
    app.fill("The gate file", gate_file.value.replace("margin: 0.05", "margin: 0.1"))
    app.click("Run the gate")
    app.wait_for("Release checks: Passed 1 of 1 stages.")
