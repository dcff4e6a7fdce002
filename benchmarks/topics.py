"""Seeded simulations of a loss in one unlabelled topic, and of two models that are alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalcore.analysis.explanation.topic_groups import group_texts
from evalcore.analysis.explanation.topics import tested_topics
from evalcore.analysis.paired_values import PairedValues

SUBJECTS = {
    "refunds": "refund;money back;refund for the return;returned parcel refund;return label",
    "passwords": "password reset;login password;locked login;forgotten password;login code",
    "delivery": "late delivery;courier tracking;delivery address;tracking link;delivery courier",
    "recipes": "pasta recipe;oven recipe;baking bread in the oven;soup recipe;baking a cake",
    "python": "python function;python loop;python exception;recursive function;nested loop",
    "flights": "cheap flight;flight baggage;airport transfer;airport baggage;cancelled flight",
    "taxes": "income tax;tax deduction;tax deadline;pension income;mortgage deduction",
    "football": "football league;football coach;league table;penalty in football;youth coach",
    "gardens": "garden soil;tomato plants;garden plants;compost for the soil;pruning in a garden",
    "medicine": "fever symptoms;medicine dose;medicine for a fever;flu symptoms;vaccine dose",
}
"""For each subject, the things that people ask about."""
_FRAMES = (
    "Can you help me with the {0}? It is about the {1}.",
    "Hello, I have a question about the {0} and the {1}. Thanks!",
    "My colleague mentioned the {0}. What should I know about the {1}?",
    "Please explain the {0}, and then the {1}.",
)
_PEOPLE = "Ana Ben Chen Dara Emil Farah Gus Hana Ivan Jo Kofi Lena Mo Nia Omar Pia".split()
PASS_RATE = 0.85
PASS_RATE_IN_LOSS = 0.35


class Rates(NamedTuple):
    """The shares of samples with each outcome."""

    found: float
    """A flagged topic consists mostly of the subject in which B was made worse."""
    false_alarms: float
    """Any topic is flagged, although the sides were shuffled."""


def questions(subjects: int, cases: int, seed: int = 0) -> tuple[list[str], list[str]]:
    """Return templated questions, and the subject of each. All subjects share the templates."""
    random = np.random.default_rng(seed)
    labels = random.choice(list(SUBJECTS)[:subjects], cases).tolist()
    texts = []
    for index, label in enumerate(labels):
        things = random.choice(SUBJECTS[label].split(";"), 2, replace=False)
        question = random.choice(_FRAMES).format(*things)
        texts.append(f"Customer message {index} from {random.choice(_PEOPLE)}: {question}")
    return texts, labels


def rates(texts: Sequence[str], labels: Sequence[str], samples: int) -> Rates:
    """Plant a loss in each subject in turn, and test the topics with and without shuffled sides."""
    random = np.random.default_rng(0)
    grouped = group_texts(texts)
    cases_by_name = {name: grouped.numbers == index for index, name in enumerate(grouped.names)}
    subjects = sorted(set(labels))
    found = false_alarms = 0
    for sample in range(samples):
        in_subject = np.array(labels) == subjects[sample % len(subjects)]
        a = (random.random(len(texts)) < PASS_RATE).astype(float)
        pass_rates = np.where(in_subject, PASS_RATE_IN_LOSS, PASS_RATE)
        b = (random.random(len(texts)) < pass_rates).astype(float)
        topics = tested_topics(cases_by_name, PairedValues.of_arrays(a, b, binary=True), [])
        flagged = [cases_by_name[topic.name] for topic in topics if topic.flagged]
        found += any(in_subject[cases].mean() > 0.5 for cases in flagged)
        shuffled = PairedValues.of_arrays(*random.permuted([a, b], axis=0), binary=True)
        topics = tested_topics(cases_by_name, shuffled, [])
        false_alarms += any(topic.flagged for topic in topics)
    return Rates(found / samples, false_alarms / samples)


def main() -> None:
    """Print the table on topics in docs/statistics.md."""
    print("Subjects; cases; how often the planted loss is found; false alarms with shuffled sides")
    for subjects, cases in ((3, 200), (5, 300), (10, 500), (10, 1000)):
        seeds = [rates(*questions(subjects, cases, seed), samples=100) for seed in range(10)]
        found, false_alarms = np.mean(seeds, axis=0)
        print(f"| {subjects} | {cases:,} | {found:.1%} | {false_alarms:.1%} |", flush=True)
