"""Remembering which cases were looked at in trials, and which of them a new run was tuned on.

Nobody can tell which earlier trial gave the idea for a wording. So a wording counts as tuned on
every case that had been tried, under any wording, by the time that it was last tried itself.
Only hashes are kept, so the history holds no text and is not tied to a dataset's name or version.
"""

import re
from collections.abc import Callable, Iterable, Sequence

from pydantic import Field

from evalcore.records.base import Record
from evalcore.records.datasets import Case, Dataset
from evalcore.records.models import Settings
from evalcore.records.runs import Run, RunSpec
from evalcore.records.text import digest
from evalcore.records.tuned_cases import TunedCases
from evalcore.store import Store

_ONLY_A_COLUMN = re.compile(r"\{[^{}]*\}")


class _TriedCase(Record):
    """A case that somebody has seen in a trial.

    Attributes:
        question: A hash of its question, without the context and the system text.
        whole: A hash of its question with those.
        failed_by: The model that had failed it, if it was not drawn at random.
    """

    question: str
    whole: str
    failed_by: str | None = None


class _History(Record):
    """All of a workspace's trials.

    Attributes:
        cases: The cases, in the order in which they were first tried.
        seen_by_text: For the hash of each prompt and system text, how many of them came before it.
    """

    cases: tuple[_TriedCase, ...] = ()
    seen_by_text: dict[str, int] = Field(default_factory=dict)

    def seen_for(self, settings: Settings) -> int:
        """How many of the cases a wording was tuned on."""
        return max((self.seen_by_text.get(key, 0) for key in _text_keys(settings)), default=0)

    def with_seen(self, wordings: Iterable[Settings], seen: int) -> "_History":
        """The history in which these wordings were tuned on at least the first `seen` cases."""
        seen_by_text = dict(self.seen_by_text)
        for settings in wordings:
            for key in _text_keys(settings):
                seen_by_text[key] = max(seen, seen_by_text.get(key, 0))
        return self.replace(seen_by_text=seen_by_text)


class TrialHistory:
    """The stored record of which wordings came after which cases."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._collection = store.documents.collection("trial history", _History)

    def note(
        self,
        wordings: Sequence[Settings],
        dataset: Dataset,
        cases: Sequence[Case],
        *,
        at_random: bool,
    ) -> None:
        """Record that some wordings were tried on some cases of a dataset."""
        failed_by = {} if at_random else _failures_among(self._store, dataset, cases)
        tried = [_tried(case, failed_by.get(_tried(case).whole)) for case in cases]
        with self._store.database.locked():
            old = self._read()
            all_cases = tuple(dict.fromkeys([*old.cases, *tried]))
            new = old.replace(cases=all_cases).with_seen(wordings, len(all_cases))
            if new != old:
                self._collection.put("", new)

    def hand_down(self, earlier: Sequence[Settings], later: Settings) -> None:
        """Record that a wording was made from earlier ones, and so from their cases."""
        with self._store.database.locked():
            history = self._read()
            if seen := max(map(history.seen_for, earlier), default=0):
                self._collection.put("", history.with_seen([later], seen))

    def cases_behind(self, settings: Settings) -> Sequence[_TriedCase]:
        """The cases that a wording was tuned on, in any dataset."""
        if not _text_keys(settings):
            return ()
        history = self._read()
        return history.cases[: history.seen_for(settings)]

    def _read(self) -> _History:
        return self._collection.get("") or _History()


def with_tuned_cases(store: Store, spec: RunSpec, cases: Callable[[], Iterable[Case]]) -> RunSpec:
    """Return a new run's settings with the cases that it was tuned on.

    `cases` reads the run's dataset, and is called only if the wording has been tried.
    """
    if spec.outputs_from:  # These answers were given before any trial that has followed.
        tried = _tried_for(store, store.runs.get(spec.outputs_from))
    else:
        tried = TrialHistory(store).cases_behind(spec.model)
    return spec.replace(tuned_on=_find(tried, cases()) if tried else None)


def _find(tried: Sequence[_TriedCase], cases: Iterable[Case]) -> TunedCases | None:
    """Find the tried questions among a dataset's cases."""
    by_hash: dict[str, list[_TriedCase]] = {}
    for each in tried:
        for key in {each.question, each.whole}:
            by_hash.setdefault(key, []).append(each)
    positions, failures, failed_models = [], [], set()
    for case in cases:
        # As in `Case.identity`, a context counts only where it tells two cases apart.
        hashes = _tried(case)
        if matches := by_hash.get(hashes.whole if case.shares_input else hashes.question):
            positions.append(case.position)
            if models := {each.failed_by for each in matches if each.failed_by is not None}:
                failures.append(case.position)
                failed_models |= models
    if not positions:
        return None
    return TunedCases(
        positions=tuple(positions),
        failures=tuple(failures),
        failed_models=tuple(sorted(failed_models)),
    )


def _tried_for(store: Store, run: Run) -> Sequence[_TriedCase]:
    """The cases that a stored run records, in the form in which another dataset can be searched."""
    tuned = run.spec.tuned_on
    if tuned is None:
        return ()
    tried = []
    for case in store.datasets.at(run.dataset, tuned.positions, outputs=False):
        tried.append(_tried(case))
        if case.position in tuned.failures:
            tried += [_tried(case, model) for model in tuned.failed_models]
    return tried


def _failures_among(store: Store, dataset: Dataset, cases: Sequence[Case]) -> dict[str, str]:
    """Find the run that failed most of these cases. Map the hash of each that it failed to its model."""
    worst: dict[str, str] = {}
    if not cases:
        return worst
    hash_by_key = {case.key: _tried(case).whole for case in cases}
    runs = [run for run in store.runs.all() if run.dataset.name == dataset.name]
    failed_keys = store.queries.failed_case_keys(runs, list(hash_by_key))
    for run in runs:
        failed = {hash_by_key[key]: run.spec.model.name for key in failed_keys.get(run.id, ())}
        if len(failed) > len(worst):
            worst = failed
    return worst


def _tried(case: Case, failed_by: str | None = None) -> _TriedCase:
    question = case.identity_without_background
    if not question.strip():  # A prompt makes this case's question out of its other columns.
        question = " ".join(text for _, text in sorted(case.metadata.items()))
    background = [text for _, text in case.question.background]
    return _TriedCase(
        question=_text_key(question),
        whole=_text_key(" ".join([question, *background])),
        failed_by=failed_by,
    )


def _text_keys(settings: Settings) -> list[str]:
    """The hashes of a wording's texts. A blank, or a bare "{input}", is nobody's wording."""
    texts = [(text or "").strip() for text in (settings.system, settings.prompt)]
    return [_text_key(text) for text in texts if text and not _ONLY_A_COLUMN.fullmatch(text)]


def _text_key(text: str) -> str:
    """A hash that is the same for copies which differ only in letter case and white space."""
    return digest(" ".join(text.casefold().split()))
