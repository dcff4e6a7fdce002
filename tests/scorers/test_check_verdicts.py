"""Single checks. Each pass and fail here is the verdict that promptfoo 0.126.0 gives."""

import pytest

from evalcore.records.datasets import Case
from evalcore.records.results import Answer
from evalcore.scorers.checks.scorer import checks_not_run, rescore_checks

VERDICTS = [
    # A check, an output that passes it, and an output that fails it.
    ("equals: Paris", "Paris", "Paris\n"),
    ("equals(0.5):Paris", "Paris", " Paris"),
    ("equals:\ufeffParis\x85", "Paris\x85", "Paris"),
    ("equals:", "", " "),
    ('equals:{"a":{"b":1}}', '{"a":{"b":1}}', '{"a": {"b": 1}}'),
    ("contains:é", "café", "cafe\u0301"),
    ("contains:a, b", "a, b", "a b"),
    ("icontains:Straße", "STRAßE", "STRASSE"),
    ("icontains:ΟΔΟΣ", "οδος", "οδοσ"),
    ("starts-with: Dear", "Dear Ann", " Dear Ann"),
    ("contains-any:,a,, b ,", "b", "c"),
    ("contains-any:a\nb", "a\nb", "a b"),
    ('contains-all: " a" , b', "b a", "ab"),
    (r'contains-all:"a\"b", "c""d", "e\\f"', r'a"b c"d e\f', r'a"b c"d e\\f'),
    ('contains-all:5" nail', 'a 5" nail', "a 5 nail"),
    ('icontains-all:"",A', "a", "b"),
    ("regex:^a$", "a", "a\n"),
    ("regex:a.b", "a b", "a\rb"),
    (r"regex:a\sb", "a\xa0b", "a\x85b"),
    (r"regex:^[^\S]$", "\v", "é"),
    (r"regex:\d", "3", "٣"),
    (r"regex:a\b", "aé", "ab"),
    ("regex:^..$", "😀", "é"),
    (r"regex:[\u0080-\uffff]", "😀", "a"),
    (r"regex:^[\w-.]+@", "a-b.c@", "a+b@"),
    ("regex:[[:alpha:]]", "a]", "a"),
    ("regex:^a[^]b|[]", "a\nb", "ab"),
    ("regex:^a{,2}$", "a{,2}", "aa"),
    ("regex:^(?<twice>a{02})$", "aa", "a{02}"),
    ("regex:/a/i", "/a/i", "A"),
    ("is-json", " [1]\n", "```json\n[1]\n```"),
    ("is-json", "1e999", "NaN"),
    ("is-json", "null", "\xa0null"),
    ("is-json:", '"a\\tb"', '"a\tb"'),
    ('is-json:{"type": "integer"}', "1.0", "true"),
    ('is-json:{\n\t"required": ["a"]\n}', '{"a": 1}', '```\n{"a": 1}\n```'),
    ("is-json:type: object\nrequired: [a]", '{"a": 1}', "{}"),
    ("is-json: {enum: [yes, 1e3]}", '"yes"', "true"),
    ("is-json: {enum: [yes, 1e3]}", "1000", '"1e3"'),
    ('is-json:{"const": 9007199254740992}', "9007199254740993", "9007199254740994"),
    ('is-json:{"const": "\\ud83d\\ude00"}', '"😀"', '"a"'),
    ('is-json:{"pattern": "^a$"}', '"a"', '"a\\n"'),
    ('is-json:{"uniqueItems": true}', "[1, true]", "[[1], [true], [1]]"),
    ('is-json:{"items": {"$ref": "#/$defs/a"}, "$defs": {"a": {"minimum": 2}}}', "[2]", "[1]"),
]
NOT_KINDS = ["grade", "not-grade:a", "max-score", "Contains:a", "contains(.5):a", "trajectory:a"]


def score_of(check, output, **measures):
    return rescore_checks(Case("1", "q", checks=(check,)), Answer(output, **measures), None)


@pytest.mark.parametrize(("check", "good", "bad"), VERDICTS)
def test_a_check_and_its_opposite(check, good, bad):
    assert score_of(check, good).passed is True
    assert score_of(check, bad).passed is False
    assert score_of(f"not-{check}", good).passed is False
    assert score_of(f"not-{check}", bad).passed is True


@pytest.mark.parametrize("cell", NOT_KINDS)
def test_a_cell_that_names_no_kind_is_the_right_answer(cell):
    assert score_of(cell, cell).passed is True
    assert score_of(cell, "a").passed is False


@pytest.mark.parametrize(
    ("check", "passed"),
    [
        ("latency(100)", True),
        ("latency(99.9)", False),
        ("not-latency(99.9)", True),
        ("latency(500):1", True),
        ("latency", False),
        ("cost", True),
        ("cost(0.001)", False),
    ],
)
def test_limits(check, passed):
    assert score_of(check, "a", latency_ms=100, cost_usd=0.01, output_tokens=1).passed is passed
    assert score_of(check, "a").score is None


@pytest.mark.parametrize(
    ("check", "why"),
    [
        ("rouge-l(0.5):a", "rouge-l check is not run"),
        ("tool-call-f1:a", "tool-call-f1 check is not run"),
        ("not-trajectory:tool-used:a", "trajectory:tool-used check is not run"),
        ("similar:dot(0.5):a", "similar:dot check is not run"),
        ("moderation", "moderation check is not run"),
        ("eval:true", "eval check is not run"),
        ("file://answer.txt", "file check is not run"),
        ("package:a:b", "a file or a package"),
        ("contains:file://a", "a file or a package"),
        ("contains-any:a, file://b", "a file or a package"),
        ("is-json:file://schema.json", "a file or a package"),
        ("llm-rubric:file://rubric.txt", "a file or a package"),
        ("{{ answer }}", "template"),
        ("contains:{% if a %}b{% endif %}", "template"),
        ("contains-all:a,b{# c #}", "template"),
        ("regex:a#}", "template"),
        ("llm-rubric:Names {{ city | upper }}", "template"),
        ("equals", "value is missing"),
        ("not-contains:", "value is missing"),
        ("contains-all:,", "value is missing"),
        ("starts-with(1)", "value is missing"),
        ("regex", "value is missing"),
        ("grade:", "value is missing"),
        ('contains-any:"a', "quotation mark"),
        ('contains-any:"a"b', "quotation mark"),
        ('contains-any:"a""', "quotation mark"),
        ("latency:500", "not in brackets"),
        ("llm-rubric(0.8):Is kind", "threshold"),
        ("regex:(?i)a", "flag"),
        ("regex:a(?=b)", "look-around"),
        (r"regex:(a)\1", r"escape \1"),
        (r"regex:\p{L}", r"escape \p"),
        (r"regex:a\z", r"escape \z"),
        ("regex:(?<a>b)(?<a>c)", "one name"),
        ("regex:^*", "not valid"),
        ("regex:[b-a]", "not valid"),
        ("not-regex:(", "not valid"),
        ("regex:a{12345678901}", "too large"),
        ('is-json:{"format": "email"}', "keyword “format”"),
        ('is-json:{"items": {"typo": 1}}', "keyword “typo”"),
        ('is-json:{"items": [true]}', "a list under"),
        ('is-json:{"type": "text"}', "not valid"),
        ('is-json:{"$defs": {"a": 1}}', "not valid"),
        ('is-json:{"enum": []}', "not valid"),
        ('is-json:{"pattern": "\\\\_"}', "not valid"),
        ("is-json:{", "not valid"),
        ('is-json:{"type": "null", "type": "string"}', "repeated"),
        ('is-json:{"$schema": "https://json-schema.org/draft/2020-12/schema"}', "draft 7"),
        ('is-json:{"$ref": "other.json"}', "outside its definitions"),
        ('is-json:{"$ref": "#/$defs/a", "type": "null", "$defs": {"a": true}}', "beside"),
        ('is-json:{"required": ["constructor"]}', "every JavaScript object"),
        ("is-json:const: 010", "two ways"),
        ("is-json:{const: a}# b", "two ways"),
        ("is-json:const: |\n  a", "several lines"),
        ("is-json:const: !!str a", "tag"),
    ],
)
def test_what_is_not_run_is_announced_and_unscored(check, why):
    score = score_of(check, "a")
    assert score.score is None
    assert why in score.reason
    (line,) = checks_not_run([Case("1", "q", checks=(check,))], has_judge=True)
    assert line.endswith("which leaves 1 case unscored.")


@pytest.mark.parametrize(
    ("check", "output", "why"),
    [
        pytest.param("not-is-json", "[" * 100_000 + "]" * 100_000, "too deeply", id="deep"),
        ('is-json:{"type": "number"}', "1e999", "too large"),
        ('is-json:{"pattern": "^.$"}', '"😀"', "U+FFFF"),
        ('is-json:{"$ref": "#/$defs/a", "$defs": {"a": {"$ref": "#/$defs/a"}}}', "1", "too deeply"),
    ],
)
def test_an_output_that_we_cannot_be_sure_of(check, output, why):
    score = score_of(check, output)
    assert score.score is None
    assert why in score.reason


def test_a_long_number_is_json():
    assert score_of("is-json", "1" * 5000).passed is True


def test_a_pattern_runs_in_linear_time():
    assert score_of("regex:^(a+)+$", "a" * 100_000 + "b").passed is False


def test_a_fail_that_is_hard_to_see_is_explained():
    assert "white space" in score_of("Paris", "Paris\n").reason
    assert "code fence" in score_of("is-json", "```\n1\n```").reason
