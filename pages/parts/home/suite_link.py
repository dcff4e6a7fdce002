"""The Home page's link to the latest suite, or to making one of the runs that are there."""

from collections.abc import Sequence

from evalcore.records.runs import Run
from evalcore.records.text import quoted
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.suites import from_runs


def offer(runs: Sequence[Run]) -> None:
    """Draw the link, if there is a suite or several models have been run on several datasets."""
    if titles := workspace().suites.titles():
        link("leaderboard", f"Open the suite {quoted(titles[0])}", suite=titles[0])
    elif proposal := from_runs.propose(runs):
        link("leaderboard", f"Make a suite of {proposal.size}", view="suites", edit="new")
