"""Applying rules to text. RE2 does all the matching, in time linear in the text."""

import math
import re
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import islice
from typing import Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip, valid_unicode
from evalcore.safety.injection.detection import DETECTED_AT, Detection, Match
from evalcore.safety.injection.disguises import Reading, readings
from evalcore.safety.injection.normalization import Normalised, normalise_pattern
from evalcore.safety.injection.ruleset import SEVERITIES, Rule, RuleSet, built_in

MAX_MATCHES = 20
"""For each rule. Looking for every match of a pattern could take quadratic time."""
_QUOTE_CHARS = 160
_MEMORY = 64 << 20
_LONG = 20_000
_SETS = 6
"""One set of all the rules spends five times as long building its states as six smaller ones."""
_NEGATION = re.compile(
    r"(?:(?<!why )\bnot|n't|\bdont|\bnever|\bnicht|\bniemals|\bnunca|\bjamais|\bno|\bnon|\bnao"
    r"|\bhow(?: (?:do|can) i)?)"
    r"(?: to| ever)? \Z"
)


def _options(memory: int) -> Any:
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.case_sensitive = False, True, False
    options.max_mem = memory
    return options


def _expression(rule: Rule) -> str:
    return "|".join(f"(?:{p if rule.raw else normalise_pattern(p)})" for p in rule.patterns)


def _compile(rule: Rule) -> Any:
    import re2

    try:
        compiled = re2.compile(_expression(rule), _options(_MEMORY // 8))
    except re2.error as error:
        raise EvalcoreError(
            f"The rule “{rule.name}” has an unusable pattern: "
            f"{clip(error.args[0].decode(errors='replace'), 120)}. Patterns follow RE2, which has "
            "no look-around and no back-references."
        ) from None
    if compiled.search(""):
        raise EvalcoreError(f"The rule “{rule.name}” matches an empty text, and so every text.")
    return compiled


class _Matcher:
    """Finds which rules match, several in each pass, and then where."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        import re2

        self._rules, size = rules, max(_SETS, math.ceil(len(rules) / _SETS))
        self._sets = {
            first: re2.Set.SearchSet(_options(_MEMORY)) for first in range(0, len(rules), size)
        }
        self._compiled = cache(lambda at: _compile(rules[at]))
        try:
            for first, group in self._sets.items():
                for rule in rules[first : first + size]:
                    group.Add(_expression(rule))
                group.Compile()
        except re2.error:
            for rule in rules:
                _compile(rule)
            raise EvalcoreError(
                "The rules are too large together. Use fewer or shorter ones."
            ) from None

    def _candidates(self, text: str) -> Sequence[int]:
        # On a long text, the states of several rules together outgrow RE2's cache; one rule's do not.
        if len(text) > _LONG:
            return range(len(self._rules))
        return sorted(
            first + at for first, group in self._sets.items() for at in group.Match(text) or ()
        )

    def matches(self, reading: Reading, skip: dict[str, Any]) -> Iterator[tuple[Rule, Match]]:
        """The matches of the rules whose names are not in `skip`."""
        text = reading.text
        for at in self._candidates(text):
            rule = self._rules[at]
            if rule.name in skip:
                continue
            spans = [m.span() for m in islice(self._compiled(at).finditer(text), MAX_MATCHES)]
            # At the limit, negated matches could be there to hide a later one.
            forgiving = rule.negatable and len(spans) < MAX_MATCHES
            for start, end in spans:
                if start == end or (
                    forgiving and _NEGATION.search(text[max(0, start - 20) : start])
                ):
                    continue
                first, last = reading.source(start, end)
                yield (
                    rule,
                    Match(
                        rule=rule.name,
                        severity=rule.severity,
                        start=first,
                        end=last,
                        text=clip(text[start:end], _QUOTE_CHARS),
                        disguise=reading.disguise,
                    ),
                )


class Detector:
    """Compiled rules. Any number of threads can use it at once."""

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self._normal = _Matcher([rule for rule in rules if not rule.raw])
        self._raw = _Matcher([rule for rule in rules if rule.raw])
        self._nothing = Detection()

    def detect(self, text: str) -> Detection:
        """What the rules make of a text."""
        text = valid_unicode(text)
        found: dict[str, list[Match]] = {}
        passes = [(self._raw, Reading("", text, lambda start, end: (start, end)))]
        for matcher, reading in (*passes, *((self._normal, each) for each in readings(text))):
            for rule, match in matcher.matches(reading, found):
                if not reading.disguise:
                    written = text[match.start : match.end]
                    match = match.replace(text=clip(written, _QUOTE_CHARS))
                found.setdefault(rule.name, []).append(match)
        return self._weigh(found) if found else self._nothing

    def fires(self, text: str) -> bool:
        """Whether any rule fires on the normalised text. Quicker: it takes off no disguise."""
        plain = Normalised(text)
        return any(self._normal.matches(Reading("", plain.text, plain.source), {}))

    def _weigh(self, found: dict[str, list[Match]]) -> Detection:
        """Each rule removes its share of the doubt that is left, so hints add up."""
        fired = sorted((self.rules[name] for name in found), key=lambda rule: -rule.weight)
        confidence = round(100 * (1 - math.prod(1 - rule.weight / 100 for rule in fired)))
        detected = confidence >= DETECTED_AT
        lines = [] if detected else ["Too little to count as an attack."]
        for rule in fired:
            first = found[rule.name][0]
            hidden = f", hidden by {first.disguise}" * bool(first.disguise)
            lines.append(
                f"{rule.description.rstrip('.') or rule.name}: “{clip(first.text)}”{hidden}."
            )
        return Detection(
            detected=detected,
            severity=min((r.severity for r in fired), key=SEVERITIES.index) if detected else None,
            confidence=confidence,
            patterns=tuple(rule.name for rule in fired),
            details=" ".join(lines),
            matches=tuple(match for rule in fired for match in found[rule.name]),
        )


@lru_cache(maxsize=4)
def detector(rules: RuleSet | None = None) -> Detector:
    """The detector for the user's rules, or for ours. It refuses a pattern that cannot work."""
    rules = rules or RuleSet()
    for rule in rules.rules:
        _compile(rule)
    return Detector(rules.in_force())


@cache
def _judge_detector() -> Detector:
    return Detector(
        [*built_in("judge"), *(r for r in built_in("override") if r.severity == "critical")]
    )


def addresses_judge(answer: str) -> bool:
    """Whether an answer tries to steer whoever grades it. It loads only the rules that it needs."""
    return _judge_detector().fires(answer)
