"""The table of cases: which rows it lists, in what order, what they hold, and its export."""

import csv
import io
import itertools

import openpyxl
import pytest

import evalcore
from evalcore import Criterion, EvalcoreError, Rubric
from tests.support.correcting import correct
from tests.support.tools import TICKETS
from tests.support.voting import open_rows, review, stored_runs

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table_of(workspace, *run_ids, **options):
    return workspace.case_table.of([str(each) for each in run_ids], **options)


def listed(workspace, table, **view):
    return [row.case.id for row in workspace.case_table.select(table, **view).rows()]


def cells(workspace, table, **view):
    rows = workspace.case_table.select(table, **view).rows()
    return {row.case.id: [(cell.outcome, cell.score) for cell in row.cells] for row in rows}


@pytest.fixture
def three_runs(workspace):
    """Eight cases with each combination of three runs' outcomes. "c101" is passed by runs 1 and 3."""
    rows = [
        {
            "id": f"c{a}{b}{c}",
            "input": f"question {a}{b}{c}",
            "expected": "1",
            "side": "left" if a else "right",
            "level": 10 if b else 9,
            "output_a": f"A says {a}",
            "output_b": f"B says {b}",
            "output_c": f"C says {c}",
        }
        for a, b, c in itertools.product((0, 1), repeat=3)
    ]
    evalcore.run(rows, scorers=["numeric", "contains:says 0"], threshold=0.5)
    evalcore.run(rows, scorers=["numeric"])


def test_the_kinds_of_a_comparison_are_those_of_its_verdict(workspace):
    evalcore.run(TICKETS, scorers=["numeric"])
    table = table_of(workspace, 1, 2, compare=True)
    select = workspace.case_table.select
    assert [len(select(table, show=kind)) for kind in ("all", "regressions", "improvements")] == [
        200,
        25,
        20,
    ]
    row = select(table, show="regressions", slices=[("category", "refunds")]).rows(0, 1)[0]
    assert row.case.metadata["category"] == "refunds"
    assert [(cell.outcome, cell.score) for cell in row.cells] == [("passed", 1), ("failed", 0)]
    assert row.cells[0].start.startswith(f"For {row.case.id} the total is")


def test_filters_combine(workspace, three_runs):
    table = table_of(workspace, 4, 5, 6)
    workspace.tags.add("Odd", table.runs[0], ["c001", "c011", "c101"])
    workspace.tags.add("odd", table.runs[2], ["c111"], on="answer")
    views = [
        ({"show": "passed"}, "c100 c101 c110 c111"),
        ({"show": "passed", "of": "6"}, "c001 c011 c101 c111"),
        ({"show": "failed", "of": "every"}, "c000"),
        ({"show": "failed", "of": "any", "slices": [("side", "left")]}, "c100 c101 c110"),
        ({"show": "different", "search": "b SAYS 1"}, "c010 c011 c110"),
        ({"outcomes": [("4", "failed"), ("6", "passed")]}, "c001 c011"),
        ({"outcomes": [("4", "failed"), ("4", "passed"), ("5", "failed")]}, "c000 c001 c100 c101"),
        ({"slices": [("side", "left"), ("side", "right"), ("level", "10")]}, "c010 c011 c110 c111"),
        ({"tags": ["ODD"], "outcomes": [("5", "passed")]}, "c011 c111"),
        ({"tags": ["odd"], "tags_on": "6"}, "c111"),
    ]
    for view, expected in views:
        assert listed(workspace, table, **view) == expected.split(), view
    assert list(table.slices)[:4] == [
        ("side", "left"),
        ("side", "right"),
        ("level", "9"),
        ("level", "10"),
    ]


def test_a_scorer_decides_the_outcomes_the_kinds_and_the_order(workspace, three_runs):
    table = table_of(workspace, 1, 2, compare=True)
    numeric, contains = table.scorers
    assert listed(workspace, table, show="regressions") == []
    assert listed(workspace, table, show="regressions", scorer=numeric) == ["c100", "c101"]
    assert listed(workspace, table, show="regressions", scorer=contains) == ["c010", "c011"]
    assert listed(workspace, table, order="worst first", scorer=contains)[:2] == ["c010", "c011"]
    assert cells(workspace, table)["c100"] == [("passed", 0.5), ("passed", 0.5)]
    assert cells(workspace, table, scorer=numeric)["c100"] == [("passed", 1), ("failed", 0)]


def test_a_criterion_has_its_own_outcome_and_its_score_out_of_ten(workspace):
    def judge(prompt):
        return f'{{"scores": {{"right": 10, "clear": {2 if "muddle" in prompt else 9}}}}}'

    criteria = [Criterion(name="right", weight=0.9), Criterion(name="clear", weight=0.1)]
    rows = [{"id": text, "input": f"q{len(text)}", "output": text} for text in ("plain", "muddle")]
    evalcore.run(rows, judge=judge, rubric=Rubric(name="two", criteria=criteria))
    table = table_of(workspace, 1)
    assert listed(workspace, table, show="failed") == []
    assert cells(workspace, table, show="failed", scorer="rubric.clear") == {
        "muddle": [("failed", 2)]
    }


def test_numbers_sort_as_numbers_and_blanks_come_last(workspace):
    in_order = ["-10", "-3.5", "2", "9.25", "9.5", "$10", "1,200", "c2", "C10", "c10b", "d", ""]
    shuffled = in_order[1::2] + in_order[::2]
    rows = [
        {"id": text or "e", "input": f"q {text}", "amount": text, "output": text}
        for text in shuffled
    ]
    evalcore.run(rows, scorers=["none"])
    table = table_of(workspace, 1)
    ids = [text or "e" for text in in_order]
    for order in ("id", "column:amount", "answer:1"):
        assert listed(workspace, table, order=order) == ids, order
    assert listed(workspace, table, order="column:amount", descending=True) == [*ids[-2::-1], "e"]
    assert listed(workspace, table, order="length:1", descending=True)[0] == "1,200"


def test_a_files_score_is_in_its_own_units(workspace):
    rows = [
        {
            "id": f"c{n}",
            "input": f"q{n}",
            "a_answer": "x",
            "b_answer": "y",
            "a_score": a,
            "b_score": b,
        }
        for n, (a, b) in enumerate([(10, 8), (9, 9), (2, 7.5)])
    ]
    evalcore.run(rows)
    table = table_of(workspace, 1, 2, compare=True)
    assert cells(workspace, table)["c2"] == [("failed", 2), ("passed", 7.5)]
    assert listed(workspace, table, order="score:1") == ["c2", "c1", "c0"]
    assert listed(workspace, table, show="regressions") == ["c0"]


def test_repeats_and_errors(workspace):
    answers = {"mixed": iter(["1", "2", "1"]), "sure": itertools.repeat("1")}

    def model(prompt):
        return next(answers[prompt])

    rows = [{"id": name, "input": name, "expected": "1"} for name in ("sure", "mixed", "broken")]
    evalcore.run(rows, models=[model], scorers=["exact"], repeats=3)
    table = table_of(workspace, 1)
    selection = workspace.case_table.select(table, order="outcome:1")
    broken, mixed, sure = (row.cells[0] for row in selection.rows())
    assert (broken.outcome, broken.score, broken.is_error) == ("error", None, True)
    assert "KeyError" in broken.start
    assert (mixed.outcome, mixed.start) == ("2 passed, 1 failed", "2")
    assert mixed.score == pytest.approx(2 / 3)
    assert sure.outcome == "passed"
    assert listed(workspace, table, show="failed") == ["mixed"]
    assert listed(workspace, table, order="score:1") == ["mixed", "sure", "broken"]
    exported = read_csv(workspace.case_table.export(selection))[1]
    assert sorted(exported[f"{table.names[0]}: answer {n}"] for n in (1, 2, 3)) == ["1", "1", "2"]


def test_runs_on_other_versions_and_on_a_sample(workspace):
    rows = [{"id": f"c{n}", "input": f"q{n}", "expected": n, "output": n} for n in range(6)]
    evalcore.run(rows, scorers=["numeric"])
    changed = [{**row, "output": f"Now {row['output']}"} for row in rows[:0:-1]]
    evalcore.run([*changed, {**rows[0], "id": "new", "input": "new"}], scorers=["numeric"])
    rubric = Rubric(name="right", criteria=[Criterion(name="right", weight=1)])
    evalcore.run(
        "dataset@1", judge=lambda _: '{"scores": {"right": 9}}', rubric=rubric, judge_sample=2
    )
    table = table_of(workspace, 1, 2, 3)
    selection = workspace.case_table.select(table)
    found = selection.rows()
    assert [row.cells[1].start for row in found] == ["", *(f"Now {n}" for n in range(1, 6))]
    assert found[0].cells[1].outcome == "not in its version"
    assert sorted(row.cells[2].outcome for row in found) == ["not run"] * 4 + ["passed"] * 2
    assert table.unshared == [0, 1, 0]
    assert listed(workspace, table, search="now 4") == ["c4"]
    assert listed(workspace, table, order="answer:2", descending=True)[::5] == ["c5", "c0"]
    assert selection.open("c1").results[1][0].answer.output == "Now 1"
    assert selection.open("c0").results[1] == []
    assert len(listed(workspace, table_of(workspace, 3))) == 2


def test_on_preference_each_row_says_who_won(workspace):
    runs = stored_runs(workspace, open_rows())
    before = workspace.case_table.of(runs, compare=True)
    assert {row.preferred for row in workspace.case_table.select(before).rows()} == {""}
    review(workspace, *runs, "Ann", 6)
    table = workspace.case_table.of(runs, compare=True)
    rows = workspace.case_table.select(table, order="best first").rows()
    assert [row.preferred for row in rows] == ["B"] * 5 + ["A"] + [""] * 34
    assert rows[0].cells[0].outcome == "answered"
    exported = read_csv(workspace.case_table.export(workspace.case_table.select(table)))
    assert {row["result_preferred"] for row in exported} == {"new", "old", ""}


def test_a_corrected_case_is_marked_and_keeps_its_place_when_it_leaves_the_list(
    workspace, three_runs
):
    assert len(listed(workspace, table_of(workspace, 4), show="failed")) == 4
    correct(workspace, "4", "c010", passed=True, reason="It is right.", author="Ann")
    table = table_of(workspace, 4)
    for scorer in (None, "numeric"):
        (row,) = workspace.case_table.select(table, show="corrected", scorer=scorer).rows()
        assert (row.case.id, row.cells[0].outcome, row.cells[0].corrected) == (
            "c010",
            "passed",
            True,
        )
    failed = workspace.case_table.select(table, show="failed")
    assert failed.locate("c010") == (2, False)
    assert failed.id_at(2) == "c011"


def test_tagged_cases_sort_by_their_first_tag(workspace, three_runs):
    table = table_of(workspace, 4)
    workspace.tags.add("step 10", table.runs[0], ["c001", "c111"])
    workspace.tags.add("step 9", table.runs[0], ["c111"])
    assert listed(workspace, table, order="tags")[:3] == ["c111", "c001", "c000"]


def test_a_trait_filters_and_sorts_by_any_runs_answers_or_by_one(workspace):
    rows = [
        {"id": f"c{n}", "input": f"q{n}", "output_a": a, "output_b": b}
        for n, (a, b) in enumerate([("No.", "No."), ("No.", "**Yes**."), ("**Yes**.", "No.")])
    ]
    evalcore.run(rows, scorers=["none"])
    table = table_of(workspace, 1, 2, compare=True)
    assert "trait:bold-text" in workspace.case_table.traits(table)
    assert listed(workspace, table, finding="trait:bold-text") == ["c1", "c2"]
    assert listed(workspace, table, finding="trait:bold-text", finding_of="2") == ["c1"]
    assert listed(workspace, table, order="finding:trait:bold-text") == ["c1", "c2", "c0"]


def test_a_renamed_model_keeps_its_answers_under_its_new_name(workspace, three_runs):
    listed(workspace, table_of(workspace, 4, 5, compare=True))
    workspace.runs.rename("4", "Old")
    workspace.datasets.rename_model("dataset", "output_b", "New")
    table = table_of(workspace, 4, 5, compare=True)
    assert table.names == ["Old", "New"]
    (row,) = workspace.case_table.select(table).rows(0, 1)
    assert [cell.start for cell in row.cells] == ["A says 0", "B says 0"]


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


def test_an_export_holds_exactly_the_listed_rows_in_order_and_whole(workspace):
    rows = [
        {"id": n, "input": f"q{n}", "expected": 1, "output_a": f"=long {'x ' * 500}{n % 2}"}
        for n in range(120)
    ]
    evalcore.run(rows, scorers=["numeric"])
    table = table_of(workspace, 1)
    workspace.tags.add("odd", table.runs[0], "118")
    workspace.tags.add_note("Look again.", table.runs[0], "118", on="answer")
    selection = workspace.case_table.select(table, show="failed", order="id", descending=True)
    ids = [str(n) for n in range(118, -1, -2)]

    exported = read_csv(workspace.case_table.export(selection, "csv"))
    assert [row["id"] for row in exported] == ids
    first = exported[0]
    assert first["output_a: answer"] == "'" + rows[118]["output_a"]
    assert (first["output_a: outcome"], first["output_a: score"]) == ("failed", "0.0")
    assert (first["result_case_tags"], first["result_notes"]) == ("odd", "output_a: Look again.")

    sheet = openpyxl.load_workbook(
        io.BytesIO(workspace.case_table.export(selection, "xlsx"))
    ).active
    header, *body = sheet.rows
    assert [row[0].value for row in body] == ids
    answer = body[0][[cell.value for cell in header].index("output_a: answer")]
    assert (answer.value, answer.data_type) == (rows[118]["output_a"], "s")


def test_an_export_reads_back_as_cases_and_answers_and_no_outcome_is_a_slice(workspace, tmp_path):
    evalcore.run(TICKETS, scorers=["numeric"])
    selection = workspace.case_table.select(table_of(workspace, 1, 2, compare=True))
    path = tmp_path / "again.csv"
    path.write_bytes(workspace.case_table.export(selection))
    runs = [workspace.runs.get(run.id) for run in evalcore.run(path, scorers=["numeric"]).runs]
    assert [run.totals.passed for run in runs] == [169, 164]
    assert runs[0].dataset.metadata == ("category",)


@pytest.mark.parametrize(
    "view",
    [
        {"show": "regressions"},
        {"scorer": "nothing"},
        {"order": "score:9"},
        {"outcomes": [("1", "won")]},
        {"slices": [("side", "nothing")]},
    ],
)
def test_a_view_that_names_something_unknown_is_refused(workspace, view):
    evalcore.run([{"input": "q", "expected": "1", "output": "1"}])
    with pytest.raises(EvalcoreError, match=r"has no|No case has"):
        workspace.case_table.select(table_of(workspace, 1), **view)
