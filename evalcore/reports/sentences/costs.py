"""What a command will cost, and what it has used."""

from evalcore.records.calls import Amount, Limit
from evalcore.records.estimates import CostEstimate, assumed_tokens
from evalcore.records.text import count, dollars


def budget_text(used: Amount, limit: Limit) -> str:
    """One line with the amount used, the limit and what remains."""
    left = limit.left(used)
    if limit.usd is None:
        text = f"{dollars(used.usd)} used"
    else:
        text = f"{dollars(used.usd)} of {dollars(limit.usd)} used, {dollars(left.usd)} left"
    if limit.tokens is not None:
        text += (
            f"; {used.tokens:,.0f} of {limit.tokens:,} output tokens used, {left.tokens:,.0f} left"
        )
    if limit.calls is not None:
        calls = f"{used.calls:,.0f} of {count(limit.calls, 'call')} to endpoints made"
        # An endpoint that reports no cost must not seem to be free.
        return f"{text}; {calls}" if used.usd or used.tokens else calls
    return text


def estimate_text(estimate: CostEstimate, work: str = "run") -> str:
    """The calls that a command will make, their likely cost, and the limit at which it stops."""
    if not estimate.calls:
        return "No model is called, so this costs nothing."
    calls = count(estimate.calls, "call")
    if estimate.judge_calls:
        calls += f", {estimate.judge_calls:,} of them to the judge"
    if estimate.reused_calls:
        calls += f"; the playground has already made {estimate.reused_calls:,}, which are reused"
    if cached_calls := estimate.cached_calls - estimate.reused_calls:
        calls += f"; about {cached_calls:,} come from the cache"
    if estimate.endpoint_calls:
        return f"{calls}. {_endpoint_text(estimate, work)}"
    if estimate.max_cost_usd == 0:
        return f"{calls}. They cost nothing."

    if estimate.cost_usd is None:
        cost = "The price is unknown."
    else:
        cost = (
            f"About {dollars(estimate.cost_usd)} with replies of "
            f"{assumed_tokens(estimate.max_tokens)} tokens, and up to "
            f"{dollars(estimate.max_cost_usd)} before any retries."
        )
    stop = f"{work} stops at {_nearest_limits(estimate)}."
    if estimate.max_tokens:
        stop = f"No reply exceeds {estimate.max_tokens:,} tokens, and the {stop}"
    else:
        stop = f"The {stop}"
    return f"{calls}. {cost} {stop} {_budget_advice(estimate)}".strip()


def _endpoint_text(estimate: CostEstimate, work: str) -> str:
    """What is known of the cost of work that calls endpoints, and whether its calls fit the limit."""
    planned, limit = estimate.endpoint_calls, estimate.budget.calls
    sentences = ["What an endpoint's calls cost is not known beforehand."]
    if planned < estimate.calls and estimate.other_cost_usd is None:
        sentences.append("The price of the other calls is unknown too.")
    elif estimate.other_cost_usd:
        sentences.append(f"The other calls cost about {dollars(estimate.other_cost_usd)}.")
    if limit is not None:
        sentences.append(
            f"The {work} stops at {count(limit, 'call')} to endpoints, retries included,"
        )
        if planned <= limit:
            sentences.append(f"which covers the {planned:,} planned.")
        else:
            sentences.append(
                f"which is fewer than the {planned:,} planned. To finish in one go, raise the limit."
            )
    if estimate.has_paid_calls:
        sentences += [f"It also stops at {_nearest_limits(estimate)}.", _budget_advice(estimate)]
    return " ".join(sentences).strip()


def _nearest_limits(estimate: CostEstimate) -> str:
    """The command's own limit or the month's, whichever is lower, in dollars and in tokens."""
    limits = []
    for own, monthly, show in (
        (estimate.budget.usd, estimate.month_left.usd, dollars),
        (estimate.budget.tokens, estimate.month_left.tokens, "{:,} output tokens".format),
    ):
        if monthly is not None and (own is None or monthly < own):
            limits.append(f"the {show(monthly)} left of this month's budget")
        elif own is not None:
            limits.append(show(own))
    return " or ".join(limits)


def _budget_advice(estimate: CostEstimate) -> str:
    """What to do about a budget that is too small for the calls that would be in flight."""
    if estimate.calls_at_once is None:
        return ""
    caps = "the token caps, the judge's too" if estimate.judge_calls else "the token cap"
    if not estimate.can_start:
        return f"That is less than one call could take: raise the budget, or lower {caps}."
    if not estimate.longest_call_fits:
        return (
            "That is less than the longest call could take, so it may stop there: raise the "
            f"budget, or lower {caps}."
        )
    return (
        f"That covers the worst case of only {count(estimate.calls_at_once, 'call')} at a time: "
        f"to go faster, raise the budget, or lower {caps}."
    )
