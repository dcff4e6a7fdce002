"""Hiding the parts of a server's address that may be a token.

Some gateways take their token in the path, and nothing marks it as one. So each part of a path that
is not plainly ordinary gives way to a mark, as in `https://example.com/hidden~1a2b3c4d/v1`. Only
that form is stored or shown. Different parts get different marks, so two servers stay apart.
"""

import re
from urllib.parse import unquote

from evalcore.records.masking import masked, masked_if_whole
from evalcore.records.text import as_typed, digest

_ADDRESS = re.compile(r"((?:[^/]*://)?[^/?#]*)([^?#]*)(.*)", re.DOTALL)
_MARK = re.compile(r"hidden~[0-9a-f]{8}")
_ORDINARY_PART = re.compile(
    r"[a-z_-]{0,7}|v\d{1,2}((alpha|beta)\d?)?|anthropic|azure-openai|compatible(-mode)?|completions"
    r"|deployments|endpoints|google-ai-studio|inference|locations|messages|openai-compatible"
    r"|openrouter|projects|publishers|responses|serving-endpoints"
)
_STORED_ADDRESS = re.compile(r'"kind":\s*"[^"\\]*",\s*"base_url":\s*"([^"\\]+)"')
_YAML_ADDRESS = re.compile(r"""base_url["']?\s*:\s*(?:[&>|]\S*\s+)?["']?([^\s"',}]+)""")


def hidden_address(url: str) -> str:
    """The address as it may be stored and shown. One that is in that form already is unchanged."""
    server, path, rest = _split(url)
    marks = _marks(url)
    return server + "/".join(marks.get(part, part) for part in path.split("/")) + rest


def has_hidden_part(url: str) -> bool:
    """Whether an address must be completed before it can be called."""
    return _MARK.search(url) is not None


def message_without_address(message: str, url: str) -> str:
    """Mask the hidden parts of the whole address `url` wherever a message repeats them."""
    message = _without_path(message, url)
    for part, mark in _marks(url).items():
        for form in dict.fromkeys([part, unquote(part)]):
            if len(form) >= 6:  # A shorter one would also be found in figures and words.
                message = masked(message, form, mark)
    return message


def text_without_address(text: str, url: str) -> str:
    """Mask a whole address in a text that must otherwise stay as it is, such as an answer.

    A hidden part may be only a word or a model's name. So by itself it is masked only if it looks
    like a token.
    """
    text = _without_path(text, url)
    for part, mark in _marks(url).items():
        if looks_like_a_token(part):
            text = masked(text, unquote(part), mark)
    return text


def report_without_addresses(report_json: str) -> str:
    """Hide the addresses in a JSON report of the first release, which wrote them whole."""
    for url in connection_addresses(report_json):
        report_json = text_without_address(report_json, url)
    return report_json


def hidden_parts(url: str) -> list[str]:
    """The parts of a whole address that `hidden_address` leaves out."""
    return list(_marks(url))


def connection_addresses(json_text: str) -> list[str]:
    """The addresses of the connections in some JSON that have a part to hide, longest first."""
    return _with_part_to_hide(_STORED_ADDRESS.findall(json_text))


def gate_addresses(gate_text: str) -> list[str]:
    """Each `base_url` in a gate's text that has a part to hide, longest first."""
    return _with_part_to_hide(_YAML_ADDRESS.findall(gate_text))


def _with_part_to_hide(urls: list[str]) -> list[str]:
    found = {url for url in urls if _marks(as_typed(url))}
    return sorted(found, key=lambda url: (-len(url), url))


def _split(url: str) -> tuple[str, str, str]:
    """An address's scheme and server, its path, and what follows. Any text can be split."""
    match = _ADDRESS.fullmatch(url)
    assert match
    return match[1], match[2], match[3]


def _marks(url: str) -> dict[str, str]:
    """The mark for each part of the path that is to be hidden."""
    server, path, _ = _split(url)
    parts = path.split("/")
    marks = {}
    for previous, part in zip(["", *parts], parts, strict=False):
        is_ordinary = _ORDINARY_PART.fullmatch(part) or previous == "deployments"
        if not is_ordinary and not _MARK.fullmatch(part):
            marks[part] = f"hidden~{digest(server, part)[:8]}"
    return marks


def _without_path(text: str, url: str) -> str:
    path = _split(url)[1].rstrip("/")
    hidden_path = _split(hidden_address(url))[1].rstrip("/")
    if path == hidden_path:
        return text
    return masked_if_whole(text, unquote(path), hidden_path)


def looks_like_a_token(part: str) -> bool:
    """Whether it says that it is a token, or has a long run of characters that is no word."""
    if len(part) >= 12 and re.search(r"^(sk|pk|tok|key|pat)[-_]|secret|token\b", part, re.I):
        return True
    runs = re.findall(r"[A-Za-z0-9]{10,}", part)
    return any(len(run) >= 20 or not (run.isalpha() and run[1:].islower()) for run in runs)
