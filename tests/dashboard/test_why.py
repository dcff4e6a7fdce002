"""The Why tab of the Compare page."""

from tests.support.explaining import support_runs


def test_why_shows_the_sentences_and_opens_the_cases_of_a_trait(app, workspace):
    a, b = support_runs(workspace, size=200, apologises=0.3, loses_on="printer")
    explanation = workspace.explanations.explain(a, b)
    app.open("compare", a=a.id, b=b.id, tab="why")
    for sentence in [*explanation.summary, explanation.traits[0].text]:
        assert sentence in app.text
    assert "stands out: old is ahead" in app.text

    app.click("Cases")
    found = workspace.explanations.cases_of([a, b], explanation.traits[0].key)
    assert app.case_ids[:5] == [f"c{position}" for position in sorted(found.positions)[:5]]
    (grid,) = [card.value for card in app.cards if "case-grid" in card.value]
    assert grid.count("<mark>") == grid.count("<mark>I apologize") == len(app.case_ids)


def test_why_needs_no_verdict(app, workspace):
    a, b = support_runs(workspace, "none", size=200, apologises=0.3)
    app.open("compare", a=a.id, b=b.id, tab="why")
    assert "There is no verdict yet on old and new" in app.text
    assert "How the answers differ" in app.text
    assert "Lines are 95% intervals" not in app.text
