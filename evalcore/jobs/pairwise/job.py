"""The kind of job in which a judge votes on pairs of answers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.jobs.failure_watch import TRIAL_ITEMS, FailureWatch
from evalcore.jobs.kind import JobContext, JobKind, Task
from evalcore.jobs.pairwise.early_stop import EarlyStop
from evalcore.jobs.pairwise.pairs import JudgesQueue, PairToJudge, texts_of
from evalcore.jobs.pairwise.raters import JudgeNames, judge_fingerprint
from evalcore.records.jobs import PAIRWISE, Job
from evalcore.records.options import ProviderOptions
from evalcore.records.pairwise import PairwiseSpec
from evalcore.records.votes import PREFERENCE, Vote
from evalcore.reports.sentences.judges import certain_text, failing_judge_text, failures_text
from evalcore.safety.injection.detector import addresses_judge
from evalcore.scorers.judges.pairwise import PairwiseJudge


class PairwiseJob(JobKind[PairToJudge, Vote]):
    """An item is one pair of answers, which the judge sees in both orders."""

    name = PAIRWISE

    def __init__(self, job: Job, context: JobContext) -> None:
        super().__init__(job, context)
        spec = PairwiseSpec.model_validate(job.spec)
        self._a, self._b = (self.store.runs.get(run_id) for run_id in job.run_ids)
        (model,) = job.models
        self._rater = model.label
        self._judge = PairwiseJudge(model, spec.criteria, self._a.dataset)
        self._queue = JudgesQueue(Pairing(self.store, self._a, self._b), model, spec)
        self._early_stop = EarlyStop(self._queue) if self._queue.may_stop else None
        self.total = len(self._queue.distinct)
        self.already_done = self.total - len(self._queue.pending)
        new_places = [
            pair.place
            for pair in self._queue.pending
            if not pair.is_identical and pair.place not in self._queue.votes
        ]
        watched = new_places if len(new_places) > TRIAL_ITEMS else []
        self._failures = FailureWatch(watched, failing_judge_text)

    @classmethod
    def reopen(cls, job: Job, changes: ProviderOptions, context: JobContext) -> Job:
        """A judge that is resumed at another address keeps its name there."""
        names = JudgeNames(context.store)
        record = names.get(job.models[0].label)
        job = super().reopen(job, changes, context)
        (model,) = job.models
        if record and model.connection:
            names.keep(model.label, record.replace(fingerprint=judge_fingerprint(model)))
        return job

    def pending(self) -> Iterator[list[PairToJudge]]:
        return self._queue.read(self._queue.pending)

    async def do(self, item: PairToJudge, task: Task[Vote]) -> None:
        if self._early_stop is None:
            await self._vote_on(item, task)
            return
        try:
            if await self._early_stop.is_needed(item.pair):
                self._early_stop.add(await self._vote_on(item, task))
        except BaseException:
            self._early_stop.abandon()
            raise

    def save(self, outcomes: Sequence[Vote]) -> None:
        self.store.votes.add(outcomes)

    def is_settled(self) -> bool:
        return self._certain_after is not None

    def finish(self, job: Job) -> Job:
        if job.cut_short and not self.is_settled():
            return job
        self._mark_how_it_ended()
        counted = self._certain_after or len(self._queue.drawn)
        causes = [
            cause for place, cause in sorted(self._failures.causes.items()) if place < counted
        ]
        if causes:
            return job.replace(status="incomplete", reason=failures_text(causes))
        reason = ""
        if counted < len(self._queue.drawn):
            reason = certain_text(counted, len(self._queue.drawn))
        return job.replace(status="completed", reason=reason)

    @property
    def _certain_after(self) -> int | None:
        return self._early_stop.certain_after if self._early_stop else None

    async def _vote_on(self, item: PairToJudge, task: Task[Vote]) -> Vote:
        pair, answers = item.pair, (item.answer_a, item.answer_b)
        caller = task.caller(str(pair.a))
        preference = await self._judge.choose(caller, item.case, item.question, *answers)
        vote = Vote(
            rater=self._rater,
            choice=preference.choice,
            input_key=pair.input_key,
            a_key=pair.a_key,
            b_key=pair.b_key,
            a_context=pair.a_context,
            b_context=pair.b_context,
            model_a=self._a.model,
            model_b=self._b.model,
            case_id=item.case.id,
            by_judge=True,
            flipped=preference.flipped,
            note=preference.reason,
            flagged=any(addresses_judge(answer.output or "") for answer in answers),
            shown_first="a",
            reversed_note=preference.reversed_reason,
            could_stop_early=self._queue.may_stop,
        )
        task.keep(vote)
        if vote.choice not in PREFERENCE:
            self._failures.note_failure(pair.place, vote.note)
        elif not pair.is_identical:
            self._failures.note_success()
        return vote

    def _mark_how_it_ended(self) -> None:
        """Make the votes of earlier jobs say whether the judge could stop, which sets the interval.

        Once it has seen every pair that was asked for, an earlier stop no longer matters.
        """
        votes = pair_votes(self._queue.pairing).judges.get(self._rater, {})
        drawn = len(self._queue.drawn)
        if self.is_settled():
            # One such vote among those that count is enough.
            changed = [] if votes[0].could_stop_early else [votes[0]]
        elif self._queue.may_stop or (drawn in votes and votes[drawn].could_stop_early):
            return
        else:
            marked = [vote for at, vote in votes.items() if at < drawn and vote.could_stop_early]
            changed = list({texts_of(vote): vote for vote in marked}.values())
        if changed:
            self.save([replace(vote, could_stop_early=self._queue.may_stop) for vote in changed])
