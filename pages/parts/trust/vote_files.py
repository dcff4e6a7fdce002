"""Votes that were made elsewhere: importing them, and what they show."""

import re
from collections.abc import Sequence
from functools import partial

import streamlit as st

from evalcore.analysis.raters import VoteFigures
from evalcore.datasets import FILE_TYPES
from evalcore.records.hints import Hint
from evalcore.records.text import fold
from evalcore.records.votes import VoteColumns
from evalcore.reports import tables
from evalcore.reports.sentences.trust import judge_agreement_lines
from pages.common import address, hints, managing, show
from pages.common.replacing import save_or_ask
from pages.common.shell import explained, workspace
from pages.parts.datasets.reading import UploadedTable

_IMPORT_COUNT = "vote files"
"""The session key that counts imports. It is in the uploader's key, so that an import empties it."""


def show_tab() -> None:
    """Draw the upload, and show the figures of one of the files imported so far."""
    st.caption(
        "A row for each pair, and a column for each rater with A, B, tie or 1, 2, 0. "
        "Votes with their input and outputs also count for runs that have the same texts."
    )
    imports = st.session_state.setdefault(_IMPORT_COUNT, 0)
    if file := st.file_uploader("A file of votes", type=list(FILE_TYPES), key=f"votes {imports}"):
        _import_form(file)
    else:
        st.session_state.pop("votes table", None)
    _show_stored_votes()


def _show_stored_votes() -> None:
    """Show the figures of one file of votes, or of one dataset that has columns of choices."""
    reviews = workspace().reviews
    files = reviews.sources()
    datasets = {dataset.ref: dataset for dataset in reviews.datasets_with_choices()}
    sources = list(dict.fromkeys([*files, *datasets]))
    if not sources:
        return

    def label(source: str) -> str:
        return source if source in files else f"The choices in the dataset {datasets[source].name}"

    address.pin(votes=sources[0])
    with st.container(horizontal=True, vertical_alignment="bottom"):
        source = address.choice(
            "Imported votes", "votes", sources, sources[0], show=label, clears=["raters"]
        )
        if source in files and st.button("Delete", icon=":material/delete:"):
            delete = partial(reviews.delete, source)
            managing.ask_to_delete(delete, afterwards=partial(address.update, tab="files"))
    with st.spinner("Counting…"):
        if source in files:
            _show_figures(reviews.figures(source))
        else:
            for line in judge_agreement_lines(reviews.judge_agreements(datasets[source])):
                show.say(line)
            _show_figures(reviews.dataset_figures(datasets[source]))


def _import_form(file: st.typing.UploadedFile) -> None:
    source = UploadedTable(file, "votes table")
    hints.offer(Hint.VOTE_MODELS, Hint.VOTE_OUTPUTS, Hint.VOTE_RATERS)
    table = None
    with explained():
        table = source.read().as_written()
        show.warn(table.warnings)
    with st.container(width=250):
        source.draw_choices()
    if table is None:
        return
    choices = _choose_columns(table.columns)
    typed_name = st.text_input(
        "Name of these votes", file.name, key=f"votes name {file.file_id}", width=400
    )
    name = typed_name.strip() or file.name

    def save(replace: bool) -> str:
        columns = VoteColumns.parse(choices, "The choice of columns")
        with st.spinner("Counting…"):
            workspace().reviews.import_votes(table, columns, name, replace=replace)
        st.session_state[_IMPORT_COUNT] += 1
        address.update(votes=name, raters=None)
        return f"Imported the votes in {file.name}."

    if st.button("Import votes", type="primary"):
        save_or_ask(save, "Replace the earlier votes")


def _choose_columns(columns: Sequence[str]) -> dict[str, object]:
    def choose(label: str, usual_names: str) -> str | None:
        index = _first_match(usual_names, columns)
        return st.selectbox(label, columns, index=index, placeholder="None")

    choices: dict[str, object] = {}
    with st.container(horizontal=True):
        choices["model_a"] = choose("Name of model A", "model[a1]")
        choices["model_b"] = choose("Name of model B", "model[b2]")
        choices["output_a"] = choose("Output A", "(output|response|answer)[a1]")
        choices["output_b"] = choose("Output B", "(output|response|answer)[b2]")
    with st.container(horizontal=True):
        choices["humans"] = st.multiselect("People's votes", columns)
        choices["judges"] = st.multiselect("Judges' votes", columns)
    return choices


def _first_match(pattern: str, columns: Sequence[str]) -> int | None:
    """Return the index of the first column whose folded name matches a regular expression."""
    for index, name in enumerate(columns):
        if re.fullmatch(pattern, fold(name)):
            return index
    return None


def _show_figures(figures: VoteFigures) -> None:
    show.warn(figures.notes)
    show.table(tables.agreement_table(figures.agreement))
    if figures.agreement:
        by_raters = {" and ".join(agreement.raters): agreement for agreement in figures.agreement}
        names = list(by_raters)
        agreement = by_raters[address.choice("Confusion matrix of", "raters", names, names[0])]
        show.table(tables.confusion_table(agreement), titled=False)
    show.table(tables.ratings_table(figures.leaderboard))
    show.table(tables.votes_table(figures.pairs))
