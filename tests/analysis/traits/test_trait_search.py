"""Seeded samples in which the right traits are known."""

import random

import numpy as np
import pytest

from benchmarks.trait_answers import PLANTS, Plant, answers, planted, restyled, shuffled, traits_of
from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.evidence import Sample
from evalcore.analysis.explanation.traits.search import confirm


def names(a, b, questions=None):
    return [trait.name for trait in traits_of(a, b, questions).traits]


def test_shuffled_sides_give_nothing():
    a, b = answers(0, 120)
    b = restyled(b, 0)
    assert [names(*shuffled(a, b, seed)) for seed in range(10)] == [[]] * 10
    assert traits_of(a, a).identified is None


@pytest.mark.parametrize("plant", PLANTS, ids=lambda plant: plant.name)
def test_a_trait_planted_in_a_fifth_is_found_once_alone_and_among_many(plant):
    a, b = answers(1, 200)
    (found,) = set(names(a, planted(b, plant, 1))) - {"Length"}
    assert plant.name in found
    among_many = names(a, planted(restyled(b, 1), plant, 1))
    assert any(plant.name in name for name in among_many)
    assert len(among_many) <= 10


def test_a_model_that_is_merely_longer_has_only_length():
    a, b = answers(2, 300, scale_b=3)
    (trait,) = traits_of(a, b).traits
    assert (trait.name, trait.unit) == ("Length", "words")
    assert trait.a == pytest.approx(np.mean([len(text.split()) for text in a[1::2]]))
    assert names(a, [f"{text}\n\n{more}" for text, more in zip(a, b, strict=True)]) == ["Length"]
    assert len(names(a, planted(b, PLANTS[0], 2))) == 2


def test_exchanging_the_sides_mirrors_the_result():
    a, b = answers(3, 160)
    b = restyled(b, 3)
    found, turned = traits_of(a, b), traits_of(b, a)
    assert [(t.key, t.a, t.b) for t in found.traits] == [(t.key, t.b, t.a) for t in turned.traits]
    assert found.identified == turned.identified > 0.95


def test_the_rule_is_not_fitted_on_the_held_out_pairs():
    def sample(emoji_in_b, bold_in_b, both):
        """In the last kind of pair, B has the emoji and A has the trait that is usually B's."""
        b = ["Yes 🎉"] * emoji_in_b + ["**Yes**"] * bold_in_b
        a = ["Yes"] * len(b) + [text for text, _ in both]
        return Sample(Answers(a), Answers(b + [text for _, text in both]))

    searched = sample(40, 40, [("**Yes**", "Yes 🎉")] * 10)
    held_out = sample(40, 40, [("Yes 🎉", "**Yes**")] * 10)
    assert confirm(searched, held_out).identified == pytest.approx(80 / 90)


def test_two_habits_in_the_same_answers_are_both_shown():
    a, b = answers(4, 200)
    assert len(names(a, planted(planted(b, PLANTS[1], 4), PLANTS[3], 4))) == 2


def test_a_closing_phrase_without_a_stop_is_not_a_cut_off_ending():
    a, b = answers(5, 200)
    plant = Plant("", lambda text: f"{text} Have a lovely day")
    assert names(a, planted(b, plant, 5)) == ["Closes with “Have a lovely day”"]


def test_words_from_the_question_and_function_words_are_no_phrases():
    a, b = answers(6, 200)
    questions = ["Explain solar panels." if n % 3 == 0 else "Explain it." for n in range(200)]
    echoing = [
        text.replace(" the ", " the solar panels ", 1) if n % 3 == 0 else text
        for n, text in enumerate(b)
    ]
    assert names(a, echoing, questions) == []
    assert names([text.replace(" of the ", " in the ") for text in a], b) == []


def test_the_copies_of_one_question_make_no_trait():
    a, b = answers(7, 100)
    b[:30] = ["Thanks for asking! 🎉"] * 30
    sample = Sample(Answers(a), Answers(b), np.maximum(np.arange(100), 29))
    assert confirm(sample, sample).traits == []


def test_chinese_has_whole_phrases_and_a_length_in_characters():
    generator = random.Random(8)

    def chinese(sentences):
        characters = [chr(0x4E00 + n) for n in range(400)]
        return "".join("".join(generator.sample(characters, 12)) + "。" for _ in range(sentences))

    a, b = [chinese(3) for _ in range(200)], [chinese(5) for _ in range(200)]
    found = traits_of(a, planted(b, Plant("", lambda text: text + "希望这对你有帮助。"), 8)).traits
    assert [(trait.name, trait.unit) for trait in found] == [
        ("Length", "characters"),
        ("Closes with “希望这对你有帮助”", None),
    ]


def test_short_answers():
    generator = random.Random(9)
    numbers = [str(generator.randrange(100)) for _ in range(200)]
    assert names(numbers, numbers[::-1]) == []
    labels = [generator.choice(["positive", "negative"]) for _ in range(200)]
    unsure = planted(labels, Plant("", lambda text: "doubtful"), 9)
    assert "Answers only “doubtful”" in names(labels, unsure)
    objects = [f'{{"total": {number}}}' for number in numbers]
    assert "Code blocks" in names(objects, [f"```json\n{text}\n```" for text in objects])
    assert names([""] * 20, [""] * 20) == names(["a", "b"], ["c", "d"]) == []
