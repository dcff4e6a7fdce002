"""A person's verdict on an answer does not pass to the same words under another context."""

import pytest

import evalcore
from evalcore import Workspace
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.datasets.registry import read_table
from evalcore.records.files import Upload
from tests.support.grounding import rag_file
from tests.support.voting import review_queue, store_vote

RETURNS = "We accept returns within thirty days."
CONTEXTS = {"bm25": RETURNS, "dense": "Refunds arrive after fourteen nights."}


def stored(folder, workspace):
    files = [rag_file(folder / f"{name}.csv", text, RETURNS, 3) for name, text in CONTEXTS.items()]
    report = evalcore.run(files, scorers=["none"], workspace=workspace)
    return [workspace.runs.get(run.id) for run in report.runs]


def marks_of(workspace, runs):
    marks = pair_votes(Pairing(workspace._store, *runs)).marks
    return [[vote.choice for vote in side.get("Ann", {}).values()] for side in marks]


@pytest.fixture
def marked(tmp_path, workspace):
    """The two runs, once a person has passed the answers that their context supports."""
    runs = stored(tmp_path, workspace)
    while task := review_queue(workspace, *runs, "Ann", singly=True).task:
        is_supported = RETURNS in task.question.context + task.contexts[0]
        store_vote(workspace, task.vote("pass" if is_supported else "fail"))
    return runs


def test_each_answer_gets_a_mark_of_its_own(workspace, marked):
    assert marks_of(workspace, marked) == [["pass"] * 3, ["fail"] * 3]


def test_the_marks_stay_apart_in_a_report(tmp_path, marked):
    evalcore.report("1", "2").save(tmp_path / "report.json")
    other = Workspace(tmp_path / "other")
    other.reports.import_report(tmp_path / "report.json")
    assert marks_of(other, map(other.runs.get, "12")) == [["pass"] * 3, ["fail"] * 3]


def test_the_marks_stay_apart_in_a_file_of_votes(tmp_path, workspace, marked):
    other = Workspace(tmp_path / "other")
    runs = stored(tmp_path, other)
    other.reviews.import_votes(read_table(Upload("votes.csv", workspace.reviews.export(*marked))))
    assert marks_of(other, runs) == [["pass"] * 3, ["fail"] * 3]
