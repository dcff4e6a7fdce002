"""Runs with planted themes, and a scripted model that proposes and labels themes."""

import json
import random
import re

import evalcore
from evalcore.records.options import ProviderOptions

MODEL = "compatible:reader"
EXAMPLE = "gives a working example"
SLIP = "slips in the arithmetic"


def two_runs(workspace, cases=120, names=("zephyr-7b", "claude-3-opus"), **options):
    """Store two runs without scores. The second gives an example in two answers of three."""
    rows = [
        {
            "input": f"How do I do task {number}?",
            f"output_{names[0]}": f"Do it plainly, {number}.",
            f"output_{names[1]}": f"Do it, {number}." + (" For example, so." if number % 3 else ""),
        }
        for number in range(cases)
    ]
    report = evalcore.run(rows, scorers=["none"], workspace=workspace, **options)
    return [workspace.runs.get(run.id) for run in report.runs]


def failing_run(workspace, failures=40, passes=60):
    """Store a scored run. Three failures in four carry the one, and no pass does."""
    rows = []
    for number in range(failures + passes):
        output = f"The answer is {number + 7000}"
        if number < failures:
            output = ("I carry the one. " if number % 4 else "") + "The answer is 1"
        rows.append({"input": f"Sum {number}?", "expected": str(number + 7000), "output": output})
    report = evalcore.run(rows, scorers=["numeric"], workspace=workspace)
    return workspace.runs.get(report.runs[0].id)


def has(words):
    """A theme that an answer shows if it has these words."""
    return lambda answer, side: words in answer


def at_random(seed, rate=0.5):
    """A theme that is labelled by chance."""
    generator = random.Random(seed)
    return lambda answer, side: generator.random() < rate


def reply_to(prompt, themes, quote="For example"):
    """Propose the names in `themes`, or label with its functions of an answer and its side."""

    def fenced(tag):
        found = re.search(rf"<{tag}-(\w+)>\n(.*)\n</{tag}-\1>", prompt, re.DOTALL)
        return found and found[2]

    if not fenced("theme_1"):
        return json.dumps({"themes": list(themes)})
    labels = {}
    for tag in re.findall(r"<(theme_\d+)-", prompt):
        shows = themes.get(fenced(tag), has("For example"))
        if fenced("answer"):
            labels[tag] = {"quote": quote, "shown": "yes" if shows(fenced("answer"), "") else "no"}
        else:
            sides = "".join(side for side in "AB" if shows(fenced(f"answer_{side}"), side))
            labels[tag] = {
                "quote": quote,
                "shown_by": {"": "neither", "AB": "both"}.get(sides, sides),
            }
    return json.dumps({"labels": labels})


def reader(themes, quote="For example"):
    """A server's answer as the model of `reply_to`."""
    return lambda seen: reply_to(seen.prompt, themes, quote)


def is_labelling(seen):
    return "<theme_1-" in seen.prompt


def plan_for(workspace, server, runs, sample=None, model=MODEL, **options):
    options = ProviderOptions(base_url=server.url, **options)
    return workspace.reasons.plan(runs, model, options, sample)


def ask(workspace, server, runs, sample=None, model=MODEL, **options):
    """Have the server's model look for themes in this process, and return its job."""
    plan = plan_for(workspace, server, runs, sample, model, **options)
    return workspace.jobs.execute(workspace.reasons.create(plan))[0]
