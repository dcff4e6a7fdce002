"""The pages show the whole question: before a run, on an answer's card, and to a reviewer."""

from pathlib import Path

import evalcore

FAULTS = Path(__file__).parents[1] / "data" / "faults"


def test_a_new_run_shows_its_first_prompt(app, workspace, server):
    workspace.configure(model="compatible:m")
    dataset = workspace.datasets.add(FAULTS / "choices_not_sent.csv")
    app.open("run", dataset=dataset.ref)
    app.fill("Address of the compatible server", server.url)
    assert "A. Bat" in app.text
    app.fill("Prompt template", "Answer: {input}")
    assert "does not place the options" in app.text
    assert "--prompt" not in app.text
    assert not server.seen


def test_a_card_shows_the_lettered_options_and_the_right_one(app):
    evalcore.run(FAULTS / "answer_index.jsonl")
    app.open("runs", run=1, tab="cases")
    app.open_case()
    assert "A. Mars" in app.text
    assert "Expected: B. Jupiter" in " ".join(app.text.split())
