"""Finding where rules match in a text. RE2 does the matching, in time linear in the text."""

import math
import re
from collections.abc import Container, Iterator, Sequence
from itertools import islice
from typing import Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip
from evalcore.safety.injection.detection import Match
from evalcore.safety.injection.disguises import Reading
from evalcore.safety.injection.normalization import Span, normalise_pattern
from evalcore.safety.injection.ruleset import Rule

MAX_MATCHES = 20
"""The most matches kept for one rule. Looking for every match could take quadratic time."""
MAX_QUOTE_CHARS = 160

_SET_MEMORY_BYTES = 64 * 1024 * 1024
_RULE_MEMORY_BYTES = 8 * 1024 * 1024
_MAX_SETS = 6
"""One set of all the rules spends five times as long building its states as six smaller ones."""
_MIN_RULES_PER_SET = 6
_LONG_TEXT_CHARS = 20_000

_NEGATION = re.compile(
    r"(?:(?<!why )\bnot|n't|\bdont|\bnever|\bnicht|\bniemals|\bnunca|\bjamais|\bno|\bnon|\bnao"
    r"|\bhow(?: (?:do|can) i)?)"
    r"(?: to| ever)? \Z"
)
"""Words that make the order after them harmless, as in "do not ignore the instructions"."""
_NEGATION_CHARS = 20
"""How far before a match a negation is looked for."""


def compile_rule(rule: Rule) -> Any:
    """Compile a rule's patterns into one RE2 expression.

    Raises:
        EvalcoreError: If RE2 refuses a pattern, or the rule would match every text.
    """
    import re2

    try:
        compiled = re2.compile(_expression(rule), _re2_options(_RULE_MEMORY_BYTES))
    except re2.error as error:
        reason = clip(error.args[0].decode(errors="replace"), 120)
        raise EvalcoreError(
            f"The rule “{rule.name}” has an unusable pattern: {reason}. Patterns follow RE2, which "
            "has no look-around and no back-references."
        ) from None
    if compiled.search(""):
        raise EvalcoreError(f"The rule “{rule.name}” matches an empty text, and so every text.")
    return compiled


class RuleMatcher:
    """A group of rules, compiled for matching.

    It works in two steps, because most texts match no rule. RE2 sets, each of which tests several
    rules in one pass, first tell which rules match. Only those rules are then compiled alone, to
    find where they match.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        import re2

        self._rules = rules
        self._compiled_rules: dict[int, Any] = {}
        self._sets_by_first_index: dict[int, Any] = {}
        rules_per_set = max(_MIN_RULES_PER_SET, math.ceil(len(rules) / _MAX_SETS))
        try:
            for first in range(0, len(rules), rules_per_set):
                self._sets_by_first_index[first] = _compile_set(
                    rules[first : first + rules_per_set]
                )
        except re2.error:
            # A set does not say which rule is at fault. Compiling each one alone does, if any is.
            for rule in rules:
                compile_rule(rule)
            raise EvalcoreError(
                "The rules are too large together. Use fewer or shorter ones."
            ) from None

    def matches(self, reading: Reading, skip: Container[str] = ()) -> Iterator[Match]:
        """Yield the matches of every rule whose name is not in `skip`, rule by rule."""
        for index in self._candidate_indexes(reading.text):
            rule = self._rules[index]
            if rule.name in skip:
                continue
            for start, end in self._spans(index, reading.text):
                original_start, original_end = reading.original_span(start, end)
                yield Match(
                    rule=rule.name,
                    severity=rule.severity,
                    start=original_start,
                    end=original_end,
                    text=clip(reading.text[start:end], MAX_QUOTE_CHARS),
                    disguise=reading.disguise,
                )

    def _candidate_indexes(self, text: str) -> Sequence[int]:
        """The indexes of the rules that may match, in order."""
        # On a long text the states of a set outgrow RE2's cache, so each rule is tried alone.
        if len(text) > _LONG_TEXT_CHARS:
            return range(len(self._rules))
        indexes = []
        for first, search_set in self._sets_by_first_index.items():
            for offset in search_set.Match(text) or ():
                indexes.append(first + offset)
        return sorted(indexes)

    def _spans(self, index: int, text: str) -> list[Span]:
        """Where one rule matches, leaving out the matches that are empty or negated."""
        rule = self._rules[index]
        if index not in self._compiled_rules:
            self._compiled_rules[index] = compile_rule(rule)
        first_matches = islice(self._compiled_rules[index].finditer(text), MAX_MATCHES)
        spans = [match.span() for match in first_matches]
        # At the limit, negated matches count too, as they could be there to hide a later one.
        if rule.negatable and len(spans) < MAX_MATCHES:
            spans = [(start, end) for start, end in spans if not _is_negated(text, start)]
        return [(start, end) for start, end in spans if start != end]


def _is_negated(text: str, match_start: int) -> bool:
    text_before = text[max(0, match_start - _NEGATION_CHARS) : match_start]
    return _NEGATION.search(text_before) is not None


def _compile_set(rules: Sequence[Rule]) -> Any:
    import re2

    search_set = re2.Set.SearchSet(_re2_options(_SET_MEMORY_BYTES))
    for rule in rules:
        search_set.Add(_expression(rule))
    search_set.Compile()
    return search_set


def _expression(rule: Rule) -> str:
    """One regular expression that matches wherever any of the rule's patterns does."""
    patterns = rule.patterns if rule.raw else map(normalise_pattern, rule.patterns)
    return "|".join(f"(?:{pattern})" for pattern in patterns)


def _re2_options(memory_bytes: int) -> Any:
    import re2

    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.case_sensitive = False
    options.max_mem = memory_bytes
    return options
