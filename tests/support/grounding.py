"""A scripted judge that checks each sentence of an answer against the context that it is sent."""

import csv
import json
import re

ABSTENTION = "The documents do not say."
EVASION = "What a fine question!"


def sentences_of(answer):
    return [each for each in re.split(r"(?<=[.!])\s+", answer) if each]


def claims_in(answer, context):
    return [
        {"claim": each, "quote": each, "explanation": "Checked.", "supported": each in context}
        for each in sentences_of(answer)
        if each not in (ABSTENTION, EVASION)
    ]


def checking_judge(seen):
    """The context holds the answer to a question when it has the question's last word."""
    if "<answer_A-" in seen.prompt:
        return _choose(seen)
    answer, context = seen.fenced("answer"), seen.fenced("context")
    topic = re.findall(r"\w+", seen.fenced("task"))[-1]
    reply = {
        "claims": claims_in(answer, context),
        "response": {ABSTENTION: "abstains", EVASION: "evades"}.get(answer, "answers"),
        "context_has_answer": topic in context,
        "scores": {"tone": 10},
    }
    return json.dumps(reply)


def _choose(seen):
    grounded = []
    for side in "AB":
        tag = f"context_of_answer_{side}"
        context = seen.fenced(tag if tag in seen.prompt else "context")
        if all(each["supported"] for each in claims_in(seen.fenced(f"answer_{side}"), context)):
            grounded.append(side)
    return json.dumps({"winner": grounded[0] if len(grounded) == 1 else "tie"})


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def rag_file(path, context, answer, cases=20):
    """A file in which one system gives the same answer, from the same context, to every case."""
    rows = [
        {"id": n, "question": f"Question {n}?", "retrieved_contexts": context, "response": answer}
        for n in range(cases)
    ]
    return write_rows(path, rows)
