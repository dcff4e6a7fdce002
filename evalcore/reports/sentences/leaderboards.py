"""A leaderboard's verdict and notes."""

from collections.abc import Sequence

from evalcore.analysis.contenders import Absence, AbsenceReason
from evalcore.analysis.leaderboard_records import HeadToHead, Leaderboard
from evalcore.records.text import count, listing
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import (
    cases_text,
    left_out_text,
    overlap_text,
    rescored_note,
)
from evalcore.reports.sentences.corrections import (
    leader_dependence_text,
    leaderboard_corrections_text,
)
from evalcore.reports.sentences.retrieval import retrieval_warnings
from evalcore.reports.sentences.samples import extended_note, sample_text, with_sample
from evalcore.reports.sentences.tuned_cases import leaderboard_tuning_notes, leaderboard_tuning_text

_WHY_ABSENT: dict[AbsenceReason, str] = {
    "not chosen": "Not among the chosen runs",
    "scored differently": "Not ranked until scored again in the same way as the others",
    "unfinished": "Not ranked, because of an unfinished run, errors or unscored results",
    "could stop early": "Not ranked, because a run that could stop early covers only some cases",
    "sample": "Not ranked, because a run on a sample would shrink the cases for all",
    "no scores": "Not ranked, for lack of scores",
    "no answers": "Not ranked, for lack of a finished run with answers",
}


def describe_leaderboard(board: Leaderboard) -> Leaderboard:
    """Return the leaderboard with its verdict, its notes and what each standing leaves out."""
    standings = tuple(
        standing.replace(left_out=left_out_text(standing.counts)) for standing in board.standings
    )
    board = board.replace(standings=standings)
    notes = [
        f"No ratings by {rater}: some models never meet in their votes." for rater in board.unrated
    ]
    notes += [rescored_note(standing.run_id) for standing in standings if standing.rescored]
    notes += retrieval_warnings(standings)
    if board.corrected:
        notes.insert(0, leaderboard_corrections_text(board))
    if board.rater:
        verdict = _votes_verdict(board)
        if board.sample:
            verdict += f" Some or all of this rests on {sample_text(board.sample)}."
        return board.replace(verdict=verdict, notes=tuple(_votes_notes(board)))
    notes += leaderboard_tuning_notes(board)
    if board.sample and board.sample.extensions:
        notes.append(extended_note(board.sample))
    return board.replace(verdict=with_sample(_verdict(board), board.sample), notes=tuple(notes))


def verdict_with_absences(board: Leaderboard, absent: Sequence[Absence]) -> str:
    """Return the verdict, saying first if it is about only some of the dataset's models."""
    if not absent:
        return board.verdict
    return f"Leaving out {count(len(absent), 'model')} named below: {board.verdict}"


def absence_notes(absent: Sequence[Absence]) -> list[str]:
    """Name the models that are not ranked, in a sentence for each reason."""
    notes = []
    for reason, words in _WHY_ABSENT.items():
        if models := [absence.model for absence in absent if absence.reason == reason]:
            notes.append(f"{words}: {', '.join(models)}.")
    return notes


def _verdict(board: Leaderboard) -> str:
    """Say who leads, if anyone clearly does, and what the ranking leaves out."""
    top = board.standings[0]
    cases = cases_text(board.cases, board.distinct_questions)
    write = Notation(board.scale)
    basis = f"on {write.title(board.metric)} over {cases}"
    if top.ranks == (1, 1):
        value = write.value(top.value) + write.basis
        sentences = [f"{top.model} is clearly the best {basis}, with {value}."]
    else:
        leaders = ", ".join(
            standing.model for standing in board.standings if standing.ranks[0] == 1
        )
        sentences = [f"No model is clearly the best {basis}: first place is open to {leaders}."]
    if refuted := _leads([each for each in board.head_to_head if each.refuted]):
        sentences.append(f"People's reviews contradict the lead of {refuted}.")
    if fragile := _leads([each for each in board.head_to_head if each.rests_on_missing]):
        sentences.append(f"The lead of {fragile} is gone if missing scores count as failures.")
    if tuning := leaderboard_tuning_text(board):
        sentences.append(tuning)
    if dependence := leader_dependence_text(board):
        sentences.append(dependence)
    sentences += _left_out_sentences(board)
    if board.overlap_scorers:
        sentences.append(f"Note that {overlap_text(board.overlap_scorers)}.")
    return " ".join(sentences)


def _leads(matchups: Sequence[HeadToHead]) -> str:
    return ", and of ".join(
        f"{each.b} over {each.a}" if each.difference > 0 else f"{each.a} over {each.b}"
        for each in matchups
    )


def _left_out_sentences(board: Leaderboard) -> list[str]:
    """Say once for each model what is left out of it.

    A model's errors and unscored results are usually why it lacks cases. They are then given as
    that reason, because a sentence of their own would read as a second loss.
    """
    left_out = {standing.model: standing.left_out for standing in board.standings}
    sentences = []
    if board.left_out:
        lacking = [
            f"{model} ({left_out[model]})" if left_out[model] else model for model in board.lacking
        ]
        cases = count(board.left_out, "case")
        sentences.append(f"That leaves out {cases} with no score from {' or '.join(lacking)}.")
    for model, results in left_out.items():
        if results and model not in board.lacking:
            sentences.append(f"It leaves out {results} of {model}.")
    return sentences


def _votes_verdict(board: Leaderboard) -> str:
    """Say which model a rater's votes rank first, and whether that is clear."""
    best = board.ratings[0]
    subject = "People's choices"
    if board.rater_kind != "people":
        subject = f"The choices of the {board.rater_kind} {board.rater}"
    models = count(len(board.ratings), "model")
    if board.unranked:
        models = f"the other {models}"
    low, high = best.ci
    rating = f"a rating of {best.rating:.0f} (95% interval {low:.0f} to {high:.0f})"
    pairs = f"over {count(board.cases, 'pair')} of answers"
    sentences = []
    if board.unranked:
        sentences.append(
            "No model can be called the best yet, because no votes link "
            f"{listing(board.unranked)} with the others."
        )
    if best.ranks == (1, 1):
        sentences.append(f"{subject} rank {best.model} first of {models}, with {rating} {pairs}.")
    else:
        rivals = [other.model for other in board.ratings[1:] if other.ranks[0] == 1]
        doubt = "that is not certain"
        if rivals:
            doubt = f"{' or '.join(rivals)} could be first as well"
        sentences.append(
            f"{subject} show no clear leader among {models}: {best.model} is ahead with {rating} "
            f"{pairs}, but {doubt}."
        )
    if tuning := leaderboard_tuning_text(board):
        sentences.append(tuning)
    if board.left_out:
        sentences.append(f"That leaves out {count(board.left_out, 'pair')} without a usable vote.")
    for standing in board.standings:
        if standing.left_out:
            sentences.append(f"It leaves out {standing.left_out} of {standing.model}.")
    return " ".join(sentences)


def _votes_notes(board: Leaderboard) -> list[str]:
    if not board.assisting_judges:
        return []
    return [
        f"The ranking is people's. The votes of the judge {listing(board.assisting_judges)} only "
        "sharpen the head-to-head win rates, and any bias of the judge cancels out."
    ]
