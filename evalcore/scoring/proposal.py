"""Proposing a scorer that fits a dataset."""

from collections.abc import Callable, Sequence
from statistics import median
from typing import Any

from evalcore.records.datasets import Case
from evalcore.scoring.numbers import expected_number
from evalcore.scoring.structured import parse_json


def _is_object(text: str) -> bool:
    try:
        return isinstance(parse_json(text), dict)
    except ValueError:
        return False


def _is_number(text: str) -> bool:
    return expected_number(text) is not None and ("####" in text or len(text.split()) <= 2)


def propose(cases: Sequence[Case]) -> dict[str, Any] | None:
    """A scorer that is fair to terse and wordy answers alike; None if only a judge can grade."""
    expected = [case.answers[0].strip() for case in cases if case.answers]
    if not expected:
        return {"name": "keywords"} if any(case.column("keywords") for case in cases) else None

    def mostly(test: Callable[[str], bool]) -> bool:
        return sum(map(test, expected)) >= 0.9 * len(expected)

    if mostly(_is_object):
        return {"name": "json_match"}
    if mostly(_is_number):
        return {"name": "numeric"}
    if mostly(lambda text: text.strip("().").upper() in tuple("ABCDEFGHIJ")):
        return {"name": "choice"}
    if median(len(text.split()) for text in expected) > 5:
        return {"name": "token_f1"}
    if 1 < len({text.casefold() for text in expected}) <= min(20, len(expected) / 2):
        return {"name": "classification"}
    return {"name": "contains", "whole_words": True}
