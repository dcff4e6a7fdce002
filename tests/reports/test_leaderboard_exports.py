"""A leaderboard by scores, on a file's own scale or by votes, from Python, a command and the page."""

import csv
import io
from datetime import datetime

import openpyxl
import pytest

import evalcore

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RIGHT = {"large": 38, "medium": 20, "small": 4}


def run_sums(tmp_path, **right):
    lines = [",".join(["input", "expected", *right])]
    for n in range(40):
        answers = [str(n + 1 if n < passes else -1) for passes in right.values()]
        lines.append(",".join([f"What is {n} + 1?", str(n + 1), *answers]))
    (tmp_path / "sums.csv").write_text("\n".join(lines))
    return evalcore.run(tmp_path / "sums.csv", outputs=list(right), scorers=["numeric"])


def rows_of(report):
    return list(csv.DictReader(io.StringIO(report.render("csv"))))


def test_the_command_ranks_the_runs_that_the_page_does(tmp_path, cli, app):
    run_sums(tmp_path, **RIGHT)
    evalcore.run("sums", outputs=["small"], scorers=["numeric"])
    evalcore.run("sums", outputs=["medium"], scorers=["exact"])
    document = cli("leaderboard", "sums", "--format", "json").json
    ranked = [(each["model"], each["run_id"], each["value"]) for each in document["standings"]]
    assert ranked == [("large", "1", 0.95), ("medium", "2", 0.5), ("small", "4", 0.1)]
    app.open("leaderboard")
    assert document["verdict"] in app.text
    assert {"Web page", "Excel", "CSV", "Markdown", "JSON"} <= set(app.buttons)


def test_excel_and_csv_hold_numbers_and_dates(tmp_path, cli):
    run_sums(tmp_path, **RIGHT)
    assert cli("leaderboard", 1, 2, 3, "--out", tmp_path / "board.xlsx").code == 0
    book = openpyxl.load_workbook(tmp_path / "board.xlsx")
    header, first, *_ = book["Standings"].values
    large = dict(zip(header, first, strict=True))
    assert (large["dataset"], large["value"], large["best_rank"]) == ("sums", 0.95, 1)
    assert large["ci_low"] < 0.95 < large["ci_high"]
    assert large["mean_latency_ms"] is None
    assert isinstance(large["date_utc"], datetime)
    assert list(book["Head to head"].values)[3] == pytest.approx(("small", -0.85, -0.4, None))
    assert [float(row["value"]) for row in rows_of(evalcore.leaderboard("sums"))] == [
        0.95,
        0.5,
        0.1,
    ]


def test_a_files_own_units_stand_beside_the_fractions():
    rows = [
        {"input": f"Question {n}", "model": model, "output": f"{model} {n}", "rating": base + n % 2}
        for model, base in (("large", 8), ("small", 3))
        for n in range(20)
    ]
    evalcore.run(rows, scale="0,10")
    report = evalcore.leaderboard("1", "2")
    large = rows_of(report)[0]
    assert (float(large["value"]), float(large["value_in_units"])) == pytest.approx((0.85, 8.5))
    assert "8.50" in report.render("html")


def test_a_ranking_by_votes_has_its_ratings(tmp_path):
    lines = ["input,model_a,model_b,output_a,output_b,winner"]
    for n in range(30):
        for a, b in (("large", "medium"), ("large", "small"), ("medium", "small")):
            lines.append(f"Question {n},{a},{b},{a} {n},{b} {n},model_{'a' if n % 10 else 'b'}")
    (tmp_path / "arena.csv").write_text("\n".join(lines))
    evalcore.run(tmp_path / "arena.csv")
    report = evalcore.leaderboard("arena")
    ratings = {row["model"]: float(row["rating"]) for row in rows_of(report)}
    assert ratings["large"] > ratings["medium"] > ratings["small"]
    grid = openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))["Head to head"]
    assert grid["C2"].value == pytest.approx(0.9)
    assert "Bradley-Terry" in report.render("markdown")


def test_a_model_that_is_not_ranked_is_named_in_the_export(tmp_path):
    run_sums(tmp_path, **RIGHT)
    evalcore.Workspace().runs.delete("3")
    evalcore.run("sums", outputs=["small"], scorers=["exact"])
    for format in ("html", "markdown", "json", "text"):
        text = evalcore.leaderboard("sums").render(format)
        assert "Leaving out 1 model" in text
        assert "as the others: small." in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["sums"], "needs finished runs of at least two models"),
        (["1"], "a dataset's name, or at least two runs"),
        (["1", "1"], "at least two runs"),
        (["sumz"], "sumz"),
        (["sums", "--out", "board.xml"], "cannot be written as JUnit"),
    ],
)
def test_what_cannot_be_ranked_gets_a_message(tmp_path, cli, arguments, message):
    run_sums(tmp_path, large=38)
    ended = cli("leaderboard", *arguments)
    assert (ended.code, message in ended.err) == (2, True), ended.err
