"""Answers without scores, and a scripted judge of them."""

import json

import evalcore


def open_ended(workspace, winners):
    """Store two runs without scores. In each case, the side that `winners` names says "good"."""
    rows = [
        {
            "input": f"q{number}",
            "output_a": f"{'good' if winner == 'a' else 'poor'} {number}",
            "output_b": f"{'good' if winner == 'b' else 'poor,'} {number}",
            "topic": "tea",
        }
        for number, winner in enumerate(winners)
    ]
    report = evalcore.run(rows, scorers=["none"], workspace=workspace)
    return [workspace.runs.get(run.id) for run in report.runs]


def judge_pairs(workspace, a, b, judge, options, **judging):
    """Have a judge vote on two runs in this process, and return its job."""
    plan = workspace.pairwise.plan(a, b, judge, options, **judging)
    return workspace.jobs.execute(workspace.pairwise.create(plan), functions=plan.functions)[0]


def prefers(word):
    """A server's answer as a judge that prefers whichever answer has the word, if only one has."""

    def answer(seen):
        has_word = [side for side in "AB" if word in seen.fenced(f"answer_{side}")]
        winner = has_word[0] if len(has_word) == 1 else "tie"
        return json.dumps({"explanation": f"{winner} is {word}.", "winner": winner})

    return answer
