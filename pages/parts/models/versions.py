"""The versions of a saved model: what changed between two of them, and going back to one."""

import streamlit as st

from evalcore.analysis.model_differences import changed_parts
from evalcore.records.models import SavedModel
from evalcore.reports.tables import TextTable
from pages.common import address, show
from pages.common.draft_form import DraftForm
from pages.common.shell import done, explained, workspace
from pages.parts.models.differences import show_differences


def show_versions(latest: SavedModel, form: DraftForm, prefix: str = "") -> None:
    """Show a saved model's versions, if it has several.

    `form` is the one that edits it, and `prefix` starts the names of its parameters in the address.
    """
    first, second = f"{prefix}version", f"{prefix}against"
    models = workspace().models
    versions = {str(saved.version): saved for saved in models.versions(latest.name)}
    if len(versions) < 2:
        return
    st.subheader("Versions", anchor=False)
    show.table(_versions_table(list(versions.values())), titled=False)
    numbers = list(reversed(versions))

    def label(number: str) -> str:
        return f"Version {number} (latest)" if number == numbers[0] else f"Version {number}"

    with st.container(horizontal=True, vertical_alignment="bottom"):
        earlier = versions[address.choice("Compare", first, numbers, numbers[1], show=label)]
        later = versions[address.choice("With", second, numbers, numbers[0], show=label)]
        goes_back = st.button(
            f"Go back to version {earlier.version}",
            disabled=earlier.answers_like(latest),
            help="It is saved again as the latest version, so that no version is lost.",
        )
    if goes_back:
        with explained():
            restored = models.restore(latest.name, earlier.version)
            form.discard()
            # A second click then finds the same version chosen, and does not undo the first.
            address.update(**{first: str(earlier.version), second: str(latest.version)})
            done(f"Version {earlier.version} is back, as version {restored.version}.")
    show_differences(earlier, later, f"version {earlier.version}", f"version {later.version}")


def _versions_table(versions: list[SavedModel]) -> TextTable:
    """List the versions, newest first, with what each one changed."""
    rows = []
    for index, saved in enumerate(versions):
        same = next((each for each in versions[:index] if each.answers_like(saved)), None)
        if same:
            change = f"Went back to version {same.version}"
        elif index:
            change = f"Changed: {', '.join(changed_parts(versions[index - 1], saved))}"
        else:
            change = "The first version"
        model = saved.endpoint.url if saved.endpoint else saved.model
        rows.append([workspace().models.reference(saved), model, change])
    return TextTable("Versions", ["Name of the version", "Model", "Change"], rows[::-1])
