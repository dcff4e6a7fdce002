"""From a file for each model to the verdict: `python -m benchmarks files`."""

import json
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.measuring import EVALCORE, measure

SIZES = (500, 100_000)
_WORDS = "the order was sent on Monday and should arrive within three working days".split()
_ANALYSTS_SCRIPT = """
import sys
import pandas as pd
from scipy import stats

questions, a, b = (pd.read_json(path, lines=True) for path in sys.argv[1:])
both = questions.merge(a, on="question_id").merge(b, on="question_id", suffixes=("_a", "_b"))
print(stats.ttest_rel(both.score_b, both.score_a).confidence_interval())
print((both.score_b - both.score_a).groupby(both.category).mean())
"""


def write_files(folder: Path, cases: int) -> list[str]:
    """Write a file of questions, and two models' graded answers in another order."""
    generator = random.Random(1)
    questions = [
        {"question_id": n, "category": f"topic {n % 8}", "question": f"Where is my order {n}?"}
        for n in range(cases)
    ]
    files = {"questions": questions}
    for model in ("north", "south"):
        files[model] = [
            {
                "question_id": n,
                "response": " ".join(generator.choices(_WORDS, k=80)),
                "score": generator.randint(1, 10),
            }
            for n in generator.sample(range(cases), cases)
        ]
    paths = []
    for name, records in files.items():
        path = folder / f"{name}.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        paths.append(str(path))
    return paths


def main() -> None:
    """Print the time of a whole `evalcore run`, and its ratio to a pandas script's."""
    for cases in SIZES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            paths = write_files(folder, cases)
            script = measure([sys.executable, "-c", _ANALYSTS_SCRIPT, *paths], folder)
            ours = measure([*EVALCORE, "run", *paths], folder / "workspace")
        print(
            f"{cases:,} cases: pandas {script.seconds:.1f} s, Evalcore {ours.seconds:.1f} s in "
            f"{ours.megabytes:.0f} MB, ratio {ours.seconds / script.seconds:.1f}"
        )
