"""A guarded call as scorers and runners make it: from the cache if it can be, and accounted for."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field

from pydantic_core import to_json

from evalcore.guard.guard import Guard
from evalcore.records.calls import Amount, Call, Reply, Request
from evalcore.records.models import Model


def cache_key(model: Model, request: Request) -> str:
    """A digest of all that shapes the reply."""
    server = model.connection and (model.connection.kind, model.connection.base_url)
    settings = (model.temperature, model.top_p, model.seed, model.effort, model.max_tokens)
    return hashlib.sha256(to_json((server, model.name, settings, request))).hexdigest()[:32]


@dataclass
class Caller:
    """Makes the calls for one piece of work, and keeps their account.

    Its `slot` names the work, so that the same work after an interrupt finds its own replies.
    """

    guard: Guard
    slot: str
    calls: list[Call] = field(default_factory=list)

    async def ask(
        self,
        operation: str,
        model: Model,
        request: Request,
        usable: Callable[[Reply], bool] | None = None,
    ) -> Reply:
        """A reply, or `CallFailed` or `Stopped`. One that is not `usable` is never cached."""
        key = cache_key(model, request) if model.connection else None
        reply = self.guard.recall(model, key, self.slot) if key else None
        if reply and reply.cached:
            self.calls.append(Call(operation, True, True, reply.latency_ms, 0, 0, 0.0))
            return reply
        bill: list[Amount] = []
        try:
            if reply is None:
                reply = await self.guard.call(model, request, bill)
                if key and (usable is None or usable(reply)):
                    self.guard.remember(key, self.slot, reply)
            else:
                bill.append(Amount(reply.cost_usd or 0))
            return reply
        finally:
            if bill:
                known = not model.paid or model.price or (reply and reply.cost_usd is not None)
                read, written = reply.tokens[:2] if reply and reply.tokens else (None, None)
                cost = sum(amount.usd for amount in bill) if known else None
                unconfirmed = sum(each.usd for each in (bill if read is None else bill[:-1]))
                ok, latency = reply is not None, reply.latency_ms if reply else None
                self.calls.append(
                    Call(operation, ok, False, latency, read, written, cost, unconfirmed)
                )
