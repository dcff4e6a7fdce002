"""The Compare page, which gives the verdict on two runs, and then where it comes from."""

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.reports.colours import model_colours
from evalcore.reports.sentences.comparisons import early_stop_text, what_is_still_possible
from evalcore.workspace.demos import is_open_ended_demo
from evalcore.workspace.reports import default_title
from pages.common import address, downloads, jobs, pickers, show
from pages.common.navigation import link
from pages.common.shell import workspace
from pages.parts.cases.table import show_table
from pages.parts.compare import (
    first_cases,
    links,
    no_verdict,
    options,
    overview,
    pairwise_judge,
    preference,
    tour,
)
from pages.parts.models import differences
from pages.parts.runs import extension, resume, undecided
from pages.parts.why import tab as why


def _offer_reports(comparison: Comparison | None) -> None:
    downloads.report_buttons(
        lambda title: workspace().reports.of_runs([a.id, b.id], title, comparison),
        default_title([a, b]),
    )


top = st.container(horizontal=True, vertical_alignment="center")
top.title("Compare", anchor=False, width="stretch")
runs = workspace().runs.all()
a, b = pickers.pair(runs)
st.session_state["last compared"] = (a.id, b.id)
if a.live or b.live:
    st.caption(
        "The verdict comes when both runs have ended: looking early would fool the statistics."
    )
    jobs.follow(run.job_id for run in (a, b) if run.live)
    st.stop()

warnings = st.container()
if st.query_params.get("rater"):
    address.pin(metric=PREFERENCE_METRIC)
with top:
    metric, cluster_by = options.choose(a, b, warnings)
colours_by_model = model_colours(runs)
colours = {"a": colours_by_model[a.model], "b": colours_by_model[b.model]}
# These are read first. A judge that ends meanwhile is then still followed, and its votes appear.
judgings = workspace().pairwise.jobs(a, b)
if pairwise_judge.review_follows() and a.has_text and b.has_text:
    pairwise_judge.show_before_review(a, b, judgings)
    st.stop()
try:
    rater = preference.linked_rater(a, b) if metric == PREFERENCE_METRIC else None
    comparison = overview.comparison(a, b, metric, cluster_by, rater)
except NoVotesError:
    with top:
        _offer_reports(None)
    no_verdict.offer_ways(a, b, judgings, cluster_by, colours)
    st.stop()
except EvalcoreError as error:
    no_verdict.explain(error, a, b)
    pairwise_judge.show_jobs(judgings)
    st.stop()

names = first_cases.names_of(comparison.a.model, comparison.b.model, colours)
if comparison.preference and preference.is_at_work(comparison.preference, judgings):
    no_verdict.offer_ways(a, b, judgings, cluster_by, colours)
    st.stop()
finished = [result for result in comparison.raters if not preference.is_at_work(result, judgings)]
comparison = comparison.replace(raters=tuple(finished))

with top:
    _offer_reports(comparison)
show.verdict(comparison.verdict)
if comparison.is_overruled:
    link("trust", "See where people and the grading disagree", a=a.id, b=b.id)
elif comparison.review_check:
    show.say(comparison.review_check.text)
if is_open_ended_demo([a, b]):
    tour.show_guide(a, b, comparison)
scored = workspace().analysis.current([a, b])
with st.container():  # With it, the tabs below keep their place whatever is said here.
    if comparison.preference:
        resume.offer_resume(scored, preference.show_rater(a, b, comparison, warnings))
    else:
        if still_possible := what_is_still_possible(comparison):
            show.say(still_possible)
        if early_stop := early_stop_text(comparison):
            show.say(early_stop)
        preference.show_beside_scores(a, b, comparison)
        resume.offer_resume(scored, comparison.notes)
        undecided.offer(scored, lambda: overview.show_cases("errors"))
    extension.offer_extension([a, b])
pairwise_judge.show_jobs(judgings)
differences.show_between_runs(a, b, comparison.a.model, comparison.b.model)

if st.query_params.get("case"):
    address.pin(tab="cases")
# After a judge that only failed, the way on is to ask again.
has_only_failures = comparison.preference and comparison.pairwise and not comparison.paired_cases
overview_tab, why_tab, cases_tab, pairwise_tab = address.tabs(
    {"overview": "Overview", "why": "Why", "cases": "Cases", "pairwise": "Pairwise judge"},
    default="pairwise" if has_only_failures else None,
)
if overview_tab.open:
    with overview_tab:
        overview.overview(comparison, [a, b], colours)
        first_cases.show_first_cases(a, b, comparison, names, rater)
if why_tab.open:
    with why_tab:
        why.show_tab(a, b, comparison, cluster_by, colours)
if cases_tab.open:
    with cases_tab:
        kinds: dict[str, str] = {
            kind: overview.filter_label(kind, comparison)
            for kind in overview.case_filters(comparison)
        }
        show_table([a, b], compare=True, kinds=kinds, metric=comparison.metric, rater=rater)
if pairwise_tab.open:
    with pairwise_tab:
        if a.has_text and b.has_text:
            pairwise_judge.show_tab(a, b, comparison, judgings)
        else:
            st.info("The file has scores and no answers, so a judge has nothing to read.")

links.show_next_steps(a, b, comparison)
