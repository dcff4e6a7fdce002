"""Having a judge choose between the answers of two runs. Its choices are stored as votes."""

from collections.abc import Iterator

from evalcore.guard import Caller, call_policy
from evalcore.guard.batches import Batch, run_batch
from evalcore.jobs.planning.plan import require_servers
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.records.datasets import Case
from evalcore.records.estimates import OnProgress, Progress
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.runs import Run
from evalcore.records.votes import Vote
from evalcore.safety.injection.detector import addresses_judge
from evalcore.scorers.judges.pairwise import judge_pair
from evalcore.store import Store
from evalcore.store.votes import Pair

_CHUNK = 500


def judge_pairs(
    store: Store,
    a: Run,
    b: Run,
    judge: Model,
    options: ProviderOptions,
    *,
    sample: int | None = None,
    function: Function | None = None,
    on_progress: OnProgress | None = None,
) -> Batch:
    """Judge every pair, or a random `sample`. With a paid judge, the cache makes it free to repeat."""
    require_servers([judge])
    policy = call_policy(options, [judge], store.documents.settings().monthly)
    # A vote belongs to its texts, so the copies of a case with the same two answers need only one.
    drawn = store.votes.pairs(a, b)[:sample]
    pairs = list({(pair.input_key, pair.a_key, pair.b_key): pair for pair in drawn}.values())
    # Where the two were asked differently, the judge is shown the case's own input.
    asked = a.spec.model if a.spec.model.prompt == b.spec.model.prompt else judge
    prompter, votes = PromptBuilder(asked, a.dataset), []

    def items() -> Iterator[tuple[Pair, Case, str, str]]:
        for start in range(0, len(pairs), _CHUNK):
            chunk = pairs[start : start + _CHUNK]
            cases = store.datasets.at(a.dataset, [pair.a for pair in chunk])
            left = store.results.at(a.id, [pair.a for pair in chunk])
            right = store.results.at(b.id, [pair.b for pair in chunk])
            for pair, case in zip(chunk, cases, strict=True):
                yield (
                    pair,
                    case,
                    left[pair.a][0].answer.output or "",
                    right[pair.b][0].answer.output or "",
                )

    async def work(caller: Caller, item: tuple[Pair, Case, str, str]) -> None:
        pair, case, first, second = item
        choice, flipped, why = await judge_pair(
            caller, judge, case, prompter.task(case), first, second
        )
        flagged = addresses_judge(first) or addresses_judge(second)
        keys = (pair.input_key, pair.a_key, pair.b_key)
        votes.append(
            Vote(judge.label, choice, *keys, a.model, b.model, case.id, True, flipped, why, flagged)
        )

    def save(progress: Progress | None = None) -> None:
        if votes:
            store.votes.add(votes)
            votes.clear()
        if progress and on_progress:
            on_progress(progress)

    functions = {judge.label: function} if function else {}
    try:
        return run_batch(
            store, policy, items(), len(pairs), work, functions=functions, on_progress=save
        )
    finally:
        save()
