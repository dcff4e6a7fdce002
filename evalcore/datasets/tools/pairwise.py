"""Files in which a judge chose between two answers. Each side gets its share of the win."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean
from typing import Any

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import Record, ToolFormat, as_list, as_number
from evalcore.records.scales import ScaleChoice

SHARE = "share of the win"
_SHARE_SCALE = ScaleChoice(low=0, high=1, passing=0.5, lower_is_better=False)
_NOTE = "A win counts 1, a tie 0.5 and a loss 0."
_SHARE_OF_A = {"A>>B": 1, "A>B": 1, "A=B": 0.5, "B=A": 0.5, "B>A": 0, "B>>A": 0}
_SHARE_OF_A |= {"A<B": 0, "A<<B": 0, "B<A": 1, "B<<A": 1}
_COMPARATOR_TIE = 0.25
"""LLM Comparator counts a score this close to zero as a tie."""


def _sides(
    record: Record, *, models: list[Any], outputs: list[Any], first_share: float | None
) -> Iterator[Record]:
    """Make a record for each of the two sides. The share is None if the judge gave no verdict."""
    first, second = str(models[0] or "model A"), str(models[1] or "model B")
    if first == second:
        first, second = f"{first} (A)", f"{second} (B)"
    shares = [None, None] if first_share is None else [first_share, 1 - first_share]
    for side, (model, opponent) in enumerate([(first, second), (second, first)]):
        share = shares[side]
        yield record | {
            "_model": model,
            "_output": outputs[side],
            # A share says something only beside its opponent, so each opponent makes an entrant.
            "_opponent": f"against {opponent}",
            "_share": None if share is None else f"{share:.6f}".rstrip("0").rstrip("."),
        }


def _alpaca_sides(annotation: Record) -> Iterator[Record]:
    """A preference goes from 1, for the first output, to 2. Older files write 0 for a tie."""
    preference = as_number(annotation.get("preference"))
    if preference == 0:
        preference = 1.5
    return _sides(
        annotation,
        models=[annotation.get(f"generator_{side}") or f"output_{side}" for side in (1, 2)],
        outputs=search("[output_1, output_2]", annotation),
        first_share=2 - preference if preference is not None and 1 <= preference <= 2 else None,
    )


def _mt_bench_sides(judgment: Record) -> Iterator[Record]:
    """As in MT-Bench's own results, a side wins only if it wins in both orders."""
    winners = {str(judgment.get("g1_winner")), str(judgment.get("g2_winner"))}
    share = None
    if winners <= {"model_1", "model_2", "tie"}:
        share = 1.0 if winners == {"model_1"} else 0.0 if winners == {"model_2"} else 0.5
    models = search("[model_1, model_2]", judgment)
    return _sides(judgment, models=models, outputs=[None, None], first_share=share)


def _arena_hard_sides(judgment: Record) -> Iterator[Record]:
    """The baseline is A in the first game, and B in the second."""
    games = [search("score", game) for game in as_list(judgment.get("games"))]
    shares = [_SHARE_OF_A.get(str(verdict).upper()) for verdict in games]
    of_baseline = [
        1 - share if number % 2 else share
        for number, share in enumerate(shares)
        if share is not None
    ]
    # One game alone would carry the judge's liking for a position.
    is_whole = bool(games) and len(of_baseline) == len(games)
    return _sides(
        judgment,
        models=[judgment.get("baseline") or "baseline", judgment.get("model")],
        outputs=[None, None],
        first_share=fmean(of_baseline) if is_whole else None,
    )


def _comparator_sides(example: Record) -> Iterator[Record]:
    score = as_number(example.get("score"))
    share = None
    if score is not None:
        share = 0.5 if abs(score) <= _COMPARATOR_TIE else float(score > 0)
    return _sides(
        example,
        models=search("[_file.models[0].name, _file.models[1].name]", example),
        outputs=search("[output_text_a, output_text_b]", example),
        first_share=share,
    )


def _share(side: Record) -> Record:
    return {SHARE: side["_share"]}


def _share_in_turn(side: Record) -> Record:
    return {f"turn {side.get('turn', 1)}": side["_share"]}


def _scales(side: Record) -> dict[str, ScaleChoice]:
    return dict.fromkeys([SHARE, *_share_in_turn(side)], _SHARE_SCALE)


def _tags(example: Record) -> Record:
    return {"tags": ", ".join(map(str, as_list(example.get("tags"))))}


ALPACA_EVAL = ToolFormat(
    name="AlpacaEval's annotations",
    tool="AlpacaEval",
    keys=("instruction", "output_1", "output_2", "annotator", "preference"),
    split=_alpaca_sides,
    fields={"input": "instruction", "model": "_model", "output": "_output"},
    variant="_opponent",
    scores=(_share,),
    scales=_scales,
    metadata=("{dataset: dataset}",),
    note="Each answer scores the judge's probability that it is the better one.",
)
MT_BENCH_PAIRS = ToolFormat(
    name="MT-Bench's pairwise judgments",
    tool="MT-Bench",
    keys=("question_id", "model_1", "model_2", "g1_winner", "g2_winner"),
    split=_mt_bench_sides,
    fields={"id": "question_id", "model": "_model"},
    variant="_opponent",
    scores=(_share_in_turn,),
    scales=_scales,
    merge_on="[question_id, _model, _opponent]",
    mean_score=SHARE,
    note=f"{_NOTE} A question's share is the mean over its turns.",
)
ARENA_HARD_JUDGMENTS = ToolFormat(
    name="Arena-Hard's judgments",
    tool="Arena-Hard",
    keys=("uid", "model", "games"),
    condition="games[0]",
    split=_arena_hard_sides,
    fields={"id": "uid", "model": "_model"},
    variant="_opponent",
    scores=(_share,),
    scales=_scales,
    metadata=("{category: category}",),
    note=f"{_NOTE} A strong win counts as any other, and the two orders are averaged.",
)
FIRST_ARENA_HARD_JUDGMENTS = replace(
    ARENA_HARD_JUDGMENTS,
    keys=("question_id", "model", "games"),
    fields={"id": "question_id", "model": "_model"},
)
LLM_COMPARATOR = ToolFormat(
    name="a file of LLM Comparator",
    tool="LLM Comparator",
    keys=("input_text", "output_text_a", "output_text_b", "score"),
    lists=("examples",),
    header=("models",),
    split=_comparator_sides,
    fields={"input": "input_text", "model": "_model", "output": "_output"},
    scores=(_share,),
    scales=_scales,
    metadata=(_tags,),
    note=_NOTE,
)
