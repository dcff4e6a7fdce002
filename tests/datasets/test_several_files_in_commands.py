"""Commands, gates and Python take several files."""

import itertools
import json
import zipfile
from io import BytesIO

import pytest

import evalcore
from evalcore import Criterion, EvalcoreError, Rubric
from evalcore.records.options import RunOptions
from tests.support.joined_files import QUESTIONS, sheet, written
from tests.support.tools import FAULTS, statuses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
RIGHT, WRONG = (sheet("id,output", "{n}," + text) for text in ("{a}", "Paris"))


@pytest.fixture
def files(tmp_path):
    return written(tmp_path, {"quiz.csv": QUESTIONS, "red.csv": WRONG, "blue.csv": RIGHT})


def passes(ended):
    return {run["model"]: run["summary"]["passed"] for run in ended.json["runs"]}


def test_a_batchs_output_is_joined_to_its_cases(cli):
    paths = [FAULTS / "batch_cases.csv", FAULTS / "batch_output.jsonl"]
    for arguments in (paths, paths[::-1], [paths[0], "--outputs-file", paths[1]]):
        ended = cli("run", *arguments, "--format", "json")
        assert (ended.code, passes(ended)) == (0, {"batch_output": 1})
        assert ended.json["runs"][0]["results"][0]["output"] == "not json, 42"


def test_each_answer_is_judged_against_its_own_files_context():
    def judge(prompt):
        texts = ("Returns accepted within", "Refunds arrive after")
        is_grounded = sorted(prompt.count(text) > 1 for text in texts) == [False, True]
        return json.dumps({"scores": {"grounded": 10 if is_grounded else 1}})

    criterion = Criterion(name="grounded", description="Agrees with {retrieved_contexts}", weight=1)
    rubric = Rubric(name="grounded", criteria=[criterion])
    report = evalcore.run([FAULTS / "bm25.csv", FAULTS / "dense.csv"], judge=judge, rubric=rubric)
    assert [run.model for run in report.runs] == ["bm25", "dense"]
    assert statuses(report) == [["passed"] * 20] * 2


@pytest.mark.reference
@pytest.mark.parametrize(
    ("folder", "size", "models"),
    [
        (
            "vicuna",
            80,
            ["bard:20230327", "gpt-3.5-turbo:20230327", "vicuna-13b:20230322-clean-lang"],
        ),
        ("arena-hard", 500, ["gpt-3.5-turbo-0125", "gpt-4-0314"]),
    ],
)
def test_public_files_join_in_any_order(reference, workspace, folder, size, models):
    paths = sorted((reference / folder).glob("*.jsonl"))
    published = {}
    for path in paths:
        for record in map(json.loads, path.read_text(encoding="utf-8").split("\n")[:size]):
            text = record.get("text") or record.get("prompt")
            text = text or record["messages"][-1]["content"]["answer"]
            model = record.get("model") or record.get("model_id")
            published[str(record.get("uid") or record["question_id"]), model] = text
    seen = set()
    for order in itertools.islice(itertools.permutations(paths), 0, None, len(paths) - 1):
        plan = workspace.runs.plan(order, RunOptions(scorers=("none",)))
        assert (plan.dataset.size, sorted(plan.dataset.outputs)) == (size, models)
        read = {(case.id, None): case.input for case in plan.cases()}
        read |= {(case.id, m): text for case in plan.cases() for m, text in case.outputs.items()}
        assert read == published
        seen.add((plan.dataset.name, plan.dataset.cases_fingerprint, plan.dataset.warnings))
    assert len(seen) == 1


def test_run_gives_a_verdict_under_the_models_names(cli, files):
    ended = cli("run", *files, "--model-name", "red=old")
    assert ended.code == 0
    assert "blue is better than old" in ended.out
    assert "no model “green” to rename" in cli("run", *files, "--model-name", "green=x").err


def test_an_outputs_file_is_one_more_file(cli, tmp_path):
    cases = sheet("id,question,expected,output", "{n},{q},{a},Paris")
    main, extra = written(tmp_path, {"quiz.csv": cases, "model_outputs.csv": RIGHT})
    arguments = ("run", main, "--outputs-file", extra, "--format", "json")
    assert passes(cli(*arguments)) == {"quiz": 0, "Model B": 6}
    assert passes(cli(*arguments, "--output", "model_outputs")) == {"Model B": 6}
    assert passes(cli(*arguments, "--model-name", "model_outputs=new")) == {"quiz": 0, "new": 6}
    assert [dataset.name for dataset in evalcore.Workspace().datasets.all()] == ["quiz"] * 2


def test_a_flag_applies_to_the_files_that_have_its_column(cli, files, tmp_path):
    (odd,) = written(tmp_path, {"odd.csv": sheet("id,draft,sent", "{n},Paris,{a}")})
    ended = cli("run", *files, odd, "--output", "sent", "--other", "draft", "--format", "json")
    assert passes(ended) == {"red": 0, "blue": 6, "odd": 6}
    assert passes(cli("run", *files, "--output", "blue", "--format", "json")) == {"blue": 6}
    for flag in ("--context", "--expected", "--match", "--output"):
        for command in ("run", "import"):
            ended = cli(command, *files, flag, "nope")
            assert (ended.code, "column “nope”" in ended.err) == (2, True)


def test_a_doubts_flags_settle_it_for_one_file(cli, tmp_path):
    header = "id,question,gold,output"
    texts = {"a.csv": sheet(header, "{n},{q},{a},{a}"), "b.csv": sheet(header, "{n},{q},Rome,Rome")}
    paths = written(tmp_path, texts)
    ended = cli("run", *paths)
    assert (ended.code, "--expected b.csv:gold" in ended.err) == (2, True)
    for file, expected in (("a.csv", {"a": 6, "b": 0}), ("b.csv", {"a": 0, "b": 6})):
        assert (
            passes(cli("run", *paths, "--expected", f"{file}:gold", "--format", "json")) == expected
        )


def test_the_report_never_replaces_any_of_the_files(cli, files):
    ended = cli("run", *files, "--out", files[2])
    assert (ended.code, files[2].read_text(encoding="utf-8")) == (2, RIGHT)


def test_import_prints_each_columns_role(cli, tmp_path):
    header, row = "id,topic,question,context,output,score,latency_ms", "{n},t,{q},Atlas {n},{a},8,5"
    paths = written(tmp_path, {"red.csv": sheet(header, row), "blue.csv": WRONG})
    lines = cli("import", *paths, "--scale", "0,10").out.splitlines()
    assert lines[0] == "Stored blue vs red@1: 6 cases."
    assert {"Context: “context”", "Metadata: “topic”", "Recorded outputs: “red”, “blue”"} < set(
        lines
    )
    assert any(line.startswith("Score: “score” (0 to 10") for line in lines)


def test_an_unrelated_join_takes_another_name(workspace, files, tmp_path):
    sums = sheet("id,question,expected", "{n},Add {n} to 1.,{a}")
    other = written(tmp_path, {"sums/quiz.csv": sums, "sums/red.csv": RIGHT})
    refs = [workspace.datasets.add(paths).ref for paths in (files, other, files, other)]
    assert refs == ["quiz@1", "quiz 2@1"] * 2


def test_a_stored_dataset_takes_more_files_and_other_roles(workspace, files, tmp_path):
    text = sheet("id,question,expected,output_a,atlas,stars", "{n},{q},{a},Paris,p{n},{n}")
    workspace.datasets.add(written(tmp_path, {"wide.csv": text}), other=["atlas", "stars"])
    assert [run.model for run in evalcore.run(["wide", files[2]]).runs] == ["output_a", "blue"]
    changed = workspace.datasets.add("wide@1", context="atlas", scores="stars", scale=(0, 10))
    assert (changed.columns.names_of("context"), list(changed.scores)) == (["atlas"], ["stars"])
    assert changed.outputs == ("output_a",)


def test_a_stage_joins_files_and_keeps_the_questions_that_nobody_answered(cli, files, monkeypatch):
    gate = files[0].with_name("gate.yaml")
    stage = (
        "{name: s, dataset: [quiz.csv, red.csv, blue.csv], model_names: {blue: new}, output: new}"
    )
    gate.write_text(f"stages: [{stage}]")
    assert cli("gate", gate).code == 0
    assert cli("gate", gate, "--out", files[1]).code == 2
    monkeypatch.chdir(gate.parent)
    zipfile.ZipFile(BytesIO(evalcore.Workspace().gates.portable(gate.read_text()))).extractall(
        gate.parent / "ci"
    )
    assert cli("gate", gate.parent / "ci" / "gate.yaml").code == 0
    written(gate.parent, {f"{n}.csv": sheet("id,output", "{n},{a}", [0]) for n in ("red", "blue")})
    assert cli("gate", gate).code != 0


def test_python_refuses_a_list_of_files_and_rows(files):
    with pytest.raises(EvalcoreError, match="Give a list of files"):
        evalcore.run([files[0], {"input": "q"}])


@pytest.mark.parametrize("extra", ["tuned", "model_outputs"])
def test_adding_outputs_to_a_stored_dataset_can_be_repeated(cli, workspace, tmp_path, extra):
    cases = sheet("id,question,expected,output", "{n},{q},{a},Paris")
    workspace.datasets.add(written(tmp_path, {"quiz.csv": cases}))
    for text, passed in ((RIGHT, 6), (RIGHT, 6), (WRONG, 0)):
        (path,) = written(tmp_path, {f"{extra}.csv": text})
        outputs = ("--output", "output", "--output", extra)
        ended = cli("run", "quiz", "--outputs-file", path, *outputs, "--format", "json")
        assert list(passes(ended).values()) == [0, passed]
    assert [len(dataset.outputs) for dataset in workspace.datasets.all()] == [2, 2, 1]
    assert passes(cli("run", "quiz", "--output", "output", "--format", "json")) == {"quiz": 0}
