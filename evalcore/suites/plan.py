"""Checking a whole suite, and estimating its cost, before anything is stored or paid for."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from evalcore.guard import call_policy
from evalcore.jobs.planning.cost_estimate import estimate
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.requirements import require_use_of_base_url
from evalcore.records.calls import CallPolicy
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import CostEstimate
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.suites import Identity, Suite
from evalcore.records.text import listing, quoted, unique
from evalcore.store import Store
from evalcore.suites.columns import ColumnPlan, plan_column
from evalcore.suites.history import origin_of, stored_rounds, title_of
from evalcore.suites.names import name_columns, name_rows
from evalcore.suites.new_files import NewerDataset, newer_datasets


@dataclass
class SuitePlan:
    """A suite whose every dataset and model has been checked.

    Attributes:
        suite: The suite, as it was given.
        title: The title under which the round will be kept.
        columns: The runs on each dataset.
        models: The names of the rows.
        identities: What the rows of the suite's own models stand for.
        policy: The one budget, and the limits on calls.
        file: The name of the suite's file, if it has one.
        origin: As in `SuiteRound`.
        newer: The newer datasets with the same questions, which the suite does not use.
    """

    suite: Suite
    title: str
    columns: list[ColumnPlan]
    models: list[str]
    identities: dict[str, Identity]
    policy: CallPolicy
    file: str | None
    origin: str
    newer: list[NewerDataset]

    @property
    def called_models(self) -> list[Model]:
        """Every model that will be called, with the judges."""
        return [model for column in self.columns for model in column.plan.models]

    @property
    def functions(self) -> dict[str, dict[str, Function]]:
        """The user's Python functions that each column needs, by their names."""
        return {column.name: column.plan.functions for column in self.columns}

    @property
    def notes(self) -> list[str]:
        """What the user should know before starting. A note on only some datasets names them."""
        columns_by_note: dict[str, list[str]] = {}
        for column in self.columns:
            for note in dict.fromkeys(column.plan.notes):
                columns_by_note.setdefault(note, []).append(column.name)
        notes = [
            note if len(names) == len(self.columns) else f"{', '.join(names)}: {note}"
            for note, names in columns_by_note.items()
        ]
        notes += [each.description for each in self.newer]
        if lookalikes := [row for row, each in self.identities.items() if not each.sources]:
            notes.append(
                f"Nothing tells {listing(lookalikes)} apart, so they are not held "
                "against an earlier round. Give each a name."
            )
        return notes


def plan_suite(store: Store, inputs: InputResolver, suite: Suite, file: Path | None) -> SuitePlan:
    """Plan every run of a suite. An error about one dataset names it."""
    columns = [plan_column(store, inputs, suite, entry) for entry in suite.datasets]
    called = [model for column in columns for model in column.plan.models]
    require_use_of_base_url(suite.base_url, called)
    _require_one_server_each(suite, columns)
    title = title_of(store, suite, file)
    name_columns(store, columns, stored_rounds(store, title))
    _keep_judges_apart(columns)
    models, identities = name_rows(suite.model_entries, columns)
    policy = call_policy(suite.replace(no_cache=True), called, store.documents.settings().monthly)
    for column in columns:
        column.plan.specs = [spec.replace(calls=policy) for spec in column.plan.specs]
    return SuitePlan(
        suite=suite,
        title=title,
        columns=columns,
        models=models,
        identities=identities,
        policy=policy,
        file=file.name if file else None,
        origin=origin_of(suite, file),
        newer=newer_datasets(
            store, [each.plan.dataset for each in columns if each.plan.dataset.id]
        ),
    )


def _require_one_server_each(suite: Suite, columns: Sequence[ColumnPlan]) -> None:
    """Refuse a dataset's own address, if one row would then stand for two different models."""
    first, *others = columns
    for column in others:
        for index in range(len(suite.models)):
            model = column.plan.specs[index].model
            if model.connection != first.plan.specs[index].model.connection:
                raise EvalcoreError(
                    f"{quoted(model.label)} would be asked at one address for {quoted(first.name)} "
                    f"and at another for {quoted(column.name)}. Give “base_url” once, at the top. "
                    "A judge's own address goes in “judge_connection”."
                )


def _keep_judges_apart(columns: Sequence[ColumnPlan]) -> None:
    """Number a function that judges, if another function of its name judges another dataset."""
    judges: dict[str, Function] = {}
    taken = {name for column in columns for name in column.plan.functions}
    for column in columns:
        plan = column.plan
        judge = plan.specs[0].scoring.judge
        if judge is None or judge.source != "function":
            continue
        function = plan.functions[judge.label]
        if judges.setdefault(judge.label, function) != function:
            del plan.functions[judge.label]
            judge = judge.replace(label=unique(judge.label, taken))
            plan.functions[judge.label] = function
            plan.specs = [
                spec.replace(scoring=spec.scoring.replace(judge=judge)) for spec in plan.specs
            ]


def estimate_columns(plan: SuitePlan) -> dict[str, CostEstimate]:
    """Estimate the calls and the cost of each dataset, without making a call."""
    return {column.name: estimate(column.plan) for column in plan.columns}


def total_estimate(estimates: Sequence[CostEstimate]) -> CostEstimate:
    """Add up the estimates of work that spends from one budget."""
    caps = [each.max_tokens for each in estimates if each.max_tokens]
    at_once = [each.calls_at_once for each in estimates if each.calls_at_once is not None]
    has_endpoints = any(each.endpoint_calls for each in estimates)
    other_costs = [
        each.other_cost_usd if each.endpoint_calls else each.cost_usd for each in estimates
    ]
    return estimates[0].replace(
        cases=sum(each.cases for each in estimates),
        models=tuple(dict.fromkeys(model for each in estimates for model in each.models)),
        calls=sum(each.calls for each in estimates),
        judge_calls=sum(each.judge_calls for each in estimates),
        endpoint_calls=sum(each.endpoint_calls for each in estimates),
        other_cost_usd=_sum_if_known(other_costs) if has_endpoints else None,
        has_paid_calls=any(each.has_paid_calls for each in estimates),
        cost_usd=_sum_if_known([each.cost_usd for each in estimates]),
        max_cost_usd=_sum_if_known([each.max_cost_usd for each in estimates]),
        max_tokens=max(caps, default=None),
        calls_at_once=min(at_once, default=None),
        longest_call_fits=all(each.longest_call_fits for each in estimates),
    )


def _sum_if_known(amounts: Sequence[float | None]) -> float | None:
    if None in amounts:
        return None
    return sum(amount or 0.0 for amount in amounts)
