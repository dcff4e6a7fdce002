"""What is stored when a model looks for themes in the answers of one run or two."""

from typing import Self

from pydantic import AwareDatetime, NonNegativeInt, model_validator

from evalcore.records.base import Record

MAX_THEMES = 8
MAX_THEME_CHARS = 120

Positions = tuple[NonNegativeInt, ...]
"""The position of one case in the dataset of each run of a search."""


class AnswerLabels(Record):
    """What the model said of one answer.

    Attributes:
        position: The case's position in the dataset of the answer's run.
        answer_key: A hash of the answer, so that the labels are never taken for another text's.
        themes: The index of each theme that the answer shows, with a piece of the answer that
            shows it. The piece is empty if the model quoted none.
    """

    position: NonNegativeInt
    answer_key: str
    themes: dict[int, str]


CaseLabels = tuple[AnswerLabels, ...]
"""The labels of one case's answers, one for each run of a search."""


class ThemeSearch(Record):
    """One attempt by a model to find the reasons why two runs differ, or one run's kinds of failure.

    Only labels are stored. Which themes are confirmed is worked out whenever they are read.

    Attributes:
        uid: The uid of the job that makes it.
        run_ids: The run, or the two runs in the order in which the model first saw their answers.
        model: The name of the model that was asked.
        fingerprint: A hash of that model's settings and of the cases, by which a repeated request
            is recognised.
        cluster_by: The column whose related cases were kept in the same half, if any.
        searched: The cases from which the themes are proposed.
        held_out: The other cases, which are labelled.
        themes: What the model proposed. It is None until the model has done so.
        unusable: How many more proposals were left out as repeated, too many, or naming a model.
        labels: The labels of the held-out cases so far. A case on which the model failed has none.
        ended_at: When the model had been asked about every held-out case. Until then nothing is
            confirmed, so that stopping at a lucky moment gains nothing.
    """

    uid: str
    run_ids: tuple[str, ...]
    model: str
    fingerprint: str
    cluster_by: str | None = None
    searched: tuple[Positions, ...]
    held_out: tuple[Positions, ...]
    themes: tuple[str, ...] | None = None
    unusable: NonNegativeInt = 0
    labels: tuple[CaseLabels, ...] = ()
    ended_at: AwareDatetime | None = None

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        """A search can come in a report, which anybody may have edited."""
        themes = self.themes or ()
        if len(themes) > MAX_THEMES or any(len(theme) > MAX_THEME_CHARS for theme in themes):
            raise ValueError("it has too many themes, or one that is too long")
        if len(set(themes)) < len(themes):
            raise ValueError("it has a theme twice")
        if len(set(self.run_ids)) != len(self.run_ids) or len(self.run_ids) not in (1, 2):
            raise ValueError("it must be of one run or of two")
        if any(len(case) != len(self.run_ids) for case in (*self.held_out, *self.labels)):
            raise ValueError("each case needs an entry for each run")
        labelled = [positions_of(case) for case in self.labels]
        if len(set(labelled)) < len(labelled) or not set(labelled) <= set(self.held_out):
            raise ValueError("only held-out cases can have labels, and each only once")
        return self

    @property
    def is_of_pairs(self) -> bool:
        """Whether it compares two runs. Otherwise it is about the failures of one."""
        return len(self.run_ids) == 2

    @property
    def unlabelled(self) -> list[Positions]:
        """The held-out cases that have no labels yet."""
        labelled = {positions_of(case) for case in self.labels}
        return [positions for positions in self.held_out if positions not in labelled]


def positions_of(case: CaseLabels) -> Positions:
    """Return the positions of a labelled case."""
    return tuple(answer.position for answer in case)
