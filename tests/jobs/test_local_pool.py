"""Scoring on every core of this machine."""

import asyncio
import logging
import os
import signal
import subprocess
import sys
from contextlib import closing

import loky
import psutil
import pytest

import evalcore
from evalcore import EvalcoreError
from evalcore.executors import local
from evalcore.executors.base import SharedFunction
from evalcore.jobs.kind import JobContext
from evalcore.jobs.runs.batch_sizes import BatchSizes
from evalcore.jobs.runs.batches import Batch, Gaps
from evalcore.jobs.runs.job import RunsJob
from evalcore.records.options import RunOptions
from evalcore.records.whole_question import NO_PARTS
from evalcore.store.case_rows import StoredCases
from tests.support.tools import PATIENCE, ROOT, numbers, wait_for
from tests.support.workers import outcomes, sums

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

SCRIPT_WITHOUT_A_GUARD = """
import sys, loky, evalcore
from evalcore.executors import local

loky.cpu_count = lambda: 2
local._SECONDS_FOR_A_PROCESS = 1e-9
print("started", flush=True)
report = evalcore.run(sys.argv[1], scorers=["answer", "chrf"])
print([run.summary.cases for run in report.runs])
"""


def test_a_pool_gives_the_same_results(tmp_path, monkeypatch, workspace, pooled_batches):
    file, scorers = sums(tmp_path, 2500), ["answer", "numeric", "fuzzy"]
    with monkeypatch.context() as patch:
        patch.setattr(local, "usable_cores", lambda: 1)
        alone = outcomes(evalcore.run(file, scorers=scorers))
    assert not pooled_batches
    assert outcomes(evalcore.run(file, scorers=scorers)) == alone
    assert pooled_batches
    assert [job.done for job in workspace.jobs.all()] == [5000, 5000]


def test_a_small_job_starts_no_pool(tmp_path, monkeypatch, two_cores):
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda *_, **__: pytest.fail("A pool!"))
    assert evalcore.run(sums(tmp_path, 200)).runs[0].summary.cases == 200


def test_a_job_goes_on_where_no_pool_can_start(tmp_path, monkeypatch, caplog, pooled_batches):
    def refuse(*_, **__):
        raise OSError("no semaphores")

    monkeypatch.setattr(loky, "ProcessPoolExecutor", refuse)
    with caplog.at_level(logging.WARNING):
        report = evalcore.run(sums(tmp_path, 300))
    assert [len(results) for _, _, results in outcomes(report)] == [300, 300]
    assert "the pool failed: no semaphores" in caplog.text


def test_a_batch_is_done_here_if_its_process_is_killed(two_cores):
    own_pid = os.getpid()
    function = SharedFunction(lambda n: n + 1 if os.getpid() == own_pid else os._exit(1))
    with closing(local.LocalCores()) as executor:
        executor.expect(function, 100)
        wait_for(lambda: executor.workers)
        assert asyncio.run(executor.call(function, 1))[0] == 2
        assert executor.workers == 0


@pytest.mark.parametrize(("chosen", "cores"), [("1", 1), ("99", 3), ("", 3)])
def test_the_user_can_limit_the_cores(monkeypatch, chosen, cores):
    monkeypatch.setattr(loky, "cpu_count", lambda: 3)
    monkeypatch.setenv("EVALCORE_CORES", chosen)
    assert local.usable_cores() == cores


@pytest.mark.parametrize("chosen", ["0", "all", "-1"])
def test_a_limit_that_is_no_number_is_refused_at_once(tmp_path, monkeypatch, workspace, chosen):
    monkeypatch.setenv("EVALCORE_CORES", chosen)
    with pytest.raises(EvalcoreError, match="EVALCORE_CORES must be a whole number"):
        evalcore.run(sums(tmp_path, 10))
    assert not workspace.runs.all()


def start_script(tmp_path, cases):
    """Start a script that has no `if __name__`, and return it with its pool's processes."""
    (tmp_path / "script.py").write_text(SCRIPT_WITHOUT_A_GUARD)
    command = [sys.executable, tmp_path / "script.py", sums(tmp_path, cases)]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    script = psutil.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)

    def pool():
        children = [each for each in script.children() if "LokyProcess" in str(each.cmdline())]
        return children if len(children) == 2 else None

    return script, wait_for(pool)


def test_a_script_is_not_run_again_by_the_pool(tmp_path):
    script, _ = start_script(tmp_path, 3000)
    assert script.communicate(timeout=PATIENCE)[0] == "started\n[3000, 3000]\n"


def test_the_pool_ends_with_a_killed_job_which_then_resumes(tmp_path, workspace):
    script, pool = start_script(tmp_path, 5000)
    script.send_signal(signal.SIGKILL)
    script.communicate(timeout=PATIENCE)  # The pool's processes hold its output open.
    wait_for(lambda: all(not each.is_running() or each.status() == "zombie" for each in pool))
    assert [run.summary.cases for run in evalcore.resume("1", "2").runs] == [5000, 5000]


def chunk_of(cases):
    rows = [((position,), []) for position in range(cases)]
    repeats = {position: range(2) for position in range(cases)}
    return Batch(StoredCases(rows, NO_PARTS), [Gaps(repeats, {}, {}, {})])


@pytest.mark.parametrize(
    ("seconds_for_a_case", "first_sizes"), [(0.001, [1, 8, 64, 200, 200]), (3, [1, 1, 1, 1, 1])]
)
def test_batches_grow_to_their_target_and_hold_each_case_once(seconds_for_a_case, first_sizes):
    sizes, batches = BatchSizes(0.2005), []
    for batch in sizes.cut(chunk_of(1000)):
        batches.append(batch)
        sizes.note(batch, batch.case_count * seconds_for_a_case)
    assert [batch.case_count for batch in batches[:5]] == first_sizes
    assert [at for batch in batches for at in batch.cases.positions] == list(range(1000))
    assert sizes.seconds_for(2000) == pytest.approx(1000 * seconds_for_a_case)


def test_a_library_that_loads_does_not_make_a_job_look_long():
    sizes = BatchSizes(0.2)
    for seconds in (2, 0.001, 1.5):
        assert sizes.seconds_for(400) == 0
        sizes.note(chunk_of(5), seconds)
    assert sizes.seconds_for(400) == pytest.approx(0.04)


def test_map_keeps_the_order_and_raises_the_functions_own_error(pooled_batches):
    function = SharedFunction(lambda n: 12 // (9 - n))
    with closing(local.LocalCores()) as executor:
        values = executor.map(function, range(12))
        assert [next(values) for _ in range(9)] == [1, 1, 1, 2, 2, 3, 4, 6, 12]
        with pytest.raises(ZeroDivisionError):
            next(values)
    assert pooled_batches


def test_many_repeats_are_not_all_made_before_the_first_call(tmp_path, workspace):
    options = RunOptions(models=(str.upper,), scorers=("exact",), repeats=1000)
    plan = workspace.runs.plan(numbers(tmp_path, 3000), options)
    context = JobContext(workspace._store, workspace._inputs, plan.functions)
    assert len(next(RunsJob(workspace.runs.create(plan), context).pending())) == 4000
