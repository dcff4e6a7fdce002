"""Multiple-choice options: how they are read and lettered, and which of them is right."""

import json
from pathlib import Path

import pytest

import evalcore
from evalcore.datasets.builder import build
from evalcore.datasets.registry import read_table
from evalcore.datasets.writing.download import download_bytes
from evalcore.records.columns import Columns
from evalcore.records.doubts import DoubtError
from evalcore.records.files import Upload
from evalcore.records.results import Answer
from evalcore.scorers.registry import SCORERS

FAULTS = Path(__file__).parents[1] / "data" / "faults"
PLANETS = ["Mars", "Jupiter", "Venus"]


def cases_of(*rows, **chosen):
    data = "\n".join(map(json.dumps, rows)).encode()
    return build(read_table(Upload("cases.jsonl", data)), Columns(**chosen)).cases


def rows_with(answers, options=PLANETS, header="answer"):
    return [
        {"question": f"Question {n}?", "choices": options, header: answer}
        for n, answer in enumerate(answers)
    ]


@pytest.mark.parametrize(
    "cells",
    [
        {"options": PLANETS},
        {"options": "['Mars', 'Jupiter', 'Venus']"},
        {"options": "['Mars' 'Jupiter'\n 'Venus']"},
        {"options": "array(['Mars', 'Jupiter', 'Venus'], dtype=object)"},
        {"options": ["A)Mars", "B)Jupiter", "C)Venus"]},
        {"options": ["A.Mars", "B.Jupiter", "C.Venus"]},
        {"options": ["(a) Mars", "(b) Jupiter", "(c) Venus"]},
        {"options": {"C": "Venus", "A": "Mars", "B": "Jupiter", "D": None}},
        {"options": "{'A': 'Mars', 'B': 'Jupiter', 'C': 'Venus'}"},
        {"options": "\nA. Mars\nB. Jupiter\nC. Venus"},
        {"options": "a ) Mars , b ) Jupiter , c ) Venus"},
        {"options": "Mars | Jupiter | Venus"},
        {"choices": {"text": PLANETS, "label": ["A", "B", "C"]}},
        {
            "choices": [
                {"text": text, "label": label} for text, label in zip(PLANETS, "ABC", strict=True)
            ]
        },
        {
            "choices": "{'text': array(['Mars', 'Jupiter', 'Venus'], dtype=object), "
            "'label': array(['A', 'B', 'C'], dtype=object)}"
        },
        {"A": "Mars", "B": "Jupiter", "C": "Venus", "D": ""},
        {"option_b": "Jupiter", "option_a": "Mars", "option_c": "Venus"},
        {"choice1": "Mars", "choice2": "Jupiter", "choice3": "Venus"},
    ],
    ids=lambda cells: str(cells)[:50],
)
def test_options_are_lettered_once(cells):
    (case,) = cases_of({"question": "Largest?", **cells, "answer": "B"})
    assert case.question.prompt == "Largest?\n\nA. Mars\nB. Jupiter\nC. Venus"
    assert case.readable_answers == ("B. Jupiter",)


@pytest.mark.parametrize(
    "cells",
    [
        {"sol1": "Mars", "sol2": "Jupiter", "label": 1},
        {"options": PLANETS, "label": "B", "answer": None},
        {f"mc_answer{n}": text for n, text in enumerate(PLANETS, 1)} | {"correct_answer_num": 2},
    ],
    ids=["PIQA", "AGIEval", "Belebele"],
)
def test_a_benchmarks_own_headers_give_its_options(cells):
    (case,) = cases_of(
        {"question": "Largest?", **cells}, expected_as="from-0" if "sol1" in cells else "from-1"
    )
    assert case.readable_answers == ("B. Jupiter",)


@pytest.mark.parametrize(
    ("question", "letter"),
    [
        ("Largest?\nA. Mars\nB. Jupiter\nC. Venus\nAnswer:", "B"),
        ("Largest? (A) Jupiter (B) Venus (C) Mars", "A"),
    ],
)
def test_options_in_the_input_are_not_sent_twice_and_keep_its_letters(question, letter):
    (case,) = cases_of({"question": question, "options": PLANETS, "answer": "Jupiter"})
    assert (case.question.prompt, case.right_letters) == (question, (letter,))


@pytest.mark.parametrize(
    ("rows", "letters"),
    [
        (rows_with([0, 1, 2]), "ABC"),
        (rows_with([1, 2, 3]), "ABC"),
        (rows_with(["1.0", "0.0"]), "BA"),
        (rows_with([1, 2], header="answer_index"), "BC"),
        (rows_with(["jupiter", "Venus."]), "BC"),
        (rows_with(["(b)", "C. Venus", "Mars"]), "BCA"),
        (rows_with([[1], [0]]), "BA"),
        (rows_with([[0, 1, 0], [0, 0, 1]]), "BC"),
        (rows_with([20, 10], ["10", "20", "30"]), "BA"),
        (rows_with([0, 1, 2], ["1", "2", "3"]), "ABC"),
        (rows_with(["O", "A"], ["O", "B", "A"]), "AC"),
        (rows_with(["aa", "Aa"], ["AA", "Aa", "aa"]), "CB"),
        (rows_with(["2", "1"], {"text": PLANETS, "label": ["1", "2", "3"]}), "BA"),
    ],
)
def test_an_expected_number_or_text_counts_as_its_letter(rows, letters):
    assert [case.right_letters for case in cases_of(*rows)] == [(each,) for each in letters]


@pytest.mark.parametrize(
    ("rows", "readings"),
    [
        (rows_with([1, 2]), ["from-0", "from-1"]),
        (rows_with([0, 1, 3, 3]), ["from-1", "from-0"]),
        (rows_with([1, 3], ["3", "2", "1"]), ["text", "from-1"]),
        (rows_with(["A", "B"], ["B", "A"]), ["letter", "text"]),
        (rows_with(["Saturn", "Pluto"]), ["added", "none"]),
    ],
)
def test_a_notation_that_cannot_be_told_is_asked_for(rows, readings):
    with pytest.raises(DoubtError) as raised:
        cases_of(*rows)
    (doubt,) = raised.value.doubts
    assert [reading.choices.expected_as for reading in doubt.readings] == readings
    assert cases_of(*rows, expected_as=readings[0])[-1].right_letters


def test_a_notation_does_not_outlive_its_column():
    settled = Columns(expected="index", expected_as="from-0")
    assert settled.updated(Columns(expected="index")).expected_as == "from-0"
    assert settled.updated(Columns(expected="number")).expected_as is None


def test_the_flag_of_a_reading_answers_its_doubt(cli, tmp_path):
    file = tmp_path / "cases.csv"
    file.write_text("question,A,B,C,answer,output\nLargest?,Mars,Jupiter,Venus,2,B\n")
    refused = cli("run", file)
    assert refused.code == 2
    assert "--expected-as from-1" in refused.err
    for notation, passed in (("from-1", 1), ("from-0", 0)):
        report = cli("run", file, "--expected-as", notation, "--format", "json").json
        assert report["runs"][0]["summary"]["passed"] == passed
    stored = cli("run", "cases", "--expected-as", "from-1", "--format", "json").json
    assert stored["runs"][0]["summary"]["passed"] == 1


@pytest.mark.parametrize(
    "options", [["(1) only", "(2) only"], ["1: 2", "2: 3"], ["1.5", "2.5"], ["A.D. 5", "B.C. 5"]]
)
def test_an_option_that_only_looks_lettered_is_kept_whole(options):
    (case,) = cases_of(*rows_with(["B"], options))
    assert [option.text for option in case.options.listed] == options


def test_a_download_keeps_the_notation_that_was_chosen():
    data = "\n".join(map(json.dumps, rows_with([1, 2]))).encode()
    draft = build(read_table(Upload("cases.jsonl", data)), Columns(expected_as="from-1"))
    again = build(read_table(Upload("download.csv", download_bytes(draft.dataset, draft.cases))))
    assert [case.right_letters for case in again.cases] == [("A",), ("B",)]
    assert [case.key for case in again.cases] == [case.key for case in draft.cases]


def with_distractors(n):
    wrong = {f"distractor{place}": text for place, text in enumerate(("Mars", "Io", "Venus"), 1)}
    return {"question": f"Largest {n}?", **wrong, "correct_answer": "Jupiter"}


def test_a_right_answer_is_put_among_its_distractors_in_a_fixed_order():
    cases = cases_of(*map(with_distractors, range(40)))
    assert {case.right_letters[0] for case in cases} == set("ABCD")
    assert all(f"{case.right_letters[0]}. Jupiter" in case.question.prompt for case in cases)
    assert cases_of(with_distractors(7))[0].question == cases[7].question


def passes(case, output, *, live=True, scorer="answer"):
    answer = Answer(output, latency_ms=5.0 if live else None)
    return SCORERS[scorer]().score(case, answer).passed


@pytest.mark.parametrize("answers", [["B", "A"], ["Jupiter", "Mars"], [1, 0], [2, 3]], ids=str)
@pytest.mark.parametrize(
    ("output", "passed"),
    [
        ("B", True),
        ("B. Jupiter", True),
        ("Jupiter", True),
        ("Mars is small. The answer is (B).", True),
        ("I think that it is Jupiter.", True),
        ("A", False),
        ("Mars", False),
        ("Jupiter is big, but the answer is C.", False),
        ("Saturn", False),
        ("I do not know.", False),
    ],
)
def test_an_output_chooses_by_letter_or_by_text(answers, output, passed):
    assert passes(cases_of(*rows_with(answers))[0], output) is passed


@pytest.mark.parametrize("scorer", ["exact", "choice", "classification", "answer"])
def test_other_scorers_know_the_letter_too(scorer):
    case = cases_of(*rows_with([1, 0]))[0]
    assert [passes(case, text, scorer=scorer) for text in ("B", "Jupiter", "A")] == [
        True,
        True,
        False,
    ]


def test_options_that_are_numbers_are_not_taken_for_their_places():
    case = cases_of(*rows_with([2, 0], ["10", "20", "30"]))[0]
    outputs = ("30", "So it is 30.0", "C", "2", "20")
    assert [passes(case, output) for output in outputs] == [True, True, True, False, False]
    assert passes(case, "2", live=False)


@pytest.mark.parametrize("text", ["not guilty, because he slept", r"61 $\mathrm{N} / \mathrm{C}$"])
def test_an_options_own_words_are_not_read_as_a_refusal_or_a_letter(text):
    (case,) = cases_of(*rows_with(["A"], [text, "guilty", "62"]))
    assert passes(case, f"The answer is {text}.")


def test_an_output_with_two_readings_is_unscored():
    case = cases_of(*rows_with(["O", "A"], ["O", "B", "A"]))[0]
    assert [passes(case, output) for output in ("A", "A. O", "O", "B")] == [None, True, True, False]


def test_a_recorded_letter_says_nothing_about_options_that_were_shuffled_later():
    (case,) = cases_of(with_distractors(1))
    (letter,) = case.right_letters
    assert passes(case, letter)
    for other in "ABCD":
        assert passes(case, f"The answer is ({other}).", live=False) is None
        assert passes(case, f"{other}) Jupiter", live=False)
        assert passes(case, f"{other}) Mars", live=False) is False


def test_several_right_options_must_all_be_chosen():
    (case,) = cases_of(*rows_with(["A, C"]))
    assert [passes(case, output) for output in ("C and A", "A", "B")] == [True, False, False]


def test_more_options_than_letters_are_numbered():
    (case,) = cases_of(*rows_with(["label 29"], [f"label {n}" for n in range(1, 31)]))
    assert case.question.prompt.endswith("29. label 29\n30. label 30")
    outputs = ("29", "29. label 29", "label 29", "3")
    assert [passes(case, output) for output in outputs] == [True, True, True, False]


def test_the_index_of_an_answer_is_no_model():
    (run,) = evalcore.run(FAULTS / "answer_index.jsonl").runs
    assert (run.model, run.summary.passed) == ("generated_text", 2)


@pytest.mark.reference
def test_mmlu_pro_needs_no_flags(reference):
    file = reference / "answers" / "mmlu_pro.json"
    published = {str(row["question_id"]): row for row in json.loads(file.read_text())}
    (run,) = json.loads(evalcore.run(file).render("json"))["runs"]
    assert run["summary"]["passed"] == 374
    agreeing = []
    for result in run["results"]:
        row = published[result["case_id"]]
        agreeing.append((result["status"] == "passed") == (row["pred"] == row["answer"]))
    assert len(agreeing) == 602
    assert sum(agreeing) >= 0.98 * 602
