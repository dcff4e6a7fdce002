"""Sentences about trying a draft rubric, and several judges, on people's labels."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from evalcore.analysis.labels.change import MIN_QUESTIONS
from evalcore.analysis.rubric_trial.records import JudgeFigures, TrialResult
from evalcore.records.estimates import CostEstimate
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import Run
from evalcore.records.text import count, dollars, percent, with_and
from evalcore.records.votes import failure_cause
from evalcore.reports.sentences.agreement_changes import (
    PICKED_LABELS,
    agreement_text,
    change_notes,
    change_verdict,
)
from evalcore.reports.sentences.costs import estimate_text

HOW_TO_GET_LABELS = (
    "Mark some answers as pass or fail in a blind review, or add a file with a column of people's "
    "grades."
)
NO_LABELS = f"Nobody has graded these answers yet. {HOW_TO_GET_LABELS}"
_WHY_SEEN = "their cases were open to view before it was written, tuned it, or are named in it"
_ALL_SEEN = f"None of these labels can test the draft, because {_WHY_SEEN}."


def selection_notes(found: int, tried: int, seen: int) -> list[str]:
    """Say which labels a trial leaves out, and how many of the rest the draft has seen."""
    notes = []
    if tried < found:
        notes.append(
            f"The trial takes a random sample of {tried:,} of the {found:,} labels, which is the "
            "same for every draft."
        )
    if seen == tried:
        notes.append(_ALL_SEEN)
    elif seen:
        notes.append(f"The verdict will rest on {count(tried - seen, 'held-out label')}.")
    return notes


def unlisted_text(unlisted: int) -> str:
    """Say that some cases are not listed, and what listing them would cost."""
    return (
        f"The cases of {count(unlisted, 'label')} are held out and not listed, so that they can "
        "test your next draft. Once you list them, they can test no later draft of any rubric. "
        "That cannot be undone."
    )


def unlisted_disagreements_text(unlisted: int, total: int) -> str:
    """Say how many of Trust's disagreements are not listed, and what listing them would cost."""
    return (
        f"Held out and not listed: {unlisted:,} of {count(total, 'disagreement')}. The held-out "
        "cases are kept to test your next draft. Once you list them, none of these labels can test "
        "a later draft of any rubric. That cannot be undone."
    )


def partly_listed_text(result: TrialResult) -> str:
    """Say how many of the fixed and the broken cases are listed, where some are held out."""
    change = result.change_on_all
    if change is None:
        return ""
    listed = {label.key for label in result.labels}
    sentences = []
    for name, keys in (("Fixed", change.fixed), ("Broken", change.broken)):
        shown = sum(key in listed for key in keys)
        if shown < len(keys):
            sentences.append(
                f"{name}: {len(keys):,} in all, which is {shown:,} listed here and "
                f"{len(keys) - shown:,} held out."
            )
    return " ".join(sentences)


def before_name(
    saved: Rubric | None, judge: str, runs: Sequence[Run] = (), judges: Sequence[str] = ()
) -> str:
    """Name what a draft is compared with: a saved version, some runs' grading or pairwise judges."""
    if saved:
        return f"the saved version {saved.version}, judged by {judge}"
    if judges:
        return f"the votes that {with_and(judges)} gave"
    if not runs:
        return ""
    graders = with_and(list(dict.fromkeys(name for run in runs for name in _graders(run))))
    ids = sorted((run.id for run in runs), key=int)
    return f"what graded {'run' if len(ids) == 1 else 'runs'} {with_and(ids)}: {graders}"


def _graders(run: Run) -> list[str]:
    scoring = run.spec.scoring
    names = [f"the scorer “{spec.name}”" for spec in scoring.scorers]
    if scoring.rubric and scoring.judge:
        rubric = scoring.rubric
        names.append(f"{scoring.judge.label} with version {rubric.version} of “{rubric.name}”")
    return names + [f"the file's “{each.column}”" for each in scoring.file_scores if each.decides]


def comparison_text(before: str) -> str:
    """Say what a draft will be compared with, given its `before_name`."""
    if before:
        return f"“Before” is {before}."
    return "There is no other grading to compare with, so the draft is measured by itself."


def trial_estimate_text(estimate: CostEstimate, attempt: int) -> str:
    """Say what a trial will cost, and that it is a further attempt if it is one."""
    text = "Every verdict is stored already, so this costs nothing."
    if estimate.calls:
        # Every call is to a judge, which need not be said again.
        text = estimate_text(estimate.replace(judge_calls=0), work="trial")
    if attempt > 1:
        text += f" This is attempt {attempt:,} on these labels, and each makes the test stricter."
    return text


def gaps_text(causes: Mapping[str, Sequence[str]]) -> str:
    """Say which judges gave no verdict, given the cause of each of their failures."""
    return " ".join(
        f"{judge} gave no verdict {count(len(own), 'time')}. {_as_sentence(own[0])}"
        for judge, own in causes.items()
    )


def _as_sentence(cause: str) -> str:
    text = failure_cause(cause).removesuffix(".")
    if text.startswith("the "):
        text = f"T{text[1:]}"
    return f"{text}."


def describe_trial(result: TrialResult, picked: int) -> TrialResult:
    """Return a result with its sentences. `picked` counts the corrections and reviews out of turn."""
    first, tried = result.judges[0], len(result.labels) + result.unlisted
    noun = "held-out label" if result.seen else "label"
    if not first.agreement.labels and first.failure:
        verdict = f"{first.name} gave no verdict, so nothing is known of the draft under it."
        notes = [_as_sentence(first.failure)]
    elif not tried or not (first.agreement.labels or result.change):
        verdict, notes = "The labels of this trial have all been withdrawn.", []
    elif result.seen == tried:
        verdict = f"Not tested. {_ALL_SEEN}"
        notes = [*_on_all_labels(result), f"A test needs new labels. {HOW_TO_GET_LABELS}"]
    elif result.change:
        verdict = _under_judge(result, change_verdict(result.change, noun))
        notes = change_notes(result.change, "held-out case" if result.seen else "case")
        notes += [*_seen_notes(result), *_on_all_labels(result)]
    else:
        agreement = agreement_text(
            first.agreement, noun if picked < tried - result.seen else "label"
        )
        verdict = f"Judged by {first.name}, the draft agrees with people on {agreement}."
        notes = [comparison_text(""), *_seen_notes(result)]
        if picked:
            notes.append(PICKED_LABELS)
            if picked < tried - result.seen:
                notes.append(f"The figure leaves out those {picked:,}.")
    if result.seen < tried:
        verdict += _best_judge_text(result)
    return replace(result, verdict=verdict, notes=tuple(notes), judge_verdict=_which_judge(result))


def _under_judge(result: TrialResult, verdict: str) -> str:
    if len(result.judges) == 1:
        return verdict
    return f"{verdict.removesuffix('.')}, judged by {result.judges[0].name}."


def _best_judge_text(result: TrialResult) -> str:
    """Name the judge that agrees most, if it is not the first and gave verdicts on most labels."""
    first, *others = result.judges
    answering = [judge for judge in others if judge.agreement.labels > judge.without_verdict]
    best = max([first, *answering], key=lambda judge: judge.agreement.agreement or 0)
    if best is first:
        return ""
    agreed = f"{percent(best.agreement.agreement)} of {best.agreement.labels:,}"
    return f" The highest agreement is that of {best.name}, with {agreed}."


def _seen_notes(result: TrialResult) -> list[str]:
    if not result.seen:
        return []
    return [f"The other {count(result.seen, 'label')} would flatter the draft: {_WHY_SEEN}."]


def _on_all_labels(result: TrialResult) -> list[str]:
    change = result.change_on_all
    if not result.seen or change is None or not change.after.labels:
        return []
    tested = result.change or change
    return [
        f"On all {count(change.after.labels, 'label')}, which is no test, agreement went from "
        f"{percent(change.before.agreement)} to {percent(change.after.agreement)}, with "
        f"{_total_text(change.fixed, tested.fixed, 'fixed')} and "
        f"{_total_text(change.broken, tested.broken, 'broken')}."
    ]


def _total_text(changed: Sequence[str], held_out: Sequence[str], word: str) -> str:
    """Write a count with its parts, as in "14 fixed (the 6 held out and 8 more)"."""
    text = f"{len(changed):,} {word}"
    if 0 < len(held_out) < len(changed):
        text += f" (the {len(held_out):,} held out and {len(changed) - len(held_out):,} more)"
    return text


def _which_judge(result: TrialResult) -> str:
    choice = result.choice
    by_name = {judge.name: judge for judge in result.judges}
    if not choice.good_enough:
        return _why_none(result)
    if choice.cheapest is None:
        unknown = [name for name in choice.good_enough if by_name[name].usd_per_thousand is None]
        return (
            f"{with_and(choice.good_enough)} are good enough. Which is cheapest is open, because "
            f"the cost of {with_and(unknown)} is unknown."
        )
    chosen = by_name[choice.cheapest]
    if len(result.judges) == 1:
        opening = f"{chosen.name} is good enough"
    elif len(choice.good_enough) == 1:
        opening = f"{chosen.name} is the only judge shown to be good enough"
    else:
        opening = f"{chosen.name} is the cheapest judge that is good enough"
    sentences = [f"{opening}: it {_standing(chosen, result)}."]
    if choice.clearly_better:
        better = by_name[choice.clearly_better]
        sentences.append(f"{better.name} is clearly better still: it {_standing(better, result)}.")
    open_cheaper = [
        judge.name
        for judge in result.judges
        if judge.level == "partly" and _is_cheaper(judge, chosen)
    ]
    if open_cheaper:
        sentences.append(f"These labels do not confirm the cheaper {with_and(open_cheaper)}.")
    return " ".join(sentences)


def _is_cheaper(judge: JudgeFigures, other: JudgeFigures) -> bool:
    if judge.usd_per_thousand is None or other.usd_per_thousand is None:
        return False
    return judge.usd_per_thousand < other.usd_per_thousand


def _standing(judge: JudgeFigures, result: TrialResult) -> str:
    units = "answers" if result.basis == "marks" else "pairs"
    if judge.usd_per_thousand is None:
        cost = "at an unknown cost"
    elif judge.usd_per_thousand == 0:
        cost = "and costs nothing"
    else:
        cost = f"at {dollars(judge.usd_per_thousand)} for 1,000 {units}"
    agreed = percent(judge.agreement.agreement)
    labels = count(judge.agreement.labels, "held-out label" if result.seen else "label")
    return f"agrees with people on {agreed} of {labels}, {cost}"


def _why_none(result: TrialResult) -> str:
    levels = {judge.level for judge in result.judges} - {"unchecked"}
    opening = "No judge can be called good enough"
    if not any(judge.agreement.labels for judge in result.judges):
        return f"{opening}, because none gave a verdict."
    if not levels and result.seen:
        return f"{opening} on labels that the draft may have been written to fit."
    if not levels:
        return f"{opening} on answers that somebody picked. {HOW_TO_GET_LABELS}"
    if levels == {"too few"}:
        kind = "held-out" if result.seen else "labelled"
        return f"{opening} yet: that takes verdicts on at least {MIN_QUESTIONS} {kind} questions."
    if levels <= {"too few", "too alike"}:
        return f"{opening} yet: nearly all the labels say the same, so any judge could do well."
    if "partly" in levels:
        return f"{opening} yet. More labels, or a clearer rubric, may change that."
    return f"{opening} with this draft: agreement with people is too low."
