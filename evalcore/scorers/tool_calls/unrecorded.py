"""Noticing that calls are expected, and that a file has no sign of any in its recorded answers."""

from contextlib import suppress

from evalcore.datasets.expected_calls import UnreadableCallError, expected_calls, tool_names
from evalcore.records.call_reading import Calls
from evalcore.records.datasets import Case, Dataset
from evalcore.records.hints import Hint
from evalcore.records.output_calls import split_reply
from evalcore.records.tool_calls import NO_CALL
from evalcore.scorers.protocol import Cases
from evalcore.scorers.tool_calls.written_calls import WrittenCalls, written_calls

NO_CALL_IS_RECORDED = (
    "Tool calls are expected, but no recorded answer of any model holds one, so the file may have "
    "left them out. If they are in a column of their own, give it the role of the answer's tool "
    f"calls ({Hint.TOOL_CALLS}). If the models really made none, choose the scorer for tool calls "
    f"yourself ({Hint.SCORER})."
)


def lacks_recorded_calls(dataset: Dataset, cases: Cases) -> bool:
    """Whether every recorded answer would miss its calls, and nothing says that they were kept."""
    if not dataset.expects_calls or not dataset.outputs or dataset.columns.having("tool calls"):
        return False
    misses_a_call = False
    for case in cases():
        expected = calls_expected_in(case)
        samples = (sample for model in dataset.outputs for sample in case.recorded(model))
        for output in (sample.output for sample in samples if sample.output):
            words, _, calls = split_reply(output)
            if calls or words.strip() == NO_CALL:
                return False
            if written_calls(words, case.tools, expected) != WrittenCalls():
                return False
            misses_a_call = misses_a_call or bool(expected)
    return misses_a_call


def calls_expected_in(case: Case) -> Calls:
    """The calls in all of a case's accepted answers."""
    calls: Calls = ()
    for cell in case.answers:
        with suppress(UnreadableCallError):  # The dataset has a warning about it.
            calls += expected_calls(cell, tool_names(case)) or ()
    return calls
