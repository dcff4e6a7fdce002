"""Which model of a suite to use, given how much worse than the best it may be."""

from evalcore.analysis.suites.records import Choice, Overall, SuiteBoard
from evalcore.records.errors import EvalcoreError


def with_choice(board: SuiteBoard, margin: float) -> SuiteBoard:
    """Say which models are good enough, and pick the cheapest and the fastest of them.

    A tie goes to the better model. No result is read, so another margin costs nothing.
    """
    if not 0 <= margin <= 1:
        raise EvalcoreError("The margin is a fraction from 0 to 1, such as 0.05 for 5 points.")
    overall = tuple(_against_margin(each, margin) for each in board.overall)
    good = [each for each in overall if each.good_enough == "yes"]
    choice = Choice(
        margin=margin,
        highest=next((each.model for each in overall if each.value is not None), None),
        cheapest=_lowest({each.model: each.cost_per_1000_usd for each in good}),
        fastest=_lowest({each.model: each.latency_ms for each in good}),
    )
    return board.replace(overall=overall, choice=choice)


def _against_margin(figures: Overall, margin: float) -> Overall:
    if figures.least_shortfall is None:
        return figures
    outdone_by = tuple(rival for rival, lead in figures.partial_leads.items() if lead > margin)
    if figures.least_shortfall > margin:
        good_enough = "no"
    elif figures.shortfall is None or figures.shortfall > margin or outdone_by:
        good_enough = "unclear"
    else:
        good_enough = "yes"
    return figures.replace(good_enough=good_enough, outdone_by=outdone_by)


def _lowest(numbers: dict[str, float | None]) -> str | None:
    """Return the model with the lowest known number. A model that is alone needs none."""
    if len(numbers) == 1:
        return next(iter(numbers))
    known = {model: number for model, number in numbers.items() if number is not None}
    return min(known, key=known.__getitem__, default=None)
