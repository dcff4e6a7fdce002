"""Finding which of many words a text holds, in one pass over it."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import Any


class Keywords:
    """Some lower-case texts that are looked for together, with RE2."""

    def __init__(self, keywords: Iterable[str]) -> None:
        self._keywords = list(dict.fromkeys(keywords))
        self.found_in = lru_cache(maxsize=2)(self._found_in)
        """Give each keyword that a text holds, and a position before which it does not start."""

    @cached_property
    def _set(self) -> Any:
        import re2

        options = re2.Options()
        options.literal = True
        keyword_set = re2.Set.SearchSet(options)
        for keyword in self._keywords:
            keyword_set.Add(keyword)
        keyword_set.Compile()
        return keyword_set

    def _found_in(self, text: str) -> dict[str, int]:
        lower = text.lower()
        added = len(lower) - len(text)  # The lower case of İ is two characters.
        found = {}
        for index in sorted(self._set.Match(lower.encode(errors="replace")) or ()):
            keyword = self._keywords[index]
            found[keyword] = lower.find(keyword) - added
        return found
