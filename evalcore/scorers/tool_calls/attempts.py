"""Telling an attempt at a call, in a spelling that is not known, from words about a tool."""

import re
from collections.abc import Collection

_NEARBY_CHARS = 200
_SYNTAX_BEFORE = re.compile(
    r"""(?:[<=@⟨【]|[=(\[{]\s?["']|["']\s?[:,]\s*["']|\w>|\|>|\[\[|\b[A-Z_]{3,}\]|(?:^|\n)[/!]"""
    r"""|\b(?:functions|tools|api)\.|\b(?:CALL|TOOL|USE|RUN|INVOKE|ACTION|FUNCTION)\W{1,3}"""
    r"""|(?:^|\n)\W{0,6}(?i:(?:\w+[ _])?(?:action|tool|function|call|name|command|api))"""
    r"""[*\d ]{0,4}:[\s*`"']{0,4})\Z"""
)
_SYNTAX_AFTER = re.compile(
    r"""[(\[<>|]|["'`*]{0,2}\s*(?:(?::|=>?|->)\s*)?(?:```\w*\s*)?\{|["']\s*[:\]}]"""
    r"""|:?\s*\(?\s*\w+=|\s+--\w|\s\(["'\d]|\?\w+="""
)
_ARGUMENT = re.compile(r"""\w\s?=\s?\S|\{\s*["'\w]""")
_UNLIKE_A_WORD = re.compile(r"[_.]|[a-z][A-Z]")
_START_OF_LINE = re.compile(r"(?:^|\n)[ \t\[(#>]*\Z")
_GOES_ON_AS_SENTENCE = re.compile(r" (?:is|was|can|cannot|does|has|needs|only|will|would|and|or)\b")
_ANY_CALL = re.compile(
    r"""\W*+(?:\w++:\s*+)?([a-z][a-z\d]*+_[\w.]++)\((?:\w++=|[{"'\d]).*\)[^\w)]*+""", re.DOTALL
)


def attempted_tool(text: str, names: Collection[str], parameters: Collection[str]) -> str | None:
    """Return the name of a tool that a text names in a way that prose would not, if there is one.

    Args:
        text: An answer, without the calls that could be read.
        names: The tools that are offered or expected.
        parameters: The names of their arguments.
    """
    lowered = text.lower()
    for name in dict.fromkeys(names):
        parts = re.split(r"[._-]", name.lower())
        if parts[0] not in lowered:
            continue
        spellings = "[._-]?".join(map(re.escape, parts))
        for mention in re.finditer(rf"(?<![a-z0-9_]){spellings}(?![a-z0-9_])", text, re.IGNORECASE):
            before = text[max(0, mention.start() - _NEARBY_CHARS) : mention.start()]
            after = text[mention.end() : mention.end() + _NEARBY_CHARS]
            if _is_like_a_call(before, mention[0], after, parameters):
                return name
    only_code = _ANY_CALL.fullmatch(text)
    return only_code[1] if only_code else None


def _is_like_a_call(before: str, name: str, after: str, parameters: Collection[str]) -> bool:
    if _SYNTAX_BEFORE.search(before) or _SYNTAX_AFTER.match(after):
        return True
    starts_line = bool(_START_OF_LINE.search(before))
    has_arguments = bool(_ARGUMENT.search(after)) or any(
        re.search(rf"""\b{re.escape(parameter)}["'*`]*\s?(?:[:>|]|["'])""", after)
        for parameter in parameters
    )
    if _UNLIKE_A_WORD.search(name):
        return has_arguments or (starts_line and not _GOES_ON_AS_SENTENCE.match(after))
    # A name such as "search" is also an ordinary word, and so it takes more.
    return starts_line and name.islower() and (has_arguments or after.startswith((":", ' "')))
