"""A guarded call as scorers and runners make it: from the cache if it can be, and accounted for."""

import hashlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from pydantic_core import to_json

from evalcore.guard.guard import Charge, Guard
from evalcore.records.calls import CUT_OFF, Amount, Call, Reply, Request
from evalcore.records.jobs import JobCall
from evalcore.records.models import Connection, Model
from evalcore.records.text import digest


def cache_key(model: Model, request: Request) -> str:
    """A hash of all that shapes the reply."""
    server = None
    if model.connection:
        server = (model.connection.kind, model.connection.base_url)
    settings = (model.temperature, model.top_p, model.seed, model.effort, model.max_tokens)
    # Stored keys must stay as they are, or resuming would pay again.
    asked: dict[str, object] = {
        "messages": request.messages,
        "schema": request.schema,
        "repeat": request.repeat,
    }
    if request.tools or request.values:
        asked |= {"tools": request.tools, "values": request.values}
    if model.endpoint:
        asked["endpoint"] = model.endpoint.replace(requests_per_minute=None)
    return hashlib.sha256(to_json((server, model.name, settings, asked))).hexdigest()[:32]


def trial_key(model: Model, request: Request) -> str:
    """The key of a reply in the playground. It stays the same when the model gets a price."""
    return cache_key(model.without_default_cap, request)


def with_price(reply: Reply, model: Model) -> Reply:
    """Give a reply that was made before its model had a price the cost that it would have now."""
    if reply.cost_usd or model.price is None or reply.tokens is None:
        return reply
    return replace(reply, cost_usd=model.price.cost(reply.tokens.input, reply.tokens.output))


@dataclass
class Caller:
    """Makes the calls for one item of a job, and keeps their account."""

    guard: Guard
    slot: str
    """Names the item, so that it finds its own replies in the cache when its job is resumed."""
    calls: list[JobCall] = field(default_factory=list)
    run_id: str | None = None
    earlier_caps: tuple[int | None, ...] = ()
    """The token caps that the job's models had before it was resumed with another."""
    earlier_connections: tuple[Connection, ...] = ()
    """The connections of the job's models as they were before a resume changed them."""
    known_replies: Mapping[str, Reply] = field(default_factory=dict)
    """Replies that the playground has kept, by `trial_key`. They come before the cache."""

    async def ask(
        self,
        operation: str,
        model: Model,
        request: Request,
        usable: Callable[[Reply], bool] | None = None,
    ) -> Reply:
        """Get a model's reply, from the cache if it is there.

        Args:
            operation: What the call is for, such as "generate" or "judge". Reports group by it.
            model: The model to ask. A user's function is never cached.
            request: The messages.
            usable: Tells whether a reply is worth keeping. One that is not is never cached.

        Raises:
            CallFailed: This call failed for good. Others may succeed.
            Stopped: The job makes no further calls.
        """
        key = cache_key(model, request) if model.connection else None
        if key and (reply := self._recall(operation, model, request, key)):
            return reply

        charges: list[Charge] = []
        reply = None
        try:
            reply = await self.guard.call(model, request, charges)
            if key and (usable is None or usable(reply)):
                self.guard.remember(key, self.slot, reply)
            return reply
        finally:
            if charges:
                self._record(_charged_call(operation, model, reply, charges), key, sent=True)

    def _recall(self, operation: str, model: Model, request: Request, key: str) -> Reply | None:
        """A cached reply, which may date from before the job was resumed with some change."""
        if self.known_replies and (known := self.known_replies.get(trial_key(model, request))):
            reply: Reply | None = replace(with_price(known, model), cached=True)
        else:
            reply = self.guard.recall(model, key, self.slot)
        for earlier in self._earlier_forms(model):
            if reply is not None:
                break
            key = cache_key(earlier, request)
            reply = self.guard.recall(model, key, self.slot)
            if reply and not _still_holds(reply, earlier, model):
                reply = None
        if reply is not None:
            self._record(_recalled_call(operation, model, reply), key, sent=False)
        return reply

    def _earlier_forms(self, model: Model) -> Iterator[Model]:
        """The model with each other token cap and connection that it may have had in this job."""
        assert model.connection
        name = model.connection.name
        moved_from = [each for each in self.earlier_connections if each.name == name]
        for connection in (model.connection, *moved_from):
            for cap in (model.max_tokens, *self.earlier_caps):
                if connection != model.connection or cap != model.max_tokens:
                    yield model.replace(connection=connection, max_tokens=cap)

    def _record(self, call: Call, key: str | None, *, sent: bool) -> None:
        reply_id = None
        if key and call.ok:
            reply_id = digest(self.slot, key)[:16]
        self.calls.append(JobCall(call, self.run_id, reply_id, sent))


def _still_holds(reply: Reply, earlier: Model, model: Model) -> bool:
    """Whether a reply to an earlier form of a model can stand for the model's own.

    One that was whole under another cap can. One from another address can if this job paid for it.
    """
    if earlier.max_tokens != model.max_tokens and reply.flag == CUT_OFF:
        return False
    return earlier.connection == model.connection or not reply.cached


def _recalled_call(operation: str, model: Model, reply: Reply) -> Call:
    """The account of a reply from the cache. It is free, unless this very job had paid for it."""
    if not reply.cached:
        charge = Charge(Amount(reply.cost_usd or 0), is_confirmed=reply.tokens is not None)
        return _charged_call(operation, model, reply, [charge])
    return Call(
        operation=operation,
        ok=True,
        cached=True,
        latency_ms=reply.latency_ms,
        input_tokens=0,
        output_tokens=0,
        cost_usd=0.0,
    )


def _charged_call(operation: str, model: Model, reply: Reply | None, charges: list[Charge]) -> Call:
    """The account of a call, from what each of its attempts was charged."""
    tokens = reply.tokens if reply else charges[-1].tokens  # A broken-off reply has usage too.
    cost_usd = None
    if model.endpoint:  # It is never known to be free, and may fail to report its cost.
        is_known = reply.cost_usd is not None if reply else model.paid
    else:
        is_known = bool(not model.paid or model.price or (reply and reply.cost_usd is not None))
    if is_known:
        cost_usd = sum(charge.amount.usd for charge in charges)
    return Call(
        operation=operation,
        ok=reply is not None,
        cached=False,
        latency_ms=reply.latency_ms if reply else None,
        input_tokens=tokens.input if tokens else None,
        output_tokens=tokens.output if tokens else None,
        cost_usd=cost_usd,
        unconfirmed_usd=sum(charge.amount.usd for charge in charges if not charge.is_confirmed),
    )
