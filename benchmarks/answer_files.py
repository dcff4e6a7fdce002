"""Files of recorded answers, of any size, that are made of real English."""

import csv
import random
from pathlib import Path
from pydoc_data.topics import topics

_ANSWER_CHARS = 900
_ENDINGS = ("The answer is {}.", "So the total is {} dollars.", "**{}**")


def _passage(text: str, chars: int, chance: random.Random) -> str:
    start = chance.randrange(len(text) - chars)
    return text[start : start + chars].partition(" ")[2].rpartition(" ")[0].strip()


def write_cases(path: Path, cases: int, models: int = 2) -> Path:
    """Write cases whose outputs are about 1 kB each, and end in the right number four times in five.

    The words are passages of Python's language reference, which every Python has. They hold
    numbers, quotes, lists and code, as models' answers do.
    """
    text = "\n\n".join(topics.values())
    chance = random.Random(cases)
    names = [f"output_{letter}" for letter in "abcdefghij"[:models]]
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "category", "input", "expected", *names])
        for number in range(cases):
            question = f"Case {number}: {_passage(text, chance.randint(60, 200), chance)}?"
            outputs = []
            for _ in names:
                ending = chance.choice(_ENDINGS).format(number + (chance.random() < 0.2))
                outputs.append(f"Notes: {_passage(text, _ANSWER_CHARS, chance)}.\n\n{ending}")
            writer.writerow([f"c{number}", f"topic {number % 12}", question, number, *outputs])
    return path


def write_choices(path: Path, cases: int) -> Path:
    """Write multiple-choice cases with one model's reasoned answers, their latency and their cost."""
    text = "\n\n".join(topics.values())
    chance = random.Random(cases)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["input", "expected", "output", "latency_ms", "cost_usd"])
        for number in range(cases):
            question = f"Case {number}: {_passage(text, 100, chance)}?\nA. One\nB. Two\nC. Both"
            expected, given = chance.choices("ABC", k=2)
            output = f"Notes: {_passage(text, _ANSWER_CHARS, chance)}.\n\nThe answer is {given}."
            writer.writerow([question, expected, output, chance.randint(50, 900), 0.001])
    return path


def write_votes(path: Path, votes: int, models: int = 30) -> Path:
    """Write an arena's votes: each row has two of the models, and the stronger tends to win."""
    text = "\n\n".join(topics.values())
    chance = random.Random(votes)
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["prompt", "model_a", "model_b", "response_a", "response_b", "winner"])
        for number in range(votes):
            a, b = chance.sample(range(models), 2)
            winner = "model_a" if chance.random() < 0.5 + 0.4 * (a - b) / models else "model_b"
            answers = [f"Notes: {_passage(text, 300, chance)}." for _ in range(2)]
            question = f"Case {number}: {_passage(text, 100, chance)}?"
            writer.writerow([question, f"model-{a}", f"model-{b}", *answers, winner])
    return path
