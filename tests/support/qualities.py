"""Runs whose answers state their own quality, and raters who go by it."""

import json
import re

import evalcore
from evalcore.records.votes import Vote


def answers(size, **qualities):
    """Rows with a column of answers for each model. A quality is a function of the case's number."""
    rows = []
    for number in range(size):
        row = {"input": f"Write poem {number}"}
        for model, quality in qualities.items():
            row[model] = f"Poem {number} by {model}, of quality {quality(number)}"
        rows.append(row)
    return rows


def stored_runs(workspace, size, **qualities):
    """A run without scores for each model."""
    report = evalcore.run(answers(size, **qualities), outputs=list(qualities), scorers=["none"])
    return [workspace.runs.get(run.id) for run in report.runs]


def better(first, second):
    """Which of two answers has the higher quality."""
    a, b = (int(re.search(r"quality (\d+)", text)[1]) for text in (first, second))
    if a == b:
        return "tie"
    return "a" if a > b else "b"


def fair_judge(seen):
    """The scripted server's reply as a pairwise judge."""
    first, second = re.findall(r"quality \d+", seen.prompt)
    return json.dumps({"reasoning": "It reads better.", "winner": better(first, second).upper()})


def cast(workspace, a, b, rater="Ann", *, start=0, stop=None, by_judge=False):
    """Store a rater's votes on a stretch of the random order of two runs' differing answers."""
    store = workspace.analysis.pairings.of(a, b).store
    pairs = [pair for pair in store.votes.pairs(a, b) if by_judge or pair.a_key != pair.b_key]
    pairs = pairs[start:stop]
    results_a = store.results.at(a, [pair.a for pair in pairs])
    results_b = store.results.at(b, [pair.b for pair in pairs])
    store.votes.add(
        [
            Vote(
                rater=rater,
                choice=better(
                    results_a[pair.a][0].answer.output, results_b[pair.b][0].answer.output
                ),
                input_key=pair.input_key,
                a_key=pair.a_key,
                b_key=pair.b_key,
                model_a=a.model,
                model_b=b.model,
                case_id=pair.case_id,
                by_judge=by_judge,
            )
            for pair in pairs
        ]
    )


def links(app):
    """The labels of a page's links to other pages."""
    return [node.proto.label for node in app.test.get("page_link")]
