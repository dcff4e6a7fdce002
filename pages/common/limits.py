"""The fields for the budget and the token cap, for new work and for work that is resumed."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from evalcore.records.calls import DEFAULT_BUDGET_CALLS, DEFAULT_BUDGET_USD
from evalcore.records.hints import Hint
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model
from pages.common import hints, show
from pages.common.shell import explained

TOKEN_LIMITS = {
    Hint.BUDGET_TOKENS: "Budget in output tokens",
    Hint.JUDGE_MAX_TOKENS: "Token cap for the judge",
}
CALL_LIMIT = "Most calls to endpoints"
CALL_LIMIT_HELP = "Retries count too. Work that stops at this limit can be resumed with a new one."


def prefilled(key: str, start: float | None) -> str:
    """Give a number field its first value, and return its key.

    A field that gets that value as an argument cannot be emptied again.
    """
    if start is not None:
        st.session_state.setdefault(key, start)
    return key


def dollar_budget(key: str, start: float | None = None, **options: Any) -> float | None:
    """Draw the field for the budget of new work. `options` go to `st.number_input`."""
    budget: float | None = st.number_input(
        "Budget in dollars",
        min_value=0.0,
        value=None,
        placeholder=f"{DEFAULT_BUDGET_USD:g}",
        key=prefilled(f"{key} budget in dollars", start),
        **options,
    )
    return budget


def call_budget(key: str, start: int | None = None, **options: Any) -> int | None:
    """Draw the field for the limit on new work's calls to endpoints."""
    hints.offer(labelled={Hint.BUDGET_CALLS: CALL_LIMIT})
    budget: int | None = st.number_input(
        CALL_LIMIT,
        min_value=0,
        value=None,
        placeholder=f"{DEFAULT_BUDGET_CALLS:,}",
        help=CALL_LIMIT_HELP,
        key=prefilled(f"{key} budget in calls", start),
        **options,
    )
    return budget


def token_budget(key: str, start: int | None = None) -> int | None:
    """Draw the field for the budget in output tokens of new work."""
    return st.number_input(
        TOKEN_LIMITS[Hint.BUDGET_TOKENS],
        min_value=0,
        value=None,
        placeholder="Only for unknown prices",
        key=prefilled(f"{key} budget in output tokens", start),
        persist_state="session",
    )


def token_limits(key: str, start_budget: int | None = None) -> dict[str, Any]:
    """Draw the fields for the limits in tokens of new work, and return them as options.

    The caller offers `TOKEN_LIMITS` to `hints`, and chooses the container.
    """
    budget = token_budget(key, start_budget)
    cap = st.number_input(
        TOKEN_LIMITS[Hint.JUDGE_MAX_TOKENS],
        min_value=1,
        value=None,
        placeholder=f"{DEFAULT_MAX_TOKENS:,} if paid",
        key=f"{key} token cap for the judge",
        persist_state="session",
    )
    return {"budget_tokens": budget, "judge_max_tokens": cap}


def advanced_token_limits(key: str, start_budget: int | None = None) -> dict[str, Any]:
    """Draw `token_limits` in an expander that opens when a message points to one of them."""
    hints.offer(labelled=TOKEN_LIMITS)
    with hints.expander("Advanced", TOKEN_LIMITS), st.container(horizontal=True):
        return token_limits(key, start_budget)


class ResumeForm(NamedTuple):
    """The Resume button, with a field for each limit that may be in the way.

    Attributes:
        key: What keeps this form apart from others on the page.
        models: The models that the work calls.
        is_stopped: Whether a limit or a provider stopped the work. The fields are then in view.
        has_token_budget: Whether the work has a budget in output tokens.
        has_judge: Whether there is a judge whose token cap can be changed.
        notes: Says which addresses and prices have changed since the work began.
    """

    key: str
    models: Sequence[Model]
    is_stopped: bool
    has_token_budget: bool
    has_judge: bool
    notes: Callable[[], list[str]]

    def offer_fields(self) -> None:
        """Let the messages from here on point to this form's fields."""
        hints.offer(*self._limits())

    def draw(self) -> dict[str, object] | None:
        """Draw the form, and return the new limits if Resume has just been pressed."""
        with explained():
            show.warn(self.notes())
        limits: dict[str, object] = {}
        with st.container(horizontal=True, vertical_alignment="bottom"):
            if self.is_stopped:
                limits = self._draw_fields()
            pressed = st.button(
                "Resume", icon=":material/resume:", type="primary", key=f"resume {self.key}"
            )
        if self._limits() and not self.is_stopped:
            with hints.expander("With new limits", self._limits()), st.container(horizontal=True):
                limits = self._draw_fields()
        return limits if pressed else None

    def _limits(self) -> list[Hint]:
        """Return the limits that apply to this work, each of which gets a field."""
        paid = [model for model in self.models if model.paid]
        priced = [model for model in paid if not model.has_unknown_price]
        fields = []
        if any(model.endpoint for model in self.models):
            fields.append(Hint.BUDGET_CALLS)
        if priced:
            fields.append(Hint.BUDGET_USD)
        if paid and (self.has_token_budget or len(priced) < len(paid)):
            fields.append(Hint.BUDGET_TOKENS)
        if self.has_judge:
            fields.append(Hint.JUDGE_MAX_TOKENS)
        return fields

    def _draw_fields(self) -> dict[str, object]:
        """Return the limits that are filled in. An empty field changes nothing."""
        fields = self._limits()
        limits: dict[str, object] = {}
        if Hint.BUDGET_CALLS in fields:
            limits["budget_calls"] = self._draw_field(Hint.BUDGET_CALLS, minimum=0)
        if Hint.BUDGET_USD in fields:
            limits["budget_usd"] = self._draw_field(Hint.BUDGET_USD, minimum=0.0)
        if Hint.BUDGET_TOKENS in fields:
            limits["budget_tokens"] = self._draw_field(Hint.BUDGET_TOKENS, minimum=0)
        if Hint.JUDGE_MAX_TOKENS in fields:
            limits["judge_max_tokens"] = self._draw_field(
                Hint.JUDGE_MAX_TOKENS, minimum=1, placeholder="As before"
            )
        return {name: limit for name, limit in limits.items() if limit is not None}

    def _draw_field(
        self, hint: Hint, minimum: float, placeholder: str = "What the budget has left"
    ) -> float | None:
        return st.number_input(
            hints.CONTROLS[hint].label,
            min_value=minimum,
            value=None,
            placeholder=placeholder,
            width=250,
            key=f"{hint.name} {self.key}",
        )
