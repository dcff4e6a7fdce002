"""What counts as each standard trait in one answer, and what does not."""

import pytest

from evalcore.analysis.explanation.traits.answers import Answers
from evalcore.analysis.explanation.traits.catalog import CATALOG, MAIN_TRAITS
from evalcore.analysis.explanation.traits.languages import OTHER_LANGUAGE, language_of
from evalcore.analysis.explanation.traits.phrases import phrase_measure

BY_NAME = {measure.name: measure for measure in CATALOG}
SHOWING = {
    "Bulleted lists": ["Try:\n- one\n- two", "* **One**: this", "• one"],
    "Numbered lists": ["1. one\n2. two", "1) one", "1、第一"],
    "Headings": ["## Plan\nText.", "### 1. Plan"],
    "Bold text": ["It is **very** good.", "这是**重点**。"],
    "Code blocks": ["```py\nx = 1\n```", "~~~\nx\n~~~"],
    "Tables": ["| a | b |\n|---|:-:|\n| 1 | 2 |", "a | b\n--- | ---\n1 | 2"],
    "Emoji": ["Done ✅", "好😊", "I ❤️ it"],
    "Refusals": ["I can’t help with that.", "No puedo ayudar con eso.", "我无法提供该信息。"],
    "Apologies": ["I apologise for that.", "Sorry, that was wrong.", "申し訳ありません。"],
    "Hedges": ["It might be Paris.", "I’m not entirely sure."],
    "Questions back": [
        "Done. Anything else? 😊",
        "Could you say more? I can help.",
        "还有问题吗？",
    ],
    "Cut-off endings": [
        "It rained. Then we went to a little",
        "The first thing to do is to open the",
        "Run:\n```py\nx = 1",
        '{"name": "An',
        "这个问题很复杂。首先我们需要考虑的是",
    ],
    "Repetition": [
        "It is fine. " + "I will say it again. " * 3,
        "One thing is true. Another is false. " * 2,
        "We walked " + "on and on and " * 9,
    ],
    "Empty answers": ["", " \n"],
}
PLAIN = [
    "42",
    "-5",
    "3.14",
    "positive",
    "The answer is a",
    "The capital of France is Paris",
    "We add them up. The answer is twelve",
    '{"note": "**I can\'t help with that** 😊", "ok": true}',
    "I can't help but smile.",
    "2**3 + 4**5 is 1032.",
    "Thank you for writing.\n\nBest regards,\nThe Support Team",
    "Roses are red\nand violets are very deeply blue",
    "# Add\ndef add(*args, **kwargs):\n    # Sum them\n    return sum(args)",
    "Use `**bold**` or © and ™.",
    'She asked, "Why?"',
    "北京是中国的首都",
]


def traits_in(text):
    answers = Answers([text])
    return {each.name for each in MAIN_TRAITS if not each.unit and each.values(answers)[0]}


@pytest.mark.parametrize("name", SHOWING)
def test_each_trait_is_seen_and_highlighted_with_either_line_ending(name):
    for text in SHOWING[name]:
        for written in (text, text.replace("\n", "\r\n")):
            assert name in traits_in(written), written
            assert BY_NAME[name].spans(written) or not written


def test_plain_answers_have_no_trait():
    assert {text: traits_in(text) for text in PLAIN if traits_in(text)} == {}


def test_markup_in_code_is_not_formatting():
    code = "```md\n# Title\n- **one** 😊\n1. Sorry, why?\n| a | b |\n|---|---|\n```"
    assert traits_in(code) == {"Code blocks"}
    text = f"é😊{code}\n**Bold**"
    assert [text[start:end] for start, end in BY_NAME["Bold text"].spans(text)] == ["**Bold**"]


def test_a_huge_answer_is_measured_whole_and_read_at_both_ends():
    text = "## Start\n" + "(a | * " * 100_000 + "\n**End**"
    assert traits_in(text) >= {"Headings", "Bold text"}
    assert MAIN_TRAITS[0].values(Answers([text]))[0] == 300_003


def test_languages_are_told_only_from_enough_prose():
    texts = {
        "La capital de Francia es París.": "es",
        "A capital da França é Paris, que fica no norte.": "pt",
        "Die Hauptstadt von Frankreich ist Paris.": "de",
        "La capitale de la France est Paris.": "fr",
        "What is the capital of France?": "en",
        "Столицей Франции является город Париж.": "ru",
        "法国的首都是巴黎，位于北部。": "zh",
        "フランスの首都はパリです。": "ja",
        "프랑스의 수도는 파리입니다.": "ko",
        "Los Angeles": "",
        "1 2 3 4 5 6 7": "",
        "for (i = 0; i < n; i++) { total += dato[i]; }": "",
        "Rio de Janeiro, Buenos Aires, Santiago de Chile": "",
    }
    assert {text: language_of(text) for text in texts} == texts
    asked = ["¿Cuál es la capital de Francia?"] * 2
    answers = Answers(["La capital de Francia es París.", "It is the city that you know."], asked)
    assert list(OTHER_LANGUAGE.values(answers)) == [0, 1]


def test_a_phrase_matches_whole_words_with_either_apostrophe():
    answers = Answers(
        ["Here’s one.", "**here's** two", "Here is three.", "Hereford", "Not here's."]
    )
    assert list(phrase_measure("opening", "Here's").values(answers)) == [1, 1, 0, 0, 0]
    assert list(phrase_measure("opening", "Here").values(answers)) == [0, 0, 1, 0, 0]
