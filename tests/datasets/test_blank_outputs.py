"""A column of answers that nobody has filled in is never given a score of 0 unasked."""

import pytest

import evalcore
from tests.support.tools import write_csv

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def sums(tmp_path, **columns):
    rows = [
        [f"What is {n} + 1?", n + 1, *(cell(n) for cell in columns.values())] for n in range(20)
    ]
    return write_csv(tmp_path / "sums.csv", ["question", "expected", *columns], rows)


@pytest.mark.parametrize("blank", ["", " "])
def test_beside_another_model_it_is_asked_about(tmp_path, cli, blank):
    file = sums(tmp_path, output_a=lambda n: n + 1, output_b=lambda n: blank)
    asked = cli("run", file)
    assert asked.code == 2 and "No row has an answer under “output_b”" in asked.err

    left_out = evalcore.run(file, outputs=["output_a"], other=["output_b"])
    assert [run.model for run in left_out.runs] == ["output_a"]
    scored = evalcore.run(file, outputs=["output_a", "output_b"])
    assert [run.summary.pass_rate for run in scored.runs] == [1, 0]


def test_alone_it_is_no_model(tmp_path, workspace):
    assert workspace.datasets.add(sums(tmp_path, output=lambda n: "")).outputs == ()


def test_one_answer_or_a_column_of_errors_makes_it_a_model(tmp_path):
    file = sums(
        tmp_path,
        output_a=lambda n: n + 1 if n == 19 else "",
        output_b=lambda n: "",
        error_b=lambda n: "The server is down",
    )
    a, b = evalcore.run(file).runs
    assert (a.summary.passed, b.summary.errors) == (1, 20)
