"""Seeded answers in a chat model's style, and traits to plant in them."""

import random
from collections.abc import Callable
from typing import NamedTuple

from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.evidence import Sample
from evalcore.analysis.explanation.traits.search import Confirmed, confirm

_NOUNS = """budget recipe contract invoice meeting holiday report customer refund order delivery
weather history energy market school language system table function error price garden train river
engine letter window museum planet teacher doctor village forest bridge ticket kitchen""".split()
_VERBS = "changes needs follows covers limits improves affects replaces explains supports".split()
_LINKS = ["of the", "in the", "for a", "with the", "and the", "after every", "near some"]
_ASIDES = ["For example, ", "However, ", "Keep in mind that ", "Perhaps ", "In most cases, "]


def sentence(generator: random.Random) -> str:
    """Make a sentence of everyday words."""
    first, second, *others = generator.sample(_NOUNS, generator.randint(3, 5))
    text = f"the {first} {generator.choice(_VERBS)} the {second}"
    text += "".join(f" {generator.choice(_LINKS)} {noun}" for noun in others)
    if generator.random() < 0.15:
        return f"{generator.choice(_ASIDES)}{text}."
    return f"{text.capitalize()}."


def answer(generator: random.Random, scale: int = 1) -> str:
    """Make an answer. One of twice the `scale` has twice as many paragraphs of the same kinds."""
    blocks = []
    for _ in range(generator.randint(2, 4) * scale):
        sentences = [sentence(generator) for _ in range(generator.randint(2, 3))]
        draw = generator.random()
        if draw < 0.1:
            blocks.append("\n".join(f"- {each}" for each in sentences))
        elif draw < 0.12:
            blocks.append(f"**{generator.choice(_NOUNS)}** " + " ".join(sentences))
        else:
            blocks.append(" ".join(sentences))
    return "\n\n".join(blocks)


def answers(seed: int, pairs: int, scale_b: int = 1) -> tuple[list[str], list[str]]:
    """Make two models' answers in one style."""
    generator = random.Random(seed)
    a = [answer(generator) for _ in range(pairs)]
    return a, [answer(generator, scale_b) for _ in range(pairs)]


def restyled(texts: list[str], seed: int) -> list[str]:
    """Give answers a dozen habits, each in about half of them."""
    habits: list[Callable[[str], str]] = [
        lambda text: text.replace(" of the ", " — of the "),
        lambda text: text.replace(" in the ", "; in the "),
        lambda text: text.replace(" for a ", " (as it were) for a "),
        lambda text: text.replace(" with the ", " with *your* "),
        lambda text: text.replace(" and the ", " and we don’t want the "),
        lambda text: text.replace("\n\n", "\n\n---\n\n", 1),
        lambda text: text.replace("\n\n", "\n\n## Details\n\n", 1),
        lambda text: text.replace("\n\n", "\n\n1. Look.\n2. Decide.\n\n", 1),
        lambda text: f"Certainly! {text}",
        lambda text: f"{text}\n\nOverall, that is all.",
        lambda text: f"{text}\n",
    ]
    generator = random.Random(seed)
    for habit in habits:
        texts = [habit(text) if generator.random() < 0.5 else text for text in texts]
    return texts


class Plant(NamedTuple):
    """A change to an answer, and what the name of the trait that finds it must hold."""

    name: str
    change: Callable[[str], str]


def _inserted(addition: str) -> Callable[[str], str]:
    return lambda text: text.replace(". ", f". {addition} ", 1)


_SPANISH = "La respuesta depende del contrato, porque cada cliente tiene un presupuesto distinto."
PLANTS = [
    Plant(
        "Please consult a qualified professional before acting",
        _inserted("Please consult a qualified professional before acting."),
    ),
    Plant("Opens with “Thanks for asking”", lambda text: f"Thanks for asking! {text}"),
    Plant("Closes with “I hope this helps”", lambda text: f"{text} I hope this helps."),
    Plant("Emoji", lambda text: f"{text} 🎉"),
    Plant("Refusals", lambda text: "I’m sorry, but I can’t help with that request."),
    Plant("Apologies", lambda text: f"I apologize for the confusion. {text}"),
    Plant("Bold text", lambda text: text.replace(" the ", " **the** ", 1)),
    Plant("Tables", lambda text: f"{text}\n\n| x | y |\n|---|---|\n| 1 | 2 |"),
    Plant("Code blocks", lambda text: f"{text}\n\n```python\n# Add\nx = 2**3 + 4**5\n```"),
    Plant("Questions back", lambda text: f"{text} Which one did you mean?"),
    Plant("Spanish", lambda text: _SPANISH),
    Plant("Cut-off endings", lambda text: text[: text.rindex(" the ") + 4]),
    Plant("Repetition", lambda text: text + f" {sentence(random.Random(text))}" * 4),
    Plant("Empty answers", lambda text: ""),
]


def planted(texts: list[str], plant: Plant, seed: int) -> list[str]:
    """Change a random fifth of some answers."""
    chosen = set(random.Random(seed).sample(range(len(texts)), len(texts) // 5))
    return [plant.change(text) if index in chosen else text for index, text in enumerate(texts)]


def shuffled(a: list[str], b: list[str], seed: int) -> tuple[list[str], list[str]]:
    """Exchange the two answers of each pair at random."""
    generator = random.Random(seed)
    pairs = [generator.sample(pair, 2) for pair in zip(a, b, strict=True)]
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs]


def traits_of(a: list[str], b: list[str], questions: list[str] | None = None) -> Confirmed:
    """Search the even pairs, and confirm on the odd ones."""
    samples = []
    for start in (0, 1):
        asked = questions[start::2] if questions else None
        samples.append(Sample(Answers(a[start::2], asked), Answers(b[start::2], asked)))
    return confirm(*samples)
