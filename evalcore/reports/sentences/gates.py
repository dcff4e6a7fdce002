"""A gate's outcome in a sentence."""

from evalcore.records.gates import GateOutcome
from evalcore.reports.sentences.corrections import gate_corrections_text


def describe_outcome(outcome: GateOutcome) -> GateOutcome:
    """The outcome with its verdict."""
    return outcome.replace(verdict=f"{_verdict(outcome)} {gate_corrections_text(outcome)}".strip())


def _verdict(outcome: GateOutcome) -> str:
    stages = f"{outcome.completed_stages} of {outcome.total_stages} stages"
    if outcome.status == "running":
        return f"Running: {stages} are done."
    if outcome.status == "stopped":
        return f"No decision after {stages}. {outcome.reason}"
    if outcome.passed:
        return f"Passed {stages}."
    failed = next(stage for stage in outcome.stages if not stage.passed)
    missed = " ".join(condition.text for condition in failed.conditions if not condition.passed)
    return f"Failed at “{failed.name}”. {missed}"
