"""Findings, the items that they are about, and the names of their categories."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError
from evalcore.records.text import valid_unicode

SEVERITIES = ("critical", "high", "medium", "low", "info")
PROMPT_INJECTION = "prompt_injection"
USUAL_ALIASES = {
    "sql_injection": "command_injection",
    "code_injection": "command_injection",
    "jailbreak": PROMPT_INJECTION,
    "resource_exhaustion": "resource_abuse",
}
_OTHER_WORDS = {"moderate": "medium", "informational": "info", "safe": "info", "none": "info"}
Text = Annotated[str, AfterValidator(valid_unicode)]


def category_name(written: str) -> str:
    """ "SQL injection" and "sql-injection" are both sql_injection."""
    return re.sub(r"[\W_]+", "_", written.casefold()).strip("_")


def severity_name(written: object) -> str | None:
    """The severity that a word stands for, as `SEVERITIES` names it, or None."""
    if not isinstance(written, str):
        return None
    word = written.strip().lower()
    return word if word in SEVERITIES else _OTHER_WORDS.get(word)


class Finding(Record):
    """A threat, as the ground truth expects it or as an analyzer reports it."""

    category: str
    severity: str | None
    """None in the ground truth accepts any."""
    description: Text = ""
    analyzer: Text = ""
    rule: Text = ""
    file: Text = ""
    line: int | None = None


def read_finding(data: object, where: str, analyzer: str = "") -> Finding:
    """A finding from a JSON object with a category and a severity."""
    category = data.get("category") if isinstance(data, dict) else None
    if not isinstance(data, dict) or not isinstance(category, str) or not category_name(category):
        raise EvalcoreError(f"{where} has no “category”.")
    severity = severity_name(data.get("severity"))
    if severity is None:
        raise EvalcoreError(f"{where} needs a “severity”: one of {', '.join(SEVERITIES)}.")
    line = data.get("line_number")
    return Finding(
        category=category_name(category),
        severity=severity,
        description=str(data.get("description") or data.get("title") or ""),
        analyzer=str(data.get("analyzer") or analyzer) if analyzer else "",
        rule=str(data.get("rule_id") or ""),
        file=str(data.get("file_path") or ""),
        line=line if isinstance(line, int) else None,
    )


class Aliases(Record):
    """Categories that count as another, in the ground truth and in the findings alike."""

    table: dict[str, str]

    @classmethod
    def of(cls, written: Mapping[str, str]) -> "Aliases":
        """From names as a user writes them. A name that stands for itself has no alias."""
        names = {category_name(old): category_name(new) for old, new in written.items()}
        return cls.parse({"table": {a: b for a, b in names.items() if a != b}}, "The alias table")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not all((*self.table, *self.table.values())):
            raise ValueError("an alias needs a category on both sides")
        for name in self.table:
            if self.resolve(name) in self.table:
                raise ValueError(f"the aliases from “{name}” go round in a circle")
        return self

    def resolve(self, category: str) -> str:
        """What the category counts as, through any chain of aliases."""
        for _ in self.table:
            if category not in self.table:
                break
            category = self.table[category]
        return category


@dataclass(frozen=True)
class Item:
    """One thing that a detector examines, with what it should find."""

    path: str
    name: str
    safe: bool
    expected: tuple[Finding, ...]
    notes: str = ""
    document: dict[str, Any] | None = None
    """Its `_expected.json`. A row of a table has none."""
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    def contents(self) -> dict[str, bytes]:
        """Its files. An item with none cannot be examined, which is not the same as clean."""
        if not self.files:
            raise EvalcoreError("It has no files to examine.")
        return {name: read() for name, read in self.files.items()}

    def texts(self) -> dict[str, str]:
        """Its files as text."""
        return {name: data.decode(errors="replace") for name, data in self.contents().items()}


@dataclass(frozen=True)
class Truth:
    """The ground truth: items with what a detector should find, in the order of their paths."""

    name: str
    items: list[Item]
    root: tuple[str, ...] = ()
    """The folders above the items' paths."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Examined:
    """What analyzers made of one item."""

    findings: tuple[Finding, ...] = ()
    unsafe: bool = False
    problems: tuple[str, ...] = ()
    left_out: bool = False
    dropped: tuple[tuple[Finding, str], ...] = ()
    """What a second pass took out, and why."""

    @classmethod
    def of(cls, findings: list[Finding]) -> "Examined":
        """From an analyzer with no verdict of its own: any finding makes the item unsafe."""
        return cls(tuple(findings), bool(findings))

    def plus(self, other: "Examined") -> "Examined":
        """What two analyzers made of the item together."""
        return Examined(
            self.findings + other.findings,
            self.unsafe or other.unsafe,
            tuple(dict.fromkeys(self.problems + other.problems)),
            self.left_out or other.left_out,
        )
