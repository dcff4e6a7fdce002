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
SAMPLE_VALUES = {"number": 8, "integer": 8, "boolean": False, "array": []}


def sample_of(schema):
    """A value that fits a JSON Schema."""
    if "properties" in schema:
        return {name: sample_of(part) for name, part in schema["properties"].items()}
    if "enum" in schema:
        return schema["enum"][0]
    return SAMPLE_VALUES.get(schema["type"], "So.")


@pytest.fixture(autouse=True)
def provider(server, tmp_path, monkeypatch):
    """OpenAI's variables lead to the test's server, which fills in any schema that it is sent."""

    def answer(seen):
        if response_format := seen.body.get("response_format"):
            return json.dumps(sample_of(response_format["json_schema"]["schema"]))
        return "The total refund in days is 19."

    server.answer = answer
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OPENAI_API_KEY", "sk-only-for-tests")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("script", sorted(path.name for path in (ROOT / "examples").glob("*.py")))
def test_an_example_runs(script, monkeypatch, capsys):
    def exit_without_error(code):
        assert not code, f"exit {code}"

    monkeypatch.setattr(sys, "argv", [script, "openai:gpt-6-luna"])
    monkeypatch.setattr(sys, "exit", exit_without_error)
    runpy.run_path(f"examples/{script}", run_name="__main__")
    printed = capsys.readouterr().out
    assert printed.strip() and "unscored " not in printed


def check_console_block(cli, text):
    """Run each command, and see that it succeeds and prints the lines that follow it."""
    for step in text.replace("\\\n", " ").split("$ evalcore ")[1:]:
        command, *expected_lines = step.strip().splitlines()
        ended = cli(*shlex.split(command, comments=True))
        assert ended.code == 0, (command, ended.out, ended.err)
        assert all(line in ended.out for line in expected_lines if line != "…"), ended.out


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_on_a_page_run(page, cli, tmp_path):
    """A page's blocks run in order: Python, files to save, and commands with what they print."""
    namespace = {}
    for kind, text in BLOCK.findall(page.read_text("utf-8")):
        if kind == "python":
            exec(compile(text, page.name, "exec"), namespace)
        elif kind == "console":
            check_console_block(cli, text)
        else:
            (tmp_path / kind.removeprefix("yaml title=")).write_text(text, "utf-8")


def anchors_of(page):
    """The anchors that GitHub gives a page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []


def test_repeating_a_demo_question_earns_nothing():
    cases = build(read_table(ROOT / "data" / "demo" / "trivia" / "answers.csv")).cases
    assert len(cases) == 200
    for case in cases:
        for answer in case.answers:
            assert not holds(plain(case.input), plain(answer), as_whole_words=True), case.id
