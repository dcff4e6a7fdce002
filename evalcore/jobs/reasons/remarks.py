"""What judges, scorers and people have said about the cases from which themes are proposed."""

from collections.abc import Sequence

from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.pairing import Pairing
from evalcore.jobs.reasons.examples import Example
from evalcore.records.results import Score
from evalcore.records.runs import Run
from evalcore.records.themes import Positions
from evalcore.records.votes import Vote
from evalcore.store import Store

_CHOICES = {
    "a": "preferred answer A",
    "b": "preferred answer B",
    "tie": "saw a tie",
    "both bad": "found both bad",
}
_LETTERS = {
    "a": "",
    "b": " (they saw the answers in the other order, so their A is answer B)",
    "": " (their letters may not be those used here)",
}


class Remarks:
    """The remarks on the cases of one run, or of two in the order in which the model sees them."""

    def __init__(self, store: Store, runs: Sequence[Run], pairing: Pairing | None = None) -> None:
        """`pairing` is that of two runs, if it is at hand."""
        self._runs = runs
        self._by_people: dict[int, list[str]] = {}
        self._by_judges: dict[int, list[str]] = {}
        self._add_notes(store)
        self._add_votes(pairing or Pairing(store, runs[0], runs[-1]))

    def most_remarked_on(self, cases: Sequence[Positions], size: int) -> list[Positions]:
        """Choose some cases: first those with a person's remark, and then those with a judge's.

        At least a third are chosen whatever their remarks, so that they show what is usual.
        """
        usual, others = cases[: size // 3], cases[size // 3 :]
        others = sorted(
            others, key=lambda at: (at[0] not in self._by_people, at[0] not in self._by_judges)
        )
        return [*usual, *others][:size]

    def on(self, example: Example) -> list[str]:
        """Return the remarks on one case, people's first."""
        position = example.positions[0]
        by_people = list(self._by_people.get(position, ()))
        by_others = list(self._by_judges.get(position, ()))
        for side, result in enumerate(example.results):
            for score in result.scores.values():
                if remark := self._score_remark(score, side):
                    (by_people if score.source == "person" else by_others).append(remark)
        return list(dict.fromkeys([*by_people, *by_others]))

    def _answer(self, side: int) -> str:
        return "the answer" if len(self._runs) == 1 else f"answer {'AB'[side]}"

    def _score_remark(self, score: Score, side: int) -> str | None:
        criteria = sorted(score.criteria, key=lambda criterion: criterion.score)
        reason = " ".join([score.reason, *(criterion.reasoning for criterion in criteria)]).strip()
        if score.passed is None or not reason:
            return None
        who = {"person": "A person", "judge": "A judge"}.get(score.source, "A scorer")
        verdict = "passed" if score.passed else "failed"
        return f"{who} {verdict} {self._answer(side)}: {reason}"

    def _add_notes(self, store: Store) -> None:
        subjects: dict[str | None, str] = {None: "the case"}
        subjects |= {run.id: self._answer(side) for side, run in enumerate(self._runs)}
        for note in store.tags.find(self._runs, kind="note"):
            if not note.repeat and note.run_id in subjects:
                remark = f"A person noted on {subjects[note.run_id]}: {note.text}"
                self._by_people.setdefault(note.position, []).append(remark)

    def _add_votes(self, pairing: Pairing) -> None:
        votes = pair_votes(pairing)
        for side in range(len(self._runs)):
            for by_place in votes.marks[side].values():
                for place, mark in by_place.items():
                    verdict = f"marked {self._answer(side)} as a {mark.choice}"
                    self._add(votes.pairs[place].a, mark, verdict, mark.note)
        if len(self._runs) == 1:
            return
        for by_place in (*votes.people.values(), *votes.judges.values()):
            for place, vote in by_place.items():
                if vote.choice not in _CHOICES:
                    continue
                note, letters = vote.note, _LETTERS[vote.shown_first]
                if vote.shown_first == "b" and vote.reversed_note:
                    note, letters = vote.reversed_note, ""
                self._add(votes.pairs[place].a, vote, _CHOICES[vote.choice] + letters, note)

    def _add(self, position: int, vote: Vote, verdict: str, note: str) -> None:
        if not note.strip() or vote.choice == "unreadable":
            return
        if vote.by_judge:
            self._by_judges.setdefault(position, []).append(f"A judge {verdict}: {note}")
        else:
            self._by_people.setdefault(position, []).append(f"A person {verdict}: {note}")
