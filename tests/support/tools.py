"""Small helpers that many tests share."""

import csv
import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TICKETS = ROOT / "tests" / "data" / "tickets.csv"
FAULTS = ROOT / "tests" / "data" / "faults"
COMMAND = [sys.executable, "-m", "evalcore"]
PATIENCE = 60
"""The seconds after which any wait gives up. It only keeps a broken test from hanging."""


def need(thing, reason):
    """Return `thing`. Without it, skip the test, except in CI, where nothing may be skipped."""
    if not thing:
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return thing


def write_csv(path, header, rows):
    """Write a table, and return its path."""
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def numbers(folder, n):
    """A dataset that a model passes by echoing its input."""
    rows = [(f"c{i}", f"say {i}", i) for i in range(n)]
    return write_csv(folder / "numbers.csv", ["id", "input", "expected"], rows)


def start(*arguments, **options):
    """Start `evalcore` as a process."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes | options)


def document(report):
    """A report's JSON, parsed."""
    return json.loads(report.render("json"))


def statuses(report):
    """The status of each result, in a list for each run."""
    return [[result["status"] for result in run["results"]] for run in document(report)["runs"]]


def free_port():
    """A port on loopback that nothing listens on."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=PATIENCE, interval=0.02):
    """Call `condition` every `interval` seconds until its value is true, and return that value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(interval)
    return value
