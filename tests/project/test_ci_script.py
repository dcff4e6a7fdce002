"""What `.ci/run` does in a clone that lacks the reference data."""

import os
import subprocess

from tests.support.tools import ROOT


def test_it_stops_at_once_and_names_both_ways_on(tmp_path):
    environment = os.environ | {"EVALCORE_REFERENCE": str(tmp_path / "absent")}
    ended = subprocess.run(
        ["bash", ROOT / ".ci" / "run"], env=environment, capture_output=True, text=True
    )
    assert (ended.returncode, ended.stdout) == (2, "")
    assert ".ci/run --without-reference" in ended.stderr
    assert "EVALCORE_REFERENCE=" in ended.stderr
