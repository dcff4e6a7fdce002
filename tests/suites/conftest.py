"""Fixtures for the tests of suites."""

import pytest


@pytest.fixture
def table(cli):
    """Runs `evalcore suite`, which must succeed, and gives its table as JSON."""

    def run(*arguments):
        ended = cli("suite", *arguments, "--format", "json")
        assert ended.code == 0, ended.err
        return ended.json

    return run
