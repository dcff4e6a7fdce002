"""The first few cases of a comparison, side by side under its overview."""

from collections.abc import Mapping, Sequence

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import has_scores
from evalcore.analysis.paired_values import CaseFilter
from evalcore.records.runs import Run
from evalcore.records.text import markdown_text
from pages.common import address, answer_cards
from pages.common.shell import workspace
from pages.common.vote_lines import vote_lines
from pages.parts.compare import options
from pages.parts.compare.overview import show_cases


def names_of(a: str, b: str, colours: Mapping[str, str]) -> list[answer_cards.Name]:
    """Return the headings of the two models' answers. `colours` has theirs under "a" and "b"."""
    return [
        answer_cards.Name(f"A: {a}", colours["a"], a),
        answer_cards.Name(f"B: {b}", colours["b"], b),
    ]


def _cards(
    a: Run,
    b: Run,
    indexes: Sequence[int],
    names: Sequence[answer_cards.Name],
    view: answer_cards.View,
) -> None:
    """Show some cases with both answers and their votes. Each has a link to itself."""
    analysis = workspace().analysis
    models, colours = [name.model for name in names], [name.colour for name in names]
    query = {"a": a.id, "b": b.id, **options.in_address(), **address.current("rater", "view")}
    pairs, votes = analysis.pairs(a, b, indexes), analysis.votes_on(a, b, indexes)
    for pair, case_votes in zip(pairs, votes, strict=True):
        answer_cards.pair_card(
            pair,
            names,
            view,
            link={**query, "case": pair.case.id},
            votes=vote_lines(case_votes, models, colours),
            with_scores=has_scores(a) and has_scores(b),
        )


def show_first_cases(
    a: Run, b: Run, comparison: Comparison, names: Sequence[answer_cards.Name], rater: str | None
) -> None:
    """Show the first three regressions or, for preference, wins. With none, show any three."""
    kind: CaseFilter = "all"
    title = "The first cases"
    if comparison.preference and comparison.improvements > comparison.regressions:
        kind, title = "improvements", f"The first cases that {comparison.b.model} won"
    elif comparison.preference and comparison.regressions:
        kind, title = "regressions", f"The first cases that {comparison.a.model} won"
    elif comparison.regressions:
        kind, title = "regressions", "The first regressions"
    st.subheader(markdown_text(title), anchor=False)
    indexes = workspace().analysis.select(a, b, kind, metric=comparison.metric, rater=rater)
    _cards(
        a, b, indexes[:3], names, answer_cards.default_view(a, by_votes=bool(comparison.preference))
    )
    st.button("See them all", on_click=show_cases, args=(kind,))
