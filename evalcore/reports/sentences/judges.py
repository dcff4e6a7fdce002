"""What a reader should know about a judge."""

from collections.abc import Iterable

from evalcore.records.models import Model


def self_judging_warning(judge: Model | None, contenders: Iterable[Model]) -> str | None:
    """A warning if the judge is one of the models whose answers it judges."""
    if judge is None or not judge.is_among(contenders):
        return None
    return f"The judge, {judge.label}, is also a contender, and may favour its own answers."
