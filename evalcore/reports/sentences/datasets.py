"""What is said about a dataset: what it holds, the roles of its columns, and what will grade it."""

from collections.abc import Iterable, Sequence

from evalcore.datasets import Draft
from evalcore.datasets.joining import BY_POSITION, Joined
from evalcore.records.columns import Role
from evalcore.records.datasets import Dataset
from evalcore.records.results import CHECKS
from evalcore.records.scoring import Scoring
from evalcore.records.text import count, quoted
from evalcore.reports.notation import scale_text
from evalcore.reports.sentences.grading import retrieval_grading_text
from evalcore.reports.tables import TextTable
from evalcore.scorers.registry import SCORERS
from evalcore.scorers.rules.base import ExpectedScorer
from evalcore.scorers.rules.tool_calls import ToolCalls

ROLE_LABELS: dict[Role, str] = {
    "input": "Question",
    "expected": "Expected answer",
    "output": "Model's answer",
    "score": "Score",
    "id": "Id",
    "model": "Model's name",
    "other": "Other",
    "context": "Context",
    "tool calls": "Answer's tool calls",
    "retrieved ids": "Retrieved ids",
    "relevant ids": "Relevant ids",
    "option": "Answer option",
    "accepted": "Also accepted",
    "grade": "People's grade",
    "choice": "Pick of the better",
    "instruction": "Instruction",
    "system": "System text",
    "tools": "Tools",
    "variant": "Model's variant",
    "error": "Error",
    "seconds": "Latency (s)",
    "milliseconds": "Latency (ms)",
    "cost": "Cost ($)",
    "input tokens": "Input tokens",
    "output tokens": "Output tokens",
}
"""What a reader calls each role. The most usual roles come first."""
_MAX_NAMES = 4


def contents_text(dataset: Dataset) -> str:
    """Say in a sentence what a dataset holds."""
    export = f" from {dataset.tool}'s export" if dataset.tool else ""
    return f"{count(dataset.size, 'case')}{export}, {_holdings(dataset)}."


def joined_text(joined: Joined) -> str:
    """Say in a sentence what was read from files, what joined them, and what did not match."""
    dataset = joined.draft.dataset
    if len(joined.files) == 1:
        return contents_text(dataset)
    files = count(len(joined.files), f"{dataset.tool} file".strip())
    if joined.match == BY_POSITION:
        how = "joined row by row"
    elif joined.match:
        how = f"joined on {quoted(joined.match)}"
    else:
        how = "put one after another"
    text = f"{count(dataset.size, 'case')} from {files}, {how}, {_holdings(dataset)}"
    unmatched = [
        f"{count(len(file.unmatched), 'row')} of {file.name}"
        for file in joined.files
        if file.unmatched
    ]
    if unmatched:
        text += f"; {_series(unmatched)} did not match"
    elif missing := _missing_answers(joined.draft):
        text += f"; there is no answer {_series(missing)}"
    return f"{text}."


def _missing_answers(draft: Draft) -> list[str]:
    """Say for each model how many cases lack its answer. In a file of pairs, most do by design."""
    if draft.dataset.columns.has_pairs:
        return []
    missing = []
    for model in draft.dataset.outputs:
        if cases := sum(1 for case in draft.cases if not case.recorded(model)):
            missing.append(f"of {quoted(model)} to {count(cases, 'case')}")
    return missing


def _holdings(dataset: Dataset) -> str:
    parts = []
    if dataset.columns.expected:
        parts.append("expected answers")
    if answering := [model for model in dataset.outputs if model not in dataset.without_text]:
        parts.append(f"the answers of {_names(answering)}")
    if dataset.without_text:
        parts.append(f"the results of {_names(dataset.without_text)} without their answers")
    elif dataset.scores:
        parts.append("their scores")
    if dataset.retrieval:
        parts.append("the ids of retrieved and relevant documents")
    if dataset.grades:
        parts.append("people's grades")
    if dataset.columns.having("choice"):
        parts.append("picks of the better answer")
    if not dataset.outputs:
        parts.append("no model's answers yet")
    return f"with {_series(parts)}"


def grading_text(scoring: Scoring) -> str:
    """Say what decides whether an answer passes. It is empty if nothing does."""
    sentences = []
    for spec in scoring.rules:
        rule = SCORERS[spec.kind]
        basis = " against the expected ones" if issubclass(rule, ExpectedScorer | ToolCalls) else ""
        sentences.append(f"The scorer “{rule.title}” grades the answers{basis}.")
    if any(spec.kind == CHECKS for spec in scoring.scorers):
        sentences.append("Each case's own checks grade its answers.")
    for score in scoring.written_scores:
        if score.decides:
            sentences.append(
                f"The file's own {quoted(score.column)} grades the answers: {scale_text(score.scale)}."
            )
    if beside := [score.column for score in scoring.written_scores if not score.decides]:
        verb = "is" if len(beside) == 1 else "are"
        sentences.append(f"The file's {_names(beside)} {verb} shown beside that.")
    return " ".join([*sentences, retrieval_grading_text(scoring)]).strip()


def roles_table(dataset: Dataset) -> TextTable:
    """List the columns of a stored dataset that have each role."""
    columns = dataset.columns
    rows = []
    for role, label in ROLE_LABELS.items():
        names = [name for name in columns.named_columns if columns.role_of(name).role == role]
        if role == "output":
            names = [model for model in dataset.outputs if model not in dataset.without_text]
        elif role == "score":
            names = list(dataset.scores)
        elif role == "grade":
            names = list(dataset.grades)
        elif role == "other":
            described = {columns.name_of(name) for name in columns.named_columns}
            described -= set(columns.names_of("other"))
            own = (*dataset.metadata, *dataset.answer_columns)
            names = [name for name in own if name not in described]
        else:
            names = [columns.name_of(name) for name in names]
        if names:
            described_names = [_describe(dataset, role, name) for name in dict.fromkeys(names)]
            rows.append([label, ", ".join(described_names)])
    return TextTable("Columns", ["Role", "Columns"], rows)


def _describe(dataset: Dataset, role: Role, name: str) -> str:
    if role in ("score", "grade"):
        scales = dataset.scores if role == "score" else dataset.grades
        return f"{quoted(name)} ({scale_text(scales[name])})"
    if role != "output" and name in dataset.answer_columns:
        return f"{quoted(name)} (each answer has its own)"
    return quoted(name)


def _names(names: Iterable[str]) -> str:
    return _series([quoted(name) for name in names])


def _series(items: Sequence[str]) -> str:
    """Join items as in "a, b and c". Those after the first few are only counted."""
    if len(items) > _MAX_NAMES:
        items = [*items[: _MAX_NAMES - 1], f"{len(items) - _MAX_NAMES + 1:,} more"]
    if len(items) == 1:
        return items[0]
    last_comma = "," if any(" and " in item for item in items[:-1]) else ""
    return f"{', '.join(items[:-1])}{last_comma} and {items[-1]}"
