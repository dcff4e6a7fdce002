"""A gate's outcome in a sentence."""

from evalcore.records.gates import GateOutcome
from evalcore.reports.sentences.corrections import gate_corrections_text
from evalcore.reports.sentences.samples import sample_text


def describe_outcome(outcome: GateOutcome) -> GateOutcome:
    """The outcome with its verdict."""
    return outcome.replace(verdict=f"{_verdict(outcome)} {gate_remarks(outcome)}".strip())


def gate_remarks(outcome: GateOutcome) -> str:
    """Say which stages rest on a sample, and what people's corrections have changed."""
    sentences = [
        f"“{stage.name}” rests on {sample_text(stage.sample)}."
        for stage in outcome.stages
        if stage.sample
    ]
    return " ".join([*sentences, gate_corrections_text(outcome)]).strip()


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
