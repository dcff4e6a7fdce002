"""Tagging cases and writing notes from the table of cases."""

import pytest
from playwright.sync_api import expect

from evalcore.records.files import Upload
from tests.support.browser import click, visit, wait_in_browser
from tests.support.tagging import placed, run_file


@pytest.fixture
def runs(workspace):
    return run_file(workspace)


def open_table(app, **query):
    app.open("compare", a=1, b=2, tab="cases", **query)


def with_tags_section(app):
    """AppTest forgets that an expander is open, so it is told before each run."""
    run = app.run

    def run_with_it_open():
        app.test.session_state["case-tags"] = True
        run()

    app.run = run_with_it_open


def set_tags(app, label, names):
    (box,) = [each for each in app.test.multiselect if each.label.replace("\\", "") == label]
    box.set_value(names)
    app.run()


def test_tags_go_on_the_case_or_one_answer_and_leave_other_peoples_alone(app, workspace, runs):
    open_table(app, case="c1")
    set_tags(app, "Tags on the case", ["Vague"])
    set_tags(app, "Tags on the answer of output_b", ["off by one", "VAGUE"])
    workspace.tags.add("theirs", runs[0], "c1")
    set_tags(app, "Tags on the case", [])
    assert placed(workspace, runs) == [
        ("off by one", "c1", "output_b"),
        ("Vague", "c1", "output_b"),
        ("theirs", "c1", None),
    ]
    set_tags(app, "Tags on the case", ["theirs", "x" * 61])
    assert "at most 60 characters" in app.text
    open_table(app, case="c3")
    set_tags(app, "Tags on the identical answer of output_a and output_b", ["terse"])
    assert workspace.tags.positions(runs, "terse", only="2") == [2]


def test_a_note_is_edited_in_place_and_kept_beside_a_rival_edit(app, workspace, runs):
    open_table(app, case="c1")
    app.fill("Note 1 on the case", "Too")
    app.fill("Note 1 on the case", "Too easy.")
    (note,) = workspace.tags.notes(runs)
    workspace.tags.edit_note(note.key, "Theirs.")
    app.fill("Note 1 on the case", "Too easy. Drop it.")
    app.click("Next")
    assert [note.text for note in workspace.tags.notes(runs)] == ["Theirs.", "Too easy. Drop it."]
    app.click("Previous")
    app.fill("Note 1 on the case", "")
    assert placed(workspace, runs) == [("Too easy. Drop it.", "c1", None)]


def test_a_new_note_that_starts_as_another_does_not_take_it_over(app, workspace, runs):
    workspace.tags.add_note("Wrong", runs[0], "c1")
    open_table(app, case="c1")
    app.click("Add another note")
    app.fill("Note 2 on the case", "Wrong")
    app.fill("Note 2 on the case", "Wrong date")
    assert [note.text for note in workspace.tags.notes(runs)] == ["Wrong", "Wrong date"]


def test_listed_cases_are_tagged_counted_opened_and_saved(app, workspace, runs):
    workspace.tags.add("slip", runs[0], "c4", on="answer")
    with_tags_section(app)
    open_table(app, search="+")
    app.choose("Tag to add or remove", "slip")
    app.choose("On", "The answers of B: output_b")
    app.click("Add to all")
    assert "Added “slip” to 2 answers." in app.text
    assert "prove nothing" in app.text
    app.click(":primary[2 cases]")
    assert app.case_ids == ["c1", "c2"]
    app.click(":primary[3 cases]")
    assert app.case_ids == ["c1", "c2", "c4"]

    app.click("Save the dataset")
    assert workspace.datasets.get("quiz slip").size == 3
    app.click("Remove from all")
    assert placed(workspace, runs) == [("slip", "c4", "output_a")]
    app.click("Save the dataset")
    assert "There is already a dataset “quiz slip”" in app.text


@pytest.mark.parametrize("file_format", ["csv", "xlsx"])
def test_the_tables_export_holds_tags_that_do_not_come_back_as_a_slice(
    workspace, runs, file_format
):
    workspace.tags.add("vague", runs[0], ["c1", "c2"])
    workspace.tags.add("slip", runs[0], ["c1", "c4"], on="answer")
    workspace.tags.add_note("Check.", runs[0], "c1")
    tables = workspace.case_table
    file = Upload(f"back.{file_format}", tables.export(tables.select(tables.of(runs)), file_format))
    assert "result_tags" in workspace.datasets.read(file).columns
    back = workspace.datasets.add(file)
    assert not [name for name in back.column_names if "tags" in name or "notes" in name]


@pytest.mark.browser
def test_a_typed_note_survives_a_reload_and_the_next_case(page, url, workspace, runs):
    visit(page, f"{url}/compare?a=1&b=2&tab=cases&case=c1")
    box = page.get_by_label("Note 1 on the case")
    box.press_sequentially("Just typed")
    wait_in_browser(page, lambda: placed(workspace, runs) == [("Just typed", "c1", None)])
    visit(page, page.url)
    expect(box).to_have_value("Just typed")
    box.fill("Changed")
    click(page, "Next")
    expect(box).to_have_value("")
    assert placed(workspace, runs) == [("Changed", "c1", None)]
