"""The playground: variants of a prompt, and what they answered on a few cases."""

import re
from statistics import median
from typing import NamedTuple

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.calls import Reply
from evalcore.records.datasets import Case
from evalcore.records.models import Settings
from evalcore.records.results import Result

MAX_VARIANTS = 4
MIN_CASES = 5
DEFAULT_CASES = 10
MAX_CASES = 50


class Variant(Settings):
    """A model with a system text, a prompt and settings, as one column of the playground.

    Attributes:
        model: PROVIDER:NAME, or a saved model, which then fills in the settings that are left out.
        name: What to call it. The name has no effect on what is asked.

    Example:
        >>> from evalcore import Variant
        >>> Variant(model="ollama:llama3.2", prompt="Answer briefly: {input}").prompt
        'Answer briefly: {input}'
    """

    model: str = Field(min_length=1)
    name: str = Field(default="", max_length=100)

    @property
    def wording(self) -> "Variant":
        """The variant without its name. It is equal for two variants that ask the same."""
        return Variant.model_validate({"model": self.model, **self.chosen()})

    def default_name(self, index: int) -> str:
        """What its runs are called if it has no name, given its column, counted from 0."""
        return f"{self.model[:80]} (variant {variant_letter(index)})"


def numbered_name(name: str, number: int) -> str:
    """The name of a later wording, as in "terse (wording 2)" or "terse (edited, wording 2)"."""
    if name.endswith(")"):
        return f"{name[:-1]}, wording {number})"
    return f"{name} (wording {number})"


def unnumbered_name(name: str) -> str:
    """A name without what `numbered_name` has added to it."""
    name = re.sub(r" \(wording \d+\)$", "", name)
    return re.sub(r", wording \d+\)$", ")", name)


def variant_letter(index: int) -> str:
    """The letter that stands for the variant in a column, counted from 0."""
    return chr(ord("A") + index)


class TrialCases(Record):
    """The cases that were chosen for a trial.

    Attributes:
        dataset_id: The version of the dataset that they come from.
        positions: Their positions in it.
        size: How many were asked for.
        available: How many there were to choose from.
        run_id: The run that failed them, if they are its failures.
        tag: The tag that they have, if they were chosen by one.
    """

    dataset_id: int
    positions: tuple[int, ...]
    size: int
    available: int
    run_id: str | None = None
    tag: str | None = None

    @property
    def is_random(self) -> bool:
        """Whether they are a random sample of all the cases."""
        return self.run_id is None and self.tag is None


class TrialReply(NamedTuple):
    """How one call of a trial ended.

    Attributes:
        key: The hash of the model and the request, as `trial_key` gives it.
        position: The position of the case for which the call was made.
        reply: What the model or the judge replied, or None if the call failed.
        error: Why the call failed.
        is_final: False for a failed call or an unreadable verdict, which can be asked for again.
    """

    key: str
    position: int
    reply: Reply | None
    error: str = ""
    is_final: bool = False


class TrialCell(NamedTuple):
    """One variant's answer to one case.

    Attributes:
        result: The answer with its scores, or None if the variant has not answered yet.
        is_under_way: Whether a job is waiting for the answer or for its verdict.
        needs_call: Whether the answer or a verdict is missing, or has failed.
    """

    result: Result | None
    is_under_way: bool
    needs_call: bool


class TrialColumn(NamedTuple):
    """A variant, with a cell for each case."""

    variant: Variant
    cells: list[TrialCell]

    @property
    def results(self) -> list[Result]:
        """The answers so far, with those that are errors."""
        return [cell.result for cell in self.cells if cell.result]

    def count(self, status: str) -> int:
        """How many of its answers are "passed", "failed", "unscored" or an "error"."""
        return sum(result.status == status for result in self.results)

    @property
    def cost_usd(self) -> float | None:
        """What the answers cost when they were made, without the judge. None if it is unknown."""
        costs = [each.answer.cost_usd for each in self.results if each.status != "error"]
        if None in costs:
            return None
        return sum(cost or 0 for cost in costs)

    @property
    def median_latency_ms(self) -> float | None:
        """The median time that the server took for an answer."""
        latencies = [each.answer.latency_ms for each in self.results]
        known = [latency for latency in latencies if latency is not None]
        return median(known) if known else None


class TrialTable(NamedTuple):
    """The cases of a trial in rows, and its variants in columns.

    Attributes:
        cases: The case in each row.
        columns: Each variant with its answers.
        live_job_ids: The jobs that are filling in some of the cells.
    """

    cases: list[Case]
    columns: list[TrialColumn]
    live_job_ids: list[str]
