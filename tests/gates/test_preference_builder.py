"""Building a stage on preference on the Gates page."""

import yaml

import evalcore
from tests.support.qualities import answers, cast, fair_judge, stored_runs


def stage_in(app):
    text = next(area.value for area in app.test.text_area if area.label == "The gate file")
    return yaml.safe_load(text)["stages"][-1]


def test_the_pair_last_compared_is_proposed_with_its_stored_votes(app, workspace):
    old, new, _ = stored_runs(workspace, 30, old=lambda n: 1, new=lambda n: 2, other=lambda n: 3)
    cast(workspace, old, new)
    app.open("compare", a=1, b=2)
    app.open("gates")
    assert "win rate against the baseline is clearly above 47.5%" in app.text
    app.choose("Go by the votes of", "people")
    app.click("Add the stage")
    stage = stage_in(app)
    assert stage == {
        "name": "dataset",
        "dataset": "dataset@1",
        "output": "new",
        "baseline": "1",
        "margin": 0.05,
        "metric": "preference",
        "rater": "people",
    }
    assert evalcore.gate({"stages": [stage]}).passed


def test_a_live_model_is_judged_again_as_it_was_before(app, workspace, server):
    qualities = {"old": "Of quality 1", "new": "Of quality 2"}
    server.answer = lambda seen: qualities.get(seen.model) or fair_judge(seen)
    evalcore.run(
        answers(20),
        models=["compatible:old", "compatible:new"],
        base_url=server.url,
        scorers=["none"],
    )
    rater = evalcore.compare(
        "1", "2", judge="compatible:j", base_url=server.url, criteria="Rhyme."
    ).rater
    app.open("gates", run=2, baseline=1, metric="preference", rater=rater)
    app.click("Add the stage")
    stage = stage_in(app)
    assert (stage["judge"], stage["criteria"]) == ("compatible:j", "Rhyme.")
    assert "60 calls, 40 of them to the judge" in app.text
    outcome = evalcore.gate({"stages": [stage]})
    assert outcome.passed
    assert f"the votes of the judge {rater}," in outcome.stages[0].conditions[0].text
