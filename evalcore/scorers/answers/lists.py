"""Lists of items, sorted words and sequences of brackets as answers."""

import re
from collections import Counter
from itertools import groupby

from evalcore.scorers.answers.candidates import Candidate
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.markup import without_markup
from evalcore.scorers.answers.passages import LIST_ITEM, MAX_PASSAGE_CHARS, Passage, sentences_of
from evalcore.scorers.answers.phrasing import FUNCTION_WORDS, LINKING_VERB

_SEPARATOR = re.compile(r", |,(?!\d{3}\b)|[;、\n]")
_WORD = re.compile(r"-?\d+(?:[.,/]\d+)*(?!\w)(?<!\d,\d)(?<!\d,\d\d)|[^\s,;、<>→|\"()\[\]{}]+")
_CONJUNCTIONS = frozenset(("and", "und", "et", "&", "-", "then"))
_CLAUSE_WORDS = frozenset("i you he she we they it is are was were can will do does yes no".split())
_ASKS_TO_SORT = re.compile(
    r"\b(?:sort|order|rank|arrang|sequence|alphabeti|chronolog|ascending|descending|revers|tri[ez])"
    r"|排序",
    re.IGNORECASE,
)
_ASKS_FOR_ORDER = re.compile(
    rf"{_ASKS_TO_SORT.pattern}|\bfrom (?:\w+ ){{1,2}}to\b|\b(?:\w+est|most \w+) (?:first|last|to)\b"
    r"|\b(?:in|de)creasing",
    re.IGNORECASE,
)
_ASKS_FOR_SET = re.compile(r"\b(?:name|list|which|what are|who are|find all)\b", re.IGNORECASE)
_LEAD_IN = re.compile(
    rf"{LINKING_VERB}|\b(?:have|get|gives(?: us)?|leaves us with|includes?)\b", re.IGNORECASE
)
_REMARK = re.compile(
    r" \((?=[a-z]+ )| - |,? (?:which|because|since|in (?:that|this|\w+al) order|(?:are|is) the)\b"
)
_TABLE_HEADER = re.compile(r"^\|[^\n]{1,200}\n\|[-:| ]+$", re.MULTILINE)
_TABLE_ROW = re.compile(r"^\|(?: ?\d+\.? ?\|)? ?([^|\n]+?) ?\|$", re.MULTILINE)
_BRACKETS = "()[]{}<>"
_BRACKET_RUN = re.compile(
    r"(?<![\w])(?:[(\[{<](?!\w)|(?<![\w.-])[)\]}>])(?:[ ,\"']*[()\[\]{}<>](?!\w))*"
)
_MAX_ITEM_WORDS = 4
_MAX_PASSAGES = 40
_CLOSING_PASSAGES = 6


def is_brackets(text: str) -> bool:
    """Whether an expected answer is made of brackets alone."""
    return bool(text) and not text.strip(_BRACKETS + " ")


def is_list(text: str, question: str) -> bool:
    """Whether an expected answer is short items between separators, or words to be put in order."""
    items = [item.split() for item in _SEPARATOR.split(text) if item.strip()]
    if len(items) == 1:
        return _is_word_list(text.split(), question)
    if any(len(item) > _MAX_ITEM_WORDS for item in items):
        return False
    if any(len(item) > 1 and _CLAUSE_WORDS.intersection(_words(" ".join(item))) for item in items):
        return False
    is_name = len(items) == 2 and text[0].isupper() and not _ASKS_FOR_SET.search(question)
    return not is_name or bool(_ASKS_TO_SORT.search(question))  # As in "Paris, France".


def _is_word_list(words: list[str], question: str) -> bool:
    if len(words) < 2:
        return False
    words = _words(" ".join(words))
    if _ASKS_TO_SORT.search(question) and set(words) <= set(_words(question)):
        return True
    if all(re.fullmatch(r"-?[\d.]+", word) for word in words):
        return True
    if len(words) >= 3 and _is_shuffled_in(words, _words(question[-MAX_PASSAGE_CHARS:])):
        return True
    has_grammar = len(FUNCTION_WORDS.intersection(words)) > len(words) / 5
    is_sorted = sorted(words) in (words, words[::-1])
    return len(words) >= 4 and is_sorted and not has_grammar


def _is_shuffled_in(words: list[str], asked: list[str]) -> bool:
    """Whether the question ends with the same words in another order, in whatever language."""
    given = asked[-len(words) :]
    return given != words and sorted(given) == sorted(words)


def list_candidates(output: Output, expected: str, question: str) -> list[Candidate]:
    """The list that an output states, or else its last list of mostly the expected items."""
    wanted = _words(expected)
    if output.stated:
        text = _list_in(output.stated.text, wanted)
        return [_compare(text, expected, question)] if text else []
    passages = _passages(output)
    if not passages:
        return []
    if output.breaks_off:  # A list needs no full stop, so it may be whole all the same.
        last = _compare(_list_in(passages[0], wanted), expected, question)
        return [last] if last.right else []
    if not _SEPARATOR.search(expected):
        for passage in passages:
            if _lists_the_words(passage, wanted, question):
                return [_compare(_list_in(passage, wanted), expected, question)]
    for passage in (*passages[:_CLOSING_PASSAGES], passages[-1]):
        text = _list_in(passage, wanted)
        if 2 * len(set(wanted).intersection(_words(text))) >= len(set(wanted)):
            return [_compare(text, expected, question)]
    return [Candidate(output.sentences[-1].text, False)] if output.sentences else []


def _lists_the_words(passage: str, wanted: list[str], question: str) -> bool:
    """Whether most of the expected words stand in a row, other than as the question has them."""
    known = set(wanted)
    words = [word for word in _words(passage) if word in known or word not in _CONJUNCTIONS]
    rows = [list(row) for is_known, row in groupby(words, known.__contains__) if is_known]
    longest = max(rows, key=len, default=[])
    is_echo = longest != wanted and " ".join(longest) in " ".join(_words(question))
    return 2 * len(longest) > len(wanted) and not is_echo


def _passages(output: Output) -> list[str]:
    """The last sentences, latest first, and the first one. A list with a line for each item is one."""
    passages: list[str] = []
    in_list = False
    for line in _tables_as_lists(output.text).split("\n"):
        item = LIST_ITEM.match(line)
        text = without_markup(line[item.end() :] if item else line)
        is_item = bool(text) and len(text.split()) <= _MAX_ITEM_WORDS and not text.endswith(":")
        is_item = is_item and (bool(item) or len(text.split()) == 1)
        if is_item and in_list:
            passages[-1] += f", {text}"
        elif is_item:
            passages.append(text)
        else:
            passages += [sentence.text for sentence in sentences_of(line)]
        in_list = is_item
    chosen = [*reversed(passages[-_MAX_PASSAGES:]), *passages[:1]]
    return [passage[:MAX_PASSAGE_CHARS] for passage in chosen]


def _tables_as_lists(text: str) -> str:
    """A table with one column of items, perhaps beside their numbers, is a list."""
    if "|" not in text:
        return text
    return _TABLE_ROW.sub(r"- \1", _TABLE_HEADER.sub("", text))


def _list_in(text: str, wanted: list[str]) -> str:
    """The text without the words that lead up to the list, and without a remark after it."""
    text = ", ".join(LIST_ITEM.sub("", line, count=1) for line in text.split("\n"))
    if _words(text) == wanted:
        return text
    for lead_in in reversed(list(_LEAD_IN.finditer(text))):
        rest = text[lead_in.end() :]
        follows = set(wanted).intersection(_words(rest))
        if lead_in[0].casefold() not in wanted and 2 * len(follows) >= len(set(wanted)):
            text = rest
            break
    return _REMARK.split(text)[0].strip(": ")


def _words(text: str) -> list[str]:
    words = (word.strip(".:!?'*`") for word in _WORD.findall(text.casefold()))
    return [word for word in words if word]


def _compare(text: str, expected: str, question: str) -> Candidate:
    has_separators = bool(_SEPARATOR.search(expected))
    wanted = _words(expected)
    ignored = _CONJUNCTIONS | {"the", "a", "an"}
    if not has_separators:
        ignored = _CONJUNCTIONS - set(wanted)
    given = [word for word in _words(text) if word not in ignored]
    wanted = [word for word in wanted if word not in ignored]
    if given == wanted:
        return Candidate(text, True)
    if Counter(given) == Counter(wanted):
        if not has_separators or _ASKS_FOR_ORDER.search(question):
            return Candidate(text, False)
        is_given = set(wanted) <= set(_words(question))  # Then the task may be to order them.
        if _ASKS_FOR_SET.search(question) and not is_given:
            return Candidate(text, True)
        return Candidate(text, None, "has the right items in another order")
    unknown = set(given) - set(wanted) - set(_words(question))
    is_in_order = [word for word in given if word in wanted] == wanted
    if len(unknown) > 1 and not has_separators and is_in_order:
        return Candidate(text, None, "has the right items among other words")
    same_length = len(_items(text)) == len(_items(expected))
    if has_separators and same_length and not Counter(wanted) - Counter(given):
        return Candidate(text, None, "has the right items among other words")
    return Candidate(text, False)


def _items(text: str) -> list[str]:
    return [item for item in _SEPARATOR.split(text.replace(" and ", ", ")) if item.strip()]


def bracket_candidates(output: Output, expected: str, question: str) -> list[Candidate]:
    """The brackets that an output gives. They may follow those of the question, which they close."""
    run = _bracket_run(output)
    if run is None:
        return [Candidate(output.stated.text, False)] if output.stated else []
    wanted = expected.replace(" ", "")
    given = "".join(character for character in run if character in _BRACKETS)
    asked = max(re.findall(r"[()\[\]{}<>]+", question.replace(" ", "")), key=len, default="")
    return [Candidate(run, given in (wanted, asked + wanted))]


def _bracket_run(output: Output) -> str | None:
    """The run of brackets that is likeliest to be the answer."""
    if output.stated:
        passages: list[Passage] = [output.stated]
    elif output.breaks_off:  # Brackets need no full stop, so they may be whole all the same.
        passages = output.sentences[-1:]
    else:
        passages = output.sentences[-3:][::-1]
        if output.sentences and is_brackets(output.sentences[0].text):
            passages.insert(0, output.sentences[0])
        bold = [
            part for sentence in output.sentences for part in sentence.bold if is_brackets(part)
        ]
        if len(set(bold)) == 1 and not passages[0].concludes:
            passages.insert(0, Passage(bold[0]))
    for passage in passages:
        runs: list[str] = _BRACKET_RUN.findall(
            re.sub(r",? (?:and then|and|then|followed by) ", " ", passage.text)
        )
        runs = [run for run in runs if passage.stated or run.strip("([{< ,\"'")]
        if runs:  # Brackets that only open are a part of the explanation.
            return runs[0] if passage.text.startswith(runs[0]) else runs[-1]
    return None
