"""Checking, naming and saving one variant of the playground."""

from collections.abc import Mapping, Sequence
from typing import Any

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.prompt_checks import left_out_question_note, placed_answer_key
from evalcore.jobs.planning.prompts import PromptBuilder
from evalcore.jobs.playground.variants import (
    plan_variants,
    spelled_out,
    variant_label,
    variant_of,
    with_names,
)
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.messages import Message
from evalcore.records.models import Model, SavedModel, Settings
from evalcore.records.options import RunOptions
from evalcore.records.playground import (
    MAX_VARIANTS,
    Variant,
)
from evalcore.records.runs import Run
from evalcore.store import Store
from evalcore.workspace.models import Models
from evalcore.workspace.playground.cases import PlaygroundCases
from evalcore.workspace.saved_addresses import at_known_address, at_saved_address

VariantLike = Variant | Mapping[str, Any] | str


class PlaygroundVariants(PlaygroundCases):
    """The methods of `workspace.playground` that concern one variant."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        super().__init__(store, inputs)
        self._models = Models(store)

    def messages(self, dataset: Dataset, settings: Settings, case: Case) -> tuple[Message, ...]:
        """Fill in a variant's prompt for one case, exactly as it would be sent.

        Raises:
            EvalcoreError: The prompt names no column, or one that the dataset lacks.
        """
        return PromptBuilder(_with_wording(settings), dataset).request(case, repeat=0).messages

    def warning(self, dataset: Dataset, settings: Settings) -> str | None:
        """Return a warning if a variant's prompt leaves out the question. See `messages`."""
        return left_out_question_note(_with_wording(settings), dataset)

    def label(self, variant: Variant) -> str:
        """Return what a named variant and its runs are called.

        Under a saved model's name, that is NAME, NAME@VERSION or "NAME (edited)", by what it asks.
        A run's name also gets a number if another wording has had that name on the dataset.
        """
        return variant_label(self._store, variant)

    def connected(self, model: str, base_url: str | None) -> str:
        """Return a compatible:NAME as CONNECTION:NAME, if a saved connection has its address."""
        return at_known_address(self._store, model, base_url)

    def check(self, dataset: Dataset, variant: Variant, **options: Any) -> None:
        """Check one variant by itself, more quickly than `plan` does with the same options.

        Raises:
            EvalcoreError: Its model cannot be called with its settings, or its prompt is faulty.
        """
        model = ModelResolver(self._store).model(variant.model, variant, options.get("base_url"))
        if placed_answer_key(model, dataset):  # Whether that is a fault depends on the scoring.
            self._plan(dataset, self._variants([variant]), RunOptions.parse(options, "An option"))

    def variant_of(self, run: Run) -> Variant | None:
        """Return a run's model and wording as a variant, or None if it called no provider here."""
        if run.spec.model.connection is None or run.spec.model.endpoint or run.imported:
            return None
        variant = variant_of(run.spec.model)
        return variant if run.model == variant.model else variant.replace(name=run.model[:100])

    def keep(
        self,
        dataset: Dataset | str,
        variant: VariantLike,
        name: str,
        *,
        replace: bool = False,
        base_url: str | None = None,
    ) -> SavedModel:
        """Save a variant as a model. Its runs count as tuned on the cases that were tried.

        Args:
            dataset: The dataset on which it was tried.
            variant: The variant.
            name: The saved model's name.
            replace: Whether it may become the next version of a different model of that name.
            base_url: The address at which a compatible:NAME was tried. A saved model has no address
                of its own, so this is saved as a connection unless one already has it.

        Raises:
            NameTakenError: A different model is saved under that name.
        """
        self._stored(dataset)  # It refuses a dataset that does not exist.
        (chosen,) = self._variants([variant])
        model = at_saved_address(self._store, self._models, chosen.model, base_url)
        return self._models.save(name, model, replace=replace, **chosen.chosen())

    def _plan(self, dataset: Dataset, variants: Sequence[Variant], options: RunOptions) -> Plan:
        return plan_variants(self._store, self._inputs, dataset, with_names(variants), options)

    def _variants(self, variants: Sequence[VariantLike]) -> list[Variant]:
        if isinstance(variants, str | Mapping | Variant):
            variants = [variants]
        if not 1 <= len(variants) <= MAX_VARIANTS:
            raise EvalcoreError(
                f"The playground takes from 1 to {MAX_VARIANTS} variants, and not {len(variants)}."
            )
        parsed = []
        for variant in variants:
            fields = {"model": variant} if isinstance(variant, str) else variant
            parsed.append(spelled_out(self._store, Variant.parse(fields, "A variant")))
        return parsed


def _with_wording(settings: Settings) -> Model:
    """A model that has these texts, for a variant whose own model may not be chosen yet."""
    return Model(label="", source="provider", name="").replace(**settings.chosen())
