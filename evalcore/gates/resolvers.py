"""Look-ups for one stage of a gate."""

from evalcore.jobs.planning.entry_resolvers import EntryInputs, EntryModels
from evalcore.jobs.planning.input_resolver import DatasetSource, Resolved
from evalcore.records.file_options import FileOptions
from evalcore.records.gates import Stage
from evalcore.store import Store


class StageInputs(EntryInputs):
    """A look-up of a stage's dataset, in which the questions that nobody has answered stay."""

    def resolve(
        self, source: DatasetSource, options: FileOptions, *, keep_unanswered: bool = False
    ) -> Resolved:
        # A gate must not pass on the few questions that were answered before something broke.
        return super().resolve(source, options, keep_unanswered=True)


class StageModels(EntryModels):
    """A look-up of a stage's model and of its judge."""

    def __init__(self, store: Store, stage: Stage) -> None:
        super().__init__(store, stage, label=stage.label, connection=stage.connection)
