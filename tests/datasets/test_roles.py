"""Each column's role is guessed right, or else it is asked for."""

import random
import shlex
import tomllib
from pathlib import Path

import pytest

from evalcore import EvalcoreError
from evalcore.datasets import Table, build, read_table
from evalcore.datasets.column_roles import guess_roles
from evalcore.datasets.writing.safe_csv import csv_bytes
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.doubts import DoubtError
from evalcore.records.files import Upload
from tests.support.tools import FAULTS

ROWS = 24
CELLS = {
    "question": lambda n, pick: f"What is the capital of country number {n}?",
    "task": lambda n, pick: f"Write a short note on the matter of item {n}.",
    "prose": lambda n, pick: f"Here is what I can say about item {n}, take {pick(range(999))}.",
    "passage": lambda n, pick: f"Country {n} lies by the sea, and has {pick(range(999))} towns.",
    "order": lambda n, pick: "Answer in one word, and in French.",
    "word": lambda n, pick: f"Town{n}",
    "some word": lambda n, pick: f"Place{pick(range(9999))}",
    "guess": lambda n, pick: pick([f"Town{n}", f"Town{n}", "Paris"]),
    "says word": lambda n, pick: f"I believe that it is {pick([f'Town{n}', f'Town{n}', n])} now.",
    "number": lambda n, pick: str(100 + n * 7),
    "number guess": lambda n, pick: str(100 + n * 7 + pick([0, 0, 1])),
    "letter": lambda n, pick: "ABCD"[n % 4],
    "letter guess": lambda n, pick: pick(["ABCD"[n % 4]] * 2 + ["A"]),
    "says letter": lambda n, pick: f"After some thought on {n}, the answer is ({'ABCD'[n % 4]}).",
    "index": lambda n, pick: str(n % 4),
    "list": lambda n, pick: f'["Mars {n}", "Venus {n}", "Earth {n}", "Pluto {n}"]',
    "id": lambda n, pick: f"c{n}",
    "row": lambda n, pick: str(n + 1),
    "topic": lambda n, pick: pick(["maths", "history", "art"]),
    "1-5": lambda n, pick: str(pick(range(1, 6))),
    "0-1": lambda n, pick: str(pick(range(101)) / 100),
    "flag": lambda n, pick: pick(["0", "1"]),
    "1 or 2": lambda n, pick: pick(["1", "2"]),
    "model": lambda n, pick: pick(["gpt", "claude", "llama"]),
    "sql": lambda n, pick: f"SELECT capital FROM countries WHERE id = {n}",
    "verdict": lambda n, pick: pick(["pass", "fail"]),
    "side": lambda n, pick: pick(["A", "B", "tie"]),
    "seconds": lambda n, pick: str(pick(range(30, 400)) / 100),
    "ms": lambda n, pick: str(pick(range(300, 4000))),
    "cents": lambda n, pick: str(pick(range(1, 99)) / 10000),
    "error": lambda n, pick: "timeout" if n == 3 else "",
    "link": lambda n, pick: f"https://docs.example/page-{n}",
    "rare": lambda n, pick: f"Ville{n}" if n % 8 == 0 else "",
}


def table_of(layout, seed=1):
    """Make a table from one of the layouts in data/roles.toml."""
    pick = random.Random(seed).choice
    headers, kinds = zip(*(item.strip().split(":") for item in layout.split(",")), strict=True)
    combinations = [{}]
    for header, kind in zip(headers, kinds, strict=True):
        if "|" in kind:
            combinations = [c | {header: value} for c in combinations for value in kind.split("|")]
    rows = []
    for n in range(ROWS):
        for fixed in combinations:
            cells = [
                fixed.get(header) or CELLS[kind](n, pick)
                for header, kind in zip(headers, kinds, strict=True)
            ]
            rows.append(cells)
    return Table("results.csv", list(headers), rows)


def roles_of(table, columns):
    described = []
    for name in table.columns:
        given = columns.role_of(name)
        described.append(f"{given.role} of {given.of}" if given.of else given.role)
    return ", ".join(described)


LAYOUTS = tomllib.loads((Path(__file__).parents[1] / "data/roles.toml").read_text("utf-8"))
RIGHT, DOUBTFUL = LAYOUTS["right"], LAYOUTS["doubtful"]


@pytest.mark.parametrize(("layout", "roles"), RIGHT.items())
def test_roles_are_guessed_without_a_question(layout, roles):
    for seed in range(3):
        table = table_of(layout, seed)
        guess = guess_roles(table, Columns())
        assert (roles_of(table, guess.columns), guess.doubts) == (roles, ())
        assert guess_roles(table, guess.columns) == guess
    assert build(table).dataset.size == ROWS


@pytest.mark.parametrize("layout", RIGHT)
def test_the_letter_case_of_headers_and_the_order_of_rows_change_no_role(layout):
    table = table_of(layout)
    before = roles_of(table, guess_roles(table, Columns()).columns)
    random.Random(2).shuffle(table.rows)
    table.columns = [name.upper().replace("_", " ") for name in table.columns]
    after = roles_of(table, guess_roles(table, Columns()).columns)
    assert after.casefold() == before.casefold().replace("_", " ")


@pytest.mark.parametrize(("layout", "question"), DOUBTFUL.items())
def test_a_doubt_is_asked_and_each_answer_settles_it(layout, question, cli, tmp_path):
    table = table_of(layout)
    with pytest.raises(DoubtError) as raised:
        build(table)
    (doubt,) = raised.value.doubts
    assert question in doubt.question
    file = tmp_path / "results.csv"
    file.write_bytes(csv_bytes(table.columns, table.rows))
    for reading in doubt.readings:
        assert reading.flags in str(raised.value)
        later = guess_roles(table, reading.choices).doubts
        assert doubt.question not in [each.question for each in later]
        result = cli("import", file, "--replace", *shlex.split(reading.flags))
        assert doubt.question not in result.err
        assert later or result.code == 0, result.err


@pytest.mark.parametrize("header", ["answer_{}", "{} response", "{}"])
@pytest.mark.parametrize(
    ("expected", "answers"),
    [
        ("word", "guess"),
        ("word", "says word"),
        ("number", "number guess"),
        ("letter", "letter guess"),
    ],
)
def test_a_model_that_is_named_like_a_role_is_found_or_offered(header, expected, answers):
    for name in "Comet Bleu Bert Judge Gold Prompt Score Context Time Base Reference".split():
        models = tuple(header.format(model) for model in ("Atlas", "Borealis", name))
        layout = ", ".join(f"{model}:{answers}" for model in models)
        table = table_of(f"question:question, expected:{expected}, {layout}")
        guess = guess_roles(table, Columns())
        if guess.doubts:
            (choices,) = (
                reading.choices
                for reading in guess.doubts[0].readings
                if models[-1] in (reading.choices.outputs or ())
            )
            guess = guess_roles(table, choices)
        columns = guess.columns
        assert (columns.input, columns.expected) == ("question", "expected")
        assert (columns.outputs, guess.doubts) == (models, ())


def test_a_nearly_perfect_model_called_gold_is_not_taken_for_a_copy_of_the_expected_answers():
    table = table_of("question:question, expected:word, answer_Atlas:guess, answer_Gold:word")
    table.rows[0][-1] = "Paris"
    with pytest.raises(DoubtError, match="Does “answer_Gold” hold a model's answers?"):
        build(table)


def test_a_context_that_is_said_to_be_no_model_stays_a_context():
    table = table_of("question:question, gpt:prose, claude:prose, context:passage")
    _, no = guess_roles(table, Columns()).doubts[0].readings
    assert (
        roles_of(table, guess_roles(table, no.choices).columns) == "input, output, output, context"
    )


def test_a_column_has_one_role():
    table = table_of("question:question, output:prose, score:1-5")
    with pytest.raises(EvalcoreError, match="“score” is given two roles"):
        build(table, Columns(expected="Score", roles={"score": ColumnRole(role="score")}))


def test_in_a_wide_file_each_answer_keeps_its_own_context_score_error_latency_and_cost():
    table = Table(
        "f.csv",
        ["question"]
        + [
            f"{side}_{name}"
            for side in "ab"
            for name in "output context score error latency_ms cost".split()
        ],
        [
            [
                "Q1?",
                "yes",
                "From A",
                "4",
                "",
                "1,200",
                "$0.02",
                "no",
                "From B",
                "",
                "",
                "2.5 s",
                "0.5",
            ],
            ["Q2?", "yes", "From A", "5", "", "900", "0.01", "", "From B", "3", "timeout", "", ""],
        ],
    )
    first, second = build(table).cases
    (a,), (b,) = first.recorded("a_output"), first.recorded("b_output")
    assert (a.columns, a.scores, a.latency_ms, a.cost_usd) == (
        (("context", "From A"),),
        (("score", "4"),),
        1200,
        0.02,
    )
    assert (b.columns, b.scores, b.latency_ms, b.cost_usd) == (
        (("context", "From B"),),
        (),
        2500,
        0.5,
    )
    assert [second.recorded(model)[0].error for model in ("a_output", "b_output")] == [
        None,
        "timeout",
    ]
    assert first.metadata == {}


def test_a_long_file_pairs_cases_by_their_instruction_and_context_in_any_order():
    rows = [
        [instruction, "cat", context, model, f"{instruction} {context}"]
        for model in "ab"
        for instruction in ("Translate", "Define")
        for context in ("A pet", "A command")
    ]
    rows[4:] = reversed(rows[4:])
    cases = build(
        Table("f.csv", ["instruction", "input", "context", "model", "output"], rows)
    ).cases
    assert len(cases) == 4
    assert all(case.outputs["a"] == case.outputs["b"] for case in cases)


def test_each_variant_of_a_model_is_compared_on_its_own():
    dataset = build(table_of("question:question, model:a|b, temperature:0|1, output:prose")).dataset
    assert dataset.outputs[:2] == ("a (temperature 0)", "a (temperature 1)")
    assert (len(dataset.outputs), dataset.repeats) == (4, {})


def test_rows_that_share_an_id_by_design_are_repeats():
    dataset = build(table_of("task_id:id, prompt:task, sample:1|2|3, completion:prose")).dataset
    assert (dataset.size, dataset.repeats) == (ROWS, {"completion": 3})


def test_two_models_cannot_be_given_one_name():
    table = table_of("question:question, gpt:prose, claude:prose")
    assert build(table, Columns(model_names={"gpt": "Ours"})).dataset.outputs == ("Ours", "claude")
    with pytest.raises(EvalcoreError, match="Two models would be named “claude”"):
        build(table, Columns(model_names={"gpt": "Claude"}))


@pytest.mark.parametrize(
    ("name", "expected", "models"),
    [
        ("right_answer.csv", "Right answer", ("GPT answer", "Claude answer")),
        ("unlike_model_names.csv", "Expected", ("Current bot response", "Claude")),
        ("three_models.csv", "expected", ("gpt", "claude", "llama")),
        ("cover_sheet.xlsx", "What we should say", ("Bot v1 (old)", "Bot v2 (new)")),
        ("summary_sheet.xlsx", "What we should say", ("Bot v1 (old)", "Bot v2 (new)")),
        ("blank_header_cell.xlsx", "What we should say", ("Bot v1", "Bot v2")),
    ],
)
def test_the_models_of_a_file_are_found_whatever_they_are_called(name, expected, models):
    dataset = build(read_table(FAULTS / name)).dataset
    assert (dataset.columns.expected, dataset.outputs) == (expected, models)


def test_a_row_for_each_metric_gives_a_score_for_each_and_no_repeats():
    text = "question,model,response,metric,score,reason\n" + "".join(
        f"Q{n}?,{model},Text {model},{metric},{score},Because of {metric}\n"
        for n in range(3)
        for model in "ab"
        for metric, score in (("accuracy", 5 - n), ("fluency", 2))
    )
    draft = build(read_table(Upload("f.csv", text.encode())))
    assert (draft.dataset.size, draft.dataset.outputs, draft.dataset.repeats) == (3, ("a", "b"), {})
    (sample,) = draft.cases[1].recorded("b")
    assert sample.scores == (("accuracy score", "4"), ("fluency score", "2"))


def test_a_leaderboard_is_refused_because_it_has_no_cases():
    text = ",win_rate,mode\ngpt4,77.0,minimal\nclaude,75.8,minimal\njina-chat,66.6,verified\n"
    with pytest.raises(EvalcoreError, match="a row for each model in “column 1”, and no cases"):
        build(read_table(Upload("f.csv", text.encode())))


def test_a_header_that_is_repeated_beside_each_model_goes_with_the_answer_before_it():
    text = (
        "Question,GPT,Score,Notes,Claude,Score,Notes\nWhy?,It just is,2,Terse,Nobody knows,5,Fair\n"
    )
    (case,) = build(read_table(Upload("f.csv", text.encode()))).cases
    (gpt,), (claude,) = case.recorded("GPT"), case.recorded("Claude")
    assert (gpt.scores, claude.scores) == ((("Score", "2"),), (("Score", "5"),))
    assert claude.columns == (("Notes", "Fair"),)


def test_a_list_of_one_instance_gives_its_input():
    line = (
        b'{"instruction": "Translate to French", "instances": [{"input": "cat", "target": "chat"}]}'
    )
    case, _ = build(read_table(Upload("f.jsonl", line + b"\n" + line))).cases
    assert (case.question.prompt, case.expected) == ("Translate to French\n\ncat", "chat")


@pytest.mark.parametrize(
    ("title", "headers", "high", "lower_is_better"),
    [
        ("", "GPT errors,Claude errors", None, True),
        ("", '"GPT score (1=best, 5=worst)","Claude score (1=best, 5=worst)"', 5, True),
        ("", "GPT score /10,Claude score /10", 10, False),
        ("Marks out of 10\n", "GPT,Claude", 10, False),
        ('"Scores: 1 = best, 5 = worst"\n', "GPT score,Claude score", 5, True),
        ("Results (1-4 March)\n", "GPT,Claude", 5, False),
    ],
)
def test_what_a_header_or_a_title_says_of_the_scale_holds_and_is_no_part_of_a_model(
    title, headers, high, lower_is_better
):
    rows = "".join(f"Why is {n} so?,{n % 4 + 1},{n % 3 + 1}\n" for n in range(12))
    dataset = build(
        read_table(Upload("f.csv", f"{title}Question,{headers}\n{rows}".encode()))
    ).dataset
    (scale,) = dataset.scores.values()
    assert (dataset.outputs, scale.lower_is_better) == (("GPT", "Claude"), lower_is_better)
    assert high in (None, scale.high)


def test_an_id_of_each_row_does_not_keep_models_apart_when_some_skipped_a_case():
    text = "id,question,model,response\n1,Why?,a,So\n2,Why?,b,Thus\n3,How?,a,Like so\n"
    first, _ = build(read_table(Upload("f.csv", text.encode()))).cases
    assert first.outputs == {"a": "So", "b": "Thus"}


def test_answers_that_are_keyed_by_model_are_outputs_and_not_expected():
    line = b'{"query": "Why?", "answers": {"GPT-4": "It just is so.", "Claude": "Nobody knows."}}'
    dataset = build(read_table(Upload("f.jsonl", line))).dataset
    assert (dataset.columns.expected, dataset.outputs) == ("", ("answers.GPT-4", "answers.Claude"))
