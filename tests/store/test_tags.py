"""Tags and notes stay with their case and their answer, and with nothing else."""

from concurrent.futures import ThreadPoolExecutor

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.files import Upload
from evalcore.records.tags import TagCount
from tests.support.tagging import ROWS, placed, run_dataset, run_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def runs(workspace):
    return run_file(workspace)


def test_tags_are_counted_by_model_and_find_their_cases(workspace, runs):
    a, b = runs
    tags = workspace.tags
    tags.add("Off topic", a, ["c1", "c2"], on="answer")
    tags.add(" off  TOPIC", b, "c2", on="answer")
    tags.add("offtopic", a, "c4")
    assert tags.add("OFF TOPIC", a, ["c1"], on="answer") == 0
    assert tags.counts(runs) == [TagCount("Off topic", 3, 1, {a.id: 2, b.id: 1})]
    assert tags.positions(runs, "off topic") == [0, 1, 3]
    assert tags.positions(runs, "off topic", only=b.id) == [1]
    assert tags.positions(runs, "off topic", only="case") == [3]
    assert workspace.runs.get(a.id).tags == ()
    assert tags.counts([]) == tags.find([]) == tags.positions([], "off topic") == []

    before = tags.revision()
    assert tags.remove("off topic", a, ["c1", "c2", "c4"], on="answer") == 2
    assert tags.counts(runs) == [TagCount("Off topic", 2, 1, {a.id: 0, b.id: 1})]
    assert tags.revision() != before


def test_they_follow_into_a_version_with_a_fixed_answer_but_not_to_another_text(workspace, runs):
    a, b = runs
    workspace.tags.add("wrong key", a, "c2")
    workspace.tags.add("terse", a, "c2", on="answer")
    workspace.tags.add_note("Spelled out.", b, "c2", on="answer")
    edits = {1: {"expected": "4", "output_b": "4.0"}}
    later = run_dataset(workspace, workspace.datasets.edit(a.dataset, edits, removed=[0]))
    assert placed(workspace, later) == [("wrong key", "c2", None), ("terse", "c2", "output_a")]
    assert workspace.tags.positions(later, "terse") == [0]
    assert workspace.tags.positions([a, later[0]], "terse", only=later[0].id) == [1]
    assert [count.cases for count in workspace.tags.counts([a, later[0]])] == [1, 1]


def test_they_follow_when_a_file_without_ids_has_its_expected_answer_fixed(workspace):
    a, _ = run_file(workspace, ids=False)
    workspace.tags.add("wrong key", a, workspace.tags.case_ids(a, [1]))
    later, _ = run_file(workspace, [row.replace(",5,", ",4,") for row in ROWS], ids=False)
    assert workspace.tags.positions([later], "wrong key") == [1]
    assert workspace.tags.remove("wrong key", later, workspace.tags.case_ids(later, [1])) == 1


def test_they_stay_off_other_datasets_other_questions_and_copies_of_a_question(workspace):
    twin = "c5,What is 1 + 1?,2,sums,2,3"
    runs = run_file(workspace, [*ROWS, twin])
    workspace.tags.add("easy", runs[0], ["c1", "c2"])
    assert workspace.tags.positions(runs, "easy") == [0, 1]
    assert placed(workspace, run_file(workspace, name="other")) == []
    assert placed(workspace, run_file(workspace, [twin, "c2,What is 7 + 7?,14,sums,4,4"])) == []


def test_a_tag_on_a_text_counts_for_each_model_that_gave_it(workspace, runs):
    workspace.tags.add("no working", runs[0], "c3", on="answer")
    assert [model for _, _, model in placed(workspace, runs)] == ["output_a", "output_b"]


def test_a_tag_on_an_error_or_a_repeat_is_on_that_attempt_alone(workspace):
    text = "id,input,expected,model,output,error\n" + "\n".join(
        ["c1,Q?,1,x,,timeout", "c1,Q?,1,y,,timeout", "c2,R?,1,x,1,", "c2,R?,1,x,2,", "c2,R?,1,y,3,"]
    )
    x, y = run_dataset(workspace, workspace.datasets.add(Upload("long.csv", text.encode())))
    workspace.tags.add("slow", x, "c1", on="answer")
    workspace.tags.add("odd", x, "c2", on="answer", repeat=1)
    found = [(each.text, each.run_id, each.repeat) for each in workspace.tags.find([x, y])]
    assert found == [("slow", x.id, 0), ("odd", x.id, 1)]
    with pytest.raises(EvalcoreError, match="no such answer"):
        workspace.tags.add("odd", y, "c2", on="answer", repeat=1)


def test_notes_are_edited_and_removed_without_undoing_another_persons_edit(workspace, runs):
    tags = workspace.tags
    note_id = tags.add_note("First.", runs[0], "c1")
    assert tags.add_note(" First.\n", runs[1], "c1") == note_id
    tags.edit_note(note_id, "Theirs.", was="First.")
    with pytest.raises(NameTakenError, match="Theirs"):
        tags.edit_note(note_id, "Mine.", was="First.")
    with pytest.raises(NameTakenError):
        tags.remove_note(note_id, was="First.")
    assert placed(workspace, runs) == [("Theirs.", "c1", None)]
    tags.remove_note(note_id)
    assert tags.notes(runs) == []


def test_people_who_tag_at_once_lose_nothing(workspace, runs):
    def tag(number):
        tags = evalcore.Workspace().tags
        tags.add(f"tag {number}", runs[0], "c1")
        tags.add("shared", runs[0], "c1")
        tags.add_note(f"note {number}", runs[0], "c1")

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(tag, range(3)))
    assert len(placed(workspace, runs)) == 7


def test_bad_input_and_the_limits_are_refused_with_the_cause(workspace, runs, monkeypatch):
    tags, run = workspace.tags, runs[0]
    monkeypatch.setattr("evalcore.workspace.tags.MAX_TAGS_IN_DATASET", 1)
    monkeypatch.setattr("evalcore.workspace.tags.MAX_NOTES_ON_ONE", 1)
    tags.add("it's; $key", run, "c1")
    tags.add_note("One.", run, "c1")
    for attempt, cause in [
        (lambda: tags.add(" \u200b", run, "c1"), "needs a name"),
        (lambda: tags.add("x" * 61, run, "c1"), "at most 60"),
        (lambda: tags.add("a\x1bb", run, "c1"), "control characters"),
        (lambda: tags.add("it's; $key", run, ["c2", "c9"]), "no case with the id “c9”"),
        (lambda: tags.add("second", run, "c1"), "at most 1 different"),
        (lambda: tags.add("x", run, "c1", on="model"), "not on “model”"),
        (lambda: tags.add_note("x" * 5001, run, "c1"), "at most 5,000"),
        (lambda: tags.add_note("Two.", run, "c1"), "which is the limit"),
        (lambda: tags.edit_note("gone", "Text."), "no such note"),
    ]:
        with pytest.raises(EvalcoreError, match=cause):
            attempt()
    assert placed(workspace, runs) == [("it's; $key", "c1", None), ("One.", "c1", None)]


def test_renaming_keeps_them(workspace, runs):
    workspace.tags.add("hard", runs[0], "c4")
    workspace.tags.add("slip", runs[0], "c4", on="answer")
    workspace.datasets.rename("quiz", "exam")
    workspace.datasets.rename_model("exam", "output_a", "small")
    later = run_dataset(workspace, workspace.datasets.get("exam"))
    assert placed(workspace, later) == [("hard", "c4", None), ("slip", "c4", "small")]
    assert placed(workspace, run_file(workspace)) == []


def holds(home, text):
    return any(text.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_a_deletion_counts_and_erases_what_nothing_else_owns(workspace, runs):
    def model(prompt):
        return "Seven"

    report = evalcore.run("quiz", models=[model], scorers=["numeric"], workspace=workspace)
    called = workspace.runs.get(report.runs[0].id)
    workspace.tags.add_note("Zanzibar", called, "c1", on="answer")
    workspace.tags.add("slip", runs[0], "c4", on="answer")
    workspace.tags.add_note("Quixote", called, "c1")
    assert holds(workspace.home, "Zanzibar")

    preview = workspace.runs.delete(called.id, runs[0].id, dry_run=True)
    assert (preview.tags, preview.case_notes) == (0, 1)
    workspace.runs.delete(called.id, runs[0].id)
    assert not holds(workspace.home, "Zanzibar")

    later = run_dataset(workspace, workspace.datasets.edit(runs[0].dataset, {}, removed=[0]))
    assert "1 note on cases or answers" in workspace.datasets.delete("quiz@1").summary
    assert not holds(workspace.home, "Quixote")
    assert placed(workspace, later) == [("slip", "c4", "output_a")]
    assert "1 tag" in workspace.datasets.delete("quiz").summary
    assert workspace.tags.names() == []


def test_a_tags_cases_become_a_dataset_that_runs_at_once(workspace):
    text = "id,input,expected,tags,__expected,output,score\n" + "\n".join(
        f"c{n},Say {n},{n},{'ab'[n % 2]},contains:{n},{n},{n}" for n in range(1, 11)
    )
    origin = workspace.datasets.add(Upload("rated.csv", text.encode()))
    runs = run_dataset(workspace, origin)
    workspace.tags.add("low", runs[0], "c1")
    workspace.tags.add("low", runs[0], "c2", on="answer")
    saved = workspace.tags.save_as_dataset(runs, "LOW", "low ones")
    assert workspace.datasets.cases(saved) == workspace.datasets.cases(origin, limit=2)
    assert (saved.scores, saved.groups) == (origin.scores, ("tags",))
    assert origin.scores["score"].high == 10
    assert run_dataset(workspace, saved)[0].totals.passed == 2
    assert workspace.tags.save_as_dataset(runs, "low", "low ones") == saved
    with pytest.raises(NameTakenError):
        workspace.tags.save_as_dataset(runs, "low", "rated")
    with pytest.raises(EvalcoreError, match="No case"):
        workspace.tags.save_as_dataset(runs, "high", "high ones")
