"""Ollama."""

from evalcore.providers.chat_completions import ChatCompletionsDialect
from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.endpoints import with_default_path
from evalcore.records.models import Connection

_PORT = 11434


class Ollama(HttpProviderDefinition):
    """An Ollama server, called through its OpenAI-compatible API."""

    name = "ollama"
    title = "Ollama"
    default_url = f"http://localhost:{_PORT}"
    url_variable = "OLLAMA_HOST"
    key_variables = ("OLLAMA_API_KEY",)
    dialect = ChatCompletionsDialect

    def expand_short_url(self, url: str) -> str:
        """Accept HOST and HOST:PORT, as Ollama's own variable does."""
        if "://" in url:
            return url
        if ":" in url:
            return f"http://{url}"
        return f"http://{url}:{_PORT}"

    def api_base(self, url: str) -> str:
        return with_default_path(url, "/v1")

    def is_paid(self, connection: Connection, model_name: str, *, has_key: bool) -> bool:
        """A local server passes the calls for a cloud model on to Ollama's paid service."""
        if model_name.endswith("cloud"):
            return True
        return super().is_paid(connection, model_name, has_key=has_key)
