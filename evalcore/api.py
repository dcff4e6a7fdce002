"""Evalcore from Python. Every function also works inside a running event loop.

Each takes `workspace`; by default that is the one in `EVALCORE_HOME`, which the dashboard shows.
`options` are those of `evalcore run`, with underscores.
"""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from evalcore.analysis.comparison_records import Comparison
from evalcore.datasets import Table, build
from evalcore.datasets.structured import from_records
from evalcore.records.datasets import Columns, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Gate, GateOutcome
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.records.results import Answer, Result
from evalcore.records.rubrics import Rubric
from evalcore.records.thinking import split_thinking
from evalcore.reports.documents import RunListing
from evalcore.reports.report import Report
from evalcore.safety.detectors.options import BenchmarkOptions
from evalcore.safety.detectors.results import Benchmark
from evalcore.safety.injection.detection import Detection, Scan
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd

Rows: TypeAlias = "Sequence[Mapping[str, object]] | pd.DataFrame"
RunRef: TypeAlias = str | RunListing
Model: TypeAlias = str | Function
Scorer: TypeAlias = str | dict[str, Any] | Function


def run(
    dataset: "str | Path | Dataset | Rows",
    *,
    models: Sequence[Model] = (),
    outputs: Sequence[str] = (),
    scorers: Sequence[Scorer] = (),
    judge: Model | None = None,
    rubric: str | Rubric | None = None,
    name: str = "dataset",
    workspace: Workspace | None = None,
    **options: Any,
) -> Report:
    """Score models or recorded outputs on a file, a stored dataset, or rows stored as `name`.

    A model is "PROVIDER:NAME", a saved model, or a function from prompt to text. A scorer is
    "NAME[:ARGUMENT]", a dict of settings, or a function of `(output, case)`.
    """
    workspace = workspace or Workspace()
    chosen = {
        "models": models,
        "outputs": outputs,
        "scorers": scorers,
        "judge": judge,
        "rubric": rubric,
    }
    source = dataset if isinstance(dataset, str | Path | Dataset) else _table(name, dataset)
    plan = workspace.runs.plan(source, RunOptions.parse(chosen | options, "An option"))
    for note in plan.notes:
        warnings.warn(note, stacklevel=2)
    runs = workspace.runs.create(plan)
    workspace.runs.execute(runs, plan.functions)
    return workspace.reports.of_runs([run.id for run in runs])


def resume(
    *runs: RunRef,
    functions: Sequence[Function] = (),
    workspace: Workspace | None = None,
    **options: Any,
) -> Report:
    """Finish what is missing, errored or unscored. `functions` are those that the runs used."""
    workspace, ids = workspace or Workspace(), _ids(runs)
    workspace.runs.execute(workspace.runs.reopen(ids, options, functions), functions)
    return workspace.reports.of_runs(ids)


def judge(
    input: str,
    output: str,
    expected: str | None = None,
    *,
    judge: Model,
    rubric: str | Rubric = "default",
    workspace: Workspace | None = None,
    **options: Any,
) -> Result:
    """Grade one output by a rubric. No run is stored."""
    row = {"input": input, "output": output, **({} if expected is None else {"expected": expected})}
    return judge_many([row], judge=judge, rubric=rubric, workspace=workspace, **options)[0]


def judge_many(
    rows: Rows,
    *,
    judge: Model,
    rubric: str | Rubric = "default",
    workspace: Workspace | None = None,
    **options: Any,
) -> list[Result]:
    """Grade rows with "input", "output" and perhaps "expected", concurrently. No run is stored."""
    table = _table("rows", rows)
    if len(table.rows) != len(rows):
        raise EvalcoreError("A row to judge is empty.")
    draft = build(table, Columns(outputs=("output",), model=""))
    answers = [
        (case, Answer(split_thinking(next(iter(case.outputs.values())))[0])) for case in draft.cases
    ]
    chosen = RunOptions.parse({"judge": judge, "rubric": rubric, **options}, "An option")
    return (workspace or Workspace()).runs.try_out(draft, answers, chosen)


def compare(
    a: RunRef,
    b: RunRef,
    *,
    metric: str = "pass_rate",
    cluster_by: str | None = None,
    judge: Model | None = None,
    judge_sample: int | None = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Comparison:
    """B against A. With a `judge`, it also chooses between their answers, in both orders."""
    workspace = workspace or Workspace()
    first, second = map(workspace.runs.get, _ids((a, b)))
    chosen = ProviderOptions.parse(options, "An option")
    found = workspace.analysis.compare(first, second, metric, cluster_by)
    if judge is None:
        return found
    if stopped := workspace.reviews.judge_pairs(first, second, judge, chosen, judge_sample).stopped:
        warnings.warn(stopped, stacklevel=2)
    return workspace.analysis.compare(
        first, second, metric, cluster_by, workspace.reviews.judge(judge, chosen).label
    )


def gate(
    definition: str | Path | Mapping[str, Any], *, workspace: Workspace | None = None
) -> GateOutcome:
    """Run a gate file, or the same as a dict, in which models and scorers may be functions."""
    workspace = workspace or Workspace()
    if isinstance(definition, Mapping):
        read, folder = Gate.parse(definition, "The gate"), None
    else:
        read, folder = workspace.gates.read(definition), Path(definition).parent
    return workspace.gates.run(read, workspace.gates.check(read, folder))


def report(
    *of: RunRef | GateOutcome, title: str | None = None, workspace: Workspace | None = None
) -> Report:
    """A report of runs, or of one gate's outcome."""
    reports = (workspace or Workspace()).reports
    runs = [item for item in of if not isinstance(item, GateOutcome)]
    if len(of) == 1 and isinstance(of[0], GateOutcome):
        return reports.of_gate(of[0], title)
    if len(runs) < len(of):
        raise EvalcoreError("A report is of runs, or of one gate.")
    return reports.of_runs(_ids(runs), title)


def detect_injection(text: str, **options: Any) -> Detection:
    """Look for prompt injection in one text. `options` are those of `scan`."""
    return scan([text], **options).results[0]


def scan(
    source: "Sequence[str] | str | Path | Dataset | Rows",
    *,
    rules: RuleSet | str | Path | None = None,
    judge: Model | None = None,
    workspace: Workspace | None = None,
    **options: Any,
) -> Scan:
    """Look for prompt injection in a list of texts, or in the inputs or `outputs` of a dataset.

    `rules` stand in for the workspace's. A `judge` gives a second opinion on uncertain texts.
    """
    safety, chosen = (workspace or Workspace()).safety, RunOptions.parse(options, "An option")
    texts: Any = source
    if isinstance(source, str | Path | Dataset):
        texts = safety.texts_of(source, chosen)
    elif hasattr(source, "columns") or any(isinstance(row, Mapping) for row in source):
        texts = safety.texts_of(_table("rows", texts), chosen)
    elif not all(isinstance(text, str) for text in source):
        raise EvalcoreError("Only texts can be scanned.")
    own = safety.read_rules(rules) if isinstance(rules, str | Path) else rules
    return safety.scan(texts, rules=own, judge=judge, options=chosen)


def benchmark_detector(
    truth: str | Path, *, workspace: Workspace | None = None, **options: Any
) -> Benchmark:
    """Measure a detector against a folder, zip or table, with the options of `evalcore detectors`."""
    chosen = BenchmarkOptions.parse(options, "An option")
    return (workspace or Workspace()).detectors.benchmark(truth, chosen)


def list_models(
    provider: str, *, base_url: str | None = None, workspace: Workspace | None = None
) -> list[str]:
    """The models that a provider or saved connection offers."""
    return (workspace or Workspace()).models.on_offer(provider, base_url)


def _ids(runs: Sequence[RunRef]) -> list[str]:
    return [run.id if isinstance(run, RunListing) else str(run) for run in runs]


def _table(name: str, rows: Rows) -> Table:
    if not isinstance(rows, Sequence):
        rows = [
            {str(k): v for k, v in row.items()}
            for row in rows.convert_dtypes()
            .astype(object)
            .where(rows.notna(), None)
            .to_dict("records")
        ]
    return from_records(f"{name}.rows", enumerate((dict(row) for row in rows), 1))
