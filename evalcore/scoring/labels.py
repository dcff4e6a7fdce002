"""Scorers that read one of a few options from the output."""

import re
from dataclasses import replace

from pydantic import Field

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Score
from evalcore.scoring.base import (
    AnswerScorer,
    Attempt,
    Cases,
    ExpectedScorer,
    Scorer,
    plain,
    quoted,
)
from evalcore.scoring.words import holds

MAX_LABELS = 200
NO_LABEL = "(none)"
_ALONE = re.compile(r"\W*([A-Za-z])\W*")
_STATED = re.compile(
    r"(?:(?i:answer|choice|option)(?i: is| would be| should be|\W{0,3}:)|答案[是为：:])"
    r"[\s:*]{0,8}(?i:option |choice )?"
    r"(?:[(\[]([A-Za-z])[)\]]|([A-HJ])(?![\w'’])|([a-j]|I)(?=[.,)*]|\s*$))"
    r"|\\boxed\{(?:\\text\{)?([A-Z])\}"
)
_RULED_OUT = re.compile(
    r"(?i:\bnot|n't|\bneither|\bnor) (?i:option |choice )?\(?[A-J]\b\)?"
    r"|\(?\b[A-J]\)? (?i:is (?:incorrect|wrong|false|not)|isn't)\b"
)
_LEADING = re.compile(r"[\s*]*(?:\(([A-Za-z])\)|([A-J])(?:[.):*\n]| -| is\b))")
_MENTIONED = re.compile(
    r"(?<![\w'’])(?:([B-HJ])(?![\w'’])|(A|I)(?![\w'’])(?! (?!or |and |is )[a-z]))"
)


def chosen_letter(text: str) -> str | None:
    """The letter that a reply settles on; none if it names several and states no answer."""
    text = _RULED_OUT.sub("", text)
    stated = list(_STATED.finditer(text))
    if stated and re.match(
        r"\W{0,2}(?: or | and |, ?|/)\W?(?:[B-HJ]\b|A\b(?! [a-z]))", text[stated[-1].end() :]
    ):
        return None
    found = (
        stated[-1] if stated else _ALONE.fullmatch(text.strip()) if len(text.strip()) < 40 else None
    )
    mentioned = {"".join(groups) for groups in _MENTIONED.findall(text)}
    if not found and len(re.findall(r"(?m)^\W{0,3}[A-J][.)]", text)) < 2:
        found = _LEADING.match(text)
    if found:
        return "".join(filter(None, found.groups())).upper()
    return mentioned.pop() if len(mentioned) == 1 else None


class Choice(ExpectedScorer):
    """The letter that the output settles on (A, B, C…) is the expected one."""

    kind = "choice"
    title = "Multiple choice"

    def compare(self, text: str, expected: str) -> Score:
        wanted, given = chosen_letter(expected), chosen_letter(text)
        if wanted is None:
            return Score.unscored(f"The expected answer {quoted(expected)} is not a letter.")
        said = f"Chose {given}" if given else "Chose no single letter"
        score = Score.of(given == wanted, f"{said}; expected {wanted}.", given)
        return replace(score, labels=(wanted, given or NO_LABEL))


class Classification(AnswerScorer):
    """Names the expected label and no other. Gives precision, recall and a confusion matrix."""

    kind = "classification"
    title = "Classification"
    argument = "labels"
    labels: str = Field(
        "", title="Labels", description="Separated by commas. Empty uses the expected answers."
    )
    known: tuple[str, ...] = Field((), exclude=True)

    @property
    def needs_expected(self) -> bool:
        return True

    def prepared(self, dataset: Dataset, cases: Cases) -> Scorer:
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
        text, named = _label(attempt.text), []
        for label in self.known:  # Longest first, so that "not spam" does not also name "spam".
            if holds(text, label, whole_words=True, affirmed=True):
                named.append(label)
                text = text.replace(label, "\0")
        given = named[0] if len(named) == 1 else None
        said = f"Names {' and '.join(map(quoted, named[:5])) or 'no label'}"
        score = Score.of(given in accepted, f"{said}; expected {quoted(accepted[0])}.", given)
        return replace(
            score, labels=(given if given in accepted else accepted[0], given or NO_LABEL)
        )


def _label(text: str) -> str:
    """Spreadsheets and pandas may write the label 1 as 1.0."""
    return re.sub(r"(?<=\d)\.0+\b(?!\.\d)", "", plain(text)).removesuffix(".").replace("_", " ")
