"""The budget that a command gets."""

import uuid
from collections.abc import Iterable

from evalcore.records.calls import (
    DEFAULT_BUDGET_CALLS,
    DEFAULT_BUDGET_TOKENS,
    DEFAULT_BUDGET_USD,
    CallOptions,
    CallPolicy,
    Limit,
)
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.text import listing


def call_policy(options: CallOptions, models: Iterable[Model], monthly: Limit) -> CallPolicy:
    """Fill in the default budget, under a new account.

    Dollars cannot be counted for a model of unknown price, so a dollar limit that the user set
    is refused for one, unless a limit in tokens stands beside it.
    """
    models = list(models)
    unpriced = [model.label for model in models if model.has_unknown_price]
    tokens = options.budget_tokens
    if unpriced and tokens is None:
        if options.budget_usd is not None or (monthly.usd is not None and monthly.tokens is None):
            which = "the monthly" if options.budget_usd is None else "a"
            raise EvalcoreError(
                f"The price of {listing(unpriced)} is unknown, so {which} budget in dollars cannot be "
                f"kept. Give its price ({Hint.PRICE}), or a budget in output tokens "
                f"({Hint.BUDGET_TOKENS})."
            )
        tokens = DEFAULT_BUDGET_TOKENS
    chosen = options.model_dump(include=set(CallPolicy.model_fields), exclude_none=True)
    # A run that is made again passes its earlier policy, which already says what the user chose.
    chosen.setdefault("concurrency_is_chosen", options.concurrency is not None)
    chosen["account"] = uuid.uuid4().hex
    chosen["budget_tokens"] = tokens
    if options.budget_usd is None:
        chosen["budget_usd"] = DEFAULT_BUDGET_USD
    return with_call_budget(CallPolicy(**chosen), models)


def with_call_budget(policy: CallPolicy, models: Iterable[Model]) -> CallPolicy:
    """Add the default limit on calls if an endpoint is called, because its cost may be unknown."""
    if policy.budget_calls is None and any(model.endpoint for model in models):
        return policy.replace(budget_calls=DEFAULT_BUDGET_CALLS)
    return policy
