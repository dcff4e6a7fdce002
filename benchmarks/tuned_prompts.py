"""Simulations of how often a prompt that was tuned on some cases is falsely named the winner."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from evalcore.analysis.paired_values import PairedValues, winner_of
from evalcore.analysis.tuned_cases import SideTuning, Tuning
from evalcore.stats.intervals import ALPHA, Floats

SIZES = ((60, 10), (200, 30), (1000, 50))
"""The number of cases, and the most that the prompt is tuned on."""
RULES = ("all cases", "untuned cases", "both", "Evalcore")


@dataclass(frozen=True)
class Scenario:
    """A prompt B, which was tuned from an earlier one, and the run A that it is compared with.

    Attributes:
        picked: Whether the tuned cases are a random sample, or the earlier prompt's failures.
        learns: The share of the tuned cases that B passes only because it was tuned on them.
        noisy: Whether asking again gives other answers.
        rival: Whether A is the earlier prompt's run, or an unrelated model that is just as good.
        gain: The share of its failures on new cases that B truly mends.
    """

    picked: Literal["random", "failures"]
    learns: float
    noisy: bool = True
    rival: Literal["earlier", "unrelated"] = "earlier"
    gain: float = 0.0


SCENARIOS = {
    "Learns a random sample by heart": Scenario("random", 1.0),
    "Learns A's failures by heart": Scenario("failures", 1.0),
    "Is tried on A's failures, and learns nothing": Scenario("failures", 0.0),
    "Learns its own failures, against another model": Scenario(
        "failures", 1.0, noisy=False, rival="unrelated"
    ),
    "Truly mends half, tuned on a random sample": Scenario("random", 1.0, gain=0.5),
    "Truly mends half, tuned on A's failures": Scenario("failures", 1.0, gain=0.5),
    "The same, with answers that do not vary": Scenario("failures", 1.0, noisy=False, gain=0.5),
}


def winners(scenario: Scenario, cases: int, tuned: int, samples: int) -> dict[str, Counter[object]]:
    """Count, for each rule, the samples in which it names "a", "b" or no winner."""
    random = np.random.default_rng(0)
    counts: dict[str, Counter[object]] = {rule: Counter() for rule in RULES}
    for _ in range(samples):
        values = _simulate(scenario, cases, tuned, random)
        assert values.tuning
        on_all = winner_of(replace(values, tuning=None).overall)
        on_untuned = winner_of(values.without(values.tuning.tuned).overall)
        counts["all cases"][on_all] += 1
        counts["untuned cases"][on_untuned] += 1
        counts["both"][on_all if on_all == on_untuned else None] += 1
        counts["Evalcore"][winner_of(values.overall)] += 1
    return counts


def _simulate(
    scenario: Scenario, cases: int, most_tuned: int, random: np.random.Generator
) -> PairedValues:
    chances = random.beta(2.1, 0.9, cases)  # Cases differ in difficulty, and 70% pass on average.

    def ask() -> Floats:
        return (random.random(cases) < chances).astype(float)

    earlier = ask()
    candidates = np.arange(cases) if scenario.picked == "random" else np.flatnonzero(earlier == 0)
    tuned = np.isin(np.arange(cases), candidates[:most_tuned])
    a = earlier if scenario.rival == "earlier" else ask()
    b = ask() if scenario.noisy else earlier.copy()
    b[random.random(cases) < scenario.gain] = 1
    b[tuned & (random.random(cases) < scenario.learns)] = 1

    nothing = np.zeros(cases, dtype=bool)
    failures = tuned if scenario.picked == "failures" else nothing
    tuning = Tuning(
        a=SideTuning.of(nothing, tuned & ~failures, b == 0),
        b=SideTuning.of(tuned, tuned & ~failures, a == 0),
        failures=failures,
        is_even=False,
    )
    return replace(PairedValues.of_arrays(a, b, binary=True), tuning=tuning)


def main(samples: int = 2000) -> bool:
    """Print how often each rule names A and B. Equal prompts may have a winner 5% of the time."""
    is_valid = True
    for title, scenario in SCENARIOS.items():
        print(title)
        for cases, tuned in SIZES:
            counts = winners(scenario, cases, tuned, samples)
            shares = [
                f"{rule}: A {count['a'] / samples:.1%}, B {count['b'] / samples:.1%}"
                for rule, count in counts.items()
            ]
            print(f"  {tuned} of {cases} cases. {'; '.join(shares)}")
            if not scenario.gain and 1 - counts["Evalcore"][None] / samples > ALPHA:
                is_valid = False
    return is_valid
