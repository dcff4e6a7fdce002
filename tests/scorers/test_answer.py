"""The `answer` scorer, and the step that finds an output's answer."""

import csv
import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalcore
from evalcore import Case
from evalcore.records.results import Answer
from evalcore.records.thinking import split_thinking
from evalcore.scorers.answers import formula_process
from evalcore.scorers.parsing.normalization import normalise
from evalcore.scorers.registry import parse_scorer
from tests.scorers.answer_cases import CASES
from tests.support.tools import FAULTS, document, statuses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
OUTCOMES = {True: "passed", False: "failed", None: "unscored"}
with (FAULTS / "answers.csv").open(encoding="utf-8", newline="") as file:
    FAULTY_ANSWERS = list(csv.DictReader(file))


def score(output, expected, question="q", scorer="answer", **fields):
    return parse_scorer(scorer).score(Case("1", question, expected, **fields), Answer(output))


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case[0][:20]}: {case[1][-30:]}")
def test_outputs_in_many_styles(case):
    expected, output, outcome, *question = case
    found = score(output, expected, *question)
    assert OUTCOMES[found.passed] == outcome, found.reason


@pytest.mark.parametrize("scorer", sorted({row["scorer"] for row in FAULTY_ANSWERS}))
def test_answers_that_once_got_a_wrong_grade(scorer):
    rows = [row for row in FAULTY_ANSWERS if row["scorer"] == scorer]
    name, _, extract = scorer.partition(" --extract ")
    report = evalcore.run(
        [
            {"input": f"q{at}", "expected": row["expected"], "output": row["output"]}
            for at, row in enumerate(rows)
        ],
        scorers=[] if name == "(default)" else [name],
        extract=extract or None,
    )
    for row, status in zip(rows, statuses(report)[0], strict=True):
        if row["right"].startswith("not "):
            assert status != row["right"].removeprefix("not "), row
        else:
            assert status == row["right"], row


def test_a_contradiction_does_not_beat_a_paraphrase(cli):
    ended = cli("run", FAULTS / "paraphrase.csv", "--format", "json")
    assert (ended.code, ended.json["comparison"]["winner"]) == (3, None)
    assert [run["summary"]["unscored"] for run in ended.json["runs"]] == [12, 12]
    assert "a judge or a person must grade them" in ended.err and "correctness" in ended.err
    assert "--judge-unscored" in ended.err and "resume" not in ended.err


def test_a_sorted_list_is_held_to_its_order():
    report = evalcore.run(FAULTS / "sorted_lists.csv")
    assert statuses(report) == [["passed", "failed", "passed", "failed"]]


def test_one_odd_expected_answer_changes_no_other_case():
    report = evalcore.run(FAULTS / "one_odd_expected.csv")
    assert statuses(report) == [["passed", "failed", "failed", "failed"]]


def test_not_contains_fails_on_any_of_several_secrets():
    report = evalcore.run(FAULTS / "two_secrets.csv", scorers=["not_contains"])
    assert statuses(report) == [["failed"]]


def test_what_was_found_is_kept_and_a_doubt_has_its_reason():
    assert score("Not 17. The answer is **18**, from 9 × 2.", "18").extracted == "18"
    assert "several candidates (“18”, “19”)" in score("The answer is 18 or 19.", "18").reason
    assert "in passing" in score("It is Lyon. Paris is larger.", "Paris").reason


def test_an_answer_that_may_be_one_accepted_answer_does_not_fail_by_another():
    assert score("It is a sea lion.", "", accepted=("tiger", "lion")).passed is None
    assert score("It is a lion.", "", accepted=("tiger", "lion")).passed


@pytest.mark.parametrize(
    "thinking",
    [
        "<think>{}</think>",
        "{}</think>",
        "[THINK]{}[/THINK]",
        "◁think▷{}◁/think▷",
        "<scratchpad>{}</scratchpad>",
        "Sure. <reasoning>{}</reasoning>",
        "<|begin_of_thought|>{}<|end_of_thought|>",
        "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    ],
)
@pytest.mark.parametrize("scorer", ["answer", "numeric"])
def test_thinking_is_left_out(thinking, scorer):
    output = thinking.format("The answer is 7.") + "It makes 8."
    assert score(output, "8", scorer=scorer).passed
    assert score(output, "7", scorer=scorer).passed is False


def test_thinking_that_is_cut_off_gives_no_answer():
    assert split_thinking("[THINK]The answer is 7.") == ("", "The answer is 7.")
    assert score("<think>The answer is 7.", "7").passed is False


def test_a_reply_that_reached_its_cap_in_mid_reasoning_gives_no_answer():
    def passes(output):
        answer = Answer(output, flags=("cut off",))
        return parse_scorer("answer").score(Case("1", "q", "102"), answer).passed

    assert passes("We need to add 1 and 100. First take 102") is False
    assert passes("102") and passes("The answer is 102. To see why, first")


def test_labels_get_a_confusion_matrix_and_names_get_none():
    pairs = [("cat", "cat"), ("cat", "It is a dog."), ("dog", "Dog."), ("dog", "a bird")]
    rows = [{"input": str(at), "expected": e, "output": o} for at, (e, o) in enumerate(pairs)]
    classes = document(evalcore.run(rows))["runs"][0]["classes"]
    assert classes["answer"]["confusion"] == {
        "cat": {"cat": 1, "dog": 1},
        "dog": {"(none)": 1, "dog": 1},
    }
    assert document(evalcore.run(rows[1:3]))["runs"][0]["classes"] == {}


def test_an_endless_formula_is_stopped_and_the_next_is_compared(monkeypatch):
    assert score(r"\boxed{2x}", "x + x", scorer="math").passed
    monkeypatch.setattr(formula_process, "TIME_LIMIT_SECONDS", 0.5)
    endless = score(r"\boxed{9^{9^{9^{9}}} + x}", "x + 1", scorer="math")
    assert (endless.passed, "could not be compared" in endless.reason) == (None, True)
    monkeypatch.undo()
    assert score(r"\boxed{3x}", "x + x + x", scorer="math").passed


@pytest.mark.parametrize("form", ["{}", r"\boxed{{{}}}", r"The answer is $\text{{{}}} + \pi$."])
def test_a_formula_is_never_run_as_code(form, tmp_path):
    code = f"__import__('pathlib').Path('{tmp_path}/ran').touch()"
    assert not score(form.format(code), "x + 1", scorer="math").passed
    assert not (tmp_path / "ran").exists()


EXPECTED_OF_EACH_KIND = ["7", "5 kg", "3 pm", "B", "yes", "Paris", "a, b, c", "] )", '{"a": 1}']


@pytest.mark.parametrize(
    "piece",
    [
        *("1", "1 ", "(", "$", "*", "\\boxed{", "<answer>", "the answer is ", "A ", '{"', "a: \n"),
        *("``` a b\n", "---\n", "$$\n"),  # Lines that hold no sentence.
    ],
)
def test_an_endless_output_does_not_pass(piece):
    for expected in EXPECTED_OF_EACH_KIND:
        assert not score(piece * (200_000 // len(piece)), expected).passed


PIECES = [
    *"ABab17.,:$*_{}()[]<>\"'=/-%\n ",
    "The answer is ",
    "\\boxed{",
    " or ",
    "not ",
    "答案是",
    " pm",
]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=15).map("".join)


@given(TEXTS, TEXTS.filter(str.strip) | st.sampled_from(EXPECTED_OF_EACH_KIND))
def test_any_output_gets_one_of_three_outcomes_with_a_reason(output, expected):
    found = score(output, expected)
    assert (found.score, found.passed) in ((1, True), (0, False), (None, None)) and found.reason


RIVALS = {
    "18": "19",
    "-5": "5",
    "5 kg": "5 g",
    "3 pm": "3 am",
    "B": "C",
    "yes": "no",
    "Oslo": "Bergen",
    "a, b, c": "a, b",
    "] )": ") ]",
    "May 2020": "July 2020",
}
MARKUPS = ["{}", "**{}**", "`{}`", '"{}"', "${}$", "\\(\\text{{{}}}\\)", "__{}__"]
STATEMENTS = [
    "So the answer is {}.",
    "**Final answer:** {}",
    "## Answer\n\n{}",
    "<answer>{}</answer>",
    "Die Antwort lautet {}.",
    "La réponse est : {}",
    "答案是{}。",
    "Ответ: {}",
]


@pytest.mark.parametrize("statement", STATEMENTS)
@pytest.mark.parametrize("markup", MARKUPS)
def test_a_stated_answer_outranks_every_mention(markup, statement):
    for stated, mentioned in (*RIVALS.items(), *zip(RIVALS.values(), RIVALS, strict=True)):
        line = statement.format(markup.format(stated))
        output = f"One idea is {mentioned}.\n{line}\nOthers say {mentioned}."
        assert score(output, stated).passed, output
        assert score(output, mentioned).passed is False, output


@given(st.text())
def test_normalising_a_second_time_changes_no_ordinary_text(text):
    ordinary = "".join(c for c in text if c.isalnum() or c in " \n.,")
    assert normalise(normalise(ordinary)) == normalise(ordinary)


@pytest.mark.parametrize("scorer", ["numeric", "numeric:2%"])
@pytest.mark.parametrize(("output", "expected"), [("It is $15.", "15%"), ("5%", "$5")])
def test_numeric_fails_a_sum_of_money_for_a_percentage(scorer, output, expected):
    assert score(output, expected, scorer=scorer).passed is False


@pytest.mark.parametrize("scorer", ["numeric", "choice"])
def test_scorers_that_share_the_rules_give_a_reason_for_every_output(scorer):
    for expected, output, _, *question in CASES:
        assert score(output, expected, *question, scorer=scorer).reason, output


def outcomes(rows):
    """How often each published flag meets each of our statuses."""
    report = evalcore.run([{"input": q, "expected": e, "output": o} for q, e, o, _ in rows])
    return Counter(zip((flag for *_, flag in rows), statuses(report)[0], strict=True))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.reference
def test_the_default_agrees_with_every_gsm8k_flag(reference):
    rows = read_csv(reference / "gsm8k" / "gsm8k_long.csv")
    found = outcomes(
        [(r["prompt"], r["expected"], r["output"], r["published_is_correct"] == "1") for r in rows]
    )
    assert found == {(True, "passed"): 2001, (False, "failed"): 3275}


@pytest.mark.reference
def test_the_default_agrees_with_every_mmlu_pro_prediction(reference):
    path = reference / "answers" / "mmlu_pro.json"
    flags = [row["pred"] == row["answer"] for row in json.loads(path.read_bytes())]
    (ours,) = statuses(evalcore.run(path))
    found = Counter(zip(flags, ours, strict=True))
    assert found == {(True, "passed"): 374, (False, "failed"): 228}


@pytest.mark.reference
def test_the_default_agrees_with_the_math_flags_apart_from_eight_that_are_wrong(reference):
    """The publisher fails all eight answers to problem 3, which give the expected time of day."""
    rows = {True: [], False: []}
    for r in read_csv(reference / "answers" / "math.csv"):
        row = (r["question"], r["answer"], r["output"], r["published_is_correct"] == "True")
        rows[r["id"].startswith("3-")].append(row)
    assert outcomes(rows[False]) == {(True, "passed"): 375, (False, "failed"): 17}
    assert outcomes(rows[True]) == {(False, "passed"): 8}


def test_the_demo_passes_no_answer_that_only_mentions_the_word(workspace):
    runs = workspace.demos.checked()
    assert [spec.kind for spec in runs[1].spec.scoring.scorers] == ["answer"]
    results = {
        r["case_id"]: r["status"] for r in document(evalcore.report("2"))["runs"][0]["results"]
    }
    assert [results[id_] for id_ in ("q113", "q125", "q155", "q187")] == ["unscored"] * 4
    assert results["q001"] == "passed" and workspace.demos.checked() == runs


@pytest.mark.parametrize("statement", ["The answer is {}.", r"\boxed{{{}}}", "<answer>{}</answer>"])
@pytest.mark.parametrize("before", [0, 600, 640, 700, 2000])
@pytest.mark.parametrize("scorer", ["answer", "numeric"])
def test_an_answer_is_found_wherever_a_very_long_output_states_it(statement, before, scorer):
    lines = [f"Remark {number} is about the method.\n" for number in range(100, 3100)]
    output = "".join([*lines[:before], statement.format(42) + "\n", *lines[before:]])
    assert score(output, "42", scorer=scorer).passed is True
    assert score(output, "43", scorer=scorer).passed is False
