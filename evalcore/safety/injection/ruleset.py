"""Rules as data: ours in `rules/`, and the user's."""

import re
from collections import Counter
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
MAX_RULES = 500
MAX_RULE_FILE_BYTES = 1_000_000
_USUAL_CONFIDENCE = {"critical": 90, "high": 80, "medium": 65, "low": 50}
_FOLDER = Path(__file__).with_name("rules")
_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")


class Rule(Record):
    """One kind of attack. It fires when any of its patterns matches."""

    name: str = Field(pattern=r"^\w[\w .-]{0,59}$")
    severity: Annotated[Severity, BeforeValidator(lambda value: str(value).strip().lower())]
    description: str = ""
    patterns: Annotated[tuple[str, ...], ONE_OR_MANY] = Field(
        min_length=1, validation_alias=AliasChoices("patterns", "pattern")
    )
    confidence: int | None = Field(default=None, ge=1, le=100)
    """How sure a match makes us, alone. Below 50 it is a hint that needs company."""
    category: str = "prompt_injection"
    """What a benchmark files its findings under."""
    negatable: bool = False
    """A match after "do not", "never" or "how do I" does not count."""
    raw: bool = False
    """Match the text as it was given, before it is normalised."""

    @property
    def weight(self) -> int:
        """Its confidence, or the usual one for its severity."""
        return self.confidence or _USUAL_CONFIDENCE[self.severity]


class RuleSet(Record):
    """The user's changes to the rules. A rule with a built-in one's name takes its place."""

    built_in: bool = True
    disabled: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = Field(default=(), max_length=MAX_RULES)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if twice := [name for name, n in Counter(r.name for r in self.rules).items() if n > 1]:
            raise ValueError(f"two rules are named {listing(twice)}")
        return self

    def in_force(self) -> tuple[Rule, ...]:
        """The rules that a scan applies."""
        ours = [rule for file in built_in_files() for rule in built_in(file)] * self.built_in
        named = {rule.name: rule for rule in (*ours, *self.rules)}
        if unknown := [name for name in self.disabled if name not in named]:
            raise EvalcoreError(f"There is no rule {listing(unknown)} to disable.")
        rules = tuple(rule for name, rule in named.items() if name not in self.disabled)
        if not rules:
            raise EvalcoreError("No rule is left, so nothing could ever be detected.")
        return rules


def read_rules(source: Source) -> RuleSet:
    """The rules in a YAML or JSON file, which may be a bare list of them."""
    file = load(source, MAX_RULE_FILE_BYTES)
    what = f"The rule file {file.name}"
    data = parse_yaml(file.data, what)
    if not isinstance(data, dict | list):
        raise EvalcoreError(f"{what} must hold “rules”, each with a name, severity and patterns.")
    return RuleSet.parse({"rules": data} if isinstance(data, list) else data, what)


def built_in_files() -> list[str]:
    """The names of our rule files."""
    return sorted(path.stem for path in _FOLDER.glob("*.toml"))


@cache
def built_in(file: str) -> tuple[Rule, ...]:
    """One file's rules. In it, {{NAME}} is one of its `words`, and {{3}} up to three of any."""
    import tomllib

    data = tomllib.loads((_FOLDER / f"{file}.toml").read_text("utf-8"))

    def fill(found: re.Match[str]) -> str:
        if found[1].isdecimal():
            return rf"(?:[^\s.!?]+ ){{0,{found[1]}}}"
        return f"(?:{expand('|'.join(data['words'][found[1]].split()))})".replace("~", " ")

    def expand(pattern: str) -> str:
        return _PLACEHOLDER.sub(fill, pattern)

    # The tests validate these, which spares every judged run the building of a validator.
    return tuple(
        Rule.model_construct(**rule | {"patterns": tuple(map(expand, rule["patterns"]))})
        for rule in data["rules"]
    )
