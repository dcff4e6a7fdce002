"""A suite runs as one job, under one budget, and can be stopped and resumed."""

import asyncio
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter

import pytest

import evalcore
from evalcore.records.files import Upload
from tests.suites.support import (
    MODELS,
    adds,
    cells,
    earlier_runs,
    number_in,
    weekly,
    write_suite,
    write_sums,
)
from tests.support.server import Server, error, verdict


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def times_asked(server):
    return Counter((seen.model, seen.prompt) for seen in server.seen)


def test_of_three_models_on_four_datasets_only_the_cell_that_got_worse_is_marked(
    cli, server, tmp_path
):
    file = weekly(tmp_path, server, datasets=4, size=40, price="1,1")

    def week(offset, worse=None):
        def answer(seen):
            number = number_in(seen.prompt)
            is_wrong = (number + offset + ord(seen.model)) % 9 == 0
            if (seen.model, number // 1000) == worse and number % 4:
                is_wrong = True
            return "-1" if is_wrong else adds(seen)

        server.answer = answer
        ended = cli("suite", file, "--format", "json")
        assert ended.code == 0, ended.err
        return ended.json

    first, second = week(0), week(1, worse=("b", 2))

    assert first["title"] == "Weekly"
    assert len(first["cells"]) == 12
    assert set(cells(first, "change").values()) == {None}
    marked = {key: change for key, change in cells(second, "change").items() if change is not None}
    worse = ("d2", "compatible:b")
    assert marked == {worse: pytest.approx(cells(second)[worse] - cells(first)[worse])}
    assert marked[worse] < -0.5
    assert len(server.seen) == 2 * 12 * 40  # The models are paid, and still nothing is cached.
    assert cli("suite", file, "--show", "--format", "json").json == second
    assert len(server.seen) == 2 * 12 * 40


def test_a_round_that_is_cut_short_and_run_anew_hides_no_drop(cli, table, server, tmp_path):
    file = weekly(
        tmp_path, server, datasets=3, size=30, price="0,1000", max_tokens=10, concurrency=1
    )
    first = table(file)
    server.answer = lambda s: "-1" if s.model == "a" and number_in(s.prompt) < 15 else adds(s)
    worse = ("d0", "compatible:a")

    def marked(table):
        return {key: change for key, change in cells(table, "change").items() if change}

    def cut_short():
        return cli("suite", file, "--budget-usd", 0.75, "--format", "json").json

    assert marked(cut_short()) == {worse: -0.5}
    assert marked(cut_short()) == {}  # A gap that lasts does not bring the mark back every time.
    anew = table(file)

    assert marked(anew) == {worse: -0.5}
    assert earlier_runs(anew) == cells(first, "run")
    assert "The last round had gaps, so this one is also held against that of" in anew["changes"]
    assert marked(table(file)) == {}


def test_a_drop_back_from_a_gain_in_a_round_with_gaps_is_marked(cli, table, server, tmp_path):
    file = weekly(
        tmp_path, server, datasets=3, size=30, price="0,1000", max_tokens=10, concurrency=1
    )

    def weak(seen):
        return "-1" if seen.model == "a" and number_in(seen.prompt) < 15 else adds(seen)

    server.answer = weak
    table(file)
    server.answer = adds
    assert cli("suite", file, "--budget-usd", 0.75).code == 3
    server.answer = weak

    assert cells(table(file), "change")["d0", "compatible:a"] == -0.5


def test_it_is_one_job_that_counts_answers(workspace, server, tmp_path):
    progress = []
    plan = workspace.suites.plan(*workspace.suites.find(weekly(tmp_path, server)))
    suite_round = workspace.suites.run(plan, progress.append)

    (job,) = [job for job in workspace.jobs.all() if not job.parent_id]
    assert (job.id, job.kind, job.status) == (suite_round.job_id, "suite", "completed")
    assert (job.done, job.total) == (progress[-1].done, progress[-1].total) == (36, 36)
    assert {each.status for each in workspace.jobs.all()} == {"completed"}
    assert len({each.policy.account for each in workspace.jobs.all()}) == 1


def test_small_datasets_fill_the_calls_in_flight_and_never_exceed_them(cli, server, tmp_path):
    file = weekly(tmp_path, server, datasets=4, size=1)
    is_full = asyncio.Event()

    async def answer_once_full(seen):
        if server.in_flight >= 8:
            is_full.set()
        await asyncio.wait_for(is_full.wait(), 30)
        return adds(seen)

    server.answer = answer_once_full
    assert cli("suite", file, "--concurrency", 8).code == 0
    assert server.most_in_flight == 8


@pytest.mark.parametrize("way", ["jobs", "resume", "suite"])
def test_one_budget_stops_it_and_resuming_pays_for_nothing_twice(
    way, cli, workspace, server, tmp_path
):
    # Each call costs half a cent, and can cost at most a cent.
    file = weekly(tmp_path, server, datasets=3, price="0,1000", max_tokens=10, concurrency=2)
    stopped = cli("suite", file, "--budget-usd", 0.12, "--format", "json")

    assert stopped.code == 3
    assert 18 <= len(server.seen) <= 24
    assert "evalcore jobs 1 --resume --budget-usd" in stopped.err
    assert cli("suite", "Weekly", "--show").code == 3
    assert not workspace.jobs.live()

    for dataset in tmp_path.glob("*.csv"):
        dataset.unlink()  # The round has its own cases.
    command = {"jobs": ("jobs", 1, "--resume"), "resume": ("resume", "Weekly")}
    arguments = command.get(way, ("suite", file, "--resume"))
    resumed = cli(*arguments, "--budget-usd", 1, "--format", "json")
    assert resumed.code == 0, resumed.err
    assert list(cells(resumed.json).values()) == [1] * 9
    assert list(times_asked(server).values()) == [1] * 54
    assert len(workspace.suites.rounds()) == 1


def test_finishing_its_runs_by_their_ids_completes_the_round(cli, workspace, server, tmp_path):
    file = weekly(tmp_path, server, price="0,1000", max_tokens=10)
    assert cli("suite", file, "--budget-usd", 0.05).code == 3
    run_ids = workspace.suites.rounds()[0].run_ids
    assert cli("resume", *run_ids, "--budget-usd", 1).code == 0
    assert cli("suite", file, "--show").code == 0
    assert not workspace.jobs.unfinished()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_after_ctrl_c_or_a_kill_it_goes_on_where_it_was(number, cli, workspace, server, tmp_path):
    file = weekly(tmp_path, server, datasets=3, concurrency=2, price="1,1")
    is_released = threading.Event()

    async def answer(seen):
        while seen in server.seen[22:] and not is_released.is_set():
            await asyncio.sleep(0.01)
        return adds(seen)

    server.answer = answer
    command = [sys.executable, "-m", "evalcore", "suite", str(file)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        wait_until(lambda: len(server.seen) == 24 and workspace.jobs.get("1").done == 22)
        os.kill(process.pid, number)
        if number == signal.SIGINT:
            wait_until(lambda: workspace.jobs.calls_awaited(workspace.jobs.get("1")))
        is_released.set()
        assert process.wait() == (3 if number == signal.SIGINT else -number)

    assert workspace.jobs.get("1").status == "interrupted"
    assert not any(job.live for job in workspace.jobs.all())
    assert cli("jobs", 1, "--resume").code == 0
    lost_in_flight = 2 if number == signal.SIGKILL else 0
    assert len(server.seen) == 54 + lost_in_flight


def test_the_dashboard_starts_cancels_and_resumes_a_saved_suite(home, server, tmp_path):
    file = weekly(tmp_path, server, datasets=3, concurrency=2)
    for dataset in tmp_path.glob("*.csv"):
        evalcore.Workspace().datasets.add(dataset)
    workspace = evalcore.Workspace(local_files=False)
    text = file.read_text().replace(".csv", "")
    saved = workspace.suites.save(workspace.suites.read(Upload("s", text.encode())))
    server.hold()
    job = workspace.suites.start(saved)
    with pytest.raises(evalcore.EvalcoreError, match="already running"):
        workspace.suites.start(saved)
    wait_until(lambda: server.in_flight == 2)
    with pytest.raises(evalcore.EvalcoreError, match="is running"):
        workspace.suites.delete("Weekly")
    workspace.jobs.cancel(job.id)
    wait_until(lambda: workspace.jobs.calls_awaited(job))
    server.release()
    wait_until(lambda: not workspace.jobs.get(job.id).live)

    assert workspace.suites.round_of(job).reason == "It was cancelled."
    assert len(server.seen) == 2
    (ended,) = workspace.jobs.execute(workspace.jobs.reopen(job.id))
    assert ended.status == "completed"
    assert list(times_asked(server).values()) == [1] * 54


def test_a_refused_key_costs_the_other_models_nothing(cli, server, tmp_path):
    file = weekly(tmp_path, server, size=30)
    server.answer = lambda seen: error(401, "bad key") if seen.model == "b" else adds(seen)
    ended = cli("suite", file, "--format", "json")

    assert ended.code == 3
    assert "“compatible:b” did not finish every dataset" in ended.err
    for (_, model), value in cells(ended.json).items():
        assert value == (None if model == "compatible:b" else 1)

    server.answer = adds
    assert cli("suite", file, "--resume").code == 0
    assert len(server.calls_to("a")) == 60


def test_a_server_that_is_down_costs_the_other_models_nothing(cli, workspace, server, tmp_path):
    down = Server()
    down.close()
    absent = {"model": "compatible:x", "base_url": down.url}
    file = weekly(tmp_path, server, models=[absent, "compatible:a"])
    ended = cli("suite", file, "--format", "json")

    assert ended.code == 3
    assert "Cannot reach" in ended.err
    assert list(cells(ended.json).values()) == [None, 1, None, 1]
    assert cli("suite", file, "--resume").code == 2

    alone = cli("suite", weekly(tmp_path, server, models=[absent]))
    assert (alone.code, len(workspace.suites.rounds())) == (2, 1)


def test_a_refused_judge_stops_only_its_dataset_and_its_answers_are_kept(cli, server, tmp_path):
    file = weekly(tmp_path, server)
    datasets = [{"dataset": "d0.csv", "judge": "compatible:judge"}, "d1.csv"]
    write_suite(file, models=MODELS, base_url=server.url, datasets=datasets)
    server.answer = lambda seen: error(401) if seen.model == "judge" else adds(seen)
    ended = cli("suite", file, "--format", "json")
    assert (ended.code, list(cells(ended.json).values())) == (3, [None] * 3 + [1] * 3)

    server.answer = lambda seen: verdict(9) if seen.model == "judge" else adds(seen)
    assert cli("resume", file).code == 0
    assert len(server.calls_to("a")) == 12


def test_options_at_the_top_hold_for_each_dataset_that_does_not_set_them(cli, server, tmp_path):
    datasets = [
        {"dataset": "d0.csv", "rubric": "default", "prompt": "Say: {input}"},
        {"dataset": "d1.csv", "judge": None, "limit": 3, "repeats": 2, "temperature": 1},
    ]
    top = {"models": MODELS[:1], "judge": "compatible:judge", "limit": 2, "temperature": 0}
    file = weekly(tmp_path, server, **top)
    write_suite(file, base_url=server.url, datasets=datasets, **top)
    server.answer = lambda seen: verdict(9) if seen.model == "judge" else adds(seen)

    assert cli("suite", file).code == 0
    asked = Counter((seen.prompt[:4], seen.body["temperature"]) for seen in server.calls_to("a"))
    assert asked == {("Say:", 0): 2, ("What", 1): 6}
    assert len(server.calls_to("judge")) == 2


def test_recorded_models_are_matched_by_name_and_may_lack_a_dataset(cli, tmp_path):
    write_sums(tmp_path / "one.csv", output_old=lambda right: 0, output_new=lambda right: right)
    write_sums(tmp_path / "two.csv", start=50, Output_New=lambda right: right)
    write_sums(tmp_path / "three.csv", start=90, output_v1=lambda right: 0)
    three = {"dataset": "three.csv", "model_names": {"output_v1": "output_old"}}
    file = write_suite(tmp_path / "files.yaml", datasets=["one.csv", "two.csv", three])
    ended = cli("suite", file, "--format", "json")

    assert ended.code == 0, ended.err
    assert cells(ended.json) == {
        ("one", "output_old"): 0,
        ("one", "output_new"): 1,
        ("two", "output_old"): None,
        ("two", "output_new"): 1,
        ("three", "output_old"): 0,
        ("three", "output_new"): None,
    }


def test_the_scores_of_real_files_are_those_that_run_gives(cli, reference, tmp_path):
    files = [str(reference / name) for name in ("gsm8k/gsm8k_wide.csv", "tickets.csv")]
    file = write_suite(tmp_path / "s.yaml", datasets=files, limit=100)
    table = cli("suite", file, "--format", "json").json

    for file in files:
        for run in cli("run", file, "--limit", 100, "--format", "json").json["runs"]:
            cell = run["dataset"]["name"], run["model"]
            assert cells(table)[cell] == pytest.approx(run["summary"]["pass_rate"])


def test_functions_run_from_python_and_are_given_again_to_resume(tmp_path):
    asked, is_broken = [], True

    def model(prompt):
        if is_broken and number_in(prompt) == 2:
            raise ValueError("not today")
        asked.append(prompt)
        return str(number_in(prompt) + 1)

    file = write_sums(tmp_path / "sums.csv")
    datasets = [
        {"name": "always", "dataset": file, "scorers": [lambda case, output: True]},
        {"name": "never", "dataset": file, "scorers": [lambda case, output: False]},
    ]
    definition = {"models": [model], "datasets": datasets}
    assert evalcore.suite(definition).board.status == "incomplete"
    is_broken = False
    board = evalcore.suite(definition, resume=True).board

    assert board.status == "completed"
    assert [(cell.dataset, cell.value) for cell in board.cells] == [("always", 1), ("never", 0)]
    assert len(asked) == 12


def test_a_dry_run_adds_up_the_datasets_and_stores_nothing(cli, workspace, server, tmp_path):
    file = weekly(tmp_path, server, price="1,2")
    planned = cli("suite", file, "--dry-run", "--format", "json").json

    assert planned["estimate"]["calls"] == 36
    costs = [each["cost_usd"] for each in planned["estimates"].values()]
    assert planned["estimate"]["cost_usd"] == pytest.approx(sum(costs))
    assert "d1: 6 cases, 3 models, 18 calls, about $" in cli("suite", file, "--dry-run").out
    assert not (server.seen or workspace.datasets.all() or workspace.jobs.all())


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("missing.csv", "Dataset “missing.csv”: There is no file"),
        ({"dataset": "d1.csv", "scorers": ["nope"]}, "Dataset “d1.csv”: "),
        ({"dataset": "d1.csv", "scorers": ["none"]}, "Dataset “d1.csv”: nothing would score"),
        ({"dataset": "d1.csv", "metric": "speed"}, "“d1.csv”: it has no metric “speed”"),
        ({"dataset": "d1.csv", "prompt": "{nope}"}, "Dataset “d1.csv”: "),
        (
            {"dataset": "d1.csv", "min_pass_rate": 0.9},
            "“d1.csv”, “min_pass_rate” belongs in a gate",
        ),
        ({"dataset": "d1.csv", "budget_usd": 1}, "“d1.csv”, “budget_usd” holds for the whole"),
        ({"dataset": "d1.csv", "scorrers": []}, "“d1.csv”, unknown key “scorrers”"),
        ({"dataset": "d1.csv", "judge_label": "J"}, "“d1.csv”, judge_label"),
        ({"dataset": "d1.csv", "base_url": "http://127.0.0.1:9160/v1"}, "at another for “d1.csv”"),
    ],
)
def test_a_fault_in_the_last_dataset_is_found_before_anything_is_stored(
    last, message, cli, workspace, server, tmp_path
):
    file = weekly(tmp_path, server)
    write_suite(file, models=MODELS, base_url=server.url, datasets=["d0.csv", last])
    ended = cli("suite", file)

    assert ended.code == 2
    assert message in ended.err
    assert not (server.seen or workspace.datasets.all() or workspace.jobs.all())


def test_the_table_is_written_to_a_file_but_never_over_a_dataset(cli, server, tmp_path):
    file = weekly(tmp_path, server)
    assert "would replace" in cli("suite", file, "--out", tmp_path / "d1.csv").err
    assert cli("suite", file, "--margin", 5).code == 2
    assert not server.seen

    ended = cli("suite", file, "--out", tmp_path / "table.csv", "--margin", 0.5, "--format", "csv")
    assert ended.code == 0
    assert "compatible:c" in (tmp_path / "table.csv").read_text()
    assert "would replace" in cli("suite", file, "--show", "--out", tmp_path / "d1.csv").err
    assert cli("suite", file, "--show", "--format", "json").json["choice"]["margin"] == 0.5
