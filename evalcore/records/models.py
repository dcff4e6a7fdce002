"""Models, the connections that reach them, and their prices."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self, get_args

from pydantic import Field, NonNegativeFloat, PositiveInt

from evalcore.records.base import Record
from evalcore.records.errors import EvalcoreError

ProviderKind = Literal[
    "openai", "anthropic", "gemini", "azure", "openrouter", "ollama", "copilot", "compatible"
]
PROVIDERS: tuple[ProviderKind, ...] = get_args(ProviderKind)
DEFAULT_MAX_TOKENS = 16_384
"""The cap on a paid model's reply, reasoning included, unless the user sets one."""


class Price(Record):
    """Dollars per million tokens."""

    input: NonNegativeFloat
    output: NonNegativeFloat
    cache_read: NonNegativeFloat | None = None
    cache_write: NonNegativeFloat | None = None
    tiers: tuple[tuple[int, "Price"], ...] = ()
    """Prices for the whole call once its input is longer than so many tokens, ascending."""

    @classmethod
    def from_text(cls, text: str) -> Self:
        """Read "IN,OUT"."""
        parts = text.replace("$", "").split(",")
        if len(parts) != 2:
            raise EvalcoreError("A price is IN,OUT in dollars per million tokens, as in 0.5,2.")
        return cls.parse({"input": parts[0].strip(), "output": parts[1].strip()}, "The price")

    def cost(self, input_tokens: int, output_tokens: int, read: int = 0, written: int = 0) -> float:
        """The cost of a call. `input_tokens` includes those `read` from and `written` to cache."""
        rates = self
        for start, tier in self.tiers:
            if input_tokens > start:
                rates = tier
        return (
            max(0, input_tokens - read - written) * rates.input
            + read * (rates.input if rates.cache_read is None else rates.cache_read)
            + written * (rates.input if rates.cache_write is None else rates.cache_write)
            + output_tokens * rates.output
        ) / 1e6

    def worst_cost(self, input_tokens: int, output_tokens: int) -> float:
        """The most that a call of this size can cost: a provider may write its cache unasked."""
        plain = self.cost(input_tokens, output_tokens)
        if self.cache_write is None:
            return plain
        return max(plain, self.cost(input_tokens, output_tokens, written=input_tokens))


class Connection(Record):
    """A provider at an address. Its key is kept elsewhere."""

    name: str
    kind: ProviderKind
    base_url: str = ""
    requests_per_minute: PositiveInt | None = None
    tokens_per_minute: PositiveInt | None = None


class Settings(Record):
    """What shapes a model's replies. Only what is set is sent."""

    system: str | None = None
    prompt: str | None = None
    """A template that names columns, as in "Translate: {input}"."""
    temperature: Annotated[float, Field(ge=0, le=2)] | None = None
    top_p: Annotated[float, Field(ge=0, le=1)] | None = None
    seed: int | None = None
    effort: str | None = None
    max_tokens: PositiveInt | None = None

    def chosen(self) -> dict[str, object]:
        """The settings that are set."""
        values = {name: getattr(self, name) for name in Settings.model_fields}
        return {name: value for name, value in values.items() if value not in (None, "")}


class SavedModel(Settings):
    """A model with its settings, under a name."""

    name: str = Field(min_length=1, max_length=100)
    model: str
    """PROVIDER:NAME."""


class Model(Settings):
    """All that defines what answers in a run."""

    label: str
    source: Literal["provider", "recorded", "function"]
    name: str
    """The provider's name for it, the column of recorded outputs, or the function's name."""
    connection: Connection | None = None
    paid: bool = False
    price: Price | None = None

    def is_among(self, models: "Iterable[Model]") -> bool:
        """For a judge: whether it is one of the models whose answers it judges."""
        return any(model.name in (self.name, self.label) for model in models)
