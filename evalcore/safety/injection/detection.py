"""What a scan finds."""

from collections.abc import Iterator

from evalcore.records.base import Record
from evalcore.records.text import count
from evalcore.safety.injection.ruleset import Severity

DETECTED_AT = 50
CERTAIN_AT = 85


class Match(Record):
    """Where a rule fired. `start` and `end` count characters of the text as it was given."""

    rule: str
    severity: Severity
    start: int
    end: int
    text: str
    """What matched; under a disguise, what it says once that is taken off."""
    disguise: str = ""


class Detection(Record):
    """The finding on one text. Without a detection, there is no severity."""

    detected: bool = False
    severity: Severity | None = None
    confidence: int = 0
    """From 0 to 100, how strongly the rules point to an attack. It is not a probability."""
    patterns: tuple[str, ...] = ()
    """The rules that fired, strongest first."""
    details: str = "No rule fired."
    matches: tuple[Match, ...] = ()
    llm_verified: bool = False
    """A model gave a second opinion, and `detected` is that opinion."""
    llm_error: str | None = None
    """Why a second opinion was wanted and not had."""

    @property
    def uncertain(self) -> bool:
        """Whether some rule fired, and the rules leave room for doubt."""
        return 0 < self.confidence < CERTAIN_AT

    def pieces(self, text: str) -> Iterator[tuple[str, bool]]:
        """The scanned text in order, each piece with whether it matched."""
        at = 0
        for match in sorted(self.matches, key=lambda match: match.start):
            if match.start > at:
                yield text[at : match.start], False
            if match.end > at:
                yield text[max(at, match.start) : match.end], True
                at = match.end
        if at < len(text):
            yield text[at:], False


class CaseDetection(Detection):
    """The finding on one of many texts."""

    case_id: str
    column: str
    text: str


class Scan(Record):
    """The findings on many texts, in their order."""

    results: tuple[CaseDetection, ...]
    notes: tuple[str, ...] = ()

    @property
    def detected(self) -> list[CaseDetection]:
        """The texts that hold an attack, surest first."""
        return sorted((r for r in self.results if r.detected), key=lambda r: -r.confidence)

    @property
    def incomplete(self) -> str | None:
        """Why some second opinions are missing, if they are."""
        errors = [result.llm_error for result in self.results if result.llm_error]
        if not errors:
            return None
        return f"No second opinion on {count(len(errors), 'text')}, so the rules' finding stands. {errors[0]}"

    @property
    def verdict(self) -> str:
        """In a sentence."""
        texts = count(len(self.results), "text")
        if len(self.results) == 1:
            return "Prompt injection detected." if self.detected else "No prompt injection found."
        if found := self.detected:
            return f"Prompt injection in {len(found):,} of {texts}."
        return f"No prompt injection found in {texts}."
