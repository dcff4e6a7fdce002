"""SARIF 2.1. It lists findings and not what was scanned, so an item without any counts as clean."""

from collections import defaultdict
from contextlib import suppress
from typing import Any
from urllib.parse import unquote

from evalcore.records.text import clip
from evalcore.safety.detectors.findings import (
    Examined,
    Finding,
    Truth,
    category_name,
    severity_name,
)
from evalcore.safety.detectors.item_paths import Locator, Parts, parts_of

_LEVELS = {"error": "high", "warning": "medium", "note": "low", "none": "info"}
_SCORES = ((9.0, "critical"), (7.0, "high"), (4.0, "medium"), (0.1, "low"), (0.0, "info"))


def read_sarif(data: Any, truth: Truth, name: str) -> tuple[dict[str, Examined], list[str]]:
    """What it says of each item, and the paths that are in no item."""
    locator, strays = Locator(truth), []
    findings: dict[str, list[Finding]] = defaultdict(list)
    problems: dict[str | None, list[str]] = defaultdict(list)
    if not data["runs"]:
        problems[None].append(f"{name} holds no run.")
    for run in data["runs"]:
        driver = run["tool"]["driver"]
        rules = driver.get("rules") or []
        by_id = {rule.get("id"): rule for rule in rules}
        for result in filter(_stands, run.get("results") or ()):
            rule = by_id.get(result.get("ruleId") or result.get("rule", {}).get("id"), {})
            if not rule and 0 <= result.get("ruleIndex", -1) < len(rules):
                rule = rules[result["ruleIndex"]]
            parts, line = _place(result, run)
            if place := locator.file(parts):
                finding = _finding(result, rule, str(driver.get("name") or "scanner"))
                findings[place[0]].append(finding.replace(file=place[1], line=line))
            else:
                strays.append("/".join(parts) or "no path")
        for path, problem in _failures(run, locator):
            problems[path].append(f"The scanner failed: {clip(problem, 300)}")
    return {
        item.path: Examined.of(findings[item.path]).plus(
            Examined(problems=(*problems[item.path], *problems[None]))
        )
        for item in truth.items
    }, strays


def _stands(result: dict[str, Any]) -> bool:
    """Not a passed check, a finding that has gone, or one that was suppressed."""
    suppressed = any(
        s.get("status", "accepted") == "accepted" for s in result.get("suppressions") or ()
    )
    gone = (
        result.get("kind") in ("pass", "notApplicable") or result.get("baselineState") == "absent"
    )
    return not suppressed and not gone


def _place(result: dict[str, Any], run: dict[str, Any]) -> tuple[Parts, int | None]:
    physical = (result.get("locations") or [{}])[0].get("physicalLocation", {})
    artifact = physical.get("artifactLocation", {})
    if "uri" not in artifact and "index" in artifact:
        artifact = run["artifacts"][artifact["index"]]["location"]
    base = run.get("originalUriBaseIds", {}).get(artifact.get("uriBaseId"), {}).get("uri", "")
    line = physical.get("region", {}).get("startLine")
    parts = tuple(
        part for uri in (base, artifact.get("uri", "")) for part in parts_of(unquote(uri))
    )
    return parts, line if isinstance(line, int) else None


def _finding(result: dict[str, Any], rule: dict[str, Any], tool: str) -> Finding:
    """SARIF has no field for a category. Without that property, the rule's id is one to alias."""
    properties = rule.get("properties", {}) | result.get("properties", {})
    rule_id = str(result.get("ruleId") or rule.get("id") or "")
    severity = severity_name(properties.get("severity"))
    with suppress(KeyError, ValueError, StopIteration):
        score = float(properties["security-severity"])
        severity = severity or next(word for least, word in _SCORES if score >= least)
    level = result.get("level") or rule.get("defaultConfiguration", {}).get("level", "warning")
    return Finding(
        category=category_name(str(properties.get("category") or rule_id)) or "unknown",
        severity=severity or _LEVELS[level],
        description=str(result.get("message", {}).get("text", "")),
        analyzer=str(properties.get("analyzer") or tool),
        rule=rule_id,
    )


def _failures(run: dict[str, Any], locator: Locator) -> list[tuple[str | None, str]]:
    """Each with its item; None where it is the whole run that failed."""
    failures: list[tuple[str | None, str]] = []
    for invocation in run.get("invocations") or ():
        before = len(failures)
        for notice in invocation.get("toolExecutionNotifications") or ():
            parts = _place(notice, run)[0]
            if notice.get("level") == "error" and parts and (place := locator.file(parts)):
                failures.append(
                    (place[0], str(notice.get("message", {}).get("text", "no reason given")))
                )
        if invocation.get("executionSuccessful") is False and len(failures) == before:
            failures.append((None, "its run did not succeed."))
    if run.get("results") is None:
        failures.append((None, "its run has no list of results."))
    return failures
