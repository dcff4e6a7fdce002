"""A dataset with two recorded models and a scripted provider, for the tests of samples."""

import evalcore
from tests.support.server import verdict

SIZE = 60
ROWS = [
    {
        "id": f"c{n}",
        "input": str(n),
        "expected": str(n),
        "topic": "xy"[n % 2],
        "output_a": str(n if n % 3 else -1),
        "output_b": str(n if n % 7 else -2),
    }
    for n in range(SIZE)
]


def stored(workspace, report):
    """The runs of a report, as the workspace has them now."""
    return [workspace.runs.get(run.id) for run in report.runs]


def run_recorded(workspace, rows=ROWS, **options):
    return stored(workspace, evalcore.run(rows, workspace=workspace, **options))


def run_live(workspace, server, models=("m",), **options):
    """Run paid models that echo the input, with the cache off. The model "j" is a judge."""
    server.answer = lambda seen: verdict() if seen.model == "j" else seen.prompt
    options = {"scorers": ["exact"], "price": "1,1", "no_cache": True} | options
    names = [f"compatible:{model}" for model in models]
    return run_recorded(workspace, models=names, base_url=server.url, **options)


def case_ids(workspace, run):
    """The ids of the cases for which a run has a result."""
    cases = workspace.runs.results(run, range(run.dataset.size))
    return {case.id for case, results in cases if results}
