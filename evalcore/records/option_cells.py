"""Reading the options of a multiple-choice question from its cells, and giving them letters."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase
from typing import NamedTuple

from evalcore.records.cell_values import nested_value, texts_in
from evalcore.records.text import digest, valid_unicode

_MARK = re.compile(
    r"(?<![^\s,;|])[(\[]?([A-Za-z]|\d\d?)"
    r"(?: ?[)\]][.:]?|\.(?=\s)|[．、：]|(?<=[A-Za-z]):|(?<=[A-Z])(?:\.(?![A-Z]\.)| -(?= )))\s*"
)
"""What stands before an option that has a letter or a number already, such as "B. " or "(2)"."""
_CONTINUES_A_MARK = re.compile(r"(?:(?:only|and|or)\b(?: \(?\w\)| only|\W*\Z)|[,&]|\Z)")
"""In an option such as "(1) only" or "(1) and (2)", the mark names a statement of the question."""
_LETTER_IN_NAME = re.compile(r"(?:.*[\W_]|op|opt|option|choice|answer)?([a-z])", re.IGNORECASE)
_NUMBER_IN_NAME = re.compile(r"(\D*)(\d{1,3})")
_LABELS_COLUMN = re.compile(r".+[._ ]labels?", re.IGNORECASE)
_TEXT_KEYS = ("text", "choices", "options", "content", "value")
_LABEL_KEYS = ("label", "key", "letter")


class Option(NamedTuple):
    """One option of a multiple-choice question.

    Attributes:
        letter: The letter under which a model is shown it. Beyond Z, it is the option's number.
        text: Its text, without any letter that the file put before it.
        label: The letter or the number that the file gave it, if any.
        place: Its place among the file's options, counted from 0.
    """

    letter: str
    text: str
    label: str
    place: int


class Options(NamedTuple):
    """The options of one case, and whether its input lists them already."""

    listed: tuple[Option, ...] = ()
    in_input: bool = False

    @property
    def lettered(self) -> str:
        """A line for each option, as in "B. Jupiter"."""
        return "\n".join(f"{option.letter}. {option.text}" for option in self.listed)


class _Item(NamedTuple):
    """An option as the file writes it."""

    label: str
    text: str


@lru_cache(maxsize=64)
def read_options(cells: tuple[tuple[str, str], ...], question: str, added: str = "") -> Options:
    """Read a case's options.

    Args:
        cells: The name and the text of each of its option columns.
        question: Its input, which may list the options under letters of its own.
        added: The right answer, if the cells hold only wrong ones. It is put among them, in an
            order that depends only on the texts, so that every run sees the same one.
    """
    items = _items(cells)
    if added and items:
        texts = {added.strip(), *(item.text for item in items if item.text)}
        items = [_Item("", text) for text in sorted(texts, key=lambda text: digest(question, text))]
    listed = tuple(
        Option(_letter(place, len(items)), item.text, item.label, place)
        for place, item in enumerate(items)
        if item.text
    )
    if as_in_input := _as_listed_in(question, listed):
        return Options(as_in_input, in_input=True)
    are_bare_letters = bool(listed) and all(option.text == option.letter for option in listed)
    return Options(listed, in_input=are_bare_letters and bool(_marked_items(question)))


def holds_labels(column: str) -> bool:
    """Whether a column holds the letters of options and not their texts, as `choices.label` does."""
    return bool(_LABELS_COLUMN.fullmatch(column))


def _letter(place: int, options: int) -> str:
    return ascii_uppercase[place] if options <= len(ascii_uppercase) else str(place + 1)


def _items(cells: Sequence[tuple[str, str]]) -> list[_Item]:
    """The options in the file's order. A blank one stays, so that the rest keep their places."""
    labels: list[str] = []
    texts = {}
    for name, cell in cells:
        if holds_labels(name) and len(cells) > 1:
            labels = texts_in(nested_value(cell)) or []
        else:
            texts[name] = cell.strip()
    if len(texts) == 1:
        items = _items_in_cell(*texts.values())
    else:
        items = [_Item("", texts[name]) for name in _in_order(list(texts))]
    items = _without_marks(items)
    if len(labels) == len(items) == len(set(labels)) and labels not in (["1", "0"], ["0", "1"]):
        return [_Item(label, item.text) for label, item in zip(labels, items, strict=True)]
    return items


def _in_order(columns: list[str]) -> list[str]:
    """Sort columns that end in a letter or a number each. Others stay in the file's order."""
    letters = {
        name: match[1].upper() for name in columns if (match := _LETTER_IN_NAME.fullmatch(name))
    }
    if "".join(sorted(letters.values())) == ascii_uppercase[: len(columns)]:
        return sorted(columns, key=letters.__getitem__)
    numbers = {
        name: int(match[2]) for name in columns if (match := _NUMBER_IN_NAME.fullmatch(name))
    }
    if len(numbers) == len(columns):
        return sorted(columns, key=numbers.__getitem__)
    return columns


def _items_in_cell(cell: str) -> list[_Item]:
    """Read the options that one cell holds, as a list, an object or a text."""
    items = _items_in_value(nested_value(cell))
    if items is None:
        items = _marked_items(cell, from_start=True)
        if not items:
            separator = next((sign for sign in "\n|;," if sign in cell), "\n")
            items = [_Item("", text) for text in cell.split(separator) if text.strip()]
    return [_Item(item.label, valid_unicode(item.text).strip()) for item in items]


def _items_in_value(value: object) -> list[_Item] | None:
    if isinstance(value, list):
        return [_item_in_list(item) for item in value]
    if not isinstance(value, dict):
        return None
    texts = _under(value, _TEXT_KEYS)
    if isinstance(texts, list):
        labels = texts_in(_under(value, _LABEL_KEYS)) or []
        if len(labels) != len(texts):
            labels = [""] * len(texts)
        return [_Item(label, str(text)) for label, text in zip(labels, texts, strict=True)]
    by_key = {str(key): "" if text is None else str(text) for key, text in value.items()}
    if any(len(key) > 2 for key in by_key) and set(by_key.values()) <= {"0", "1", "0.0", "1.0"}:
        return [_Item("", key) for key in by_key]  # BIG-bench gives each option's text a score.
    return [_Item(key, by_key[key]) for key in _in_order(list(by_key))]


def _item_in_list(item: object) -> _Item:
    if isinstance(item, dict) and (text := _under(item, _TEXT_KEYS)) is not None:
        return _Item(str(_under(item, _LABEL_KEYS) or ""), str(text))
    return _Item("", "" if item is None else str(item))


def _under(value: dict[object, object], keys: Sequence[str]) -> object:
    return next((value[key] for key in keys if key in value), None)


def _without_marks(items: list[_Item]) -> list[_Item]:
    """Take the letters off options that each start with their own, as "A) Mars" does."""
    bare = []
    for place, item in enumerate(items):
        mark = _MARK.match(item.text)
        if not item.text:
            bare.append(item)
        elif (
            mark
            and _is_mark_of(mark[1], place)
            and not _CONTINUES_A_MARK.match(item.text, mark.end())
        ):
            bare.append(_Item(mark[1], item.text[mark.end() :]))
        else:
            return items
    return bare


def _is_mark_of(mark: str, place: int) -> bool:
    return mark == str(place + 1) or mark.upper() == ascii_uppercase[place : place + 1]


def _marked_items(text: str, *, from_start: bool = False) -> list[_Item]:
    """Split a text at its last series of marks, such as "A." then "B.", or "1)" then "2)".

    The last series is taken because worked examples come before the question itself.
    """
    last_series: list[re.Match[str]] = []
    series: dict[str, list[re.Match[str]]] = {}
    for mark in _MARK.finditer(text):
        style = re.sub("[A-Z]", "A", re.sub("[a-z]", "a", re.sub(r"\d+", "1", mark[0].strip())))
        marks = series.setdefault(style, [])
        if _is_mark_of(mark[1], len(marks)):
            marks.append(mark)
            if from_start and text[: marks[0].start()].strip():
                continue
            if len(marks) > 1:
                last_series = marks
        elif _is_mark_of(mark[1], 0) and not from_start:
            series[style] = [mark]
    ends = [mark.start() for mark in last_series[1:]] + [len(text)]
    return [
        _Item(mark[1], text[mark.end() : end].strip().rstrip(",;|").strip())
        for mark, end in zip(last_series, ends, strict=False)
    ]


def _as_listed_in(question: str, options: tuple[Option, ...]) -> tuple[Option, ...]:
    """The options under the letters that the question gives them, or none if it does not list them."""
    if not options or not all(option.text in question for option in options):
        return ()
    items = dict(enumerate(_marked_items(question)))
    found = {}
    # The longest goes first, so that "10" is not taken for the start of "100".
    for option in sorted(options, key=lambda option: -len(option.text)):
        places = [place for place, item in items.items() if item.text.startswith(option.text)]
        if not places:
            return ()
        mark = items.pop(places[0]).label
        label = mark if mark.isdecimal() else ""
        found[places[0]] = option._replace(letter=_letter(places[0], len(options)), label=label)
    return tuple(found[place] for place in sorted(found))
