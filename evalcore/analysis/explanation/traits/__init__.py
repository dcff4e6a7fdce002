"""Traits: differences in the form and wording of two models' answers, found without a model.

`catalog` lists the standard traits and `phrase_search` adds phrases from the data. `selection`
chooses among them on one half of the pairs, and `search` confirms the choice on the other.
"""

from evalcore.analysis.explanation.traits.cases import standard_traits, trait_cases
from evalcore.analysis.explanation.traits.search import FoundTraits, find_traits

__all__ = ["FoundTraits", "find_traits", "standard_traits", "trait_cases"]
