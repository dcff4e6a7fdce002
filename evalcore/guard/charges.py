"""The most that a call can cost, which is reserved before it, and what it is charged afterwards."""

from pydantic_core import to_json

from evalcore.records.calls import Amount, Reply, Request
from evalcore.records.models import DEFAULT_MAX_TOKENS, Model

_FRAMING_TOKENS = 100
"""An allowance for the tokens that a server puts around the messages."""
_TOOL_FRAMING_TOKENS = 1000
"""An allowance for the instructions that a provider adds to a request with tools."""


def request_size(request: Request) -> int:
    """The request's length in bytes. No tokenizer turns it into more tokens than that."""
    size = len(to_json((request.messages, request.schema)))
    if request.tools:
        size += len(to_json(request.tools)) + _TOOL_FRAMING_TOKENS
    return size


def worst_case(model: Model, size: int) -> Amount:
    """The most that a request of `size` bytes can take from a budget."""
    max_output_tokens = model.max_tokens or DEFAULT_MAX_TOKENS
    if not model.price:
        return Amount(usd=0, tokens=max_output_tokens)
    max_input_tokens = size + _FRAMING_TOKENS
    usd = model.price.worst_cost(max_input_tokens, max_output_tokens)
    return Amount(usd=usd, tokens=max_output_tokens)


def charge_for(model: Model, reply: Reply, worst: Amount) -> Amount:
    """Fill in the reply's cost if the server gave none, and return what the budget is charged.

    A reply that does not say how many tokens it used is charged `worst`, the amount reserved.
    """
    if model.endpoint:
        return _endpoint_charge(model, reply, worst)
    if not model.paid:
        reply.cost_usd = 0.0
        return Amount()
    if reply.cost_usd is None and model.price:
        reply.cost_usd = model.price.cost(*reply.tokens) if reply.tokens else worst.usd
    output_tokens = reply.tokens.output if reply.tokens else worst.tokens
    return Amount(usd=reply.cost_usd or 0, tokens=output_tokens)


def _endpoint_charge(model: Model, reply: Reply, worst: Amount) -> Amount:
    """An endpoint that reports no cost is not free. Its cost stays unknown."""
    if reply.cost_usd is None and model.price and reply.tokens:
        reply.cost_usd = model.price.cost(*reply.tokens)
    if not model.paid:
        return Amount()
    usd = worst.usd if reply.cost_usd is None else reply.cost_usd
    return Amount(usd=usd, tokens=reply.tokens.output if reply.tokens else 0)
