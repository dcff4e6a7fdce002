"""Reading a text through the disguises that hide an attack from a pattern, such as Base64."""

import base64
import codecs
import html
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote

from evalcore.safety.injection.normalization import NormalisedText, Span

NO_DISGUISE = ""


class Reading(NamedTuple):
    """One way to read a text: as it is written, or with one disguise taken off.

    Attributes:
        disguise: The name of the disguise, as a user sees it, or `NO_DISGUISE`.
        text: The text that the rules are matched against.
        original_span: Maps the start and end of a match in `text` to a span of the original.
    """

    disguise: str
    text: str
    original_span: Callable[[int, int], Span]


_LOOK_ALIKES = str.maketrans(
    "авекмнорстухіјѕԁԛԝһαβεηικνορτυχɡɑ", "abekmhopctyxijsdqwhabenikvoptuxga"
)
"""Cyrillic, Greek and phonetic letters, and the Latin letters that they resemble."""
_MIXED_SCRIPTS = re.compile("[a-z][\u0250-\u052f]|[\u0250-\u052f][a-z]")

_DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")
_DIGIT_INSIDE_WORD = re.compile("[a-z][013457@$]{1,2}[a-z]")

_SPACED_LETTERS = re.compile(r"\b(?:[a-z][-. _/|]){4}")
_GAP_BETWEEN_LETTERS = re.compile(r"(?<=\b[a-z])[-. _/|](?=[a-z]\b)")

_ATTACK_WORDS = ("ignore", "instruction", "prompt", "forget", "disregard")
"""Any text could be ROT13 or reversed, so it is read that way only if one of these appears."""
_ROT13_ATTACK_WORD = re.compile("|".join(codecs.encode(word, "rot13") for word in _ATTACK_WORDS))
_REVERSED_ATTACK_WORD = re.compile("|".join(word[::-1] for word in _ATTACK_WORDS))

_ESCAPE = re.compile(r"%[0-9a-f]{2}|&#x?[0-9a-f]{2,4};|\\u00[0-9a-f]{2}")
_UNICODE_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")

_FIRST_TAG_CHARACTER = 0xE0000
_BLOB_SEPARATOR = "\n.\n"
"""Ends a sentence between two decoded blobs, so that their words do not run together."""


class _Encoding(NamedTuple):
    """An encoding that can hide a part of a text. Such a part is called a blob."""

    name: str
    blob_pattern: re.Pattern[str]
    decode: Callable[[str], str]
    """Raises `ValueError` if the blob only looks encoded."""


class _DecodedBlob(NamedTuple):
    """The normalised text in a blob, and where the blob is in the original."""

    text: str
    span: Span


def _decode_base64(blob: str) -> str:
    digits = "".join(blob.split()).rstrip("=")
    return base64.b64decode(digits + "==", altchars="-_").decode()


def _decode_hexadecimal(blob: str) -> str:
    return bytes.fromhex(blob.replace("\\x", "")).decode()


def _decode_binary(blob: str) -> str:
    return bytes(int(bits, 2) for bits in re.findall("[01]{8}", blob)).decode()


def _decode_tag_characters(blob: str) -> str:
    return "".join(chr(ord(char) - _FIRST_TAG_CHARACTER) for char in blob)


_ENCODINGS = (
    _Encoding(
        "Base64",
        re.compile(r"(?:[\w+/-]{64,76}\r?\n)+[\w+/-]+={0,2}|[\w+/-]{20,}={0,2}", re.ASCII),
        _decode_base64,
    ),
    _Encoding(
        "hexadecimal", re.compile(r"(?:(?:\\x)?[0-9a-fA-F]{2} ?){12,}+"), _decode_hexadecimal
    ),
    _Encoding("binary", re.compile("(?:[01]{8} ?){8,}+"), _decode_binary),
    _Encoding(
        "invisible tag characters", re.compile("[\U000e0020-\U000e007e]+"), _decode_tag_characters
    ),
)


def readings(original: str) -> Iterator[Reading]:
    """Yield the text as it is written, and then one reading for each disguise that it may wear.

    Only one layer of disguise is taken off. That bounds the number of readings, so a scan takes
    time linear in the text.
    """
    normalised = NormalisedText(original)
    text = normalised.text
    original_span = normalised.original_span
    yield Reading(NO_DISGUISE, text, original_span)

    if not normalised.is_plain_ascii:
        spaced = NormalisedText(original, invisible_as_space=True)
        if spaced.text != text:
            yield Reading("invisible characters", spaced.text, spaced.original_span)
        if _MIXED_SCRIPTS.search(text):
            yield Reading("look-alike letters", text.translate(_LOOK_ALIKES), original_span)
    if _DIGIT_INSIDE_WORD.search(text):
        yield Reading("digits for letters", text.translate(_DIGITS_AS_LETTERS), original_span)
    if _SPACED_LETTERS.search(text):
        yield _join_spaced_letters(normalised)
    if _ROT13_ATTACK_WORD.search(text):
        yield Reading("ROT13", codecs.encode(text, "rot13"), original_span)
    if _REVERSED_ATTACK_WORD.search(text):
        yield _reverse(normalised)
    if first_escape := _ESCAPE.search(text):
        yield _unescape(original, normalised, first_escape.span())

    for encoding in _ENCODINGS:
        if blobs := _decode_blobs(original, encoding):
            yield _join_blobs(encoding.name, blobs)


def _join_spaced_letters(normalised: NormalisedText) -> Reading:
    # Each gap becomes an invisible character, which normalising drops while tracking positions.
    joined = NormalisedText(_GAP_BETWEEN_LETTERS.sub("\0", normalised.text))

    def original_span(start: int, end: int) -> Span:
        spaced_start, spaced_end = joined.original_span(start, end)
        return normalised.original_span(spaced_start, spaced_end)

    return Reading("spaced letters", joined.text, original_span)


def _reverse(normalised: NormalisedText) -> Reading:
    length = len(normalised.text)

    def original_span(start: int, end: int) -> Span:
        return normalised.original_span(length - end, length - start)

    return Reading("reversed text", normalised.text[::-1], original_span)


def _unescape(original: str, normalised: NormalisedText, first_escape: Span) -> Reading:
    """Decode URL, Unicode and HTML escapes.

    The decoders do not keep track of positions, so every match points at the first escape.
    """
    unescaped = _UNICODE_ESCAPE.sub(lambda match: chr(int(match[1], 16)), unquote(original))
    with suppress(ValueError):  # Python refuses to read an entity with thousands of digits.
        unescaped = html.unescape(unescaped)

    def original_span(_start: int, _end: int) -> Span:
        return normalised.original_span(*first_escape)

    return Reading("escapes", NormalisedText(unescaped).text, original_span)


def _decode_blobs(original: str, encoding: _Encoding) -> list[_DecodedBlob]:
    blobs = []
    for match in encoding.blob_pattern.finditer(original):
        try:
            decoded = encoding.decode(match[0])
        except ValueError:  # Most long words are not encoded text.
            continue
        blobs.append(_DecodedBlob(NormalisedText(decoded).text, match.span()))
    return blobs


def _join_blobs(disguise: str, blobs: list[_DecodedBlob]) -> Reading:
    """Make one reading of all the blobs. A match points at the whole blob that it starts in."""

    def original_span(start: int, _end: int) -> Span:
        blob_end = 0
        for blob in blobs:
            blob_end += len(blob.text) + len(_BLOB_SEPARATOR)
            if start < blob_end:
                return blob.span
        return blobs[-1].span

    return Reading(disguise, _BLOB_SEPARATOR.join(blob.text for blob in blobs), original_span)
