"""Finding all that people have said of some runs' answers: in reviews, files and corrections."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations

from evalcore.analysis.file_votes import deciding_votes
from evalcore.analysis.labels.records import Basis, Label, Verdict
from evalcore.analysis.pair_votes import VotesByRater, pair_votes, voted_places
from evalcore.analysis.pairing import Pairing
from evalcore.analysis.rater_values import unbroken_start
from evalcore.datasets.dataset_votes import grades_are_scores
from evalcore.records.corrections import in_effect
from evalcore.records.errors import EvalcoreError
from evalcore.records.question_keys import question_of
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.records.votes import Choice, Vote
from evalcore.store import Store
from evalcore.store.votes import Pair

_VERDICTS: dict[Choice, Verdict] = {
    "pass": "pass",
    "fail": "fail",
    "a": "a",
    "b": "b",
    "tie": "tie",
    "both bad": "tie",
}


def gather_labels(store: Store, runs: Sequence[Run], basis: Basis) -> list[Label]:
    """Return people's labels on the first answers of some runs, in a fixed random order.

    Texts that several runs or cases share have one label. The start of the list is a random sample
    of its questions.
    """
    runs = [_without_peoples_scores(run) for run in runs if run.has_text]
    pairings = list(_pairings(store, combinations(runs, 2)))
    if basis == "choices":
        found = [label for pairing in pairings for label in _choices(pairing)]
    else:
        alone = list(_pairings(store, zip(runs, runs, strict=True)))
        in_order = {key for pairing in (*alone, *pairings) for key in _marked_in_order(pairing)}
        found = [label for pairing in alone for label in _marks(pairing, in_order)]
    by_key: dict[str, Label] = {}
    for label in sorted(found, key=lambda label: not label.can_test):
        by_key.setdefault(label.key, label)
    labels = _with_questions(store, runs, list(by_key.values()))
    return sorted(labels, key=lambda label: (label.question, label.key))


def _without_peoples_scores(run: Run) -> Run:
    """Where people's grades score a run they are no votes on it, but they are labels for a judge."""
    if not grades_are_scores(run.dataset):
        return run
    return run.replace(spec=run.spec.replace(scoring=run.spec.scoring.replace(file_scores=())))


def _pairings(store: Store, pairs_of_runs: Iterator[tuple[Run, Run]]) -> Iterator[Pairing]:
    for a, b in pairs_of_runs:
        with suppress(EvalcoreError):  # Two runs with no case in common have no votes either.
            yield Pairing(store, a, b)


def _choices(pairing: Pairing) -> Iterator[Label]:
    votes = pair_votes(pairing)
    in_order = set(unbroken_start(votes.differing_places, voted_places(votes.people)))
    for place, cast in _votes_by_place(votes.people).items():
        pair = votes.pairs[place]
        if pair.a_key != pair.b_key:
            key = digest(pair.input_key, *sorted((pair.a_key, pair.b_key)))
            yield _label(key, (pairing.a, pairing.b), pair, cast, is_in_order=place in in_order)


def _marked_in_order(pairing: Pairing) -> Iterator[str]:
    """Yield the key of each answer that was marked when the random order of review came to it."""
    votes = pair_votes(pairing)
    for side, by_rater in enumerate(votes.marks):
        for place in unbroken_start(range(len(votes.pairs)), voted_places(by_rater)):
            pair = votes.pairs[place]
            yield digest(pair.input_key, "".join(pair.sides[side]))


def _marks(pairing: Pairing, in_order: set[str]) -> Iterator[Label]:
    """Yield the labels of one run, which is paired with itself. A mark outranks a correction."""
    run, votes = pairing.a, pair_votes(pairing)
    marks = _votes_by_place(votes.marks[0])
    corrected = {}
    if run.totals.corrected:
        corrected = pairing.store.results.at(run, pairing.store.corrections.positions(run))
    for pair in pairing.pairs if marks or corrected else []:
        key = digest(pair.input_key, "".join(pair.sides[0]))
        results = corrected.get(pair.a)
        correction = _correction_label(key, run, pair, results[0]) if results else None
        if pair.place in marks:
            label = _label(key, (run,), pair, marks[pair.place], is_in_order=key in in_order)
            if correction and correction.verdict == label.verdict:
                notes = label.notes + correction.notes
                label = replace(label, notes=notes, shown_first=("",) * len(notes))
            yield label
        elif correction:
            yield correction


def _correction_label(key: str, run: Run, pair: Pair, result: Result) -> Label | None:
    """Return the pass or fail that follows from a person's corrections of an answer's scores."""
    corrections = [correction for correction, _ in in_effect(result)]
    if not corrections or result.status not in ("passed", "failed"):
        return None
    notes = tuple(correction.reason for correction in corrections if correction.reason.strip())
    return Label(
        key=key,
        run_ids=(run.id,),
        positions=(pair.a,),
        question="",
        votes=("pass" if result.status == "passed" else "fail",),
        notes=notes,
        shown_first=("",) * len(notes),
        source="correction",
        can_test=False,
    )


def _votes_by_place(by_rater: VotesByRater) -> Mapping[int, list[Vote]]:
    readable = defaultdict(list)
    for votes in by_rater.values():
        for place, vote in votes.items():
            if vote.choice in _VERDICTS:
                readable[place].append(vote)
    return readable


def _label(
    key: str, runs: Sequence[Run], pair: Pair, cast: list[Vote], *, is_in_order: bool
) -> Label:
    in_file = deciding_votes([vote for vote in cast if vote.source])
    reviews = [vote for vote in cast if not vote.source]
    # A review that was made out of turn must not change a label that a file gives.
    counted = in_file + reviews if is_in_order or not in_file else in_file
    # The graders of one row share its column of notes.
    with_notes = list({vote.note: vote for vote in cast if vote.note.strip()}.values())
    return Label(
        key=key,
        run_ids=tuple(run.id for run in runs),
        positions=(pair.a, pair.b)[: len(runs)],
        question="",
        votes=tuple(_VERDICTS[vote.choice] for vote in counted),
        notes=tuple(vote.note for vote in with_notes),
        shown_first=tuple(vote.shown_first for vote in with_notes),
        source="file" if in_file else "review",
        can_test=is_in_order or bool(in_file),
    )


def _with_questions(store: Store, runs: Sequence[Run], labels: list[Label]) -> Iterator[Label]:
    for run in runs:
        own = defaultdict(list)
        for label in labels:
            if label.run_ids[0] == run.id:
                own[label.positions[0]].append(label)
        if not own:
            continue
        for case in store.datasets.cases(run.dataset, outputs=False):
            for label in own.get(case.position, ()):
                yield replace(label, question=question_of(case))
