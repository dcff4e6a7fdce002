"""Keeping the verdicts of trials, so that no later trial asks for them again.

The cache of replies would not do: it lasts a day, and never stands in for a free model.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from evalcore.analysis.labels.records import Label
from evalcore.analysis.rubric_trial.records import TrialVerdict
from evalcore.records.base import Record
from evalcore.records.rubrics import Rubric
from evalcore.records.text import digest
from evalcore.store import Store


class _Sheet(Record):
    """One judge's verdicts under one rubric, on one run or pair of runs, by the key of a label."""

    verdicts: dict[str, TrialVerdict]


class VerdictSheets:
    """The stored verdicts. A sheet is named after its runs, and is deleted with any of them."""

    def __init__(self, store: Store) -> None:
        self._database = store.database
        self._sheets = store.documents.collection("trial verdicts", _Sheet)

    def get(self, labels: Sequence[Label], judge: str, rubric: Rubric) -> dict[str, TrialVerdict]:
        """Return the verdicts on these labels, in their order. `judge` is a judge's fingerprint."""
        with self._database.read():
            by_runs = {
                run_ids: self._verdicts(_name(run_ids, judge, rubric))
                for run_ids in {label.run_ids for label in labels}
            }
        return {
            label.key: by_runs[label.run_ids][label.key]
            for label in labels
            if label.key in by_runs[label.run_ids]
        }

    def add(self, given: Iterable[tuple[Label, TrialVerdict]], judge: str, rubric: Rubric) -> None:
        """Store verdicts, in place of any earlier ones on the same labels."""
        by_name: dict[str, dict[str, TrialVerdict]] = defaultdict(dict)
        for label, verdict in given:
            by_name[_name(label.run_ids, judge, rubric)][label.key] = verdict
        with self._database.write():
            for name, verdicts in by_name.items():
                self._sheets.put(name, _Sheet(verdicts=self._verdicts(name) | verdicts))

    def delete_on(self, run_id: str) -> None:
        """Remove every verdict on the answers of a run."""
        for name in self._sheets.names():
            if run_id in name.partition(" ")[0].split(","):
                self._sheets.delete(name)

    def _verdicts(self, name: str) -> dict[str, TrialVerdict]:
        sheet = self._sheets.get(name)
        return sheet.verdicts if sheet else {}


def _name(run_ids: Sequence[str], judge: str, rubric: Rubric) -> str:
    return f"{','.join(run_ids)} {digest(judge, rubric.fingerprint)}"
