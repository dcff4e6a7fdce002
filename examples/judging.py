"""Judge one answer, then several by a rubric of your own: `judging.py PROVIDER:NAME`."""

import sys

import evalcore
from evalcore import Criterion, Rubric

judge = sys.argv[1]

result = evalcore.judge("What is the capital of Peru?", "Lima.", expected="Lima", judge=judge)
print(result.status, result.scores["rubric"].reason)

support = Rubric(
    name="support",
    passing_score=7,
    criteria=(
        Criterion(
            name="faithful", weight=0.7, critical=True, description="It agrees with {policy}."
        ),
        Criterion(name="kind", weight=0.3, low="Curt, or blames the customer.", high="Warm."),
    ),
)
policy = "Returns are free within 30 days."
rows = [
    {"input": "Can I return this?", "policy": policy, "output": "Of course, free within 30 days."},
    {"input": "Can I return this later?", "policy": policy, "output": "No. Read the terms."},
]
for each in evalcore.judge_many(rows, judge=judge, rubric=support):
    print(each.status, [(part.name, part.score) for part in each.scores["rubric"].criteria])
