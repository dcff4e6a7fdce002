"""Each run's accuracy on each field of its JSON answers."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from evalcore.analysis.dataset_groups import names_with_datasets
from evalcore.analysis.field_records import RunFields
from evalcore.records.runs import Run
from evalcore.reports.sentences.json_fields import coverage_sentences
from evalcore.reports.tables.json_fields import run_fields_table
from pages.common.json_fields import field_rows
from pages.common.shell import workspace
from pages.parts.cases.controls import show_only


def show_fields(runs: Sequence[Run]) -> None:
    """Show each run's fields, the least accurate first, if the expected answers have any."""
    for run, name in zip(runs, names_with_datasets(runs), strict=True):
        found = _cached_fields(run, run.revision)
        if found is None:
            continue
        fields = tuple(sorted(found.fields, key=lambda field: field.accuracy))
        field_rows(
            run_fields_table(name, found.replace(fields=fields)),
            [field.key for field in fields],
            coverage_sentences(found.coverage, [name]),
            partial(_open_cases, run.id if len(runs) > 1 else None),
            name=f"fields of {run.id}",
        )


@st.cache_data(max_entries=32, show_spinner=False)
def _cached_fields(_run: Run, revision: str) -> RunFields | None:
    return workspace().analysis.fields(_run)


def _open_cases(run_id: str | None, key: str) -> None:
    show_only(finding=key, finding_of=run_id)
