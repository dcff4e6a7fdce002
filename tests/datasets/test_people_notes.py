"""A file's column of comments comes with people's grades, and is never shown to their judge."""

import pytest

import evalcore
from evalcore import Criterion, EvalcoreError, Rubric
from evalcore.analysis.labels.gathering import gather_labels

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def labels_of(workspace, rows, basis="marks", **options):
    report = evalcore.run(rows, workspace=workspace, **options)
    return gather_labels(workspace._store, [workspace.runs.get(x.id) for x in report.runs], basis)


def graded(column):
    return [
        {"question": f"q{n}", "response": f"r{n}", "human_grade": ("fail", "pass")[n % 2]}
        | {column: f"Remark number {n}." if n else ""}
        for n in range(6)
    ]


@pytest.mark.parametrize(
    "column",
    ["notes", "Comment", "human_notes", "Reviewer comments", "fail_reason", "Dana's feedback"],
)
def test_a_column_of_remarks_gives_each_label_its_note(workspace, column):
    notes = {label.positions[0]: label.notes for label in labels_of(workspace, graded(column))}
    assert notes == {0: ()} | {n: (f"Remark number {n}.",) for n in range(1, 6)}


@pytest.mark.parametrize("column", ["reasoning", "gpt_comment", "customer_feedback", "topic"])
def test_other_texts_are_not_peoples_notes(workspace, column):
    assert {label.notes for label in labels_of(workspace, graded(column))} == {()}


def test_each_model_keeps_its_own_notes(workspace):
    rows = [
        {"question": f"q{n}"}
        | {
            f"{model}_{part}": text
            for model in ("old", "new")
            for part, text in (
                ("answer", f"{model} says {n}"),
                ("human_grade", ("fail", "pass")[n % 2]),
                ("notes", f"About the {model} one."),
            )
        }
        for n in range(6)
    ]
    notes = {(label.run_ids, label.notes) for label in labels_of(workspace, rows)}
    assert notes == {(("1",), ("About the old one.",)), (("2",), ("About the new one.",))}


def test_a_choice_has_its_note(workspace):
    rows = [
        {"question": f"q{n}", "output_a": f"a{n}", "output_b": f"b{n}", "human_choice": "AB"[n % 2]}
        | {"comment": "It is shorter."}
        for n in range(6)
    ]
    assert {label.notes for label in labels_of(workspace, rows, "choices")} == {("It is shorter.",)}


def test_a_rubric_that_reads_the_notes_is_neither_tried_nor_tuned(workspace):
    labels_of(workspace, graded("human_notes"))
    criterion = Criterion(name="good", weight=1, description="It fits {human_notes}.")
    rubric = Rubric(name="peeking", criteria=[criterion])

    def judge(prompt):
        raise AssertionError("The judge is not asked.")

    with pytest.raises(EvalcoreError, match="would prove nothing"):
        evalcore.tune("1", judge=judge, rubric=rubric, workspace=workspace)
    with pytest.raises(EvalcoreError, match="would prove nothing"):
        workspace.rubric_trials.plan(rubric, "ollama:j")
