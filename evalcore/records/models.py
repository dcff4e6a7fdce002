"""Models, the connections that reach them, and their prices."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator

from evalcore.records.base import Record
from evalcore.records.endpoints import Endpoint
from evalcore.records.errors import EvalcoreError
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_declarations import read_tools

DEFAULT_MAX_TOKENS = 16_384
"""The cap on a paid model's reply, reasoning included, unless the user sets one."""


class Price(Record):
    """A model's price, in dollars per million tokens.

    Attributes:
        input: The rate for input tokens.
        output: The rate for output tokens, reasoning included.
        cache_read: The rate for input read from the provider's cache, if it is not `input`.
        cache_write: The rate for input written to the provider's cache, if it is not `input`.
        tiers: Pairs of a number of tokens and a price, in ascending order. That price applies to
            the whole of a call whose input is longer than that number.
    """

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    tiers: tuple[tuple[int, "Price"], ...] = ()

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read a price that is written as "IN,OUT", such as "0.5,2".

        Raises:
            EvalcoreError: The text is not two numbers of zero or more.
        """
        parts = text.replace("$", "").split(",")
        if len(parts) != 2:
            raise EvalcoreError("A price is IN,OUT in dollars per million tokens, as in 0.5,2.")
        return cls.parse({"input": parts[0].strip(), "output": parts[1].strip()}, "The price")

    def cost(
        self, input_tokens: int, output_tokens: int, cache_read: int = 0, cache_write: int = 0
    ) -> float:
        """Work out the cost of a call in dollars.

        Args:
            input_tokens: All input tokens, including those read from and written to the cache.
            output_tokens: All output tokens.
            cache_read: The input tokens that were read from the provider's cache.
            cache_write: The input tokens that were written to the provider's cache.
        """
        rates = self
        for start, tier in self.tiers:
            if input_tokens > start:
                rates = tier
        uncached = max(0, input_tokens - cache_read - cache_write)
        read_rate = rates.input if rates.cache_read is None else rates.cache_read
        write_rate = rates.input if rates.cache_write is None else rates.cache_write
        return (
            uncached * rates.input
            + cache_read * read_rate
            + cache_write * write_rate
            + output_tokens * rates.output
        ) / 1e6

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float:
        """The most that a call of this size can cost, as a provider may write its cache unasked."""
        uncached = self.cost(input_tokens, output_tokens)
        if self.cache_write is None:
            return uncached
        return max(uncached, self.cost(input_tokens, output_tokens, cache_write=input_tokens))


class Connection(Record):
    """A provider at an address. Its key is kept apart, because runs store their connections.

    Attributes:
        name: What users write as PROVIDER in PROVIDER:NAME.
        kind: The provider's name. Any name is accepted, so that a run from a version with other
            providers still opens.
        base_url: The address to which the API's paths are added.
        requests_per_minute: The most calls to send in a minute, if there is a limit.
        tokens_per_minute: The most tokens to use in a minute, if there is a limit.
        context_tokens: The context length to ask Ollama for, which must hold prompt and reply.
    """

    name: str
    kind: str
    base_url: str = ""
    requests_per_minute: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None
    context_tokens: PositiveInt | None = None

    @property
    def server(self) -> tuple[str, str]:
        """The provider and the address, which are equal for two connections to one server."""
        return self.kind, self.base_url


class Settings(Record):
    """The settings that shape a model's replies. Only those that are set are sent.

    Attributes:
        system: The system prompt.
        prompt: A template that names columns, as in "Translate: {input}".
        temperature: The sampling temperature, from 0 to 2.
        top_p: The share of probability to sample from, from 0 to 1.
        seed: The seed for sampling, for the providers that take one.
        effort: The reasoning effort, such as "low" or "high".
        max_tokens: The cap on a reply, reasoning included.
        tools: The tools that the model is offered in every case, in any vendor's form or as JSON
            text. They are added to a case's own, and replace those that have the same names.
    """

    system: str | None = None
    prompt: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    seed: int | None = None
    effort: str | None = None
    max_tokens: PositiveInt | None = None
    tools: tuple[Tool, ...] | None = None

    @field_validator("tools", mode="before")
    @classmethod
    def _tools(cls, value: object) -> object:
        return read_tools(value) or None

    def __hash__(self) -> int:
        # Models are kept in sets, and a tool is a dict, which has no hash.
        return hash(tuple(value for name, value in self if name != "tools"))

    def chosen(self) -> dict[str, object]:
        """The settings that have a value, by name."""
        values = {name: getattr(self, name) for name in Settings.model_fields}
        return {name: value for name, value in values.items() if value not in (None, "")}


class SavedModel(Settings):
    """A model and its settings, saved under a name.

    Attributes:
        name: The name that can be given wherever a model is asked for.
        model: The model, as PROVIDER:NAME. For an endpoint, it is only the word "endpoint".
        endpoint: The user's own HTTP service, with marks in the place of its secrets.
        version: The version's number. NAME means the latest version, and NAME@2 the second.
    """

    name: str = Field(min_length=1, max_length=100)
    model: str
    endpoint: Endpoint | None = None
    version: PositiveInt = 1

    @property
    def priced_as(self) -> str:
        """The name under which its price is set: PROVIDER:NAME, or endpoint:NAME for an endpoint."""
        return f"{self.model}:{self.name}" if self.endpoint else self.model

    def answers_like(self, other: "SavedModel") -> bool:
        """Whether both have the same model and settings, whatever their names and versions."""
        if self.endpoint and not self.endpoint.answers_like(other.endpoint):
            return False
        return (self.model, self.chosen()) == (other.model, other.chosen())


class Model(Settings):
    """What answers in a run: a provider's model, a column of recorded outputs, or a function.

    Attributes:
        label: What reports call the model.
        source: Which of the three it is.
        name: The provider's name for the model, the column's name, or the function's name.
        connection: The connection through which a provider's model is called.
        endpoint: The request to send, if the model is a user's own HTTP service. It has marks in
            the place of its secrets.
        paid: Whether calls may cost money, and so count against budgets.
        price: The price, if it is known.
        address_given: Whether the command gave the address, which then does not follow the
            connection's when the run is resumed.
        price_given: Whether the command gave the price, which then does not follow the workspace's.
        cap_is_default: Whether `max_tokens` was filled in because the user set no cap.
        saved_name: The name of the saved model that it came from, if it came from one.
        version: The version of that saved model.
    """

    label: str
    source: Literal["provider", "recorded", "function"]
    name: str
    connection: Connection | None = None
    endpoint: Endpoint | None = None
    paid: bool = False
    price: Price | None = None
    address_given: bool = False
    price_given: bool = False
    cap_is_default: bool = False
    saved_name: str | None = None
    version: PositiveInt | None = None

    @property
    def family(self) -> str:
        """The label without a version, which all the versions of a saved model share."""
        name, version = self.saved_name, self.version
        if name and self.label in (f"{name}@{version}", f"{name}@v{version}"):
            return name
        return self.label

    @property
    def versioned_label(self) -> str:
        """The label with the saved model's version, unless the run has been given another name."""
        if self.label == self.saved_name:
            return f"{self.label}@{self.version}"
        return self.label

    @property
    def has_unknown_price(self) -> bool:
        """Whether it may cost dollars that cannot be counted. A paid endpoint reports its own."""
        return self.paid and self.price is None and self.endpoint is None

    @property
    def returns_context(self) -> bool:
        """Whether it is an endpoint that gives the passages on which each answer rests."""
        return bool(self.endpoint and self.endpoint.context)

    @property
    def returns_ids(self) -> bool:
        """Whether it is an endpoint that gives the ids of the documents that it retrieved."""
        return bool(self.endpoint and self.endpoint.retrieved)

    @property
    def has_default_cap(self) -> bool:
        """Whether the cap is still the default one, which may be lowered to suit a server."""
        return self.cap_is_default and self.max_tokens == DEFAULT_MAX_TOKENS

    @property
    def without_default_cap(self) -> "Model":
        """The model as the user set it up. The default cap comes and goes with a price or a key."""
        if self.has_default_cap:
            return self.replace(max_tokens=None, cap_is_default=False)
        return self

    def is_served_like(self, other: "Model") -> bool:
        """Whether both are one model on one server, whatever their connections are called."""
        if self.connection is None or other.connection is None:
            return False
        if self.endpoint:
            return self.endpoint.answers_like(other.endpoint)
        return self.name == other.name and self.connection.server == other.connection.server

    def is_among(self, models: Iterable["Model"]) -> bool:
        """Whether this model, as a judge, is also one of the models whose answers it judges."""
        return any(model.name in (self.name, self.label) for model in models)


def labels_with_versions(models: Sequence[Model]) -> list[str]:
    """The models' labels, with the version wherever a saved model is among them in several."""
    versions: dict[str, set[int | None]] = defaultdict(set)
    for model in models:
        versions[model.family].add(model.version)
    return [
        model.versioned_label if len(versions[model.family]) > 1 else model.label
        for model in models
    ]
