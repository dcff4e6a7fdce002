"""How well and how fast traits are found: `python -m benchmarks traits`.

The accuracy on real models needs the public data in the folder that `EVALCORE_REFERENCE` names.
"""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import combinations, pairwise
from pathlib import Path
from statistics import mean

import evalcore
from benchmarks.measuring import require
from benchmarks.trait_answers import PLANTS, answers, planted, restyled, shuffled, traits_of
from evalcore.analysis.explanation.halves import Halves, split_in_halves
from evalcore.analysis.explanation.traits import find_traits, standard_traits, trait_cases
from evalcore.workspace import Workspace

NULL_SAMPLES = 300
LONGER_SAMPLES = 50
PLANTED_SAMPLES = 20
PAIRS = 200
LARGE_FILE = 100_000


def false_findings() -> bool:
    """Print how often a trait is reported where there is none, or none but length."""
    rates = []
    for pairs in (80, PAIRS):
        found = 0
        for seed in range(NULL_SAMPLES):
            a, b = answers(seed, pairs)
            found += bool(traits_of(*shuffled(a, restyled(b, seed), seed)).traits)
        rates.append(found / NULL_SAMPLES)
        print(f"Shuffled sides, {pairs} pairs: a trait in {found} of {NULL_SAMPLES} samples")
    for scale in (2, 4):
        wrong = 0
        for seed in range(LONGER_SAMPLES):
            traits = traits_of(*answers(seed, PAIRS, scale)).traits
            wrong += [trait.name for trait in traits] != ["Length"]
        rates.append(wrong / LONGER_SAMPLES)
        print(f"B {scale} times as long: not length alone in {wrong} of {LONGER_SAMPLES} samples")
    return require(max(rates) <= 0.05, "a false trait in at most 5% of samples")


def planted_traits() -> bool:
    """Print how often a trait in a fifth of B's answers is found under its own name."""
    rates = []
    for pairs, has_habits in ((80, False), (PAIRS, False), (PAIRS, True)):
        missed: Counter[str] = Counter()
        for seed in range(PLANTED_SAMPLES):
            a, b = answers(seed, pairs)
            if has_habits:
                b = restyled(b, seed)
            for plant in PLANTS:
                traits = traits_of(a, planted(b, plant, seed)).traits
                if not any(plant.name in trait.name for trait in traits):
                    missed[plant.name] += 1
        rate = 1 - missed.total() / (PLANTED_SAMPLES * len(PLANTS))
        setting = "among eleven other habits" if has_habits else "alone"
        print(f"Planted {setting}, {pairs} pairs: {rate:.1%} found. Missed: {dict(missed)}")
        if pairs == PAIRS:
            rates.append(rate)
    return require(min(rates) >= 0.9, f"90% of planted traits found from {PAIRS} pairs")


def seconds(work: Callable[[], object]) -> float:
    """The processor time that some work takes."""
    started = time.process_time()
    work()
    return time.process_time() - started


def count_word_pairs(halves: Halves) -> None:
    """The plain script: read the same sample, and count the answers with each pair of words."""
    for half in (halves.searched, halves.held_out):
        pairs = halves.read(halves.start_of(half))
        for texts in (pairs.a, pairs.b):
            counts: Counter[tuple[str, str]] = Counter()
            for words in (text.lower().split() for text in texts):
                counts.update(set(pairwise(words)))


def timing(halves: Halves) -> str:
    """Say how long the search takes, and how that compares with the plain script."""
    ours = seconds(partial(find_traits, halves, None))
    return f"{ours:.2f} s, {ours / seconds(partial(count_word_pairs, halves)):.1f} × a plain script"


def real_models(workspace: Workspace, folder: Path, target: float) -> bool:
    """Print how often the traits tell each two of the models in a folder apart."""
    report = evalcore.run(sorted(folder.glob("*.jsonl")), scorers=["none"], workspace=workspace)
    shares = []
    for a, b in combinations([workspace.runs.get(run.id) for run in report.runs], 2):
        halves = split_in_halves(workspace.analysis.pairings.of(a, b))
        found = find_traits(halves, None)
        shares.append(found.identified or 0.5)
        print(f"{a.model} and {b.model}: {shares[-1]:.1%} of {found.held_out}, {timing(halves)}")
        print("  " + "; ".join(trait.name for trait in found.traits))
    return require(mean(shares) >= target, f"{target:.0%} identified in {folder.name}")


def large_file(workspace: Workspace) -> None:
    """Print the time of the search, and of finding a trait's cases, in a large file."""
    a, b = answers(0, 5_000, scale_b=3)
    b = restyled(b, 0)
    rows = [
        {"input": f"Question {n}", "a": f"{a[n % len(a)]} {n}", "b": f"{b[n % len(b)]} {n}"}
        for n in range(LARGE_FILE)
    ]
    report = evalcore.run(rows, outputs=["a", "b"], scorers=["none"], workspace=workspace)
    runs = [workspace.runs.get(run.id) for run in report.runs]
    halves = split_in_halves(workspace.analysis.pairings.of(*runs))
    print(f"The search in {LARGE_FILE:,} cases: {timing(halves)}")
    times = {
        name: seconds(partial(trait_cases, halves.pairing.store, runs, key))
        for key, name in standard_traits().items()
    }
    slowest = max(times, key=times.__getitem__)
    print(
        f"A trait's cases: {mean(times.values()):.2f} s, and {times[slowest]:.2f} s for {slowest}"
    )


def main() -> bool:
    """Print the rates and the times, and return whether the targets are met."""
    met = [false_findings(), planted_traits()]
    with tempfile.TemporaryDirectory() as home:
        workspace = Workspace(Path(home))
        if reference := os.environ.get("EVALCORE_REFERENCE"):
            met.append(real_models(workspace, Path(reference, "arena-hard"), 0.8))
            met.append(real_models(workspace, Path(reference, "vicuna"), 0.85))
        large_file(workspace)
    return all(met)
