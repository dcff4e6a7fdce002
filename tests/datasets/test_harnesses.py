"""The files of HELM and OpenCompass are read with their expected answers."""

import json

import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.records.files import Upload
from tests.support.tools import statuses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def upload(value):
    return Upload("results.json", json.dumps(value).encode())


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


def helm_file(*states):
    return upload({"adapter_spec": {"instructions": "Name it."}, "request_states": states})


def test_helm_is_graded_by_its_correct_references():
    options = {"output_mapping": {"A": "Mars", "B": "Jupiter"}}
    failed = helm_state(3, "", **options, result={"success": False, "error": "Timed out"})
    file = helm_file(helm_state(1, " B", **options), helm_state(2, " A", **options), failed)
    report = evalcore.run(file)
    assert [run.model for run in report.runs] == ["lab/small"]
    assert statuses(report) == [["passed", "failed", "error"]]
    written_out = helm_file(helm_state(1, "Jupiter"), helm_state(2, "Mars"))
    assert statuses(evalcore.run(written_out)) == [["passed", "failed"]]


def test_helms_likelihoods_are_not_taken_for_answers():
    with pytest.raises(EvalcoreError, match="holds no answers"):
        read_table(helm_file(helm_state(1, "Mars", reference_index=0)))


@pytest.mark.parametrize("size", [1, 3])
@pytest.mark.parametrize("is_chat", [False, True])
def test_opencompass_predictions_are_read(size, is_chat):
    records = {}
    for number in range(size):
        text = f"What is {number} plus 1?"
        prompt = [{"role": "HUMAN", "prompt": text}] if is_chat else text
        records[str(number)] = {"origin_prompt": prompt, "prediction": "1", "gold": f"{number + 1}"}
    assert build(read_table(upload(records))).cases[0].input == "What is 0 plus 1?"
    assert statuses(evalcore.run(upload(records))) == [["passed", "failed", "failed"][:size]]
