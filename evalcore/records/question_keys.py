"""The hash by which a rubric remembers the questions whose labels tuned it."""

import re
import unicodedata

from evalcore.records.datasets import Case
from evalcore.records.text import digest

_SPACE_AND_PUNCTUATION = re.compile(r"[\s.,;:!?'\"“”‘’。]+")


def question_key(text: str) -> str:
    """Hash a question, so that copies in another letter case, spacing or punctuation are one."""
    return digest(_SPACE_AND_PUNCTUATION.sub("", unicodedata.normalize("NFKC", text).casefold()))


def question_of(case: Case) -> str:
    """Return the key of a case's question. A case that has none stands alone."""
    return question_key(case.identity) if case.identity.strip() else case.key
