"""All that a file brought survives each way in which a dataset is copied or changed."""

import csv
import io
import re
import zipfile
from dataclasses import replace

import pytest
import yaml
from openpyxl import Workbook

import evalcore
from evalcore import Workspace
from evalcore.datasets import Draft, build, read_table
from evalcore.datasets.dataset_votes import votes_in
from evalcore.datasets.writing.download import download_bytes
from evalcore.datasets.writing.export import CASE_ROLES, to_table
from evalcore.datasets.writing.snapshot import read_snapshot, snapshot_bytes
from evalcore.records.columns import Columns
from evalcore.records.datasets import Sample
from evalcore.records.files import Upload
from evalcore.records.options import RunOptions
from tests.support.random_datasets import random_draft

MANY_SEEDS = range(80)
FEW_SEEDS = [6, 13, 24, 33, 34]
"""For the tests that need a workspace. The last test holds that they cover enough."""


def meaning(draft):
    """All that runs and pages read of a dataset. A choice counts as its vote, in any spelling."""
    dataset = draft.dataset
    choices = dataset.columns.names_of("choice")
    cases = []
    for case in draft.cases:
        metadata = {name: cell for name, cell in case.metadata.items() if name not in choices}
        cases.append(replace(case, metadata=metadata))
    return {
        "cases": cases,
        "roles": {role: dataset.columns.names_of(role) for role in CASE_ROLES},
        "models": set(dataset.outputs) if dataset.columns.has_pairs else dataset.outputs,
        "has pairs": dataset.columns.has_pairs,
        "without text": set(dataset.without_text),
        "scales": [
            (name, limits(scale)) for name, scale in (dataset.scores | dataset.grades).items()
        ],
        "grades": list(dataset.grades),
        "tool": dataset.tool,
        "votes": votes_of(draft),
    }


def limits(scale):
    return scale.low, scale.high, scale.passing, scale.lower_is_better


def votes_of(draft):
    """Who voted for what, in a form that does not depend on the order of a pair."""
    found = set()
    for _, votes in votes_in(draft.dataset, draft.cases):
        for vote in votes:
            if vote.choice == "unreadable":
                continue
            verdict = {"a": vote.model_a, "b": vote.model_b}.get(vote.choice, vote.choice)
            found.add((vote.case_id, vote.rater, frozenset([vote.model_a, vote.model_b]), verdict))
    return found


def stored(workspace, dataset):
    return Draft(dataset, workspace.datasets.cases(dataset))


def run(workspace, dataset):
    job = workspace.runs.create(workspace.runs.plan(dataset, RunOptions()))
    workspace.jobs.execute(job)
    return [workspace.runs.get(run_id) for run_id in job.run_ids]


def as_a_spreadsheet_reads(data):
    """The rows of a CSV file, with the cells that a spreadsheet takes for numbers or dates."""

    def typed(cell):
        assert not re.match(r"[=+@]|\d+/\d+$", cell), f"{cell} would become a formula or a date"
        if re.fullmatch(r"-?\d+", cell):
            return int(cell)
        return float(cell) if re.fullmatch(r"-?\d+\.\d+|[\d.]+e-\d+", cell) else cell

    rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    return [list(map(typed, row)) for row in rows]


def saved_with_semicolons(data):
    file = io.StringIO()
    csv.writer(file, delimiter=";").writerows(as_a_spreadsheet_reads(data))
    return Upload("saved.csv", file.getvalue().encode("utf-8-sig"))


def saved_as_workbook(data):
    workbook, file = Workbook(), io.BytesIO()
    for row in as_a_spreadsheet_reads(data):
        workbook.active.append(row)
    workbook.save(file)
    return Upload("saved.xlsx", file.getvalue())


@pytest.mark.parametrize(
    "save", [lambda data: Upload("d.csv", data), saved_with_semicolons, saved_as_workbook]
)
def test_a_download_reads_back_the_same(save):
    for seed in MANY_SEEDS:
        draft = random_draft(seed)
        file = save(download_bytes(draft.dataset, draft.cases))
        assert meaning(build(read_table(file))) == meaning(draft), seed


def test_a_snapshot_is_an_exact_copy():
    for seed in MANY_SEEDS:
        draft = random_draft(seed)
        copy = read_snapshot(Upload("d.jsonl", snapshot_bytes(draft.dataset, draft.cases)))
        assert meaning(copy) == meaning(draft), seed
        assert copy.dataset.fingerprint == draft.dataset.fingerprint


def test_giving_one_column_another_role_keeps_the_rest():
    for seed in MANY_SEEDS:
        draft = random_draft(seed)
        table, _ = to_table(draft.dataset, draft.cases, standard=False)
        changed = meaning(build(table, Columns(id="qid", input="Frage")))
        assert changed == meaning(draft), seed
        without_expected = build(table, Columns(expected=""))
        assert all(
            not case.answers and not case.parts.expected_as for case in without_expected.cases
        )
        assert meaning(without_expected) | {"cases": []} == changed | {"cases": []}, seed


@pytest.mark.parametrize("seed", FEW_SEEDS)
def test_an_imported_report_gives_the_same_dataset_and_verdict(workspace, tmp_path, seed):
    draft = random_draft(seed)
    runs = run(workspace, workspace.datasets.save(draft))
    report = workspace.reports.of_runs([each.id for each in runs])
    other = Workspace(tmp_path / "other")
    imported = other.reports.import_report(Upload("r.json", report.to_bytes("json")))
    assert meaning(stored(other, imported[0].dataset)) == meaning(draft)
    again = other.reports.of_runs([each.id for each in imported])
    assert again.render("summary") == report.render("summary")


@pytest.mark.parametrize("seed", FEW_SEEDS)
def test_edits_change_only_what_was_edited_also_when_they_are_merged(workspace, seed):
    draft = random_draft(seed)
    first = workspace.datasets.save(draft)
    model, *_ = draft.cases[0].outputs
    workspace.datasets.edit(first, {0: {model: "A new answer"}})
    merged = workspace.datasets.edit(first, {1: {"Frage": "A new question"}})

    after, before = meaning(stored(workspace, merged)), meaning(draft)
    old = draft.cases[0].recorded(model)
    assert after["cases"][0].recorded(model) == (
        Sample("A new answer", None, old[0].columns),
        *old[1:],
    )
    assert after["cases"][1:] == [
        replace(before["cases"][1], input="A new question"),
        *before["cases"][2:],
    ]
    assert after["votes"] == {
        vote for vote in before["votes"] if vote[0] != "00" or model not in vote[2]
    }
    assert (after["roles"], after["scales"]) == (before["roles"], before["scales"])
    assert after["tool"] == before["tool"]


@pytest.mark.parametrize("seed", FEW_SEEDS)
def test_a_renamed_model_keeps_its_scores_and_votes(workspace, seed):
    draft = random_draft(seed)
    old = workspace.datasets.save(draft).outputs[0]
    renamed = stored(workspace, workspace.datasets.rename_model("random", old, "new name"))
    assert [case.recorded("new name") for case in renamed.cases] == [
        case.recorded(old) for case in draft.cases
    ]
    wins = sum(vote[3] == old for vote in votes_of(draft))
    assert sum(vote[3] == "new name" for vote in votes_of(renamed)) == wins
    download = Upload("d.csv", workspace.datasets.to_csv(renamed.dataset))
    assert meaning(build(read_table(download))) == meaning(renamed)
    restored = workspace.datasets.rename_model("random", "new name", old)
    assert meaning(stored(workspace, restored)) == meaning(draft)


def test_saved_failures_keep_their_scales_and_votes(workspace):
    draft = random_draft(24)
    first, *_ = run(workspace, workspace.datasets.save(draft))
    failures = meaning(stored(workspace, workspace.datasets.save_failures(first, "failures")))
    before = meaning(draft)
    ids = [case.id for case in failures["cases"]]
    assert 0 < len(ids) < draft.dataset.size
    kept = [case for case in before["cases"] if case.id in ids]
    assert failures == before | {
        "cases": [replace(case, position=position) for position, case in enumerate(kept)],
        "votes": {vote for vote in before["votes"] if vote[0] in ids},
    }


@pytest.mark.parametrize("seed", [24, 33])
def test_a_gates_zip_holds_the_same_dataset(workspace, tmp_path, seed):
    draft = random_draft(seed)
    model = workspace.datasets.save(draft).outputs[0]
    gate = yaml.safe_dump({"stages": [{"name": "s", "dataset": "random", "output": model}]})
    zipfile.ZipFile(io.BytesIO(workspace.gates.portable(gate))).extractall(tmp_path / "ci")
    other = Workspace(tmp_path / "other")
    evalcore.gate(tmp_path / "ci" / "gate.yaml", workspace=other)
    assert meaning(stored(other, other.datasets.all()[0])) == meaning(draft)


def test_a_case_that_its_context_tells_apart_keeps_its_key_in_a_copy(workspace, tmp_path):
    data = b"question,context,expected,output\nWho?,Ann did.,Ann,Ann\nWho?,Bob did.,Bob,Ann\n"
    (first,) = run(workspace, workspace.datasets.add(Upload("d.csv", data)))
    failures = stored(workspace, workspace.datasets.save_failures(first, "failures"))
    key = workspace.datasets.cases(first.dataset)[1].key
    snapshot = Upload("d.jsonl", snapshot_bytes(failures.dataset, failures.cases))
    assert read_snapshot(snapshot).cases[0].key == key
    report = workspace.reports.of_runs([run(workspace, failures.dataset)[0].id])
    other = Workspace(tmp_path / "other")
    (imported,) = other.reports.import_report(Upload("r.json", report.to_bytes("json")))
    assert other.datasets.cases(imported.dataset)[0].key == key


def test_a_stored_score_takes_another_role_by_its_name_in_the_file(workspace):
    header = "question,gpt_answer,claude_answer,gpt_score,claude_score,gpt_rating,claude_rating\n"
    data = (header + "Why?,It is so.,Nobody knows.,9,2,5,1\n").encode()
    first = workspace.datasets.add(Upload("d.csv", data), scale=(0, 10))
    assert (list(first.scores), list(first.grades)) == (["score", "rating"], [])
    changed = workspace.datasets.add("d", humans=["gpt_rating", "claude_rating"])
    assert (list(changed.scores), list(changed.grades)) == (["score"], ["rating"])
    (case,) = workspace.datasets.cases(changed)
    assert [case.recorded(model)[0].grades for model in changed.outputs] == [
        (("rating", "5"),),
        (("rating", "1"),),
    ]


def test_a_column_that_was_added_to_a_download_is_guessed():
    data = (
        b"id [id],q [input],gpt [output],Rating [score] [0 to 10] [pass at 9] [of gpt],output_new\n"
    )
    dataset = build(read_table(Upload("d.csv", data + b"1,Hi?,Hello there,4,Good day\n"))).dataset
    assert dataset.outputs == ("gpt", "output_new")
    assert limits(dataset.scores["Rating"]) == (0, 10, 9, False)


@pytest.mark.parametrize(
    "data",
    [
        "id,input,expected,__metadata:model,output_a,output_b,apostrophe_added_to\n"
        "1,'=2,4,x,4,5,#2\n2,3+3,6,y,6,6,\n",
        "id,input,expected,__metadata:model,model,output,output_error,apostrophe_added_to\n"
        "1,'=2,4,x,output_a,4,,#2\n1,'=2,4,x,output_b,5,,#2\n"
        "2,3+3,6,y,output_a,6,,\n2,3+3,6,y,output_b,,Timed out,\n",
    ],
)
def test_a_download_of_the_first_release_still_reads(data):
    case = build(read_table(Upload("d.csv", data.encode()))).cases[0]
    assert (case.input, case.expected) == ("=2", "4")
    assert case.outputs == {"output_a": "4", "output_b": "5"}
    assert list(case.metadata.values()) == ["x"]


def test_a_plain_dataset_keeps_plain_headers(workspace):
    dataset = workspace.datasets.add(Upload("d.csv", b"question,gold,topic,output_a\nq,1,t,one\n"))
    header = workspace.datasets.to_csv(dataset).decode("utf-8-sig").splitlines()[0]
    assert header == "id,input,expected,topic,output_a"


def test_the_few_seeds_cover_each_kind_of_dataset():
    datasets = [random_draft(seed).dataset for seed in FEW_SEEDS]
    for field in ("scores", "grades", "without_text", "tool", "repeats", "answer_columns"):
        assert any(getattr(dataset, field) for dataset in datasets), field
    assert any(each.columns.has_pairs and each.columns.having("choice") for each in datasets)
