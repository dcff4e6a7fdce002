"""Scoring on a real Dask scheduler and two worker processes, all on loopback."""

import os
import pickle
import signal
import sys
import threading
from contextlib import closing

import pytest
from distributed import Client

import evalcore
from evalcore import EvalcoreError, Workspace
from evalcore.executors import cluster as cluster_module
from evalcore.executors import connecting
from evalcore.records.options import RunOptions
from tests.support.server import verdict
from tests.support.tools import PATIENCE, free_port, numbers, start, wait_for
from tests.support.workers import DaskCluster, marked_pids, outcomes, slow_scorer, sums

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    """A cluster for the tests that do it no harm."""
    with closing(DaskCluster(tmp_path_factory.mktemp("dask"))) as cluster:
        cluster.add_workers(2)
        yield cluster


@pytest.fixture
def own(tmp_path_factory):
    """A scheduler without workers, which a test may kill."""
    with closing(DaskCluster(tmp_path_factory.mktemp("dask"))) as cluster:
        yield cluster


def stored_places(workspace):
    """For each table of results, how many rows it has, and how many different ones."""
    query = "SELECT count(*), count(DISTINCT (run_id, position, repeat)) FROM "
    return {workspace._store.database.rows(query + table)[0] for table in ("results", "answers")}


def held_run(tmp_path, cluster):
    """Start a command, and wait until it has stored some results and both workers are held."""
    (tmp_path / "hold").touch()
    arguments = ["--scorer", slow_scorer(tmp_path), "--cluster", cluster.address]
    process = start("run", sums(tmp_path, 900), *arguments)
    wait_for(lambda: marked_pids(tmp_path, "held") == cluster.pids)
    wait_for(lambda: Workspace().jobs.all()[0].done)
    return process


def assert_equal_to_a_local_run(tmp_path, workspace):
    assert stored_places(workspace) == {(1800, 1800)}
    local = evalcore.run(
        tmp_path / "sums.csv",
        scorers=[slow_scorer(tmp_path)],
        workspace=Workspace(tmp_path / "local"),
    )
    assert outcomes(evalcore.report("1", "2")) == outcomes(local)


@pytest.mark.parametrize("scorers", [["answer"], ["numeric", "token_f1", "regex:is \\d+"]])
def test_rules_give_the_results_of_a_local_run(shared, tmp_path, scorers):
    file = sums(tmp_path, 1200)
    remote = evalcore.run(file, scorers=scorers, cluster=shared.address)
    assert outcomes(remote) == outcomes(evalcore.run(file, scorers=scorers))


def test_a_users_scorer_runs_on_the_workers_and_fails_as_it_does_here(shared, tmp_path):
    async def picky(output, case):
        if case.position == 3:
            raise ValueError("not this one")
        return len(output) % 2 == 0, f"In {os.getpid()}."

    file = numbers(tmp_path, 40)
    with Client(shared.address, set_as_default=False) as client:
        remote = evalcore.run(file, models=[str.upper], scorers=[picky], cluster=client)
        assert client.status == "running"
    reasons = list(remote.to_dataframe()["reason"])
    local = evalcore.run(file, models=[str.upper], scorers=[picky]).to_dataframe()
    assert (
        reasons.pop(3) == local["reason"][3] == "picky: The scorer raised ValueError: not this one"
    )
    assert set(reasons) <= {f"picky: In {pid}." for pid in shared.pids}
    assert list(remote.to_dataframe()["status"]) == list(local["status"])


def test_a_users_model_runs_on_the_workers_with_all_that_it_holds(shared, tmp_path):
    weights = os.urandom(1_000_000)

    def model(prompt):
        threading.Event().wait(0.05)
        if prompt == "say 2":
            raise KeyError("no such word")
        return f"{os.getpid()} {len(weights)}"

    report = evalcore.run(numbers(tmp_path, 80), models=[model], cluster=shared.address)
    frame = report.to_dataframe()
    assert frame["reason"][2] == "model raised KeyError: 'no such word'"
    assert set(frame["output"].dropna()) == {f"{pid} 1000000" for pid in shared.pids}


def test_paid_calls_and_keys_stay_with_the_coordinator(shared, server, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-stays-at-home")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    server.answer = lambda seen: verdict() if seen.model == "judge" else seen.prompt
    sent = []
    call = cluster_module.Cluster.call

    async def watched(self, function, argument):
        sent.append(function.pickled + pickle.dumps(argument))
        return await call(self, function, argument)

    monkeypatch.setattr(cluster_module.Cluster, "call", watched)
    options = {"models": ["openai:a"], "judge": "openai:judge", "price": "1,1", "no_cache": True}
    options |= {"scorers": ["numeric"], "judge_price": "1,1"}
    remote = evalcore.run(numbers(tmp_path, 12), cluster=shared.address, **options)
    assert (len(sent), len(server.calls_to("a")), len(server.calls_to("judge"))) == (12, 12, 12)
    assert b"stays-at-home" not in b"".join(sent)
    assert remote.complete
    assert remote.runs[0].summary.pass_rate == 1


def test_gates_suites_and_rescoring_take_a_cluster(shared, cli, tmp_path):
    scorer, file = slow_scorer(tmp_path), sums(tmp_path, 30)
    entry = {"dataset": str(file), "scorers": [scorer]}
    evalcore.suite({"title": "Weekly", "datasets": [entry]}, cluster=shared.address)
    evalcore.gate({"stages": [entry | {"name": "a", "output": "output_a"}]}, cluster=shared.address)
    assert cli("rescore", "1", "--scorer", scorer, "--cluster", shared.address).code == 3
    assert [run.totals.results for run in Workspace().runs.all()] == [30] * 4
    assert set() < marked_pids(tmp_path, "pid") <= shared.pids


def test_a_worker_that_is_killed_midway_loses_and_duplicates_nothing(own, tmp_path, workspace):
    own.add_workers(2)
    process = held_run(tmp_path, own)
    own.workers[0].kill()
    (tmp_path / "hold").unlink()
    process.communicate(timeout=PATIENCE)
    assert_equal_to_a_local_run(tmp_path, workspace)


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGINT])
def test_a_coordinator_that_is_killed_or_interrupted_resumes(
    shared, tmp_path, workspace, cli, number
):
    process = held_run(tmp_path, shared)
    process.send_signal(number)
    process.communicate(timeout=PATIENCE)
    (tmp_path / "hold").unlink()
    (job,) = workspace.jobs.all()
    assert job.status == "interrupted"
    assert 0 < job.done < job.total
    cli("resume", "1", "2", "--cluster", shared.address)
    assert marked_pids(tmp_path, "pid") == shared.pids
    assert_equal_to_a_local_run(tmp_path, workspace)


def test_a_lost_scheduler_stops_the_job_which_resumes_without_it(own, tmp_path, workspace, cli):
    own.add_workers(2)
    process = held_run(tmp_path, own)
    own.scheduler.kill()
    _, error = process.communicate(timeout=PATIENCE)
    assert process.returncode == 3
    assert f"The connection to the cluster at {own.address} was lost." in error
    assert "Traceback" not in error
    (tmp_path / "hold").unlink()
    cli("resume", "1", "2")
    assert_equal_to_a_local_run(tmp_path, workspace)


def test_a_cluster_that_stays_empty_stops_the_job(own, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster_module, "NO_WORKER_SECONDS", 0)
    own.add_workers(1)
    report = evalcore.run(numbers(tmp_path, 9), models=[lambda _: os._exit(1)], cluster=own.address)
    (run,) = report.runs
    assert (run.status, run.summary.errors) == ("stopped", 0)
    assert run.reason == f"The cluster at {own.address} has no workers left."


def test_another_version_is_refused_by_name_also_on_a_late_worker(own, tmp_path, workspace, cli):
    own.add_workers(1)
    with workspace.jobs.executor(own.address) as executor:
        own.workers[0].kill()
        own.workers[0].wait()
        older = "from evalcore.records import version; version.__version__ = '0.0.7'"
        own.add_workers(1, "--preload", older)
        ended = cli("run", sums(tmp_path, 20), "--cluster", own.address)
        assert ended.code == 2
        assert "has Evalcore 0.0.7 (code " in ended.err
        assert f"where this machine has {evalcore.__version__} (code " in ended.err
        assert not workspace.datasets.all()

        plan = workspace.runs.plan(tmp_path / "sums.csv", RunOptions())
        (job,) = workspace.jobs.execute(workspace.runs.create(plan), executor=executor)
    assert (job.status, job.done) == ("stopped", 0)
    assert "has Evalcore 0.0.7" in job.reason


def test_a_worker_that_cannot_load_evalcore_is_refused(own, tmp_path):
    own.add_workers(1, "--preload", "import sys; sys.modules['evalcore'] = None")
    with pytest.raises(EvalcoreError, match=r"The worker at tcp://\S+ has .* cannot load this"):
        evalcore.run(sums(tmp_path, 20), cluster=own.address)


def test_a_cluster_without_workers_is_refused(own, tmp_path, monkeypatch):
    monkeypatch.setattr(connecting, "FIRST_WORKER_SECONDS", 0.2)
    with pytest.raises(EvalcoreError, match="has no workers"):
        evalcore.run(sums(tmp_path, 20), cluster=own.address)


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("tcp://127.0.0.1:PORT", "Cannot reach a Dask scheduler"),
        ("ftp://127.0.0.1:PORT", "Cannot reach a Dask scheduler"),
        ("127.0.0.1", "Cannot reach a Dask scheduler"),
        (" ", "A cluster is the address of its scheduler"),
    ],
)
def test_a_wrong_address_is_refused_before_anything_is_stored(
    cli, tmp_path, workspace, monkeypatch, address, cause
):
    monkeypatch.setattr(connecting, "CONNECT_SECONDS", 0.2)
    ended = cli("run", sums(tmp_path, 20), "--cluster", address.replace("PORT", str(free_port())))
    assert (ended.code, cause in ended.err) == (2, True)
    assert not workspace.datasets.all()


def test_a_missing_extra_is_named(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    ended = cli("run", sums(tmp_path, 20), "--cluster", "tcp://127.0.0.1:1")
    assert (ended.code, "evalcore-dashboard[cluster]" in ended.err) == (2, True)


def test_a_function_that_cannot_be_sent_is_named(shared, tmp_path):
    lock = threading.Lock()

    def locked(output, case):
        return lock.locked()

    with pytest.raises(EvalcoreError, match="The function “locked” cannot be sent to a cluster"):
        evalcore.run(sums(tmp_path, 20), scorers=[locked], cluster=shared.address)


def test_the_dashboards_workspace_uses_no_cluster(home):
    with pytest.raises(EvalcoreError, match="cannot use a cluster"):
        Workspace(home, local_files=False).jobs.executor("tcp://127.0.0.1:1")


CACHED_LOADER = """
import functools, os, pathlib, threading

class Model:
    def __init__(self):
        self.lock = threading.Lock()
        with open(pathlib.Path(FOLDER, f"{os.getpid()}.pid"), "a") as log:
            log.write("loaded ")

    def __del__(self):
        with open(pathlib.Path(FOLDER, f"{os.getpid()}.pid"), "a") as log:
            log.write("freed ")

@functools.cache
def model():
    return Model()

def check(output, case):
    return not model().lock.locked()
"""


def test_a_cached_model_is_loaded_once_for_a_job_and_then_freed(shared, tmp_path):
    (tmp_path / "own.py").write_text(CACHED_LOADER.replace("FOLDER", repr(str(tmp_path))))
    scorer = f"python:{tmp_path / 'own.py'}:check"
    report = evalcore.run(sums(tmp_path, 300), scorers=[scorer], cluster=shared.address)
    assert [run.summary.pass_rate for run in report.runs] == [1, 1]
    assert set() < marked_pids(tmp_path, "pid") <= shared.pids
    wait_for(lambda: {log.read_text() for log in tmp_path.glob("*.pid")} == {"loaded freed "})


def test_a_module_that_the_workers_lack_is_named_in_a_dry_run(shared, cli, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "only_here.py").write_text("LIMIT = 3")
    code = "import only_here\ndef short(output, case):\n    return len(output) < only_here.LIMIT"
    (tmp_path / "own.py").write_text(code)
    arguments = ["--scorer", f"python:{tmp_path / 'own.py'}:short", "--cluster", shared.address]
    ended = cli("run", sums(tmp_path, 20), *arguments, "--dry-run")
    assert ended.code == 2
    assert "cannot load the function “short”" in ended.err
    assert "No module named 'only_here'. Only a function's own file is sent" in ended.err


def test_a_workers_address_is_refused(shared, cli, tmp_path):
    with Client(shared.address, set_as_default=False) as client:
        worker = next(iter(client.nthreads()))
    ended = cli("run", sums(tmp_path, 20), "--cluster", worker)
    assert (ended.code, "Give the scheduler's own address" in ended.err) == (2, True)
