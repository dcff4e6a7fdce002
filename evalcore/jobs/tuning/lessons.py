"""The cases that a teacher is shown, and those of them that become a rubric's examples."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from evalcore.analysis.labels.records import Label
from evalcore.jobs.label_judge import LabelledCase, read_labelled
from evalcore.records.rubrics import GradedExample, Rubric
from evalcore.records.text import clip
from evalcore.store import Store

SHOWN_DISAGREEMENTS = 16
SHOWN_AGREEMENTS = 6
NEW_EXAMPLES = 4
_MAX_EXAMPLES = 8
"""A rubric that has this many examples gets no more."""
EXAMPLE_CHARS = 4_000
"""A longer case is no example. Part of it would not do, as that may lack what people judged."""
ALL_EXAMPLES_CHARS = 8_000
_REASON_CHARS = 300


def lessons_among(store: Store, labels: Sequence[Label], most: int) -> list[LabelledCase]:
    """Read up to `most` of some tuning labels: of each verdict in turn, and first those with notes.

    A case that addresses its judge is passed over, because it could dictate a guideline.
    """
    by_verdict: dict[str | None, list[Label]] = {}
    for label in sorted(labels, key=lambda label: not label.has_notes):
        by_verdict.setdefault(label.verdict, []).append(label)
    in_turn = [label for label in chain(*zip_longest(*by_verdict.values())) if label]
    cases = chain.from_iterable(read_labelled(store, in_turn))
    return list(islice((item for item in cases if not _addresses_judge(item)), most))


def new_examples(
    base: Rubric, disagreements: Sequence[LabelledCase], agreements: Sequence[LabelledCase]
) -> list[GradedExample]:
    """Quote a few whole cases with people's verdicts, to be added to a rubric's examples."""
    room = min(NEW_EXAMPLES, _MAX_EXAMPLES - len(base.examples))
    questions = {example.question for example in base.examples}
    chars = 0
    examples: list[GradedExample] = []
    for item in _candidates(disagreements, agreements):
        example = _quoted(item)
        size = len(example.question) + len(example.answer) + len(example.other_answer or "")
        fits = size <= EXAMPLE_CHARS and chars + size <= ALL_EXAMPLES_CHARS
        if fits and len(examples) < room and example.question not in questions:
            examples.append(example)
            questions.add(example.question)
            chars += size
    return examples


def as_reason(note: str) -> str:
    """Shorten a person's note to the reason of an example."""
    return clip(note, _REASON_CHARS)


def task_of(item: LabelledCase) -> str:
    """Return what was asked, with the context that the judge is shown beside a single answer."""
    case = item.case
    if len(item.results) == 1:
        case = case.with_columns(item.results[0].answer.columns)
    return item.question.with_contexts(case.question.contexts).transcript


def _candidates(
    disagreements: Sequence[LabelledCase], agreements: Sequence[LabelledCase]
) -> Iterator[LabelledCase]:
    """Put the judge's errors first, but among them a case of another verdict, if they have but one.

    Examples that all fail would teach a judge to fail everything.
    """
    wrong = [item for item in disagreements if _is_quotable(item)]
    verdicts = {item.label.verdict for item in wrong}
    right = [item for item in agreements if _is_quotable(item)]
    contrasts = [item for item in right if item.label.verdict not in verdicts]
    yield from wrong[:1]
    yield from contrasts[:1]
    yield from wrong[1:]


def _is_quotable(item: LabelledCase) -> bool:
    """People must be of one mind, and two answers must rest on the same context."""
    contexts = {
        item.case.with_columns(result.answer.columns).question.contexts for result in item.results
    }
    has_text = all((result.answer.output or "").strip() for result in item.results)
    return len(set(item.label.votes)) == 1 and len(contexts) == 1 and has_text


def _quoted(item: LabelledCase) -> GradedExample:
    label = item.label
    answers = [result.answer.output or "" for result in item.results]
    reason = as_reason(label.notes[0]) if label.notes else ""
    fields = {"question": task_of(item), "answer": answers[0], "reason": reason}
    if len(answers) == 1:
        return GradedExample.model_validate(fields | {"verdict": label.verdict})

    # The answers stand in the order in which the writer of the note saw them.
    first, second = "a", "b"
    if label.notes and label.shown_first[0] == "b":
        first, second = second, first
        answers.reverse()
    verdict = {first: "first", second: "second"}.get(label.verdict or "", "tie")
    fields |= {"answer": answers[0], "other_answer": answers[1], "verdict": verdict}
    return GradedExample.model_validate(fields)


def _addresses_judge(item: LabelledCase) -> bool:
    # The import is deferred so that only the work itself loads the detector.
    from evalcore.safety.injection.detector import addresses_judge

    answers = [result.answer.output or "" for result in item.results]
    return any(addresses_judge(text) for text in (task_of(item), *answers))
