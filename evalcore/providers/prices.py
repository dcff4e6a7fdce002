"""List prices, from genai-prices."""

import re
from typing import Any

from evalcore.records.models import Price, ProviderKind

_PROVIDER_IDS = {
    "openai": "openai",
    "anthropic": "anthropic",
    "gemini": "google",
    "azure": "azure",
    "openrouter": "openrouter",
    "copilot": "github-copilot",
}
_DATE = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8})$")


def list_price(kind: ProviderKind, name: str) -> Price | None:
    """The price of this very model. The library also matches prefixes, which may be another's."""
    if kind not in _PROVIDER_IDS:
        return None
    from genai_prices import Usage, calc_price

    try:
        found = calc_price(Usage(input_tokens=1), name, provider_id=_PROVIDER_IDS[kind])
    except LookupError:
        return None
    clauses = getattr(found.model.match, "or_", [found.model.match])
    names = {found.model.id, *(getattr(clause, "equals", None) for clause in clauses)}
    if not names & {name.lower(), _DATE.sub("", name.lower())}:
        return None
    rates = {
        part: getattr(found.model_price, f"{part}_mtok", None)
        for part in ("input", "output", "cache_read", "cache_write")
    }
    if rates["input"] is None or rates["output"] is None:
        return None

    def above(tokens: int) -> Price:
        return Price.model_validate({part: _rate(rate, tokens) for part, rate in rates.items()})

    starts = sorted({tier.start for rate in rates.values() for tier in getattr(rate, "tiers", ())})
    return above(0).replace(tiers=tuple((start, above(start)) for start in starts))


def _rate(rate: Any, tokens: int) -> float | None:
    if not hasattr(rate, "tiers"):
        return None if rate is None else float(rate)
    return float([rate.base, *(tier.price for tier in rate.tiers if tier.start <= tokens)][-1])
