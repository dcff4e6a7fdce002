"""The playground on the New run page."""

import pytest

import evalcore
from evalcore.records.files import Upload
from evalcore.records.models import Price
from tests.support.app import App
from tests.support.playground import (
    JUDGE,
    MODEL,
    PROMPTS,
    add_sums,
    answer_sum,
    ask,
    connect,
    keep,
    open_trial,
    pick_from_menu,
    prompts,
    variants,
)
from tests.support.server import error


@pytest.fixture(autouse=True)
def sums(workspace, server):
    connect(workspace, server, paid=False)
    workspace.configure(model=MODEL, judge=JUDGE)
    return add_sums(workspace)


@pytest.fixture
def other_visitor(tmp_path, monkeypatch):
    return App(tmp_path, monkeypatch)


def test_it_starts_from_the_run_form_and_asks_nothing_without_a_click(app, server):
    app.open("run")
    app.fill("Prompt template", "On {topic}: {input}")
    app.open_tab("Playground")
    assert prompts(app) == ["On {topic}: {input}"]
    assert "On topic" in app.text
    assert "Still to ask: 10 calls" in app.text
    assert "A few cases prove nothing" in app.text
    app.open_tab("Set up a run")
    assert prompts(app) == ["On {topic}: {input}"]
    assert server.seen == []


def test_variants_are_copied_moved_removed_and_brought_back(app, workspace, server):
    open_trial(app, workspace, variants()[:2])
    pick_from_menu(app, "**A**", "Copy")
    pick_from_menu(app, "**C**", "Move left")
    assert prompts(app) == [PROMPTS[0], PROMPTS[1], PROMPTS[0]]
    pick_from_menu(app, "**B**", "Remove")
    pick_from_menu(app, "Add a variant", f"Earlier 1: {PROMPTS[1]} · max tokens 20 · {MODEL}")
    assert prompts(app) == [PROMPTS[0], PROMPTS[0], PROMPTS[1]]
    assert "Everything is answered" in app.text
    pick_from_menu(app, "Add a variant", "An empty one")
    assert app.test.menu_button(key="add a variant").disabled
    assert len(server.seen) == 20


def test_columns_are_offered_without_the_expected_answer(app):
    app.open("run", tab="playground")
    (menu,) = [each for each in app.test.menu_button if each.label == "Add a variable"]
    assert [option.replace("\\", "") for option in menu.options] == ["{input}", "{topic}"]
    pick_from_menu(app, "Add a variable", "topic")
    assert prompts(app) == ["{input} {topic}"]
    assert "leaves out the question" not in app.text
    app.fill("Prompt template", " ")
    pick_from_menu(app, "Add a variable", "input")
    assert prompts(app) == ["{input}"]
    app.fill("Prompt template", "About {topic}")
    assert "This prompt leaves out the question" in app.text


@pytest.mark.parametrize(
    ("prompt", "message"),
    [("{input} {expected}", "pass by copying"), ("{inptu}", "which the dataset lacks")],
)
def test_a_faulty_variant_says_why_and_leaves_the_others_alone(app, workspace, prompt, message):
    open_trial(app, workspace, variants()[1:])
    app.fill("Prompt template", prompt)
    assert message in app.text
    assert app.text.count("10 of 10 passed") == 1
    assert prompts(app)[1] == prompt


def test_a_saved_model_is_spelled_out_and_kept_as_its_next_version(app, workspace):
    workspace.models.save("solver", MODEL, prompt=PROMPTS[0], temperature=0)
    app.open("run", tab="playground")
    app.choose("Model", "solver")
    assert prompts(app) == [PROMPTS[0]]
    app.fill("Prompt template", PROMPTS[1])
    app.click("Keep this one")
    assert "Plainly" in app.text
    app.click("Save as version 2")
    saved = workspace.models.saved()["solver"]
    assert (saved.version, saved.prompt, saved.temperature) == (2, PROMPTS[1], 0)


def test_failures_and_tags_lead_here_and_a_shortage_is_named(app, workspace):
    evalcore.run("sums", models=[MODEL], prompt=PROMPTS[0], scorers=["numeric"])
    (run,) = workspace.runs.all()
    workspace.tags.add("hard", run, ["c2", "c7"])
    app.open("runs", run=run.id, tab="cases", tag="hard")
    links = [link.proto.query_string for link in app.test.get("page_link")]
    assert sum("tab=playground" in query for query in links) == 2

    app.open("run", tab="playground", cases="failures", run=run.id, size=20, **{"from": run.id})
    assert prompts(app) == [PROMPTS[0]]
    assert "failed only 15 cases" in app.text
    ask(app)
    assert "0 of 15 passed" in app.text
    assert "numeric:" in app.text
    app.pick("cases", "tag")
    assert "is on only 2 cases, fewer than the 5" in app.text


def test_errors_are_tried_again_and_a_judge_is_added_later(app, server):
    server.answer = lambda seen: error(400, "Too rude")
    app.open("run", tab="playground", size=5)
    ask(app, until="5 errors")
    assert "Too rude" in app.text
    server.answer = answer_sum
    app.fill("Also have a model judge the answers by a rubric", True)
    ask(app)
    assert "5 of 5 passed" in app.text
    assert (len(server.calls_to("small")), len(server.calls_to("judge"))) == (10, 5)


def test_cancel_keeps_the_trial_out_of_the_lists(app, workspace, server):
    server.hold()
    app.open("run", tab="playground", size=30)
    app.click("Ask")
    app.click("Cancel")
    server.release()
    app.wait_for("It was cancelled")
    assert len(server.seen) < 30
    assert workspace.jobs.all() == workspace.runs.all() == []


def test_two_visitors_keep_their_own_wordings(app, other_visitor):
    app.open("run", tab="playground", size=7)
    app.fill("Prompt template", PROMPTS[0])
    other_visitor.open("run", **app.query)
    assert prompts(other_visitor) == [PROMPTS[0]]
    other_visitor.fill("Prompt template", PROMPTS[1])
    app.open("runs")
    app.open("run", tab="playground")
    assert prompts(app) == [PROMPTS[0]]
    assert "7 not asked" in app.text


def test_a_spent_budget_is_explained_in_the_words_of_the_page(app, workspace, server):
    workspace.models.set_price(MODEL, Price(input=1, output=2))
    app.open("run", tab="playground")
    app.fill("Budget in dollars", 0.001)
    ask(app, until="The trial did not finish")
    assert "“Budget in dollars”" in app.text
    assert "Resume" not in app.text and "resume" not in app.text
    app.fill("Budget in dollars", 5.0)
    assert "The trial did not finish" not in app.text
    assert server.seen == []


def test_a_linked_trial_is_opened_after_the_drafts_are_gone(app, workspace):
    playground = workspace.playground
    playground.ask(playground.plan("sums", variants()[1:], 6, judge=JUDGE))
    app.open("run", tab="playground", trial=playground.history("sums")[0].job.id)
    assert prompts(app) == list(PROMPTS[1:])
    assert app.text.count("6 of 6 passed") == 2
    assert "rubric: 9 of 10" in app.text


def test_adding_a_variable_to_an_empty_template_keeps_the_context(app, workspace):
    workspace.datasets.add(Upload("read.csv", b"question,context,topic\nWho?,Ann did.,crime\n"))
    app.open("run", tab="playground")
    pick_from_menu(app, "Add a variable", "topic")
    assert prompts(app) == ["{context}\n\n{input} {topic}"]
    assert "leaves out" not in app.text


def test_an_edited_copy_is_told_from_the_saved_model_and_becomes_its_version(app, workspace):
    workspace.models.save("refund", MODEL, prompt=PROMPTS[0])
    app.open("run", tab="playground")
    app.choose("Model", "refund")
    pick_from_menu(app, "Add a variant", "Saved model: refund")
    app.test.text_area[-1].set_value(PROMPTS[1])
    app.run()
    assert "B · refund (edited)" in app.text
    assert "A · refund (edited)" not in app.text
    keep(app, 1)
    app.fill("Name of the saved model", "Refund")
    app.click("Save as version 2")
    assert list(workspace.models.saved()) == ["refund"]
    assert "A · refund@1" in app.text
    assert "(edited)" not in app.text


def test_a_stop_is_no_longer_shown_once_its_cause_is_changed(app, workspace, server):
    server.answer = lambda seen: error(404, "model not found")
    workspace.models.on_offer("lab")
    workspace.configure(model="lab:smal")
    app.open("run", tab="playground")
    ask(app, until="The trial did not finish")
    app.pick("size", 20)
    assert "The trial did not finish" in app.text
    app.choose("Model", MODEL)
    assert "model not found" not in app.text
