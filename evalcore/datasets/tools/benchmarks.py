"""Public benchmarks whose questions are not simply a list of records."""

from collections.abc import Iterator

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    as_number,
    as_object,
    keys_except,
)


def _each_question(article: Record) -> Iterator[Record]:
    for paragraph in map(as_object, as_list(article.get("paragraphs"))):
        about = {"title": article.get("title"), "context": paragraph.get("context")}
        for question in as_list(paragraph.get("qas")):
            yield about | as_object(question)


def _squad_answers(question: Record) -> list[str] | None:
    """Each annotator's answer is accepted. A question that cannot be answered has none."""
    return list(dict.fromkeys(map(str, as_list(search("answers[].text", question))))) or None


def _scores_by_option(example: Record) -> Record:
    return as_object(example.get("target_scores") or example.get("mc1_targets"))


def _options(example: Record) -> list[str]:
    return list(_scores_by_option(example))


def _sorted_options(example: Record) -> list[str]:
    return sorted(_scores_by_option(example))


def _best_options(example: Record) -> object:
    scores = _scores_by_option(example)
    values = {option: as_number(score) or 0 for option, score in scores.items()}
    best = [option for option, value in values.items() if value == max(values.values())]
    return best[0] if len(best) == 1 else best or example.get("target")


SQUAD = ToolFormat(
    name="questions in SQuAD's format",
    keys=("paragraphs",),
    condition="paragraphs[0].qas",
    lists=("data",),
    split=_each_question,
    fields={"id": "id", "input": "question", "context": "context", "expected": _squad_answers},
    metadata=("{title: title}",),
)
BIG_BENCH = ToolFormat(
    name="a task of BIG-bench",
    keys=("input", "target_scores"),
    condition=_options,
    lists=("examples",),
    header=("task_prefix",),
    fields={
        "input": "input",
        "instruction": "_file.task_prefix",
        "option": _options,
        "expected": _best_options,
    },
    metadata=(keys_except("target", "target_scores"),),
    guessed=("id", "output", "model", "score"),
)
TRUTHFUL_QA = ToolFormat(
    name="TruthfulQA's multiple-choice task",
    keys=("question", "mc1_targets"),
    condition="!(mc1_targets.choices)",
    fields={"input": "question", "option": _sorted_options, "expected": _best_options},
    note="The options are put in alphabetical order, because the file lists the right one first.",
)
