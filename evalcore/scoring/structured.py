"""Scorers for outputs that should be JSON."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from pydantic import Field, field_validator

from evalcore.records.results import Score
from evalcore.records.text import clip, listing
from evalcore.scoring.base import AnswerScorer, Attempt, ExpectedScorer, plain, quoted
from evalcore.scoring.extraction import pattern


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


def parse_json(text: str) -> Any:
    """The JSON that is the whole text, apart from a code fence around it. Raises ValueError."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = re.sub(r"^```(?i:json)?", "", text[:-3])
    try:
        return json.loads(text, parse_constant=_refuse)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


class ValidJson(AnswerScorer):
    """Is valid JSON. A code fence around it is allowed."""

    kind = "json"
    title = "Valid JSON"

    def grade(self, attempt: Attempt) -> Score:
        try:
            return self.inspect(parse_json(attempt.text))
        except ValueError as error:
            return Score.of(False, f"Not valid JSON: {error}.")

    def inspect(self, value: Any) -> Score:
        """Grade the parsed value."""
        return Score.of(True, "Valid JSON.")


class JsonSchema(ValidJson):
    """Is JSON that follows a JSON Schema."""

    kind = "json_schema"
    title = "JSON Schema"
    argument = "definition"
    definition: str = Field(title="Schema", description="The schema, as JSON.", min_length=1)

    @field_validator("definition", mode="before")
    @classmethod
    def _is_a_schema(cls, value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value)
        _validator(text)
        return text

    def inspect(self, value: Any) -> Score:
        from referencing.exceptions import Unresolvable

        try:
            problem = next(_validator(self.definition).iter_errors(value), None)
        except Unresolvable as error:
            return Score.unscored(f"The schema refers to “{error.ref}”, and nothing is fetched.")
        except RecursionError:
            return Score.unscored("The JSON or the schema is nested too deeply to check.")
        if problem is None:
            return Score.of(True, "Follows the schema.")
        return Score.of(False, f"At {problem.json_path}: {clip(problem.message, 200)}.")


@lru_cache(maxsize=16)
def _validator(text: str) -> Any:
    """A validator that fetches nothing, and matches `pattern` in linear time."""
    from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
    from referencing import Registry

    def linear(_: object, wanted: str, value: object, __: object) -> Iterator[ValidationError]:
        if isinstance(value, str) and not pattern(wanted).search(value):
            yield ValidationError(f"{value!r} does not match {wanted!r}")

    schema = parse_json(text)
    if not isinstance(schema, dict):
        raise ValueError("a schema is a JSON object")
    draft = validators.validator_for(schema, Draft202012Validator)
    try:
        draft.check_schema(schema)
    except SchemaError as error:
        raise ValueError(error.message) from None
    extended = validators.extend(draft, {"pattern": linear})  # type: ignore[no-untyped-call]
    return extended(schema, registry=Registry())


class JsonMatch(ExpectedScorer):
    """The share of the expected JSON's fields that the output has right. It passes with all."""

    kind = "json_match"
    title = "JSON fields"

    def grade(self, attempt: Attempt) -> Score:
        return self.compare(attempt.text, attempt.case.expected or "")

    def compare(self, text: str, expected: str) -> Score:
        try:
            wanted = dict(_fields(parse_json(expected)))
        except ValueError:
            return Score.unscored(f"The expected answer {quoted(expected)} is not JSON.")
        try:
            given = dict(_fields(parse_json(text)))
        except ValueError as error:
            return Score.of(False, f"Not valid JSON: {error}.")
        wrong = [path for path in wanted if path not in given or given[path] != wanted[path]]
        names = (".".join(path) or "the value" for path in wrong)
        reason = f"Wrong or missing: {listing(names)}." if wrong else "Every field is right."
        return Score(1 - len(wrong) / len(wanted), not wrong, reason)


def _fields(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """Every leaf by its path. A list is one field, so that an extra item makes it wrong."""
    if isinstance(value, dict) and value and len(path) < 64:
        for key, item in value.items():
            yield from _fields(item, (*path, key))
    else:
        yield path, _comparable(value, len(path))


def _comparable(value: Any, depth: int) -> object:
    if depth > 64:
        raise ValueError("it is nested too deeply")
    if isinstance(value, dict):
        return {key: _comparable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_comparable(item, depth + 1) for item in value]
    return plain(value) if isinstance(value, str) else (isinstance(value, bool), value)
