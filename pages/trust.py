"""The Trust page, which holds the automatic grading against people's blind reviews."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import streamlit as st

from evalcore.analysis.corrected_estimates import MIN_REVIEWS
from evalcore.analysis.pairing import distinct_names
from evalcore.analysis.trust_records import Disagreement
from evalcore.records.runs import Run
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.trust import (
    REVIEWS_IGNORE_CLUSTERS,
    disagreement_text,
    supporting_lines,
)
from pages.common import address, answer_cards, downloads, pickers, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.compare import options
from pages.parts.trust import vote_files

DISAGREEMENTS_PER_PAGE = 5
METHOD = """
**Agreement** is the share of reviews on which both said the same. **Kappa** takes away the share
that luck would give: 0 is no better than luck, and above 0.6 is substantial.

The **corrected** figure starts from the judge's figure on all cases, and shifts it by how far the
judge was off on the cases that people reviewed (prediction-powered inference). Only the cases that
the review queue drew at random enter it.
"""


def show_disagreements(
    a: Run, b: Run, disagreements: Sequence[Disagreement], colours: Mapping[str, str]
) -> None:
    """Show a page of the cases on which a person and the automatic grading differ."""
    st.subheader("Where they disagree", anchor=False)
    names = [
        answer_cards.Name(name, colours[run.model])
        for run, name in zip((a, b), distinct_names([a, b]), strict=True)
    ]
    page = show.paged(disagreements, noun="disagreement", size=DISAGREEMENTS_PER_PAGE)
    pairs = workspace().analysis.pairs(a, b, [disagreement.index for disagreement in page])
    for disagreement, pair in zip(page, pairs, strict=True):
        show.say(disagreement_text(disagreement))
        # People review only the first repeat of a case.
        reviewed = replace(pair, a=pair.a[:1], b=pair.b[:1])
        case_link = {"a": a.id, "b": b.id, "case": pair.case.id, **options.in_address()}
        answer_cards.pair_card(reviewed, names, "Text", case_link)


st.title("Trust in the judge", anchor=False)
reviews_tab, files_tab = address.tabs(
    {"reviews": "Reviews of two runs", "files": "Votes made elsewhere"}
)
if files_tab.open:
    with files_tab:
        vote_files.show_tab()
    st.stop()

with reviews_tab:
    runs = workspace().runs.all()
    a, b = pickers.pair(runs)
    trust = workspace().reviews.trust(a, b)
    show.verdict(trust.verdict)
    for line in supporting_lines(trust):
        show.say(line)
    if trust.with_judge and "cluster_by" in options.in_address():
        show.warn([REVIEWS_IGNORE_CLUSTERS])
    with st.container(horizontal=True, vertical_alignment="center"):
        if not trust.with_judge:
            link("review", "Start a blind review", a=a.id, b=b.id, **options.in_address())
            st.stop()
        link("review", "Review more", a=a.id, b=b.id, **options.in_address())
        downloads.button(
            "Download the votes", lambda: workspace().reviews.export(a, b), "votes.csv"
        )
        with st.popover("How is this worked out?", type="tertiary", icon=":material/help:"):
            st.markdown(METHOD)
    show.table(tables.corrected_table(trust.corrected))
    if not trust.corrected:
        st.caption(f"Corrected figures appear after {MIN_REVIEWS} reviews.")
    show.table(tables.agreement_table(trust.with_judge, "People and the judge"))
    show.table(tables.agreement_table(trust.between_people, "Between people"))
    with st.expander("Who said what, as confusion matrices", type="compact"):
        for agreement in trust.with_judge + trust.between_people:
            show.table(tables.confusion_table(agreement), titled=False)
    if trust.disagreements:
        show_disagreements(a, b, trust.disagreements, model_colours(runs))
    link("compare", "Back to the verdict", a=a.id, b=b.id, **options.in_address())
