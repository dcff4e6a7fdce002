"""Open-ended runs with votes by scripted people and judges, for the tests of reports."""

import json
import re

import evalcore
from evalcore.records.files import Upload
from evalcore.records.options import ProviderOptions


def open_rows(size=40, models=("old", "new")):
    """Rows without expected answers, in which each answer names its model and its case."""
    return [
        {"id": f"c{n}", "topic": "xy"[n % 2], "input": f"Question {n}"}
        | {
            model: f"{model} says {n}" + " more" * ((n * len(model) + i) % 5)
            for i, model in enumerate(models)
        }
        for n in range(size)
    ]


def stored_runs(workspace, rows, models=("old", "new"), **options):
    options.setdefault("scorers", ["none"])
    report = evalcore.run(rows, outputs=list(models), workspace=workspace, **options)
    return [workspace.runs.get(run.id) for run in report.runs]


def review(workspace, a, b, rater, pairs, prefers="new", note=""):
    """Vote on the next pairs of a reviewer's queue. Every fifth case goes to the other model."""
    for _ in range(pairs):
        task = workspace.reviews.queue(a, b, rater).task
        is_exception = task.pair.case.position % 5 == 0
        first_wins = task.answers[0].startswith(prefers) != is_exception
        workspace.reviews.vote(task.vote("a" if first_wins else "b", note))


def mark(workspace, run, rater, answers, choice="pass"):
    for _ in range(answers):
        task = workspace.reviews.queue(run, run, rater, singly=True).task
        workspace.reviews.vote(task.vote(choice, "Checked."))


def judge(workspace, server, a, b, name, prefers="new"):
    """Have a judge choose. It flips on case 3, and otherwise always prefers one model."""

    def answer(seen):
        first, number = re.search(r"(\w+) says (\d+)", seen.prompt).groups()
        winner = "A" if first == prefers or number == "3" else "B"
        return json.dumps({"reasoning": f"{name} read {first} first.", "winner": winner})

    server.answer = answer
    options = ProviderOptions(base_url=server.url, no_cache=True)
    return workspace.pairwise.judge_pairs(a, b, f"compatible:{name}", options)


def as_file(workspace, *runs):
    """The JSON report of some runs."""
    return Upload(
        "report.json", workspace.reports.of_runs([run.id for run in runs]).to_bytes("json")
    )
