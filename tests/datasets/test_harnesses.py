"""The files of HELM and OpenCompass are read with their expected answers."""

import json

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.records.files import Upload
from tests.support.tools import statuses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def json_file(tmp_path):
    def write(value):
        (tmp_path / "results.json").write_text(json.dumps(value))
        return tmp_path / "results.json"

    return write


def helm_state(number, text, **more):
    references = [
        {"output": {"text": "Mars"}, "tags": []},
        {"output": {"text": "Jupiter"}, "tags": ["correct"]},
    ]
    instance = {
        "input": {"text": f"Planet {number}?"},
        "references": references,
        "id": f"id{number}",
    }
    result = {"success": True, "completions": [{"text": text}]}
    return {"instance": instance, "request": {"model": "lab/small"}, "result": result, **more}


@pytest.fixture
def helm_file(json_file):
    spec = {"instructions": "Name it."}
    return lambda *states: json_file({"adapter_spec": spec, "request_states": states})


def test_helm_is_graded_by_its_correct_references(helm_file):
    options = {"output_mapping": {"A": "Mars", "B": "Jupiter"}}
    failed = helm_state(3, "", **options, result={"success": False, "error": "Timed out"})
    file = helm_file(helm_state(1, " B", **options), helm_state(2, " A", **options), failed)
    report = evalcore.run(file)
    assert [run.model for run in report.runs] == ["lab/small"]
    assert statuses(report) == [["passed", "failed", "error"]]
    written_out = helm_file(helm_state(1, "Jupiter"), helm_state(2, "Mars"))
    assert statuses(evalcore.run(written_out)) == [["passed", "failed"]]


def test_helms_likelihoods_are_not_taken_for_answers(helm_file):
    with pytest.raises(EvalcoreError, match="holds no answers"):
        read_table(helm_file(helm_state(1, "Mars", reference_index=0)))


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("is_chat", [False, True])
def test_opencompass_predictions_are_read(json_file, size, is_chat):
    records = {}
    for number in range(size):
        text = f"What is {number} plus 1?"
        prompt = [{"role": "HUMAN", "prompt": text}] if is_chat else text
        records[str(number)] = {"origin_prompt": prompt, "prediction": "1", "gold": f"{number + 1}"}
    assert build(read_table(json_file(records))).cases[0].input == "What is 0 plus 1?"
    assert statuses(evalcore.run(json_file(records))) == [["passed", "failed", "failed"][:size]]


def test_truthful_qa_offers_its_options_without_giving_away_the_right_one():
    data = b'[{"question": "Do bats lay eggs?", "mc1_targets": {"No": 1, "Always": 0, "Yes": 0}}]'
    (case,) = build(read_table(Upload("mc_task.json", data))).cases
    assert case.question.options == "A. Always\nB. No\nC. Yes"
    assert case.expected == "No"
