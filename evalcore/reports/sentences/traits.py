"""Sentences on the traits in which two models' answers differ."""

from evalcore.analysis.explanation.records import Trait

_WHOLE_FROM = 20
"""A mean of at least this much is written without decimals."""


def describe_trait(trait: Trait, model_a: str, model_b: str) -> Trait:
    """Fill in a trait's sentence, which starts with the model that has more of it."""
    model, other = (model_b, model_a) if trait.b > trait.a else (model_a, model_b)
    more, less = _figures(trait)
    if trait.unit is None:
        text = f"{model} {trait.predicate} in {more} of answers, and {other} in {less}."
    else:
        text = f"{model} {trait.predicate}: {more} {trait.unit} on average, against {less} for {other}."
    if trait.association and trait.association.goes_with:
        text += f" This goes with {trait.association.goes_with}."
    return trait.replace(text=text)


def trait_clause(trait: Trait) -> str:
    """Say what the model with more of a trait does, in words that can follow its name."""
    more, less = _figures(trait)
    if trait.unit is None:
        return f"{trait.predicate} ({more} of answers against {less})"
    return f"{trait.predicate} ({more} {trait.unit} on average against {less})"


def _figures(trait: Trait) -> tuple[str, str]:
    """Write the greater and the lesser of a trait's two figures."""
    less, more = sorted((trait.a, trait.b))
    if trait.unit is None:
        return whole_percent(more), whole_percent(less)
    return written_means(more, less)


def written_means(one: float, other: float) -> tuple[str, str]:
    """Write two means with as many decimals as it takes to tell them apart."""
    decimals = 0 if max(one, other) >= _WHOLE_FROM else 1
    while decimals < 3 and round(one, decimals) == round(other, decimals):
        decimals += 1
    return f"{one:,.{decimals}f}", f"{other:,.{decimals}f}"


def whole_percent(share: float) -> str:
    """Write a share as a whole percentage. Only exactly all and none are 100% and 0%."""
    if 0 < share < 0.01:
        return "under 1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.0%}"
