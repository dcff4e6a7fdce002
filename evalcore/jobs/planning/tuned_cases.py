"""Remembering which cases were looked at in trials, and which of them a new run was tuned on.

Nobody can tell which trial gave the idea for a wording, or the reason to choose it. So a wording
counts as tuned on every case that has been tried, unless it already had a run when that case was.
Only hashes are kept, so the history holds no text and is not tied to a dataset's name or version.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

from evalcore.records.base import Record
from evalcore.records.datasets import Case, Dataset
from evalcore.records.models import Settings
from evalcore.records.question_keys import question_key
from evalcore.records.runs import Run, RunSpec
from evalcore.records.text import digest
from evalcore.records.tuned_cases import TriedCase, TunedCases
from evalcore.store import Store

_ONLY_A_COLUMN = re.compile(r"\{[^{}]*\}")


class _Trial(Record):
    """A trial that showed something new.

    Attributes:
        cases: The cases that no earlier trial had shown, or not for the same reason.
        older_wordings: The hashes of the wordings that already had a run on that dataset.
    """

    cases: tuple[TriedCase, ...]
    older_wordings: tuple[str, ...]


class _History(Record):
    """All of a workspace's trials, oldest first."""

    trials: tuple[_Trial, ...] = ()


class TrialHistory:
    """The stored record of which cases were tried, and which wordings came before them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._collection = store.documents.collection("tried cases", _History)

    def note(
        self, dataset: Dataset, cases: Sequence[Case], *, at_random: bool, failures_of: str | None
    ) -> None:
        """Record that some cases were tried. `failures_of` is the run they were picked from, if known."""
        runs = _runs_on(self._store, dataset, cases)
        tried = [_tried(case).replace(at_random=at_random) for case in cases]
        if not at_random:
            sources = [run for run in runs if run.id == failures_of] or runs
            tried = _with_failures(self._store, sources, cases)
        wordings = {key for run in runs if (key := _wording_key(run.spec.model))}
        with self._store.database.locked():
            trials = self._read().trials
            known = {case for trial in trials for case in trial.cases}
            if new := tuple(case for case in tried if case not in known):
                trial = _Trial(cases=new, older_wordings=tuple(sorted(wordings)))
                self._collection.put("", _History(trials=(*trials, trial)))

    def cases_behind(self, settings: Settings) -> list[TriedCase]:
        """The cases that a wording was tuned on, in any dataset."""
        key = _wording_key(settings)
        if key is None:
            return []
        trials = [trial for trial in self._read().trials if key not in trial.older_wordings]
        return [case for trial in trials for case in trial.cases]

    def _read(self) -> _History:
        return self._collection.get("") or _History()


def with_tuned_cases(
    store: Store,
    spec: RunSpec,
    cases: Callable[[], Iterable[Case]],
    tried_elsewhere: Sequence[TriedCase] = (),
) -> RunSpec:
    """Return a new run's settings with the cases that it was tuned on.

    `cases` reads the run's dataset, and is called only if a trial came before the wording.
    `tried_elsewhere` has the cases that tuned it in another workspace.
    """
    if spec.outputs_from:  # These answers were given before any trial that has followed.
        tried = _tried_for(store, store.runs.get(spec.outputs_from))
    else:
        tried = TrialHistory(store).cases_behind(spec.model)
    tried += tried_elsewhere
    return spec.replace(tuned_on=_find(tried, cases()) if tried else None)


def tried_among(store: Store, spec: RunSpec, cases: Iterable[Case]) -> list[TriedCase]:
    """Those of some cases that a wording was tuned on, as the workspace's history has them."""
    tried = TrialHistory(store).cases_behind(spec.model)
    if not tried:
        return []
    questions = {_tried(case).question for case in cases}
    return [each for each in tried if each.question in questions]


def _find(tried: Sequence[TriedCase], cases: Iterable[Case]) -> TunedCases | None:
    """Find the tried questions among a dataset's cases."""
    by_hash: dict[str, list[TriedCase]] = defaultdict(list)
    for each in tried:
        for key in {each.question, each.whole}:
            by_hash[key].append(each)
    positions, failures, picked = [], [], []
    for case in cases:
        # As in `Case.identity`, a context counts only where it tells two cases apart.
        hashes = _tried(case)
        matches = by_hash.get(hashes.whole if case.shares_input else hashes.question)
        if not matches:
            continue
        positions.append(case.position)
        # A random sample is left out whole. Keeping only its failures would lower every rate.
        is_random = any(each.at_random for each in matches)
        if not is_random and (failed := [each for each in matches if each.failed_by is not None]):
            failures.append(case.position)
            picked += failed
    if not positions:
        return None
    return TunedCases(
        positions=tuple(positions),
        failures=tuple(failures),
        failed_models=tuple(sorted({each.failed_by for each in picked if each.failed_by})),
        failed_runs=tuple(sorted({each.failed_in for each in picked if each.failed_in})),
    )


def _tried_for(store: Store, run: Run) -> list[TriedCase]:
    """The cases that a stored run records, in the form in which another dataset can be searched."""
    tuned = run.spec.tuned_on
    if tuned is None:
        return []
    tried = []
    for case in store.datasets.at(run.dataset, tuned.positions, outputs=False):
        seen = _tried(case)
        tried.append(seen)
        if case.position in tuned.failures:
            sources = zip_longest(tuned.failed_models, tuned.failed_runs)
            tried += [seen.replace(failed_by=model or "", failed_in=uid) for model, uid in sources]
    return tried


def _runs_on(store: Store, dataset: Dataset, cases: Sequence[Case]) -> list[Run]:
    """The runs on any version of a dataset, and those on some of its cases under another name."""
    with_cases = store.queries.runs_with_cases([case.key for case in cases])
    return [
        run for run in store.runs.all() if run.dataset.name == dataset.name or run.id in with_cases
    ]


def _with_failures(store: Store, runs: Sequence[Run], cases: Sequence[Case]) -> list[TriedCase]:
    """Find the run that failed most of these cases, and mark each one that it failed."""
    failed_keys = store.queries.failed_case_keys(runs, [case.key for case in cases])
    worst = max(runs, key=lambda run: len(failed_keys.get(run.id, ())), default=None)
    tried = []
    for case in cases:
        seen = _tried(case)
        if worst and case.key in failed_keys.get(worst.id, ()):
            seen = seen.replace(failed_by=worst.spec.model.name, failed_in=worst.uid)
        tried.append(seen)
    return tried


def _tried(case: Case) -> TriedCase:
    question = case.identity_without_background
    if not question.strip():  # A prompt makes this case's question out of its other columns.
        question = " ".join(text for _, text in sorted(case.metadata.items()))
    background = [text for _, text in case.question.background]
    return TriedCase(
        question=question_key(question),
        whole=question_key(" ".join([question, *background])),
    )


def _wording_key(settings: Settings) -> str | None:
    """A hash of the very texts of a wording. A blank, or a bare "{input}", is nobody's wording."""
    system, prompt = ((text or "").strip() for text in (settings.system, settings.prompt))
    if not system and (not prompt or _ONLY_A_COLUMN.fullmatch(prompt)):
        return None
    return digest(system, prompt or "{input}")
