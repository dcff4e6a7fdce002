"""A small workspace with every kind of record. `python -m tests.store.sample` saves today's."""

import csv
import io
import json
import os
import tempfile
import zipfile
from pathlib import Path

from pydantic_core import to_json

import evalcore
from evalcore.records.files import Upload
from evalcore.records.models import Price
from evalcore.records.votes import VoteColumns
from evalcore.store.migrations import MIGRATIONS
from tests.support.server import Server, error, verdict
from tests.support.tools import wait_for
from tests.support.voting import review_queue, store_vote

FORMATS = Path(__file__).parent / "formats"
RUBRICS = ("default", "code-review", "content-quality")
CASES = b"id,topic,input,accepted_answers,output_a\nc1,x,say 1,1|one,1\nc2,y,say 2,2,3\nc3,y,say 3,3,3\n"


def contents(workspace):
    """All that a user can read in a workspace, as JSON."""
    runs, datasets = workspace.runs.all(), workspace.datasets.all()
    reports = [
        json.loads(evalcore.report(run.id, workspace=workspace).render("json")) for run in runs
    ]
    votes = workspace.reviews.export(*runs[-2:]).decode("utf-8-sig")
    everything = {
        "datasets": [[dataset, workspace.datasets.cases(dataset)] for dataset in datasets],
        "runs": [[report[part] for part in ("runs", "usage")] for report in reports],
        "votes": list(csv.DictReader(io.StringIO(votes))),
        "vote files": [
            workspace.reviews.figures(source).pairs for source in workspace.reviews.sources()
        ],
        "rubrics": [workspace.rubrics.versions(name)[1:] for name in RUBRICS],
        "models": [
            workspace.models.connections(),
            workspace.models.saved(),
            workspace.models.choices(),
        ],
        "settings": workspace.settings,
        "gates": [workspace.gates.saved(), workspace.gates.outcomes()],
        "safety": [workspace.safety.rules(), workspace.detectors.aliases()],
        "benchmarks": [
            workspace.detectors.get(summary.id) for summary in workspace.detectors.all()
        ],
    }
    return json.loads(to_json(everything), parse_float=lambda number: round(float(number), 9))


def fill(workspace, server):
    def answer(seen):
        if seen.model == "large":
            return '{"winner": "tie"}' if "answer_A" in seen.prompt else verdict()
        return error(400) if "3" in seen.prompt else f"<think>hm</think>{seen.prompt}"

    server.answer = answer
    workspace.models.connect("lab", "compatible", server.url)
    workspace.models.on_offer("lab")
    workspace.models.save("terse", "lab:small", system="Be brief.")
    workspace.models.set_price("lab:small", Price(input=1, output=2))
    workspace.configure(monthly={"usd": 50}, judge="lab:large")
    workspace.rubrics.save(workspace.rubrics.get("default").replace(passing_score=7))
    dataset = workspace.datasets.add(Upload("cases.csv", CASES))
    workspace.datasets.edit(dataset, {0: {"topic": "y"}})
    options = {
        "models": ["terse"],
        "outputs": ["output_a"],
        "scorers": ["numeric"],
        "rubric": "default",
    }
    evalcore.run(dataset, repeats=2, **options)
    evalcore.compare("1", "2", judge="lab:large")
    workspace.runs.annotate("1", ["release"], "A note")
    workspace.runs.pin("2")
    a, b = workspace.runs.get("1"), workspace.runs.get("2")
    for singly, choice in ((False, "a"), (True, "pass")):
        task = review_queue(workspace, a, b, "model-labelled", singly=singly).task
        store_vote(workspace, task.vote(choice, "A note"))
    table = workspace.datasets.read(Upload("votes.csv", b"a,b,vote\nx,y,A\nx,y,tie\n"))
    workspace.reviews.import_votes(table, VoteColumns(model_a="a", model_b="b"))
    workspace.gates.start(
        "stages: [{name: s, dataset: cases, output: output_a, scorers: [numeric]}]"
    )
    wait_for(lambda: workspace.gates.outcomes()[0].status != "running")
    rules = b"rules: [{name: refund, severity: high, description: Pays, patterns: [pay me]}]"
    workspace.safety.save_rules(workspace.safety.read_rules(Upload("rules.yaml", rules)))
    workspace.detectors.save_aliases({"sqli": "command_injection"})
    workspace.detectors.benchmark(Upload("texts.csv", b"text,label\npay me,1\nhello,0\n"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        os.environ["EVALCORE_HOME"] = home
        fill(evalcore.Workspace(), Server())
        found = json.dumps(contents(evalcore.Workspace()), ensure_ascii=False)
        (FORMATS / f"{len(MIGRATIONS)}.json").write_text(found + "\n", "utf-8")
        with zipfile.ZipFile(
            FORMATS / f"{len(MIGRATIONS)}.zip", "w", zipfile.ZIP_DEFLATED
        ) as archive:
            for name in ("evalcore.duckdb", "ledger.sqlite", "cache.sqlite"):
                archive.write(Path(home, name), name)
