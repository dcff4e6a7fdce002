"""Nothing is paid for that could not be scored, or that lacks a part of its question."""

import json

import pytest

import evalcore
from tests.support.joined_files import written

TUNING = {
    "pairs.jsonl": {"prompt": "What is 11 plus 7?", "completion": "18"},
    "alpaca.jsonl": {"instruction": "Give the number.", "input": "11 plus 7?", "output": "18"},
}
LETTERS = "Question,Left,Right,Answer\nWhat is 1 plus 1?,2,3,A\nWhat is 2 plus 2?,3,4,B\n"


@pytest.fixture
def ask(cli, server, tmp_path):
    def run(name, text, *flags):
        (file,) = written(tmp_path, {name: text})
        return cli("run", file, "--model", "compatible:m", "--base-url", server.url, *flags)

    return run


@pytest.mark.parametrize("name", TUNING)
def test_a_fine_tuning_file_needs_a_choice(ask, server, name):
    text, column = json.dumps(TUNING[name]), list(TUNING[name])[-1]
    ended = ask(name, text)
    assert all(part in ended.err for part in (f"“{column}”", "--expected", "--scorer none"))
    assert not server.calls_to("m")
    assert ask(name, text, "--scorer", "none").code == 0
    assert "passed" in ask(name, text, "--expected", column).out
    assert server.calls_to("m")


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_new_run_offers_the_choice(app, cli, tmp_path):
    evalcore.run(written(tmp_path, {"pairs.jsonl": json.dumps(TUNING["pairs.jsonl"])}))
    cli("settings", "--model", "ollama:m")
    app.open("run")
    app.choose("Models", "ollama:m")
    app.fill("Also have a model judge the answers by a rubric", False)
    assert "Nothing would score the answers" in app.text
    assert "Start the run" not in app.buttons
    app.fill("Store the answers without scores", True)
    assert "Start the run" in app.buttons


def test_letters_are_not_asked_for_without_options(ask, server):
    ended = ask("quiz.csv", LETTERS)
    assert "would be shown no options" in ended.err
    assert "--option COLUMN" in ended.err
    assert not server.calls_to("m")


@pytest.mark.parametrize(
    "flags",
    [
        ["--option", "Left", "--option", "Right"],
        ["--prompt", "{Question} {Left} or {Right}?"],
        ["--system", "Answer A if the sum is 2, and otherwise B."],
    ],
)
def test_letters_are_asked_for_once_they_have_a_meaning(ask, server, flags):
    ask("quiz.csv", LETTERS, *flags)
    assert len(server.calls_to("m")) == 2


@pytest.mark.parametrize("role", [{}, {"role": "system"}])
def test_a_system_instruction_is_sent_as_its_text(ask, server, role):
    turns = [{"role": who, "parts": [{"text": "Hi"}]} for who in ("user", "model")]
    record = {"systemInstruction": {**role, "parts": [{"text": "Be brief."}]}, "contents": turns}
    ask("gemini.jsonl", json.dumps(record))
    (call,) = server.calls_to("m")
    assert call.body["messages"][0] == {"role": "system", "content": "Be brief."}
