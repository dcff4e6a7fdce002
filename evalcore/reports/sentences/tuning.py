"""Teaching a judge, in words: what it will do, why it cannot, and what came of it."""

from collections.abc import Sequence

from evalcore.analysis.labels.change import MIN_QUESTIONS
from evalcore.analysis.labels.records import Basis
from evalcore.analysis.tuning.records import Shortfall, Tuning
from evalcore.records.estimates import CostEstimate
from evalcore.records.models import Model
from evalcore.records.output_calls import readable_output
from evalcore.records.rubrics import GradedExample, Rubric
from evalcore.records.runs import Run
from evalcore.records.text import clip, count, with_and
from evalcore.records.whole_question import split_transcript
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.judges import usual_cause

HELD_OUT = "held-out label"
JUDGE_ALONE = (
    "Scorers also decide whether these answers pass. The figures here are those of the judge alone, "
    "on every labelled answer."
)
NO_PAIRWISE_JUDGE = (
    "No pairwise judge has been asked about these runs here, so “before” is this one, untaught."
)
ONE_SIDED = (
    "Nearly all the held-out labels say the same, so a judge that always said so would do as well as "
    "a good one. Review more cases, until at least three of those labels say otherwise."
)
NO_PROPOSAL = (
    "There is no draft. The judge's disagreements with people gave no new guideline, and none of "
    "them can serve as an example."
)
UNFINISHED = "The draft has not been tested yet, so there is no result."
WORSE = "Do not use this draft. The judge agrees with people more often as it is."
WORSE_NOT_SAVED = "The draft was not saved, because the judge did worse with it."
UNTESTED_NOT_SAVED = "The draft was not saved, because too little of its test has been done."

_KINDS = {"marks": "marks of pass or fail", "choices": "choices between two answers"}
_VERDICTS = {
    "pass": "People passed it.",
    "fail": "People failed it.",
    "first": "People preferred the first answer.",
    "second": "People preferred the second answer.",
    "tie": "People saw a tie.",
}
_EXAMPLE_CHARS = 200


def tuning_title(judge: Model, runs: Sequence[Run]) -> str:
    """The title of the job that teaches a judge. It has no name that can change."""
    ids = with_and([run.id for run in runs])
    return f"Teaching {judge.label} on {'run' if len(runs) == 1 else 'runs'} {ids}"


def criteria_name(criteria: str | Rubric | None) -> str:
    """Say in a few words what a judge goes by."""
    if isinstance(criteria, Rubric):
        return f"the rubric “{criteria.name}”, version {criteria.version}"
    return f"the criteria “{clip(criteria)}”" if criteria else "the usual criteria"


def default_rubric_note(rubric: Rubric) -> str:
    """Say which rubric stands in where the runs have none."""
    return f"No judge has graded these runs by a rubric, so it starts from {criteria_name(rubric)}."


def named_by_cases_note(rubric: Rubric) -> str:
    """Say that the cases which name a built-in rubric will not go by its draft."""
    return (
        f"Cases that name “{rubric.name}” in their rubric column keep that built-in rubric. To have "
        "the draft grade them, save it and put its name in that column."
    )


def workspace_default_note(rubric: Rubric) -> str:
    """Say that the next version of a rubric will also grade other datasets."""
    return (
        f"“{rubric.name}” is this workspace's default rubric, so its next version will also grade "
        "later runs on other datasets."
    )


def both_kinds_note(basis: Basis) -> str:
    """Say which labels are used, where people have given both kinds."""
    return f"People have given both marks and choices. This uses their {_KINDS[basis]}."


def seen_labels_note(labels: int) -> str:
    """Say why some labels of the held-out half cannot test a draft."""
    return (
        f"The test leaves out {count(labels, 'held-out label')} that a trial has listed, or that "
        "the rubric was written to fit."
    )


def other_rubrics_note(labels: int, rubric: Rubric) -> str:
    """Say how many labels are on cases that the rubric does not grade."""
    return (
        f"This leaves out {count(labels, 'label')} on cases that “{rubric.name}” does not grade, "
        "because they go by another rubric or turn the judge off."
    )


def sample_note(tuning: int, held_out: int, labels: int) -> str:
    """Say that only some of many labels are used."""
    return (
        f"To bound the cost, this uses a sample of the {labels:,} labels: {tuning:,} to learn from, "
        f"those with notes first, and {held_out:,} drawn at random to test on."
    )


def later_version_note(start: Rubric, latest: Rubric) -> str:
    """Say that a draft lacks the changes of a version that has been saved since."""
    return (
        f"This starts from version {start.version} of “{latest.name}”, and version "
        f"{latest.version} is the latest. To build on that one, choose it as the rubric."
    )


def too_few_text(shortfall: Shortfall, basis: Basis, runs: int) -> str:
    """Say how many more labels a test needs."""
    if shortfall.to_review is None:
        advice = (
            "These runs have too few cases for that, so it needs labels on "
            f"{count(shortfall.new_questions, 'more question')}, in runs on more cases."
        )
    else:
        action = "choose the better answer in"
        if basis == "marks":
            action = "mark both answers in" if runs > 1 else "mark"
        advice = f"In Blind review, {action} {count(shortfall.to_review, 'more case')}."
    text = (
        "There are too few labels to teach the judge. About half of the questions are held out to "
        f"test the result. That takes {MIN_QUESTIONS} with a label, and there "
        f"{'is' if shortfall.held_out == 1 else 'are'} {shortfall.held_out:,}. {advice}"
    )
    if shortfall.corrections:
        text += (
            f" Corrections and reviews out of turn ({shortfall.corrections:,} here) can teach a "
            "judge but not test one, because somebody picked those answers."
        )
    return text


def in_a_file_note(shortfall: Shortfall) -> str:
    """Say how many labels to add to a file, where nobody can tell which will be held out."""
    return (
        f"If you add people's grades to a file instead, {count(shortfall.new_questions, 'more question')} "
        "will almost always do."
    )


def no_disagreements_text(state: Tuning) -> str:
    """Say that the judge has nothing to learn from the labels that a teacher may see."""
    return (
        "There is nothing to teach: the judge has no disagreement with people on the "
        f"{count(len(state.tuning), 'label')} that it may learn from. The other "
        f"{len(state.held_out):,} are held out, and never teach it."
    )


def tuning_estimate_text(state: Tuning, estimate: CostEstimate, attempt: int) -> str:
    """Say what the job will do and cost, from the state in which it will start."""
    if not estimate.calls:
        return "This has been done already, and its result is stored, so no call is needed."
    held_out = count(len(state.held_out), HELD_OUT)
    if state.draft:
        work = f"The test of the draft on {held_out} goes on where it stopped."
    else:
        source = f"the judge's disagreements with {count(len(state.tuning), 'label')}"
        if not state.unjudged:
            source = count(len(state.disagreements), "disagreement")
        work = (
            f"A model drafts guidelines for {criteria_name(state.criteria)}, from {source}. The "
            f"draft is then tested on {held_out}."
        )
    sentences = [work, estimate_text(estimate.replace(judge_calls=0), work="job")]
    if attempt > 1 and state.attempt is None:
        sentences.append(
            f"This is attempt {attempt:,} on these labels, and each one makes the test stricter."
        )
    return " ".join(sentences)


def draft_notes(state: Tuning, teacher: str) -> list[str]:
    """Say what a draft adds, and what it was made from."""
    assert state.draft
    guidelines = len(state.draft.guidelines) - len(state.base.guidelines)
    examples = len(state.draft.examples) - len(state.base.examples)
    notes = [
        f"The draft adds {count(guidelines, 'guideline')} by {teacher}, and "
        f"{count(examples, 'example')} with people's own verdicts. They come from "
        f"{count(len(state.tuning), 'other label')}, on which the judge disagreed with people "
        f"{count(len(state.disagreements), 'time')}. Those labels will never count as evidence "
        "for it."
    ]
    if state.unjudged:
        notes.append(f"The judge gave no verdict on {len(state.unjudged):,} of those labels.")
    if corrections := _corrections_note(state):
        notes.append(corrections)
    if isinstance(state.criteria, Rubric) and state.criteria.name != state.draft.name:
        notes.append(
            f"The draft has a name of its own, “{state.draft.name}”. The built-in "
            f"“{state.criteria.name}”, which other datasets go by, stays as it is."
        )
    return notes


def _corrections_note(state: Tuning) -> str | None:
    """Say how many corrected answers the teacher read, and why it did not read the others."""
    corrected = state.corrected
    total = len(corrected.usable) + corrected.held_out + corrected.outranked
    if not total:
        return None
    read = len(set(corrected.usable).intersection(state.shown))
    others = {
        "on held-out questions, which it never sees": corrected.held_out,
        "where a review or a file's grade says otherwise": corrected.outranked,
        "beyond the few cases that it reads": len(corrected.usable) - read,
    }
    text = f"People corrected {count(total, 'answer')}, and the model that drafts read {read:,}."
    if parts := [f"{number:,} {why}" for why, number in others.items() if number]:
        text += f" Left out: {'; '.join(parts)}."
    return f"{text} A correction can teach a judge, but never tests one."


def example_verdict(example: GradedExample) -> str:
    """Say what people made of an example."""
    return f"{_VERDICTS[example.verdict]} {example.reason}".strip()


def draft_lines(draft: Rubric) -> list[str]:
    """List a draft's guidelines, and the start of each of its examples."""
    lines = [f"Guidelines in the draft of “{draft.name}”:"] if draft.guidelines else []
    lines += [f"- {guideline}" for guideline in draft.guidelines]
    for number, example in enumerate(draft.examples, 1):
        turns, _ = split_transcript(example.question)
        texts = {"Question": turns, "Answer": readable_output(example.answer)}
        if example.other_answer is not None:
            texts["Second answer"] = readable_output(example.other_answer)
        lines += ["", f"Example {number}. {example_verdict(example)}"]
        lines += [f"  {name}: {clip(text, _EXAMPLE_CHARS)}" for name, text in texts.items()]
    return lines


def no_guidelines_text(cause: str) -> str:
    """Say why there is no draft to test."""
    return f"The model failed to propose guidelines. {usual_cause([cause])}"


def missing_verdicts_text(causes: Sequence[str]) -> str:
    """Say how often the judge failed, and the most frequent of the `causes`."""
    return f"The judge failed to give {count(len(causes), 'verdict')}. {usual_cause(causes)}"


def failing_judge_text(causes: Sequence[str]) -> str:
    """Say why a judge that has only failed is not asked further."""
    return (
        f"The judge failed on the first {count(len(causes), 'case')}, so it was not asked further. "
        f"{usual_cause(causes)}"
    )
