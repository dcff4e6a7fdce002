"""Turning variants into the models of a plan, and checking their prompts."""

from collections.abc import Sequence
from contextlib import suppress

from evalcore.jobs.planning.input_resolver import InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.jobs.planning.plan import Plan
from evalcore.jobs.planning.planner import plan_runs
from evalcore.jobs.planning.prompt_checks import placed_answer_key
from evalcore.jobs.planning.saved_models import SavedModels
from evalcore.jobs.playground.run_names import name_among
from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model, Price, Settings
from evalcore.records.options import ModelReference, RunOptions
from evalcore.records.playground import Variant
from evalcore.records.scoring import Scoring
from evalcore.records.text import as_typed, quoted
from evalcore.scorers.registry import SCORERS
from evalcore.store import Store


def variant_of(model: Model) -> Variant:
    """The variant that asks what a provider's model does."""
    if model.connection is None:
        raise EvalcoreError(
            f"{quoted(model.label)} is not a provider's model, so it has no prompt."
        )
    _require_no_endpoint(model)
    settings = model.chosen()
    if model.cap_is_default:
        del settings["max_tokens"]
    return Variant.model_validate({"model": f"{model.connection.name}:{model.name}", **settings})


def _require_no_endpoint(model: Model) -> None:
    """The playground reuses its replies, and an endpoint must be asked every time."""
    if model.endpoint:
        raise EvalcoreError(
            f"{quoted(model.label)} is an endpoint, which the playground does not call. To try it "
            "on a few cases, start a run on a sample."
        )


def spelled_out(store: Store, variant: Variant) -> Variant:
    """Replace a saved model's name with what it stands for. The variant's own settings come first."""
    if ":" in as_typed(variant.model):
        return variant
    saved = variant_of(ModelResolver(store).model(variant.model, Settings()))
    return saved.replace(name=variant.name or variant.model, **variant.chosen())


class _VariantResolver(ModelResolver):
    """Finds each variant under a reference of its own, and any other model as usual."""

    def __init__(self, store: Store, dataset: Dataset, variants: Sequence[Variant]) -> None:
        super().__init__(store)
        self._store = store
        runs = [run for run in store.runs.all() if run.dataset.name == dataset.name]
        self._named_models = [run.spec.model for run in runs]
        self.variants = {f"variant:{index}": variant for index, variant in enumerate(variants)}

    def model(
        self,
        reference: ModelReference,
        settings: Settings,
        base_url: str | None = None,
        price: Price | None = None,
        *,
        override_price: bool = True,
    ) -> Model:
        if not isinstance(reference, str) or reference not in self.variants:
            return super().model(
                reference, settings, base_url, price, override_price=override_price
            )
        variant = self.variants[reference]
        if saved := _saved_as(self._store, variant):
            return super().model(saved, Settings(), base_url, price)
        model = super().model(variant.model, variant, base_url, price)
        model = model.replace(label=variant_label(self._store, variant))
        model = model.replace(label=name_among(model, self._named_models))
        self._named_models.append(model)
        return model


def variant_label(store: Store, variant: Variant) -> str:
    """What a named variant is called. It has a saved model's name only if it asks just the same."""
    if saved := _saved_as(store, variant):
        return saved
    if SavedModels(store).name_in(variant.name):
        return f"{variant.name} (edited)"
    return variant.name


def _saved_as(store: Store, variant: Variant) -> str | None:
    """The version of the saved model of the variant's name that asks just what the variant does."""
    saved_models = SavedModels(store)
    name = saved_models.name_in(variant.name)
    if name is None:
        return None
    earlier = [saved_models.reference(each) for each in saved_models.versions(name)[:-1]]
    for reference in (variant.name, name, *reversed(earlier)):
        with suppress(EvalcoreError):
            if spelled_out(store, Variant(model=reference)).wording == variant.wording:
                return reference
    return None


def with_names(variants: Sequence[Variant]) -> list[Variant]:
    """Name each variant that has no name after its model and its column."""
    return [
        variant.replace(name=variant.name or variant.default_name(index))
        for index, variant in enumerate(variants)
    ]


def plan_variants(
    store: Store,
    inputs: InputResolver,
    dataset: Dataset,
    variants: Sequence[Variant],
    options: RunOptions,
) -> Plan:
    """Plan a run for each of some named variants, with every check that any other run gets."""
    if options.models or options.outputs or options.chosen():
        raise EvalcoreError(
            "In the playground, each variant has its own model, prompt and settings."
        )
    resolver = _VariantResolver(store, dataset, variants)
    with_models = options.replace(models=tuple(resolver.variants))
    plan = plan_runs(store, inputs, dataset, with_models, resolver)
    for spec in plan.specs:
        _require_no_endpoint(spec.model)
        _require_hidden_answer(spec.model, dataset, spec.scoring)
    if plan.specs[0].scoring.judge and plan.specs[0].scoring.judge.connection is None:
        raise EvalcoreError("The playground needs a provider's model as its judge, not a function.")
    return plan


def _require_hidden_answer(model: Model, dataset: Dataset, scoring: Scoring) -> None:
    """Refuse a prompt that gives the model the answer with which its reply will be compared."""
    column = placed_answer_key(model, dataset)
    if column and any(SCORERS[rule.kind].needs_expected for rule in scoring.rules):
        raise EvalcoreError(
            f"The prompt of {quoted(model.label)} holds {{{column}}}, the expected answer. The "
            "model could pass by copying it, so its scores would mean nothing. Take it out of the "
            "prompt, or choose a scoring that does not compare with it."
        )
