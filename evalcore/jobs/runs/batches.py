"""Some cases, with what each run of a job lacks of them. A batch can be sent to another process."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Result
from evalcore.records.runs import Run
from evalcore.store.case_rows import StoredCases

T = TypeVar("T")
ResultsByPosition = Mapping[int, Sequence[Result]]


class MissingResult(NamedTuple):
    """One repeat of one case, for which a run has no complete result.

    Attributes:
        earlier: What an earlier try of this run left.
        answer: The answer that is already there: in `earlier`, or in the run that this one scores
            again.
        judged: The result on another version of the dataset, if the judge's verdicts in it still
            hold.
    """

    run: Run
    case: Case
    repeat: int
    earlier: Result | None = None
    answer: Answer | None = None
    judged: Result | None = None


class Gaps(NamedTuple):
    """What one run lacks, and what there is to build on. Each is by the position of the case.

    Attributes:
        repeats: The repeats that have no complete result, wherever there are any.
        earlier: What an earlier try of this run left.
        source: The results of the run whose answers this one scores again.
        judged: The results on another version of the dataset whose judge's verdicts still hold.
    """

    repeats: Mapping[int, Sequence[int]]
    earlier: ResultsByPosition
    source: ResultsByPosition
    judged: ResultsByPosition

    def at(self, positions: Sequence[int]) -> "Gaps":
        """The same for only some of the positions."""
        stored = (_only(each, positions) for each in (self.earlier, self.source, self.judged))
        return Gaps(_only(self.repeats, positions), *stored)

    def missing(self, run: Run, case: Case) -> Iterator[MissingResult]:
        """Each result that the run lacks of one case."""
        earlier = _by_repeat(self.earlier, case)
        source = _by_repeat(self.source, case)
        judged = _by_repeat(self.judged, case)
        for repeat in self.repeats[case.position]:
            tried = earlier.get(repeat)
            answer = None
            if tried and tried.answer.output is not None:
                answer = tried.answer
            elif repeat in source:  # That run may have been resumed since this one last looked.
                answer = source[repeat].answer
            elif run.spec.outputs_from and run.spec.stop_early_seed and not tried:
                continue  # That run stopped early, before this case.
            yield MissingResult(run, case, repeat, tried, answer, judged.get(repeat))


def _only(by_position: Mapping[int, T], positions: Sequence[int]) -> dict[int, T]:
    if not by_position:
        return {}
    return {position: by_position[position] for position in positions if position in by_position}


def _by_repeat(results: ResultsByPosition, case: Case) -> dict[int, Result]:
    if case.position not in results:
        return {}
    return {result.repeat: result for result in results[case.position]}


@dataclass(frozen=True)
class Batch:
    """Some cases, and the gaps of each of the job's runs in their order."""

    cases: StoredCases
    gaps: Sequence[Gaps]

    @property
    def case_count(self) -> int:
        """How many cases it has."""
        return len(self.cases.rows)

    @property
    def result_count(self) -> int:
        """How many results are missing."""
        return sum(sum(map(len, gaps.repeats.values())) for gaps in self.gaps)

    def part(self, start: int, stop: int) -> "Batch":
        """The batch of a range of its cases."""
        cases = self.cases._replace(rows=self.cases.rows[start:stop])
        positions = cases.positions
        return Batch(cases, [gaps.at(positions) for gaps in self.gaps])

    def missing(self, runs: Sequence[Run]) -> Iterator[MissingResult]:
        """For each case in order, what all the runs lack of it."""
        for case in self.cases.cases():
            for run, gaps in zip(runs, self.gaps, strict=True):
                if case.position in gaps.repeats:
                    yield from gaps.missing(run, case)
