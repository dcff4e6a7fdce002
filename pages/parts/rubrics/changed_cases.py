"""A judge's agreement with people before and after a change, and the cases that it fixed or broke."""

from collections.abc import Mapping, Sequence

import streamlit as st

from evalcore.analysis.labels.records import AgreementChange, Label, Verdict
from evalcore.records.text import percent, percent_range
from evalcore.reports.sentences.agreement_changes import change_notes, change_verdict, kappa_text
from evalcore.reports.tables import TextTable
from pages.common import address, hints, show
from pages.common.answer_cards import Name
from pages.common.answer_lines import shown_columns, words_and_call_lines
from pages.common.shell import workspace
from pages.common.vote_lines import VoteLine

Verdicts = Mapping[str, tuple[Verdict | None, str]]
"""A judge's verdict and its reason, by the key of a label."""

IS_GOOD = {"improved": True, "worse": False}
_WORDS = {"pass": "pass", "fail": "fail", "a": "A is better", "b": "B is better", "tie": "a tie"}
_SOURCES = {"review": "in a review", "file": "in the file", "correction": "in a correction"}
_GREEN, _RED = "#21a353", "#e03c3c"
_MAX_CHARS = 20_000


def show_figures(change: AgreementChange, before: str, after: str, noun: str = "label") -> None:
    """Show the verdict on a change, and its figures. `before` and `after` say what each was."""
    show.verdict(change_verdict(change, noun), good=IS_GOOD.get(change.outcome))
    if notes := change_notes(change):
        show.say(" ".join(notes))
    show_table(change, before, after)


def show_table(change: AgreementChange, before: str, after: str) -> None:
    """Show the agreement before and after a change."""
    if not change.after.labels:
        return
    sides = (("Before", before, change.before), ("After", after, change.after))
    rows = [
        [when, what, percent(side.agreement), percent_range(side.ci), kappa_text(side.kappa)]
        for when, what, side in sides
    ]
    header = ["When", "Graded by", "Agreement", "95% interval", "Kappa"]
    show.table(TextTable("Agreement before and after", header, rows), titled=False)


def asks_for_held_out(explanation: str) -> bool:
    """Draw the button that lists the held-out cases, and return whether it was clicked."""
    show.note(explanation)
    return st.button("List the held-out cases too", icon=":material/visibility:")


def show_cases(
    labels: Sequence[Label], before: Verdicts, after: Verdicts, parameter: str = "cases"
) -> None:
    """List the cases that were fixed, broken or are still wrong. `before` may be empty.

    The address keeps the choice among those under the name `parameter`.
    """
    if not labels:
        return
    groups = _groups(labels, before, after)
    filled = [name for name, members in groups.items() if members]
    if not filled:
        show.say("The judge got none of the listed cases wrong.")
        return
    chosen = address.choice(
        "Cases to read",
        parameter,
        list(groups),
        filled[0],
        show=lambda name: f"{name.capitalize()} ({len(groups[name]):,})",
        widget=st.radio,
        horizontal=True,
    )
    for item in workspace().rubric_trials.read(show.paged(groups[chosen])):
        label = item.label
        lines = [_peoples_line(label)]
        if before:
            lines.append(_judges_line("Before", label, before))
        lines.append(_judges_line("After" if before else "The judge", label, after))
        sides = []
        for letter, run_id, result in zip("AB", label.run_ids, item.results, strict=False):
            model = workspace().runs.get(run_id).model
            name = Name(f"{letter}: {model}" if len(item.results) > 1 else model)
            words, calls = words_and_call_lines(result.answer.output or "")
            sides.append(
                {
                    "name": name,
                    "text": words,
                    "tool_calls": [(calls, False)] if calls else [],
                    "columns": shown_columns(result.answer),
                }
            )
        show.card(
            "side_by_side",
            heading=f"Case {item.case.id}",
            link=None,
            case=item.case,
            asked=item.question,
            sides=sides,
            votes=lines,
            limit=_MAX_CHARS,
        )


def _groups(labels: Sequence[Label], before: Verdicts, after: Verdicts) -> dict[str, list[Label]]:
    """Sort the labels by what became of them. Those that are right, and were not wrong, are left out."""
    names = ["broken", "fixed", "still wrong"] if before else ["wrong"]
    groups: dict[str, list[Label]] = {name: [] for name in names}
    for label in labels:
        old, new = (verdicts.get(label.key, (None, ""))[0] for verdicts in (before, after))
        if new is None:
            if label.key in after:
                groups.setdefault("no verdict", []).append(label)
        elif label.verdict is None:
            continue
        elif new == label.verdict:
            if old and old != new:
                groups["fixed"].append(label)
        elif old == label.verdict:
            groups["broken"].append(label)
        else:
            groups[names[-1]].append(label)
    # A link to this group must keep its meaning after every case has got a verdict.
    groups.setdefault("no verdict", [])
    return groups


def _peoples_line(label: Label) -> VoteLine:
    said = _WORDS[label.verdict] if label.verdict else "no majority"
    text = f"People, {_SOURCES[label.source]}: {said}"
    if len(set(label.votes)) > 1 and label.verdict:
        text += f" ({label.votes.count(label.verdict)} of {len(label.votes)})"
    notes = []
    for note, first in zip(label.notes, label.shown_first, strict=True):
        is_turned = first == "b" and len(label.run_ids) > 1
        notes.append(("Their note, in which A and B are exchanged" if is_turned else "Note", note))
    return VoteLine(text, None, "", notes)


def _judges_line(when: str, label: Label, verdicts: Verdicts) -> VoteLine:
    verdict, reason = verdicts.get(label.key, (None, ""))
    if verdict is None:
        cause = [("Cause", hints.reworded(reason))] if reason else []
        return VoteLine(f"{when}: no verdict", None, "", cause)
    colour = _GREEN if verdict == label.verdict else _RED
    return VoteLine(f"{when}: {_WORDS[verdict]}", colour, "", [("Why", reason)] if reason else [])
