"""The questions, answers and single ratings of MT-Bench, Arena-Hard and the Vicuna benchmark."""

from collections.abc import Iterator

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import (
    Record,
    ToolFormat,
    as_list,
    as_number,
    keys_except,
    prompt_at,
    text_at,
)
from evalcore.records.scales import ScaleChoice

_RATING = ScaleChoice(high=10, lower_is_better=False)
"""Ratings start at 1, though a judge now and then gives 0."""


def _first_reference(question: Record) -> object:
    """A question has a reference for each turn, which are not alternatives."""
    reference = question.get("reference")
    return search("[0]", reference) if isinstance(reference, list) else reference


def _each_choice(answer: Record) -> Iterator[Record]:
    for choice in as_list(answer.get("choices")):
        yield answer | {"_turn": search("turns[0]", choice)}


def _rating(judgment: Record) -> Record:
    """A rating of -1 means that the judge's reply could not be read."""
    rating = as_number(judgment.get("score"))
    is_rating = rating is not None and rating >= 0
    return {f"turn {judgment.get('turn', 1)}": judgment["score"] if is_rating else None}


def _rating_scales(judgment: Record) -> dict[str, ScaleChoice]:
    return dict.fromkeys(["rating", *_rating(judgment)], _RATING)


def _each_reviewed(review: Record) -> Iterator[Record]:
    """Only the file's name says whose answers were reviewed, as in review_alpaca_vicuna.jsonl."""
    parts = search("_file.stem", review).split("_")
    names = parts[1:] if len(parts) == 3 and parts[0] == "review" else ["answer 1", "answer 2"]
    for name, score in zip(names, as_list(review.get("score")), strict=False):
        yield review | {"_model": name, "score": score}


MT_BENCH_QUESTIONS = ToolFormat(
    name="questions in turns",
    keys=("question_id", "turns"),
    condition="turns[0] && !(turns[0].role) && !choices",
    fields={
        "id": "question_id",
        "input": "turns[0].content || turns[0]",
        "expected": _first_reference,
    },
    metadata=(keys_except("turns", "reference"),),
    guessed=("expected", "output", "model", "score", "grade", "context", "option", "system"),
    note="Only the first turn of each question is sent, and compared.",
)
MT_BENCH_ANSWERS = ToolFormat(
    name="answers in MT-Bench's format",
    tool="MT-Bench",
    keys=("question_id", "choices"),
    condition="choices[0].turns",
    split=_each_choice,
    fields={"id": "question_id", "model": "model_id", "output": "_turn.content || _turn"},
    note="The answer is the reply to the first turn.",
)
MT_BENCH_RATINGS = ToolFormat(
    name="MT-Bench's ratings",
    tool="MT-Bench",
    keys=("question_id", "model", "user_prompt", "judgment", "score"),
    fields={"id": "question_id", "model": "model"},
    scores=(_rating,),
    scales=_rating_scales,
    merge_on="[question_id, model]",
    mean_score="rating",
    note="A question's rating is the mean over its turns.",
)
VICUNA_REVIEWS = ToolFormat(
    name="reviews of the Vicuna benchmark",
    tool="Vicuna",
    keys=("question_id", "answer1_id", "answer2_id", "score"),
    condition="score[1]",
    split=_each_reviewed,
    fields={"id": "question_id", "model": "_model"},
    scores=(_rating,),
    scales=_rating_scales,
    mean_score="rating",
    metadata=("{category: category}",),
)
ARENA_HARD_ANSWERS = ToolFormat(
    name="Arena-Hard's answers",
    tool="Arena-Hard",
    keys=("uid", "model", "messages"),
    condition="messages[-1].role == 'assistant'",
    fields={
        "id": "uid",
        "input": prompt_at("messages[:-1] | [?role != 'system']"),
        "model": "model",
        "output": text_at("messages[-1]"),
    },
    metadata=("{category: category}",),
)
