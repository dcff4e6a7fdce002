"""What a sample saves, and what extending one does to false winners: `python -m benchmarks samples`."""

import csv
import random
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.measuring import EVALCORE, measure
from evalcore.stats.extensions import after_extensions
from evalcore.stats.intervals import paired_estimate

_FILE_CASES = 100_000
_TRIALS = 10_000
_WHOLE = 1319
_DISAGREEMENT = 0.275
_LOOKS = {
    "200 only": [200],
    "the whole only": [_WHOLE],
    "100, 200, 400, 800": [100, 200, 400, 800],
    "every 100 up to 1,300": list(range(100, _WHOLE, 100)),
    "200, then the whole": [200, _WHOLE],
    "every 100, then the whole": [*range(100, _WHOLE, 100), _WHOLE],
}


def false_winners(sizes: list[int]) -> tuple[float, float]:
    """Return how often equal models get a winner at any of the sizes: with plain looks, and ours."""
    generator = np.random.default_rng(0)
    chances = [_DISAGREEMENT / 2, 1 - _DISAGREEMENT, _DISAGREEMENT / 2]
    plain = ours = 0
    for _ in range(_TRIALS):
        gaps = generator.choice([-1.0, 0.0, 1.0], _WHOLE, p=chances)
        looks = [paired_estimate(gaps[:size], binary=True) for size in sizes]
        plain += any(look.sign for look in looks)
        ours += any(
            after_extensions(look, 0 if size == _WHOLE else extensions).sign
            for extensions, (size, look) in enumerate(zip(sizes, looks, strict=True))
        )
    return plain / _TRIALS, ours / _TRIALS


def write_file(path: Path) -> None:
    """Write sums with their answers, and two models' outputs."""
    generator = random.Random(0)
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "input", "expected", "output_a", "output_b"])
        for number in range(_FILE_CASES):
            x, y = generator.randrange(9999), generator.randrange(9999)
            sums = [x + y + (generator.random() > rate) for rate in (0.7, 0.75)]
            outputs = [f"Adding {x} and {y}, the answer is {given}." for given in sums]
            writer.writerow([number, f"What is {x} plus {y}?", x + y, *outputs])


def main() -> None:
    """Print the false winners of each way of extending, and the time of a sample and of the whole."""
    for name, sizes in _LOOKS.items():
        plain, ours = false_winners(sizes)
        print(f"{name}: {plain:.1%} false winners with plain looks, {ours:.1%} in Evalcore")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        path = folder / "sums.csv"
        write_file(path)
        for title, arguments, home in [
            ("100 cases of a new file", [str(path), "--limit", "100"], "first"),
            ("100 cases of the stored dataset", ["sums", "--limit", "100"], "first"),
            (f"All {_FILE_CASES:,} cases of a new file", [str(path)], "second"),
        ]:
            measured = measure([*EVALCORE, "run", *arguments], folder / home)
            print(f"{title}: {measured.seconds:.1f} s in {measured.megabytes:.0f} MB")
