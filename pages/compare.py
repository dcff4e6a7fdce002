"""The Compare page, which gives the verdict on two runs, and then where it comes from."""

import streamlit as st

from evalcore.datasets.dataset_votes import has_votes
from evalcore.records.errors import EvalcoreError
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.comparisons import early_stop_text, what_is_still_possible
from evalcore.workspace.reports import default_title
from pages.common import address, downloads, jobs, pickers, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.compare import case_browser, no_verdict, options, overview, pairwise_judge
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

warnings = st.container()
with top:
    metric, cluster_by = options.choose(a, b, warnings)
colours_by_model = model_colours(runs)
colours = {"a": colours_by_model[a.model], "b": colours_by_model[b.model]}
# These are read first. A judge that ends meanwhile is then still followed, and its votes appear.
judgings = workspace().pairwise.jobs(a, b)
try:
    comparison = overview.comparison(a, b, metric, cluster_by)
except EvalcoreError as error:
    no_verdict.explain(error, a, b, case_browser.names_of(a.model, b.model, colours))
    pairwise_judge.show_jobs(judgings)
    st.stop()

with top:
    downloads.report_buttons(
        lambda title: workspace().reports.of_runs([a.id, b.id], title, comparison),
        default_title([a, b]),
    )
show.verdict(comparison.verdict)
if comparison.is_overruled:
    link("trust", "See where people and the grading disagree", a=a.id, b=b.id)
elif comparison.review_check:
    show.say(comparison.review_check.text)
if still_possible := what_is_still_possible(comparison):
    show.say(still_possible)
if early_stop := early_stop_text(comparison):
    show.say(early_stop)
scored = workspace().analysis.current([a, b])
resume.offer_resume(scored, comparison.notes)
undecided.offer(scored, lambda: overview.show_cases("errors"))
pairwise_judge.show_jobs(judgings)

names = case_browser.names_of(comparison.a.model, comparison.b.model, colours)
if case_id := st.query_params.get("case"):
    case_browser.one_case(a, b, case_id, names)
    st.stop()

overview_tab, cases_tab, pairwise_tab = address.tabs(
    {"overview": "Overview", "cases": "Cases", "pairwise": "Pairwise judge"}
)
if overview_tab.open:
    with overview_tab:
        overview.overview(comparison, [a, b], colours)
        case_browser.first_cases(a, b, comparison, names)
if cases_tab.open:
    with cases_tab:
        case_browser.browse(a, b, comparison, names)
if pairwise_tab.open:
    with pairwise_tab:
        if a.has_text and b.has_text:
            pairwise_judge.show_tab(a, b, comparison, judgings)
        else:
            st.info("The file has scores and no answers, so a judge has nothing to read.")

with st.container(horizontal=True):
    if has_votes(a.dataset):
        link("trust", "See how far the grading agrees with the file's people", a=a.id, b=b.id)
    if a.has_text and b.has_text:
        link(
            "review",
            "Check the grading with a blind review",
            a=a.id,
            b=b.id,
            **options.in_address(),
        )
    if not comparison.rater:
        link(
            "gates",
            "Turn this into a release gate",
            run=b.id,
            baseline=a.id,
            **options.in_address(),
        )
