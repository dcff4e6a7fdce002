"""Compare: the verdict, then where it comes from."""

import streamlit as st

from evalcore.analysis.metrics import metric_title
from evalcore.analysis.verdicts import early_stop_text, what_is_still_possible
from evalcore.reports.colours import model_colours
from evalcore.workspace.reports import default_title
from pages.parts import (
    answers,
    browsing,
    comparing,
    downloads,
    judging,
    live,
    pickers,
    show,
    undecided,
)
from pages.parts.shell import link, workspace

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Compare", anchor=False, width="stretch")
runs = workspace().runs.all()
a, b = pickers.pair(runs)
if a.live or b.live:
    st.caption(
        "The verdict comes when both runs have ended: looking early would fool the statistics."
    )
    live.follow([a.id, b.id])
    st.stop()

with top, st.popover("Options", icon=":material/tune:"):
    metric = pickers.in_url(
        "Compare on", "metric", workspace().analysis.metrics(a, b), "pass_rate", metric_title
    )
    cluster_by = st.selectbox(
        "Cases are related by",
        a.dataset.metadata,
        None,
        placeholder="Nothing",
        help=(
            "Cases from one document or conversation tend to pass together. Naming that "
            "column widens the interval to match."
        ),
    )
c = comparing.comparison(a, b, metric, cluster_by)
with top:
    downloads.report_buttons(
        lambda title: workspace().reports.of_runs([a.id, b.id], title, c), default_title([a, b])
    )

show.verdict(c.verdict)
for line in filter(None, (what_is_still_possible(c), early_stop_text(c))):
    show.say(line)
scored = workspace().analysis.current([a, b])
live.offer_resume(scored, c.notes)
undecided.offer(scored, lambda: comparing.show_cases("errors"))

known = model_colours(runs)
colours = {"a": known[a.model], "b": known[b.model]}
names = [
    answers.Name(f"A: {c.a.model}", colours["a"]),
    answers.Name(f"B: {c.b.model}", colours["b"]),
]
if case_id := st.query_params.get("case"):
    browsing.one_case(a, b, case_id, names)
    st.stop()

overview, cases, pairwise = st.tabs(
    ["Overview", comparing.CASES_TAB, "Pairwise judge"], key="tab", on_change="rerun"
)
if overview.open:
    with overview:
        comparing.overview(c, [a, b], colours)
        kind = "regressions" if c.regressions else "all"
        st.subheader("The first regressions" if c.regressions else "The first cases", anchor=False)
        browsing.cards(
            a,
            b,
            workspace().analysis.select(a, b, "regressions" if c.regressions else "all")[:3],
            names,
        )
        st.button("See them all", on_click=comparing.show_cases, args=(kind,))
if cases.open:
    with cases:
        browsing.browse(a, b, c, names)
if pairwise.open:
    with pairwise:
        judging.pairwise(a, b, c)

with st.container(horizontal=True):
    link("review", "Check the grading with a blind review", a=a.id, b=b.id)
    link("gates", "Turn this into a release gate", run=b.id, baseline=a.id)
