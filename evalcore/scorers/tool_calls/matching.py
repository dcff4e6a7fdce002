"""Pairing the calls of an answer with the expected calls, and naming what is left over."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evalcore.datasets.expected_calls import comparable_name
from evalcore.records.call_failures import CallFailure
from evalcore.records.text import clip, listing, quoted
from evalcore.records.tool_calls import Tool, ToolCall
from evalcore.scorers.tool_calls.arguments import ArgumentComparer

_MAX_LISTED = 3


class Fault(NamedTuple):
    """One thing that is wrong with an answer's calls."""

    kind: CallFailure
    reason: str


@dataclass(frozen=True)
class CallMatcher:
    """Compares calls with the expected ones.

    Attributes:
        tools: The declarations of the tools that the model had, as far as they are known.
        ordered: Whether the calls must come in the expected order.
        loose_text: Whether texts in arguments are compared without letter case and spacing.
    """

    tools: Sequence[Tool] = ()
    ordered: bool = False
    loose_text: bool = False

    def faults(self, expected: Sequence[ToolCall], given: Sequence[ToolCall]) -> list[Fault]:
        """Return all that is wrong, the gravest first. The calls are right if there is nothing."""
        if not expected:
            if not given:
                return []
            return [
                Fault(
                    CallFailure.NEEDLESS_CALL, f"Called {_names(given)}, and no call is expected."
                )
            ]
        for call in given:
            if not isinstance(call["arguments"], dict | None):
                return [_broken_arguments(call)]
        faults = self._faults_in_any_order(expected, given)
        if faults or not self.ordered:
            return faults
        for number, (wanted, call) in enumerate(zip(expected, given, strict=True), 1):
            if not _is_same_tool(wanted, call) or self._differences(wanted, call):
                other = "" if wanted["name"] != call["name"] else " with other arguments"
                reason = (
                    f"The calls are right, but in the wrong order. Call {number} should be "
                    f"{quoted(wanted['name'])}, and is {quoted(call['name'])}{other}."
                )
                return [Fault(CallFailure.WRONG_ORDER, reason)]
        return []

    def _faults_in_any_order(
        self, expected: Sequence[ToolCall], given: Sequence[ToolCall]
    ) -> list[Fault]:
        not_called: list[str] = []
        is_paired = [False] * len(given)
        wrong_arguments = []
        for name in dict.fromkeys(comparable_name(wanted["name"]) for wanted in expected):
            wanted = [call for call in expected if comparable_name(call["name"]) == name]
            places = [place for place, call in enumerate(given) if _is_same_tool(wanted[0], call)]
            table = [[self._differences(call, given[place]) for place in places] for call in wanted]
            pairs = _best_pairs(table)
            not_called += [wanted[0]["name"]] * (len(wanted) - len(pairs))
            for row, column in pairs:
                is_paired[places[column]] = True
                if table[row][column]:
                    wrong_arguments.append(_wrong_arguments(wanted[0]["name"], table[row][column]))
        extra = [call for call, paired in zip(given, is_paired, strict=True) if not paired]
        return [*_unpaired(not_called, extra, expected, given), *wrong_arguments]

    def _differences(self, expected: ToolCall, given: ToolCall) -> list[str]:
        if expected["arguments"] is None or given["arguments"] is None:
            return []
        name = comparable_name(expected["name"])
        tool = next((tool for tool in self.tools if comparable_name(tool["name"]) == name), None)
        comparer = ArgumentComparer(tool, self.loose_text)
        return comparer.differences(expected["arguments"], given["arguments"])


def _is_same_tool(expected: ToolCall, given: ToolCall) -> bool:
    return comparable_name(expected["name"]) == comparable_name(given["name"])


def _best_pairs(table: list[list[list[str]]]) -> list[tuple[int, int]]:
    """Pair rows with columns so that most pairs have no differences, and the rest have the fewest.

    Taking the first call that fits would not do. An expected call that accepts several could take
    the only call that fits another.
    """
    if not table[0]:
        return []
    if len(table) == 1:
        return [(0, min(range(len(table[0])), key=lambda column: len(table[0][column])))]
    from scipy.optimize import linear_sum_assignment

    penalty = 1 + sum(len(cell) for row in table for cell in row)
    costs = [[penalty + len(cell) if cell else 0 for cell in row] for row in table]
    rows, columns = linear_sum_assignment(costs)
    return list(zip(rows.tolist(), columns.tolist(), strict=True))


def _unpaired(
    not_called: list[str],
    extra: list[ToolCall],
    expected: Sequence[ToolCall],
    given: Sequence[ToolCall],
) -> list[Fault]:
    """Describe the expected calls that were not made, and the calls that were not expected."""
    lacking = listing(dict.fromkeys(not_called), _MAX_LISTED)
    if not_called and extra:
        return [Fault(CallFailure.WRONG_TOOL, f"Called {_names(extra)} in place of {lacking}.")]
    if not_called and not given:
        return [Fault(CallFailure.MISSING_CALL, f"Called no tool, and should call {lacking}.")]
    counts = f"{len(given):,} made, {len(expected):,} expected"
    if not_called:
        return [Fault(CallFailure.MISSING_CALL, f"A call of {lacking} is missing ({counts}).")]
    if extra:
        return [Fault(CallFailure.NEEDLESS_CALL, f"A call of {_names(extra)} is extra ({counts}).")]
    return []


def _names(calls: Sequence[ToolCall]) -> str:
    return listing(dict.fromkeys(call["name"] for call in calls), _MAX_LISTED)


def _broken_arguments(call: ToolCall) -> Fault:
    written = clip(str(call["arguments"]))
    reason = f"The arguments of {quoted(call['name'])} are not a JSON object: {written}"
    return Fault(CallFailure.MALFORMED, reason)


def _wrong_arguments(name: str, differences: list[str]) -> Fault:
    clauses = differences[:_MAX_LISTED]
    if len(differences) > _MAX_LISTED:
        clauses.append(f"and {len(differences) - _MAX_LISTED:,} more")
    return Fault(CallFailure.WRONG_ARGUMENT, f"In {quoted(name)}, {'; '.join(clauses)}.")
