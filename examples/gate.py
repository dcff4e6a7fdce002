"""Run a gate from Python. In a shell, the same is `evalcore gate examples/gate.yaml`."""

import sys
from pathlib import Path

import evalcore

outcome = evalcore.gate(Path(__file__).with_name("gate.yaml"))
print(evalcore.report(outcome))
sys.exit(0 if outcome.passed else 1)
