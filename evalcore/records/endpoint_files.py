"""Writing a stored endpoint as a file that can be shared, with a variable for each secret."""

import re

from evalcore.records.base import to_yaml
from evalcore.records.endpoint_templates import Place, changed_texts
from evalcore.records.endpoints import MARK, Endpoint


def with_variables(endpoint: Endpoint, name: str) -> tuple[Endpoint, dict[str, Place]]:
    """Put a variable such as ${BOT_AUTHORIZATION} in the place of each mark, and list them."""
    places: dict[str, Place] = {}

    def variable_for(place: Place) -> str:
        words = re.findall(r"[A-Z0-9]+", f"{name} {place.name or place.part}".upper())
        first = variable = re.sub(r"^(?=\d|$)", "ENDPOINT_", "_".join(words))
        number = 1
        while variable in places:
            number += 1
            variable = f"{first}_{number}"
        places[variable] = place
        return f"${{{variable}}}"

    shared = changed_texts(
        endpoint, lambda place, text: MARK.sub(lambda _: variable_for(place), text)
    )
    return shared, places


def endpoint_yaml(endpoint: Endpoint, name: str) -> str:
    """Return the text of an endpoint's file. A comment lists the variables that it needs."""
    shared, places = with_variables(endpoint.replace(name=name[:100]), name)
    comment = ""
    if places:
        comment = f"# This file holds no secrets. Before using it, set {', '.join(places)}.\n"
    return comment + to_yaml(shared.definition())
