"""The rules that read which of a few options or labels the output chooses."""

import re
from dataclasses import replace

from pydantic import Field

from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import NO_LABEL, Score
from evalcore.records.text import quoted
from evalcore.scorers.answers.candidates import rank
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.letters import chosen_letters
from evalcore.scorers.answers.options import grade_options
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.parsing.normalization import plain
from evalcore.scorers.parsing.words import is_denied, whole_words
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.base import AnswerScorer, Attempt, ExpectedScorer, RuleScorer

_MAX_LABELS = 200
_CONTEXT_CHARS = 80
_CLAUSE_END = re.compile(r"[,;(](?! ?(?:or|and)\b)| - | because\b")
_ZERO_DECIMALS = re.compile(r"(?<=\d)\.0+\b(?!\.\d)")
_NO_AS_DETERMINER = re.compile(r" (?!or\b|and\b)\w")


class Choice(ExpectedScorer):
    """The letter that the output settles on (A, B, C…) is the expected one."""

    kind = "choice"
    title = "Multiple choice"
    version = 2
    aliases = ("multiple_choice",)

    def grade(self, attempt: Attempt) -> Score:
        case = attempt.case
        if case.right_letters and case.parts.expected_as != "letter":
            return grade_options(attempt.output(), attempt.answer, case)
        scores = [self.compare(attempt, letters) for letters in case.right_letters or case.answers]
        return max(scores, key=rank)

    def compare(self, attempt: Attempt, expected: str) -> Score:
        wanted = _letters(Output(expected), attempt.case)
        given = _letters(attempt.output(), attempt.case)
        if wanted is None:
            return Score.unscored(f"The expected answer {quoted(expected)} is not a letter.")
        finding = f"Chose {given}" if given else "Chose no single letter"
        score = Score.of(given == wanted, f"{finding}; expected {wanted}.", given)
        return replace(score, labels=(wanted, given or NO_LABEL))


def _letters(output: Output, case: Case) -> str | None:
    """The chosen letters, as in "A, C". None if there are none, or they are only alternatives."""
    choice = chosen_letters(output, case)
    if choice is None or choice.hedged:
        return None
    return ", ".join(choice.letters)


class Classification(AnswerScorer):
    """Names the expected label and no other. Gives precision, recall and a confusion matrix."""

    kind = "classification"
    title = "Classification"
    version = 2
    argument = "labels"
    labels: str = Field(
        "", title="Labels", description="Separated by commas. Empty uses the expected answers."
    )
    known: tuple[str, ...] = Field((), exclude=True)
    """Every label, longest first. `prepared` sets it."""

    @property
    def needs_expected(self) -> bool:
        return True

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        super().prepared(dataset, cases)
        labels = {_label(label) for label in self.labels.split(",")} - {""}
        for case in cases():
            labels.update(map(_label, case.answers))
            if len(labels) > _MAX_LABELS:
                raise EvalcoreError(
                    f"{dataset.name} has more than {_MAX_LABELS} different expected answers, too "
                    "many to be labels. Use the exact scorer."
                )
        longest_first = sorted(labels, key=lambda label: (-len(label), label))
        return self.replace(known=tuple(longest_first))

    def grade(self, attempt: Attempt) -> Score:
        accepted = [_label(answer) for answer in attempt.case.answers]
        named = self._labels_given(attempt.output())
        if not named and attempt.case.right_letters:
            return grade_options(attempt.output(), attempt.answer, attempt.case)
        given = named[0] if len(named) == 1 else None
        names = " and ".join(quoted(label) for label in named[:5]) or "no label"
        reason = f"Names {names}; expected {quoted(accepted[0])}."
        score = Score.of(given in accepted, reason, given)
        expected = given if given in accepted else accepted[0]
        return replace(score, labels=(expected, given or NO_LABEL))

    def _labels_given(self, output: Output) -> list[str]:
        """The labels in the stated answer, the label that opens the output, or all that it names."""
        for statement in output.statements:
            named = self._opening_labels(statement) or self._labels_named_in(statement.text)
            if named or statement.declines:
                return named
        opening = self._opening_labels(output.sentences[0]) if output.sentences else []
        return opening or self._labels_named_in(output.text)

    def _opening_labels(self, passage: Passage) -> list[str]:
        """The label that is the whole first clause, and the second clause if that is one too."""
        clauses = [_label(clause) for clause in _CLAUSE_END.split(passage.text, maxsplit=2)[:2]]
        if clauses[0] not in self.known:
            return []
        return [clause for clause in clauses if clause in self.known]

    def _labels_named_in(self, text: str) -> list[str]:
        text = _label(text)
        named = []
        # Longer labels are found and blanked first, so that "not spam" does not also name "spam".
        for label in self.known:
            if label in text and _is_affirmed(label, text):
                named.append(label)
                text = text.replace(label, "\0")
        return named


def _is_affirmed(label: str, text: str) -> bool:
    """Whether a text names a label, other than as in "not spam" or "I have no idea"."""
    for match in whole_words(label).finditer(text):
        before = text[max(0, match.start() - _CONTEXT_CHARS) : match.start()]
        after = text[match.end() : match.end() + _CONTEXT_CHARS]
        is_determiner = label == "no" and _NO_AS_DETERMINER.match(after)
        if not is_denied(before, after) and not is_determiner:
            return True
    return False


def _label(text: str) -> str:
    """The form in which labels are compared. A spreadsheet may have written the label 1 as 1.0."""
    return _ZERO_DECIMALS.sub("", plain(text)).removesuffix(".").replace("_", " ")
