"""Telling which model's answers a column describes, in a file with a column for each model."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import model_words

_Span = tuple[int, int]
_IN_NAMES = vocabulary.MODEL_COLUMN | set(
    "model prompt chat instruct base mini turbo pro flash small large sonnet opus haiku shot".split()
)
"""The words in which the names of several models can end."""
_COPY_NUMBER = re.compile(r"[\s._(]+\d+\)?$")


class Ownership(NamedTuple):
    """The output that a column describes, and the column's name without its model."""

    of: str
    name: str


def owners(columns: list[Column], outputs: list[Column]) -> dict[Column, Ownership]:
    """Find the output of each column that is named after one, or that is repeated beside each."""
    by_name = {}
    for column in columns:
        if ownership := _owner_by_name(column, outputs):
            by_name[column] = ownership
    by_place = _owners_by_place(columns, outputs)
    # "Score" and "Score.1" after "Answer 1" and "Answer 2" go by their places, despite the "1".
    if any(column not in by_name for column in by_place):
        return by_name | by_place
    return by_name


def _owner_by_name(column: Column, outputs: list[Column]) -> Ownership | None:
    # In "gpt_score_by_claude", the model after "by" is the judge.
    words = column.words[: column.words.index("by")] if "by" in column.words else column.words
    for short_names in (_full_names, _telling_words):
        spans = []
        for output in outputs:
            for name in short_names(output, outputs):
                if span := _find(words, name):
                    spans.append((span, output))
        # "gpt-4" is also found within "gpt-4-mini", and "a" is also a word.
        spans = [(span, output) for span, output in spans if not _is_within_another(span, spans)]
        if len(spans) == 2 and words[max(spans, key=_start)[0][0]] == "a":
            spans = [min(spans, key=_start)]
        if len({output for _, output in spans}) > 1:
            return None
        if spans:
            (start, end), output = spans[0]
            rest = column.words[:start] + column.words[end:]
            return Ownership(output.name, shared_name(column, rest))
    return None


def _full_names(output: Column, outputs: list[Column]) -> list[str]:
    """A model's name as a header may spell it. "OpenAI" and "llm_text" need their small words."""
    every_word = (word for word in output.words if word not in vocabulary.OUTPUT | {"text"})
    return ["".join(every_word), "".join(model_words(output))]


def _telling_words(output: Column, outputs: list[Column]) -> list[str]:
    """The words that no other model's name has, so that "GPT score" finds "GPT-4o answer"."""
    taken = {word for other in outputs if other is not output for word in model_words(other)}
    own = [word for word in model_words(output) if word not in taken]
    return own if len(own) == 1 else [word for word in own if len(word) > 2]


def _start(found: tuple[_Span, Column]) -> int:
    return found[0][0]


def _is_within_another(span: _Span, found: list[tuple[_Span, Column]]) -> bool:
    return any(other != span and other[0] <= span[0] and span[1] <= other[1] for other, _ in found)


def _find(words: tuple[str, ...], joined: str) -> _Span | None:
    """Find the run of words that spells `joined`, as "gpt", "3" and "5" spell "gpt35"."""
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            if "".join(words[start:end]) == joined:
                return start, end
    return None


def shared_name(column: Column, words: tuple[str, ...]) -> str:
    """Join what is left of a header once its model is taken out, in the header's own style."""
    kept = [word for word in words if word not in ("model", "of", "for", "s")]
    if len(kept) > 1 and kept[0] in ("output", "response", "outputs"):
        kept = kept[1:]
    separator = " " if " " in column.name else "_"
    return (separator.join(kept) or "score") + column.note


def _owners_by_place(columns: list[Column], outputs: list[Column]) -> dict[Column, Ownership]:
    """Find the columns of which one copy follows each output, such as "Score" and "Score 2"."""
    copies: dict[str, list[tuple[Column, Column]]] = defaultdict(list)
    for column in columns:
        earlier = [output for output in outputs if output.position < column.position]
        if earlier:
            copies[_COPY_NUMBER.sub("", column.name)].append((column, earlier[-1]))
    found: dict[Column, Ownership] = {}
    for name, pairs in copies.items():
        if len(outputs) > 1 and [output for _, output in pairs] == outputs:
            found |= {column: Ownership(output.name, name) for column, output in pairs}
    return found


def models_in_scores(scores: list[Column]) -> dict[Column, Ownership]:
    """In a file with no answers, split each score's header into a model and the score's name.

    Nothing is found unless two models have a score of the same name.
    """
    pieces_of = {column: list(re.finditer(r"[^\W_]+", column.plain_name)) for column in scores}
    endings = Counter(_ending(pieces) for pieces in pieces_of.values())
    found = {}
    for column, pieces in pieces_of.items():
        in_model = [piece for piece in pieces if not _is_score_word(piece[0])]
        ending = _ending(pieces)
        if ending and endings[ending] > 1:
            in_model = [piece for piece in in_model if piece is not pieces[-1]]
        if in_model and not column.name.strip().isdigit():
            model = column.name[in_model[0].start() : in_model[-1].end()]
            if model.count("(") > model.count(")"):
                model += ")"
            rest = tuple(piece[0].casefold() for piece in pieces if piece not in in_model)
            found[column] = Ownership(model, shared_name(column, rest))
    names = [ownership.name for ownership in found.values()]
    if len(set(names)) == len(names):
        return {}
    return found


def _ending(pieces: list[re.Match[str]]) -> str:
    """The last word of a header, if it could name a score as "errors" does in "GPT-4 errors"."""
    if len(pieces) < 2:
        return ""
    last = pieces[-1]
    word = last[0].casefold()
    is_apart = last.string[last.start() - 1] in " _"
    return word if is_apart and word.isalpha() and len(word) > 1 and word not in _IN_NAMES else ""


def _is_score_word(word: str) -> bool:
    score_words = vocabulary.SCORE | vocabulary.VAGUE_SCORE | vocabulary.PERSON | {"is"}
    return vocabulary.split_words(word)[0] in score_words
