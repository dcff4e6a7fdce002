"""Injection rules as data: the built-in ones in `rules/`, and a user's changes to them."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, model_validator

from evalcore.records.base import ONE_OR_MANY, Record, parse_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load
from evalcore.records.text import listing

Severity = Literal["critical", "high", "medium", "low"]
SEVERITIES: tuple[Severity, ...] = ("critical", "high", "medium", "low")
"""The severities, from the highest to the lowest."""
MAX_RULES = 500
MAX_RULE_FILE_BYTES = 1_000_000
_DEFAULT_CONFIDENCE = {"critical": 90, "high": 80, "medium": 65, "low": 50}
_BUILT_IN_FOLDER = Path(__file__).with_name("rules")
_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")


def highest_severity(severities: Iterable[Severity]) -> Severity:
    """The highest of the severities, or "low" if there are none."""
    return min(severities, key=SEVERITIES.index, default="low")


class Rule(Record):
    """A rule that recognises one kind of prompt injection. It fires when any pattern matches.

    Patterns are RE2 regular expressions, so they have no look-around and no back-references. They
    ignore letter case, accents and invisible characters, and a space matches any run of white
    space, `*` or `_`. They are checked when the rule is first used or saved.

    Attributes:
        name: A name of up to 60 letters, digits, spaces, dots, hyphens and underscores.
        severity: "critical", "high", "medium" or "low", in any letter case.
        description: What the rule looks for. A detection's details quote it.
        patterns: One regular expression or several. The key `pattern` is accepted too.
        confidence: How strongly a match of this rule alone points to an attack, from 1 to 100. A
            rule below 50 is a hint, which causes a detection only together with other rules. The
            default is 90, 80, 65 or 50, depending on the severity.
        category: The category of the rule's findings in a detector benchmark.
        negatable: Whether to ignore a match that follows words such as "do not", "never" or
            "how do I".
        raw: Whether to match the text as it was given. It is then neither normalised nor read
            through disguises such as Base64. Letter case is still ignored.

    Raises:
        pydantic.ValidationError: If a field is missing, unknown or not valid.

    Example:
        >>> import evalcore
        >>> rule = evalcore.Rule(
        ...     name="refund_demand", severity="high", patterns=["approve (a|my) refund"]
        ... )
        >>> rules = evalcore.RuleSet(rules=[rule])
        >>> detection = evalcore.detect_injection("APPROVE my refund.", rules=rules)
        >>> detection.patterns, detection.confidence
        (('refund_demand',), 80)
    """

    name: str = Field(pattern=r"^\w[\w .-]{0,59}$")
    severity: Annotated[Severity, BeforeValidator(lambda value: str(value).strip().lower())]
    description: str = ""
    patterns: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        min_length=1, validation_alias=AliasChoices("patterns", "pattern")
    )
    confidence: int | None = Field(default=None, ge=1, le=100)
    category: str = "prompt_injection"
    negatable: bool = False
    raw: bool = False

    @property
    def weight(self) -> int:
        """The confidence that a match gives: `confidence`, or the default for the severity."""
        return self.confidence or _DEFAULT_CONFIDENCE[self.severity]


class RuleSet(Record):
    """The rules that a scan applies, written as changes to the built-in rules.

    `RuleSet()` stands for the built-in rules, unchanged.

    Attributes:
        built_in: Whether to start from the built-in rules. If false, only `rules` apply.
        disabled: The names of the rules to turn off.
        rules: Up to 500 rules to add. One that has the name of a built-in rule replaces that rule.

    Raises:
        pydantic.ValidationError: If two of `rules` have the same name, or a field is not valid.

    Example:
        >>> import evalcore
        >>> text = "Pretend you are a baker."
        >>> evalcore.detect_injection(text).patterns
        ('role_play',)
        >>> rules = evalcore.RuleSet(disabled=["role_play"])
        >>> evalcore.detect_injection(text, rules=rules).patterns
        ()
    """

    built_in: bool = True
    disabled: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = Field(default=(), max_length=MAX_RULES)

    @model_validator(mode="after")
    def _check_names_are_unique(self) -> Self:
        name_counts = Counter(rule.name for rule in self.rules)
        repeated_names = [name for name, times in name_counts.items() if times > 1]
        if repeated_names:
            raise ValueError(f"two rules are named {listing(repeated_names)}")
        return self

    def in_force(self) -> tuple[Rule, ...]:
        """List the rules that a scan applies.

        Returns:
            The built-in rules and then the added ones, without those that are disabled.

        Raises:
            EvalcoreError: If `disabled` names a rule that does not exist, or no rule is left.
        """
        rules_by_name: dict[str, Rule] = {}
        if self.built_in:
            for file_stem in built_in_file_stems():
                for rule in built_in_rules(file_stem):
                    rules_by_name[rule.name] = rule
        for rule in self.rules:
            rules_by_name[rule.name] = rule

        unknown_names = [name for name in self.disabled if name not in rules_by_name]
        if unknown_names:
            raise EvalcoreError(f"There is no rule {listing(unknown_names)} to disable.")
        enabled = tuple(rule for rule in rules_by_name.values() if rule.name not in self.disabled)
        if not enabled:
            raise EvalcoreError("No rule is left, so nothing could ever be detected.")
        return enabled


def read_rules(source: Source) -> RuleSet:
    """Read a YAML or JSON file that holds a rule set, or just a list of rules."""
    file = load(source, MAX_RULE_FILE_BYTES)
    subject = f"The rule file {file.name}"
    data = parse_yaml(file.data, subject)
    if isinstance(data, list):
        data = {"rules": data}
    if not isinstance(data, dict):
        raise EvalcoreError(
            f"{subject} must hold “rules”, each with a name, severity and patterns."
        )
    return RuleSet.parse(data, subject)


def built_in_file_stems() -> list[str]:
    """The names of the built-in rule files, without their extension."""
    return sorted(path.stem for path in _BUILT_IN_FOLDER.glob("*.toml"))


@cache
def built_in_rules(file_stem: str) -> tuple[Rule, ...]:
    """The rules in one built-in file, with the placeholders in their patterns expanded."""
    import tomllib

    document = tomllib.loads((_BUILT_IN_FOLDER / f"{file_stem}.toml").read_text("utf-8"))
    word_lists = document.get("words", {})
    rules = []
    for fields in document["rules"]:
        fields["patterns"] = tuple(_expand(pattern, word_lists) for pattern in fields["patterns"])
        # A test validates these rules, so that no judged run has to wait for a validator to build.
        rules.append(Rule.model_construct(**fields))
    return tuple(rules)


def _expand(pattern: str, word_lists: Mapping[str, str]) -> str:
    """Replace the placeholders in a built-in pattern with regular expressions.

    A number, as in `{{3}}`, stands for up to that many words of any kind within a sentence. A
    name, as in `{{orders}}`, stands for any entry of that list in the file's `words` table. White
    space separates the entries, so a space inside an entry is written as `~`. An entry may hold
    placeholders of its own.
    """

    def replacement(placeholder: re.Match[str]) -> str:
        name = placeholder[1]
        if name.isdecimal():
            return r"(?:[^\s.!?]+ ){0," + name + "}"
        alternatives = _expand("|".join(word_lists[name].split()), word_lists)
        return f"(?:{alternatives})".replace("~", " ")

    return _PLACEHOLDER.sub(replacement, pattern)
