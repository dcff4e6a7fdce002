"""Answers that people have graded, and judges that follow a guideline only if the rubric holds it.

Of each four answers, two are fine, one is wrong and one is rude. People pass only the fine ones.
"""

import csv
import json

import evalcore
from evalcore import Rubric
from evalcore.records.models import Price
from tests.support.server import chat, error

KINDS = ("fine", "fine", "wrong", "rude")
SAVED = Rubric(name="support", criteria=[{"name": "good", "weight": 1}])
DRAFT = SAVED.replace(guidelines=("Rudeness fails.",))


def graded_file(folder, size=80, *, graded=True):
    path = folder / "support.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["question", "bot", "human_grade"][: 3 if graded else 2])
        for number in range(size):
            kind = KINDS[number % 4]
            row = [f"Where is parcel {number}?", f"A {kind} reply on parcel {number}."]
            writer.writerow([*row, "pass" if kind == "fine" else "fail"] if graded else row)
    return path


def judge(seen):
    """The model "lenient" passes everything, "gone" is unknown, and "babbler" gives no verdict."""
    if seen.model == "gone":
        return error(401, "The key is wrong.")
    if seen.model == "babbler":
        return "Let me think."
    bad_words = ["wrong", "rude"] if "Rudeness fails." in seen.texts[0] else ["wrong"]
    if "<answer_A-" in seen.prompt:
        a, b = (any(word in seen.fenced(f"answer_{x}") for word in bad_words) for x in "AB")
        winner = "tie" if a == b else "B" if a else "A"
        return json.dumps({"explanation": "I compared them.", "winner": winner})
    found = [word for word in bad_words if word in seen.fenced("answer")]
    score = 2 if found and seen.model != "lenient" else 9
    reason = f"It is {found[0]}." if found else "Nothing is amiss."
    return chat(json.dumps({"scores": {"good": score}, "explanation": reason}), usage=(1000, 100))


def set_up(workspace, server):
    """Save the rubric, and connect "lab", on which "large" costs ten times what "small" does."""
    server.answer = judge
    workspace.models.connect("lab", "compatible", server.url)
    workspace.models.on_offer("lab")
    prices = {"lab:large": Price(input=1, output=10), "lab:small": Price(input=0.1, output=1)}
    workspace.configure(prices=prices)
    workspace.rubrics.save(SAVED)


def graded_run(workspace, folder, size=80, *, graded=True, **options):
    """Run the file, without scores unless `options` say otherwise, and return the run."""
    human = {"human": ["human_grade"]} if graded else {}
    path = graded_file(folder, size, graded=graded)
    evalcore.run(path, outputs=["bot"], **human, **(options or {"scorers": ["none"]}))
    return workspace.runs.all()[0]
