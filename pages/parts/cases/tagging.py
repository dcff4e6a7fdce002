"""Tagging the open case and its answers, and writing notes on them."""

from collections.abc import Sequence

import streamlit as st

from evalcore.analysis.pairing import distinct_names
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.tags import Annotation, tag_key
from evalcore.records.text import digest, markdown_text, with_and
from pages.common.shell import show_error, workspace
from pages.parts.cases import note_boxes
from pages.parts.cases.tag_target import Target

_TARGETS_IN_ROW = 3


def show_tagging(runs: Sequence[Run], case: Case, results: Sequence[Sequence[Result]]) -> None:
    """Draw the tags and notes of a case and of each answer. `results` has those of each run."""
    targets = [_case_target(runs, case, results), *_answer_targets(runs, case, results)]
    boxes = note_boxes.of_case(targets[0].key)
    annotations = workspace().tags.find(runs, [case.position])
    names = workspace().tags.names()
    with st.container(key="case-notes"):
        for start in range(0, len(targets), _TARGETS_IN_ROW):
            columns = st.columns(min(len(targets), _TARGETS_IN_ROW))
            for column, target in zip(columns, targets[start:], strict=False):
                own = [each for each in annotations if (each.run_id, each.repeat) == target.place]
                with column:
                    _choose_tags(target, own, names)
                    boxes.draw(target, [each for each in own if each.kind == "note"])
                    if error := st.session_state.pop(target.error_key, None):
                        show_error(error)
        st.caption("Tags and notes are saved as you go. To remove a note, delete its text.")
        note_boxes.save_while_typing()


def _case_target(runs: Sequence[Run], case: Case, results: Sequence[Sequence[Result]]) -> Target:
    with_case = [run for run, of_run in zip(runs[1:], results[1:], strict=True) if of_run]
    by_dataset = {run.dataset.id: run for run in [runs[0], *with_case]}
    return Target(
        title="the case",
        key=digest(str(runs[0].dataset.id), case.key),
        case_id=case.id,
        runs=list(by_dataset.values()),
    )


def _answer_targets(
    runs: Sequence[Run], case: Case, results: Sequence[Sequence[Result]]
) -> list[Target]:
    """Return a target for each different answer. Those with the same text share their tags."""
    by_text: dict[object, list[tuple[Run, Result, str]]] = {}
    for run, name, of_run in zip(runs, distinct_names(runs), results, strict=True):
        for result in of_run:
            title = f"{name} (repeat {result.repeat + 1})" if len(of_run) > 1 else name
            output = result.answer.output if run.has_text else None
            text = (run.id, result.repeat) if output is None else (run.dataset.name, output)
            by_text.setdefault(text, []).append((run, result, title))
    targets = []
    for same in by_text.values():
        run, result, _ = same[0]
        which = "the answer" if len(same) == 1 else "the identical answer"
        target = Target(
            title=f"{which} of {with_and([title for _, _, title in same])}",
            key=digest(run.uid, case.key, str(result.repeat), result.answer.output),
            case_id=case.id,
            runs=[run],
            repeat=result.repeat,
        )
        targets.append(target)
    return targets


def _choose_tags(target: Target, annotations: Sequence[Annotation], names: Sequence[str]) -> None:
    key = f"tags {target.key}"
    shown = [each.text for each in annotations if each.kind == "tag"]

    def save() -> None:
        # Only the difference is stored, so that what someone else has added meanwhile stays.
        before = {tag_key(name): name for name in shown}
        after = {tag_key(name): name for name in st.session_state[key]}
        try:
            for removed in before.keys() - after.keys():
                target.remove_tag(before[removed])
            for added, name in after.items():
                if added not in before:
                    target.add_tag(name)
        except EvalcoreError as error:
            st.session_state[target.error_key] = error

    if st.session_state.get(key) != shown:
        st.session_state[key] = shown
    st.multiselect(
        markdown_text(f"Tags on {target.title}"),
        list(dict.fromkeys([*names, *shown])),
        key=key,
        on_change=save,
        accept_new_options=True,
        select_all=False,
        placeholder="Choose a tag, or type a new one",
    )
