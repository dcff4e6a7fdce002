"""Open-ended runs with votes by scripted people and judges, for the tests of reports."""

import json
import re
from dataclasses import replace

import evalcore
from evalcore.records.files import Upload
from evalcore.records.options import ProviderOptions
from tests.support.pairwise import judge_pairs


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


def review_queue(workspace, a, b, rater, *, singly=False, shared=False):
    """The queue of a reviewer who chooses between two runs' answers or, `singly`, marks them."""
    kind = "mark" if singly else "choose"
    return workspace.reviews.session([a, b], rater, kind, shared=shared).queue()


def store_vote(workspace, vote):
    workspace._store.votes.add([vote])


def review(workspace, a, b, rater, pairs, prefers="new", note=""):
    """Vote on the next pairs of a reviewer's queue. Every fifth case goes to the other model."""
    queue = review_queue(workspace, a, b, rater)
    votes = []
    for pair in workspace._store.votes.pairs(a, b)[queue.done :][:pairs]:
        a_wins = a.model.endswith(prefers) != (pair.a % 5 == 0)
        texts = {"input_key": pair.input_key, "a_key": pair.a_key, "b_key": pair.b_key}
        vote = replace(queue.task.vote("a", note), case_id=pair.case_id, **texts)
        votes.append(replace(vote, choice="a" if a_wins else "b"))
    workspace._store.votes.add(votes)  # One write is far quicker than a turn for each vote.


def mark(workspace, run, rater, answers, choice="pass"):
    for _ in range(answers):
        task = review_queue(workspace, run, run, rater, singly=True).task
        store_vote(workspace, task.vote(choice, "Checked."))


def judge(workspace, server, a, b, name, prefers="new", **judging):
    """Have a judge choose. It flips on case 3, and otherwise always prefers one model."""

    def answer(seen):
        first, number = re.search(r"(\w+) says (\d+)", seen.prompt).groups()
        winner = "A" if first == prefers or number == "3" else "B"
        return json.dumps({"reasoning": f"{name} read {first} first.", "winner": winner})

    server.answer = answer
    options = ProviderOptions(base_url=server.url, no_cache=True)
    return judge_pairs(workspace, a, b, f"compatible:{name}", options, **judging)


def as_file(workspace, *runs):
    """The JSON report of some runs."""
    return Upload(
        "report.json", workspace.reports.of_runs([run.id for run in runs]).to_bytes("json")
    )
