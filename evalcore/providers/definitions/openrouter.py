"""OpenRouter."""

from evalcore.providers.chat_completions import ChatCompletionsDialect
from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.dialect import Json


class OpenRouterDialect(ChatCompletionsDialect):
    """Chat Completions, with the cost of each call in its usage."""

    forbidden_means_moderated = True

    def reported_cost(self, usage: Json) -> float | None:
        cost = usage.get("cost")
        return None if cost is None else float(cost)


class OpenRouter(HttpProviderDefinition):
    """A gateway to many vendors' models."""

    name = "openrouter"
    title = "OpenRouter"
    default_url = "https://openrouter.ai/api/v1"
    url_variable = "OPENROUTER_BASE_URL"
    key_variables = ("OPENROUTER_API_KEY",)
    needs_key = True
    price_list_name = "openrouter"
    dialect = OpenRouterDialect
