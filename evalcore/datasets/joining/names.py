"""What the names of files and columns say about their content."""

import re
from collections.abc import Sequence

from evalcore.datasets.roles import vocabulary

_GENERIC = frozenset(
    """model models output outputs response responses answer answers prediction predictions pred
    preds completion completions generation generations generated result results eval evals
    evaluation data dataset file export sample samples batch run log logs text content message reply
    actual llm ai bot assistant final raw all my the test tests dev val validation train sheet book
    untitled stdin rows case cases question questions prompt prompts input inputs score scores
    scored grade grades graded rating ratings judgment judgments judgement judgements downloads
    desktop documents tmp temp home work workspace fd out tool tools function call calls called
    toolcalls""".split()
)
_QUESTIONS = frozenset(
    "question questions prompt prompts case cases input inputs task tasks problems queries".split()
)
_GOLD = frozenset(
    """gold golden truth groundtruth reference references ref refs expected label labels key
    solution solutions target targets correct""".split()
)
_SPLITS = frozenset("test dev val validation train dataset data benchmark testset".split())
_SIDE = re.compile(
    r"\b(?:v\d+|base|baseline|candidate|control|before|after|old|new|sft|dpo|ours|prod|production"
    r"|staging|(?:zero|few|\d+) ?shot|cot|(?:fine)?tuned"
    r"|(?:model|system|run|prompt|variant) ?(?:\d+|[a-h]))\b"
    r"|^(?:(?:output|answer|response|result|pred|prediction)s? )?[a-d]$"
)
_COPY_MARK = re.compile(r"(?:\s*\(\d+\)|(?: -)? copy(?: \d+)?)$", re.IGNORECASE)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT[\d:.+-]+")


def words_of(name: str) -> list[str]:
    """Split a name at its punctuation, in lower case."""
    return re.findall(r"[^\W_]+", name.casefold())


def own_words(name: str) -> list[str]:
    """The words of a name that are not used for just any file or column of answers."""
    return [word for word in words_of(name) if word not in _GENERIC]


def without_copy_mark(stem: str) -> str:
    """Remove what a browser or a file manager adds to the name of a second copy."""
    return _COPY_MARK.sub("", stem)


def without_time(stem: str) -> str:
    """Remove the time of day with which some tools name their files."""
    return _TIME.sub("", stem).strip("_- ")


def is_generic(name: str) -> bool:
    """Whether a name such as "model_outputs" could be that of any model's answers."""
    return not own_words(without_copy_mark(name))


def names_a_model(name: str) -> bool:
    """Whether a name reads like that of a model, or of one side of an experiment."""
    return vocabulary.names_a_model(name) or bool(_SIDE.search(" ".join(words_of(name))))


def are_a_pair(stem: str, other: str) -> bool:
    """Whether two files' names differ in one word of several, as in "oldbot answers"."""
    mine, theirs = words_of(stem), words_of(other)
    if len(mine) != len(theirs) or len(mine) < 2 or names_questions(stem):
        return False
    return sum(one != another for one, another in zip(mine, theirs, strict=True)) == 1


def names_questions(stem: str) -> bool:
    """Whether a file's name says that it holds the questions."""
    return not _QUESTIONS.isdisjoint(words_of(stem)) and not names_a_model(stem)


def names_expected_answers(stem: str) -> bool:
    """Whether a file's name says that its answers are the right ones, and not a model's."""
    words = words_of(stem)
    if names_a_model(stem):
        return False
    return names_questions(stem) or not _GOLD.isdisjoint(words) or _SPLITS.issuperset(words)


def _split_labels(labels: Sequence[str]) -> tuple[list[list[str]], int, int]:
    """Split labels into words and separators, and count those that all start and end with."""
    pieces = [re.split(r"([_/ -]+)", label) for label in labels]
    shortest = min(map(len, pieces), default=0)
    start = end = 0
    while start < shortest - 1 and len({each[start] for each in pieces}) == 1:
        start += 1
    while start + end < shortest - 1 and len({each[-1 - end] for each in pieces}) == 1:
        end += 1
    return pieces, start, end


def differing_parts(labels: Sequence[str]) -> list[str]:
    """Each label without the words with which all of them start and end."""
    pieces, start, end = _split_labels(labels)
    return ["".join(each[start : len(each) - end]).strip("_/ -") for each in pieces]


def shared_part(labels: Sequence[str]) -> str:
    """The words with which all the labels start and end."""
    (first, *_), start, end = _split_labels(labels)
    ends = ("".join(first[:start]), "".join(first[len(first) - end :]))
    return " ".join(filter(None, (part.strip("_/ -") for part in ends)))
