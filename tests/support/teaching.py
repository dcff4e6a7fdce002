"""Labelled answers, and a scripted judge that learns a guideline only from its rubric."""

import json
import random
import re

import evalcore
from tests.support.server import verdict

GUIDELINE = "An answer that promises a refund is unacceptable."


def marked_rows(size=100, salt=""):
    """People fail the answers that promise a refund, and the rude ones. A judge sees only rudeness."""
    rows = []
    for number in range(size):
        kind = ["polite", "refund", "polite", "rude", "refund"][number % 5]
        rows.append(
            {
                "id": f"case-{number}",
                "input": f"Question {salt}<{number}>",
                "output": f"A {kind} reply [{number}]",
                "grade": "pass" if kind == "polite" else "fail",
            }
        )
    return rows


def chosen_rows(size=100, salt=""):
    """People prefer the polite answer. A judge prefers a refund to it, and it to a rude one."""
    rows = []
    for number in range(size):
        other = "refund" if number % 5 < 2 else "rude"
        kinds = ["polite", other] if number % 2 else [other, "polite"]
        rows.append(
            {
                "input": f"Question {salt}<{number}>",
                "output_a": f"A {kinds[0]} reply [{number}]",
                "output_b": f"A {kinds[1]} reply [{number}]",
                "human_choice": "A" if number % 2 else "B",
            }
        )
    return rows


def is_teaching(prompt):
    return '{"guidelines"' in prompt


def numbers_in(text):
    """The cases whose question, answer or note is in a text."""
    return {int("".join(found)) for found in re.findall(r"<(\d+)>|\[(\d+)\]", text)}


def _fenced(prompt, tag):
    found = re.search(rf"<{tag}-(\w+)>\n(.*)\n</{tag}-\1>", prompt, re.DOTALL)
    return found and found[2]


def learning_judge(prompt):
    """Answer a whole prompt as the teacher, or as a judge that follows the guideline if it has it."""
    if is_teaching(prompt):
        return json.dumps({"guidelines": [GUIDELINE]})
    worth = {"rude": 0, "polite": 8, "refund": 1 if GUIDELINE in prompt else 9}
    if answer := _fenced(prompt, "answer"):
        return verdict(worth[answer.split()[1]])
    a, b = (worth[_fenced(prompt, f"answer_{side}").split()[1]] for side in "AB")
    return json.dumps({"explanation": "It helps more.", "winner": "A" if a > b else "B"})


def careless_judge(seed, error_rate=0.25):
    """A judge that ignores the rubric, and errs at random on each call."""
    chance = random.Random(seed)

    def judge(prompt):
        if is_teaching(prompt):
            return json.dumps({"guidelines": [f"Take care, number {chance.random()}."]})
        is_right = chance.random() > error_rate
        if answer := _fenced(prompt, "answer"):
            return verdict(9 if ("polite" in answer) == is_right else 1)
        prefers_first = ("polite" in _fenced(prompt, "answer_A")) == is_right
        return json.dumps({"explanation": "Perhaps.", "winner": "A" if prefers_first else "B"})

    return judge


def whole_prompt(seen):
    return "\n\n".join(seen.texts)


def serve(server, judge):
    """Have a server answer as a judge, and return the flags that name it."""
    server.answer = lambda seen: judge(whole_prompt(seen))
    return ["--judge", "compatible:judge", "--base-url", server.url]


def review(workspace, ids, kind, cases):
    """Review some cases in the random order, with a note on each, as the people in the files do."""
    runs = [workspace.runs.get(run_id) for run_id in ids]
    session = workspace.reviews.session(runs, "Ann", kind, shared=True)
    for _ in range(cases):
        task = session.queue().task
        polite = ["polite" in answer for answer in task.answers]
        (number,) = numbers_in(task.answers[0])
        if kind == "mark":
            choice = "pass" if polite[0] else "fail"
        else:
            choice = "a" if polite[0] else "b"
        session.cast(task.vote(choice, f"Answer A of [{number}] decided it."))


def without(rows, column):
    return [{name: cell for name, cell in row.items() if name != column} for row in rows]


def misled_judge(prompt):
    """A judge that does well enough as it is, and turns every verdict round once it is taught."""
    if is_teaching(prompt) or GUIDELINE not in prompt:
        return learning_judge(prompt)
    return verdict(1 if "polite" in _fenced(prompt, "answer") else 9)


def judged_run(server, rows=None, judge=learning_judge, **options):
    """Store a run that people have graded and a judge has judged, and return its id."""
    serve(server, judge)
    rows = rows or marked_rows()
    report = evalcore.run(
        rows, human=["grade"], judge="compatible:judge", base_url=server.url, **options
    )
    server.seen.clear()
    return report.runs[0].id


def teacher_prompt(server):
    """The latest prompt that asked for guidelines."""
    return [prompt for prompt in map(whole_prompt, server.seen) if is_teaching(prompt)][-1]
