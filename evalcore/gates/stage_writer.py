"""Writing a stage that repeats a run, whatever has been edited in the workspace since."""

from typing import Any

from evalcore.gates.judging import StageJudging
from evalcore.providers.registry import provider_definition, takes_base_url
from evalcore.records.calls import DEFAULT_CONCURRENCY
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Connection, Model, Price
from evalcore.records.results import CHECKS, FILE, PYTHON
from evalcore.records.rubrics import Rubric
from evalcore.records.runs import RunSpec
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.scorers.rules.injection import Injection

_CALL_OPTIONS = {"timeout", "requests_per_minute", "tokens_per_minute"}


def stage_options(spec: RunSpec, *, portable: bool) -> dict[str, Any]:
    """Make the options of a stage that repeats a run. They name no rubric.

    They name a saved model only for an endpoint, whose secrets a gate cannot hold.

    Args:
        spec: What defined the run.
        portable: Whether to write out this workspace's connections too, and not just name them.
    """
    model, scoring, judge = spec.model, spec.scoring, spec.scoring.judge
    calls_function = model.source == "function" or (judge and judge.source == "function")
    if calls_function or any(scorer.kind == PYTHON for scorer in scoring.scorers):
        raise EvalcoreError(
            "This run uses a Python function. Write its gate by hand, or in Python."
        )
    options = _model_options(model, portable=portable)
    if spec.repeats > 1:
        options["repeats"] = spec.repeats
    options["limit"] = spec.limit
    options |= scoring_options(scoring)
    if judge:
        options |= _judge_options(judge, portable=portable)
    options |= spec.calls.model_dump(include=_CALL_OPTIONS, exclude_defaults=True)
    if spec.calls.concurrency_is_chosen or spec.calls.concurrency != DEFAULT_CONCURRENCY:
        options["concurrency"] = spec.calls.concurrency
    return _without_blanks(options)


def with_judging(
    options: dict[str, Any], judging: StageJudging, *, portable: bool
) -> dict[str, Any]:
    """Add to a stage's options the judge that chooses between its answers and the baseline's."""
    if judging.judge.source == "function":
        raise EvalcoreError("This judge is a Python function. Write its gate in Python.")
    options = options | _judge_options(judging.judge, portable=portable)
    criteria = judging.asked.criteria
    if isinstance(criteria, Rubric):
        options["rubric"] = _rubric_option(criteria)
    else:
        options["criteria"] = criteria
    return _without_blanks(options | {"judge_sample": judging.asked.sample})


def without_rubric_judge(options: dict[str, Any]) -> dict[str, Any]:
    """Take a rubric and its judge out of a stage's options, for a stage on preference."""
    return {
        name: value
        for name, value in options.items()
        if not name.startswith("judge") and name not in ("rubric", "case_rubrics")
    }


def _without_blanks(options: dict[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in options.items() if value is not None}
    if "judge" in options and "price" in options:
        options.setdefault("judge_price", None)  # The judge would otherwise take the model's price.
    return options


def _model_options(model: Model, *, portable: bool) -> dict[str, Any]:
    if model.connection is None:
        return {"output": model.name}
    if model.endpoint:
        return _endpoint_options(model)
    reference = f"{model.connection.name}:{model.name}"
    return {
        "model": reference,
        "label": None if model.label == reference else model.label,
        "connection": _connection_option(model.connection, portable=portable),
        **_settings(model),
        "price": _price_option(model),
    }


def _endpoint_options(model: Model) -> dict[str, Any]:
    reference = f"{model.saved_name}@{model.version}"
    return {
        "model": reference,
        "label": None if model.label == reference else model.label,
        **_settings(model),
        "price": _price_option(model),
    }


def _judge_options(judge: Model, *, portable: bool) -> dict[str, Any]:
    options = _model_options(judge, portable=portable)
    settings = _settings(judge)
    max_tokens = settings.pop("max_tokens", None)
    return {
        "judge": options["model"],
        "judge_label": options["label"],
        "judge_connection": options["connection"],
        "judge_settings": settings or None,
        "judge_max_tokens": max_tokens,
        "judge_price": options["price"],
    }


def _settings(model: Model) -> dict[str, object]:
    """A model's settings. The default cap is left out, so that it can still be lowered."""
    settings = model.chosen()
    if model.has_default_cap:
        del settings["max_tokens"]
    return settings


def is_vendors_own(connection: Connection) -> bool:
    """Whether a connection is one that every workspace has, so that its name is enough."""
    default_url = provider_definition(connection.kind).default_url
    return connection == Connection(
        name=connection.kind, kind=connection.kind, base_url=default_url
    )


def _connection_option(connection: Connection, *, portable: bool) -> dict[str, Any] | None:
    """The connection written out, or None if its name is enough."""
    needs_writing = portable or takes_base_url(connection.name)
    if not needs_writing or is_vendors_own(connection):
        return None
    return connection.model_dump(exclude={"name"}, exclude_defaults=True)


def _price_option(model: Model) -> str | dict[str, Any] | None:
    """The price that the user gave. A list price is left out, and is looked up again."""
    price, connection = model.price, model.connection
    if price is None or connection is None:
        return None
    definition = provider_definition(connection.kind)
    if not model.endpoint and price == definition.list_price(connection, model.name):
        return None
    if price == Price(input=price.input, output=price.output):
        return f"{price.input:.15g},{price.output:.15g}"
    return price.model_dump(mode="json", exclude_defaults=True)


def scoring_options(scoring: Scoring) -> dict[str, Any]:
    """Make the options that repeat a scoring, apart from its judge. One that it lacks is None."""
    # Checks come with the dataset's cases.
    scorers = [_scorer_option(scorer) for scorer in scoring.scorers if scorer.kind != CHECKS]
    scorers += [f"{FILE}:{spec.column}" for spec in scoring.file_scores if spec.decides]
    case_rubrics = {name: _rubric_option(rubric) for name, rubric in scoring.case_rubrics.items()}
    return {
        "scorers": scorers or None,
        "threshold": scoring.threshold,
        "rubric": _rubric_option(scoring.rubric) if scoring.rubric else None,
        "case_rubrics": case_rubrics or None,
        "judge_sample": scoring.judge_sample,
        "judge_unscored": scoring.judge_unscored or None,
    }


def _scorer_option(scorer: ScorerSpec) -> str | dict[str, Any]:
    settings = dict(scorer.options)
    if scorer.kind == Injection.kind:
        settings.setdefault("rules", {})  # These are the built-in rules, whatever is saved later.
    return {"name": scorer.kind, **settings} if settings else scorer.kind


def _rubric_option(rubric: Rubric) -> dict[str, Any]:
    return rubric.model_dump(mode="json", exclude_defaults=True)
