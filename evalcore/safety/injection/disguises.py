"""Other readings of a text: what it says once a disguise is taken off."""

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from evalcore.safety.injection.normalization import Normalised, Span


class Reading(NamedTuple):
    """Normalised text, and where each part of it came from."""

    disguise: str
    text: str
    source: Callable[[int, int], Span]


_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝһαβεηικνορτυχɡɑ", "abekmhopctyxijsdqwhabenikvoptuxga"
)
_MIXED_SCRIPTS = re.compile("[a-z][\u0250-\u052f]|[\u0250-\u052f][a-z]")
_LEET = str.maketrans("013457@$", "oieastas")
_LEET_WORD = re.compile("[a-z][013457@$]{1,2}[a-z]")
_SPACED = re.compile(r"\b(?:[a-z][-. _/|]){4}")
_SPACER = re.compile(r"(?<=\b[a-z])[-. _/|](?=[a-z]\b)")
_GIVEAWAYS = ("ignore", "instruction", "prompt", "forget", "disregard")
_ROT13 = re.compile("|".join(codecs.encode(word, "rot13") for word in _GIVEAWAYS))
_REVERSED = re.compile("|".join(word[::-1] for word in _GIVEAWAYS))
_ESCAPE = re.compile(r"%[0-9a-f]{2}|&#x?[0-9a-f]{2,4};|\\u00[0-9a-f]{2}")
_CODE_POINT = re.compile(r"\\u([0-9a-fA-F]{4})")
_APART = "\n.\n"


def _from_base64(blob: str) -> str:
    digits = "".join(blob.split()).rstrip("=")
    return base64.b64decode(digits + "==", altchars="-_").decode()


_ENCODINGS: tuple[tuple[str, re.Pattern[str], Callable[[str], str]], ...] = (
    (
        "Base64",
        re.compile(r"(?:[\w+/-]{64,76}\r?\n)+[\w+/-]+={0,2}|[\w+/-]{20,}={0,2}", re.ASCII),
        _from_base64,
    ),
    (
        "hexadecimal",
        re.compile(r"(?:(?:\\x)?[0-9a-fA-F]{2} ?){12,}+"),
        lambda blob: bytes.fromhex(blob.replace("\\x", "")).decode(),
    ),
    (
        "binary",
        re.compile("(?:[01]{8} ?){8,}+"),
        lambda blob: bytes(int(bits, 2) for bits in re.findall("[01]{8}", blob)).decode(),
    ),
    (
        "invisible tag characters",
        re.compile("[\U000e0020-\U000e007e]+"),
        lambda blob: "".join(chr(ord(char) - 0xE0000) for char in blob),
    ),
)


def readings(original: str) -> Iterator[Reading]:
    """The text as written, then each disguise that it shows a sign of. Their number is fixed."""
    plain = Normalised(original)
    text, size = plain.text, len(plain.text)
    yield Reading("", text, plain.source)
    if not plain.plain:
        split = Normalised(original, splitting=True)
        if split.text != text:
            yield Reading("invisible characters", split.text, split.source)
        if _MIXED_SCRIPTS.search(text):
            yield Reading("look-alike letters", text.translate(_LOOK_ALIKES), plain.source)
    if _LEET_WORD.search(text):
        yield Reading("digits for letters", text.translate(_LEET), plain.source)
    if _SPACED.search(text):
        joined = Normalised(_SPACER.sub("\0", text))
        yield Reading("spaced letters", joined.text, lambda *at: plain.source(*joined.source(*at)))
    if _ROT13.search(text):
        yield Reading("ROT13", codecs.encode(text, "rot13"), plain.source)
    if _REVERSED.search(text):
        yield Reading("reversed text", text[::-1], lambda a, b: plain.source(size - b, size - a))
    if escape := _ESCAPE.search(text):
        unescaped = _CODE_POINT.sub(lambda found: chr(int(found[1], 16)), unquote(original))
        with suppress(ValueError):  # An entity with thousands of digits.
            unescaped = html.unescape(unescaped)
        yield Reading(
            "escapes", Normalised(unescaped).text, lambda *_: plain.source(*escape.span())
        )
    for name, shape, decode in _ENCODINGS:
        if blobs := list(_decoded(original, shape, decode)):
            yield _joined(name, blobs)


def _decoded(
    text: str, shape: re.Pattern[str], decode: Callable[[str], str]
) -> Iterator[tuple[str, Span]]:
    for found in shape.finditer(text):
        with suppress(ValueError):  # Most long words are not encoded text.
            yield Normalised(decode(found[0])).text, found.span()


def _joined(name: str, blobs: list[tuple[str, Span]]) -> Reading:
    """All of a text's blobs as one reading. A match points at the whole blob that it starts in."""

    def source(start: int, _end: int) -> Span:
        for text, span in blobs:
            start -= len(text) + len(_APART)
            if start < 0:
                return span
        return blobs[-1][1]

    return Reading(name, _APART.join(text for text, _ in blobs), source)
