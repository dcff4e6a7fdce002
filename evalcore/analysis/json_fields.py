"""Accuracy on each field, where the expected answers are JSON objects.

One run is read as a pairing with itself.
"""

import json
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from evalcore.analysis.comparison_records import FieldGap
from evalcore.analysis.explanation.halves import shuffled_indexes
from evalcore.analysis.field_records import FieldAccuracy, FieldCoverage, RunFields
from evalcore.analysis.found_cases import FoundCases, Span
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing, Pairings
from evalcore.analysis.part_values import part_values
from evalcore.records.errors import EvalcoreError
from evalcore.records.runs import Run
from evalcore.scorers.json_fields import FieldMarker
from evalcore.scorers.parsing.json_values import FieldPath
from evalcore.scorers.rules.tool_calls import call_scorer
from evalcore.stats.intervals import ALPHA, Floats, Ints, holm
from evalcore.store import Store

MAX_ANSWERS = 5_000
"""Where a run has more answers than this, a random sample of the cases is read."""
MAX_FIELDS = 200
_MAX_CHARS = 5_000_000
_MIN_CASES = 200
"""Long answers and repeats make the sample smaller, but not smaller than this."""
_MANY_FIELDS = 30
_MIN_CASES_AMONG_MANY = 5
"""Among many fields, one that fewer cases have is data used as a key, such as a name or a date."""
_KEY_PREFIX = "field:"


class _RunMarks(NamedTuple):
    shares: dict[FieldPath, dict[int, float]]
    """For each field, by the turn in which a case was read, the share of its right answers."""
    without_json: int


@dataclass(frozen=True)
class _Fields:
    shares: dict[FieldPath, tuple[Floats, Floats]]
    """For each field, A's and B's value in each case that was read. NaN marks a case without one."""
    indexes: Ints
    """The indexes in the pairing of the cases that were read."""
    coverage: FieldCoverage


_FIELDS: WeakKeyDictionary[Pairing, _Fields | None] = WeakKeyDictionary()
"""Each pairing's marks, for as long as the pairing itself is kept."""


def field_gaps(
    pairing: Pairing, values: PairedValues
) -> tuple[tuple[FieldGap, ...], FieldCoverage | None]:
    """Test the gap on each field, with Holm's correction for the number of fields.

    `values` are those of the comparison. They say which cases are related, and where a run stopped.
    """
    fields = _fields(pairing)
    if fields is None:
        return (), None
    gaps, p_values = [], []
    for path, (a, b) in fields.shares.items():
        paired = part_values(pairing, values, fields.indexes, a, b)
        if paired.overall is None:
            continue
        p_values.append(paired.overall.p_value)
        gaps.append(
            FieldGap(
                name=field_name(path),
                key=_KEY_PREFIX + field_name(path),
                paired_cases=paired.used_cases,
                a=float(a[paired.used].mean()),
                b=float(b[paired.used].mean()),
                difference=paired.overall.value,
                ci=paired.overall.ci,
            )
        )
    tested = tuple(
        gap.replace(p_adjusted=p_adjusted, flagged=p_adjusted < ALPHA)
        for gap, p_adjusted in zip(gaps, holm(p_values), strict=True)
    )
    return tested, fields.coverage if tested else None


def run_fields(store: Store, pairings: Pairings, run: Run) -> RunFields | None:
    """Return one run's accuracy on each field, or None if no expected answer is a JSON object."""
    if not len(_positions_with_json(store, run)):
        return None
    fields = _fields(pairings.of(run, run))
    if fields is None:
        return None
    accuracies = tuple(
        FieldAccuracy(
            name=field_name(path),
            key=_KEY_PREFIX + field_name(path),
            cases=int((~np.isnan(shares)).sum()),
            accuracy=float(np.nanmean(shares)),
        )
        for path, (shares, _) in fields.shares.items()
    )
    return RunFields(fields=accuracies, coverage=fields.coverage)


def field_cases(pairing: Pairing, key: str) -> FoundCases:
    """Return the cases in which either run has a field wrong. Raises EvalcoreError if it is unknown."""
    fields = _fields(pairing)
    name = key.removeprefix(_KEY_PREFIX)
    paths = [path for path in fields.shares if field_name(path) == name] if fields else []
    if fields is None or not paths:
        raise EvalcoreError(f"The expected answers of these cases have no field “{name}”.")
    a, b = fields.shares[paths[0]]
    coverage = fields.coverage
    return FoundCases(
        name=f"“{name}” is wrong or missing",
        positions=pairing.positions_a[fields.indexes[(a < 1) | (b < 1)]],
        sample_size=coverage.cases_read if coverage.cases_read < coverage.cases else None,
        spans=partial(_spans, paths[0][-1]),
    )


def field_name(path: FieldPath) -> str:
    """Join a field's keys with dots. A key that could be misread there is put in quotation marks."""
    return ".".join(
        key if re.fullmatch(r'[^."\s]+( [^."\s]+)*', key) else json.dumps(key, ensure_ascii=False)
        for key in path
    )


def _spans(key: str, answer: str) -> list[Span]:
    """Find a key in an answer, together with its value if that is a text, a number or a constant."""
    written = re.escape(json.dumps(key, ensure_ascii=False))
    pattern = rf'{written}\s*:\s*(?:"(?:[^"\\]|\\.)*+"|[-+.\w]+)?'
    return [match.span() for match in re.finditer(pattern, answer)]


def _positions_with_json(store: Store, run: Run) -> Ints:
    # A call is JSON too, but its failures are counted by kind and not by field.
    grades_calls = call_scorer(run.spec.scoring, run.dataset) is not None
    if not run.has_text or not run.dataset.columns.expected or grades_calls:
        return np.array([], dtype=np.int64)
    positions: Ints = store.texts.positions_expecting_objects(run)["position"]
    return positions


def _fields(pairing: Pairing) -> _Fields | None:
    if pairing not in _FIELDS:
        _FIELDS[pairing] = _read_fields(pairing)
    return _FIELDS[pairing]


def _read_fields(pairing: Pairing) -> _Fields | None:
    with_json = _positions_with_json(pairing.store, pairing.a)
    if not len(with_json) or not pairing.b.has_text:
        return None
    is_wanted = np.isin(pairing.positions_a, with_json) & pairing.in_sample
    indexes = np.flatnonzero(is_wanted)
    limit = min(_sample_size(pairing.a), _sample_size(pairing.b))
    if len(indexes) > limit:
        order = shuffled_indexes(pairing)
        indexes = np.sort(order[is_wanted[order]][:limit])

    sides = pairing.sides[:1] if pairing.is_one_run else pairing.sides
    marks = [_mark_run(pairing.store, run, positions[indexes]) for run, positions in sides]
    a, b = marks[0].shares, marks[-1].shares
    paths = sorted((path for path in a if path in b), key=lambda path: -len(a[path]))
    kept = paths
    if len(paths) > _MANY_FIELDS:
        least = min(_MIN_CASES_AMONG_MANY, len(indexes))
        kept = [path for path in paths if len(a[path]) >= least][:MAX_FIELDS]
    if not kept:
        return None
    return _Fields(
        shares={path: (_array(a[path], indexes), _array(b[path], indexes)) for path in kept},
        indexes=indexes,
        coverage=FieldCoverage(
            cases=int(is_wanted.sum()),
            cases_read=len(indexes),
            rare_fields=len(paths) - len(kept),
            without_json=tuple(each.without_json for each in marks),
        ),
    )


def _sample_size(run: Run) -> int:
    answers = min(MAX_ANSWERS, _MAX_CHARS / max(1, run.totals.mean_chars or 0))
    return max(_MIN_CASES, int(answers / run.spec.repeats))


def _mark_run(store: Store, run: Run, positions: Ints) -> _RunMarks:
    """Mark a run's answers at some positions. An error is no answer, and is left out."""
    marker = FieldMarker(run.spec.scoring)
    shares: dict[FieldPath, dict[int, float]] = defaultdict(dict)
    without_json = 0
    for turn, (case, results) in enumerate(store.results.with_cases(run, positions.tolist())):
        objects = marker.expected_objects(case)
        repeats: dict[FieldPath, list[bool]] = defaultdict(list)
        for result in results:
            if marks := marker.mark(objects, result):
                without_json += not marks.holds_json
                for path, is_right in marks.is_right.items():
                    repeats[path].append(is_right)
        for path, outcomes in repeats.items():
            shares[path][turn] = sum(outcomes) / len(outcomes)
    return _RunMarks(shares, without_json)


def _array(shares: dict[int, float], indexes: Ints) -> Floats:
    values = np.full(len(indexes), np.nan)
    values[list(shares)] = list(shares.values())
    return values
