"""List prices, from the genai-prices library."""

import re
from typing import Any

from evalcore.records.models import Price

_DATE_SUFFIX = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8})$")


def list_price(price_list_name: str, model_name: str) -> Price | None:
    """Look up the price of a model under the library's name for its provider."""
    from genai_prices import Usage, calc_price

    try:
        listed = calc_price(Usage(input_tokens=1), model_name, provider_id=price_list_name)
    except LookupError:
        return None
    if not _is_same_model(listed.model, model_name):
        return None
    rates = {
        part: getattr(listed.model_price, f"{part}_mtok", None)
        for part in ("input", "output", "cache_read", "cache_write")
    }
    if rates["input"] is None or rates["output"] is None:
        return None
    tier_starts: set[int] = set()
    for rate in rates.values():
        tier_starts.update(tier.start for tier in getattr(rate, "tiers", ()))
    tiers = tuple((start, _price_from(rates, start)) for start in sorted(tier_starts))
    return _price_from(rates, 0).replace(tiers=tiers)


def _is_same_model(listed_model: Any, model_name: str) -> bool:
    """Whether the library found this very model, apart from a date at the end of its name.

    The library also matches by prefix, which can give the price of another model.
    """
    clauses = getattr(listed_model.match, "or_", [listed_model.match])
    exact_names = {getattr(clause, "equals", None) for clause in clauses} | {listed_model.id}
    name = model_name.lower()
    return name in exact_names or _DATE_SUFFIX.sub("", name) in exact_names


def _price_from(rates: dict[str, Any], tier_start: int) -> Price:
    """The price of a call whose input is longer than `tier_start` tokens."""
    return Price.model_validate(
        {part: _rate_from(rate, tier_start) for part, rate in rates.items()}
    )


def _rate_from(rate: Any, tier_start: int) -> float | None:
    if rate is None:
        return None
    if not hasattr(rate, "tiers"):
        return float(rate)
    dollars = rate.base
    for tier in rate.tiers:
        if tier.start <= tier_start:
            dollars = tier.price
    return float(dollars)
