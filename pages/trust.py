"""Trust in the judge: the automatic grading against people's blind reviews."""

from dataclasses import replace

import streamlit as st

from evalcore.analysis.corrected_estimates import MIN_REVIEWS, Corrected
from evalcore.records.text import percent, percent_range, points, points_range
from evalcore.reports import tables
from evalcore.reports.colours import model_colours
from pages.common import answer_cards, pickers, show
from pages.common.shell import link, workspace
from pages.parts.trust import vote_files

METHOD = """
**Agreement** is the share of reviews on which both said the same. **Kappa** takes away the share
that luck would give: 0 is no better than luck, and above 0.6 is substantial.

The **corrected** figure starts from the judge's figure on all cases, and shifts it by how far the
judge was off on the cases that people reviewed (prediction-powered inference). Only the cases that
the review queue drew at random enter it.
"""


def corrected_row(c: Corrected) -> list[str]:
    """The judge's figure beside the corrected one."""
    value, interval = (points, points_range) if c.is_gap else (percent, percent_range)
    return [
        c.what,
        f"{value(c.judge)} ({interval(c.judge_ci)})",
        f"{value(c.corrected)} ({interval(c.corrected_ci)})",
        f"{c.reviews:,}",
    ]


st.title("Trust in the judge", anchor=False)
here, elsewhere = st.tabs(
    ["Reviews of two runs", "Votes made elsewhere"], key="trust tab", on_change="rerun"
)
if elsewhere.open:
    with elsewhere:
        vote_files.bring_in()
    st.stop()

with here:
    runs = workspace().runs.all()
    a, b = pickers.pair(runs)
    found = workspace().reviews.trust(a, b)
    show.verdict(found.verdict)
    for line in filter(None, (found.corrected_verdict, found.people_verdict, *found.notes)):
        show.say(line)
    with st.container(horizontal=True, vertical_alignment="center"):
        link(
            "review", "Review more" if found.with_judge else "Start a blind review", a=a.id, b=b.id
        )
        if not found.with_judge:
            st.stop()
        st.download_button(
            "Download the votes",
            lambda: workspace().reviews.export(a, b),
            "votes.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
        with st.popover("How is this worked out?", type="tertiary", icon=":material/help:"):
            st.markdown(METHOD)
    header = [
        "Figure",
        "Automatic grading (95% interval)",
        "Corrected by people (95% interval)",
        "Reviews",
    ]
    show.table(
        tables.TextTable(
            "Corrected figures", header, [corrected_row(each) for each in found.corrected]
        )
    )
    if not found.corrected:
        st.caption(f"Corrected figures appear after {MIN_REVIEWS} reviews.")
    show.table(tables.agreement_table(found.with_judge, "People and the judge"))
    show.table(tables.agreement_table(found.between_people, "Between people"))
    with st.expander("Who said what, as confusion matrices", type="compact"):
        for each in (*found.with_judge, *found.between_people):
            show.table(tables.confusion_table(each), titled=False)

    if found.disagreements:
        st.subheader("Where they disagree", anchor=False)
        colours = model_colours(runs)
        names = [answer_cards.Name(run.model, colours[run.model]) for run in (a, b)]
        page = show.paged(found.disagreements, f"{a.id} {b.id}", "disagreement", 5)
        for item, pair in zip(
            page, workspace().analysis.pairs(a, b, [item.index for item in page]), strict=True
        ):
            remark = f" Note: {item.note}" if item.note else ""
            show.say(
                f"{item.about}: {item.rater} said {item.person}, and the automatic "
                f"grading said {item.judge}.{remark}"
            )
            reviewed = replace(pair, a=pair.a[:1], b=pair.b[:1])
            answer_cards.pair_card(
                reviewed, names, "Text", {"a": a.id, "b": b.id, "case": pair.case.id}
            )
    link("compare", "Back to the verdict", a=a.id, b=b.id)
