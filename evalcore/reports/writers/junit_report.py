"""A report as JUnit XML, for CI systems."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO, Literal
from xml.etree.ElementTree import Element, SubElement, tostring

from evalcore.analysis.metrics import PREFERENCE_METRIC, has_scores
from evalcore.records.datasets import Case
from evalcore.records.gates import GateOutcome
from evalcore.records.output_calls import readable_output
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.sampling import sample_of
from evalcore.records.text import clip, count, printable
from evalcore.reports.content import ReportContent
from evalcore.reports.outline import summary_outline
from evalcore.reports.sentences.corrections import (
    comparison_corrections_text,
    run_corrections_text,
)
from evalcore.reports.sentences.gates import gate_remarks
from evalcore.reports.sentences.runs import reason_of, unjudged_text
from evalcore.reports.sentences.samples import with_sample
from evalcore.reports.writers.report_format import ReportFormat

_DETAIL_CHARS = 4000
_MESSAGE_CHARS = 500
Problem = Literal["failure", "error", "skipped"]


def write_junit(content: ReportContent, file: BinaryIO) -> None:
    """Write a test for each result of each run or, for a gate, for each stage.

    A gate's results are not tests, because a gate may pass although some of its cases fail.
    A verdict on preference is a test too. It has an error if its judge failed on some pairs.
    """
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(f"<testsuites name={_quoted(content.title)}>\n".encode())
    if content.gate:
        _write_gate(file, content.title, content.gate)
    else:
        for run in content.runs:
            _write_run(file, content, run)
        if content.rests_on_votes:
            _write_preference(file, content)
    file.write(b"</testsuites>\n")


def _write_gate(file: BinaryIO, title: str, gate: GateOutcome) -> None:
    tests = _stage_tests(gate)

    def count_with(problem: Problem) -> int:
        return sum(test.find(problem) is not None for test in tests)

    counts = {
        "tests": len(tests),
        "failures": count_with("failure"),
        "errors": count_with("error"),
        "skipped": count_with("skipped"),
    }
    _write_suite(file, title, tests, counts, gate_remarks(gate))


def _write_preference(file: BinaryIO, content: ReportContent) -> None:
    test = _test(PREFERENCE_METRIC, "the verdict")
    if content.judge_failure:
        _add_problem(test, "error", content.judge_failure)
    summary = summary_outline(content)
    SubElement(test, "system-out").text = printable("\n".join([summary.verdict, *summary.lines]))
    counts = {"tests": 1, "failures": 0, "errors": 1 if content.judge_failure else 0}
    _write_suite(file, PREFERENCE_METRIC, [test], counts)


def _write_run(file: BinaryIO, content: ReportContent, run: Run) -> None:
    totals = run.totals
    counts = {
        "tests": totals.results,
        "failures": totals.failed,
        "errors": totals.errors + (totals.unscored if has_scores(run) else 0),
    }
    shortfall = _shortfall(run)
    if shortfall:
        counts["tests"] += 1
        counts["errors"] += 1
    name = content.full_names[run.id]
    remark = run_corrections_text(run, name)
    if content.comparison and content.comparison.corrections and run is content.runs[-1]:
        comparison = content.comparison
        remark = f"{remark} {comparison.verdict} {comparison_corrections_text(comparison)}".strip()
    remark = with_sample(remark, sample_of(run)).strip()
    _write_suite(file, name, _run_tests(content, run, shortfall), counts, remark)


def _write_suite(
    file: BinaryIO, name: str, tests: Iterable[Element], counts: dict[str, int], remark: str = ""
) -> None:
    attributes = "".join(f' {key}="{value}"' for key, value in counts.items())
    file.write(f"<testsuite name={_quoted(name)}{attributes}>\n".encode())
    for test in tests:
        file.write(tostring(test, encoding="unicode").encode() + b"\n")
    if remark:
        output = Element("system-out")
        output.text = printable(remark)
        file.write(tostring(output, encoding="unicode").encode() + b"\n")
    file.write(b"</testsuite>\n")


def _quoted(text: str) -> str:
    from xml.sax.saxutils import quoteattr  # This module loads much of urllib.

    return quoteattr(printable(text))


def _test(suite: str, name: str, seconds: float = 0) -> Element:
    return Element(
        "testcase", classname=printable(suite), name=printable(name), time=f"{seconds:.3f}"
    )


def _add_problem(test: Element, problem: Problem, message: str, detail: str = "") -> None:
    element = SubElement(test, problem, message=printable(clip(message, _MESSAGE_CHARS)))
    element.text = printable(detail)


def _stage_tests(gate: GateOutcome) -> list[Element]:
    tests = []
    for stage in gate.stages:
        test = _test(gate.title, stage.name, stage.seconds)
        if not stage.passed:
            missed = [condition.text for condition in stage.conditions if not condition.passed]
            message = " ".join(missed) or gate.reason
            _add_problem(test, "failure" if stage.decided else "error", message)
        if stage.dataset and gate.has_several_datasets:
            SubElement(test, "system-out").text = printable(f"Dataset: {stage.dataset}")
        tests.append(test)
    for name in gate.skipped_stages:
        test = _test(gate.title, name)
        message = gate.reason or "An earlier stage failed."
        _add_problem(test, "skipped" if gate.status == "decided" else "error", message)
        tests.append(test)
    return tests


def _shortfall(run: Run) -> str | None:
    """Say what a run lacks that none of its results shows, so that CI does not take it for whole."""
    if run.live or run.status in ("stopped", "interrupted"):
        missing = count(run.planned - run.totals.results, "result")
        return f"Not reached: {missing}. {run.reason or 'It is still running.'}"
    if run.totals.unjudged:
        return unjudged_text(run.totals.unjudged)
    return None


def _run_tests(content: ReportContent, run: Run, shortfall: str | None) -> Iterator[Element]:
    suite = content.full_names[run.id]
    for case, result in content.results(run):
        yield _result_test(suite, run, case, result)
    if shortfall:
        test = _test(suite, "the run finishes")
        _add_problem(test, "error", shortfall)
        yield test


def _result_test(suite: str, run: Run, case: Case, result: Result) -> Element:
    name = f"{case.id} (repeat {result.repeat + 1})" if run.spec.repeats > 1 else case.id
    test = _test(suite, name, (result.answer.latency_ms or 0) / 1000)
    needs_no_score = result.status == "unscored" and not has_scores(run)
    if result.status != "passed" and not needs_no_score:
        texts = {
            "Input": case.readable_input,
            "Expected": " or ".join(case.readable_answers),
            "Output": result.answer.output and readable_output(result.answer.output),
        }
        lines = [f"{label}: {_start_of(text)}" for label, text in texts.items() if text]
        problem: Problem = "failure" if result.status == "failed" else "error"
        _add_problem(test, problem, reason_of(result), "\n".join(lines))
    return test


def _start_of(text: str) -> str:
    if len(text) <= _DETAIL_CHARS:
        return text
    return f"{text[:_DETAIL_CHARS]} [the first {_DETAIL_CHARS:,} of {len(text):,} characters]"


JUNIT = ReportFormat(
    name="junit", title="JUnit XML", suffix=".xml", mime="application/xml", write=write_junit
)
