"""Votes that were made elsewhere: importing them, and what they show."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from evalcore.analysis.raters import VoteFigures
from evalcore.datasets import FILE_TYPES, Table
from evalcore.datasets.vote_columns import with_guesses
from evalcore.datasets.vote_exports import is_votes_export
from evalcore.records.hints import Hint
from evalcore.records.votes import VoteColumns
from evalcore.reports import tables
from evalcore.reports.sentences.trust import judge_agreement_lines
from pages.common import address, hints, managing, show
from pages.common.replacing import save_or_ask
from pages.common.shell import explained, workspace
from pages.parts.datasets.reading import UploadedTable

_IMPORT_COUNT = "vote files"
"""The session key that counts imports. It is in the uploader's key, so that an import empties it."""
_IMPORT_NOTES = "vote file notes"


def show_tab() -> None:
    """Draw the upload, and show the figures of one of the files imported so far."""
    st.caption(
        "Votes that were downloaded from Evalcore, or a file with A, B, tie or 1, 2, 0 in a column "
        "for each rater, or in a row for each vote beside its rater's name. "
        "Votes with their input and outputs also count for runs that have the same texts."
    )
    imports = st.session_state.setdefault(_IMPORT_COUNT, 0)
    if file := st.file_uploader("A file of votes", type=list(FILE_TYPES), key=f"votes {imports}"):
        _import_form(file)
    else:
        st.session_state.pop("votes table", None)
    _show_stored_votes(st.session_state.pop(_IMPORT_NOTES, ()))


def _show_stored_votes(import_notes: Sequence[str]) -> None:
    """Show the figures of one file of votes, or of one dataset that has columns of choices."""
    show.warn(import_notes)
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
            figures = reviews.figures(source)
            other_notes = tuple(note for note in figures.notes if note not in import_notes)
            _show_figures(figures.replace(notes=other_notes))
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
    choices = _choose_columns(table)
    typed_name = st.text_input(
        "Name of these votes", file.name, key=f"votes name {file.file_id}", width=400
    )
    name = typed_name.strip() or file.name

    def save(replace: bool) -> str:
        columns = VoteColumns.parse(choices, "The choice of columns")
        with st.spinner("Counting…"):
            figures = workspace().reviews.import_votes(table, columns, name, replace=replace)
        st.session_state[_IMPORT_COUNT] += 1
        st.session_state[_IMPORT_NOTES] = figures.notes
        if name not in workspace().reviews.sources():
            return f"{file.name} has no new votes."
        address.update(votes=name, raters=None)
        return f"Imported the votes in {file.name}."

    if st.button("Import votes", type="primary"):
        save_or_ask(save, "Replace the earlier votes")


def _choose_columns(table: Table) -> dict[str, object]:
    if is_votes_export(table):
        st.caption("This is Evalcore's own export of votes. It names its raters and their answers.")
        return {}
    columns = table.columns
    guessed = with_guesses(table, VoteColumns())

    def choose(label: str, guess: str | None) -> str | None:
        # A selectbox can be emptied only if it starts without an index.
        key = f"votes {label} {table.name} {columns}"
        st.session_state.setdefault(key, guess)
        return st.selectbox(label, columns, index=None, key=key, placeholder="None")

    choices: dict[str, object] = {}
    with st.container(horizontal=True):
        choices["model_a"] = choose("Name of model A", guessed.model_a)
        choices["model_b"] = choose("Name of model B", guessed.model_b)
        choices["output_a"] = choose("Output A", guessed.output_a)
        choices["output_b"] = choose("Output B", guessed.output_b)
    with st.container(horizontal=True):
        choices["humans"] = st.multiselect("People's votes", columns, guessed.humans)
        choices["judges"] = st.multiselect("Judges' votes", columns, guessed.judges)
        choices["rater"] = choose("Name of each row's rater", guessed.rater) or ""
    return choices


def _show_figures(figures: VoteFigures) -> None:
    show.warn(figures.notes)
    show.table(tables.agreement_table(figures.agreement))
    if figures.agreement:
        by_raters = {tables.raters_text(agreement): agreement for agreement in figures.agreement}
        names = list(by_raters)
        agreement = by_raters[address.choice("Confusion matrix of", "raters", names, names[0])]
        show.table(tables.confusion_table(agreement), titled=False)
    show.table(tables.ratings_table(figures.leaderboard))
    show.table(tables.votes_table(figures.pairs))
