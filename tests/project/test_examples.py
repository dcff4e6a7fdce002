"""The examples, and those in the docs, run as written."""

import json
import re
import runpy
import shlex
import shutil
import sys

import pytest

from evalcore.datasets import build, read_table
from evalcore.scorers.parsing.normalization import plain
from evalcore.scorers.parsing.words import holds
from tests.support.tools import ROOT

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(python|console|yaml title=\S+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


@pytest.fixture(autouse=True)
def provider(server, tmp_path, monkeypatch):
    """OpenAI's variables lead to the test's server, which fills in any schema that it is sent."""

    def fill(schema):
        if "properties" in schema:
            return {name: fill(part) for name, part in schema["properties"].items()}
        return schema.get(
            "enum",
            [{"number": 8, "integer": 8, "boolean": False, "array": []}.get(schema["type"], "So.")],
        )[0]

    def answer(seen):
        form = seen.body.get("response_format")
        return (
            json.dumps(fill(form["json_schema"]["schema"]))
            if form
            else "The total refund in days is 19."
        )

    server.answer = answer
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-tests")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("script", sorted(path.name for path in (ROOT / "examples").glob("*.py")))
def test_an_example_runs(script, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [script, "openai:gpt-6-luna"])
    monkeypatch.setattr(sys, "exit", lambda code: code and pytest.fail(f"exit {code}"))
    runpy.run_path(f"examples/{script}", run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.strip() and "unscored " not in printed


@pytest.mark.parametrize(
    "page", [p for p in PAGES if BLOCK.search(p.read_text("utf-8"))], ids=lambda page: page.name
)
def test_the_examples_on_a_page_run(page, cli, tmp_path):
    """A page's blocks run in order: Python, files to save, and commands with what they print."""
    names = {}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif kind != "console":
            (tmp_path / kind.partition("=")[2]).write_text(text, "utf-8")
        for step in text.replace("\\\n", " ").split("$ evalcore ")[1:] if kind == "console" else ():
            command, *shown = step.strip().splitlines()
            ended = cli(*shlex.split(command, comments=True))
            assert ended.code == 0, (command, ended.out, ended.err)
            assert all(line in ended.out for line in shown if line != "…"), ended.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_repeating_a_demo_question_earns_nothing():
    cases = build(read_table(ROOT / "data" / "demo" / "answers.csv")).cases
    assert len(cases) == 200
    assert not [
        c.id
        for c in cases
        for a in c.answers
        if holds(plain(c.input), plain(a), as_whole_words=True)
    ]
