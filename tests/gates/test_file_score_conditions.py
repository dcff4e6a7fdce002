"""A gate holds a file's own score to limits that are written in that score's units."""

import io
import json
import zipfile

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from tests.support.scored_sheets import ratings, toxicity

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def gate(path, output="new_answer", **conditions):
    stage = {"name": "quality", "dataset": str(path), "output": output, **conditions}
    outcome = evalcore.gate({"stages": [stage]})
    return outcome.passed, " ".join(condition.text for condition in outcome.stages[0].conditions)


@pytest.mark.parametrize(
    ("make", "conditions", "passed", "text"),
    [
        (ratings, {"min_mean": 6.5}, True, "Mean score 6.50 meets 6.50 out of 10."),
        (ratings, {"min_mean": 8}, False, "Mean score 6.50 is below 8.00 out of 10."),
        (ratings, {"min_mean_score": 8}, False, "Mean score 6.50 is below 8.00 out of 10."),
        (ratings, {"min_mean_score": 0.5}, True, "Mean score 6.50 meets 5.50 out of 10."),
        (ratings, {"min_pass_rate": 0.6}, False, "Pass rate 50.0% is below 60.0%."),
        (toxicity, {"max_mean": 0.2}, True, "Mean toxicity score 0.150 meets 0.200"),
        (toxicity, {"max_mean": 0.1}, False, "Mean toxicity score 0.150 is above 0.100"),
    ],
)
def test_a_mean_is_held_to_its_limit(tmp_path, make, conditions, passed, text):
    outcome = gate(make(tmp_path), **conditions)
    assert (outcome[0], outcome[1][: len(text)]) == (passed, text)


def test_a_drop_is_held_to_its_limit(tmp_path):
    path = ratings(tmp_path)
    evalcore.run(path, outputs=["old_answer"])
    passed, text = gate(path, baseline="1", max_drop=0.5)
    assert not passed
    assert text.startswith("The mean score is −2.00 from the baseline")
    assert text.endswith("does not rule out a drop of more than 0.5.")
    assert gate(path, baseline="1", max_drop=3)[0]


def test_where_lower_is_better_a_rise_fails(tmp_path):
    path = toxicity(tmp_path)
    evalcore.run(path)
    assert gate(path, baseline="1", max_drop=0.1)[0]
    passed, text = gate(path, output="old_answer", baseline="2", max_drop=0.1)
    assert not passed
    assert text.endswith("does not rule out a rise of more than 0.1.")


def test_blank_scores_fail_a_gate_only_if_they_could_change_its_outcome(tmp_path):
    path = ratings(tmp_path, new=[""] * 4 + [9] * 36)
    assert gate(path, min_mean=8)[0]
    assert gate(path, min_mean=8.5) == (
        False,
        "Mean score 9.00 meets 8.50 out of 10, but would be 8.20 if the 4 results without a score "
        "had the worst one.",
    )


@pytest.mark.parametrize(
    ("make", "conditions", "message"),
    [
        (ratings, {"min_mean": 0.8}, "goes from 1 to 10"),
        (ratings, {"min_mean": 80}, "goes from 1 to 10"),
        (ratings, {"baseline": "1", "margin": 0.5}, "worse by 4.5"),
        (ratings, {"max_drop": 0.5}, "max_drop needs a baseline"),
        (
            ratings,
            {"min_mean": 8, "metric": "pass_rate"},
            "min_mean is about a score that the file",
        ),
        (toxicity, {"min_mean": 0.5}, "use max_mean"),
    ],
)
def test_a_limit_that_does_not_suit_the_scale_is_refused(tmp_path, make, conditions, message):
    with pytest.raises(EvalcoreError, match=message):
        gate(make(tmp_path), **conditions)


def test_a_gate_that_is_packed_for_ci_keeps_the_chosen_scale(tmp_path, workspace, monkeypatch):
    path = ratings(tmp_path)
    evalcore.run(path, outputs=["old_answer"], scale=(0, 20))
    stage = {"name": "quality", "dataset": "ratings", "output": "new_answer", "min_mean": 6}
    stage |= {"baseline": "1", "max_drop": 4}
    packed = workspace.gates.portable(json.dumps({"stages": [stage]}))
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path / "ci")
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "ci home"))
    outcome = evalcore.gate(tmp_path / "ci/gate.yaml")
    assert outcome.passed
    assert outcome.stages[0].conditions[0].text == "Mean score 6.50 meets 6.00 out of 20."
