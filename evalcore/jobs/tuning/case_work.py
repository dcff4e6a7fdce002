"""What people have done to labelled answers under Cases: their notes and their corrections."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from evalcore.analysis.labels.records import Label
from evalcore.analysis.tuning.records import CorrectedLabels
from evalcore.records.corrections import in_effect
from evalcore.records.runs import Run
from evalcore.records.tags import Annotation
from evalcore.store import Store


def with_case_notes(store: Store, runs: Sequence[Run], labels: Sequence[Label]) -> list[Label]:
    """Give each label the notes on its answers, and then those on its case as a whole."""
    by_place: dict[tuple[str, int], list[Annotation]] = defaultdict(list)
    for run in runs:
        for note in store.tags.find([run], kind="note"):
            if not note.repeat:  # A label is of the first answer.
                by_place[run.id, note.position].append(note)

    def notes_of(label: Label) -> tuple[str, ...]:
        names = ["answer A", "answer B"] if len(label.run_ids) == 2 else ["the answer"]
        on_answers, on_case = [], []
        for name, run_id, position in zip(names, label.run_ids, label.positions, strict=True):
            for note in by_place.get((run_id, position), ()):
                if note.run_id:
                    on_answers.append(f"on {name}: {note.text}")
                else:
                    on_case.append(f"on the case: {note.text}")
        return tuple(dict.fromkeys([*on_answers, *on_case]))

    return [replace(label, case_notes=notes_of(label)) for label in labels]


def corrected_labels(
    store: Store, runs: Sequence[Run], labels: Sequence[Label], tuned_on: Sequence[str]
) -> CorrectedLabels:
    """Sort the marks of answers with a corrected score by whether the teacher may read them."""
    verdicts = {}
    for run in runs:
        for position, results in store.results.at(run, store.corrections.positions(run)).items():
            if in_effect(results[0]):
                passed = results[0].status == "passed"
                verdicts[run.id, position] = "pass" if passed else "fail"

    tuning_questions = set(tuned_on)
    usable, held_out, outranked = [], 0, 0
    for label in labels:
        verdict = verdicts.get((label.run_ids[0], label.positions[0]))
        if verdict is None:
            continue
        if label.question not in tuning_questions:
            held_out += 1
        elif verdict != label.verdict:
            outranked += 1
        else:
            usable.append(label.key)
    return CorrectedLabels(usable=tuple(usable), held_out=held_out, outranked=outranked)
