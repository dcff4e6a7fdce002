"""The built-in rules by name, and the forms in which a user can choose one.

To add a rule, see `RuleScorer`.
"""

import json
from typing import Any

from evalcore.records.datasets import Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.scoring import ScorerSpec, Scoring
from evalcore.records.text import fold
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
from evalcore.scorers.rules.tool_calls import ToolCalls

_LARGE_DATASET = 5000
_PREPARED_RULES_KEPT = 32
_prepared_by_key: dict[tuple[str, str, str], RuleScorer] = {}

_RULES: tuple[type[RuleScorer], ...] = (
    RightAnswer,
    Exact,
    Contains,
    NotContains,
    Keywords,
    Regex,
    Numeric,
    Math,
    Choice,
    Classification,
    Fuzzy,
    TokenF1,
    RougeL,
    ChrF,
    ValidJson,
    JsonSchema,
    JsonMatch,
    ToolCalls,
    Brevity,
    Latency,
    Cost,
    Injection,
)
SCORERS = {rule.kind: rule for rule in _RULES}
"""Each rule's class by its kind, in the order in which they are offered to users."""


def parse_scorer(choice: str | dict[str, Any], extract: str | None = None) -> RuleScorer:
    """The rule that a user chose, with its settings.

    Args:
        choice: "NAME", "NAME:ARGUMENT", 'NAME:{"setting": …}', {"name": NAME, "setting": …} or
            {NAME: ARGUMENT}. YAML gives the last of these for "- contains: Paris".
        extract: How to extract the answer, for a rule that can and has no such setting of its own.

    Raises:
        EvalcoreError: If there is no such rule, or its settings are not valid.
    """
    if isinstance(choice, dict) and len(choice) == 1 and "name" not in choice:
        [(name, value)] = choice.items()
        choice = f"{name}:{_as_argument(value)}"
    if isinstance(choice, dict):
        settings = dict(choice)
        rule = _rule_named(str(settings.pop("name", "")))
    else:
        name, _, argument = choice.partition(":")
        rule = _rule_named(name)
        settings = _read_argument(rule, argument)
    if extract and issubclass(rule, AnswerScorer):
        settings.setdefault("extract", extract)
    return rule.parse(settings, f"The {rule.kind} scorer")


def _as_argument(value: object) -> str:
    if isinstance(value, list):
        return ",".join(str(item) for item in value)
    if isinstance(value, dict):
        return json.dumps(value)
    return str(value)


def _rule_named(name: str) -> type[RuleScorer]:
    wanted = fold(name)
    for rule in SCORERS.values():
        if any(fold(known) == wanted for known in (rule.kind, *rule.aliases)):
            return rule
    raise EvalcoreError(f"There is no scorer “{name}”. The scorers are {', '.join(SCORERS)}.")


def _read_argument(rule: type[RuleScorer], argument: str) -> dict[str, Any]:
    """The settings in an argument. A JSON object counts as settings only if all its keys are."""
    if not argument:
        return {}
    try:
        settings = json.loads(argument)
    except ValueError:
        settings = None
    if isinstance(settings, dict) and settings and settings.keys() <= rule.model_fields.keys():
        return settings
    return rule.settings_from_argument(argument)


def to_spec(rule: RuleScorer) -> ScorerSpec:
    """The rule as a run stores it. What it learned from the dataset is left out."""
    settings = rule.model_dump(mode="json", exclude_defaults=True)
    return ScorerSpec(name=rule.kind, kind=rule.kind, options=settings, version=rule.version)


def from_spec(spec: ScorerSpec) -> RuleScorer:
    """The rule that a run has stored."""
    return parse_scorer({"name": spec.kind, **spec.options})


def explanation(rule: type[RuleScorer]) -> str:
    """The sentence that explains a rule to users, which is the first line of its docstring."""
    return (rule.__doc__ or "").splitlines()[0]


def prepared_rules(scoring: Scoring, dataset: Dataset, cases: Cases) -> dict[str, RuleScorer]:
    """The built-in rules of a run, by name, each ready for the dataset."""
    return {spec.name: prepared(from_spec(spec), dataset, cases) for spec in scoring.rules}


def prepared(rule: RuleScorer, dataset: Dataset, cases: Cases) -> RuleScorer:
    """A rule that is ready for a dataset.

    Some rules read every case to prepare, and a page plans again after each edit. So the latest
    results for large datasets are remembered.
    """
    if dataset.size < _LARGE_DATASET:
        return rule.prepared(dataset, cases)
    key = (repr(rule), dataset.fingerprint, dataset.columns.model_dump_json())
    ready = _prepared_by_key.get(key)
    if ready is None:
        ready = rule.prepared(dataset, cases)
        if len(_prepared_by_key) >= _PREPARED_RULES_KEPT:
            _prepared_by_key.clear()
        _prepared_by_key[key] = ready
    return ready
