"""Which cases of a table pass the filters on outcomes, slices, tags and text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

import numpy as np

from evalcore.analysis.case_table.outcomes import RunOutcomes
from evalcore.analysis.case_table.table import CaseTable
from evalcore.analysis.case_table.view import ALL, ANY_RUN, DIFFERENT, EVERY_RUN, OUTCOMES, CaseView
from evalcore.analysis.cases import select_cases
from evalcore.analysis.paired_values import CaseFilter, PairedValues
from evalcore.records.errors import EvalcoreError
from evalcore.records.tags import tag_key
from evalcore.records.text import listing, quoted
from evalcore.stats.intervals import Ints, Mask

_COMPARED_KINDS: dict[str, CaseFilter] = {kind: kind for kind in get_args(CaseFilter)}


def matching(table: CaseTable, view: CaseView) -> Mask:
    """Return the cases that pass all of a view's filters, apart from its finding."""
    if view.scorer:
        require_one_of(view.scorer, table.scorers, "scorer")
    cases = table.covered & _of_kind(table, view)
    for either in _either_of_each(_outcome_masks(table, view)):
        cases &= either
    for either in _either_of_each(_slice_masks(table, view)):
        cases &= either
    place = "" if view.tags_on == "case" else view.tags_on
    for tag in view.tags:
        cases &= table.at_positions(table.store.tags.positions(table.runs, tag_key(tag), place))
    if search := view.search.strip():
        cases &= table.with_text(search)
    return cases


def require_one_of(wanted: str, options: Sequence[str], noun: str) -> None:
    """Raise an EvalcoreError that lists the options, unless one of them is wanted."""
    if wanted not in options:
        choices = f" It can be {listing(options)}." if options else ""
        raise EvalcoreError(f"The table of cases has no {noun} {quoted(wanted)}.{choices}")


def run_number(table: CaseTable, run_id: str) -> int:
    """Return which of the table's runs has an id, counted from 0."""
    run_ids = [run.id for run in table.runs]
    require_one_of(str(run_id), run_ids, "run")
    return run_ids.index(str(run_id))


def outcomes_of_run(table: CaseTable, view: CaseView, run_id: str) -> RunOutcomes:
    """Return the outcomes of the run with an id, by the view's scorer."""
    return table.outcomes(view.scorer)[run_number(table, run_id)]


def _of_kind(table: CaseTable, view: CaseView) -> Mask:
    if view.show == ALL:
        return table.covered
    if table.is_comparison:
        return _of_compared_kind(table, view)
    require_one_of(view.show, [ALL, DIFFERENT, *OUTCOMES], "kind of case")
    every_run = table.outcomes(view.scorer)
    if view.show == DIFFERENT:
        shares = [each.share_passed for each in every_run]
        differ: Mask = np.fmax.reduce(shares) > np.fmin.reduce(shares)
        return differ
    if view.of in (ANY_RUN, EVERY_RUN):
        runs_with_it: Ints = np.sum([each.having(view.show) for each in every_run], axis=0)
        return runs_with_it >= (1 if view.of == ANY_RUN else len(every_run))
    return outcomes_of_run(table, view, view.of or table.runs[0].id).having(view.show)


def _of_compared_kind(table: CaseTable, view: CaseView) -> Mask:
    require_one_of(view.show, list(_COMPARED_KINDS), "kind of case")
    kind = _COMPARED_KINDS[view.show]
    if view.scorer and not table.is_by_votes:
        a, b = table.outcomes(view.scorer)[:2]
        return PairedValues.of_arrays(a.share_passed, b.share_passed, binary=True).matching(kind)
    return table.mask_of(select_cases(table.pairing, kind, values=table.values))


def _outcome_masks(table: CaseTable, view: CaseView) -> Iterator[tuple[str, Mask]]:
    for run_id, outcome in view.outcomes:
        require_one_of(outcome, OUTCOMES, "outcome")
        yield run_id, outcomes_of_run(table, view, run_id).having(outcome)


def _slice_masks(table: CaseTable, view: CaseView) -> Iterator[tuple[str, Mask]]:
    for column, value in view.slices:
        if (column, value) not in table.slices:
            raise EvalcoreError(
                f"No case has {quoted(value)} in a column {quoted(column)} to slice by."
            )
        yield column, table.slices[column, value]


def _either_of_each(masks: Iterable[tuple[str, Mask]]) -> list[Mask]:
    """Join the masks that have the same subject, so that a case needs to be in only one of them."""
    by_subject = defaultdict(list)
    for subject, mask in masks:
        by_subject[subject].append(mask)
    return [np.logical_or.reduce(either) for either in by_subject.values()]
