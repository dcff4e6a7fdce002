"""How often a whole explanation reports anything, when the two sides of each pair are shuffled.

Each sample goes through `evalcore.explain`, so traits, topics and reasons all have their chance.
"""

import json
import random
import re
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import evalcore
from benchmarks.measuring import require
from benchmarks.topics import questions
from benchmarks.trait_answers import answers, restyled, shuffled
from evalcore.records.text import digest

SAMPLES = 300
PAIRS = 160
THEMES = [f"has quality {letter}" for letter in "abcdefgh"]


def scripted_reader(prompt: str) -> str:
    """Propose eight themes, and find each in half of the answers, whichever side they are on."""

    def fenced(tag: str) -> str:
        found = re.search(rf"<{tag}-(\w+)>\n(.*)\n</{tag}-\1>", prompt, re.DOTALL)
        return found[2] if found else ""

    if not fenced("theme_1"):
        return json.dumps({"themes": THEMES})
    texts = {side: fenced(f"answer_{side}") for side in "AB"}
    labels = {}
    for tag in re.findall(r"<(theme_\d+)-", prompt):
        sides = "".join(side for side, text in texts.items() if digest(tag, text)[0] < "8")
        labels[tag] = {"quote": "", "shown_by": {"": "neither", "AB": "both"}.get(sides, sides)}
    return json.dumps({"labels": labels})


def shuffled_rows(seed: int) -> list[dict[str, str]]:
    """Make two models that differ in style and in pass rate, and then shuffle each pair."""
    generator = random.Random(seed)
    a, b = answers(seed, PAIRS)
    a = [f"{text} {'RIGHT' if generator.random() < 0.5 else 'WRONG'}" for text in a]
    b = [f"{text} {'RIGHT' if generator.random() < 0.7 else 'WRONG'}" for text in restyled(b, seed)]
    inputs, _ = questions(4, PAIRS, seed)
    return [
        {"input": question, "expected": "RIGHT", "a": one, "b": other}
        for question, one, other in zip(inputs, *shuffled(a, b, seed), strict=True)
    ]


def main() -> bool:
    """Print the number of samples with a false finding, of each kind and of any."""
    found: Counter[str] = Counter()
    warnings.simplefilter("ignore")
    for seed in range(SAMPLES):
        with tempfile.TemporaryDirectory() as home:
            workspace = evalcore.Workspace(Path(home))
            a, b = evalcore.run(
                shuffled_rows(seed), outputs=["a", "b"], scorers=["contains"], workspace=workspace
            ).runs
            explanation = evalcore.explain(a, b, judge=scripted_reader, workspace=workspace)
        kinds = {
            "a trait": bool(explanation.traits),
            "a topic": any(topic.flagged for topic in explanation.topics),
            "a reason": bool(explanation.reasons),
        }
        found.update({**kinds, "anything": any(kinds.values())})
    for kind, samples in found.items():
        print(f"{kind}: {samples:d} of {SAMPLES} samples")
    return require(found["anything"] <= 0.05 * SAMPLES, "a false finding in at most 5% of samples")
