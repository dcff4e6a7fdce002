"""The parts from which a report's text is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from evalcore.records.claims import Claim
from evalcore.records.datasets import Dataset
from evalcore.records.version import __version__
from evalcore.reports.tables import TextTable


@dataclass
class Section:
    """One step of a report's story.

    Attributes:
        title: Its heading. It is empty in a part that needs none.
        lines: Its sentences.
        tables: Its figures.
        charts: What it is about, if the HTML report has charts for that.
    """

    title: str = ""
    lines: list[str] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)
    charts: Literal["scores", "preference", ""] = ""


class VoteLines(NamedTuple):
    """One rater's vote on a case in words, with each reason or note after its title."""

    vote: str
    notes: list[tuple[str, str]]


class CaseTable(NamedTuple):
    """Example cases, with a list of the votes on each row. A row begins with the case's id."""

    table: TextTable
    votes: list[list[VoteLines]]


class UnsupportedAnswer(NamedTuple):
    """An answer with its unsupported claims. Each of its `pieces` says whether it makes one."""

    case_id: str
    question: str
    pieces: Sequence[tuple[str, bool]]
    claims: list[Claim]
    context: str


class UnsupportedAnswers(NamedTuple):
    """Those answers of one run, under a title."""

    title: str
    answers: list[UnsupportedAnswer]


@dataclass(kw_only=True)
class Outline:
    """The text of a report: the verdict, the lines that qualify it, the sections, and cases."""

    title: str
    verdict: str
    lines: list[str]
    sections: list[Section]
    cases: list[CaseTable]
    where_and_why: list[str] = field(default_factory=list)
    """The two sentences that follow the verdict, in a report that explains it."""
    byline: str = ""
    """What the report rests on, and its date."""


def byline(datasets: Sequence[Dataset], moment: datetime) -> str:
    """Write the line under a title: the datasets, the date, and the version of Evalcore."""
    names = dict.fromkeys(f"{dataset.name}, version {dataset.version}" for dataset in datasets)
    date = f"{moment.astimezone(UTC):%Y-%m-%d %H:%M} UTC"
    return " · ".join(part for part in ("; ".join(names), date, f"Evalcore {__version__}") if part)
