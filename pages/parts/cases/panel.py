"""The case that is open under the table: its answers side by side, and what can be done with it."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.case_table.selection import CaseSelection
from evalcore.analysis.metrics import has_scores
from evalcore.records.text import quoted
from pages.common import address, answer_cards, show
from pages.common.vote_lines import vote_lines
from pages.parts.cases import correcting, expected_answer, tagging


def show_case(
    selection: CaseSelection, case_id: str, names: Sequence[answer_cards.Name], page: int
) -> None:
    """Show one case in full. Closing it leaves the table on `page`."""
    table = selection.table
    opened = selection.open(case_id)
    if opened is None:
        missing = "These two runs share" if table.is_comparison else "The table has"
        show.warn([f"{missing} no case {quoted(case_id)}."])
        return
    spans = selection.found.spans if selection.found else None
    with st.container(horizontal=True, vertical_alignment="center"):
        _step_buttons(selection, case_id)
        view = _choose_view(selection, highlights=spans is not None)
        st.button(
            "Close",
            icon=":material/close:",
            type="tertiary",
            on_click=lambda: address.update(tab="cases", case=None, page=str(page)),
        )
    votes = []
    if table.is_comparison:
        models, colours = [name.model for name in names], [name.colour for name in names]
        votes = vote_lines(opened.votes, models[:2], colours[:2])
    answer_cards.case_card(
        opened.case,
        opened.results,
        names,
        view,
        link=None,
        votes=votes,
        with_scores=[has_scores(run) for run in table.runs],
        spans=spans,
    )
    tagging.show_tagging(table.runs, opened.case, opened.results)
    correcting.show_corrections(table.runs, opened.case, opened.results)
    expected_answer.show_expected_answer(table.runs, opened.case)


def _step_buttons(selection: CaseSelection, case_id: str) -> None:
    """Draw the buttons for the previous and the next case, and say where this one is in the list."""
    before, is_listed = selection.locate(case_id)
    following = before + 1 if is_listed else before

    def open_row(number: int) -> None:
        address.update(tab="cases", case=selection.id_at(number))

    st.button(
        "Previous",
        key="case-previous",
        icon=":material/arrow_back:",
        disabled=before == 0,
        on_click=open_row,
        args=(before - 1,),
    )
    st.button(
        "Next",
        key="case-next",
        icon=":material/arrow_forward:",
        icon_position="right",
        disabled=following >= len(selection),
        on_click=open_row,
        args=(following,),
    )
    place = f"{before + 1:,} of {len(selection):,}" if is_listed else "Not among the listed cases"
    st.caption(f"{place} · Keys: ← and →, or K and J", width="stretch")


def _choose_view(selection: CaseSelection, *, highlights: bool) -> answer_cards.View:
    """Draw the choice of how answers are shown. Only the Text view has a finding's highlights."""
    table = selection.table
    is_open_ended = table.is_by_votes or not has_scores(table.runs[0])
    default = answer_cards.default_view(table.runs[0], by_votes=is_open_ended)
    views = [view for view in answer_cards.VIEWS if view != "Differences" or len(table.runs) > 1]
    return address.choice(
        "Show as",
        "view",
        views,
        "Text" if highlights else default,
        widget=st.segmented_control,
        keeps_page=True,
        required=True,
        label_visibility="collapsed",
    )
