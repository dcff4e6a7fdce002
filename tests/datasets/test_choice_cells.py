"""Cells that choose between two answers are read in all their usual spellings."""

import pytest

from evalcore.datasets.choices import is_judge_column, looks_like_choices, read_choice

SPELLINGS = {
    "a": ["A", "1", "1.0", "left", "model_a", "Response 1", "[[A>>B]]", "A is better", "gpt-4.1"],
    "b": ["b", "2", "Right", "model_b", "output_2", "B>A", "Output (b)", "model-b", "GPT 41x"],
    "tie": ["tie", "0", "Tie", "A=B", "both good", "same"],
    "both bad": ["tie (bothbad)", "both bad", "both_bad", "neither"],
    "unreadable": ["garbage", "3", "-1", "A or B", "another-model"],
    None: ["", " ", "n/a"],
}


@pytest.mark.parametrize("choice", SPELLINGS)
def test_each_spelling_is_read(choice):
    read = {cell: read_choice(cell, ["gpt-4.1"], ["gpt-41x"]) for cell in SPELLINGS[choice]}
    assert read == dict.fromkeys(SPELLINGS[choice], choice)


def test_a_name_counts_before_a_side():
    assert read_choice("model_a", ["model_b"], ["model_a"]) == "b"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["A", "B", "tie", ""], True),
        (["1", "2", "0"], True),
        (["left", "right"], True),
        (["model_a", "tie (bothbad)"], True),
        (["claude", "GPT", "tie"], True),
        (["1", "2"] * 10 + ["garbage"], True),
        (["0", "1", "1.0"], False),
        (["A", "B"] * 20 + ["C"], False),
        (["1", "2"] * 20 + ["3"], False),
        (["right"] * 20 + ["wrong"], False),
        (["tie", "same"], False),
        (["", ""], False),
    ],
)
def test_columns_of_choices_are_told_from_others(cells, expected):
    assert looks_like_choices(cells, ["gpt", "claude"]) == expected


def test_a_judge_is_not_taken_for_a_person():
    judges = ["gpt35", "pandalm7b", "gpt4_swapped_order", "LLM verdict", "judge_winner"]
    people = ["human", "annotator1", "human_judge", "winner", "Aisha", "human_majority"]
    assert [name for name in judges + people if is_judge_column(name)] == judges
