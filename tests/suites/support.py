"""Suites of sums, and a server that can add."""

import re

from evalcore.records.base import to_yaml

MODELS = ["compatible:a", "compatible:b", "compatible:c"]


def write_sums(path, size=6, start=0, **columns):
    """Write a dataset of sums. Each further column is a function of the right answer."""
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [",".join(["input", "expected", *columns])]
    for number in range(start, start + size):
        cells = [str(answer(number + 1)) for answer in columns.values()]
        lines.append(",".join([f"What is {number} + 1?", str(number + 1), *cells]))
    path.write_text("\n".join(lines) + "\n")
    return path


def number_in(prompt):
    return int(re.search(r"is (\d+) \+", prompt)[1])


def adds(seen):
    return str(number_in(seen.prompt) + 1)


def write_suite(path, **keys):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(to_yaml(keys))
    return path


def weekly(folder, server, datasets=2, size=6, **keys):
    """Write a suite of three models that can add, with its datasets."""
    server.answer = adds
    names = [write_sums(folder / f"d{n}.csv", size, 1000 * n).name for n in range(datasets)]
    usual = {"title": "Weekly", "models": MODELS, "base_url": server.url, "datasets": names}
    return write_suite(folder / "weekly.yaml", **usual | keys)


def cells(table, field="value"):
    """One field of each cell of a suite's JSON, by its dataset and model."""
    return {(cell["dataset"], cell["model"]): cell[field] for cell in table["cells"]}


def earlier_runs(table):
    """The run that each cell is held against, by its dataset and model."""
    return {key: since and since["run"] for key, since in cells(table, "since_last").items()}


def write_answers(folder, topic, week, alpha=36, rows=range(40), beta_week=None):
    """Write a week's answers of two models. Alpha gets its first rows right, and beta 30."""
    lines = ["question,expected,answer_alpha,answer_beta"]
    for row in rows:
        right = 1000 + row
        answers = [right if row < alpha else week, right if row < 30 else beta_week or week]
        lines.append(f"{topic} q{row},{right},{answers[0]},{answers[1]}")
    path = folder / f"{topic}_week{week}.csv"
    path.write_text("\n".join(lines) + "\n")
    return path
