"""The one normal form in which texts are compared."""

import re
import unicodedata

_REPLACEMENTS = {
    **dict.fromkeys("‐‑‒–—―−﹘﹣", "-"),
    **dict.fromkeys("‘’‚‛ʼ´", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),  # These are invisible.
    "º": "°",
}
_OUTSIDE_KEPT_FORMS = re.compile(r"[^²³¹⁰⁴-⁹⁻¼-¾⅐-⅞ำ]+")
"""The runs of text to which Unicode's NFKC is applied.

The other characters are kept, because NFKC would turn 10² into 102 and 2½ into 21⁄2, and would
split a Thai vowel in two.
"""
_INNER_SPACES = re.compile(r"(?<=\S)(?:[ \t]{2,}|\t)")
_REPEATED_SPACES = re.compile(r"  (?<=\S  ) *")
"""The same in a text without tabs. It is quicker, because it starts with plain characters."""


def normalise(text: str) -> str:
    """The text without the differences that a reader does not see.

    Those are Unicode forms, kinds of dash, apostrophe and quotation mark, line ends, and extra
    spaces. Letter case and the indentation of a line are kept.
    """
    if not text.isascii():
        for character, replacement in _REPLACEMENTS.items():  # `translate` takes ten times as long.
            if character in text:
                text = text.replace(character, replacement)
        if not unicodedata.is_normalized("NFKC", text):
            text = _OUTSIDE_KEPT_FORMS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\t" in text:
        text = _INNER_SPACES.sub(" ", text)
    elif "  " in text:
        text = _REPEATED_SPACES.sub(" ", text)
    return text.replace(" \n", "\n").strip()


def plain(text: str) -> str:
    """The normalised text, without letter case."""
    return normalise(text).casefold()
