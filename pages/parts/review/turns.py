"""Which task a reviewer has on screen, and what a press of a button does to it."""

import secrets
from dataclasses import dataclass, field

import streamlit as st

from evalcore.analysis.review_tasks import ReviewQueue, ReviewTask
from evalcore.records.errors import EvalcoreError
from evalcore.records.votes import Choice, Vote, person_key
from evalcore.workspace.review_sessions import ReviewSession
from evalcore.workspace.reviews import ReviewKind
from pages.common import drafts


def _new_turn() -> str:
    return secrets.token_hex(6)


@dataclass
class Turns:
    """One visitor's place in one review.

    Attributes:
        name: The name of the draft that holds the votes which were taken back.
        turn: A token that changes with each task. The controls carry it, so that a late press
            cannot land on the next task.
        on_screen: The blank vote of the task that is shown. It stays there until it is voted on,
            whatever other reviewers do meanwhile.
        last_action: What the last press did, in words.
        error: Why the last press failed, if it did.
    """

    name: str
    turn: str = field(default_factory=_new_turn)
    on_screen: Vote | None = None
    last_action: str = ""
    error: EvalcoreError | None = None

    @classmethod
    def of(cls, session: ReviewSession, kind: ReviewKind) -> "Turns":
        """Return the visitor's place in a review."""
        runs = sorted(run.uid for run in session.runs)
        name = f"review {kind} {runs} {person_key(session.rater)}"
        turns: Turns = st.session_state.setdefault(name, cls(name))
        return turns

    def queue(self, session: ReviewSession) -> ReviewQueue:
        """Return the queue, with the task to show. One that was taken back comes first."""
        taken_back = self._taken_back()
        queue = session.queue(self.on_screen or (taken_back[-1] if taken_back else None))
        blank = queue.task.blank if queue.task else None
        if self.on_screen and not (blank and _same_texts(blank, self.on_screen)):
            self.turn = _new_turn()
        self.on_screen = blank
        drafts.keep(self.name, taken_back)
        return queue

    def kept_note(self, task: ReviewTask) -> str:
        """Return the note of the vote on a task that was taken back, if there is one."""
        return next((vote.note for vote in self._taken_back() if _same_texts(vote, task.blank)), "")

    def cast(self, session: ReviewSession, turn: str, task: ReviewTask, choice: Choice) -> None:
        """Store a vote on the task that was on screen when the button was drawn."""
        vote = task.vote(choice, st.session_state.get(note_key(turn), ""))
        if not self._end(turn):
            return
        others = [each for each in self._taken_back() if not _same_texts(each, vote)]
        try:
            session.cast(vote)
        except EvalcoreError as error:
            self.error = error
            others.append(vote)
        else:
            self.last_action = f"Saved case {vote.case_id}."
        drafts.keep(self.name, others)

    def undo(self, session: ReviewSession, turn: str) -> None:
        """Take back the reviewer's last vote, and keep its note."""
        if not self._end(turn):
            return
        try:
            vote = session.undo()
        except EvalcoreError as error:
            self.error = error
            return
        if vote is None:
            self.last_action = "You have no vote on these runs to take back."
            return
        self.last_action = f"Took back your vote on case {vote.case_id}."
        drafts.keep(self.name, [*self._taken_back(), vote])

    def _end(self, turn: str) -> bool:
        """End a turn, and return False if it had already ended."""
        if turn != self.turn:
            self.last_action = "Your last press came before this case, so it did not count."
            return False
        self.turn = _new_turn()
        self.on_screen = self.error = None
        self.last_action = ""
        return True

    def _taken_back(self) -> list[Vote]:
        return list(drafts.get(self.name) or ())


def note_key(turn: str) -> str:
    """Return the session key of the note that is typed in a turn."""
    return f"note {turn}"


def _same_texts(one: Vote, other: Vote) -> bool:
    return one.input_key == other.input_key and set(one.sides) == set(other.sides)
