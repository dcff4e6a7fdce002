"""Testing a model's themes on its labels of the held-out cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalcore.analysis.clusters import cluster_numbers
from evalcore.analysis.explanation import association, confirmation
from evalcore.analysis.explanation.reasons.records import FailureKind
from evalcore.analysis.explanation.records import Association, Reason
from evalcore.analysis.found_cases import FoundCases, Span
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.records.text import digest
from evalcore.records.themes import CaseLabels, ThemeSearch
from evalcore.stats.fisher import fisher_test
from evalcore.stats.intervals import ALPHA, Floats, Ints, Mask
from evalcore.stats.questions import coarsest
from evalcore.stats.sign_test import sign_test
from evalcore.store import Store


@dataclass(frozen=True)
class Labelled:
    """The latest search on some runs, with those of its labels that are on their present answers.

    Attributes:
        attempts: How many searches on these runs have tested themes. P-values are corrected for it.
        cases: The labels, with the answers of each case in the order in which the runs were given.
        failed: For each case, whether the first run's answer is a failure now.
        chars: For each case, the length of each of its answers.
    """

    search: ThemeSearch
    attempts: int
    cases: list[CaseLabels]
    failed: Mask
    chars: Ints

    @property
    def themes(self) -> tuple[str, ...]:
        """The themes that were tested."""
        return self.search.themes or ()

    def key_of(self, theme: str) -> str:
        """Return a theme's key. It is a hash, so that no model's text gets into an address."""
        kind = "reason" if self.search.is_of_pairs else "failure"
        return f"{kind}:{digest(theme)[:12]}"

    def showing(self, theme: int, side: int = 0) -> Mask:
        """Return the cases in which one run's answer shows the theme with this index."""
        return np.array([theme in case[side].themes for case in self.cases], dtype=bool)


def attempts_among(searches: Sequence[ThemeSearch]) -> int:
    """Count the ended searches that had a chance to confirm something."""
    return sum(bool(search.labels) for search in searches)


def corrected_p_values(p_values: Sequence[float], attempts: int) -> list[float]:
    """Correct for the number of themes, and for how often a model has been asked for themes."""
    return [min(1.0, attempts * p_value) for p_value in confirmation.adjusted(p_values)]


def latest_labels(store: Store, runs: Sequence[Run]) -> Labelled | None:
    """Read the search on one run or two that ended last, if any has."""
    searches = store.themes.ended([run.id for run in runs])
    if not searches:
        return None
    search = searches[-1]
    sides = [search.run_ids.index(run.id) for run in runs]
    present = []
    for run, side in zip(runs, sides, strict=True):
        results = store.texts.first_results(run, [case[side].position for case in search.labels])
        answers = zip(results["position"].tolist(), results["output_key"], strict=True)
        facts = zip(results["status"], results["chars"].tolist(), strict=True)
        present.append(dict(zip(answers, facts, strict=True)))

    cases, failed, chars = [], [], []
    for stored in search.labels:
        case = tuple(stored[side] for side in sides)
        answers_now = [
            of_run[answer.position, answer.answer_key]
            for answer, of_run in zip(case, present, strict=True)
            if (answer.position, answer.answer_key) in of_run
        ]
        if len(answers_now) < len(case):
            continue
        status = answers_now[0][0]
        if search.is_of_pairs or status in ("passed", "failed"):
            cases.append(case)
            failed.append(status == "failed")
            chars.append([length for _, length in answers_now])
    attempts = max(1, attempts_among(searches))
    return Labelled(search, attempts, cases, np.array(failed, dtype=bool), np.array(chars))


def confirm_reasons(
    labelled: Labelled, pairing: Pairing, values: PairedValues | None
) -> list[Reason]:
    """Return the themes that one run's answers clearly show more often, the clearest first."""
    if not labelled.cases:
        return []
    indexes = np.searchsorted(pairing.positions_a, [case[0].position for case in labelled.cases])
    groups = _groups(labelled.search, pairing, values.clusters if values else None)
    if groups is not None:
        groups = groups[indexes]
    shown = [
        (labelled.showing(at, 0), labelled.showing(at, 1)) for at in range(len(labelled.themes))
    ]
    differences = [in_b.astype(float) - in_a for in_a, in_b in shown]
    p_values = [_two_sided_p_value(difference, groups) for difference in differences]
    adjusted = corrected_p_values(p_values, labelled.attempts)
    kept = [at for at in np.argsort(adjusted, kind="stable").tolist() if adjusted[at] < ALPHA]
    associations = _associations(
        labelled, values, indexes, [differences[at] for at in kept], groups
    )
    reasons = []
    for at, with_winning in zip(kept, associations, strict=True):
        in_a, in_b = shown[at]
        reasons.append(
            Reason(
                key=labelled.key_of(labelled.themes[at]),
                name=labelled.themes[at],
                a=float(in_a.mean()),
                b=float(in_b.mean()),
                count_a=int(in_a.sum()),
                count_b=int(in_b.sum()),
                p_adjusted=adjusted[at],
                pairs=len(indexes),
                association=with_winning,
                skips_identical=bool(pairing.same_answers.any()),
            )
        )
    return reasons


def _groups(search: ThemeSearch, pairing: Pairing, clusters: Ints | None) -> Ints | None:
    """Cases that were called related when the model was asked stay so."""
    if clusters is None and search.cluster_by in pairing.a.dataset.metadata:
        clusters = cluster_numbers(pairing, search.cluster_by or "")
    return coarsest(pairing.questions, clusters)


def _two_sided_p_value(differences: Floats, groups: Ints | None) -> float:
    """Test in the direction of the counts that are shown, at the price of testing in both."""
    direction = np.sign(differences.sum())
    return min(1.0, 2 * sign_test(direction * differences, groups))


def _associations(
    labelled: Labelled,
    values: PairedValues | None,
    indexes: Ints,
    differences: Sequence[Floats],
    groups: Ints | None,
) -> Sequence[Association | None]:
    if values is None or not values.used[indexes].any():
        return [None] * len(differences)
    used = values.used[indexes]
    lengths = np.log1p(labelled.chars[used])
    return association.associations(
        values.gaps[indexes][used],
        [difference[used] for difference in differences],
        lengths[:, 1] - lengths[:, 0],
        None if groups is None else groups[used],
    )


def confirm_failure_kinds(labelled: Labelled) -> list[FailureKind]:
    """Return the themes that are clearly more common among failures, the most common first."""
    failed = labelled.failed
    failures, passes = int(failed.sum()), int((~failed).sum())
    if not failures or not passes:
        return []
    shown = [labelled.showing(at) for at in range(len(labelled.themes))]
    counts = [(int(each[failed].sum()), int(each[~failed].sum())) for each in shown]
    p_values = [
        fisher_test(of_failures, failures, of_passes, passes) for of_failures, of_passes in counts
    ]
    adjusted = corrected_p_values(p_values, labelled.attempts)
    kinds = [
        FailureKind(
            key=labelled.key_of(theme),
            name=theme,
            a=of_failures / failures,
            b=of_passes / passes,
            count_a=of_failures,
            count_b=of_passes,
            p_adjusted=p_adjusted,
            pairs=failures + passes,
            failures=failures,
            passes=passes,
        )
        for theme, (of_failures, of_passes), p_adjusted in zip(
            labelled.themes, counts, adjusted, strict=True
        )
        if p_adjusted < ALPHA
    ]
    return sorted(kinds, key=lambda kind: -kind.count_a)


def theme_cases(labelled: Labelled | None, key: str) -> FoundCases:
    """Return the labelled pairs in which an answer shows a theme, or the failures that do.

    Raises:
        EvalcoreError: If the latest search on these runs has no theme with this key.
    """
    keys = [labelled.key_of(theme) for theme in labelled.themes] if labelled else []
    if labelled is None or key not in keys:
        raise EvalcoreError(
            "That theme is not among those that a model last proposed for these runs."
        )
    theme = keys.index(key)
    cases = labelled.cases
    if not labelled.search.is_of_pairs:
        cases = [case for case, failed in zip(cases, labelled.failed, strict=True) if failed]
    showing = [case for case in cases if any(theme in answer.themes for answer in case)]
    quotes = {
        answer.answer_key: answer.themes[theme]
        for case in showing
        for answer in case
        if answer.themes.get(theme)
    }

    def spans(answer: str) -> list[Span]:
        quote = quotes.get(digest(answer))
        if not quote or quote not in answer:
            return []
        return [(answer.index(quote), answer.index(quote) + len(quote))]

    positions = np.array(sorted(case[0].position for case in showing), dtype=np.int64)
    return FoundCases(labelled.themes[theme], positions, len(labelled.cases), spans)
