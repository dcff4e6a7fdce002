"""Reaching a Dask cluster, and refusing one that could give other results than this machine."""

import logging
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from importlib import metadata
from typing import Any

from evalcore.executors import pickling
from evalcore.executors.cluster import Cluster
from evalcore.executors.tasks import loading_problem
from evalcore.executors.versions import installed_versions, mismatch
from evalcore.records.errors import EvalcoreError
from evalcore.records.options import Function
from evalcore.records.text import as_typed, quoted

CONNECT_SECONDS = 10
FIRST_WORKER_SECONDS = 30
_DISTRIBUTION = "evalcore-dashboard"


def connect(target: object, functions: Mapping[str, Function]) -> Cluster:
    """Connect to a cluster, and check it.

    Args:
        target: The address of a scheduler, or a Dask client or cluster, which is left open.
        functions: The user's models and scorers that the workers are to call, by name.

    Raises:
        EvalcoreError: Dask is not installed, a function cannot be sent, or the cluster does not
            answer, has no worker or has other versions.
    """
    try:
        import distributed
    except ImportError:
        raise EvalcoreError(
            f"A cluster needs Dask. Install Evalcore with its extra: {_DISTRIBUTION}[cluster]."
        ) from None
    pickled = {name: _pickled(name, function) for name, function in functions.items()}
    with ExitStack() as cleanup:
        client: Any = target
        if not isinstance(target, distributed.Client):
            cleanup.enter_context(_without_dasks_log())
            client = _open_client(target)
            cleanup.callback(client.close)
        if client.asynchronous or client.status != "running":
            raise EvalcoreError("The Dask client must be open, and not asynchronous.")
        address = client.scheduler.address
        try:
            client.wait_for_workers(1, timeout=FIRST_WORKER_SECONDS)
        except TimeoutError:
            raise EvalcoreError(f"The cluster at {address} has no workers.") from None
        try:
            _require_same_versions(client)
            _require_loadable(client, pickled)
            workers = sum(client.nthreads().values())
        except OSError as error:
            raise EvalcoreError(f"The cluster at {address} stopped answering: {error}") from None
        return Cluster(client, workers, cleanup.pop_all())


@contextmanager
def _without_dasks_log() -> Iterator[None]:
    """Dask logs a lost scheduler with several tracebacks, and Evalcore says so in a sentence."""
    with ExitStack() as restore:
        for logger in map(logging.getLogger, ("distributed", "distributed.client")):
            restore.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL + 1)
        yield


def _pickled(name: str, function: Function) -> bytes:
    try:
        return pickling.pickled(function)
    except Exception as error:
        raise EvalcoreError(
            f"The function {quoted(name)} cannot be sent to a cluster: {error}. Have it get its "
            "files, connections and models from a function that has @functools.cache."
        ) from None


def _require_loadable(client: Any, pickled: Mapping[str, bytes]) -> None:
    for name, function in pickled.items():
        for address, problem in client.run(loading_problem, function).items():
            if problem:
                raise EvalcoreError(
                    f"The worker at {address} cannot load the function {quoted(name)}: {problem}"
                )


def _open_client(target: object) -> Any:
    import distributed

    if isinstance(target, str):
        target = as_typed(target)
    address = target if isinstance(target, str) else getattr(target, "scheduler_address", None)
    if not address:  # Without an address, Dask would start a cluster of its own.
        raise EvalcoreError(
            "A cluster is the address of its scheduler, such as tcp://10.0.0.5:8786, or a Dask "
            "client."
        )
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", distributed.versions.VersionMismatchWarning)
            return distributed.Client(  # type: ignore[no-untyped-call]
                target, timeout=CONNECT_SECONDS, set_as_default=False
            )
    except Exception as error:  # Whatever answers there may be no scheduler, and say anything.
        raise EvalcoreError(
            f"Cannot reach a Dask scheduler at {quoted(address)}. Give the scheduler's own address, "
            f"such as tcp://10.0.0.5:8786. Dask says: {error}"
        ) from None


def _require_same_versions(client: Any) -> None:
    own = installed_versions()
    for address, versions in client.run(installed_versions, on_error="return").items():
        who = f"The worker at {address}"
        if isinstance(versions, Exception):
            answers = client.run(
                metadata.version, _DISTRIBUTION, workers=[address], on_error="return"
            )
            release = answers[address]
            has = f"Evalcore {release}" if isinstance(release, str) else "no Evalcore"
            raise EvalcoreError(
                f"{who} has {has}, and cannot load this machine's Evalcore {own['Evalcore']}: "
                f"{versions}. Install the same versions on every machine."
            )
        if problem := mismatch(own, versions, who):
            raise EvalcoreError(problem)
    try:  # Dask's scheduler unpickles each task, and so imports the function that it names.
        versions = client.run_on_scheduler(installed_versions)
    except ImportError as error:
        raise EvalcoreError(
            f"The scheduler cannot load this machine's Evalcore {own['Evalcore']}: {error}. Install "
            "the same versions on every machine."
        ) from None
    if problem := mismatch(own, versions, "The scheduler"):
        raise EvalcoreError(problem)
