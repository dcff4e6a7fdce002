"""Having a cluster's workers call a user's function that is a model or a judge."""

from evalcore.executors.base import Executor, SharedFunction
from evalcore.providers.base import Failure, ProviderError
from evalcore.providers.functions import FunctionProvider
from evalcore.records.calls import Reply, Request
from evalcore.records.jobs import Job
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.scorers.thread_loop import wait_for


class RemoteFunctionProvider(FunctionProvider):
    """A function that a worker calls and times, so that its latency leaves out the way there."""

    def __init__(self, executor: Executor, function: Function, concurrency: int) -> None:
        super().__init__(function, concurrency)
        self._executor = executor
        self._shared = SharedFunction(_Asker(function, concurrency))

    async def send(self, model: Model, request: Request) -> Reply:
        reply, _ = await self._executor.call(self._shared, (model, request))
        if isinstance(reply, str):
            raise ProviderError(reply, Failure.REJECTED)
        return reply


class _Asker:
    """Asks the function on a worker. It returns the reply, or else the message of the error."""

    def __init__(self, function: Function, concurrency: int) -> None:
        self._function = function
        self._concurrency = concurrency
        self._provider: FunctionProvider | None = None

    def __call__(self, asked: tuple[Model, Request]) -> Reply | str:
        # A provider has threads, which cannot be pickled.
        self._provider = self._provider or FunctionProvider(self._function, self._concurrency)
        try:
            return wait_for(self._provider.send(*asked))
        except ProviderError as error:
            return str(error)


def with_cluster_concurrency(job: Job, executor: Executor) -> Job:
    """Let a job that calls only functions keep every worker busy, unless the user set a limit."""
    calls_only_functions = all(model.source == "function" for model in job.models)
    if not executor.runs_user_code or not calls_only_functions or job.policy.concurrency_is_chosen:
        return job
    # Twice as many are sent, so that a worker's next call is there when it ends one.
    return job.replace(policy=job.policy.replace(concurrency=2 * max(1, executor.workers)))
