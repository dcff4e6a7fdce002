"""A suite's answer to "which should we use?", in words."""

from collections.abc import Sequence

from evalcore.analysis.suites.records import Overall, SuiteBoard
from evalcore.records.text import dollars, duration, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.caveats import left_out_text

_ABOUT_EQUAL = 1.1
"""Latencies within this factor of each other vary as much from one day to the next."""


def choice_text(board: SuiteBoard) -> str:
    """Name the cheapest and the fastest model that is good enough, or say why that cannot be told."""
    ranked = [each for each in board.overall if each.value is not None]
    if any(cell.absence == "running" for cell in board.cells):
        return "There is no recommendation until the suite has finished."
    if len(ranked) < 2:
        return "A recommendation needs two models with a whole result on every dataset."
    size = round(board.choice.margin * 100, 2)
    within = f"within {size:g} point{'' if size == 1 else 's'} of the best overall"
    lacking = [each.model for each in board.overall if each.value is None]
    good = [each for each in ranked if each.good_enough == "yes"]
    if not good and ranked[0].outdone_by:
        rivals = with_and(ranked[0].outdone_by)
        return (
            f"It cannot be told yet: some results of {rivals} are missing, and those that exist "
            "are better than the others' by more than the margin. Add the missing ones, or take "
            f"{rivals} out of the suite."
        )
    if not good:
        sentences = [_none_shown(ranked, within)]
    elif len(good) == 1:
        sentences = [f"Use {good[0].model}: it is the only model shown to be {within}."]
    else:
        sentences = _among_several(board, good, within)
    if weak := [text for each in good for text in _weak_spots(board, each.model)]:
        sentences.append(f"But {'; '.join(weak)}.")
    for each in good:
        if each.counts and (left_out := left_out_text(each.counts)):
            sentences.append(f"{each.model} has {left_out}, which are counted against it here.")
    if good:
        sentences += _unproven_bargains(ranked, good)
    if lacking:
        sentences.append(f"That leaves out {with_and(lacking)}, for lack of a whole result.")
    return " ".join(sentences)


def _weak_spots(board: SuiteBoard, model: str) -> list[str]:
    """Name the datasets on which a model that is good enough overall is behind by more than that."""
    spots = []
    for column in board.datasets:
        leads = board.cell(model, column.name).behind
        rival = max(leads, key=leads.__getitem__, default=None)
        if rival and leads[rival] > board.choice.margin:
            write = Notation(column.scale)
            spots.append(
                f"{write.size(leads[rival])}{write.points} behind {rival} on {column.name}"
            )
    return [f"{model} is {with_and(spots)}"] if spots else []


def _none_shown(ranked: Sequence[Overall], within: str) -> str:
    closest = min(ranked, key=lambda each: 2 if each.shortfall is None else each.shortfall)
    text = f"It cannot be told yet: no model is shown to be {within}."
    if closest.shortfall is None:
        return text
    return (
        f"{text} {closest.model} comes closest, but could be up to {closest.shortfall * 100:.1f} "
        "points behind another model. More cases would narrow that."
    )


def _among_several(board: SuiteBoard, good: Sequence[Overall], within: str) -> list[str]:
    """Choose between two or more models that are all good enough."""
    costs = {x.model: x.cost_per_1000_usd for x in good if x.cost_per_1000_usd is not None}
    latencies = {x.model: x.latency_ms for x in good if x.latency_ms is not None}
    cheapest, fastest = board.choice.cheapest, board.choice.fastest
    names = with_and([each.model for each in good])
    costs_differ = len(set(costs.values())) > 1
    times_differ = bool(latencies) and max(latencies.values()) > _ABOUT_EQUAL * min(
        latencies.values()
    )

    sentences = []
    price = f"{dollars(costs[cheapest])} per 1,000 answers" if cheapest else ""
    speed = f"{duration(latencies[fastest])} an answer" if fastest else ""
    if costs_differ and times_differ and cheapest == fastest:
        sentences.append(f"Use {cheapest}: it is the cheapest ({price}) and the fastest ({speed}).")
    elif costs_differ and times_differ:
        sentences.append(
            f"Use {cheapest} for the lowest cost ({price}), or {fastest} for speed ({speed})."
        )
    elif costs_differ:
        sentences.append(f"Use {cheapest}: it is the cheapest ({price}).")
    elif times_differ:
        sentences.append(f"Use {fastest}: it is the fastest ({speed}).")
    if sentences:
        sentences.append(f"The choice is among {names}, which are {within}.")
    else:
        sentences.append(
            f"{names} are each {within}, so {'either' if len(good) == 2 else 'any'} will do."
        )

    if len(costs) == len(good) and not costs_differ:
        sentences.append("They cost the same.")
    if len(latencies) == len(good) and not times_differ:
        sentences.append("They are about equally fast.")
    for known, figure in ((costs, "cost"), (latencies, "speed")):
        if unknown := [each.model for each in good if each.model not in known]:
            whose = f"The {figure} of {with_and(unknown)}" if known else f"Their {figure}"
            sentences.append(f"{whose} is not known.")
    return sentences


def _unproven_bargains(ranked: Sequence[Overall], good: Sequence[Overall]) -> list[str]:
    """Name the models that would save money or time, if more cases showed them to be good enough."""
    costs = [each.cost_per_1000_usd for each in good if each.cost_per_1000_usd is not None]
    latencies = [each.latency_ms for each in good if each.latency_ms is not None]
    sentences = []
    for each in ranked:
        gains = []
        if each.cost_per_1000_usd is not None and each.cost_per_1000_usd < min(costs, default=0):
            gains.append("cheaper")
        if each.latency_ms is not None and each.latency_ms * _ABOUT_EQUAL < min(
            latencies, default=0
        ):
            gains.append("faster")
        if gains and each.good_enough == "unclear" and each.shortfall and not each.outdone_by:
            sentences.append(
                f"{each.model} is {with_and(gains)}, but could be up to "
                f"{each.shortfall * 100:.1f} points behind."
            )
    return sentences[:3]
