"""The saved models with their versions, and the names by which those are asked for."""

import re

from evalcore.records.errors import EvalcoreError
from evalcore.records.models import SavedModel
from evalcore.records.text import find_name, quoted, with_and
from evalcore.store import Store

_WITH_VERSION = re.compile(r"(.+)@v?([0-9]{1,9})")


class SavedModels:
    """A workspace's saved models. NAME means the latest version, and NAME@2 the second.

    A name may itself hold "@", and then means the model of that name. If one is called "terse@2",
    the second version of "terse" is written "terse@v2".
    """

    def __init__(self, store: Store) -> None:
        self._collection = store.documents.collection("model", SavedModel)

    def all(self) -> dict[str, SavedModel]:
        """The latest version of each saved model, by name."""
        return self._collection.all()

    def versions(self, name: str) -> list[SavedModel]:
        """Every version of a saved model, oldest first."""
        return self._collection.versions(name)

    def version(self, name: str, number: int) -> SavedModel:
        """One version of a saved model. Raises an EvalcoreError if there is no such version."""
        versions = self.versions(name)
        if not versions:
            raise EvalcoreError(f"There is no saved model {quoted(name)}.")
        for saved in versions:
            if saved.version == number:
                return saved
        raise EvalcoreError(
            f"The saved model {quoted(name)} has no version {number}. Its latest is version "
            f"{versions[-1].version}."
        )

    def find(self, reference: str) -> SavedModel | None:
        """The version that a reference means, or None if it names no saved model."""
        name, number = self._split(reference)
        if name is None:
            return None
        return self._collection.get(name) if number is None else self.version(name, number)

    def name_in(self, reference: str) -> str | None:
        """The name of the saved model that a reference means, in whichever version."""
        return self._split(reference)[0]

    def version_in(self, reference: str) -> int | None:
        """The number in NAME@VERSION, or None if the reference means the latest version."""
        return self._split(reference)[1]

    def name_to_save_as(self, name: str) -> str:
        """The saved name that differs from this one only in capitals and spacing, or else itself.

        Other punctuation counts, because "v1.1" and "v11" may well be two models.
        """
        names = list(self.all())
        if name in names:
            return name
        alike = [each for each in names if _loosely(each) == _loosely(name)]
        if len(alike) > 1:
            raise EvalcoreError(
                f"There are the saved models {with_and([quoted(each) for each in alike])}. Write "
                "one of these names exactly, or choose a different one."
            )
        return alike[0] if alike else name

    def label(self, reference: str, saved: SavedModel) -> str:
        """What to call the version that was found. It has a number if the reference had one."""
        _, number = self._split(reference)
        return saved.name if number is None else self.reference(saved)

    def reference(self, saved: SavedModel) -> str:
        """The text that means this very version, whatever versions are saved later."""
        usual = f"{saved.name}@{saved.version}"
        if self._split(usual) == (saved.name, saved.version):
            return usual
        return f"{saved.name}@v{saved.version}"

    def references(self) -> list[str]:
        """Each saved model's name, followed by its earlier versions from the newest back."""
        references = []
        for name, latest in self.all().items():
            references.append(name)
            for number in range(latest.version - 1, 0, -1):
                references.append(self.reference(latest.replace(version=number)))
        return references

    def add(self, saved: SavedModel) -> SavedModel:
        """Store the next version of a name."""
        return self._collection.add_version(saved.name, saved)

    def rewrite(self, saved: SavedModel) -> SavedModel:
        """Store a version again, with a change that leaves its answers as they are."""
        self._collection.rewrite_version(saved.name, saved.version, saved)
        return saved

    def rename(self, old: str, new: str) -> None:
        """Move every version of a saved model to another name."""
        self._collection.rename(old, new)

    def delete(self, name: str) -> None:
        """Remove every version of a saved model."""
        self._collection.delete(name)

    def _split(self, reference: str) -> tuple[str | None, int | None]:
        """The saved name in a reference, if it has one, and the number of the version."""
        if ":" in reference:
            return None, None
        names = list(self.all())
        if match := _WITH_VERSION.fullmatch(reference):
            # Names are matched without their punctuation, so "terse@2" could pass for "terse 2".
            if whole := find_name(reference, [name for name in names if "@" in name]):
                return whole, None
            if name := find_name(match[1], names):
                return name, int(match[2])
        return find_name(reference, names), None


def _loosely(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.casefold())
