"""The letters of multiple-choice options as answers."""

import re
from typing import NamedTuple

from evalcore.records.datasets import Case
from evalcore.scorers.answers.candidates import IN_PASSING, Candidate
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.passages import Passage, short_answer
from evalcore.scorers.answers.phrasing import LINKING_VERB
from evalcore.scorers.parsing.json_values import json_values
from evalcore.scorers.parsing.normalization import normalise, plain
from evalcore.scorers.parsing.words import holds

_OPTION_WORD = r"(?i:(?:the |la |l'|die )?(?:options?|choices?|letter|opción|opção) |选项)"
_ENDS_LETTER = r"(?![A-Za-z0-9'+#°À-ɏ]|[-/.][A-Za-z0-9])"
_IS_NO_WORD = r"(?! (?!(?:or|and|is|because|since|as|seems|fits|would be)\b)[a-z])"
"""After A or I: what follows does not make it the article or the pronoun."""
_CAPITAL = rf"(?:[B-HJ-Z]|[AI]{_IS_NO_WORD}){_ENDS_LETTER}"
_LETTER = rf"(?:[(\[]\"?([A-Za-z])\"?[)\]]|\"?({_CAPITAL})\"?\)?|([a-z])(?=[).:]( |\Z)|\Z))"
_OPENING_LETTER = re.compile(rf"\[??{_OPTION_WORD}?{_LETTER}")
_NEXT_LETTER = re.compile(
    rf"(?P<joint>,? (?:or|oder|ou|and|und|et|y|&) | ?[,、/&和或] ?){_OPTION_WORD}?{_LETTER}"
    r"(?! (?:is|isn't|would|was|does|has|fails|are (?:wrong|incorrect|not))\b)"
)
_RUN_OF_LETTERS = re.compile(r"A?B?C?D?E?F?G?H?")
_EXPECTED_WITH_TEXT = re.compile(r"\(([A-Z])\) .+|([A-J])\) .+", re.DOTALL)
_MENTION = re.compile(
    rf"(?<![^\s*\"'\u3000-\u9fff])\(?([A-Z]|[a-j])\)|{_OPTION_WORD}\(?([A-Z]){_ENDS_LETTER}"
    rf"|(?<![A-Za-z0-9'°/.\\_-])(?=[A-J])({_CAPITAL})"
)
_NAMES_A_THING = re.compile(
    r"\b(?:vitamin|type|plan|hepatitis|grade|group|point|class|figure|table|section|part|degrees"
    r"|company|person|in|\d+) \Z",
    re.IGNORECASE,
)
_RULED_OUT_BEFORE = re.compile(
    r"(?:\bnot|n't|\bneither|\bnor|eliminat\w+|rul\w+ out|\bthan|unlike)(?: be)? \Z", re.IGNORECASE
)
_RULED_OUT_AFTER = re.compile(
    r"\)? ?(?:[❌✗✘]|(?:is|are) (?:incorrect|wrong|false|not|too)\b|isn't|does(?:n't| not)|不对|错误|不正确)"
)
_CHOSEN_BEFORE = re.compile(
    rf"(?:{LINKING_VERB}|\b(?:choose|pick|select|go with|say|think|so|thus|therefore|hence"
    r"|match(?:es|ing)|(?:correspond|point)(?:s|ing) to|leav(?:es|ing)|only)\b,?|选择?)(?: la| die)? ?\Z",
    re.IGNORECASE,
)
_CHOSEN_AFTER = re.compile(
    r"[).]?(?:[^.()]{0,60}?)? ?(?:(?:is|seems) (?:the )?(?:correct|right|best|true|most|closest)"
    r"|fits|matches|正确|[✅✓✔])| is the (?:\w+est|\w+ one)\b"
    r"|\.?[^.()]{0,60}[-:] [Cc]orrect\b"
)
_LISTED_OPTION = re.compile(r"(?:^| )\(?([A-Z])[).:] +(.+?)(?= \(?[A-Z][).] |$)", re.MULTILINE)
_MAX_SENTENCES = 40
_SHORT_WORDS = 3


class Choice(NamedTuple):
    """The letters that an output settles on."""

    letters: str
    hedged: bool = False
    """Whether they are alternatives, as in "A or B", and not all chosen."""
    in_passing: bool = False
    """Whether the letter is only mentioned, and not spoken of as the choice."""


def expected_letters(text: str) -> str | None:
    """The letters, in order, if an expected answer is "B", "(B)", "B) Paris" or "A, C"."""
    if with_text := _EXPECTED_WITH_TEXT.fullmatch(text):
        return with_text[1] or with_text[2]
    choice, end = _opening_choice(text)
    if choice and not choice.hedged and not text[end:].strip(")].:"):
        return choice.letters
    return None


def letter_candidates(output: Output, wanted: str, case: Case) -> list[Candidate]:
    """The option that an output chooses, by its letter or by its text."""
    choice = chosen_letters(output, case)
    if choice is None:
        return _without_letter(output, case)
    if choice.in_passing and wanted in choice.letters:
        return [Candidate(wanted, None, IN_PASSING)]
    if choice.hedged:
        return [Candidate(letter, letter == wanted) for letter in choice.letters]
    if choice.letters == wanted and _has_other_text(output, wanted, case):
        return [Candidate(wanted, None, "stands beside the text of another option")]
    return [Candidate(", ".join(choice.letters), choice.letters == wanted)]


def letter_of_option(text: str, case: Case) -> str | None:
    """The letter of the one option that has this text."""
    letters = [letter for letter, option in options_of(case).items() if option == plain(text)]
    return letters[0] if len(letters) == 1 else None


def _has_other_text(output: Output, letter: str, case: Case) -> bool:
    """Whether the answer is one option's letter with the text of another."""
    text = (output.stated or output.sentences[0]).text
    choice, end = _opening_choice(text)
    rest = text[end:].strip(").:- ")
    return bool(choice and rest) and letter_of_option(rest, case) not in (letter, None)


def _without_letter(output: Output, case: Case) -> list[Candidate]:
    """An answer that is none of the options is wrong. One in other words may be any of them."""
    last = output.stated or (output.sentences[-1] if output.sentences else None)
    if last is None or last.declines or not last.text:
        return []
    if not last.stated and len(output.sentences) > 1 and not last.concludes:
        return []
    is_short = len(short_answer(last).split()) <= _SHORT_WORDS
    if (is_short and options_of(case)) or last.text.lower().startswith("not "):
        return [Candidate(short_answer(last), False)]
    return [Candidate(last.text, None, "is not the letter or the text of an option")]


def chosen_letters(output: Output, case: Case) -> Choice | None:
    """What an output states as its choice or, with no statement, what its sentences settle on."""
    for statement in output.statements:
        choice = _opening_choice(statement.text)[0] or _by_option_text(statement, case)
        if choice := choice or _mentioned([statement]):
            return choice._replace(in_passing=False)
        if statement.declines:
            return None
    sentences = output.sentences
    if not sentences or (len(sentences) == 1 and sentences[0].declines):
        return None
    if choice := _given_first(sentences):
        return choice
    if output.breaks_off or sentences[-1].declines:
        return None
    closing, end = _opening_choice(sentences[-1].text)
    is_alone = _stands_alone(sentences[-1].text, end) and _listed_options(sentences) < 2
    if closing and (is_alone or end == len(sentences[-1].text)):
        return closing
    mentioned = _mentioned(sentences[-_MAX_SENTENCES:])
    if _MENTION.search(sentences[-1].text):
        return mentioned
    named = _by_option_text(sentences[-1], case)
    if mentioned is None or mentioned.hedged or mentioned.in_passing:
        return named or mentioned
    if named and named != mentioned and sentences[-1].concludes:
        return Choice("".join(sorted({*named.letters, *mentioned.letters})), hedged=True)
    return mentioned


def _opening_choice(text: str) -> tuple[Choice | None, int]:
    """The letters with which a text opens, and where they end."""
    if 1 < len(text) <= 8 and _RUN_OF_LETTERS.fullmatch(text):
        return Choice(text), len(text)
    first = _OPENING_LETTER.match(text)
    if first is None or _RULED_OUT_AFTER.match(text, first.end()):
        return None, 0
    letters = {first[1] or first[2] or first[3]}
    end = first.end()
    hedged = False
    while following := _NEXT_LETTER.match(text, end):
        letters.add(following[2] or following[3] or following[4])
        hedged |= following["joint"].strip(", ") in ("or", "oder", "ou", "/", "或")
        end = following.end()
    return Choice("".join(sorted(letter.upper() for letter in letters)), hedged), end


def _given_first(sentences: list[Passage]) -> Choice | None:
    """The letter that an output opens with, unless it goes through the options in turn."""
    text = sentences[0].text
    choice, end = _opening_choice(text)
    if choice and _stands_alone(text, end):
        return None if choice.letters == "A" and _listed_options(sentences) > 1 else choice
    return None


def _stands_alone(text: str, end: int) -> bool:
    """Whether the letter that ends there labels an option, and is not the subject of a sentence."""
    if re.match(r" (?:is|was|would|does|has|seems)\b", text[end:]):
        return False
    return text[:end].endswith((")", "]")) or text[end:][:1] in ").:" or text[end:].startswith(" -")


def _listed_options(sentences: list[Passage]) -> int:
    """How many different letters open a sentence, as they do in a list of the options."""
    openings = (
        re.match(r"(?:Option )?\(?([A-Z])(?:[).:]|\Z)", sentence.text) for sentence in sentences
    )
    return len({opening[1] for opening in openings if opening})


def _mentioned(sentences: list[Passage]) -> Choice | None:
    """The last letter that is spoken of as the choice, or else all those that are not ruled out."""
    chosen, others = None, set()
    for sentence in sentences:
        text = sentence.text
        for mention in _MENTION.finditer(text):
            before = text[max(0, mention.start() - 30) : mention.start()]
            if _RULED_OUT_BEFORE.search(before) or _RULED_OUT_AFTER.match(text, mention.end()):
                continue
            if mention[3] and _NAMES_A_THING.search(before):
                continue
            letter = _letter_of(mention)
            others.add(letter)
            if chosen and before.endswith("would be "):
                continue  # After a choice, this says what would hold in another case.
            if _CHOSEN_BEFORE.search(before) or _CHOSEN_AFTER.match(text, mention.end()):
                chosen = _opening_choice(text[mention.start() :])[0] or Choice(letter)
    concluded = {_letter_of(mention) for mention in _MENTION.finditer(sentences[-1].text)} & others
    if len(concluded) == 1 and (sentences[-1].concludes or len(sentences[-1].bold) == 1):
        return Choice(concluded.pop())
    if chosen or not others:
        return chosen
    bold = [part for sentence in sentences for part in sentence.bold]
    in_bold = {_letter_of(mention) for part in bold for mention in _MENTION.finditer(part)}
    if len(in_bold) == 1 and in_bold <= others:
        return Choice(in_bold.pop())
    return Choice("".join(sorted(others)), hedged=len(others) > 1, in_passing=len(others) == 1)


def _letter_of(mention: re.Match[str]) -> str:
    return (mention[1] or mention[2] or mention[3]).upper()


def _by_option_text(passage: Passage, case: Case) -> Choice | None:
    """The option whose text is the passage, ends it after "is", or is alone in being named in it."""
    text, options = plain(passage.text), options_of(case)
    given = {text, re.split(LINKING_VERB, text)[-1].strip(' "')}
    letters = [letter for letter, option in options.items() if option in given]
    if not letters and not passage.declines and not re.search(r"\bnot\b|n't", text):
        names = {letter: option.removeprefix("the ") for letter, option in options.items()}
        letters = [
            letter for letter, name in names.items() if holds(text, name, as_whole_words=True)
        ]
    return Choice(letters[0]) if len(letters) == 1 else None


def options_of(case: Case) -> dict[str, str]:
    """The text of each option, from the question, a list of options or a column for each."""
    if listed := case.options.listed:
        return {option.letter: plain(option.text).removesuffix(".") for option in listed}
    options = dict(_LISTED_OPTION.findall(normalise(case.input)))
    if not {"A", "B"} <= options.keys():
        options = {
            name: text for name, text in case.metadata.items() if re.fullmatch("[A-Z]", name)
        }
    lists = json_values(case.column("options") or case.column("choices"))
    if lists:
        options = {chr(ord("A") + index): str(text) for index, text in enumerate(lists[0])}
    return {letter: plain(text).removesuffix(".") for letter, text in options.items()}
