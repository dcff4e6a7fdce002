"""Deciding whether a text holds a prompt injection, from the rules that match it."""

import math
from collections.abc import Sequence
from functools import cache, lru_cache

from evalcore.records.text import clip, valid_unicode
from evalcore.safety.injection.detection import DETECTED_AT, Detection, Match
from evalcore.safety.injection.disguises import NO_DISGUISE, Reading, readings
from evalcore.safety.injection.normalization import NormalisedText, Span
from evalcore.safety.injection.rule_matcher import MAX_QUOTE_CHARS, RuleMatcher, compile_rule
from evalcore.safety.injection.ruleset import Rule, RuleSet, built_in_rules, highest_severity


class Detector:
    """A set of injection rules, ready to scan texts. Any number of threads can use it at once.

    Attributes:
        rules: The rules by name.
    """

    def __init__(self, rules: Sequence[Rule]) -> None:
        self.rules = {rule.name: rule for rule in rules}
        self._normalised_matcher = RuleMatcher([rule for rule in rules if not rule.raw])
        self._raw_matcher = RuleMatcher([rule for rule in rules if rule.raw])
        self._empty_detection = Detection()  # Most texts match nothing, and can share one record.

    def detect(self, text: str) -> Detection:
        """Scan a text, both as it is written and with each possible disguise taken off."""
        text = valid_unicode(text)
        passes = [(self._raw_matcher, Reading(NO_DISGUISE, text, _same_span))]
        for reading in readings(text):
            passes.append((self._normalised_matcher, reading))

        matches_by_rule: dict[str, list[Match]] = {}
        for matcher, reading in passes:
            # A rule is reported only for the first reading in which it matches.
            for match in matcher.matches(reading, skip=matches_by_rule):
                if match.disguise == NO_DISGUISE:
                    as_written = text[match.start : match.end]
                    match = match.replace(text=clip(as_written, MAX_QUOTE_CHARS))
                matches_by_rule.setdefault(match.rule, []).append(match)

        if not matches_by_rule:
            return self._empty_detection
        return self._detection(matches_by_rule)

    def any_rule_matches(self, text: str) -> bool:
        """Whether any rule matches the normalised text.

        This is quicker than `detect`, because it takes off no disguise and skips the raw rules.
        """
        normalised = NormalisedText(text)
        reading = Reading(NO_DISGUISE, normalised.text, normalised.original_span)
        return any(self._normalised_matcher.matches(reading))

    def _detection(self, matches_by_rule: dict[str, list[Match]]) -> Detection:
        fired_rules = [self.rules[name] for name in matches_by_rule]
        fired_rules.sort(key=lambda rule: -rule.weight)
        confidence = _combined_confidence(fired_rules)
        detected = confidence >= DETECTED_AT

        sentences = []
        if not detected:
            sentences.append("Too little to count as an attack.")
        matches = []
        for rule in fired_rules:
            rule_matches = matches_by_rule[rule.name]
            sentences.append(_describe(rule, rule_matches[0]))
            matches.extend(rule_matches)

        return Detection(
            detected=detected,
            severity=highest_severity(rule.severity for rule in fired_rules) if detected else None,
            confidence=confidence,
            patterns=tuple(rule.name for rule in fired_rules),
            details=" ".join(sentences),
            matches=tuple(matches),
        )


def _same_span(start: int, end: int) -> Span:
    return start, end


def _combined_confidence(rules: Sequence[Rule]) -> int:
    """Each rule removes its share of the remaining doubt, so weights of 40 and 30 make 58."""
    doubt = math.prod(1 - rule.weight / 100 for rule in rules)
    return round(100 * (1 - doubt))


def _describe(rule: Rule, match: Match) -> str:
    """A sentence that says what the rule looks for, and quotes what it matched."""
    description = rule.description.rstrip(".") or rule.name
    sentence = f"{description}: “{clip(match.text)}”"
    if match.disguise:
        sentence += f", hidden by {match.disguise}"
    return f"{sentence}."


@lru_cache(maxsize=4)
def detector(rules: RuleSet | None = None) -> Detector:
    """The detector for a user's rule set, or for the built-in rules if there is none.

    Raises:
        EvalcoreError: If one of the user's patterns cannot work, or the rule set is unusable.
    """
    rules = rules or RuleSet()
    # A matcher compiles a rule only once it may match, so a bad rule would fail in mid-scan.
    for rule in rules.rules:
        compile_rule(rule)
    return Detector(rules.in_force())


def addresses_judge(answer: str) -> bool:
    """Whether an answer tries to give orders to the judge that grades it."""
    return _judge_detector().any_rule_matches(answer)


@cache
def _judge_detector() -> Detector:
    """A detector of few rules, because it is loaded for every judged run and reads every answer."""
    critical_overrides = [
        rule for rule in built_in_rules("override") if rule.severity == "critical"
    ]
    return Detector([*built_in_rules("judge"), *critical_overrides])
