"""Regular expressions, JSON and JSON Schemas, with the meaning that they have in promptfoo.

promptfoo is written in JavaScript, whose libraries differ from Python's in many small ways. Each
part of this module accepts what it can give the same meaning to, and raises `NotRun` for the rest.
"""

import json
import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip
from evalcore.scorers.checks.syntax import SPACE, NotRun
from evalcore.scorers.extraction import pattern

# Regular expressions

Ranges = list[tuple[int, int]]
"""A set of UTF-16 code units, as the first and last unit of each stretch."""

_LAST_UNIT = 0xFFFF
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|.)"
_TOKEN = re.compile(
    r"(?P<repeat>(?:[*+?]|\{[0-9]+(?:,[0-9]*)?\})\??)"
    r"|(?P<opening>\((?:\?:|\?<(?P<name>[A-Za-z_][A-Za-z0-9_]*)>|(?!\?)))"
    r"|(?P<set>\[(?:\\.|[^\\\]])*\])"
    rf"|{_ESCAPE}|.",
    re.DOTALL,
)
_SET_MEMBER = re.compile(rf"({_ESCAPE}|.)(?:-({_ESCAPE}|.))?", re.DOTALL)
_CONTROLS = {r"\t": 9, r"\n": 10, r"\v": 11, r"\f": 12, r"\r": 13, r"\b": 8}
_SHORTHANDS: dict[str, Ranges] = {
    r"\d": [(ord("0"), ord("9"))],
    r"\w": [(ord(first), ord(last)) for first, last in ("09", "AZ", "__", "az")],
    r"\s": [(ord(space), ord(space)) for space in SPACE],
}
_LINE_ENDS: Ranges = [(ord(end), ord(end)) for end in "\n\r\u2028\u2029"]
_NOT_VALID = "the pattern is not valid in JavaScript"
_NOT_COMPILED = "the pattern is not valid, or is too large"
_WIDE_CHARACTER = "a schema's pattern meets a character beyond U+FFFF"


class JavaScriptPattern:
    """A JavaScript regular expression, rewritten for RE2 so that it runs in linear time.

    JavaScript matches UTF-16 code units, so an emoji is two characters to it. The pattern and the
    text are therefore both spelled out in units. `strict` stands for JavaScript's `u` flag, which a
    schema's patterns have: it allows fewer escapes, and takes an emoji as one character.
    """

    def __init__(self, source: str, *, strict: bool = False) -> None:
        self._strict = strict
        rewritten = self._rewrite("".join(map(chr, self._units(source))))
        try:
            self._compiled = pattern(rewritten)
        except EvalcoreError:
            raise NotRun(_NOT_COMPILED) from None

    def is_found_in(self, text: str) -> bool:
        """Whether it matches anywhere in the text."""
        if not text.isascii():
            text = "".join(chr(_stand_in(unit)) for unit in self._units(text))
        return self._compiled.search(text) is not None

    def _units(self, text: str) -> list[int]:
        data = text.encode("utf-16-be", errors="surrogatepass")
        units = [int.from_bytes(data[at : at + 2]) for at in range(0, len(data), 2)]
        if self._strict and len(units) != len(text):
            raise NotRun(_WIDE_CHARACTER)
        return units

    def _rewrite(self, source: str) -> str:
        parts = []
        names = set()
        can_repeat = False
        for token in _TOKEN.finditer(source):
            text = token[0]
            if token["repeat"]:
                if not can_repeat:
                    raise NotRun(_NOT_VALID)
                parts.append(re.sub("[0-9]+", _repeat_count, text))
                can_repeat = False
            elif token["opening"]:
                if token["name"] and token["name"] in names:
                    raise NotRun("the pattern has two groups with one name")
                names.add(token["name"])
                parts.append("(?:")
                can_repeat = False
            elif text == "(":
                raise NotRun("the pattern has look-around or a flag")
            elif text in ("^", "$", "|", r"\b", ")"):
                parts.append(text)
                can_repeat = text == ")"
            else:
                parts.append(_written_for_re2(self._matched_by(text)))
                can_repeat = True
        return "".join(parts)

    def _matched_by(self, text: str) -> Ranges:
        """The units that a dot, a set in brackets, an escape or a plain character matches."""
        if text == ".":
            return _all_but(_LINE_ENDS)
        if text in ("[", "\\") or (self._strict and text in ("]", "{", "}", r"\-")):
            raise NotRun(_NOT_VALID)
        if text.startswith("[^"):
            return _all_but(self._members(text[2:-1]))
        if text.startswith("["):
            return self._members(text[1:-1])
        return self._member(text)

    def _members(self, inside: str) -> Ranges:
        ranges: Ranges = []
        for first, last in _SET_MEMBER.findall(inside):
            if not last:
                ranges += self._member(first)
            elif first.lower() in _SHORTHANDS or last.lower() in _SHORTHANDS:
                if self._strict:
                    raise NotRun(_NOT_VALID)
                # In a set such as [\w-.], the hyphen stands for itself.
                ranges += self._member(first) + self._member("-") + self._member(last)
            elif self._unit(first) > self._unit(last):
                raise NotRun(_NOT_VALID)
            else:
                ranges.append((self._unit(first), self._unit(last)))
        return ranges

    def _member(self, text: str) -> Ranges:
        if text in _SHORTHANDS:
            return _SHORTHANDS[text]
        if text.lower() in _SHORTHANDS:
            return _all_but(_SHORTHANDS[text.lower()])
        unit = self._unit(text)
        return [(unit, unit)]

    def _unit(self, text: str) -> int:
        """The unit that a plain character or an escape stands for."""
        if len(text) == 1:
            return ord(text)
        if text in _CONTROLS:
            return _CONTROLS[text]
        if len(text) > 2:
            return int(text[2:], 16)
        escaped = text[1]
        if escaped.isascii() and escaped.isalnum():
            raise NotRun(f"the pattern has the escape {text}")
        if self._strict and escaped not in r"\/.*+?|^$()[]{}-":
            raise NotRun(_NOT_VALID)
        return ord(escaped)


def _repeat_count(digits: re.Match[str]) -> str:
    """A count as RE2 needs it. It would take one that is padded or very long for plain text."""
    number = digits[0].lstrip("0") or "0"
    if len(number) > 4:
        raise NotRun(_NOT_COMPILED)
    return number


def _stand_in(unit: int) -> int:
    """A character for a unit. RE2 cannot read half a pair, so all but ASCII move up a plane."""
    return unit if unit < 0x80 else unit + 0x10000


def _all_but(ranges: Ranges) -> Ranges:
    others = []
    start = 0
    for first, last in sorted(ranges):
        if first > start:
            others.append((start, first - 1))
        start = max(start, last + 1)
    if start <= _LAST_UNIT:
        others.append((start, _LAST_UNIT))
    return others


def _written_for_re2(ranges: Ranges) -> str:
    if not ranges:
        return r"[^\x00-\x{10ffff}]"
    stretches = (rf"\x{{{_stand_in(first):x}}}-\x{{{_stand_in(last):x}}}" for first, last in ranges)
    return f"[{''.join(stretches)}]"


# JSON


def read_json(text: str, *, finite: bool = False) -> Any:
    """The JSON that is the whole text. Raises ValueError. As in JavaScript, numbers are floats."""

    def number(digits: str) -> float:
        if finite and math.isinf(float(digits)):
            raise NotRun("the JSON has a number too large to compare")
        return float(digits)

    def refuse(word: str) -> None:
        raise ValueError(f"{word} is not JSON")

    try:
        return json.loads(text, parse_int=number, parse_float=number, parse_constant=refuse)
    except RecursionError:
        raise NotRun("the JSON is nested too deeply") from None


# JSON Schemas

_DRAFT_7 = "http://json-schema.org/draft-07/schema"
_NOTES = {"title", "description", "default", "examples", "$comment"}
_PLAIN_KEYWORDS = _NOTES | set(
    "type enum const required minimum maximum exclusiveMinimum exclusiveMaximum minLength "
    "maxLength minItems maxItems uniqueItems minProperties maxProperties".split()
)
_DEFINITIONS = ("definitions", "$defs")
_REFERENCE = re.compile(r"#/(definitions|\$defs)/([\w.-]+)", re.ASCII)
_INHERITED_NAMES = set(
    "constructor toString toLocaleString valueOf hasOwnProperty isPrototypeOf propertyIsEnumerable "
    "__proto__ __defineGetter__ __defineSetter__ __lookupGetter__ __lookupSetter__".split()
)
"""Every JavaScript object has these, so promptfoo finds them in JSON that does not."""
_JSON_WORD = re.compile(r"true|false|null|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?", re.ASCII)
_DOUBTFUL_YAML = re.compile(r"[-+.]*\d.*|[-+]?\.(?:inf|nan)|true|false|null|~|<<|-|", re.IGNORECASE)
"""Unquoted values whose type depends on the version of YAML."""
_BAD_SCHEMA = "the schema is not valid"
_DOUBTFUL = "the schema has YAML that can be read in two ways"


class Schema:
    """A JSON Schema of draft 7, written as JSON or YAML. Nothing that it refers to is fetched."""

    def __init__(self, text: str) -> None:
        from jsonschema import Draft7Validator, FormatChecker, SchemaError, validators
        from referencing import Registry

        try:
            self._root = _read_yaml(text)
            if not isinstance(self._root, dict):
                raise NotRun(_BAD_SCHEMA)
            if self._root.pop("$schema", _DRAFT_7) not in (_DRAFT_7, f"{_DRAFT_7}#"):
                raise NotRun("the schema is not of draft 7")
            # Draft 7 does not know "$defs", so the schemas in it are looked over separately.
            for schema in (self._root, {"definitions": self._root.get("$defs", {})}):
                Draft7Validator.check_schema(schema, format_checker=FormatChecker(formats=()))
            self._require_supported(self._root)
        except (SchemaError, RecursionError):
            raise NotRun(_BAD_SCHEMA) from None
        keywords = {"pattern": _check_pattern, "uniqueItems": _check_unique}
        validator = validators.extend(Draft7Validator, keywords)  # type: ignore[no-untyped-call]
        self._validator = validator(self._root, registry=Registry())

    def problem_with(self, value: Any) -> str | None:
        """The first way in which a value breaks the schema, as a sentence."""
        try:
            error = next(self._validator.iter_errors(value), None)
        except RecursionError:
            raise NotRun("the JSON or the schema is nested too deeply") from None
        if error is None:
            return None
        return f"At {clip(error.json_path)}: {clip(error.message, 200)}."

    def _require_supported(self, schema: Any) -> None:
        if isinstance(schema, bool):
            return
        if _INHERITED_NAMES & {*schema.get("properties", ()), *schema.get("required", ())}:
            raise NotRun("the schema names a property that every JavaScript object has")
        if "enum" in schema and (not schema["enum"] or _has_repeats(schema["enum"])):
            raise NotRun(_BAD_SCHEMA)
        for keyword, setting in schema.items():
            inner = []
            if keyword == "properties" or (keyword in _DEFINITIONS and schema is self._root):
                inner = list(setting.values())
            elif keyword in ("allOf", "anyOf", "oneOf"):
                inner = setting
            elif keyword == "items" and isinstance(setting, list):
                raise NotRun("the schema has a list under “items”")
            elif keyword in ("items", "additionalProperties", "not"):
                inner = [setting]
            elif keyword == "pattern":
                _schema_pattern(setting)
            elif keyword == "$ref":
                self._require_plain_reference(schema)
            elif keyword not in _PLAIN_KEYWORDS:
                raise NotRun(f"the schema has the keyword “{clip(keyword, 30)}”")
            for part in inner:
                self._require_supported(part)

    def _require_plain_reference(self, schema: dict[str, Any]) -> None:
        target = _REFERENCE.fullmatch(schema["$ref"])
        if target is None or target[2] not in self._root.get(target[1], {}):
            raise NotRun("the schema refers to something outside its definitions")
        if set(schema) - {"$ref", *_NOTES, *_DEFINITIONS}:
            raise NotRun("the schema has other rules beside a “$ref”")


@lru_cache(maxsize=256)
def _schema_pattern(source: str) -> JavaScriptPattern:
    if re.search(r"\\u[dD][89abAB]", source):
        raise NotRun(_WIDE_CHARACTER)
    return JavaScriptPattern(source, strict=True)


def _check_pattern(validator: Any, source: str, value: Any, schema: Any) -> Iterator[Exception]:
    from jsonschema import ValidationError

    if isinstance(value, str) and not _schema_pattern(source).is_found_in(value):
        yield ValidationError(f"{value!r} does not match {source!r}")


def _check_unique(validator: Any, wanted: bool, value: Any, schema: Any) -> Iterator[Exception]:
    """jsonschema's own rule misses some repeats, since it sorts `true` together with 1."""
    from jsonschema import ValidationError

    if wanted and isinstance(value, list) and _has_repeats(value):
        yield ValidationError("an item is repeated")


def _has_repeats(items: list[Any]) -> bool:
    return len({_identity(item) for item in items}) < len(items)


def _identity(value: Any) -> object:
    """Something hashable that two JSON values share only when they are equal."""
    if isinstance(value, dict):
        return frozenset((key, _identity(item)) for key, item in value.items())
    if isinstance(value, list):
        return tuple(_identity(item) for item in value)
    return type(value), value


def _read_yaml(text: str) -> Any:
    """The data in YAML, of which JSON is a form, if every version of YAML reads it alike."""
    import yaml

    if re.search("[\x85\u2028\u2029\ufeff]", text):
        raise NotRun(_DOUBTFUL)
    try:
        read_json(text)
        text = re.sub("[\t\r\n]", " ", text)  # The layout of JSON means nothing.
    except ValueError:
        pass
    advanced = (yaml.AnchorToken, yaml.AliasToken, yaml.TagToken, yaml.DirectiveToken)
    try:
        for token in yaml.scan(text, yaml.BaseLoader):
            if isinstance(token, advanced):
                raise NotRun("the schema has a YAML anchor, tag or directive")
            end = token.end_mark.index
            if end > 0 and text.startswith("#", end):  # Only PyYAML takes this for a comment.
                raise NotRun(_DOUBTFUL)
        root = yaml.compose(text, yaml.BaseLoader)
    except (yaml.YAMLError, ValueError, OverflowError):
        raise NotRun(_BAD_SCHEMA) from None
    return None if root is None else _yaml_value(root)


def _yaml_value(node: Any) -> Any:
    on_several_lines = node.start_mark.line != node.end_mark.line
    if node.id == "scalar":
        is_wrapped = on_several_lines or node.style in ("|", ">")
    else:
        is_wrapped = on_several_lines and node.flow_style
    if is_wrapped:
        raise NotRun("the schema has a YAML value that runs over several lines")
    if node.id == "sequence":
        return [_yaml_value(item) for item in node.value]
    if node.id == "mapping":
        keys = [_yaml_value(key) for key, _ in node.value]
        if not all(isinstance(key, str) for key in keys) or len(set(keys)) < len(keys):
            raise NotRun("the schema has a key that is repeated or is not text")
        return dict(zip(keys, (_yaml_value(item) for _, item in node.value), strict=True))
    if node.style is None and _JSON_WORD.fullmatch(node.value):
        return read_json(node.value, finite=True)
    if node.style is None and _DOUBTFUL_YAML.fullmatch(node.value):
        raise NotRun(_DOUBTFUL)
    # PyYAML leaves a character that is escaped as two UTF-16 units in halves. This joins them.
    return node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
