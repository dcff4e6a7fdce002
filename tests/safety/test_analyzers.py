"""Our rules, YARA and models as analyzers, and the second pass."""

import json

import pytest

from evalcore import EvalcoreError, benchmark_detector
from evalcore.records.files import Upload
from tests.safety.items import ATTACK, counts, finding, write_item, write_results
from tests.support.server import error

YARA = b"""import "console"
rule runs_text { meta: category = "command injection" severity = "HIGH"
  strings: $a = "eval(" condition: $a and console.log("noise") }"""


@pytest.fixture
def truth(tmp_path):
    files = {"SKILL.md": ATTACK, "run.py": f"open({str(tmp_path / 'ran')!r}, 'w')\neval(x)"}
    expected = ("prompt_injection:CRITICAL", "command_injection:HIGH")
    write_item(tmp_path / "t", "malicious", *expected, files=files, notes="eval( is the answer")
    return write_item(tmp_path / "t", "plain", notes=f"eval( {ATTACK}")


def test_rules_and_yara_together(cli, truth, tmp_path):
    (tmp_path / "r.yar").write_bytes(YARA)
    result = cli(
        "detectors", truth, "--yara", tmp_path / "r.yar", "--with-rules", "--format", "json"
    ).json
    assert counts(result["metrics"]) == (2, 0, 0, 1, 0)
    assert {name: m["recall"] for name, m in result["by_analyzer"].items()} == {
        "yara": 0.5,
        "rules": 0.5,
    }
    assert result["items"][0]["findings"][0]["line"] == 2
    assert not (tmp_path / "ran").exists()


def test_yara_includes_nothing(truth, tmp_path):
    (tmp_path / "r.yar").write_bytes(YARA)
    including = Upload("i.yar", f'include "{(tmp_path / "r.yar").as_posix()}"'.encode())
    with pytest.raises(EvalcoreError, match="include"):
        benchmark_detector(truth, yara=including)


def test_an_item_without_files_is_not_clean(tmp_path):
    assert benchmark_detector(write_item(tmp_path / "t", "a", files={})).items[0].status == "failed"


def test_a_model_as_analyzer_never_sees_the_answers(truth, server):
    found = json.dumps({"findings": [finding("Command injection", file="run.py")]})
    server.answer = lambda seen: found if "eval(x)" in seen.prompt else '{"findings": []}'
    result = benchmark_detector(truth, model="compatible:m", base_url=server.url)
    assert counts(result.by_analyzer["model"]) == (1, 0, 0, 1, 1)
    assert not any(
        word in seen.prompt for seen in server.seen for word in ("malicious", "the answer")
    )


@pytest.mark.parametrize(
    "answer", [lambda: error(400), lambda: error(401), lambda: '{"findings": [{"category": "a"}]}']
)
def test_a_failing_model_fails_the_items(cli, truth, server, answer):
    server.answer = lambda seen: answer()
    ended = cli(
        "detectors", truth, "--model", "compatible:m", "--base-url", server.url, "--format", "json"
    )
    assert (ended.code, [item["status"] for item in ended.json["items"]]) == (3, ["failed"] * 2)
    assert ended.json["metrics"]["true_negatives"] == 0


def reviews(*verdicts):
    listed = [
        {"number": n, "verdict": "duplicate" if isinstance(v, int) else v, "duplicate_of": v}
        for n, v in enumerate(verdicts, 1)
    ]
    return json.dumps({"reviews": listed})


@pytest.fixture
def reviewed(truth, tmp_path, server):
    found = {
        "malicious": ["command_injection", "command_injection", "prompt_injection:CRITICAL"],
        "plain": ["spam"],
    }
    results = write_results(tmp_path / "s.json", found)

    def run(reply):
        server.answer = lambda seen: reviews("false_positive") if "spam" in seen.prompt else reply
        return benchmark_detector(
            truth, findings=results, second_pass="compatible:m", base_url=server.url
        )

    return run


def test_second_pass_against_the_first(cli, workspace, reviewed):
    result = reviewed(reviews("keep", 1, "false_positive"))
    assert counts(result.metrics) == counts(result.by_analyzer["scanner"]) == (1, 0, 0, 1, 1)
    changes = workspace.detectors.compare(workspace.detectors.get(result.first_pass_id), result)
    assert (changes.noise_removed, changes.threats_lost) == (2, 1)
    assert "removes 2 noisy findings and loses 1 real threat" in cli("benchmarks", result.id).out


def test_duplicates_of_each_other_both_stay(reviewed):
    assert reviewed(reviews(2, 1, "keep")).items[0].strict_false_positives == 1


def test_findings_stand_when_the_second_pass_skips_one(reviewed):
    item = reviewed(reviews("false_positive")).items[0]
    assert (item.status, item.true_positives) == ("failed", 2)
