"""Sentences about the votes on one case. The votes are turned so that "a" means run A."""

from evalcore.records.votes import Vote, failure_cause


def vote_text(vote: Vote, model_a: str, model_b: str) -> str:
    """Say who voted, and what they chose."""
    voter = _voter(vote)
    if vote.choice == "unreadable":
        if vote.source and not vote.note:
            return f"{voter} has no readable choice in the file."
        return f"{voter} failed, and gave no vote."
    if vote.flipped:
        return f"{voter} changed its mind with the order, which counts as a tie."
    if vote.choice == "tie":
        return f"{voter} called it a tie."
    if vote.choice == "both bad":
        return f"{voter} found both bad, which counts as a tie."
    return f"{voter} chose {model_a if vote.choice == 'a' else model_b}."


def vote_notes(vote: Vote, model_a: str, model_b: str) -> list[tuple[str, str]]:
    """Return a vote's reasons, note or cause of failure, each after a title.

    Their writer saw the answers under the letters of a random or reversed order. So the title says
    which model each letter stands for.
    """
    if vote.choice == "unreadable":
        cause = failure_cause(vote.note)
        return [("Cause", cause)] if cause else []
    noun = "Reason" if vote.by_judge else "Note"
    if vote.is_on_identical:
        titles = [noun, noun]
    elif not vote.shown_first:
        titles = [f"{noun}, in which “A” may be either model"] * 2
    else:
        first, second = (model_a, model_b) if vote.shown_first == "a" else (model_b, model_a)
        titles = [
            f"{noun}, in which “A” is {first} and “B” is {second}",
            f"{noun}, in which “A” is {second} and “B” is {first}",
        ]
    notes = zip(titles, (vote.note, vote.reversed_note), strict=True)
    return [(title, note) for title, note in notes if note]


def mark_text(vote: Vote, model: str) -> str:
    """Say how somebody marked one model's answer."""
    if vote.choice == "unreadable":
        return f"{_voter(vote)} gave the answer of {model} no readable mark."
    return f"{_voter(vote)} marked the answer of {model} as a {vote.choice}."


def _voter(vote: Vote) -> str:
    return f"The judge {vote.rater}" if vote.by_judge else vote.rater
