"""The button that teaches a judge, and its form."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.labels.records import Basis
from evalcore.analysis.trust_records import Trust
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.options import ProviderOptions
from evalcore.records.runs import Run
from evalcore.reports.sentences.tuning import criteria_name
from evalcore.workspace.tuning import Material, TuningRequest
from pages.common import address, hints, limits, model_fields, pickers, show
from pages.common.draft_form import DraftForm
from pages.common.navigation import link
from pages.common.shell import explained, workspace
from pages.common.starting import start_once, start_stored

_JUDGE_LABEL = "Judge to teach"
_BASES: dict[Basis, str] = {"marks": "Marks of pass or fail", "choices": "Choices of the better"}
_REVIEW_TASKS: dict[Basis, str] = {"marks": "Mark pass or fail", "choices": "Pick the better"}


def is_open() -> bool:
    """Return whether the visitor has asked for the form."""
    return st.query_params.get("teach") == "yes"


def button(runs: Sequence[Run]) -> None:
    """Draw the button that opens the form, unless there are no answers for a judge to read."""
    if all(run.has_text for run in runs):
        st.button(
            "Teach the judge",
            icon=":material/school:",
            help="A model drafts guidelines from where the judge and people disagree.",
            on_click=lambda: address.update(teach="yes"),
        )


def offer_above(runs: Sequence[Run], trust: Trust) -> None:
    """Lead to the latest teaching. Offer the button too, if it has no disagreements to stand beside."""
    has_labels = trust.reviewers or any(run.totals.corrected for run in runs)
    if has_labels and not trust.disagreements:
        button(runs)
    _link_to_latest(runs)


def show_form(runs: Sequence[Run]) -> None:
    """Draw the choices, the estimate and the button that starts, or say why it cannot start."""
    st.subheader("Teach the judge", anchor=False)
    st.markdown(
        "A model reads where the judge and people disagree, with people's notes, and drafts a few "
        "guidelines. The draft is tested on labels that the model never saw. Nothing changes until "
        "you have read the draft and saved it."
    )
    _choices_and_start(runs)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Back to the agreement",
            icon=":material/arrow_back:",
            type="tertiary",
            on_click=lambda: address.update(teach=None, labels=None, rubric=None),
        )
        _link_to_latest(runs)


def _link_to_latest(runs: Sequence[Run]) -> None:
    for job in workspace().tuning.jobs(runs)[:1]:
        label = "Follow the teaching" if job.live else "See the latest teaching"
        link("trust", label, teaching=job.id)


@explained()
def _choices_and_start(runs: Sequence[Run]) -> None:
    tuning = workspace().tuning
    request, material = _choose_material(runs)
    if lacking := tuning.lacking_labels(material):
        show.verdict(lacking.verdict)
        for note in lacking.notes:
            show.note(note)
        link(
            "review",
            "Go to Blind review",
            runs=",".join(run.id for run in material.runs[:2]),
            task=_REVIEW_TASKS[material.subject.basis],
            skip_reviewed="yes",
        )
        return

    request, options = _choose_models(material, request)
    if request.judge is None:
        _start_button(disabled=True)
        return
    plan = tuning.plan(material, request, options)
    if result := tuning.without_test(plan):
        show.verdict(result.verdict)
        return
    if plan.is_done and st.checkbox("Have it start afresh, as a further attempt"):
        options = options.replace(no_cache=True)
        plan = tuning.plan(material, request, options)
    for note in tuning.notes(plan):
        show.note(note)
    estimate = tuning.estimate(plan)
    model_fields.show_cost(estimate, tuning.estimate_text(plan, estimate))
    if plan.earlier and plan.is_done:
        link("trust", "See its result", teaching=plan.earlier.id)
    elif _start_button(disabled=not estimate.can_start):
        started = (plan.state.fingerprint, options)
        (job,) = start_once(started, lambda: start_stored(tuning.create(plan)))
        address.update(teaching=job.id, teach=None)
        st.rerun()


def _choose_material(runs: Sequence[Run]) -> tuple[TuningRequest, Material]:
    """Draw the choice of the rubric, and of the labels where people have given both kinds."""
    linked_labels, linked_rubric = st.query_params.get("labels"), st.query_params.get("rubric")
    rubrics = workspace().rubrics.all()
    request = TuningRequest(
        labels=next((basis for basis in _BASES if basis == linked_labels and len(runs) > 1), None),
        rubric=linked_rubric if linked_rubric in rubrics else None,
        rater=st.query_params.get("judge"),
    )

    def choose_rubric(placeholder: str) -> None:
        address.choice(
            "Rubric to start from",
            "rubric",
            list(rubrics),
            None,
            show=lambda name: f"{name}, version {rubrics[name].version}",
            placeholder=placeholder,
            width=400,
        )

    try:
        material = workspace().tuning.material(runs, request)
    except EvalcoreError:
        choose_rubric("Choose one")  # Most such errors are mended by choosing another rubric.
        raise
    criteria = criteria_name(material.subject.criteria)
    with st.container(horizontal=True):
        choose_rubric(criteria[0].upper() + criteria[1:])
        if len(material.bases) > 1:
            address.choice(
                "Learn from",
                "labels",
                list(_BASES),
                None,
                show=_BASES.get,
                placeholder=_BASES[material.subject.basis],
                width=400,
            )
    return request, material


def _choose_models(
    material: Material, request: TuningRequest
) -> tuple[TuningRequest, ProviderOptions]:
    own = material.subject.own_judge
    own_label = own.label if own and own.connection else None
    default_judge = own_label or workspace().settings.judge
    key = f"teach {material.subject.basis} {' '.join(run.id for run in material.runs)}"
    first_values = {"judge": default_judge, "teacher": None, "budget in dollars": None}
    DraftForm(key, {f"{key} {name}": value for name, value in first_values.items()})
    hints.offer(labelled={Hint.JUDGE: _JUDGE_LABEL})
    model_fields.offer_to_set_up("judge", is_chosen=bool(st.session_state[f"{key} judge"]))
    with st.container(horizontal=True):
        judge = pickers.model(_JUDGE_LABEL, f"{key} judge", default_judge)
        teacher = pickers.model("Model that drafts, if not the judge", f"{key} teacher")
        budget = limits.dollar_budget(key)
    # The runs' own judge has its address already.
    others = [name for name in (judge, teacher) if name != own_label]
    base_url = pickers.server_address(others, f"{key} url")
    token_limits = limits.advanced_token_limits(key)
    options = ProviderOptions(base_url=base_url, budget_usd=budget, **token_limits)
    return request.replace(judge=judge, teacher=teacher), options


def _start_button(*, disabled: bool) -> bool:
    return st.button("Draft and test", type="primary", icon=":material/school:", disabled=disabled)
