"""Look-ups in which what a gate or a suite writes out comes before what the workspace holds."""

from pathlib import Path

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.providers.registry import provider_definition
from evalcore.records.entries import EntryOptions, WrittenConnection
from evalcore.records.models import Connection, Model, Price, Settings
from evalcore.records.options import Function, ModelReference, ProviderOptions
from evalcore.records.rubrics import Rubric
from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store import Store


class EntryInputs(InputResolver):
    """The workspace's datasets and files, with the entry's own rubrics and injection rules."""

    def __init__(self, store: Store, folder: Path | None, entry: EntryOptions) -> None:
        super().__init__(store, folder)
        self._entry = entry

    def case_rubric(self, reference: str) -> Rubric | None:
        return self._entry.case_rubrics.get(reference) or super().case_rubric(reference)

    def injection_rules(self) -> RuleSet | None:
        if self._entry.injection_rules is None:
            return super().injection_rules()
        rules = RuleSet.parse(self._entry.injection_rules, "injection_rules")
        return None if rules == RuleSet() else rules


class _RoleModels(ModelResolver):
    """A look-up of either the model or the judge, with what the entry writes out for it."""

    def __init__(
        self,
        store: Store,
        *,
        label: str | None,
        connection: WrittenConnection | None,
        settings: Settings | None = None,
    ) -> None:
        super().__init__(store)
        self._label = label
        self._connection = connection
        self._settings = settings or Settings()

    def connection(self, name: str, base_url: str | None = None) -> Connection:
        written = self._connection
        if written is None:
            return super().connection(name, base_url)
        if written.base_url:
            address = self.address(written.kind, written.base_url)
        else:
            address = provider_definition(written.kind).usual_url()
        return Connection(name=name, **written.model_dump() | {"base_url": address})

    def model(
        self,
        reference: ModelReference,
        settings: Settings,
        base_url: str | None = None,
        price: Price | None = None,
        *,
        override_price: bool = True,
    ) -> Model:
        settings = settings.replace(**self._settings.chosen())
        model = super().model(reference, settings, base_url, price, override_price=override_price)
        if self._connection:
            model = model.replace(address_given=True)
        return model.replace(label=self._label or model.label)


class EntryModels(_RoleModels):
    """A look-up of an entry's model and of its judge."""

    def __init__(
        self,
        store: Store,
        entry: EntryOptions,
        *,
        label: str | None = None,
        connection: WrittenConnection | None = None,
    ) -> None:
        super().__init__(store, label=label, connection=connection)
        self._entry = entry
        self._judges = _RoleModels(
            store,
            label=entry.judge_label,
            connection=entry.judge_connection,
            settings=entry.judge_settings,
        )

    def judge(
        self, reference: str | Function, options: ProviderOptions, *, alone: bool = True
    ) -> Model:
        if "judge_price" in self._entry.model_fields_set:
            options = options.replace(price=None)  # Even `judge_price: null` keeps the two apart.
        return self._judges.judge(reference, options, alone=alone)
