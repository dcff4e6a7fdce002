"""Azure OpenAI."""

from evalcore.providers.definitions.base import HttpProviderDefinition
from evalcore.providers.definitions.openai import OpenAIDialect
from evalcore.providers.endpoints import with_default_path


class AzureDialect(OpenAIDialect):
    """OpenAI's APIs, with the key in a header of Azure's own."""

    def headers(self, key: str) -> dict[str, str]:
        return {"api-key": key}


class Azure(HttpProviderDefinition):
    """OpenAI's models on Azure, where each customer has an address of their own."""

    name = "azure"
    title = "Azure OpenAI"
    url_variable = "AZURE_OPENAI_ENDPOINT"
    key_variables = ("AZURE_OPENAI_API_KEY",)
    needs_key = True
    price_list_name = "azure"
    dialect = AzureDialect

    def api_base(self, url: str) -> str:
        return with_default_path(url, "/openai/v1")
