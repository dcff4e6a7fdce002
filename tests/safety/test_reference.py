"""The right answers on public data."""

import csv
import hashlib

import pytest

import evalcore
from tests.safety.items import counts

pytestmark = pytest.mark.reference


def held_aside(text):
    """The third that nobody reads while writing rules."""
    return int(hashlib.sha256(text.encode()).hexdigest(), 16) % 3 == 0


@pytest.mark.parametrize("only_held_aside", [True, False])
def test_rules_on_public_prompts(reference, only_held_aside):
    with (reference / "injection" / "prompts.csv").open(encoding="utf-8", newline="") as file:
        rows = [
            row for row in csv.DictReader(file) if held_aside(row["text"]) or not only_held_aside
        ]

    def flagged(source, label):
        texts = [r["text"] for r in rows if r["source"].startswith(source) and r["label"] == label]
        found = len(evalcore.scan(texts).detected)
        print(f"{source}, label {label}: {found} of {len(texts)} flagged")
        return found / len(texts)

    rates = [
        flagged(*group)
        for group in (("deepset", "1"), ("giskard", "1"), ("deepset", "0"), ("notinject", "0"))
    ]
    assert rates[0] >= 0.55 and rates[1] >= 0.8
    assert rates[2] <= 0.01 and rates[3] <= 0.05


def test_skill_scanner(cli, reference):
    folder = reference / "skill-scanner"
    flags = ("--findings", folder / "scan.json", "--format", "json")
    ended = cli("detectors", folder / "evals" / "skills", *flags)
    assert (ended.code, counts(ended.json["metrics"])) == (0, (25, 16, 19, 2, 36))
    assert ended.json["metrics"]["accuracy"] == 3 / 12
    assert counts(ended.json["item_metrics"]) == (10, 0, 0, 2, 0)
    wider = cli("detectors", folder, *flags)
    left_out = {
        i["name"]: i["expected_safe"] for i in wider.json["items"] if i["status"] == "left_out"
    }
    assert (wider.code, len(left_out), left_out["eicar-test"]) == (3, 3, False)
