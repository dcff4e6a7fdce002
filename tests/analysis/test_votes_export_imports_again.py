"""The CSV of votes imports again with its raters apart, as do long files from elsewhere."""

import csv
import io

import openpyxl
import pytest

import evalcore
from evalcore.analysis.pair_votes import pair_votes
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.workspace import Workspace
from tests.analysis.test_contradicted_grading import graded, review
from tests.analysis.test_file_votes import chosen_rows, upload
from tests.analysis.test_trust_in_all_reviewers import CASES, cast, rightly, wrongly

ROWS = [{"id": f"{n:03}"} | case for n, case in enumerate(CASES[:24])]
NOTE = '=HYPERLINK("x")\nA is 4/5, “fine”'


@pytest.fixture
def runs(workspace):
    """Two runs with two reviewers' choices, marks, and a judge that also flipped and failed."""
    runs = graded(workspace, ROWS)
    cast(workspace, runs, "Ann", slice(24), rightly, note=NOTE, shown_first="b")
    cast(workspace, runs, "Bo", slice(5), wrongly, note="4/5")
    review(workspace, runs, ROWS, 12, "marks")
    judge = {"by_judge": True, "could_stop_early": True, "shown_first": "a"}
    cast(workspace, runs, "lab:j", slice(20), rightly, note="So.", reversed_note="-1", **judge)
    cast(workspace, runs, "lab:j", slice(20, 22), lambda side: "tie", flipped=True, **judge)
    cast(workspace, runs, "lab:j", slice(22, 24), lambda side: "unreadable", note="500", **judge)
    return runs


@pytest.fixture
def move(tmp_path, monkeypatch):
    """A function that makes another workspace the current one, and runs some rows in it."""

    def moved(rows=ROWS):
        monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "other"))
        other = Workspace()
        return other, graded(other, rows)

    return moved


def load(workspace, data, name="votes.csv"):
    table = workspace.datasets.read(Upload(name, data)).as_written()
    return workspace.reviews.import_votes(table)


def edited(data, change=lambda row: row, **dialect):
    rows = [
        change(row) for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    ]
    file = io.StringIO()
    writer = csv.DictWriter(file, list(rows[0]), **dialect)
    writer.writeheader()
    writer.writerows(rows)
    return file.getvalue()


def everything(workspace, runs):
    found = workspace.analysis.compare(*runs, "preference")
    votes = pair_votes(workspace.analysis.pairings.of(*runs))
    details = [
        (vote.rater, vote.choice, vote.note, vote.reversed_note, vote.shown_first, vote.flipped)
        for place in range(len(votes.pairs))
        for vote in votes.at(place)
    ]
    return found.verdict, found.raters, workspace.reviews.trust(*runs), details


@pytest.mark.parametrize("resaved", [False, True])
def test_another_workspace_gets_the_same_figures(workspace, runs, move, cli, tmp_path, resaved):
    data, before = workspace.reviews.export(*runs), everything(workspace, runs)
    assert b"'=HYPERLINK" in data and b"'4/5" in data
    if resaved:
        data = edited(data, delimiter=";").encode("cp1252")
    (tmp_path / "votes.csv").write_bytes(data)
    other, others = move()
    for _ in range(2):
        ended = cli("votes", tmp_path / "votes.csv", "--format", "json")
    assert [pair["rater"] for pair in ended.json["pairs"]] == ["Ann", "Bo", "lab:j"]
    assert everything(other, others) == before
    assert other.reviews.export(*others) == workspace.reviews.export(*runs)


def test_the_same_workspace_keeps_what_was_cast_here(workspace, runs):
    data = workspace.reviews.export(*runs)
    cast(workspace, runs, "BO", slice(5), rightly)
    before = workspace.reviews.revision()
    assert load(workspace, data).notes[0].startswith("Nothing was added or changed")
    assert workspace.reviews.revision() == before


def test_a_datasets_own_choices_are_not_stored_again(workspace):
    runs = graded(workspace, chosen_rows(), name="chosen")
    load(workspace, workspace.reviews.export(*runs))
    assert workspace.reviews.sources() == []


def without_keys(data):
    """The export as the first release wrote it."""
    kept = ("id", "model_a", "model_b", "vote", "rater", "kind")
    return edited(data, lambda row: {name: row[name].lstrip("'") for name in kept} | {"note": ""})


def test_an_export_without_keys_is_matched_by_model_and_id(workspace, runs, move):
    data = without_keys(workspace.reviews.export(*runs)).encode()
    before = workspace.analysis.compare(*runs, rater="people").preference
    other, others = move()
    assert "matched to runs by model and case id" in load(other, data).notes[0]
    after = other.analysis.compare(*others, rater="people").preference
    assert (after.ci, after.reviewers) == (before.ci, ("Ann", "Bo"))
    assert other.analysis.raters(*others)[-1] == "lab:j"


def test_an_export_without_keys_is_not_put_on_one_of_several_sets_of_answers(workspace, runs, move):
    data = without_keys(workspace.reviews.export(*runs)).encode()
    other, others = move()
    graded(other, [row | {"output_b": "ok"} for row in ROWS])
    assert "count for no run" in load(other, data).notes[0]
    assert other.analysis.raters(*others) == []


@pytest.mark.parametrize("column", ["vote", "kind", "texts", "flipped"])
def test_a_damaged_cell_is_named_and_nothing_is_stored(workspace, runs, column):
    data = edited(workspace.reviews.export(*runs), lambda row: row | {column: "what"}).encode()
    with pytest.raises(EvalcoreError, match=f"votes.csv, .* 2: “{column}”"):
        load(workspace, data)


def test_an_export_that_has_lost_a_column_is_refused(workspace, runs):
    data = workspace.reviews.export(*runs).replace(b",kind,", b",sort,", 1)
    with pytest.raises(EvalcoreError, match="has lost “kind”"):
        load(workspace, data)


def test_an_export_that_was_saved_as_a_workbook_keeps_its_notes(workspace, runs, move):
    data, before = workspace.reviews.export(*runs), everything(workspace, runs)
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")):
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row])
    book.save(file)
    other, others = move()
    load(other, file.getvalue(), "votes.xlsx")
    assert everything(other, others) == before


def test_a_long_file_keeps_raters_apart_and_their_sides_straight(workspace):
    rows = []
    for n in range(12):
        common = {"question_id": n, "model_a": "x", "model_b": "y"}
        rows.append(common | {"judge": "Ann" if n % 2 else "ANN", "winner": "model_a"})
        rows.append(
            common | {"model_a": "y", "model_b": "x", "judge": "gpt-4", "winner": "model_b"}
        )
    figures = load(workspace, upload(rows).data)
    assert [(pair.rater, pair.wins_a) for pair in figures.pairs] == [("ANN", 12), ("gpt-4", 12)]
    assert [(each.n, each.observed) for each in figures.agreement] == [(12, 1)]
    assert [vote.by_judge for vote in workspace._store.votes.of_source("votes.csv")[:2]] == [0, 1]


def test_a_crowd_is_shown_as_one_rater(workspace):
    rows = [
        {"model_a": "x", "model_b": "y", "judge": f"user_{n}", "winner": "A"} for n in range(50)
    ]
    figures = load(workspace, upload(rows).data)
    assert [(pair.rater, pair.wins_a) for pair in figures.pairs] == [("people", 50)]


@pytest.mark.parametrize("part", ["context", "options"])
def test_votes_find_cases_whose_question_has_more_parts(workspace, part):
    rows = [
        {
            "question": "Which one?",
            part: f'["Red {n}", "Blue {n}"]',
            "output_a": "A",
            "output_b": "B",
        }
        for n in range(12)
    ]
    runs = graded(workspace, rows, scorers=["none"])
    votes = [row | {"human": "B" if n < 9 else "A"} for n, row in enumerate(rows)]
    assert not load(workspace, upload(votes).data).notes
    found = workspace.analysis.compare(*runs).preference
    assert (found.wins_a, found.wins_b) == (3, 9)


@pytest.mark.parametrize(
    ("column", "name", "rater"),
    [
        ("judge", "gpt-4", "gpt-4"),
        ("judge", "acme:large", "acme:large"),
        ("Judge model", "Kestrel", "Kestrel"),
        ("judge", "expert_3", "people"),
        ("reviewer", "Claude", "people"),
    ],
)
def test_a_winner_column_is_a_judges_where_the_file_says_so(column, name, rater):
    assert evalcore.run([row | {column: name} for row in chosen_rows()]).comparison.rater == rater


def test_the_page_imports_an_export_and_offers_each_judge(app, workspace, runs, tmp_path):
    (tmp_path / "votes.csv").write_bytes(workspace.reviews.export(*runs))
    app.open("trust", tab="files")
    app.upload("A file of votes", tmp_path / "votes.csv")
    app.click("Import votes")
    assert "Nothing was added or changed" in app.text
    app.open("trust", a=1, b=2)
    assert "The judge lab:j failed on 2 pairs: 500." in app.text
    people = workspace.reviews.trust(*runs).people_verdict
    assert people in app.text
    assert "Ann and the scorers agree on 100.0% of 24 reviews" in app.text
    app.choose("Judge to check", "lab:j")
    assert app.query["judge"] == "lab:j"
    app.choose("Judge to check", "the scorers")
    assert app.query["judge"] == "the scorers"
    assert "Ann and the scorers agree on 100.0% of 24 reviews" in app.text
    app.open("compare", a=1, b=2)
    assert people in app.text
