"""One visitor's variants on one dataset. They are a draft, so they outlast a reload and the page."""

import secrets
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from evalcore.records.datasets import Dataset
from evalcore.records.models import Settings
from evalcore.records.playground import MAX_VARIANTS, Variant, unnumbered_name
from evalcore.records.scoring import Scoring
from pages.common import drafts

FIELDS = ("name", "model", *Settings.model_fields)


def _new_key() -> str:
    return f"variant {secrets.token_hex(4)}"


@dataclass
class Column:
    """A variant as it is being edited, which may still lack its model."""

    fields: dict[str, Any] = field(default_factory=dict)
    key: str = field(default_factory=_new_key)
    """The end of the key of each of its widgets, which follow it when the columns are reordered."""

    @classmethod
    def of(cls, variant: Variant) -> "Column":
        """Make a column that starts as a variant."""
        default_names = map(variant.default_name, range(MAX_VARIANTS))
        is_unnamed = unnumbered_name(variant.name) in default_names
        name = "" if is_unnamed else variant.name
        return cls({"name": name, "model": variant.model, **variant.chosen()})

    @property
    def variant(self) -> Variant | None:
        """The variant, or None while no model is chosen."""
        filled = {name: value for name, value in self.fields.items() if not _is_empty(value)}
        return Variant.parse(filled, "The variant") if "model" in filled else None

    @property
    def is_blank(self) -> bool:
        """Whether nothing but a model has been filled in."""
        return all(_is_empty(value) for name, value in self.fields.items() if name != "model")

    def widget_key(self, name: str) -> str:
        """Return the key of a field's widget."""
        return f"{name} {self.key}"

    def read_widgets(self) -> None:
        """Take over what the visitor has entered."""
        for name in FIELDS:
            if self.widget_key(name) in st.session_state:
                self.fields[name] = st.session_state[self.widget_key(name)]

    def redraw_with(self, **fields: str) -> None:
        """Change some fields that are already drawn, by giving the column new widgets."""
        self.fields |= fields
        self.key = _new_key()

    def set(self, name: str, value: object) -> None:
        """Change a field. Call it before the field is drawn."""
        self.fields[name] = st.session_state[self.widget_key(name)] = value


@dataclass
class Draft:
    """All that a visitor has set up in the playground of a dataset.

    Attributes:
        columns: The variants, from left to right.
        set_aside: The variants that were removed or replaced, latest first.
        scoring: The scoring of the run or trial that the visitor started from, if there was one.
        view: The parameters of the address that chose the cases.
        started_from: The ids of the runs whose wording has been brought in.
        job_id: The job that this visitor started last.
    """

    columns: list[Column] = field(default_factory=list)
    set_aside: list[Variant] = field(default_factory=list)
    scoring: Scoring | None = None
    view: dict[str, str] = field(default_factory=dict)
    started_from: set[str] = field(default_factory=set)
    job_id: str | None = None

    @property
    def has_room(self) -> bool:
        """Whether another variant can be added."""
        return len(self.columns) < MAX_VARIANTS

    def add(self, column: Column, place: int | None = None) -> None:
        """Add a column at a place, or else at the right, if there is room."""
        if self.has_room:
            self.columns.insert(len(self.columns) if place is None else place, column)

    def remove(self, column: Column) -> None:
        """Take a column away. Its wording can be added again from the earlier ones."""
        column.read_widgets()
        if column.variant:
            self.set_aside.insert(0, column.variant)
        self.columns.remove(column)

    def replace(self, column: Column, new: Column) -> None:
        """Put a new column in the place of another."""
        place = self.columns.index(column)
        self.remove(column)
        self.add(new, place)


def find(dataset: Dataset) -> Draft | None:
    """Return this visitor's draft for a dataset, with the edits that have just been made."""
    draft: Draft | None = drafts.get(_name(dataset))
    if draft:
        for column in draft.columns:
            column.read_widgets()
    return draft


def keep(dataset: Dataset, draft: Draft) -> None:
    """Keep a draft, with any change that is made to it later."""
    drafts.keep(_name(dataset), draft)


def _name(dataset: Dataset) -> str:
    return f"playground {dataset.id}"


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
