"""Accuracy on each field of JSON answers."""

import json

import pytest

import evalcore
from evalcore.analysis import json_fields
from evalcore.analysis.json_fields import field_cases
from evalcore.records.errors import EvalcoreError
from tests.support.invoices import invoice_runs
from tests.support.voting import stored_runs


def runs_of(workspace, cases, **options):
    """Store two runs of cases that are each an expected answer, and the two models' answers."""
    rows = [
        {"input": f"Document {n}", "expected": json.dumps(expected), "old": old, "new": new}
        for n, (expected, old, new) in enumerate(cases)
    ]
    return stored_runs(workspace, rows, **{"scorers": ["answer"]} | options)


@pytest.mark.parametrize("scorer", ["answer", "json_match", "exact"])
def test_fields_show_what_no_clear_difference_hides(workspace, scorer):
    result = workspace.analysis.compare(*invoice_runs(workspace, scorer))
    figures = {field.name: (field.a, field.b, field.flagged) for field in result.fields}
    assert figures == {
        "date": (0.5, 1, True),
        "total": (1, 0.5, True),
        "customer.city": (1, 1, False),
        "items": (1, 1, False),
    }
    assert result.verdict.startswith("No clear difference")
    assert result.verdict.endswith(
        "; field by field, old is better on “total” (100.0% right against 50.0%), and new is "
        "better on “date” (100.0% right against 50.0%)."
    )


def test_a_field_opens_the_cases_in_which_it_is_wrong(workspace):
    a, b = invoice_runs(workspace)
    found = field_cases(workspace.analysis.pairings.of(a, b), "field:date")
    assert list(found.positions) == list(range(0, 40, 2))
    answer = '{"date": "5 \\"May\\"", "total": 3}'
    assert [answer[start:end] for start, end in found.spans(answer)] == ['"date": "5 \\"May\\""']
    assert not len(field_cases(workspace.analysis.pairings.of(b, b), "field:date").positions)
    with pytest.raises(EvalcoreError, match="no field “vat”"):
        field_cases(workspace.analysis.pairings.of(a, b), "field:vat")


@pytest.mark.parametrize(
    ("answer", "wrong"),
    [
        ('{"tags": ["x", "y"], "to": {"city": "ROME"}, "n": 1.0, "extra": 5}', ""),
        ('Sure:\n```json\n{"n": 1, "to": {"city": "Rome"}, "tags": ["x", "y"]}\n```\nDone.', ""),
        ('<think>{"n": 1}</think>{"n": 2, "to": {"city": "Rome"}, "tags": ["x", "y"]}', "n"),
        ('{"n": true, "to": "Rome", "tags": ["x", "y", "z"]}', "n to.city tags"),
        ('{"n": 1, "tags": ["y", "x"]}', "to.city tags"),
        ('{"n": 1, "to": {"ci', "n to.city tags"),
    ],
)
def test_fields_are_compared_as_the_scorer_compares_them(workspace, answer, wrong):
    expected = {"n": 1, "to": {"city": "Rome"}, "tags": ["x", "y"]}
    a, _ = runs_of(workspace, [(expected, answer, "{}")], scorers=["json_match"])
    fields = workspace.analysis.fields(a).fields
    assert [field.name for field in fields if not field.accuracy] == wrong.split()
    [result] = workspace.analysis.pairings.of(a, a).store.results.at(a, [0])[0]
    assert sum(field.accuracy for field in fields) / 3 == pytest.approx(result.score)


@pytest.mark.parametrize("note", ["He said “hi”", "x^2 = \\frac{1}{2}", "Answer: 5"])
@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```"])
def test_the_default_scorer_reads_any_expected_object_as_json(workspace, note, form):
    right = json.dumps({"answer": 1, "note": note}, ensure_ascii=False)
    wrong = json.dumps({"note": note, "answer": 2})
    row = {"input": "Read it.", "expected": form.format(right), "old": right, "new": wrong}
    result = workspace.analysis.compare(*stored_runs(workspace, [row], scorers=["answer"]))
    assert (result.a.value, result.b.value) == (1, 0)
    assert [(field.a, field.b) for field in result.fields] == [(1, 0), (1, 1)]


def test_the_scorers_way_of_extracting_is_followed(workspace):
    answer = 'Result: {"a": 1, "b": 0}\nI was shown {"a": 0, "b": 2}'
    scorer = {"name": "json_match", "extract": "regex:Result: (.*)"}
    a, _ = runs_of(workspace, [({"a": 1, "b": 2}, answer, "{}")], scorers=[scorer])
    assert [field.accuracy for field in workspace.analysis.fields(a).fields] == [1, 0]


def test_a_field_counts_only_where_it_is_expected(workspace):
    cases = [({"a": 1}, '{"a": 1}', "No idea.")] * 3
    cases += [({"a": 1, "a.b": 2}, '{"a": 1}', '{"a": 1, "a.b": 2}'), (7, "7", "7")]
    result = workspace.analysis.compare(*runs_of(workspace, cases))
    figures = {field.name: (field.paired_cases, field.a, field.b) for field in result.fields}
    assert figures == {"a": (4, 1, 0.25), '"a.b"': (1, 0, 1)}
    assert result.field_coverage.without_json == (0, 3)
    assert "field by field" not in result.verdict


def test_errors_are_left_out_and_repeats_are_averaged(workspace):
    answers = iter(['{"a": 1}', '{"a": 2}'])

    def model(prompt):
        if "broken" in prompt:
            raise RuntimeError("down")
        return next(answers)

    rows = [{"input": text, "expected": '{"a": 1}'} for text in ("fine", "broken")]
    report = evalcore.run(rows, models=[model], repeats=2, scorers=["answer"], workspace=workspace)
    [field] = workspace.analysis.fields(workspace.runs.get(report.runs[0].id)).fields
    assert (field.cases, field.accuracy) == (1, 0.5)


def test_related_cases_widen_a_fields_interval(workspace):
    result = workspace.analysis.compare(*invoice_runs(workspace), cluster_by="batch")
    assert not any(field.flagged for field in result.fields)


def test_keys_that_are_data_are_left_out(workspace):
    cases = [({"id": n, f"person {n}": 1}, json.dumps({"id": n}), "{}") for n in range(40)]
    result = workspace.analysis.compare(*runs_of(workspace, cases))
    assert [field.name for field in result.fields] == ["id"]
    assert result.field_coverage.rare_fields == 40


def test_many_cases_are_read_in_a_stated_sample(workspace, monkeypatch):
    monkeypatch.setattr(json_fields, "MAX_ANSWERS", 25)
    monkeypatch.setattr(json_fields, "_MIN_CASES", 1)
    a, b = invoice_runs(workspace)
    result = workspace.analysis.compare(a, b)
    assert result.fields[0].paired_cases == 25
    assert field_cases(workspace.analysis.pairings.of(a, b), "field:date").sample_size == 25
    text = workspace.reports.of_runs([a.id, b.id], "", result).render("text")
    assert "random sample of 25 of the 40 cases" in " ".join(text.split())


def test_without_json_no_answer_is_read(workspace, monkeypatch):
    a, b = runs_of(workspace, [(n, str(n), "0") for n in range(5)])
    monkeypatch.delattr(json_fields, "_mark_run")
    assert workspace.analysis.compare(a, b).fields == ()
    assert workspace.analysis.fields(a) is None


def test_the_command_line_and_the_reports_have_the_fields(workspace, cli):
    a, b = invoice_runs(workspace)
    fields = cli("compare", a.id, b.id, "--format", "json").json["fields"]
    assert (fields[0]["name"], fields[0]["difference"]) == ("date", 0.5)
    assert "customer.city" in cli("compare", a.id, b.id).out
    for runs in ([a.id], [a.id, b.id]):
        for form in ("html", "markdown"):
            assert "Accuracy on each field" in workspace.reports.of_runs(runs).render(form)
