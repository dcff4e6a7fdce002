"""What a rubric holds, and how one version of it differs from another."""

from evalcore.records.output_calls import readable_output
from evalcore.records.rubrics import Criterion, GradedExample, Rubric
from evalcore.records.text import clip, count
from evalcore.records.whole_question import split_transcript
from evalcore.records.yes_no import seems_to_ask_about_a_fault

VERDICT_WORDS = {
    "pass": "passes",
    "fail": "fails",
    "first": "the first is better",
    "second": "the second is better",
    "tie": "they are equally good",
}
_PART_WORDS = {"low": "a low score", "middle": "a middle score", "high": "a high score"}
_QUOTED_CHARS = 100


def kind_text(criterion: Criterion) -> str:
    """How a criterion is answered, in a few words."""
    if criterion.is_yes_no:
        return f"a yes/no question, where {criterion.good_answer} is good"
    if criterion.kind == "claims":
        return "a check of each claim against the context"
    return "a score from 0 to 10"


def tuning_note(questions: int) -> str:
    """Say what follows from a rubric's having been tuned."""
    return (
        f"This rubric was tuned on people's labels for {count(questions, 'question')}. Those "
        "labels are left out whenever its agreement with people is measured."
    )


def pairwise_rubric_text(rubric: Rubric) -> str:
    """Name a rubric, and say what a pairwise judge is given of it."""
    weights = []
    for each in rubric.criteria:
        kind = f" ({kind_text(each)})" if each.is_yes_no else ""
        weights.append(f"{each.name} {each.weight:.0%}{kind}")
    text = f"the rubric “{rubric.name}”, version {rubric.version}: {', '.join(weights)}."
    return " ".join([text, *guidance_lines(rubric, of_pairs=True)])


def guidance_lines(rubric: Rubric, *, of_pairs: bool) -> list[str]:
    """Say which guidelines and how many examples the pairwise judge, or the other, is given."""
    lines = [f"Guideline: “{guideline}”" for guideline in rubric.guidelines]
    if examples := sum(example.is_pair == of_pairs for example in rubric.examples):
        lines.append(f"The judge is shown {count(examples, 'graded example')}.")
    if rubric.tuned_on:
        lines.append(tuning_note(len(rubric.tuned_on)))
    return lines


def rubric_cautions(rubric: Rubric) -> list[str]:
    """Say where a valid rubric will not do what its author is likely to expect."""
    cautions = [
        f"“{each.name}” seems to ask about a fault, but “yes” is its good answer. If an answer "
        "should pass with “no”, make that the good one."
        for each in rubric.criteria
        if each.good_answer == "yes" and seems_to_ask_about_a_fault(each.description or each.name)
    ]
    if rubric.passing_score == 0 and not any(each.is_decisive for each in rubric.criteria):
        cautions.append("With a passing score of 0 and no critical criterion, every answer passes.")
    return cautions


def rubric_changes(old: Rubric, new: Rubric) -> list[str]:
    """What differs between two versions, a sentence each."""
    before = {criterion.name: criterion for criterion in old.criteria}
    after = {criterion.name: criterion for criterion in new.criteria}
    lines = [f"Removed “{name}”." for name in before if name not in after]
    for name, criterion in after.items():
        if name in before:
            lines += _criterion_changes(before[name], criterion)
        else:
            kind = "" if criterion.kind == "score" else f", as {kind_text(criterion)}"
            lines.append(f"Added “{name}” with weight {criterion.weight:g}{kind}.")
    if old.passing_score != new.passing_score:
        lines.append(f"Passing score: {old.passing_score:g} → {new.passing_score:g}.")
    if old.description != new.description:
        lines.append(f"Instructions: “{old.description}” → “{new.description}”.")
    lines += _guideline_changes(old, new) + _example_changes(old, new)
    if not lines and old.fingerprint != new.fingerprint:
        lines.append("The same parts are in another order, or one of them is repeated.")
    if added := set(new.tuned_on) - set(old.tuned_on):
        more = "more question" if old.tuned_on else "question"
        lines.append(f"Tuned on people's labels for {count(len(added), more)}.")
    return lines


def _criterion_changes(old: Criterion, new: Criterion) -> list[str]:
    lines = []
    if kind_text(old) != kind_text(new):
        lines.append(f"“{new.name}” was {kind_text(old)}, and is now {kind_text(new)}.")
    if old.critical != new.critical:
        lines.append(f"“{new.name}” is {'now' if new.critical else 'no longer'} critical.")
    for part in ("description", "weight", "low", "middle", "high"):
        was, now = getattr(old, part), getattr(new, part)
        if was != now:
            lines.append(f"“{new.name}”, {_PART_WORDS.get(part, part)}: “{was}” → “{now}”.")
    return lines


def _guideline_changes(old: Rubric, new: Rubric) -> list[str]:
    removed = [text for text in old.guidelines if text not in new.guidelines]
    added = [text for text in new.guidelines if text not in old.guidelines]
    return [
        *(f"Removed the guideline “{text}”" for text in removed),
        *(f"Added the guideline “{text}”" for text in added),
    ]


def _example_changes(old: Rubric, new: Rubric) -> list[str]:
    removed = [example for example in old.examples if example not in new.examples]
    lines = []
    for example in new.examples:
        if example in old.examples:
            continue
        earlier = next((each for each in removed if each.question == example.question), None)
        if earlier is None:
            lines.append(f"Added the example {_example_text(example)}")
            continue
        removed.remove(earlier)
        parts = [name for name, value in example if value != getattr(earlier, name)]
        changed = " and ".join(parts).replace("_", " ")
        lines.append(f"Changed the {changed} of the example {_example_text(example)}")
    return [f"Removed the example {_example_text(example)}" for example in removed] + lines


def _example_text(example: GradedExample) -> str:
    """An example in a sentence, with its long texts cut short."""
    answers = f"“{clip(readable_output(example.answer), _QUOTED_CHARS)}”"
    verdict = VERDICT_WORDS[example.verdict]
    if example.other_answer is None:
        judged = f"{answers} {verdict}"
    else:
        judged = f"of {answers} and “{clip(readable_output(example.other_answer), _QUOTED_CHARS)}”, {verdict}"
    turns, _ = split_transcript(example.question)
    return f"“{clip(turns, _QUOTED_CHARS)}”: {judged}. {example.reason}".strip()
