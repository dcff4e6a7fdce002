"""A copy of a gate that needs no workspace, and gives the same outcome in an empty one."""

import io
import re
import zipfile
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from evalcore.analysis.pairing import Pairings
from evalcore.analysis.refuted_leads import may_have_reviews
from evalcore.analysis.voted_runs import runs_voted_against
from evalcore.datasets import Draft
from evalcore.datasets.writing.export import CASE_ROLES, to_table
from evalcore.datasets.writing.safe_csv import csv_bytes
from evalcore.datasets.writing.snapshot import snapshot_bytes
from evalcore.gates.ci_files import read_me_text, workflow_text
from evalcore.gates.endpoints import EndpointFiles
from evalcore.gates.plan import ReadyStage
from evalcore.gates.stage_writer import is_vendors_own, stage_options, with_judging
from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.tuned_cases import tried_among
from evalcore.jobs.runs.rescoring import all_current
from evalcore.providers.keys import KeyRing
from evalcore.providers.named_variables import variable_pair
from evalcore.providers.registry import ADDRESSES_VARIABLE, find_key, provider_definition
from evalcore.records.addresses import has_hidden_part
from evalcore.records.base import to_yaml
from evalcore.records.calls import CallOptions
from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoints import ENDPOINT
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Upload
from evalcore.records.gates import CONDITION_FIELDS, Gate
from evalcore.records.models import Connection
from evalcore.records.options import RunOptions
from evalcore.records.runs import Run
from evalcore.records.text import clip
from evalcore.reports.content import ReportContent
from evalcore.reports.report import Report
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store import Store

_MAX_STEM_CHARS = 60
_COPIED_FIELDS = {*CONDITION_FIELDS, *CallOptions.model_fields, "tags"}
"""What is copied as the user wrote it. The rest comes from the plan, where names are resolved."""


def portable(store: Store, gate: Gate, stages: Sequence[ReadyStage]) -> bytes:
    """Make a zip that holds gate.yaml, each file that it names, a read-me and a workflow."""
    advice = list(_variable_advice(stages, KeyRing(store.home)))
    endpoints = EndpointFiles(store, [variable for variable, _ in advice])
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        document = gate.model_dump(exclude={"stages"}, exclude_none=True)
        document["stages"] = [
            _pack_stage(store, archive, endpoints, ready, folder=f"stage-{number}")
            for number, ready in enumerate(stages, 1)
        ]
        advice += endpoints.advice.items()
        comments = dict.fromkeys(sentence for _, sentence in advice)
        header = "".join(f"# {clip(comment, 600)}\n" for comment in comments)
        archive.writestr("gate.yaml", header + to_yaml(document))
        archive.writestr("README.md", read_me_text(comments))
        archive.writestr("workflow.yml", workflow_text(dict(advice)))
    return file.getvalue()


def _pack_stage(
    store: Store,
    archive: zipfile.ZipFile,
    endpoints: EndpointFiles,
    ready: ReadyStage,
    *,
    folder: str,
) -> dict[str, Any]:
    """Write a stage's files into the archive, and return its entry for gate.yaml."""
    stage, dataset, spec = ready.stage, ready.plan.dataset, ready.plan.specs[0]
    options = stage_options(spec, portable=True)
    if spec.model.endpoint:
        name, text = endpoints.file_of(spec.model)
        archive.writestr(f"{folder}/{name}", text)
        options |= {"model": f"{ENDPOINT}:{folder}/{name}", "label": spec.model.label}
    cases = ready.plan.unstored_cases or list(store.datasets.cases(dataset))
    stem = re.sub(r"[^\w.-]+", "-", dataset.name)[:_MAX_STEM_CHARS]
    file, roles = _dataset_file(store, dataset, cases, stem, options.get("output"))
    archive.writestr(f"{folder}/{file.name}", file.data)

    entry = {"name": stage.name, "dataset": f"{folder}/{file.name}", **roles, **options}
    entry |= stage.model_dump(mode="json", include=_COPIED_FIELDS, exclude_unset=True)
    if tried := dict.fromkeys([*stage.tuned_on, *tried_among(store, spec, cases)]):
        entry["tuned_on"] = [each.model_dump(exclude_defaults=True) for each in tried]
    if stage.scanned:
        rules = ready.injection_rules or RuleSet()
        entry["injection_rules"] = rules.model_dump(mode="json", exclude_defaults=True)
    if ready.judging:
        entry = with_judging(entry, ready.judging, portable=True)
    elif ready.is_on_preference and stage.judge_sample:
        entry["judge_sample"] = stage.judge_sample
    if ready.baseline:
        entry["baseline"] = f"{folder}/{stem}-baseline.json"
        runs = [ready.baseline, *_runs_with_votes(store, ready, ready.baseline)]
        entry.pop("baseline_model", None)
        if len(runs) > 1:
            entry["baseline_model"] = ready.baseline.id
        pairings = Pairings(store, partial(all_current, store))
        report = Report(ReportContent(store, pairings, runs, f"Baseline of {stage.name}"))
        archive.writestr(entry["baseline"], report.to_bytes("json"))
    return entry


def _runs_with_votes(store: Store, ready: ReadyStage, baseline: Run) -> list[Run]:
    """The model's runs that must go with the baseline, since a report holds only its runs' votes."""
    if ready.judging:
        return []
    model = ready.plan.specs[0].model
    of_model = [
        run
        for run in store.runs.all()
        if run.spec.model.name == model.name and run.id != baseline.id and not run.live
    ]
    if model.source != "recorded":
        return runs_voted_against(store, baseline, of_model) if ready.is_on_preference else []
    if not ready.is_on_preference and not may_have_reviews(store, baseline):
        return []
    # Every run of a file's answers has the same texts, so one is enough.
    return [run for run in of_model if run.dataset.fingerprint == ready.plan.dataset.fingerprint][
        :1
    ]


def _dataset_file(
    store: Store, dataset: Dataset, cases: list[Case], stem: str, output: str | None
) -> tuple[Upload, dict[str, Any]]:
    """A file with the dataset, and the options that name its columns.

    It is a CSV, which is easy to edit, only if the stage would read the very same cases from that.
    """
    table, columns = to_table(dataset, cases, standard=False)
    file = Upload(f"{stem}.csv", csv_bytes(table.columns, table.rows))
    roles = columns.model_dump(include={"id", "input", "expected"}, exclude_none=True)
    options = RunOptions(**roles, outputs=(output,) if output else ())
    try:
        read_back = InputResolver(store, None).dataset(file, options)
    except EvalcoreError:
        read_back = None
    if isinstance(read_back, Draft) and _is_same(read_back, dataset, cases):
        return file, roles
    return Upload(f"{stem}.jsonl", snapshot_bytes(dataset, cases)), {}


def _is_same(draft: Draft, dataset: Dataset, cases: list[Case]) -> bool:
    """Whether a draft has a dataset's cases, and all that a run reads beside them."""
    read = draft.dataset
    return (
        draft.cases == cases
        and (read.scores, read.grades, read.tool) == (dataset.scores, dataset.grades, dataset.tool)
        and all(
            read.columns.names_of(role) == dataset.columns.names_of(role) for role in CASE_ROLES
        )
    )


def _variable_advice(stages: Sequence[ReadyStage], keys: KeyRing) -> Iterator[tuple[str, str]]:
    """Yield each variable that the gate's providers need, with a sentence about it."""
    connections: list[Connection] = []
    for ready in stages:
        connections += [
            model.connection for model in ready.models if model.connection and not model.endpoint
        ]
    addresses = list(dict.fromkeys(connection.base_url for connection in connections))
    for connection in connections:
        definition, address = provider_definition(connection.kind), connection.base_url
        has_key = definition.needs_key or bool(find_key(connection, keys))
        url_variable, key_variable = definition.url_variable, definition.main_key_variable
        shares_variables = any(
            other.kind == connection.kind and other.base_url != address for other in connections
        )
        if shares_variables and not is_vendors_own(connection):
            url_variable, key_variable = variable_pair(f"SERVER_{addresses.index(address) + 1}")
            if has_key:
                yield url_variable, f"Set {url_variable} to {address}"
        elif url_variable and address != definition.default_url:
            yield url_variable, f"Set {url_variable} to {address}"
        if has_key and key_variable:
            yield key_variable, f"Set {key_variable} to the key."
        if has_hidden_part(address):
            yield ADDRESSES_VARIABLE, f"Add the whole of {address} to {ADDRESSES_VARIABLE}"
