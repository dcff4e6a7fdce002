"""Writing gate files: a stage from a run, and a copy of a gate that needs no workspace."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

from evalcore.datasets.export import csv_bytes, to_table
from evalcore.gates.plan import ReadyStage
from evalcore.providers.registry import provider_definition, takes_base_url
from evalcore.records.base import to_yaml
from evalcore.records.calls import CallOptions
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Gate
from evalcore.records.models import Model, SavedModel
from evalcore.records.options import RunOptions
from evalcore.records.results import CHECKS, PYTHON
from evalcore.records.runs import Run, RunSpec
from evalcore.records.text import clip
from evalcore.reports.content import ReportContent
from evalcore.reports.report import Report
from evalcore.store import Store


def stage_options(
    spec: RunSpec, saved: SavedModel | None = None, *, portable: bool
) -> dict[str, Any]:
    """Make the options of a stage that repeats a run.

    Args:
        spec: What defined the run.
        saved: The saved model to name in place of the run's model and its settings.
        portable: Whether to name providers in place of this workspace's saved connections.
    """
    model, scoring, judge = spec.model, spec.scoring, spec.scoring.judge
    models = [model, judge] if judge else [model]
    calls_function = any(candidate.source == "function" for candidate in models)
    if calls_function or any(scorer.kind == PYTHON for scorer in scoring.scorers):
        raise EvalcoreError(
            "This run uses a Python function. Write its gate by hand, or in Python."
        )
    options = _model_options(model, saved, portable=portable)
    options["base_url"] = _base_url(models, portable=portable)
    options |= _price_options(model, judge)
    if spec.repeats > 1:
        options["repeats"] = spec.repeats
    options |= _scoring_options(spec, portable=portable)
    options |= spec.calls.model_dump(include={"concurrency", "timeout"}, exclude_defaults=True)
    return {name: value for name, value in options.items() if value is not None}


def _model_options(model: Model, saved: SavedModel | None, *, portable: bool) -> dict[str, Any]:
    options: dict[str, Any]
    if model.source == "recorded":
        options = {"output": model.name}
    else:
        options = {"model": _model_reference(model, portable=portable), **model.chosen()}
    if saved:
        for setting in saved.chosen():
            options.pop(setting, None)
        options["model"] = saved.name
    return options


def _base_url(models: Sequence[Model], *, portable: bool) -> str | None:
    """The address of the models that take theirs from the `base_url` option."""
    addresses = set()
    for model in models:
        if model.connection and takes_base_url(_provider_name(model, portable=portable)):
            addresses.add(model.connection.base_url)
    if len(addresses) > 1:
        raise EvalcoreError(
            "A stage has one base_url, and this one's model and judge are on two servers."
        )
    return addresses.pop() if addresses else None


def _price_options(model: Model, judge: Model | None) -> dict[str, str | None]:
    """Write the prices so that the model's never passes to the judge.

    A judge with no known price takes the stage's `price`. So the model's price is left out beside
    a paid judge that has none, and a free judge is given a price of zero.
    """
    price = _users_price(model)
    if judge is None:
        return {"price": price}
    if judge.paid and not judge.price:
        price = None
    judge_price = _users_price(judge)
    if judge_price is None and price and not judge.paid:
        judge_price = "0,0"
    return {"price": price, "judge_price": judge_price}


def _users_price(model: Model) -> str | None:
    """The price as "IN,OUT". One with more rates is a list price, and is looked up again."""
    price = model.price
    if price is None or price.tiers or price.cache_read is not None:
        return None
    return f"{price.input:g},{price.output:g}"


def _scoring_options(spec: RunSpec, *, portable: bool) -> dict[str, Any]:
    scoring = spec.scoring
    scorers: list[str | dict[str, Any]] = []
    for scorer in scoring.scorers:
        if scorer.kind == CHECKS:  # Checks come with the dataset's cases.
            continue
        if scorer.options:
            scorers.append({"name": scorer.kind, **scorer.options})
        else:
            scorers.append(scorer.kind)
    options: dict[str, Any] = {"scorers": scorers or None, "threshold": scoring.threshold}
    if scoring.judge:
        options["judge"] = _model_reference(scoring.judge, portable=portable)
        options["judge_max_tokens"] = scoring.judge.max_tokens
    options["judge_sample"] = scoring.judge_sample
    if scoring.judge_unscored:
        options["judge_unscored"] = True
    if scoring.rubric:
        options["rubric"] = scoring.rubric.model_dump(mode="json", exclude_defaults=True)
    return options


def _provider_name(model: Model, *, portable: bool) -> str:
    assert model.connection
    return model.connection.kind if portable else model.connection.name


def _model_reference(model: Model, *, portable: bool) -> str:
    return f"{_provider_name(model, portable=portable)}:{model.name}"


def with_stage(
    gate: Mapping[str, Any],
    name: str,
    run: Run,
    saved: SavedModel | None,
    conditions: Mapping[str, object],
) -> str:
    """Write the text of a gate with one more stage, which repeats a run.

    Args:
        gate: The gate so far, as it was read from YAML.
        name: The stage's name. A number is added if another stage has it.
        run: The run to repeat.
        saved: The saved model that the run used, if it used one.
        conditions: The stage's conditions. Those that are None are left out.
    """
    stages = list(gate.get("stages") or ())
    taken_names = {stage.get("name") for stage in stages if isinstance(stage, dict)}
    if name in taken_names:
        name = f"{name} {len(stages) + 1}"
    stage = {"name": name, "dataset": run.dataset.ref}
    stage |= stage_options(run.spec, saved, portable=False)
    given_conditions = {key: value for key, value in conditions.items() if value is not None}
    stages.append(stage | given_conditions)
    defaults = {"title": "Release checks", "stop_on_first_failure": True}
    return to_yaml({**defaults, **gate, "stages": stages})


def portable(store: Store, gate: Gate, stages: Sequence[ReadyStage]) -> bytes:
    """Make a zip that holds gate.yaml, and a file for each dataset and baseline that it names."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        document = gate.model_dump(exclude={"stages"}, exclude_none=True)
        document["stages"] = [
            _pack_stage(store, archive, ready, folder=f"stage-{number}")
            for number, ready in enumerate(stages, 1)
        ]
        archive.writestr("gate.yaml", _variable_comments(stages) + to_yaml(document))
    return file.getvalue()


def _pack_stage(
    store: Store, archive: zipfile.ZipFile, ready: ReadyStage, *, folder: str
) -> dict[str, Any]:
    """Write a stage's dataset and baseline into the archive, and return its entry for gate.yaml."""
    stage, dataset, spec = ready.stage, ready.plan.dataset, ready.plan.specs[0]
    if spec.scoring.case_rubrics:
        raise EvalcoreError(f"The cases of stage “{stage.name}” name rubrics of this workspace.")
    stem = f"{folder}/" + re.sub(r"[^\w.-]+", "-", dataset.name)
    cases = ready.plan.unstored_cases or list(store.datasets.cases(dataset))
    table, columns = to_table(dataset, cases, standard=False)
    archive.writestr(f"{stem}.csv", csv_bytes(table.columns, table.rows))

    # Conditions and call options are copied as the user wrote them. The other options of a run
    # come from the plan, in which this workspace's names have been resolved.
    stage_fields = type(stage).model_fields.keys() - RunOptions.model_fields.keys()
    copied_fields = stage_fields | CallOptions.model_fields.keys()
    entry: dict[str, Any] = {"name": stage.name}
    entry |= stage.model_dump(mode="json", include=copied_fields, exclude_unset=True)
    entry["dataset"] = f"{stem}.csv"
    entry |= columns.model_dump(include={"id", "input", "expected"}, exclude_none=True)
    if ready.baseline:
        entry["baseline"] = f"{stem}-baseline.json"
        report = Report(ReportContent(store, [ready.baseline], f"Baseline of {stage.name}"))
        archive.writestr(entry["baseline"], report.to_bytes("json"))
    return entry | stage_options(spec, portable=True)


def _variable_comments(stages: Sequence[ReadyStage]) -> str:
    """Write the comments that name the variables which the machine that runs the gate must set."""
    lines = []
    for ready in stages:
        for model in ready.plan.models:
            if model.connection is None:
                continue
            definition = provider_definition(model.connection.kind)
            address = model.connection.base_url
            if model.paid and definition.main_key_variable:
                lines.append(f"# Set {definition.main_key_variable} to the key.\n")
            if address != definition.default_url and definition.url_variable:
                lines.append(f"# Set {definition.url_variable} to {clip(address, 500)}\n")
    return "".join(dict.fromkeys(lines))
