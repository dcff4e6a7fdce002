"""The analyzers that need no model: our injection rules, and the user's YARA rules."""

from collections.abc import Sequence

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

RULES, YARA = "rules", "yara"
_YARA_SECONDS = 10


def by_rules(detector: Detector, item: Item) -> Examined:
    """In each file with a detection, one finding for each category of rule that fired."""
    findings: list[Finding] = []
    for name, text in item.texts().items():
        found = detector.detect(text)
        strongest: dict[str, Finding] = {}
        for match in found.matches if found.detected else ():
            rule = detector.rules[match.rule]
            # A labelled text is an attack or not, so it gets one finding, as its label does.
            whole = item.document is None
            category = PROMPT_INJECTION if whole else category_name(rule.category)
            if category not in strongest:
                strongest[category] = Finding(
                    category=category,
                    severity=rule.severity,
                    description=f"{rule.description or rule.name}: “{match.text}”",
                    analyzer=RULES,
                    rule=rule.name,
                    file=name,
                    line=text.count("\n", 0, match.start) + 1,
                )
        findings += strongest.values()
    return Examined.of(findings)


class Yara:
    """Compiled YARA rules. A rule's `category` and `severity` come from its `meta`."""

    def __init__(self, sources: Sequence[Source]) -> None:
        try:
            import yara_x
        except ImportError:
            raise EvalcoreError("YARA rules need the yara extra: pip install yara-x") from None
        compiler = yara_x.Compiler()
        compiler.enable_includes(False)  # An include would read any file on the machine.
        self.names = []
        for number, source in enumerate(sources):
            file = load(source, MAX_RULE_FILE_BYTES)
            self.names.append(file.name)
            compiler.new_namespace(f"file{number}")
            try:
                compiler.add_source(file.data.decode("utf-8-sig", "replace"), origin=file.name)
            except yara_x.CompileError as error:
                raise EvalcoreError(
                    f"{file.name} is not valid YARA: {clip(str(error), 400)}"
                ) from None
        self._scanner = yara_x.Scanner(compiler.build())
        self._scanner.set_timeout(_YARA_SECONDS)
        self._scanner.console_log(lambda message: None)

    def examine(self, item: Item) -> Examined:
        """One finding for each rule that matches a file."""
        import yara_x

        findings = []
        for name, data in item.contents().items():
            try:
                matching = self._scanner.scan(data).matching_rules
            except (yara_x.TimeoutError, yara_x.ScanError) as error:
                raise EvalcoreError(f"YARA failed on {name}: {clip(str(error), 200)}.") from None
            for rule in matching:
                meta = {key.lower(): str(value) for key, value in rule.metadata}
                offsets = [match.offset for each in rule.patterns for match in each.matches[:1]]
                findings.append(
                    Finding(
                        category=category_name(
                            meta.get("category") or meta.get("threat_type") or rule.identifier
                        ),
                        severity=severity_name(meta.get("severity")) or "medium",
                        description=meta.get("description", rule.identifier),
                        analyzer=YARA,
                        rule=rule.identifier,
                        file=name,
                        line=data.count(b"\n", 0, min(offsets)) + 1 if offsets else None,
                    )
                )
        return Examined.of(findings)
