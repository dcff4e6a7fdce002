"""Saved models, prices and spending."""

from collections.abc import Sequence

from evalcore.jobs.planning.saved_endpoints import SavedEndpoints
from evalcore.jobs.planning.tuned_cases import TrialHistory
from evalcore.records.calls import Amount
from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoints import ENDPOINT
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Price, SavedModel, Settings
from evalcore.records.settings import WorkspaceSettings
from evalcore.records.text import as_typed, quoted
from evalcore.workspace.connections import Connections, name_taken


class Models(Connections):
    """A workspace's connections, saved models and prices, reached as `workspace.models`.

    No method ever returns a key.
    """

    def choices(self, *, endpoints: bool = True) -> list[str]:
        """List the models to choose from, without calling any provider.

        Args:
            endpoints: Whether to list saved endpoints, which can answer cases but cannot judge.

        Returns:
            The names of the saved models, each followed by NAME@VERSION for its earlier versions,
            and then PROVIDER:NAME for each model that a connection listed when `on_offer` last
            asked it.
        """
        offers = self._offers.all()
        choices = self._resolver.saved_models.references()
        if not endpoints:
            choices = [name for name in choices if not self.is_endpoint(name)]
        for connection in self.connections():
            if connection in offers:
                choices.extend(f"{connection}:{name}" for name in offers[connection].names)
        return choices

    def is_endpoint(self, reference: str) -> bool:
        """Tell a saved endpoint from any other model.

        Args:
            reference: A model's name in any form.

        Returns:
            Whether it names a version of a saved model that has an `endpoint`.
        """
        try:
            saved = self.find(reference)
        except EvalcoreError:
            return False
        return saved is not None and saved.endpoint is not None

    def price(self, model: str) -> Price | None:
        """Look up a model's price.

        Args:
            model: The model, as PROVIDER:NAME.

        Returns:
            The price given to `set_price`, or else the list price, or None if neither is known.

        Raises:
            EvalcoreError: There is no such provider or connection.
        """
        provider, _, name = as_typed(model).partition(":")
        if provider == ENDPOINT and self.is_endpoint(name):
            return self._store.documents.settings().prices.get(as_typed(model))
        return self._resolver.price(self._resolver.connection(provider), name)

    def set_price(self, model: str, price: Price | None) -> None:
        """Override a model's list price in this workspace.

        Args:
            model: The model, as PROVIDER:NAME, or endpoint:NAME for a saved endpoint.
            price: The price to use, or None to go back to the list price.
        """

        model = as_typed(model)

        def with_price(settings: WorkspaceSettings) -> WorkspaceSettings:
            prices = dict(settings.prices)
            prices.pop(model, None)
            if price:
                prices[model] = price
            return settings.replace(prices=prices)

        self._store.documents.change_settings(with_price)

    def saved(self) -> dict[str, SavedModel]:
        """List the saved models.

        Returns:
            The latest version of each model that was given to `save`, by name.
        """
        return self._resolver.saved_models.all()

    def find(self, reference: str) -> SavedModel | None:
        """Look up one version of a saved model.

        Args:
            reference: NAME for the latest version, or NAME@VERSION.

        Returns:
            That version, or None if no saved model has the name.

        Raises:
            EvalcoreError: The saved model has no such version.
        """
        return self._resolver.saved_models.find(as_typed(reference))

    def versions(self, name: str) -> list[SavedModel]:
        """List the versions of a saved model.

        Args:
            name: The name under which it was saved.

        Returns:
            Every version, oldest first. The list is empty if nothing is saved under that name.
        """
        return self._resolver.saved_models.versions(as_typed(name))

    def reference(self, saved: SavedModel) -> str:
        """Name one version of a saved model.

        Args:
            saved: The version.

        Returns:
            NAME@VERSION, or NAME@vVERSION if another saved model is itself called NAME@VERSION.
        """
        return self._resolver.saved_models.reference(saved)

    def name_to_save_as(self, name: str) -> str:
        """Look up the name that `save` would use.

        Args:
            name: The name as it was typed.

        Returns:
            The saved name that differs from it only in capitals and spacing, or else itself.

        Raises:
            EvalcoreError: Several saved names do, and none is exactly this one.
        """
        return self._resolver.saved_models.name_to_save_as(as_typed(name))

    def save(
        self, name: str, model: str, *, replace: bool = False, **settings: object
    ) -> SavedModel:
        """Save a model with its prompt and settings. Saving the same one again changes nothing.

        Args:
            name: The name, which can then be given wherever a model is asked for.
            model: The model, as PROVIDER:NAME.
            replace: Whether it may become the next version of a different saved model of that
                name. The earlier versions are kept, and the name then means this one.
            **settings: Any of `system`, `prompt`, `temperature`, `top_p`, `seed`, `effort`,
                `max_tokens` and `tools`, which are declarations in any vendor's form.

        Returns:
            The model as it was saved, with its version.

        Raises:
            NameTakenError: A different model, or other settings, are saved under that name.
            EvalcoreError: The name or a setting is not valid, or the connection cannot be used.
        """
        fields = {"name": as_typed(name), "model": as_typed(model), **settings}
        saved = SavedModel.parse(fields, "The model")
        if "version" in settings:
            raise EvalcoreError("A saved model's versions are numbered when they are saved.")
        if ":" in saved.name:
            raise EvalcoreError("A saved model's name cannot hold “:”.")
        if ":" not in saved.model:
            raise EvalcoreError("Choose the model, as PROVIDER:NAME.")
        # Resolving refuses an unusable connection, and settings that the provider does not take.
        self._resolver.model(model, Settings.model_validate(saved.chosen()))
        with self._store.database.locked():
            saved = saved.replace(name=self.name_to_save_as(saved.name))
            old = self.saved().get(saved.name)
            if old and old.answers_like(saved):
                return old
            if old and not replace:
                difference = "other settings" if old.model == saved.model else quoted(old.model)
                message = (
                    f"There is already a saved model {quoted(old.name)}, with {difference}. This "
                    f"would become its version {old.version + 1}, and the name would then mean that."
                )
                raise name_taken(message, self.saved_model_dependents(old.name))
            return self._resolver.saved_models.add(saved)

    def restore(self, name: str, version: int) -> SavedModel:
        """Go back to an earlier version, by saving a copy of it as the latest. No version is lost.

        Args:
            name: The name under which the model was saved.
            version: The number of the version to go back to.

        Returns:
            The version that the name now means.

        Raises:
            EvalcoreError: There is no such version, or its connection cannot be used.
        """
        earlier = self._resolver.saved_models.version(as_typed(name), version)
        if earlier.endpoint:
            with self._store.database.locked():
                latest = self.saved()[earlier.name]
                if latest.endpoint == earlier.endpoint and latest.answers_like(earlier):
                    return latest
                return self._resolver.saved_models.add(earlier)
        return self.save(earlier.name, earlier.model, replace=True, **earlier.chosen())

    def note_trial(
        self,
        dataset: Dataset,
        cases: Sequence[Case],
        *,
        at_random: bool = False,
        failures_of: str | None = None,
    ) -> None:
        """Record that prompts were tried on some cases, as the playground does.

        From now on, a run with a prompt or a system text counts as tuned on these cases, unless that
        very wording already has a run on the dataset. Its verdicts then allow for that.

        Args:
            dataset: The dataset that the cases come from.
            cases: The cases.
            at_random: Whether the cases are a random sample, and not picked by how a run did.
            failures_of: The id of the run from whose failures they were picked, if they were.
        """
        TrialHistory(self._store).note(dataset, cases, at_random=at_random, failures_of=failures_of)

    def saved_model_dependents(self, name: str) -> list[str]:
        """List what depends on a saved model.

        Args:
            name: The name under which it was saved.

        Returns:
            A phrase for each default, gate, suite and unfinished job that names it.
        """
        from evalcore.workspace.model_dependents import saved_model_dependents

        return saved_model_dependents(self._store, as_typed(name))

    def rename(self, name: str, new_name: str) -> SavedModel:
        """Rename a saved model or endpoint. Its runs, saved gates and suites, and defaults follow.

        Args:
            name: The name under which it was saved.
            new_name: The name that all its versions get.

        Returns:
            Its latest version.

        Raises:
            NameTakenError: Another saved model has that name.
            EvalcoreError: There is no such model, the name is not valid, or a job is using it.
        """
        from evalcore.workspace.model_renaming import rename_saved_model

        return rename_saved_model(self._store, as_typed(name), as_typed(new_name))

    def forget(self, name: str) -> None:
        """Delete a saved model with all its versions, and an endpoint's secrets. Its runs stay.

        Args:
            name: The name under which it was saved.
        """
        saved = self.saved().get(as_typed(name))
        if saved and saved.endpoint:
            self.set_price(saved.priced_as, None)
        SavedEndpoints(self._store).forget_secrets(as_typed(name))
        self._resolver.saved_models.delete(as_typed(name))

    def spent_this_month(self) -> Amount:
        """Add up this month's spending by every command in the workspace.

        Returns:
            The dollars and the output tokens of paid models, including what calls in flight may
            yet cost.
        """
        with self._store.ledger() as ledger:
            return ledger.used()
