"""A new kind of job needs only its class and a line in the registry.

The class here is the example in the docstring of `evalcore.jobs.kind`.
"""

import textwrap

import pytest

from evalcore.jobs import kind
from evalcore.workspace import job_kinds
from tests.support.server import error
from tests.support.tools import numbers


@pytest.fixture
def example(monkeypatch):
    """The names that the example defines, with its kind registered."""
    lines = [line for line in kind.__doc__.splitlines() if line.startswith("    ") or not line]
    names = {}
    exec(textwrap.dedent("\n".join(lines)), names)
    monkeypatch.setattr(job_kinds, "JOB_KINDS", [*job_kinds.JOB_KINDS, names["TitleJob"]])
    return names


def test_it_is_listed_accounted_and_resumed_like_any_other(
    example, workspace, server, tmp_path, cli
):
    server.answer = lambda seen: error(400) if "say 2" in seen.prompt else seen.prompt.upper()
    workspace.datasets.add(numbers(tmp_path, 4))
    calls = {"base_url": server.url, "price": "0,1000", "judge_max_tokens": 5}
    job = workspace.jobs.create(
        "titles", "Titles", {"dataset": "numbers"}, models=["compatible:m"], **calls
    )
    (job,) = workspace.jobs.execute(job)
    assert (job.status, job.done, job.total) == ("incomplete", 3, 4)
    assert "3 of 4" in cli("jobs").out

    server.answer = lambda seen: seen.prompt.upper()
    ended = cli("jobs", job.id, "--resume")
    assert (ended.code, len(server.seen), "Cost: $0.02." in ended.out) == (0, 5, True)
    titles = workspace._store.documents.collection("title", example["Title"]).all()
    assert [title.text for title in titles.values()] == [f"A TITLE FOR: SAY {n}" for n in range(4)]
