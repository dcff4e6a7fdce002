"""Asking for a saved model's or an endpoint's new name."""

from pages.common import address
from pages.common.managing import ask_for_name
from pages.common.shell import workspace


def offer_to_rename_model(name: str) -> None:
    """Open the dialog that renames it."""

    def rename(new_name: str) -> None:
        renamed = workspace().models.rename(name, new_name)
        if not renamed.endpoint:
            address.update(saved=renamed.name)

    note = "Its versions, its runs, and the gates and suites that use it take the new name."
    ask_for_name("Rename it", name, rename, note)
