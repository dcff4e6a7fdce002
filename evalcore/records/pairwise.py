"""How a pairwise judge is asked, and what is remembered of each one."""

from pydantic import PositiveInt

from evalcore.records.base import Record
from evalcore.records.rubrics import Rubric


class Judging(Record):
    """What a pairwise judge goes by, and how many pairs it sees.

    Attributes:
        criteria: The user's own words or a rubric. Without either, the judge prefers the answer
            that is right, and then the one that is more helpful and clear.
        sample: How many pairs to judge, from the start of their random order. None is all.
        stop_early: Whether to stop once the winner is certain.
    """

    criteria: str | Rubric | None = None
    sample: PositiveInt | None = None
    stop_early: bool = False


class PairwiseSpec(Judging):
    """What a pairwise job does. The job's `run_ids` are runs A and B.

    The label of the job's one model is the rater's name, under which the votes are stored.

    Attributes:
        last_earlier_vote: If the judge is to vote afresh, the number of the latest judge's vote
            when the job began. Otherwise it is None, and all its earlier votes stand.
    """

    last_earlier_vote: int | None = None


class JudgeRecord(Record):
    """The judge behind a rater's name.

    Attributes:
        fingerprint: A hash of the model and of the settings that change its verdicts.
        criteria: What it went by.
    """

    fingerprint: str
    criteria: str | Rubric | None = None

    def is_taught_from(self, earlier: "JudgeRecord") -> bool:
        """Whether this is an earlier judge's model, under a tuned form of that judge's criteria."""
        new, old = self.criteria, earlier.criteria
        if self.fingerprint != earlier.fingerprint or not isinstance(new, Rubric):
            return False
        if not new.tuned_on:
            return False
        if isinstance(old, Rubric):
            if new.name == old.name:
                return new.version > old.version
            return new.criteria == old.criteria and set(new.tuned_on) > set(old.tuned_on)
        # Teaching turns a judge's words into the description of a criterion.
        return old is None or old in [each.description.replace("\\{", "{") for each in new.criteria]
