"""The Datasets, Rubrics and Trust pages lose no draft, and ask before they replace anything."""

import pytest

import evalcore
from tests.support.tools import TICKETS, write_csv


def edit_table(app, edited=None, added=(), deleted=()):
    """Do what the browser does when cells are edited."""
    (editor,) = app.test.data_editor
    app.test.session_state[editor.key] = {
        "edited_rows": edited or {},
        "added_rows": list(added),
        "deleted_rows": list(deleted),
    }
    app.run()


def field(app, label):
    inputs = [*app.test.text_input, *app.test.number_input]
    return next(widget.value for widget in inputs if widget.label == label)


def test_dataset_edits_survive_paging_searching_leaving_and_a_reload(app, reloaded, workspace):
    workspace.datasets.add(TICKETS)
    app.open("datasets", edit="yes")
    edit_table(app, {1: {"reference": "one"}}, [{"id": "new", "question": "1+1"}], [0])
    app.query["page"] = "2"
    app.run()
    edit_table(app, {0: {"reference": "two"}, 50: {"reference": "2"}})
    app.fill("Search", "q200")
    assert "Cases 1 to 1 of 1 that match" in app.lines
    edit_table(app, {0: {"reference": "three"}})
    app.open("rubrics")
    app.open("datasets", edit="yes")

    app = reloaded(app, "datasets")
    assert "Not saved yet: 3 cases edited, 1 added and 1 removed." in app.lines
    assert list(app.test.data_editor[0].value.iloc[0][["id", "reference"]]) == ["Q002", "one"]
    app.click("Save as a new version")
    cases = workspace.datasets.cases(workspace.datasets.get("tickets@2"))
    expected = {case.id: case.expected for case in cases}
    assert [expected[id_] for id_ in ("Q002", "Q051", "Q200", "new")] == [
        "one",
        "two",
        "three",
        "2",
    ]
    assert "Q001" not in expected
    assert app.query == {"dataset": "tickets@2"}


def test_an_edit_that_would_undo_another_tabs_correction_asks(app, workspace):
    first = workspace.datasets.add(TICKETS)
    app.open("datasets", edit="yes")
    edit_table(app, {0: {"reference": "mine"}})
    workspace.datasets.edit(first, {0: {"reference": "theirs"}, 1: {"reference": "kept"}})
    app.click("Save as a new version")
    assert "“reference” is now “theirs”" in app.text
    assert "Not saved yet: 1 case edited" in app.text
    assert workspace.datasets.get("tickets").version == 2


@pytest.mark.parametrize(
    ("inputs", "ref"), [(["x", "y"], "data 2@1"), (["a", "b", "c"], "data@3"), (["a"], "data 2@1")]
)
def test_only_a_revised_upload_is_proposed_as_the_next_version(
    app, workspace, tmp_path, inputs, ref
):
    def file(inputs):
        return write_csv(tmp_path / "data.csv", ["input"], [[text] for text in inputs])

    workspace.datasets.add(file(["a"]))
    workspace.datasets.add(file(["a", "b"]))
    app.open("datasets")
    app.upload("A CSV, Excel, JSON or Parquet file, or several together", file(inputs))
    assert "There is already a dataset “data”, with 2 cases in version 2." in app.text
    app.click("Save dataset")
    assert workspace.datasets.all()[0].ref == ref


def test_a_saved_rubric_draft_does_not_stay_under_the_rubric_it_started_from(app):
    app.open("rubrics")
    app.fill("Name", "mine")
    app.fill("Passing score", 8.0)
    app.click("Save as a new version")
    app.open("rubrics", rubric="default")
    assert (field(app, "Name"), field(app, "Passing score")) == ("default", 6)


def test_a_rubric_draft_survives_a_reload_even_if_it_is_not_valid(app, reloaded):
    app.open("rubrics")
    app.click("Add a criterion")
    app.fill("Name of criterion 5", "tone")
    app = reloaded(app, "rubrics")
    assert field(app, "Name of criterion 5") == "tone"
    app.click("Discard the draft")
    assert "the weights add up" not in app.text
    assert "draft" not in app.query


def test_a_rubric_draft_does_not_undo_what_another_tab_saved(app, workspace, rubric):
    app.open("rubrics", rubric="mine")
    workspace.rubrics.save(rubric.replace(passing_score=7))
    app.run()
    assert field(app, "Passing score") == 7  # A form that is untouched follows the latest version.
    workspace.rubrics.save(rubric.replace(passing_score=9))
    app.fill("Description of criterion 1", "It is short.")
    app.click("Save as a new version")
    assert "Saving the draft would undo its changes. Passing score: 7 → 9." in app.text
    assert workspace.rubrics.get("mine").version == 3


@pytest.mark.parametrize("name", ["Code Review", "code-review", "mine"])
def test_a_new_rubric_asks_before_it_takes_a_name(app, workspace, rubric, name):
    before = workspace.rubrics.all()
    app.open("rubrics")
    app.fill("Name", name)
    app.click("Save as a new version")
    assert "Save as its next version" in app.buttons
    assert workspace.rubrics.all() == before


def test_an_imported_rubric_asks_before_it_takes_a_name(app, workspace, rubric, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("criteria: [{name: other, weight: 1}]")
    app.open("rubrics")
    app.upload("Import a rubric", file)
    app.click("Save the imported rubric")
    assert "There is already a rubric “mine”." in app.text
    app.fill("Name of the imported rubric", "theirs")
    app.click("Save the imported rubric")
    assert workspace.rubrics.get("mine") == rubric
    assert workspace.rubrics.get("theirs").criteria[0].name == "other"


def test_the_compared_versions_of_a_rubric_are_in_the_address(app, reloaded, workspace, rubric):
    for score in (7, 9):
        workspace.rubrics.save(rubric.replace(passing_score=score))
    app.open("rubrics", rubric="mine", tab="versions")
    app.choose("From version", "1")
    assert "Passing score: 6 → 9." in reloaded(app, "rubrics").lines


def test_a_runs_cases_are_in_the_address_and_its_failures_ask_for_a_name(app, reloaded, workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    app.open("runs", run="1,2", tab="cases", of=2)
    app.choose("Cases", "Failed")
    app = reloaded(app, "runs")
    assert f"{workspace.runs.get('2').totals.failed} cases" in app.lines
    app.fill("Name", "tickets")
    app.click("Save")
    assert "There is already a dataset “tickets”, with 200 cases." in app.text
    assert workspace.datasets.get("tickets").size == 200


def test_a_runs_unsaved_notes_and_a_rubric_draft_survive_other_pages(app, workspace):
    evalcore.run(TICKETS, outputs=["output_a"], scorers=["numeric"])
    app.open("runs", run=1, tab="settings")
    app.fill("Notes", "Check the refunds.")
    app.open("rubrics")
    app.fill("Weight of criterion 1", 0.5)
    app.open("runs", run=1, tab="settings")
    app.click("Save tags and notes")
    assert workspace.runs.get("1").notes == "Check the refunds."
    app.open("rubrics")
    assert field(app, "Weight of criterion 1") == 0.5
