"""One model's answers, in the forms that traits are measured on."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from evalcore.records.output_calls import split_for_reader
from evalcore.stats.intervals import Floats

HIDDEN = "\x1a"
"""Stands for each character of code in an answer's prose, so that the rest keeps its place."""
UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
"""The ranges of the scripts that put no spaces between words, such as Chinese and Thai."""
OPENING_CHARS = 300
_START_CHARS = 16_000
_END_CHARS = 4_000

_FENCED = re.compile(r"(```+|~~~+)(?:[^\n`]{0,30}\n.*?(?:\1|\Z)|[^\n`]{1,500}\1)", re.DOTALL)
_FENCE_LIMIT = re.compile(r"````````+|~~~~~~~~+")
_INLINE_CODE = re.compile(r"`[^`\n]{1,200}`")
_JSON_START = re.compile(r'\s{0,20}(?:\[\s{0,20})?\{\s{0,20}"|\s{0,20}\[\s{0,20}"')
_PROGRAM_START = re.compile(
    r"\s{0,20}(?:(?:(?:#|//|--) .{0,200}\n\s{0,20}){0,5}"
    r"(?:(?:async )?(?:def|function|func|fn) \w+\(|class \w+ ?[:({]|(?:const|let|var) \w+ = "
    r"|import [\w.]+(?: as \w+)?;?\r?\n|from [\w.]+ import |#include ?[<\"]|public (?:class|static) "
    r"|SELECT [^\n]{1,300}\sFROM )|#!/|<\?php|<\?xml|<!DOCTYPE)"
)


def is_json(text: str) -> bool:
    """Return whether an answer starts as a JSON object or list does, outside any code block."""
    return _JSON_START.match(text) is not None


def code_blocks(text: str) -> list[re.Match[str]]:
    """Find the fenced blocks of code. The last one may lack its closing fence."""
    if "```" not in text and "~~~" not in text:
        return []
    # A long row of these marks is decoration, and searching it for fences would be slow.
    text = _FENCE_LIMIT.sub(lambda row: " " * len(row[0]), text)
    return list(_FENCED.finditer(text))


def prose_of(text: str) -> str:
    """Hide an answer's code, in which `#` is no heading and `**` is not bold."""
    blocks = code_blocks(text)
    if is_json(text) or (not blocks and _PROGRAM_START.match(text)):
        return HIDDEN * len(text)
    pieces, end = [], 0
    for block in blocks:
        pieces += [text[end : block.start()], HIDDEN * len(block[0])]
        end = block.end()
    pieces.append(text[end:])
    return _INLINE_CODE.sub(lambda code: f"`{HIDDEN * (len(code[0]) - 2)}`", "".join(pieces))


def _shortened(text: str) -> str:
    """Keep only the start and the end of a huge answer."""
    if len(text) <= _START_CHARS + _END_CHARS:
        return text
    return f"{text[:_START_CHARS]}\n{text[-_END_CHARS:]}"


class Answers:
    """One model's answers to some cases. Every list and array has an entry for each."""

    def __init__(
        self,
        outputs: Sequence[str],
        questions: Sequence[str] | None = None,
        flags: Sequence[Sequence[str]] | None = None,
    ) -> None:
        """`flags` are what the provider said of each answer, such as that it was cut off."""
        parts = [split_for_reader(output) for output in outputs]
        self.whole = [words for words, _ in parts]
        """The words of each answer. Its tool calls are no part of how it writes."""
        self.calls = [calls for _, calls in parts]
        self.only_calls = np.array(
            [bool(calls) and not words for words, calls in parts], dtype=bool
        )
        self.questions = questions or [""] * len(outputs)
        self.flags = flags or [()] * len(outputs)
        self.measured: dict[str, Any] = {}
        """What has been worked out from these answers, by name, so that it is done only once."""

    def __len__(self) -> int:
        return len(self.whole)

    @cached_property
    def texts(self) -> list[str]:
        """The answers, without the middle of a huge one."""
        return [_shortened(text) for text in self.whole]

    @cached_property
    def prose(self) -> list[str]:
        """The `texts` with their code hidden."""
        return [_shortened(prose_of(text)) for text in self.whole]

    @cached_property
    def chars(self) -> Floats:
        """The length of each whole answer."""
        return np.array([len(text) for text in self.whole], dtype=float)

    @cached_property
    def text_chars(self) -> Floats:
        """The length of each of the `texts`."""
        return np.array([len(text) for text in self.texts], dtype=float)

    @cached_property
    def prose_chars(self) -> Floats:
        """The length of each of the `texts` without its code."""
        return np.array([len(text) - text.count(HIDDEN) for text in self.prose], dtype=float)

    def column(self, part: str) -> Any:
        """Return the "text", "prose" or "opening" of each answer, as an Arrow array."""
        import pyarrow as pa

        if part not in self.measured:
            texts = self.texts if part == "text" else self.prose
            if part == "opening":
                texts = [text[:OPENING_CHARS] for text in texts]
            self.measured[part] = pa.array(texts, pa.large_string())
        return self.measured[part]
