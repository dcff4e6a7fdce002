"""The scorers by name, and the ways in which a user can write one."""

import json
from contextlib import suppress
from typing import Any

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.text import find_name, fold
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.answer import Math, RightAnswer
from evalcore.scorers.rules.base import AnswerScorer, RuleScorer
from evalcore.scorers.rules.injection import Injection
from evalcore.scorers.rules.labels import Choice, Classification
from evalcore.scorers.rules.limits import Cost, Latency
from evalcore.scorers.rules.numeric import Numeric
from evalcore.scorers.rules.similarity import ChrF, Fuzzy, RougeL, TokenF1
from evalcore.scorers.rules.structured import JsonMatch, JsonSchema, ValidJson
from evalcore.scorers.rules.text import Brevity, Contains, Exact, Keywords, NotContains, Regex

_ALL: tuple[type[RuleScorer], ...] = (
    RightAnswer,
    *(Exact, Contains, NotContains, Keywords, Regex, Numeric, Math, Choice, Classification),
    *(Fuzzy, TokenF1, RougeL, ChrF, ValidJson, JsonSchema, JsonMatch, Brevity, Latency, Cost),
    Injection,
)
SCORERS = {scorer.kind: scorer for scorer in _ALL}
_ALIASES = {"multiplechoice": "choice", "validjson": "json", "isjson": "json", "f1": "token_f1"}


def parse_scorer(written: str | dict[str, Any], extract: str | None = None) -> RuleScorer:
    """Read "NAME", "NAME:ARGUMENT", 'NAME:{"setting": …}' or {"name": NAME, "setting": …}."""
    if isinstance(written, dict):
        options = dict(written)
        if "name" not in options and len(options) == 1:  # "- contains: Paris" in YAML
            ((name, value),) = options.items()
            return parse_scorer(f"{name}:{_argument_text(value)}", extract)
        kind = _kind(str(options.pop("name", "")))
    else:
        name, _, argument = written.partition(":")
        kind = _kind(name)
        options = _options(kind, argument) if argument else {}
    if extract and issubclass(kind, AnswerScorer):
        options.setdefault("extract", extract)
    return kind.parse(options, f"The {kind.kind} scorer")


def _argument_text(value: object) -> str:
    if isinstance(value, list):
        return ",".join(map(str, value))
    return json.dumps(value) if isinstance(value, dict) else str(value)


def _kind(name: str) -> type[RuleScorer]:
    found = find_name(_ALIASES.get(fold(name), name.strip()), SCORERS)
    if found is None:
        raise EvalcoreError(f"There is no scorer “{name}”. The scorers are {', '.join(SCORERS)}.")
    return SCORERS[found]


def _options(kind: type[RuleScorer], argument: str) -> dict[str, Any]:
    with suppress(ValueError):
        settings = json.loads(argument)
        if isinstance(settings, dict) and settings and settings.keys() <= kind.model_fields.keys():
            return settings
    if kind.argument is None:
        raise EvalcoreError(f"The {kind.kind} scorer takes no argument.")
    if kind is Numeric and argument.endswith("%"):
        with suppress(ValueError):
            return {"tolerance": float(argument[:-1]) / 100, "relative": True}
    names = kind.argument.split(",")
    return dict(zip(names, argument.split(",", len(names) - 1), strict=False))


def to_spec(scorer: RuleScorer) -> ScorerSpec:
    """The snapshot of a scorer. What it learned from the dataset is learned again when it runs."""
    options = scorer.model_dump(mode="json", exclude_defaults=True)
    return ScorerSpec(name=scorer.kind, kind=scorer.kind, options=options, version=scorer.version)


def from_spec(spec: ScorerSpec) -> RuleScorer:
    """The scorer of a snapshot."""
    return parse_scorer({"name": spec.kind, **spec.options})


def explanation(kind: type[RuleScorer]) -> str:
    """A line for the user."""
    return (kind.__doc__ or "").splitlines()[0]


def prepared_rules(scoring: Scoring, dataset: Dataset, cases: Cases) -> dict[str, RuleScorer]:
    """The built-in scorers of a run, by name, each ready for the dataset."""
    return {spec.name: from_spec(spec).prepared(dataset, cases) for spec in scoring.rules}
