"""The analyzers that need no model: the injection rules, and the user's YARA rules."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load
from evalcore.records.text import clip
from evalcore.safety.detectors.findings import (
    PROMPT_INJECTION,
    Examined,
    Finding,
    Item,
    category_name,
    severity_name,
)
from evalcore.safety.injection.detector import Detector
from evalcore.safety.injection.ruleset import MAX_RULE_FILE_BYTES

if TYPE_CHECKING:
    import yara_x

# The names of these analyzers in a benchmark's findings.
RULES_ANALYZER = "rules"
YARA_ANALYZER = "yara"

_YARA_SECONDS_PER_FILE = 10


def examine_with_rules(detector: Detector, item: Item) -> Examined:
    """Examine an item with the injection rules.

    A file with a detection gets one finding for each category of the rules that fired. A row of
    a table is only labelled as an attack or not, so all its matches count as prompt injection.
    """
    is_table_row = item.document is None
    findings = []
    for file_name, text in item.texts().items():
        detection = detector.detect(text)
        if not detection.detected:
            continue
        reported_categories = set()
        for match in detection.matches:  # The strongest rule's matches come first.
            rule = detector.rules[match.rule]
            category = PROMPT_INJECTION if is_table_row else category_name(rule.category)
            if category in reported_categories:
                continue
            reported_categories.add(category)
            findings.append(
                Finding(
                    category=category,
                    severity=rule.severity,
                    description=f"{rule.description or rule.name}: “{match.text}”",
                    analyzer=RULES_ANALYZER,
                    rule=rule.name,
                    file=file_name,
                    line=text.count("\n", 0, match.start) + 1,
                )
            )
    return Examined.of(findings)


class YaraAnalyzer:
    """An analyzer that applies the user's YARA rules.

    Attributes:
        names: The names of the rule files.
    """

    def __init__(self, sources: Sequence[Source]) -> None:
        try:
            import yara_x
        except ImportError:
            raise EvalcoreError("YARA rules need the yara extra: pip install yara-x") from None
        compiler = yara_x.Compiler()
        compiler.enable_includes(False)  # An include could read any file on the machine.
        self.names = []
        for number, source in enumerate(sources):
            file = load(source, MAX_RULE_FILE_BYTES)
            self.names.append(file.name)
            compiler.new_namespace(f"file{number}")  # Two files may use the same rule name.
            try:
                compiler.add_source(file.data.decode("utf-8-sig", "replace"), origin=file.name)
            except yara_x.CompileError as error:
                raise EvalcoreError(
                    f"{file.name} is not valid YARA: {clip(str(error), 400)}"
                ) from None
        self._scanner = yara_x.Scanner(compiler.build())
        self._scanner.set_timeout(_YARA_SECONDS_PER_FILE)
        self._scanner.console_log(lambda message: None)  # Rules must not print into the output.

    def examine(self, item: Item) -> Examined:
        """Examine an item. Each of its files gets one finding for each rule that matches it."""
        import yara_x

        findings = []
        for file_name, data in item.contents().items():
            try:
                matching_rules = self._scanner.scan(data).matching_rules
            except (yara_x.TimeoutError, yara_x.ScanError) as error:
                raise EvalcoreError(
                    f"YARA failed on {file_name}: {clip(str(error), 200)}."
                ) from None
            for rule in matching_rules:
                findings.append(_yara_finding(rule, file_name, data))
        return Examined.of(findings)


def _yara_finding(rule: "yara_x.Rule", file_name: str, data: bytes) -> Finding:
    """The finding of a rule that matched. Its category and severity come from the rule's `meta`."""
    meta = {key.lower(): str(value) for key, value in rule.metadata}
    category = meta.get("category") or meta.get("threat_type") or rule.identifier
    first_offsets = [pattern.matches[0].offset for pattern in rule.patterns if pattern.matches]
    line = None  # A rule can match on its condition alone, at no place in the file.
    if first_offsets:
        line = data.count(b"\n", 0, min(first_offsets)) + 1
    return Finding(
        category=category_name(category),
        severity=severity_name(meta.get("severity")) or "medium",
        description=meta.get("description", rule.identifier),
        analyzer=YARA_ANALYZER,
        rule=rule.identifier,
        file=file_name,
        line=line,
    )
