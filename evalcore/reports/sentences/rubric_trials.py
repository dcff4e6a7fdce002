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


def no_labels_text(found: int) -> str:
    """Say why there is nothing to try a draft on, given how many labels there are in all."""
    if not found:
        return f"Nobody has graded these answers yet. {HOW_TO_GET_LABELS}"
    return (
        "All these labels were used to tune the rubric, so they cannot show whether it agrees with "
        f"people. New ones are needed. {HOW_TO_GET_LABELS}"
    )


def selection_notes(found: int, unused: int, tried: int) -> list[str]:
    """Say which labels a trial leaves out, if any."""
    notes = []
    if unused < found:
        notes.append(
            f"The trial leaves out {count(found - unused, 'label')} that tuned the rubric, because "
            "they would flatter it."
        )
    if tried < unused:
        notes.append(
            f"It takes a random sample of {tried:,} of the {unused:,} labels, which is the same "
            "for every draft."
        )
    return notes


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


def describe_trial(result: TrialResult) -> TrialResult:
    """Return a result with its sentences."""
    first = result.judges[0]
    if not first.agreement.labels and first.failure:
        verdict = f"{first.name} gave no verdict, so nothing is known of the draft under it."
        notes = [_as_sentence(first.failure)]
    elif result.change:
        verdict, notes = change_verdict(result.change), change_notes(result.change)
    elif not first.agreement.labels:
        verdict, notes = "The labels of this trial have all been withdrawn.", []
    else:
        verdict = f"The draft agrees with people on {agreement_text(first.agreement)}."
        notes = [comparison_text("")]
        if picked := sum(not label.can_test for label in result.labels):
            notes.append(PICKED_LABELS)
            if picked < len(result.labels):
                notes.append(f"The figure leaves out those {picked:,}.")
    return replace(result, verdict=verdict, notes=tuple(notes), judge_verdict=_which_judge(result))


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
    agreed, labels = percent(judge.agreement.agreement), count(judge.agreement.labels, "label")
    return f"agrees with people on {agreed} of {labels}, {cost}"


def _why_none(result: TrialResult) -> str:
    levels = {judge.level for judge in result.judges} - {"unchecked"}
    opening = "No judge can be called good enough"
    if not any(judge.agreement.labels for judge in result.judges):
        return f"{opening}, because none gave a verdict."
    if not levels:
        return f"{opening} on answers that somebody picked. {HOW_TO_GET_LABELS}"
    if levels == {"too few"}:
        return f"{opening} yet: that takes verdicts on at least {MIN_QUESTIONS} labelled questions."
    if levels <= {"too few", "too alike"}:
        return f"{opening} yet: nearly all the labels say the same, so any judge could do well."
    if "partly" in levels:
        return f"{opening} yet. More labels, or a clearer rubric, may change that."
    return f"{opening} with this draft: agreement with people is too low."
