"""Sorting a curl command's words into its options."""

import re
from collections.abc import Iterator

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import quoted

_LONG_NAMES = {
    "A": "user-agent",
    "b": "cookie",
    "d": "data",
    "E": "cert",
    "e": "referer",
    "F": "form",
    "G": "get",
    "H": "header",
    "I": "head",
    "K": "config",
    "k": "insecure",
    "L": "location",
    "n": "netrc",
    "T": "upload-file",
    "u": "user",
    "X": "request",
    "x": "proxy",
}
_WITH_VALUE = re.compile(
    r"data(-raw|-ascii|-binary|-urlencode)?|json|header|request|url|url-query|user|cookie"
    r"|user-agent|referer|oauth2-bearer|proxy|cacert|capath"
)
_WITHOUT_VALUE = {"get", "head", "insecure"}
_IGNORED_WITH_VALUE = re.compile(
    r"[cDmowUYy]|output|output-dir|write-out|max-time|connect-timeout|retry(-delay|-max-time)?"
    r"|max-redirs|cookie-jar|dump-header|limit-rate|trace(-ascii)?|stderr|noproxy|proxy-user"
    r"|keepalive-time|speed-(limit|time)|max-filesize|proto(-redir)?|tls-max|ciphers"
)
_IGNORED = re.compile(
    r"[#0-46fgiJjNOqSsvZ]|silent|show-error|verbose|include|show-headers|compressed|globoff|basic"
    r"|fail(-with-body|-early)?|location(-trusted)?|no-(buffer|progress-meter|keepalive|alpn)"
    r"|progress-bar|http[0-3][\w.-]*|tlsv1[\d.]*|ipv[46]|raw|path-as-is|remote(-header)?-name"
    r"|retry-(all-errors|connrefused)|ssl-(no-revoke|revoke-best-effort)|tcp-nodelay|post30[123]"
    r"|disable"
)
"""These change only how curl shows the reply or makes the connection."""
_REFUSED = {
    "form(-string)?": "sends a multipart form, which Evalcore cannot send",
    "upload-file|config|netrc.*": "reads a file, and Evalcore reads none for a command",
    "cert|key": "signs in with a certificate file, which Evalcore cannot do",
    "digest|ntlm|negotiate|anyauth|aws-sigv4": "signs in in a way that Evalcore cannot repeat",
    "(abstract-)?unix-socket|resolve|connect-to": "connects elsewhere than its address says",
}


def read_options(words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each option that shapes the request, by its long name, with its value or else ""."""
    remaining = iter(words)
    for word in remaining:
        # A word processor makes one dash of two hyphens, and sometimes of one.
        word = re.sub(r"^[–—−]-?(?=[a-z]{2}[a-z-]+$)", "--", word)
        word = re.sub(r"^[–—−‑]", "-", word)
        if word == "--":
            continue
        if not word.startswith("-"):
            yield "url", word
            continue
        for spelling, name, attached in _options_in(word):
            value = attached
            if _takes_value(name) and value is None:
                value = next(remaining, None)
                if value is None:
                    raise EvalcoreError(f"The command ends at {spelling}, which needs a value.")
            if _WITH_VALUE.fullmatch(name) or name in _WITHOUT_VALUE:
                yield name, value or ""
            elif not _IGNORED.fullmatch(name) and not _IGNORED_WITH_VALUE.fullmatch(name):
                raise _refusal(spelling, name)


def _options_in(word: str) -> Iterator[tuple[str, str, str | None]]:
    """Yield the spelling, the name and any attached value of each option in a word like -sXPOST."""
    if word.startswith("--"):
        spelling, equals, value = word.partition("=")
        yield spelling, spelling[2:], value if equals else None
        return
    for position, letter in enumerate(word[1:], start=2):
        name = _LONG_NAMES.get(letter, letter)
        if _takes_value(name):
            yield f"-{letter}", name, word[position:] or None
            return
        yield f"-{letter}", name, None


def _takes_value(name: str) -> bool:
    return bool(_WITH_VALUE.fullmatch(name) or _IGNORED_WITH_VALUE.fullmatch(name))


def _refusal(spelling: str, name: str) -> EvalcoreError:
    for pattern, reason in _REFUSED.items():
        if re.fullmatch(pattern, name):
            return EvalcoreError(f"With {quoted(spelling)}, the command {reason}.")
    return EvalcoreError(
        f"Evalcore does not know curl's option {quoted(spelling)}. If the request works without "
        "it, take it out, with its value."
    )
