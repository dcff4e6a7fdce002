"""Scorers that read one of a few options from the output."""

import re
from dataclasses import replace

from pydantic import Field

from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import NO_LABEL, Score
from evalcore.records.text import quoted
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.letters import chosen_letters
from evalcore.scorers.answers.passages import Passage
from evalcore.scorers.normalization import plain
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.base import AnswerScorer, Attempt, ExpectedScorer, RuleScorer
from evalcore.scorers.words import is_denied, whole_words

MAX_LABELS = 200
_CLAUSE_END = re.compile(r"[,;(](?! ?(?:or|and)\b)| - | because\b")
_NO_AS_DETERMINER = re.compile(r" (?!or\b|and\b)\w")


class Choice(ExpectedScorer):
    """The letter that the output settles on (A, B, C…) is the expected one."""

    kind = "choice"
    title = "Multiple choice"
    version = 2

    def compare(self, attempt: Attempt, expected: str) -> Score:
        wanted = _letters(Output(expected), attempt.case)
        given = _letters(attempt.output(), attempt.case)
        if wanted is None:
            return Score.unscored(f"The expected answer {quoted(expected)} is not a letter.")
        said = f"Chose {given}" if given else "Chose no single letter"
        score = Score.of(given == wanted, f"{said}; expected {wanted}.", given)
        return replace(score, labels=(wanted, given or NO_LABEL))


def _letters(output: Output, case: Case) -> str | None:
    choice = chosen_letters(output, case)
    return None if choice is None or choice.hedged else ", ".join(choice.letters)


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

    @property
    def needs_expected(self) -> bool:
        return True

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        super().prepared(dataset, cases)
        labels = {_label(label) for label in self.labels.split(",")} - {""}
        for case in cases():
            labels.update(map(_label, case.answers))
            if len(labels) > MAX_LABELS:
                raise EvalcoreError(
                    f"{dataset.name} has more than {MAX_LABELS} different expected answers, too "
                    "many to be labels. Use the exact scorer."
                )
        return self.replace(known=tuple(sorted(labels, key=lambda label: (-len(label), label))))

    def grade(self, attempt: Attempt) -> Score:
        accepted = [_label(answer) for answer in attempt.case.answers]
        named = self._given(attempt.output())
        given = named[0] if len(named) == 1 else None
        said = f"Names {' and '.join(map(quoted, named[:5])) or 'no label'}"
        score = Score.of(given in accepted, f"{said}; expected {quoted(accepted[0])}.", given)
        return replace(
            score, labels=(given if given in accepted else accepted[0], given or NO_LABEL)
        )

    def _given(self, output: Output) -> list[str]:
        """The labels in the stated answer, the label that opens the output, or all that it names."""
        for statement in output.statements:
            if named := self._opening_label(statement) or self._named_in(statement.text):
                return named
            if statement.declines:
                return []
        opening = self._opening_label(output.sentences[0]) if output.sentences else []
        return opening or self._named_in(output.text)

    def _opening_label(self, passage: Passage) -> list[str]:
        """The label that is the whole first clause, unless a list of labels follows."""
        clauses = [_label(clause) for clause in _CLAUSE_END.split(passage.text, maxsplit=2)[:2]]
        labels = [clause for clause in clauses if clause in self.known]
        return labels if clauses[0] in self.known else []

    def _named_in(self, text: str) -> list[str]:
        text, named = _label(text), []
        for label in self.known:  # Longest first, so that "not spam" does not also name "spam".
            if label in text and _is_affirmed(label, text):
                named.append(label)
                text = text.replace(label, "\0")
        return named


def _is_affirmed(label: str, text: str) -> bool:
    """Whether a text names a label, other than as in "not spam" or "I have no idea"."""
    for found in whole_words(label).finditer(text):
        before, after = text[max(0, found.start() - 80) : found.start()], text[found.end() :][:80]
        is_determiner = label == "no" and _NO_AS_DETERMINER.match(after)
        if not is_denied(before, after) and not is_determiner:
            return True
    return False


def _label(text: str) -> str:
    """Spreadsheets and pandas may write the label 1 as 1.0."""
    return re.sub(r"(?<=\d)\.0+\b(?!\.\d)", "", plain(text)).removesuffix(".").replace("_", " ")
