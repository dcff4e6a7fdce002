"""What becomes of a draft, and of the examples in a saved rubric, when their cases are deleted."""

import pytest

import evalcore
from tests.support.secrets import places_with
from tests.support.teaching import (
    GUIDELINE,
    chosen_rows,
    learning_judge,
    marked_rows,
    review,
    serve,
    without,
)

SECRET = "Zanzibar"


def taught(workspace, server, rows, **options):
    """Teach a judge on some rows, save the draft, and return it."""
    serve(server, learning_judge)
    runs = evalcore.run(rows, scorers=["none"], **options).runs
    result = evalcore.tune(*runs, judge="compatible:judge", base_url=server.url)
    return workspace.tuning.save(workspace.jobs.get(result.job_id))


@pytest.mark.parametrize("is_pairwise", [False, True])
def test_deleting_a_dataset_erases_the_examples_that_quote_it(
    workspace, server, tmp_path, is_pairwise
):
    if is_pairwise:
        saved = taught(workspace, server, chosen_rows(60, SECRET))
        evalcore.compare("1", "2", judge="compatible:judge", base_url=server.url, rubric=saved)
    else:
        saved = taught(workspace, server, marked_rows(60, SECRET), human=["grade"])
    name = workspace.runs.get("1").dataset.name
    (note,) = workspace.datasets.delete(name, dry_run=True).notes
    assert f"The rubric “{saved.name}” loses the examples that quote it" in note
    assert workspace.rubrics.get(saved.name).examples

    workspace.datasets.delete(name)
    assert workspace.rubrics.get(saved.name) == saved.replace(examples=())
    assert saved.guidelines == (GUIDELINE,)
    assert places_with(SECRET, workspace, tmp_path) == []


def test_other_runs_with_a_copy_of_the_examples_are_named(workspace, server, tmp_path):
    saved = taught(workspace, server, marked_rows(60, SECRET), human=["grade"])
    (tmp_path / "other.csv").write_text("input,output\nHello?,A polite reply\n")
    evalcore.run(tmp_path / "other.csv", judge="compatible:j", base_url=server.url, rubric=saved)
    assert not workspace.datasets.delete("other", dry_run=True).notes
    deletion = workspace.datasets.delete(workspace.runs.get("1").dataset.name)
    assert "A copy of examples that quote it stays in run #2" in deletion.notes[-1]


def test_examples_stay_and_are_named_while_another_dataset_has_their_cases(workspace, server):
    saved = taught(workspace, server, marked_rows(60), human=["grade"])
    evalcore.run(marked_rows(61), scorers=["none"], human=["grade"])
    deletion = workspace.datasets.delete(workspace.runs.get("1").dataset.ref)
    assert f"The rubric “{saved.name}” keeps examples that quote it" in deletion.notes[-1]
    assert workspace.rubrics.get(saved.name) == saved


def test_a_draft_goes_with_its_job_and_is_in_a_backup(workspace, server, tmp_path):
    serve(server, learning_judge)
    evalcore.run(marked_rows(60), scorers=["none"], human=["grade"])
    result = evalcore.tune("1", judge="compatible:judge", base_url=server.url)
    assert "backup/evalcore.duckdb" in places_with(GUIDELINE, workspace, tmp_path)
    (tmp_path / "backup.zip").unlink()
    workspace.jobs.delete(result.job_id)
    assert places_with(GUIDELINE, workspace, tmp_path) == []


def test_an_example_goes_with_the_imported_note_that_it_holds(cli, workspace, server, tmp_path):
    rows = without(chosen_rows(60), "human_choice")
    elsewhere = evalcore.Workspace(tmp_path / "elsewhere")
    for each in (workspace, elsewhere):
        evalcore.run(rows, scorers=["none"], workspace=each)
    review(elsewhere, ["1", "2"], "choose", 60)
    votes = elsewhere.reviews.export(elsewhere.runs.get("1"), elsewhere.runs.get("2"))
    (tmp_path / "votes.csv").write_bytes(votes)
    assert cli("votes", tmp_path / "votes.csv").code == 0
    assert "decided it" in cli("tune", 1, 2, *serve(server, learning_judge), "--save").out

    notes = workspace.reviews.delete("votes.csv").notes
    (name,) = (name for name in workspace.rubrics.all() if name.startswith("pairwise-"))
    assert f"“{name}” loses the examples" in notes[0]
    assert "stays in job 2" in notes[1]
    assert not workspace.rubrics.get(name).examples


def test_deleting_only_the_run_keeps_the_examples_and_says_so(workspace, server, tmp_path):
    rows = marked_rows(60)
    answers = {row["input"]: f"{row['output']} {SECRET}" for row in rows}
    serve(server, learning_judge)
    questions = [{"input": row["input"]} for row in rows]
    evalcore.run(questions, models=[lambda prompt: answers[prompt]], scorers=["none"])
    review(workspace, ["1"], "mark", 60)
    result = evalcore.tune("1", judge="compatible:judge", base_url=server.url)
    saved = workspace.tuning.save(workspace.jobs.get(result.job_id))
    assert SECRET in saved.examples[0].answer

    deletion = workspace.runs.delete("1")
    assert f"The rubric “{saved.name}” keeps examples that quote it" in " ".join(deletion.notes)
    assert workspace.rubrics.get(saved.name) == saved
    assert not workspace.jobs.all("tuning")
    workspace.rubrics.delete(saved.name)
    assert places_with(SECRET, workspace, tmp_path) == []
