"""Run a model on a suite, with each case's keywords and a judge: `benchmark_suite.py MODEL [JUDGE]`."""

import sys
from pathlib import Path

import evalcore

report = evalcore.run(
    Path(__file__).with_name("tickets.csv"),
    models=[sys.argv[1]],
    system="You answer for a shop. Be brief.",
    scorers=["keywords"],
    judge=sys.argv[-1],
    rubric="default",
    budget_tokens=200_000,
)
print(report.render("text"))
print(
    f"P95 latency: {report.metrics['generate'].p95_ms} ms; output tokens: {report.usage.output_tokens}"
)
