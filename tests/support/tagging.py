"""A small file with two models' answers, for the tests of tags and notes."""

import evalcore
from evalcore.records.files import Upload

ROWS = [
    "c1,What is 1 + 1?,2,sums,2,3",
    "c2,What is 2 + 2?,5,sums,4,four",
    "c3,What is 3 x 3?,9,products,9,9",
    "c4,What is 4 x 4?,16,products,15,16",
]


def run_file(workspace, rows=ROWS, name="quiz", ids=True):
    """Run both models of a file, and return their runs."""
    lines = ["id,input,expected,topic,output_a,output_b", *rows]
    if not ids:
        lines = [line.split(",", 1)[1] for line in lines]
    dataset = workspace.datasets.add(Upload(f"{name}.csv", "\n".join(lines).encode()), replace=True)
    return run_dataset(workspace, dataset)


def run_dataset(workspace, dataset):
    report = evalcore.run(dataset, scorers=["numeric"], workspace=workspace)
    return [workspace.runs.get(run.id) for run in report.runs]


def placed(workspace, runs):
    """Each tag and note as its text, its case, and the model whose answer it is on."""
    models = {run.id: run.model for run in runs}
    return [
        (each.text, each.case_id, models.get(each.run_id)) for each in workspace.tags.find(runs)
    ]
