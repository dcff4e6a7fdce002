"""The variables that must not reach a test from the shell that started it."""

from evalcore.providers.registry import ADDRESSES_VARIABLE, PROVIDERS


def environment_variables():
    """Every variable from which some provider reads its address, its key or a setting."""
    variables = [ADDRESSES_VARIABLE, "OLLAMA_CONTEXT_LENGTH"]
    for definition in PROVIDERS.values():
        if definition.url_variable:
            variables.append(definition.url_variable)
        variables.extend(definition.key_variables)
    return variables
