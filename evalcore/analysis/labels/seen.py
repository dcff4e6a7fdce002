"""Which labelled questions a rubric has seen. Their labels are no evidence for it.

Editing by hand is tuning too. So a rubric has seen the questions that tuned it, those that a trial
had shown before it was written, and those that its text names.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from evalcore.analysis.labels.named_cases import named_questions
from evalcore.analysis.labels.records import Label
from evalcore.records.datasets import Case
from evalcore.records.rubrics import Rubric
from evalcore.records.text import digest, fold
from evalcore.scorers.judges.presets import PRESETS
from evalcore.store import Store
from evalcore.store.shown_labels import ShownLabels

Place = tuple[str, int]
"""A labelled answer, as the id of its run and the position of its case."""


def seen_questions(store: Store, rubric: Rubric, places: Iterable[Place]) -> set[str]:
    """Return the keys of the questions that a rubric has seen, given the labelled answers."""
    seen = rubric.seen_questions | _shown_before(rubric, store.shown_labels.all())
    if not _is_preset(rubric):
        seen |= named_questions(rubric, _read(store, places))
    return seen


def places_of(labels: Sequence[Label]) -> list[Place]:
    """Return the answers that some labels are on."""
    return [place for x in labels for place in zip(x.run_ids, x.positions, strict=True)]


def note_shown(
    store: Store, labels: Sequence[Label], rubric_name: str, written: Iterable[Rubric]
) -> None:
    """Record that labels are open to view. `written` has the rubrics that exist by now."""
    questions, name_key = {label.question for label in labels}, _name_key(rubric_name)
    with store.database.locked():
        records = store.shown_labels.all()
        noted = {key for shown in records if shown.rubric == name_key for key in shown.questions}
        if questions <= noted:
            return
        earlier = {rubric.fingerprint for rubric in written}
        earlier.update(*(shown.earlier_rubrics for shown in records))
        runs = [store.runs.get(run_id) for run_id in {run_id for run_id, _ in places_of(labels)}]
        shown = ShownLabels(
            questions=tuple(sorted(questions - noted)),
            rubric=name_key,
            earlier_rubrics=tuple(sorted(earlier)),
            dataset_ids=tuple(sorted({run.dataset.id for run in runs})),
        )
        store.shown_labels.add(shown)


def with_shown_questions(store: Store, rubric: Rubric, tried_as: str) -> Rubric:
    """Add to `tuned_on` what trials under a name had shown before this wording was written.

    An exported rubric then takes that with it, to a workspace that has no record of the trials.
    """
    own = [shown for shown in store.shown_labels.all() if shown.rubric == _name_key(tried_as)]
    added = _shown_before(rubric, own) - set(rubric.tuned_on)
    return rubric.replace(tuned_on=(*rubric.tuned_on, *sorted(added)))


def _shown_before(rubric: Rubric, records: Sequence[ShownLabels]) -> set[str]:
    if _is_preset(rubric):
        return set()
    fingerprint = rubric.fingerprint
    before = [shown for shown in records if fingerprint not in shown.earlier_rubrics]
    return {question for shown in before for question in shown.questions}


def _is_preset(rubric: Rubric) -> bool:
    return rubric.fingerprint in {preset.fingerprint for preset in PRESETS.values()}


def _name_key(name: str) -> str:
    return digest(fold(name))


def _read(store: Store, places: Iterable[Place]) -> Iterator[tuple[Case, list[str]]]:
    positions = defaultdict(set)
    for run_id, position in places:
        positions[run_id].add(position)
    for run_id, own in positions.items():
        for case, results in store.results.with_cases(store.runs.get(run_id), sorted(own)):
            yield case, [result.answer.output or "" for result in results[:1]]
