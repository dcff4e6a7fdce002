"""Models' answers are found, or asked about, although their headers do not say what they are."""

from tests.support.tools import write_csv


def test_files_that_are_named_as_a_pair_are_asked_about(tmp_path, cli):
    questions = [f"Can I return item {n} after a month?" for n in range(30)]
    old = write_csv(
        tmp_path / "oldbot answers.csv",
        ["Topic", "Question", "Answer"],
        [
            ["returns", each, f"Please ask support about case {n}."]
            for n, each in enumerate(questions)
        ],
    )
    new = write_csv(
        tmp_path / "newbot answers.csv",
        ["Question", "Response"],
        [[each, f"Yes, you can send item {n} back to us."] for n, each in enumerate(questions)],
    )
    asked = cli("import", old, new)
    assert asked.code == 2 and "hold the expected answers, or a model's?" in asked.err


def test_a_few_words_around_the_expected_answer_are_a_models(tmp_path, workspace):
    rows = [[f"Total of order {n}?", n, f"It is {n}.", f"It is {n + n % 2}."] for n in range(30)]
    file = write_csv(tmp_path / "totals.csv", ["question", "expected", "alpha", "beta"], rows)
    assert workspace.datasets.add(file).outputs == ("alpha", "beta")
