"""The standard traits, which are looked for in any two models' answers."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evalcore.analysis.explanation.traits import defects, patterns
from evalcore.analysis.explanation.traits.answers import HIDDEN, Answers, is_json, prose_of
from evalcore.analysis.explanation.traits.measures import (
    KEY_PREFIX,
    Measure,
    Pattern,
    Rank,
    whole_answer,
)
from evalcore.analysis.found_cases import Span
from evalcore.records.calls import CUT_OFF, REFUSAL
from evalcore.stats.intervals import Floats

_SENTENCE_BREAK = re.compile(r"[.!?]\s|\n")
_MIN_SENTENCE_WORDS = 3
_MIN_SENTENCES = 2
_MIN_WORDS = 15


def _key(name: str) -> str:
    return KEY_PREFIX + name.lower().replace(" ", "-")


def _presence(name: str, predicate: str, pattern: Pattern, rank: Rank = Rank.HABIT) -> Measure:
    """Measure whether a pattern is anywhere in an answer."""
    return Measure(
        key=_key(name),
        name=name,
        predicate=predicate,
        rank=rank,
        compute=pattern.found,
        spans=pattern.spans,
        grows_with="text" if pattern.part == "text" else "prose",
        family=_key(name),
    )


def _feature(name: str, predicate: str, pattern: Pattern) -> Measure:
    return _presence(name, predicate, pattern, Rank.FEATURE)


def _at_edge(name: str, predicate: str, pattern: Pattern) -> Measure:
    """Measure how an answer starts or ends. A long answer has only one start and one end."""
    return replace(_presence(name, predicate, pattern), grows_with=None)


def _count(things: str, pattern: Pattern, family: str = "", rank: Rank = Rank.HABIT) -> Measure:
    """Measure how often a pattern is in an answer. `family` names the trait of its presence."""
    return replace(
        _presence(f"Number of {things}", f"uses more {things}", pattern, rank),
        compute=pattern.counts,
        unit=things,
        family=_key(family or things),
    )


def _failure(
    name: str,
    predicate: str,
    compute: Callable[[Answers], Floats],
    spans: Callable[[str], list[Span]],
) -> Measure:
    return Measure(
        key=_key(name),
        name=name,
        predicate=predicate,
        rank=Rank.FAILURE,
        compute=compute,
        spans=spans,
    )


def _flagged(answers: Answers, flag: str) -> Floats:
    return np.array([flag in flags for flags in answers.flags], dtype=float)


def _refusals(answers: Answers) -> Floats:
    return np.maximum(patterns.REFUSAL.found(answers), _flagged(answers, REFUSAL))


def _cut_off(answers: Answers) -> Floats:
    by_text = [defects.looks_cut_off(text) for text in answers.whole]
    return np.maximum(by_text, _flagged(answers, CUT_OFF))


def _repeating(answers: Answers) -> Floats:
    return np.array([bool(defects.loops(prose)) for prose in answers.prose], dtype=float)


def _empty(answers: Answers) -> Floats:
    return np.array([not text.strip() for text in answers.whole], dtype=float)


def _words(answers: Answers) -> Floats:
    return np.array([len(text.split()) for text in answers.whole], dtype=float)


def _calls_tool(answers: Answers) -> Floats:
    return np.array([bool(calls) for calls in answers.calls], dtype=float)


def _call_counts(answers: Answers) -> Floats:
    return np.array([len(calls) for calls in answers.calls], dtype=float)


def _words_beside_calls(answers: Answers) -> Floats:
    return np.where(_calls_tool(answers), ~answers.only_calls, np.nan)


def _of_calls(
    name: str, predicate: str, compute: Callable[[Answers], Floats], unit: str | None = None
) -> Measure:
    return Measure(
        key=_key(name),
        name=name,
        predicate=predicate,
        rank=Rank.FEATURE,
        compute=compute,
        unit=unit,
        family=_key(name.removeprefix("Number of ")),
        reads_words=False,
    )


def _sentence_lengths(answers: Answers) -> Floats:
    """Return the mean number of words in the sentences of each answer that has several."""
    means = np.full(len(answers), np.nan)
    for index, prose in enumerate(answers.prose):
        sentences = _SENTENCE_BREAK.split(prose.replace(HIDDEN, ""))
        lengths = [sentence.strip().count(" ") + 1 for sentence in sentences]
        lengths = [length for length in lengths if length >= _MIN_SENTENCE_WORDS]
        if len(lengths) >= _MIN_SENTENCES:
            means[index] = sum(lengths) / len(lengths)
    return means


def _word_lengths(answers: Answers) -> Floats:
    """Return the mean number of letters in the words of each answer that has enough of them."""
    means = np.full(len(answers), np.nan)
    for index, prose in enumerate(answers.prose):
        words = [word for word in prose.split() if word.isalpha()]
        if len(words) >= _MIN_WORDS:
            means[index] = len("".join(words)) / len(words)
    return means


LENGTH = Measure(
    key=_key("Length"),
    name="Length",
    predicate="writes longer answers",
    rank=Rank.FEATURE,
    compute=_words,
    unit="words",
    family="length",
)
LENGTH_IN_CHARACTERS = replace(
    LENGTH, key=_key("Characters"), compute=lambda answers: answers.chars, unit="characters"
)
REFUSALS = _failure("Refusals", "refuses", _refusals, patterns.REFUSAL.spans)
CUT_OFF_ENDINGS = _failure("Cut-off endings", "is cut off", _cut_off, defects.ending)
APOLOGIES = _feature("Apologies", "apologises", patterns.APOLOGY)
HEDGES = _feature("Hedges", "hedges", patterns.HEDGE)
QUESTIONS_BACK = _feature("Questions back", "asks a question back", patterns.QUESTION)

MAIN_TRAITS = (
    LENGTH,
    _feature("Bulleted lists", "uses a bulleted list", patterns.BULLET),
    _feature("Numbered lists", "uses a numbered list", patterns.NUMBERED_ITEM),
    _feature("Headings", "uses headings", patterns.HEADING),
    _feature("Bold text", "uses bold text", patterns.BOLD),
    _feature("Code blocks", "includes a code block", patterns.CODE_BLOCK),
    _feature("Tables", "includes a table", patterns.TABLE),
    _feature("Emoji", "uses emoji", patterns.EMOJI),
    REFUSALS,
    APOLOGIES,
    HEDGES,
    QUESTIONS_BACK,
    CUT_OFF_ENDINGS,
    replace(
        _failure(
            "Repetition", "repeats itself", _repeating, lambda text: defects.loops(prose_of(text))
        ),
        grows_with="prose",
    ),
    _failure("Empty answers", "says nothing", _empty, whole_answer),
)
"""The traits that a reader is most likely to look for."""

_OTHER_TRAITS = (
    LENGTH_IN_CHARACTERS,
    Measure(
        key=_key("Sentence length"),
        name="Sentence length",
        predicate="writes longer sentences",
        rank=Rank.HABIT,
        compute=_sentence_lengths,
        unit="words a sentence",
    ),
    Measure(
        key=_key("Word length"),
        name="Word length",
        predicate="uses longer words",
        rank=Rank.HABIT,
        compute=_word_lengths,
        unit="letters a word",
        min_ratio=1.02,
    ),
    Measure(
        key=_key("JSON"),
        name="Bare JSON",
        predicate="writes bare JSON",
        rank=Rank.FEATURE,
        compute=lambda answers: np.array([is_json(text) for text in answers.whole], dtype=float),
        spans=whole_answer,
    ),
    _of_calls("Tool calls", "calls a tool", _calls_tool),
    _of_calls("Number of tool calls", "makes more tool calls", _call_counts, unit="calls"),
    _of_calls("Words beside tool calls", "adds words to a tool call", _words_beside_calls),
    _count("bullet points", patterns.BULLET, "Bulleted lists", Rank.FEATURE),
    _count("numbered items", patterns.NUMBERED_ITEM, "Numbered lists", Rank.FEATURE),
    _count("headings", patterns.HEADING, "Headings", Rank.FEATURE),
    _count("bold phrases", patterns.BOLD, "Bold text", Rank.FEATURE),
    _count("code blocks", patterns.CODE_BLOCK, "Code blocks", Rank.FEATURE),
    _count("emoji", patterns.EMOJI, "Emoji", Rank.FEATURE),
    _count("em dashes", patterns.EM_DASH),
    _count("exclamation marks", patterns.EXCLAMATION),
    _count("remarks in brackets", patterns.BRACKETS),
    _count("contractions", patterns.CONTRACTION),
    _count("commas", patterns.COMMA),
    replace(_count("paragraphs", patterns.PARAGRAPH), spans=None),
    replace(
        _count("mentions of “you”", patterns.YOU, "Second person"),
        key=_key("Number of you"),
        predicate="addresses the reader more",
    ),
    _presence("Nested lists", "nests one list in another", patterns.NESTED_ITEM),
    _presence("Asterisks as bullets", "marks list items with asterisks", patterns.STAR_BULLET),
    _presence("Labelled list items", "starts list items with a label", patterns.LABELLED_ITEM),
    _presence("Spaced lists", "leaves blank lines between list items", patterns.SPACED_ITEMS),
    _presence("Bold lines as titles", "uses a bold line as a title", patterns.BOLD_LINE),
    _presence("Italics", "uses italics", patterns.ITALICS),
    _presence("Inline code", "marks code inside a sentence", patterns.INLINE_CODE),
    _presence("Horizontal rules", "draws a horizontal rule", patterns.RULE),
    _presence("Block quotations", "uses a block quotation", patterns.QUOTATION),
    _presence("LaTeX", "writes formulas in LaTeX", patterns.LATEX),
    _feature("Links", "includes a link", patterns.LINK),
    _presence("Markup tags", "includes markup tags", patterns.TAG),
    _presence("Em dashes", "uses em dashes", patterns.EM_DASH),
    _presence("Exclamation marks", "uses exclamation marks", patterns.EXCLAMATION),
    _presence("Curly quotes", "uses curly quotes or apostrophes", patterns.CURLY_QUOTE),
    _presence("Semicolons", "uses semicolons", patterns.SEMICOLON),
    _presence("Remarks in brackets", "puts remarks in brackets", patterns.BRACKETS),
    _presence("Arrows", "uses arrows", patterns.ARROW),
    _presence("Double spaces", "puts two spaces after a sentence", patterns.DOUBLE_SPACE),
    _presence("AI disclaimers", "says that it is an AI", patterns.AI_DISCLAIMER),
    _presence("Offers of more help", "offers more help", patterns.OFFER),
    _presence("Summaries", "sums up", patterns.SUMMARY),
    _presence("First person", "speaks in the first person", patterns.FIRST_PERSON),
    _presence("First person plural", "speaks as “we”", patterns.WE),
    _presence("Second person", "addresses the reader as “you”", patterns.YOU),
    _presence("Contractions", "uses contractions such as “it's”", patterns.CONTRACTION),
    _presence("Praise for the question", "praises the question", patterns.PRAISE),
    _presence("Lead-in lines", "starts with a line that ends in a colon", patterns.LEAD_IN),
    _at_edge("Ends with code", "ends with a code block", patterns.ENDS_IN_CODE),
    _at_edge("Ends with a list", "ends with a list item", patterns.ENDS_IN_LIST),
    _at_edge("Leading space", "starts with a space or a blank line", patterns.LEADING_SPACE),
    _at_edge("Trailing space", "ends with a space or a line break", patterns.TRAILING_SPACE),
)

CATALOG = (*MAIN_TRAITS, *_OTHER_TRAITS)
