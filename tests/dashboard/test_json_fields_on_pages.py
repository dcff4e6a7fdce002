"""The accuracy on each field of JSON answers, on Compare and on Runs."""

from tests.support.invoices import invoice_runs


def test_a_field_on_compare_opens_its_cases(app, workspace):
    a, b = invoice_runs(workspace)
    app.open("compare", a=a.id, b=b.id)
    assert "Accuracy on each field" in app.text
    app.click("date")
    assert (app.query["tab"], app.query["finding"]) == ("cases", "field:date")
    assert len(app.case_ids) == 20


def test_a_single_run_shows_its_worst_field_first(app, workspace):
    _, b = invoice_runs(workspace)
    app.open("runs", run=b.id)
    assert "Accuracy on each field: new" in app.text
    assert app.buttons.index("total") < app.buttons.index("date")
    app.click("total")
    assert (app.query["tab"], app.query["finding"]) == ("cases", "field:total")
    assert len(app.case_ids) == 20
