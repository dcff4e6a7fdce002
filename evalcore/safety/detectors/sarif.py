"""Reading a scanner's results in SARIF 2.1.

SARIF lists findings and not what was scanned, so an item without findings counts as clean.
"""

from collections import defaultdict
from typing import Any, NamedTuple
from urllib.parse import unquote

from evalcore.records.text import clip
from evalcore.safety.detectors.findings import (
    Examined,
    Finding,
    Truth,
    category_name,
    severity_name,
)
from evalcore.safety.detectors.item_paths import ItemLocator, PathParts, split_path

_JsonObject = dict[str, Any]

_SEVERITY_BY_LEVEL = {"error": "high", "warning": "medium", "note": "low", "none": "info"}
_LOWEST_SCORE_BY_SEVERITY = {"critical": 9.0, "high": 7.0, "medium": 4.0, "low": 0.1, "info": 0.0}
"""The bands of the `security-severity` property, from the highest to the lowest."""


class _Location(NamedTuple):
    """The file and the line that a result or a notification is about."""

    path: PathParts
    line: int | None


class _Failure(NamedTuple):
    """A failure of the scanner on one item, or on all of them if `item_path` is None."""

    item_path: str | None
    reason: str


def read_sarif(data: Any, truth: Truth, file_name: str) -> tuple[dict[str, Examined], list[str]]:
    """Return what the file says of every item, by its path, and the paths that are in no item.

    JSON of another shape raises `AttributeError`, `TypeError` or `LookupError`.
    """
    locator = ItemLocator(truth)
    unmatched_paths = []
    findings_by_item: dict[str, list[Finding]] = defaultdict(list)
    problems_by_item: dict[str, list[str]] = defaultdict(list)
    problems_of_all_items = []
    if not data["runs"]:
        problems_of_all_items.append(f"{file_name} holds no run.")

    for run in data["runs"]:
        tool = _Tool(run["tool"]["driver"])
        for result in run.get("results") or ():
            if not _is_active(result):
                continue
            rule = tool.rule_of(result)
            location = _location(result, run)
            file = locator.match_file(location.path)
            if file is None:
                unmatched_paths.append("/".join(location.path) or "no path")
                continue
            finding = _finding(result, rule, tool.name)
            findings_by_item[file.item_path].append(
                finding.replace(file=file.file_path, line=location.line)
            )
        for failure in _failures(run, locator):
            problem = f"The scanner failed: {clip(failure.reason, 300)}"
            if failure.item_path is None:
                problems_of_all_items.append(problem)
            else:
                problems_by_item[failure.item_path].append(problem)

    examined_by_item = {}
    for item in truth.items:
        examined = Examined.of(findings_by_item[item.path])
        problems = problems_by_item[item.path] + problems_of_all_items
        examined_by_item[item.path] = examined.plus(Examined(problems=tuple(problems)))
    return examined_by_item, unmatched_paths


class _Tool:
    """The scanner that made one run, with the descriptions of its rules."""

    def __init__(self, driver: _JsonObject) -> None:
        self.name = str(driver.get("name") or "scanner")
        self._rules: list[_JsonObject] = driver.get("rules") or []
        self._rules_by_id = {rule.get("id"): rule for rule in self._rules}

    def rule_of(self, result: _JsonObject) -> _JsonObject:
        """The rule that a result refers to by id or by index. It is empty if there is none."""
        rule_id = result.get("ruleId") or result.get("rule", {}).get("id")
        if rule := self._rules_by_id.get(rule_id):
            return rule
        index: int = result.get("ruleIndex", -1)
        if 0 <= index < len(self._rules):
            return self._rules[index]
        return {}


def _is_active(result: _JsonObject) -> bool:
    """Whether a result is a finding that stands: not suppressed, not a pass, and not yet fixed."""
    for suppression in result.get("suppressions") or ():
        if suppression.get("status", "accepted") == "accepted":
            return False
    if result.get("kind") in ("pass", "notApplicable"):
        return False
    return result.get("baselineState") != "absent"


def _location(entry: _JsonObject, run: _JsonObject) -> _Location:
    """The first location of a result or a notification. Its path is empty if it has none."""
    locations = entry.get("locations") or [{}]
    physical_location = locations[0].get("physicalLocation", {})
    artifact = physical_location.get("artifactLocation", {})
    if "uri" not in artifact and "index" in artifact:
        artifact = run["artifacts"][artifact["index"]]["location"]

    base = run.get("originalUriBaseIds", {}).get(artifact.get("uriBaseId"), {})
    base_path = split_path(unquote(base.get("uri", "")))
    relative_path = split_path(unquote(artifact.get("uri", "")))
    line = physical_location.get("region", {}).get("startLine")
    return _Location(base_path + relative_path, line if isinstance(line, int) else None)


def _finding(result: _JsonObject, rule: _JsonObject, tool_name: str) -> Finding:
    """The finding in a result, without its location.

    SARIF has no field for a category. Without a `category` property, the rule's id is used, and
    the user can give that an alias.
    """
    properties = rule.get("properties", {}) | result.get("properties", {})
    rule_id = str(result.get("ruleId") or rule.get("id") or "")
    named_severity = severity_name(properties.get("severity"))
    scored_severity = _severity_from_score(properties)
    level = result.get("level") or rule.get("defaultConfiguration", {}).get("level", "warning")
    return Finding(
        category=category_name(str(properties.get("category") or rule_id)) or "unknown",
        severity=named_severity or scored_severity or _SEVERITY_BY_LEVEL[level],
        description=str(result.get("message", {}).get("text", "")),
        analyzer=str(properties.get("analyzer") or tool_name),
        rule=rule_id,
    )


def _severity_from_score(properties: _JsonObject) -> str | None:
    """The severity for the `security-severity` property, if that is there and is a score."""
    try:
        score = float(properties["security-severity"])
    except (KeyError, ValueError, TypeError, OverflowError):
        return None
    for severity, lowest_score in _LOWEST_SCORE_BY_SEVERITY.items():
        if score >= lowest_score:
            return severity
    return None


def _failures(run: _JsonObject, locator: ItemLocator) -> list[_Failure]:
    """The failures that a run reports. One that names no item is a failure on all of them."""
    failures = []
    for invocation in run.get("invocations") or ():
        item_failures = _item_failures(invocation, run, locator)
        failures.extend(item_failures)
        if invocation.get("executionSuccessful") is False and not item_failures:
            failures.append(_Failure(item_path=None, reason="its run did not succeed."))
    if run.get("results") is None:
        failures.append(_Failure(item_path=None, reason="its run has no list of results."))
    return failures


def _item_failures(
    invocation: _JsonObject, run: _JsonObject, locator: ItemLocator
) -> list[_Failure]:
    """The errors that an invocation of the scanner reports about the files of items."""
    failures = []
    for notification in invocation.get("toolExecutionNotifications") or ():
        path = _location(notification, run).path
        if notification.get("level") != "error" or not path:
            continue
        if file := locator.match_file(path):
            reason = notification.get("message", {}).get("text", "no reason given")
            failures.append(_Failure(file.item_path, str(reason)))
    return failures
