"""What a call may cost, and what it did."""

from pydantic_core import to_json

from evalcore.records.calls import Amount, Reply, Request
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model

_FRAMING_TOKENS = 100
"""Allows for what a server wraps around the messages."""


def request_size(request: Request) -> int:
    """Its length in bytes. No tokenizer makes more tokens than that."""
    return len(to_json((request.messages, request.schema)))


def worst_case(model: Model, size: int) -> Amount:
    """The most that a request of `size` bytes can take from a budget."""
    cap = model.max_tokens or DEFAULT_MAX_TOKENS
    return Amount(model.price.worst_cost(size + _FRAMING_TOKENS, cap) if model.price else 0, cap)


def charge_for(model: Model, reply: Reply, worst: Amount) -> Amount:
    """Set the reply's cost, and return its charge. Missing usage counts as the reservation."""
    if not model.paid:
        reply.cost_usd = 0.0
        return Amount()
    if reply.cost_usd is None and model.price:
        reply.cost_usd = model.price.cost(*reply.tokens) if reply.tokens else worst.usd
    return Amount(reply.cost_usd or 0, reply.tokens.output if reply.tokens else worst.tokens)
