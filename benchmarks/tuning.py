"""Simulations of how often a change to a judge is called an improvement."""

from dataclasses import dataclass

import numpy as np

from evalcore.analysis.labels.change import Verdicts, agreement_change
from evalcore.analysis.labels.records import Label, Verdict
from evalcore.stats.intervals import Mask

SIZES = (20, 50, 100, 300)


@dataclass(frozen=True)
class Scenario:
    """A judge before and after a change.

    Attributes:
        errors_before: The share of the answers that it gets wrong before.
        errors_after: The share after. None is a judge that then passes every answer.
        passing: The share of the answers that people pass.
        attempts: How many changes are held against the same labels, until one is called better.
        copies: How many labelled answers each question has. The judge errs on them together.
    """

    errors_before: float
    errors_after: float | None
    passing: float = 0.6
    attempts: int = 1
    copies: int = 1


SCENARIOS = {
    "Errs at random on 30%, before and after": Scenario(0.3, 0.3),
    "The same, in any of 10 attempts": Scenario(0.3, 0.3, attempts=10),
    "The same, with 5 answers to each question": Scenario(0.3, 0.3, copies=5),
    "Learns to pass everything, where 85% pass": Scenario(0.35, None, passing=0.85),
    "Errors fall from 30% to 15%": Scenario(0.3, 0.15),
    "Errors fall from 30% to 5%": Scenario(0.3, 0.05),
}


def share_called_improved(scenario: Scenario, questions: int, samples: int) -> float:
    """Simulate held-out labels on so many questions, and count the samples that claim a gain."""
    random = np.random.default_rng(0)
    claims = 0
    for _ in range(samples):
        passes = random.random(questions) < scenario.passing
        labels = _labels(passes, scenario.copies)
        before = _verdicts(labels, passes ^ (random.random(questions) < scenario.errors_before))
        for attempt in range(1, scenario.attempts + 1):
            judged = np.ones(questions, dtype=bool)
            if scenario.errors_after is not None:
                judged = passes ^ (random.random(questions) < scenario.errors_after)
            change = agreement_change(labels, before, _verdicts(labels, judged), attempt)
            if change.outcome == "improved":
                claims += 1
                break
    return claims / samples


def _labels(passes: Mask, copies: int) -> list[Label]:
    return [
        Label(
            key=f"{question} {copy}",
            run_ids=("1",),
            positions=(question,),
            question=str(question),
            votes=(_verdict(passed),),
            notes=(),
            shown_first=(),
            source="file",
            can_test=True,
        )
        for question, passed in enumerate(passes.tolist())
        for copy in range(copies)
    ]


def _verdicts(labels: list[Label], passes: Mask) -> Verdicts:
    return {label.key: _verdict(passes[label.positions[0]]) for label in labels}


def _verdict(passed: bool) -> Verdict:
    return "pass" if passed else "fail"


def main() -> None:
    """Print how often each scenario is called an improvement, by the number of held-out questions."""
    print(f"| The judge | {' | '.join(map(str, SIZES))} |")
    for name, scenario in SCENARIOS.items():
        shares = [share_called_improved(scenario, questions, samples=1000) for questions in SIZES]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} |", flush=True)
