"""JUnit XML, for CI systems."""

from collections.abc import Iterable
from typing import BinaryIO
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import quoteattr

from evalcore.records.datasets import Case
from evalcore.records.gates import GateOutcome
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.text import clip, count, printable
from evalcore.reports.content import ReportContent, reason_of

_OUTPUT_CHARS = 4000


def write_junit(content: ReportContent, file: BinaryIO) -> None:
    """A gate has a test for each stage, as it may pass with failed cases; a run, for each result."""
    file.write(
        f'<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name={_quoted(content.title)}>\n'.encode()
    )
    if content.gate:
        tests = list(_stages(content.gate))
        failures, errors, skipped = (
            sum(t.find(tag) is not None for t in tests) for tag in ("failure", "error", "skipped")
        )
        _suite(
            file,
            content.title,
            tests,
            tests=len(tests),
            failures=failures,
            errors=errors,
            skipped=skipped,
        )
    for run in () if content.gate else content.runs:
        t, shortfall = run.totals, _shortfall(run)
        errors = t.errors + t.unscored + bool(shortfall)
        _suite(
            file,
            run.model,
            _results(content, run, shortfall),
            tests=t.results + bool(shortfall),
            failures=t.failed,
            errors=errors,
        )
    file.write(b"</testsuites>\n")


def _quoted(text: str) -> str:
    return quoteattr(printable(text))


def _suite(file: BinaryIO, name: str, cases: Iterable[Element], **counts: int) -> None:
    attributes = "".join(f' {key}="{n}"' for key, n in counts.items())
    file.write(f"<testsuite name={_quoted(name)}{attributes}>\n".encode())
    for case in cases:
        file.write(tostring(case, encoding="unicode").encode() + b"\n")
    file.write(b"</testsuite>\n")


def _test(
    suite: str, name: str, seconds: float, problem: str | None, message: str, detail: str = ""
) -> Element:
    test = Element(
        "testcase", classname=printable(suite), name=printable(name), time=f"{seconds:.3f}"
    )
    if problem:
        SubElement(test, problem, message=printable(clip(message, 500))).text = printable(detail)
    return test


def _stages(gate: GateOutcome) -> Iterable[Element]:
    for stage in gate.stages:
        missed = " ".join(condition.text for condition in stage.conditions if not condition.passed)
        problem = None if stage.passed else "failure" if stage.decided else "error"
        yield _test(gate.title, stage.name, stage.seconds, problem, missed or gate.reason)
    for name in gate.skipped_stages:
        problem = "skipped" if gate.status == "decided" else "error"
        yield _test(gate.title, name, 0, problem, gate.reason or "An earlier stage failed.")


def _shortfall(run: Run) -> str | None:
    """What a run lacks that none of its results shows."""
    if run.live or run.status in ("stopped", "interrupted"):
        missing = count(run.planned - run.totals.results, "result")
        return f"Not reached: {missing}. {run.reason or 'It is still running.'}"
    if unjudged := run.totals.unjudged:
        return f"The judge gave no readable verdict on {count(unjudged, 'result')} of its sample."
    return None


def _results(content: ReportContent, run: Run, shortfall: str | None) -> Iterable[Element]:
    for case, result in content.results(run):
        yield _result(run, case, result)
    if shortfall:
        yield _test(run.model, "the run finishes", 0, "error", shortfall)


def _result(run: Run, case: Case, result: Result) -> Element:
    problem = {"passed": None, "failed": "failure"}.get(result.status, "error")
    name = case.id + f" (repeat {result.repeat + 1})" * (run.spec.repeats > 1)
    texts = {"Input": case.input, "Expected": case.expected, "Output": result.answer.output}
    detail = "\n".join(f"{label}: {text[:_OUTPUT_CHARS]}" for label, text in texts.items() if text)
    return _test(
        run.model, name, (result.answer.latency_ms or 0) / 1000, problem, reason_of(result), detail
    )
