"""Splitting a pasted command into words, as the shell that it was written for would.

`shlex` does the splitting. It knows neither `$'…'`, nor variables, nor Windows, so each of those is
first rewritten in plain POSIX quoting. A variable in any shell's spelling becomes `${NAME}`, and is
never looked up.
"""

import re
import shlex

from evalcore.records.errors import EvalcoreError

_START = re.compile(
    r"^[ \t]*(?:[$>%#][ \t]+|PS [^>\n]*>[ \t]*|[A-Z]:\\[^>\n]*>|!)?(?:\w+=\S*[ \t]+)*"
    r"curl(?:\.exe)?(?=\s|$)",
    re.MULTILINE | re.IGNORECASE,
)
_CONTINUATION = r"[ \t]*\n(?:[ \t]*\n(?=[ \t]*-))*"
_BASH_PIECE = re.compile(
    rf"""
      (?P<space>[\\`]{_CONTINUATION}(?=\s|-)|(?<=\s)[\\`](?:{_CONTINUATION}|\Z|[ ]+(?=-))|[^\S\n]+)
    | (?P<joined>\\\n)
    | (?P<comment>(?<=\s)\#[^\n]*)
    | (?P<next_line>\n\s*(?=-|['"]?https?://))
    | (?P<end>\n|;|&&|(?<=\s)&|\|\||\||\d?>|<(?![\w -]+>))
    | \$'(?P<ansi>(?:\\.|[^'\\])*)'
    | '(?P<single>[^']*)'
    | "(?P<double>(?:\\.|[^"\\])*)"
    | [‘’](?P<smart>.*?)[‘’'](?=\s+(?:[-–—\\|‘'"]|\S+[:/])|\s*(?:\n|\Z))
    | (?P<bare>(?:\\\S|\\[ ]|<[\w -]+>|&(?!&)|\$(?!')|[^\s'"\\;&|<>$])+)
    """,
    re.VERBOSE | re.DOTALL,
)
_EXPANSION = re.compile(
    r"\\(?P<escaped>.)|(?P<command>\$\(|`)"
    r"|\$\{(?:env:)?(?P<braced>[A-Za-z_]\w*)[^}]*\}|\$(?:env:)?(?P<name>[A-Za-z_]\w*)",
    re.DOTALL | re.ASCII | re.IGNORECASE,
)
_ANSI_ESCAPE = re.compile(
    r"\\(?:x([0-9a-fA-F]{1,2})|([0-7]{1,3})|u([0-9a-fA-F]{1,4})|U(00[01][0-9a-fA-F]{5})|(.))",
    re.DOTALL,
)
_ANSI_LETTERS = dict(zip("abefnrtv\\'\"?", "\a\b\x1b\f\n\r\t\v\\'\"?", strict=True))
_CMD_SIGN = re.compile(r'\^[ \t]*\n|\s\^"|"\^[{\[]|"[{\[]+\s*""|"[^"]*\s%[A-Z_]{3,}%"')
_CMD_PIECE = re.compile(r'"(?P<quoted>(?:\\.|""|[^"\\])*)"|(?P<bare>[^\s"]+)|\s+', re.DOTALL)
# The look-aheads tell %ACCESS_KEY% from the escapes in an address, such as %E2%80%99.
_CMD_VARIABLE = re.compile(r"%(?![0-9A-Fa-f]{2}\w*%[0-9A-Fa-f]{2})([A-Z_][A-Z0-9_]{2,})%")
_UNCLOSED = "A quote in the command is never closed. Copy the whole command again."


def command_words(pasted: str) -> tuple[list[str], list[str]]:
    """Return the words that follow `curl`, and a note for anything that was left out."""
    text = re.sub(r"\r\n?", "\n", pasted).lstrip("\ufeff\u200b")
    text = re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", text).strip()
    if text.startswith("`") and text.endswith("`"):
        text = text.strip("`")
    start = _START.search(text)
    if not start:
        raise EvalcoreError(_why_not_curl(text))
    text = _with_straight_quotes(text[start.end() :])
    if _CMD_SIGN.search(re.sub(r"\s\$?'[^']*'(?=\s|\Z)", " ", text)):
        posix, rest = _from_cmd(text)
    else:
        posix, rest = _from_bash(text)
    return shlex.split(posix), _notes_on_rest(rest)


def _why_not_curl(text: str) -> str:
    if re.search(r"\|\s*curl\b", text):
        return (
            "The command pipes another program's output into curl, and Evalcore runs nothing. "
            "Write the body in the command itself, after -d."
        )
    if re.search(r"Invoke-(WebRequest|RestMethod)|\bfetch\(", text, re.IGNORECASE):
        return "This is PowerShell or JavaScript. Copy the request again, with “Copy as cURL”."
    return "This is not a curl command. Paste the whole command, from the word “curl” on."


def _with_straight_quotes(text: str) -> str:
    """Undo a word processor's double quotes, unless straight ones show that they are only text."""
    if '"' not in text and re.search(r"(?<=[\s{\[])[“”„]", text):
        text = re.sub("[“”„]", '"', text)
    return text


def _from_bash(text: str) -> tuple[str, str]:
    """Return the command in plain POSIX quoting, and whatever follows its end."""
    pieces = []
    position = 0
    while position < len(text):
        match = _BASH_PIECE.match(text, position)
        if not match:
            raise EvalcoreError(_UNCLOSED)
        kind = match.lastgroup or ""
        if kind == "end":
            break
        position = match.end()
        if kind in ("space", "comment", "next_line"):
            pieces.append(" ")
        elif kind == "ansi":
            pieces.append(shlex.quote(_ansi_text(match[kind])))
        elif kind in ("single", "smart"):
            pieces.append(shlex.quote(match[kind]))
        elif kind in ("double", "bare"):
            pieces.append(shlex.quote(_expanded(match[kind], is_quoted=kind == "double")))
    return "".join(pieces), text[position:]


def _expanded(text: str, *, is_quoted: bool) -> str:
    """Undo the backslashes in a text that a shell would expand, and mark its variables."""

    def replacement(match: re.Match[str]) -> str:
        if match["command"]:
            raise EvalcoreError(
                "The command runs another program, with $(…) or backticks, and Evalcore runs "
                "nothing. Put that program's output in its place."
            )
        escaped = match["escaped"]
        if escaped is None:
            return f"${{{match['braced'] or match['name']}}}"
        if escaped == "\n":
            return ""
        return match[0] if is_quoted and escaped not in '$`"\\' else escaped

    return _EXPANSION.sub(replacement, text)


def _ansi_text(text: str) -> str:
    """Undo the escapes of `$'…'`. Browsers write a letter as its UTF-8 bytes, or as its code."""

    def replacement(match: re.Match[str]) -> str:
        hexadecimal, octal, short, long, letter = match.groups()
        if letter:
            return _ANSI_LETTERS.get(letter, match[0])
        if short or long:
            return chr(int(short or long, 16))
        byte = int(hexadecimal, 16) if hexadecimal else int(octal, 8) % 256
        return chr(byte) if byte < 128 else chr(0xF0000 + byte)

    def decoded(match: re.Match[str]) -> str:
        data = bytes(ord(character) - 0xF0000 for character in match[0])
        try:
            return data.decode()
        except UnicodeDecodeError:
            return data.decode("latin-1")

    # Bytes wait in a private range of Unicode until their neighbours are known.
    text = re.sub("[\U000f0080-\U000f00ff]+", decoded, _ANSI_ESCAPE.sub(replacement, text))
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _from_cmd(text: str) -> tuple[str, str]:
    """Do as `_from_bash` does, for the Windows command prompt."""
    text = _CMD_VARIABLE.sub(r"${\1}", text)
    text = text.replace('"^\n\n"', "\n").replace('"%"', "%")  # Firefox closes its quotes for these.
    text = re.sub(r"(?<=\s)\^[ \t]+\n", "^\n", text)
    # Browsers and Swagger escape with carets even between quotes. In other commands those are text.
    if re.search(r'\^["{\[]|[{\[]\^\n', text):
        text = re.sub(r"\^\n(\n?)|\^(.)", lambda match: match[1] or match[2] or "", text)
    else:
        text = text.replace("^\n", " ")
    pieces = []
    position = 0
    while position < len(text):
        match = _CMD_PIECE.match(text, position)
        if not match:
            raise EvalcoreError(_UNCLOSED)
        if match["bare"] and match["bare"][0] in "&|><":
            break
        position = match.end()
        if match["quoted"] is not None:
            unescaped = re.sub(r'\\([\\"])|"(")', r"\1\2", match["quoted"])
            pieces.append(shlex.quote(unescaped))
        else:
            pieces.append(shlex.quote(match["bare"]) if match["bare"] else " ")
    return "".join(pieces), text[position:]


def _notes_on_rest(rest: str) -> list[str]:
    """Say what was left out after the command, and refuse a rest that was to supply its body."""
    rest = rest.strip("; \t\n")
    if not rest:
        return []
    if rest.startswith("<"):
        raise EvalcoreError(
            "The command takes its body from a file or from the lines below it, and Evalcore reads "
            "no file. Write the body in the command itself, after -d."
        )
    if re.search(r"(?:^|[\n;&])\s*curl\b", rest):
        raise EvalcoreError("These are several curl commands. Paste only the one that asks.")
    if rest.startswith("|"):
        return ["The command pipes its reply to another program. That part was left out."]
    if re.match(r"\d?>", rest):
        return ["The command writes its reply to a file. That part was left out."]
    return ["The text that follows the curl command was left out."]
