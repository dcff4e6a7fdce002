"""Naming a joined dataset, in the same way whatever order its files were given in."""

from collections.abc import Sequence

from evalcore.datasets.joining import names
from evalcore.datasets.joining.files import ReadFile
from evalcore.records.text import clip

_MAX_CHARS = 60


def dataset_name(files: Sequence[ReadFile]) -> str:
    """Name a dataset after its questions or their folder, or else after its models or its files."""
    main = [file for file in files if not file.given.only_outputs]
    if len(main) == 1:
        return main[0].given.stem
    questions = [file for file in files if file.columns.input and not file.models]
    stems = sorted({file.given.stem for file in questions or files})
    shared = stems[0] if len(stems) == 1 else names.shared_part(stems)
    if not names.is_generic(shared) and not names.names_a_model(shared):
        return shared
    if len(questions) == 1:
        folder = questions[0].given.location.parent.name
        if not names.is_generic(folder):
            return f"{folder} {shared}"

    models = sorted({name for file in files for name in file.names.values()})
    if len(models) > 1 and len(" vs ".join(models)) <= _MAX_CHARS:
        return " vs ".join(models)
    if len(" + ".join(stems)) <= _MAX_CHARS:
        return " + ".join(stems)
    return f"{clip(stems[0], _MAX_CHARS)} and {len(stems) - 1} more"
