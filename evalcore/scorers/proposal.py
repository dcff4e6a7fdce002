"""Proposing how to score a dataset, when the user has not chosen a scorer."""

from collections.abc import Sequence
from typing import Any

from evalcore.datasets.dataset_votes import has_choices
from evalcore.datasets.expected_calls import dataset_expects_calls
from evalcore.datasets.roles.contexts import ideal_contexts
from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import FILE
from evalcore.records.text import fold
from evalcore.scorers.answers.kinds import Kind, expected_passage, kind_of

PROPOSAL_CASES = 500
"""How many of a dataset's first cases are looked at."""
NO_SCORER = "none"
"""In place of a scorer's name, this stores the answers as they are."""
_TARGET_NAMES = ("completion", "output", "outputtext", "response")
"""What files for fine-tuning call the answer that a model is to learn."""
SENTENCES_NEED_A_JUDGE = (
    "The expected answers are sentences. No rule can tell a paraphrase from a contradiction, so a "
    "judge or a person must grade them. The “correctness” rubric has a judge do that."
)
CONTEXTS_CAN_BE_CHECKED = (
    "The answers come with the documents that they should rest on. The “groundedness” rubric has a "
    "judge check each claim of an answer against those documents."
)


def suits_groundedness(dataset: Dataset) -> bool:
    """Whether a dataset has contexts to check answers against, and no expected answers."""
    columns = dataset.columns
    has_contexts = bool(columns.input and columns.having("context"))
    if dataset.outputs and ideal_contexts(dataset):
        return False
    return has_contexts and not (columns.expected or dataset.has_checks or dataset.without_text)


def propose(dataset: Dataset, cases: Sequence[Case]) -> dict[str, Any] | None:
    """The scorer that suits a dataset with these first cases, or None if no rule can grade it."""
    if dataset_expects_calls(dataset, lambda: cases):
        return {"name": "tool_calls"}
    if any(case.answers for case in cases):
        return {"name": "answer"}
    if any(case.column("keywords") for case in cases):
        return {"name": "keywords"}
    return None


def is_graded_by_file(dataset: Dataset, cases: Sequence[Case]) -> bool:
    """Whether the file's own score decides pass and fail, when the user has chosen no scorer.

    It does in a tool's export, and wherever no rule could grade the answers.
    """
    if not dataset.scores:
        return False
    if dataset.tool or dataset.without_text:
        return True
    if dataset.has_checks or dataset.expects_calls:
        return False
    return not any(case.answers for case in cases) or expects_sentences(cases)


def has_only_retrieval(dataset: Dataset, cases: Sequence[Case]) -> bool:
    """Whether retrieval is all that can be measured, because no rule could grade the cases."""
    if not dataset.retrieval or dataset.scores or has_choices(dataset):
        return False
    return bool(dataset.without_text) or not (dataset.has_checks or propose(dataset, cases))


def fine_tuning_target(dataset: Dataset) -> str | None:
    """The column that is read as a model's answers, but would be expected in a fine-tuning file."""
    columns = dataset.columns
    if columns.expected or columns.model or dataset.tool or dataset.scores or dataset.has_checks:
        return None
    outputs = columns.outputs or ()
    return outputs[0] if len(outputs) == 1 and fold(outputs[0]) in _TARGET_NAMES else None


def expects_sentences(cases: Sequence[Case]) -> bool:
    """Whether most expected answers are sentences, which only a judge or a person can grade."""
    with_answers = [case for case in cases if case.answers]
    with_sentences = [case for case in with_answers if _expects_only_sentences(case)]
    return len(with_sentences) > len(with_answers) / 2


def _expects_only_sentences(case: Case) -> bool:
    if case.right_letters:
        return False
    kinds = {kind_of(expected_passage(answer), case.written_input) for answer in case.answers}
    return kinds == {Kind.SENTENCE}


def requested_score(choice: object) -> str | None:
    """The score that "file:NAME" names. It is empty for "file", and None for another scorer."""
    if isinstance(choice, str):
        kind, _, name = choice.partition(":")
        return name if fold(kind) == FILE else None
    if isinstance(choice, dict) and choice.get("name") == FILE:
        return str(choice.get("score", ""))
    if isinstance(choice, dict) and list(choice) == [FILE]:
        return str(choice[FILE] or "")
    return None
