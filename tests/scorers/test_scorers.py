"""Every scorer on known passes and fails."""

import csv
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalcore
from evalcore import Case, EvalcoreError
from evalcore.records.results import Answer
from evalcore.scorers.registry import SCORERS, parse_scorer
from evalcore.scorers.rules.extraction import extractor
from tests.support.tools import TICKETS, document, statuses

SCHEMA = (
    'json_schema:{"type": "object", "required": ["a"], "properties": {"a": {"pattern": "^x+$"}}}'
)
KNOWN = {
    "answer": ("5 kg", "It weighs 5000 g.", "It weighs 5 g."),
    "math": ("2x + 2", r"So \boxed{2(x+1)}.", r"So \boxed{2x+1}."),
    "exact": ("Paris", " paris\n", "Paris, France"),
    "contains": ("Paris", "It is PARIS.", "Lyon"),
    "not_contains:sorry": ("x", "Here you are", "So SORRY"),
    "keywords:red,blue": ("x", "Blue and RED", "red alone"),
    r"regex:^\d{4}$": ("x", "2026", "26"),
    "numeric": ("5", "2 + 3 = 5.", "25"),
    "numeric:0.1": ("3.14", "about 3.2", "3.25"),
    "numeric:5%": ("200", "209", "211"),
    "choice": ("B", "A good guess, but the answer is (b).", "A) cats"),
    "classification:spam,not spam": ("spam", "This is SPAM.", "It is not spam"),
    "fuzzy": ("Massachusetts", "massachusets", "Maine"),
    "token_f1": ("the red fox", "A fox, red!", "a grey wolf"),
    "rouge_l": ("one two three four", "one two four", "four three two one"),
    "chrf": ("Die Katze schläft", "Die Katze schlaeft", "Hund bellt"),
    "json": ("x", '```json\n{"a": 1}\n```', "{'a': NaN}"),
    SCHEMA: ("x", '{"a": "xx"}', '{"a": "y"}'),
    "json_match": (
        '{"a": 1, "b": {"c": "X"}}',
        '{"b": {"c": "x"}, "a": 1.0, "d": 0}',
        '{"a": true, "b": {"c": "x"}}',
    ),
    "tool_calls": (
        '{"name": "add", "arguments": {"a": 5}}',
        '{"name": "add", "arguments": {"a": 5.0}}',
        '{"name": "add", "arguments": {"a": "5"}}',
    ),
    "brevity": ("x", "word " * 140, "word " * 141),
}


def score(scorer, output, expected="x", **metadata):
    return parse_scorer(scorer).score(Case("1", "q", expected, metadata), Answer(output))


@pytest.mark.parametrize("scorer", KNOWN)
def test_a_known_pass_and_a_known_fail_end_to_end(scorer):
    expected, good, bad = KNOWN[scorer]
    report = evalcore.run(
        [{"input": "q", "expected": expected, "output_a": good, "output_b": bad}], scorers=[scorer]
    )
    assert statuses(report) == [["passed"], ["failed"]]
    assert all(
        s["reason"]
        for run in document(report)["runs"]
        for s in run["results"][0]["scores"].values()
    )


@pytest.mark.parametrize(
    ("scorer", "status"),
    [
        ("latency:60000", "passed"),
        ("latency:0", "failed"),
        ("cost:0.00002", "passed"),
        ("cost:0.00001", "failed"),
    ],
)
def test_limits_end_to_end(scorer, status, server):
    report = evalcore.run(
        [{"input": "q"}],
        models=["compatible:m"],
        base_url=server.url,
        price="1,2",
        scorers=[scorer],
    )
    assert statuses(report) == [[status]]


def test_no_scorer_goes_untested():
    assert {name.partition(":")[0] for name in KNOWN} | {
        "latency",
        "cost",
        "injection",
    } == SCORERS.keys()


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1,000.", "1000"),
        ("$1000", "1000"),
        ("1000.0", "1000"),
        ("−5", "-5"),
        ("x = -5", "-5"),
        ("-$5", "-5"),
        ("pages 3-5", "5"),
        ("**42**", "42"),
        ("1, 2, 3", "3"),
        ("1,2,3", "3"),
        (".5", "0.5"),
        ("1.234,56 €", "1234.56"),
        ("1,5", "1.5"),
        ("0,125", "0.125"),
        ("1.2e3", "1200"),
        ("７２", "72"),
        ("10 for ticket Q001", "10"),
        ("25 m²", "25"),
        (r"\boxed{1{,}000}", "1000"),
        ("答案是42。", "42"),
        ("1,234,567.89", "1234567.89"),
        ("1,00,000", "100000"),
    ],
)
def test_the_last_number(text, value):
    assert score("numeric", text, value).passed
    assert not score("numeric", text, str(Decimal(value) + 1)).passed


@pytest.mark.parametrize(
    ("output", "expected", "passed"),
    [
        ("25", "5", False),
        ("−5", "5", False),
        ("3/4", "0.75", True),
        ("0.5", "1/2", True),
        ("1000", "1 000", True),
        ("12", "1.2E+01", True),
        ("none", "0", False),
        ("7", "2 + 5\n#### 7", True),
        ("7", "n/a", None),
        (r"\boxed{2\frac{1}{2}}", "2.5", True),
        (r"\boxed{2\frac{1}{2}}", "10.5", False),
        ("-2.5", "-2 1/2", True),
        ("2 1/2", "0.5", False),
        ("Step 2 3/2", "1.5", True),
        ("2½", "2.5", True),
        ("It is -½", "−1/2", True),
        (r"\frac14", "0.25", True),
        (r"\boxed{-\$5}", "-5", True),
        ("-**5**", "5", False),
        ("- **5**", "5", True),
        ("3×10⁻⁵", "0.00003", True),
        ("3 × 10³ m", "3000", True),
        ("$1.5M", "1500000", True),
        ("5k", "5000", True),
        ("5m", "5000000", False),
        ("300 K", "300K", True),
        (r"\sqrt{2}", "2", False),
        ("3π", "3", False),
        ("2^3", "3", False),
        ("10²", "100", True),
        ("In 2010¹", "2010", True),
        ("2", "√2", None),
        ("107505301260286112", "107505301260286111", False),
    ],
)
def test_numeric(output, expected, passed):
    assert score("numeric", output, expected).passed is passed


@given(
    st.integers(-(10**15), 10**15),
    st.sampled_from(["{}", "It is {:,}.", "So: {}.0 in all", "<<1+1=2>> A: {:,}"]),
)
def test_any_integer_equals_itself_and_not_its_neighbour(number, form):
    assert score("numeric", form.format(number), str(number)).passed
    assert not score("numeric", form.format(number + 1), str(number)).passed


@given(st.text(), st.text(min_size=1).filter(str.strip))
def test_no_scorer_raises_or_leaves_its_range(output, expected):
    for scorer in KNOWN:
        found = score(scorer, output, expected)
        assert found.score is None or 0 <= found.score <= 1
        assert (found.score is None) == (found.passed is None)


def test_a_number_that_could_be_two_is_refused_until_the_mark_is_chosen():
    rows = [
        {"input": "a", "expected": "1,5", "output": "1.5"},
        {"input": "b", "expected": "1,250", "output": "1.25"},
    ]
    with pytest.raises(EvalcoreError, match="“1,250”.*could be two numbers"):
        evalcore.run(rows, scorers=["numeric"])
    assert statuses(evalcore.run(rows, scorers=['numeric:{"decimal_mark": "comma"}'])) == [
        ["passed", "passed"]
    ]


def test_graded_values():
    assert score("brevity", "w " * 180).score == 0.5
    assert score("brevity:10,20", "w " * 15).score == 0.5
    assert score("brevity", "字" * 280).score == 0
    assert score("keywords", "a c", keywords="a; b; c; d").score == 0.5
    assert score("token_f1", "red fox runs", "the red dog").score == pytest.approx(0.4)
    assert score("rouge_l", "a b x d", "a b c d e f").score == pytest.approx(0.6)
    assert score("json_match", '{"a": 1, "b": [1, 2]}', '{"a": 1, "b": [1]}').score == 0.5
    assert not score({"name": "contains", "whole_words": True}, "nice", "ice").passed


@pytest.mark.parametrize(
    ("text", "letter"),
    [
        ("c", "C"),
        ("B. Paris", "B"),
        ("**Answer:** D", "D"),
        ("I think C fits", "C"),
        ("A cat fits B", "B"),
        ("A or B", None),
        ("The answer is A or B", None),
        ("The answer is a cat", None),
        ("A) no\nB) no", None),
        ("Answer: A. No, the answer is C.", "C"),
    ],
)
def test_the_chosen_letter(text, letter):
    assert score("choice", text, "E").extracted == letter


@pytest.mark.parametrize("rule", ["after:answer", "last-line", r"regex:(\w+)\.?$"])
def test_the_extracted_answer_is_graded_and_shown(rule):
    text = "Not Lyon.\n**Answer:** Paris." if rule != "last-line" else "Not Lyon.\nParis\n"
    found = score({"name": "exact", "extract": rule}, text, "Paris")
    assert (found.passed, found.extracted) == (True, "Paris")


def test_patterns_that_would_backtrack_for_ever_finish():
    assert not score("regex:^(a+)+$", "a" * 100_000 + "!").passed


def test_a_schema_fetches_nothing(server):
    asked = []
    server.models = lambda request: asked.append(request) or {}
    assert score(f'json_schema:{{"$ref": "{server.url}/s"}}', "1").score is None
    assert not asked


def test_classification_figures():
    labels = [("cat", "cat"), ("cat", "dog"), ("dog", "dog"), ("dog", "Dog."), ("dog", "a bird")]
    rows = [{"input": str(at), "expected": e, "output": o} for at, (e, o) in enumerate(labels)]
    found = document(evalcore.run(rows, scorers=["classification"]))["runs"][0]["classes"][
        "classification"
    ]
    assert found["confusion"] == {"cat": {"cat": 1, "dog": 1}, "dog": {"(none)": 1, "dog": 2}}
    assert found["labels"]["cat"] == pytest.approx(
        {"precision": 1, "recall": 0.5, "f1": 2 / 3, "cases": 2}
    )
    assert found["labels"]["dog"] == pytest.approx(
        {"precision": 2 / 3, "recall": 2 / 3, "f1": 2 / 3, "cases": 3}
    )


def test_a_case_passes_on_every_scorer_or_on_the_threshold():
    rows = [{"input": "q", "output": "red"}]
    scorers = ["contains:red", "keywords:red,blue"]
    assert statuses(evalcore.run(rows, scorers=scorers)) == [["failed"]]
    report = evalcore.run(rows, scorers=scorers, threshold=0.75)
    assert (statuses(report), report.runs[0].summary.avg_score) == ([["passed"]], 0.75)


def test_a_python_scorer_that_raises_leaves_its_case_unscored(cli, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def ratio(output, case):\n    return 1 / int(output), 'one over it'\n"
    )
    (tmp_path / "d.csv").write_text("input,output\na,1\nb,4\nc,0\nd,-1\n")
    ended = cli(
        "run",
        tmp_path / "d.csv",
        "--scorer",
        f"python:{tmp_path / 'mine.py'}:ratio",
        "--format",
        "json",
    )
    results = ended.json["runs"][0]["results"]
    assert (ended.code, [r["status"] for r in results]) == (
        3,
        ["passed", "failed", "unscored", "unscored"],
    )
    assert "ZeroDivisionError" in results[2]["scores"]["ratio"]["reason"]


@pytest.mark.parametrize(
    ("scorer", "message"),
    [
        ("exact", "needs a column of expected"),
        ("keywords", "“keywords” column"),
        ("exakt", "no scorer “exakt”"),
        ("regex:(", "not a usable pattern"),
        ("brevity:9,3", "must be more words"),
        ('json_schema:{"type": 3}', "not valid"),
    ],
)
def test_a_scorer_that_cannot_work_is_refused_before_any_call(scorer, message, server, workspace):
    with pytest.raises(EvalcoreError, match=message):
        evalcore.run(
            [{"input": "q"}], models=["compatible:m"], base_url=server.url, scorers=[scorer]
        )
    assert not server.seen and not workspace.datasets.all()


@pytest.mark.parametrize(
    "answers",
    [
        ["1", "$2.50"],
        ["A", "c"],
        ['{"a": 1}'],
        ["Paris"],
        ["a long answer of many words in a sentence"],
    ],
)
def test_expected_answers_are_proposed_the_answer_scorer_and_never_overlap(answers):
    rows = [{"input": f"q{n}", "expected": each, "output": "x"} for n, each in enumerate(answers)]
    assert list(evalcore.run(rows).runs[0].summary.scorer_breakdown) == ["answer"]


def test_tickets():
    assert [run.summary.passed for run in evalcore.run(TICKETS, scorers=["numeric"]).runs] == [
        169,
        164,
    ]


@pytest.mark.reference
def test_all_published_gsm8k_flags_and_the_interval(reference):
    report = evalcore.run(reference / "gsm8k" / "gsm8k_wide.csv", scorers=["numeric"])
    ours = {
        (run["model"], r["case_id"]): r["status"] == "passed"
        for run in document(report)["runs"]
        for r in run["results"]
    }
    with (reference / "gsm8k" / "gsm8k_long.csv").open(encoding="utf-8", newline="") as file:
        published = {
            (r["model"], r["id"]): r["published_is_correct"] == "1" for r in csv.DictReader(file)
        }
    assert len(published) == 5276
    assert ours == published
    assert [run.summary.passed for run in report.runs] == [286, 515, 458, 742]
    found = evalcore.compare(report.runs[2], report.runs[1])
    assert (found.difference, *found.ci) == pytest.approx((0.0432, 0.0149, 0.0714), abs=5e-5)
    assert (found.winner, found.regressions, found.improvements) == ("b", 152, 209)


@pytest.mark.parametrize(
    ("scorer", "output", "expected", "passed"),
    [
        ("numeric", "12 500", "12500", True),
        ("numeric", "12 500", "500", False),
        ("numeric", r"\boxed{\frac{1}{2}}", "0.5", True),
        ("numeric", r"\frac{1}{2}", "2", False),
        ("numeric", r"$10,\!000", "10000", True),
        ("numeric", "25 m^2", "25", True),
        ("numeric", "1 x 10^3", "1000", True),
        ("numeric", "1.5 billion", "1.5 million", False),
        ("numeric", "1,500,000", "1.5 million", True),
        ("numeric", "1.5 million", "1500000", True),
        ("numeric", "-15000", "(15000)", True),
        ("numeric", "0", "#DIV/0!", None),
        ("choice", "The answer is not B", "B", False),
        ("choice", "B is incorrect.", "B", False),
        ("choice", "Answer: A, C", "A", False),
        ("choice", "Not A. It is B.", "B", True),
        ("choice", "答案是B", "B", True),
        ("choice", "Option D is correct. Option A is incorrect.", "D", True),
        ("classification:safe,toxic", "Not toxic.", "toxic", False),
        ("classification:safe,toxic", "It isn’t toxic, so safe.", "safe", True),
        ("token_f1", "मारो नीम", "मेरा नाम", False),
        ("rouge_l", "कीमा", "काम", False),
        ("not_contains:I can't", "I can’t help", "x", False),
    ],
)
def test_answers_that_a_careless_rule_would_misjudge(scorer, output, expected, passed):
    report = evalcore.run(
        [{"input": "q", "expected": expected, "output": output}], scorers=[scorer]
    )
    assert statuses(report) == [[{True: "passed", False: "failed", None: "unscored"}[passed]]]


def test_beside_decimal_commas_an_output_that_could_be_two_numbers_is_not_guessed():
    rows = [
        {"input": "a", "expected": "1,5", "output": "1.5"},
        {"input": "b", "expected": "1250", "output": "1.250 Euro"},
    ]
    assert statuses(evalcore.run(rows, scorers=["numeric"])) == [["passed", "unscored"]]


def label_passes(output, expected, labels):
    rows = [{"input": "q", "expected": expected, "output": output}]
    return statuses(evalcore.run(rows, scorers=[f"classification:{labels}"])) == [["passed"]]


@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("This is **not** spam", False),
        ("not **spam**", False),
        ('not "spam"', False),
        ("**Spam:** No.", False),
        ('{"spam": false}', False),
        ("I don't think this is spam.", False),
        ("**spam**", True),
        ("I think this is spam.", True),
        ("Spam: no doubt about it", True),
    ],
)
def test_a_denied_label_is_not_named(output, passed):
    assert label_passes(output, "spam", "spam,ham") is passed


def test_a_whole_number_is_one_label_however_it_is_written():
    assert label_passes("1.0", "1", "0,1") and label_passes("1", "1.0", "0,1")
    assert not label_passes("10.0", "1", "0,1,10")


@pytest.mark.parametrize(("scorer", "label"), [("classification", "b"), ("choice", "B")])
def test_an_output_with_nothing_to_extract_counts_against_recall(scorer, label):
    rows = [{"input": o, "expected": "B", "output": o} for o in ("Label: B", "Not sure")]
    report = evalcore.run(rows, scorers=[scorer], extract="after:Label:")
    assert document(report)["runs"][0]["classes"][scorer]["labels"][label]["recall"] == 0.5


@pytest.mark.parametrize(
    ("rule", "text", "found"),
    [
        ("after:Answer:", "**Answer**: Paris.\nIt is large.", "Paris"),
        ("after:Answer:", "Answer:\nParis\nIt is large.", "Paris"),
        ("after:Answer:", 'Answer:\n```json\n{"a":\n\n1}\n```\nDone', '{"a":\n\n1}'),
        ("after:Answer:", 'Answer: {\r\n"a": 1}\r\n\r\nDone', '{\n"a": 1}'),
        ("after:Answer:", "Answer: [1, 2]\nDone", "[1, 2]"),
        ("after:Answer:", "Answer:\n- red\n- blue\n\nDone", "- red\n- blue"),
        ("after:Answer:", "Answer:\n\\[\n5\n\\]", "5"),
        ("after:Answer:", "<reasoning>Answer: 4</reasoning> Answer: “5”", "5"),
        ("answer", "It is not 4, so the answer is **5**. Next comes 6.", "5"),
        ("answer", "Five or so", None),
        ("last-line", "So\n\\[\n\\boxed{5}\n\\]\n", "\\boxed{5}"),
        ("last-line", " \n", None),
    ],
)
def test_extracting_from_the_layouts_that_models_use(rule, text, found):
    assert extractor(rule)(text) == found
