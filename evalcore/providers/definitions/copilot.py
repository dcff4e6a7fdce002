"""GitHub Copilot."""

from importlib.util import find_spec

from evalcore.providers.base import Provider
from evalcore.providers.definitions.base import ProviderDefinition
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection, Price


class Copilot(ProviderDefinition):
    """GitHub Copilot, called through its SDK.

    A connection with an address makes Copilot's runtime call that OpenAI-compatible server in place
    of GitHub's service.
    """

    name = "copilot"
    title = "GitHub Copilot"
    short_title = "Copilot"
    url_variable = "COPILOT_PROVIDER_BASE_URL"
    needs_address = False
    key_variables = ("COPILOT_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN")
    price_list_name = "github-copilot"
    unsupported_settings = ("temperature", "top_p", "seed")
    takes_tools = False

    def open(self, connection: Connection, key: str | None) -> Provider:
        from evalcore.providers.copilot_sdk import CopilotProvider

        return CopilotProvider(connection, key, key_advice=self.key_advice)

    def require_installed(self) -> None:
        if find_spec("copilot") is None:
            raise EvalcoreError(
                'Copilot needs an extra. In the clone, run: pip install ".[copilot]"'
            )

    def key_variables_for(self, connection: Connection) -> tuple[str, ...]:
        """A GitHub token is for GitHub, and never goes to a server of the user's own."""
        if connection.base_url:
            return ()
        return super().key_variables_for(connection)

    def list_price(self, connection: Connection, model_name: str) -> Price | None:
        """GitHub's prices do not apply to a server of the user's own."""
        if connection.base_url:
            return None
        return super().list_price(connection, model_name)
