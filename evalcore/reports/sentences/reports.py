"""Sentences about reports themselves."""

from evalcore.records.text import count


def import_text(runs: int, votes: int, new_votes: int) -> str:
    """Say what an import brought. `new_votes` is the number of the votes that were not here yet."""
    if not votes:
        return f"Imported {count(runs, 'run')}."
    if not new_votes:
        return f"Imported {count(runs, 'run')}. The report has {count(votes, 'vote')}, and none is new."
    text = f"Imported {count(runs, 'run')} and {count(new_votes, 'vote')}."
    if new_votes < votes:
        text += f" For the other {votes - new_votes:,}, the same or a later vote was already here."
    return text
