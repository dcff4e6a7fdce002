"""promptfoo's results, as JSON and as CSV."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from evalcore.datasets import header_names
from evalcore.datasets.nesting.paths import decode_cell, search
from evalcore.datasets.structured import cell_text
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    as_object,
    text_at,
)
from evalcore.records.text import digest, fold

_FAILED_CALL = "2"
_NO_CHECKS = "No assertions"
_OUTPUT_HEADER = re.compile(r"\[([^\]]+)\] (.*)", re.DOTALL)
_RESULT_HEADER = re.compile(
    r"(Status|Score|Named Scores|Grader Reason|Comment|Reasoning|Latency \(ms\)|Metric: .+?)"
    r"(?: #\d+)?"
)
_OLD_STATUS = re.compile(r"\[(PASS|FAIL|ERROR)\] ?(?:\((-?[\d.]+)(?:, [^)\n]*)?\) ?)?")
_OLD_REASON = re.compile(r"\n\n(?:Pass|Fail) Reason: .*\Z", re.DOTALL)
_NOT_QUESTION = ("id", "category", *header_names.EXPECTED)


def _variables(record: Record) -> Record:
    variables = as_object(record.get("vars") or search("testCase.vars", record))
    return {name: value for name, value in variables.items() if not name.startswith("_")}


def _input_variable(variables: Record) -> str | None:
    others = [name for name in variables if fold(name) not in _NOT_QUESTION]
    if len(others) == 1:
        return others[0]
    return header_names.first_match(others, header_names.INPUT)


def _input(record: Record) -> object:
    """What the test asks. The prompt is not used, since it differs between the entrants."""
    variables = _variables(record)
    if name := _input_variable(variables):
        return variables[name]
    lines = [
        f"{name}: {cell_text('A variable', value)}"
        for name, value in variables.items()
        if fold(name) not in _NOT_QUESTION
    ]
    return "\n".join(lines) or search("testCase.description || prompt.raw", record)


def _expected_variable(variables: Record) -> str | None:
    return header_names.first_match(list(variables), header_names.EXPECTED)


def _expected(record: Record) -> object:
    """The expected answer. Of all the kinds of check, only "equals" states one."""
    variables = _variables(record)
    if name := _expected_variable(variables):
        return variables[name]
    values = as_list(search("testCase.assert[?type == 'equals' && !transform].value", record))
    if len(values) == 1 and not re.search(r"\{\{|^file://", str(values[0])):
        return values[0]
    return None


def _id(record: Record) -> object:
    """The test's id. Its number will not do, since each repeat of a test gets a new one."""
    variables = _variables(record)
    test = [variables, search("testCase.[description, assert]", record)]
    return variables.get("id") or digest(json.dumps(test, default=str))[:12]


def _other_variables(record: Record) -> Record:
    variables = _variables(record)
    used = (_input_variable(variables), _expected_variable(variables))
    return {name: value for name, value in variables.items() if name not in used}


def _error(record: Record) -> object:
    """Why the call failed. promptfoo also writes the reason for a failed check under "error"."""
    was_graded = search("gradingResult || response.output", record)
    if record.get("failureReason") == _FAILED_CALL or search("response.error", record):
        return search("error || response.error", record) or "The call failed."
    return None if was_graded or record.get("failureReason") == "1" else record.get("error")


def _verdict(record: Record) -> Record:
    """promptfoo passes a test that has no checks, which says nothing about the answer."""
    if search("gradingResult.reason", record) == _NO_CHECKS:
        return {"pass": None, "score": None}
    return {"pass": record.get("success"), "score": record.get("score")}


def _variant(record: Record) -> str:
    label = str(search("prompt.label || prompt.display", record) or "")
    # The label of a prompt from a file is the file's name, followed by its text.
    label = re.sub(r"^(\S+\.\w{1,5}): .*", r"\1", label, flags=re.DOTALL)
    return f"{record.get('promptIdx', '')!s:>6}\t{label}"


PROMPTFOO_JSON = ToolFormat(
    name="promptfoo's results",
    tool="promptfoo",
    keys=("success", "prompt", "provider"),
    condition="provider.id",
    lists=("results.results", "results.outputs", "results"),
    fields={
        "id": _id,
        "input": _input,
        "expected": _expected,
        "model": "provider.label || provider.id",
        "output": text_at("response.output"),
        "error": _error,
        "milliseconds": "latencyMs",
        "cost": "cost",
        "input tokens": "response.tokenUsage.prompt",
        "output tokens": "response.tokenUsage.completion",
    },
    variant=_variant,
    scores=(_verdict, "namedScores"),
    metadata=(_other_variables, "testCase.metadata", "{description: testCase.description}"),
    guessed=("context", "option", "system"),
)


def with_numbered_headers(headers: list[str]) -> list[str]:
    """Number the headers that promptfoo's CSV repeats for each model. Others are left alone."""
    if not any(map(_OUTPUT_HEADER.match, headers)):
        return headers
    seen: Counter[str] = Counter()
    numbered = []
    for header in headers:
        seen[header] += 1
        is_ours = _OUTPUT_HEADER.match(header) or _RESULT_HEADER.fullmatch(header)
        numbered.append(f"{header} #{seen[header]}" if is_ours and seen[header] > 1 else header)
    return numbered


def _groups(row: Record) -> tuple[Record, list[Record]]:
    """Split a row of the CSV into its variables, and the cells of each model."""
    variables: Record = {}
    groups: list[Record] = []
    for header, cell in row.items():
        if output := _OUTPUT_HEADER.match(header):
            label = re.sub(r" #\d+$", "", output[2])
            groups.append({"provider": output[1], "prompt": label, "output": cell})
        elif groups and (result := _RESULT_HEADER.fullmatch(header)):
            groups[-1][result[1]] = cell
        else:
            variables[header] = cell
    return variables, groups


def _is_csv(row: Record) -> bool:
    _, groups = _groups(row)
    return any("Status" in group or _OLD_STATUS.match(str(group["output"])) for group in groups)


def _as_json_results(row: Record) -> Iterator[Record]:
    """Write each model's cells as the result that the JSON has, so that both are read alike."""
    variables, groups = _groups(row)
    description = variables.pop("Description", None)
    for number, group in enumerate(groups):
        output, status, score = group["output"], group.get("Status"), group.get("Score")
        if "Status" not in group and (old := _OLD_STATUS.match(str(output))):
            output, status, score = _OLD_REASON.sub("", output[old.end() :]), old[1], old[2]
        named_scores = as_object(decode_cell(group.get("Named Scores") or ""))
        for header, cell in group.items():
            if header.startswith("Metric: "):
                named_scores[header.removeprefix("Metric: ")] = cell
        if not status and not output:
            continue  # This model was not run on this test.
        yield {
            "vars": variables,
            "testCase": {"description": description},
            "provider": {"id": group["provider"]},
            "prompt": {"label": group["prompt"]},
            "promptIdx": str(number),
            "response": {"output": output},
            "failureReason": _FAILED_CALL if status == "ERROR" else None,
            "error": output if status == "ERROR" else None,
            "success": {"PASS": True, "FAIL": False}.get(str(status)),
            "score": score,
            "namedScores": named_scores,
            "gradingResult": {"reason": group.get("Grader Reason")},
            "latencyMs": group.get("Latency (ms)"),
        }


PROMPTFOO_CSV = replace(
    PROMPTFOO_JSON, keys=(), condition=_is_csv, lists=(), split=_as_json_results
)
