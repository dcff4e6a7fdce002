"""Votes travel in the JSON report, and give the same figures in another workspace."""

import json
from contextlib import closing
from dataclasses import replace

import jsonschema
import pytest

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.records.files import Upload
from evalcore.records.votes import VoteColumns
from evalcore.reports.documents import json_schema
from tests.support.server import Server
from tests.support.voting import (
    as_file,
    judge,
    mark,
    open_rows,
    review,
    review_queue,
    store_vote,
    stored_runs,
)


@pytest.fixture
def other(tmp_path):
    return Workspace(tmp_path / "other")


def figures(workspace, a, b):
    """All that the pages show of two runs' votes, without the ids of the runs."""
    shown = [workspace.reviews.trust(a, b), workspace.reviews.session([a, b], "Ann").certainty()]
    for rater in [None, *workspace.analysis.raters(a, b)]:
        comparison = workspace.analysis.compare(a, b, "preference", rater=rater)
        shown.append(comparison.model_dump(exclude={"a": {"id"}, "b": {"id"}}))
    return shown


def assert_same_after_import(workspace, other, a, b):
    imported = other.reports.import_report(as_file(workspace, a, b))
    assert figures(other, *imported) == figures(workspace, a, b)
    return imported


def test_people_and_two_judges_give_the_same_figures(workspace, other, server):
    a, b = stored_runs(workspace, open_rows())
    judge(workspace, server, b, a, "zeta")
    judge(workspace, server, a, b, "alpha", prefers="old")
    review(workspace, a, b, "Ann", 25, note="Clearer.")
    review(workspace, b, a, "Bo", 12, prefers="old")
    mark(workspace, a, "ANN", 1)

    imported = assert_same_after_import(workspace, other, a, b)
    assert "zeta" in other.analysis.compare(*imported).preference.assisting_judge
    assert imported.text == "Imported 2 runs and 118 votes."
    here, there = review_queue(workspace, a, b, "Ann"), review_queue(other, *imported, "Ann")
    assert (there.done, there.task.answers) == (25, here.task.answers)

    report = json.loads(as_file(workspace, a, b).data)
    jsonschema.validate(report, json_schema())
    assert json.loads(as_file(other, *imported).data)["votes"] == report["votes"]
    assert report["reviewers"] == [
        {"name": "Ann", "choices": 25, "marks": 1},
        {"name": "Bo", "choices": 12, "marks": 0},
    ]
    (agreement,) = report["agreement"]
    assert agreement["between_people"][0]["observed"] == 0
    by_zeta = next(vote for vote in report["votes"] if vote["case_id"] == "c1")
    assert (by_zeta["model_b"], by_zeta["choice"], by_zeta["shown_first"]) == ("new", "b", "b")
    assert other.analysis.usage(imported)[0].input_tokens == report["usage"]["input_tokens"] > 0


def test_judges_keep_their_criteria_and_stay_apart_from_namesakes(workspace, other, server):
    a, b = stored_runs(workspace, open_rows(6))
    theirs = other.reports.import_report(as_file(workspace, a, b))
    criteria = "Prefer the answer that a tired reader would understand at once."
    judge(workspace, server, a, b, "wise", criteria=criteria)
    with closing(Server()) as elsewhere:
        judge(other, elsewhere, *theirs, "wise", prefers="old", criteria=criteria)

    for _ in range(2):
        other.reports.import_report(as_file(workspace, a, b))
        workspace.reports.import_report(as_file(other, *theirs))
    for each, runs, wins in ((workspace, (a, b), [5, 0]), (other, theirs, [0, 5])):
        comparison = each.analysis.compare(*runs)
        assert [result.wins_b for result in comparison.raters] == wins
        assert each.reports.of_runs([run.id for run in runs]).render().count(criteria) == 2


def test_votes_against_other_runs_stay_behind(workspace, other):
    models = ("old", "new", "secret")
    a, b, c = stored_runs(workspace, open_rows(12, models), models)
    review(workspace, a, b, "Ann", 4)
    review(workspace, a, c, "Cy", 5, note="Hush.")
    mark(workspace, c, "Cy", 2)
    mark(workspace, a, "Ann", 1)

    pair = as_file(workspace, a, b).data
    assert (len(json.loads(pair)["votes"]), b"Hush" in pair, b'"Cy"' in pair) == (5, False, False)
    assert [vote["choice"] for vote in json.loads(as_file(workspace, a).data)["votes"]] == ["pass"]

    x, y, z = other.reports.import_report(as_file(workspace, a, b, c))
    assert figures(other, x, y) == figures(workspace, a, b)
    assert figures(other, x, z) == figures(workspace, a, c)


@pytest.mark.filterwarnings("ignore:Same input")
def test_runs_on_two_versions_with_copies_of_a_case(workspace, other):
    rows = open_rows(20)
    rows.append(rows[1] | {"id": "copy"})
    (a,) = stored_runs(workspace, rows, ["old"])
    (b,) = stored_runs(workspace, rows[:0:-1], ["new"])
    review(workspace, a, b, "Ann", 15)
    assert_same_after_import(workspace, other, b, a)


def test_runs_with_repeats(workspace, other, server):
    server.answer = lambda seen: f"{seen.model} says {seen.prompt}"
    models = ["compatible:old", "compatible:new"]
    report = evalcore.run(
        [{"input": f"Question {n}"} for n in range(20)],
        models=models,
        base_url=server.url,
        scorers=["none"],
        repeats=2,
    )
    a, b = (workspace.runs.get(run.id) for run in report.runs)
    review(workspace, a, b, "Ann", 11)
    assert_same_after_import(workspace, other, a, b)


def test_a_gates_report_has_the_votes_against_its_baseline(workspace, other, server, tmp_path):
    a, b = stored_runs(workspace, open_rows(12))
    judge(workspace, server, a, b, "wise")
    stage = {"name": "poems", "dataset": "dataset", "output": "new", "rater": "compatible:wise"}
    outcome = evalcore.gate({"stages": [stage | {"baseline": a.id}]})
    report = evalcore.report(outcome)
    assert report.render("html").count("wise read new first.") == 12
    report.save(tmp_path / "gate.json")
    new, old = other.reports.import_report(tmp_path / "gate.json")
    assert figures(other, old, new) == figures(workspace, a, b)
    assert other.gates.outcomes()[0].stages[0].rival_run_id == old.id

    # As the next baseline, the report stands for its stage's run.
    stage |= {"name": "renamed", "baseline": str(tmp_path / "gate.json")}
    assert evalcore.gate({"stages": [stage]}).stages[0].rival_run_id == outcome.stages[0].run_id


def test_runs_that_stopped_early_and_a_judge_that_did(workspace, other, server):
    server.answer = lambda seen: f"{seen.model} says {seen.prompt.split()[-1]}"
    rows = [{"input": f"Question {n}"} for n in range(150)]
    options = {"base_url": server.url, "scorers": ["regex:^new"], "stop_early": True}
    report = evalcore.run(rows, models=["compatible:old", "compatible:new"], **options)
    a, b = (workspace.runs.get(run.id) for run in report.runs)
    assert a.totals.results < 150
    judge(workspace, server, a, b, "wise", stop_early=True)
    review(workspace, a, b, "Ann", 5)
    assert_same_after_import(workspace, other, a, b)


def test_a_files_own_choices_count_once(workspace, other):
    rows = [row | {"human_choice": "old" if n % 4 else "new"} for n, row in enumerate(open_rows())]
    a, b = stored_runs(workspace, rows)
    review(workspace, a, b, "Ann", 3)
    imported = assert_same_after_import(workspace, other, a, b)
    assert (imported.new_votes, other.reviews.revision()[0]) == (43, 3)


def test_choices_and_grades_that_were_added_in_a_later_version(workspace, other):
    models = ("old", "new", "secret")
    a, b, _ = stored_runs(workspace, open_rows(30, models), models)
    added = [
        row
        | {"human_choice": ["old", "new", "new", "tie", "secret"][n % 5]}
        | {
            "old_human_grade": ["pass", "fail"][n % 2],
            "new_human_grade": "pass",
            "secret_human_grade": "fail",
        }
        for n, row in enumerate(open_rows(32, models))
    ]
    file = Upload("dataset.json", json.dumps(added).encode())
    humans = ["human_choice", *(f"{model}_human_grade" for model in models)]
    workspace.datasets.add(file, outputs=list(models), humans=humans, replace=True)
    assert workspace.analysis.compare(a, b).preference.pairs == 18
    imported = assert_same_after_import(workspace, other, a, b)
    assert b"secret says" not in as_file(workspace, a, b).data
    assert imported.votes == 18 + 60
    versions = len(other.datasets.all())
    other.reports.import_report(as_file(workspace, a, b))
    assert len(other.datasets.all()) == versions


def test_a_choice_among_three_is_not_read_as_one_between_two(workspace, other):
    models = ("old", "new", "secret")
    choices = ["old", "new", "new", "tie", "secret"]
    rows = [row | {"human_choice": choices[n % 5]} for n, row in enumerate(open_rows(20, models))]
    a, b, _ = stored_runs(workspace, rows, models)
    assert_same_after_import(workspace, other, a, b)


@pytest.mark.reference
@pytest.mark.filterwarnings("ignore")
def test_a_files_leaderboard_is_the_same(workspace, other, reference):
    report = evalcore.run(reference / "pandalm" / "pandalm_pairs.csv", scorers=["none"])
    runs = [workspace.runs.get(run.id) for run in report.runs]
    imported = other.reports.import_report(as_file(workspace, *runs))
    assert other.analysis.leaderboard(imported) == workspace.analysis.leaderboard(runs)


def vote_file(workspace, rows):
    data = json.dumps([row | {"vote": "B"} for row in rows]).encode()
    table = workspace.datasets.read(Upload("votes.json", data))
    workspace.reviews.import_votes(table, VoteColumns(output_a="old", output_b="new"))


def test_votes_from_a_file_stay_apart_from_another_file_of_that_name(workspace, other):
    a, b = stored_runs(workspace, open_rows())
    vote_file(workspace, open_rows())
    vote_file(other, open_rows(45)[40:])
    (source,) = other.reviews.sources()
    assert_same_after_import(workspace, other, a, b)
    assert other.reports.import_report(as_file(workspace, a, b)).new_votes == 0
    wins = [other.reviews.figures(name).pairs[0] for name in other.reviews.sources()]
    assert other.reviews.sources() == [source, f"{source} (from a report)"]
    assert [pair.wins_a + pair.wins_b for pair in wins] == [5, 40]


def test_two_colleagues_merge_their_reviews(workspace, other):
    a, b = stored_runs(workspace, open_rows())
    first_task = review_queue(workspace, a, b, "Ann").task
    store_vote(workspace, first_task.vote("tie"))
    early = as_file(workspace, a, b)
    theirs = other.reports.import_report(early)
    review(other, *theirs, "Bo", 7)
    store_vote(workspace, first_task.vote("a"))
    review(workspace, a, b, "Ann", 10)

    merged = workspace.reports.import_report(as_file(other, *theirs))
    assert ([run.id for run in merged], merged.votes, merged.new_votes) == ([a.id, b.id], 8, 7)
    assert other.reports.import_report(as_file(workspace, a, b)).new_votes == 11
    assert other.reports.import_report(early).text.endswith("1 vote, and none is new.")
    for each, runs in ((workspace, (a, b)), (other, theirs)):
        by_ann = each.analysis.compare(*runs, rater="Ann").preference
        assert (by_ann.pairs, by_ann.ties) == (11, 0)
    assert other.analysis.compare(*theirs).ci == workspace.analysis.compare(a, b).ci


def test_a_later_failure_never_replaces_a_good_vote(workspace, other):
    a, b = stored_runs(workspace, open_rows(3))
    theirs = other.reports.import_report(as_file(workspace, a, b))
    good = replace(review_queue(workspace, a, b, "J").task.vote("a"), by_judge=True)
    store_vote(workspace, good)
    store_vote(other, replace(good, choice="unreadable", note="Timed out."))
    assert workspace.reports.import_report(as_file(other, *theirs)).new_votes == 0
    assert assert_same_after_import(workspace, other, a, b).new_votes == 1


def test_damaged_votes_store_nothing(workspace, other):
    a, b = stored_runs(workspace, open_rows(3))
    review(workspace, a, b, "Ann", 2)
    report = json.loads(as_file(workspace, a, b).data)
    for damage, message in [
        ({"choice": "best"}, "votes.2.choice"),
        ({"choice": "pass"}, "cannot be “pass”"),
        ({"run_b": None}, "must be “pass”"),
        ({"run_b": a.id}, "two different runs"),
        ({"run_b": "9"}, "vote 2 is on run “9”"),
        ({"case_id": "c9"}, "vote 2 is on case “c9”"),
        ({"rater": " "}, "votes.2.rater"),
        ({"cast_at": "soon"}, "votes.2.cast_at"),
        ({"row": 2**40}, "votes.2.row"),
    ]:
        damaged = report | {"votes": [report["votes"][0], report["votes"][1] | damage]}
        with pytest.raises(EvalcoreError, match=message):
            other.reports.import_report(Upload("r.json", json.dumps(damaged).encode()))
    assert (other.runs.all(), other.datasets.all(), other.reviews.revision()[0]) == ([], [], 0)


def test_the_command_counts_the_votes_and_they_go_with_their_dataset(
    workspace, other, cli, tmp_path
):
    a, b = stored_runs(other, open_rows(5))
    review(other, a, b, "Ann", 4)
    (tmp_path / "r.json").write_bytes(as_file(other, a, b).data)
    assert cli("import", tmp_path / "r.json", "--format", "json").json["new_votes"] == 4
    assert workspace.datasets.delete("dataset").votes == 4
    assert workspace.reviews.revision()[0] == 0
