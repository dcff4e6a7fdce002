"""Compare: the verdict, then where it comes from."""

import streamlit as st

from evalcore.analysis.metrics import metric_title
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.comparisons import early_stop_text, what_is_still_possible
from evalcore.workspace.reports import default_title
from pages.common import answer_cards, downloads, jobs, pickers, show
from pages.common.shell import link, workspace
from pages.parts.compare import case_browser, overview, pairwise_judge
from pages.parts.runs import resume, undecided

top = st.container(horizontal=True, vertical_alignment="center")
top.title("Compare", anchor=False, width="stretch")
runs = workspace().runs.all()
a, b = pickers.pair(runs)
if a.live or b.live:
    st.caption(
        "The verdict comes when both runs have ended: looking early would fool the statistics."
    )
    jobs.follow(run.job_id for run in (a, b) if run.live)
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
c = overview.comparison(a, b, metric, cluster_by)
with top:
    downloads.report_buttons(
        lambda title: workspace().reports.of_runs([a.id, b.id], title, c), default_title([a, b])
    )

show.verdict(c.verdict)
for line in filter(None, (what_is_still_possible(c), early_stop_text(c))):
    show.say(line)
scored = workspace().analysis.current([a, b])
resume.offer_resume(scored, c.notes)
undecided.offer(scored, lambda: overview.show_cases("errors"))

pairwise_judge.show_jobs(a, b)
known = model_colours(runs)
colours = {"a": known[a.model], "b": known[b.model]}
names = [
    answer_cards.Name(f"A: {c.a.model}", colours["a"]),
    answer_cards.Name(f"B: {c.b.model}", colours["b"]),
]
if case_id := st.query_params.get("case"):
    case_browser.one_case(a, b, case_id, names)
    st.stop()

overview_tab, cases_tab, pairwise_tab = st.tabs(
    ["Overview", overview.CASES_TAB, "Pairwise judge"], key="tab", on_change="rerun"
)
if overview_tab.open:
    with overview_tab:
        overview.overview(c, [a, b], colours)
        kind = "regressions" if c.regressions else "all"
        st.subheader("The first regressions" if c.regressions else "The first cases", anchor=False)
        case_browser.cards(
            a,
            b,
            workspace().analysis.select(a, b, "regressions" if c.regressions else "all")[:3],
            names,
        )
        st.button("See them all", on_click=overview.show_cases, args=(kind,))
if cases_tab.open:
    with cases_tab:
        case_browser.browse(a, b, c, names)
if pairwise_tab.open:
    with pairwise_tab:
        pairwise_judge.pairwise(a, b, c)

with st.container(horizontal=True):
    link("review", "Check the grading with a blind review", a=a.id, b=b.id)
    link("gates", "Turn this into a release gate", run=b.id, baseline=a.id)
