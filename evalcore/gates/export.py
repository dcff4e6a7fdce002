"""Writing gate files: a stage from a run, and a copy that needs no workspace."""

import io
import re
import zipfile
from collections.abc import Mapping, Sequence
from typing import Any

from evalcore.datasets.export import csv_bytes, to_table
from evalcore.gates.plan import ReadyStage
from evalcore.providers.endpoints import PROVIDER_DEFAULTS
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
    """The options that repeat a run. `portable` ones name no saved connection."""
    model, scoring = spec.model, spec.scoring
    called = [m for m in (model, scoring.judge) if m and m.source != "recorded"]
    if any(m.source == "function" for m in called) or any(
        s.kind == PYTHON for s in scoring.scorers
    ):
        raise EvalcoreError(
            "This run uses a Python function. Write its gate by hand, or in Python."
        )
    options: dict[str, Any] = (
        {"output": model.name}
        if model.source == "recorded"
        else {"model": _name(model, portable), **model.chosen()}
    )
    addresses = {
        m.connection.base_url
        for m in called
        if m.connection and _name(m, portable).startswith("compatible:")
    }
    if len(addresses) > 1:
        raise EvalcoreError(
            "A stage has one base_url, and this one's model and judge are on two servers."
        )
    scorers = [
        {"name": s.kind, **s.options} if s.options else s.kind
        for s in scoring.scorers
        if s.kind != CHECKS
    ]
    judge = scoring.judge
    if saved:
        options = {k: v for k, v in options.items() if k not in saved.chosen()} | {
            "model": saved.name
        }
    unpriced_judge = judge and judge.paid and not judge.price
    price = None if unpriced_judge else _own_price(model)  # It would pass to such a judge.
    free_judge = "0,0" if price and judge and not judge.paid else None
    options |= {
        "base_url": next(iter(addresses), None),
        "price": price,
        "judge_price": (judge and _own_price(judge)) or free_judge,
        "repeats": spec.repeats if spec.repeats > 1 else None,
        "scorers": scorers or None,
        "threshold": scoring.threshold,
        "judge": scoring.judge and _name(scoring.judge, portable),
        "judge_max_tokens": scoring.judge and scoring.judge.max_tokens,
        "judge_sample": scoring.judge_sample,
        "judge_unscored": scoring.judge_unscored or None,
        "rubric": scoring.rubric and scoring.rubric.model_dump(mode="json", exclude_defaults=True),
        **spec.calls.model_dump(include={"concurrency", "timeout"}, exclude_defaults=True),
    }
    return {name: value for name, value in options.items() if value is not None}


def _own_price(model: Model) -> str | None:
    """A price that the user gave. List prices, which hold more than two rates, are looked up."""
    price = model.price
    if price is None or price.tiers or price.cache_read is not None:
        return None
    return f"{price.input:g},{price.output:g}"


def _name(model: Model, portable: bool) -> str:
    assert model.connection
    return f"{model.connection.kind if portable else model.connection.name}:{model.name}"


def with_stage(
    gate: Mapping[str, Any],
    name: str,
    run: Run,
    saved: SavedModel | None,
    conditions: Mapping[str, object],
) -> str:
    """The text of a gate with one more stage. `saved` is the run's model, if it has such a name."""
    stages = list(gate.get("stages") or ())
    chosen = {key: value for key, value in conditions.items() if value is not None}
    taken = {stage.get("name") for stage in stages if isinstance(stage, dict)}
    name = f"{name} {len(stages) + 1}" if name in taken else name
    stage = {
        "name": name,
        "dataset": run.dataset.ref,
        **stage_options(run.spec, saved, portable=False),
        **chosen,
    }
    return to_yaml(
        {
            "title": "Release checks",
            "stop_on_first_failure": True,
            **gate,
            "stages": [*stages, stage],
        }
    )


def _variables(stages: Sequence[ReadyStage]) -> str:
    """Comments that name what the machine that runs the gate must set."""
    lines = []
    for model in (model for ready in stages for model in ready.plan.models):
        if connection := model.connection:
            usual = PROVIDER_DEFAULTS[connection.kind]
            if model.paid:
                lines.append(f"# Set {usual.key_variables[0]} to the key.\n")
            if connection.base_url != usual.url:
                lines.append(f"# Set {usual.url_variable} to {clip(connection.base_url, 500)}\n")
    return "".join(dict.fromkeys(lines))


def portable(store: Store, gate: Gate, stages: Sequence[ReadyStage]) -> bytes:
    """A zip with gate.yaml, and each dataset and baseline that it names as a file."""
    packed, written = io.BytesIO(), []
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, ready in enumerate(stages, 1):
            stage, dataset, spec = ready.stage, ready.plan.dataset, ready.plan.specs[0]
            if spec.scoring.case_rubrics:
                raise EvalcoreError(
                    f"The cases of stage “{stage.name}” name rubrics of this workspace."
                )
            stem = f"stage-{number}/" + re.sub(r"[^\w.-]+", "-", dataset.name)
            cases = ready.plan.unstored_cases or list(store.datasets.cases(dataset))
            table, columns = to_table(dataset, cases, standard=False)
            archive.writestr(f"{stem}.csv", csv_bytes(table.columns, table.rows))
            own = (
                type(stage).model_fields.keys() - RunOptions.model_fields.keys()
                | CallOptions.model_fields.keys()
            )
            entry = stage.model_dump(mode="json", include=own, exclude_unset=True) | {
                "dataset": f"{stem}.csv"
            }
            entry |= columns.model_dump(include={"id", "input", "expected"}, exclude_none=True)
            if ready.baseline:
                entry["baseline"] = f"{stem}-baseline.json"
                report = Report(ReportContent(store, [ready.baseline], f"Baseline of {stage.name}"))
                archive.writestr(entry["baseline"], report.to_bytes("json"))
            written.append({"name": stage.name} | entry | stage_options(spec, portable=True))
        head = gate.model_dump(exclude={"stages"}, exclude_none=True)
        archive.writestr("gate.yaml", _variables(stages) + to_yaml(head | {"stages": written}))
    return packed.getvalue()
