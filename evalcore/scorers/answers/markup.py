"""Taking Markdown, quotation marks and LaTeX off an answer."""

import re

_MAX_NESTING = 4
_LATEX_WRAPPER = re.compile(
    r"\\(?:text(?:bf|it|rm|tt|sf|normal)?|math(?:bf|rm|it|sf|tt)|mbox|boxed|fbox|underline)"
    r"\s?\{((?:[^{}\\]|\\.|\{[^{}]{0,200}\}){0,400})\}"
)
MATH_SPAN = re.compile(
    r"\$\$(.{1,2000}?)\$\$|\\\[(.{1,2000}?)\\\]|\\\((.{1,2000}?)\\\)"
    r"|(?<!\\)\$((?:[^$\n\\]|\\.){1,2000})\$(?!\d)",
    re.DOTALL,
)
"""LaTeX between delimiters. The closing dollar sign is never that of a price."""
_LATEX_SIGNS = (
    (re.compile(r"\^\{?\\circ\}?|\\degree"), "°"),
    (re.compile(r"\\(?:left|right|displaystyle)(?![a-z])|\\!"), ""),
    (re.compile(r"\\[ ,;:]|\\q?quad"), " "),
    (re.compile(r"\\([$%&#_{}])"), r"\1"),
    (re.compile(r"(?<=\S) {2,}"), " "),
)
_CALCULATOR_NOTE = re.compile(r"<<[^<>\n]{1,200}=[^<>\n]{1,60}>>")
_MARKDOWN = re.compile(r"```\w*\n|`+|(?<![\w)])\*{2,3}|\*{2,3}(?![\w(])|(?<!\w)__|__(?!\w)")
_EMPHASIS = re.compile(r"(?<![\w*])([*_])(?=\S)([^*\n]{1,200}?)(?<=\S)\1(?![\w*])")
_HTML_EMPHASIS = re.compile(r"</?(?:b|i|u|em|strong|code)>")
BOLD = re.compile(r"\*\*([^*\n]{1,200})\*\*")
_PAIRS = (('"', '"'), ("'", "'"), ("`", "`"), ("_", "_"), ("「", "」"), ("『", "』"), ("【", "】"))


def without_markup(text: str) -> str:
    """A normalised text as it would read once rendered. Formulas such as \\frac{1}{2} stay."""
    if "<" in text:
        text = _HTML_EMPHASIS.sub("", _CALCULATOR_NOTE.sub("", text))
    if "$" in text or "\\" in text:
        text = MATH_SPAN.sub(lambda span: math_in(span).strip(), text)
    if "\\" in text:
        for _ in range(_MAX_NESTING):
            text = _LATEX_WRAPPER.sub(r"\1", text)
        for pattern, replacement in _LATEX_SIGNS:
            text = pattern.sub(replacement, text)
    if "*" in text or "_" in text or "`" in text:
        text = _EMPHASIS.sub(r"\2", _MARKDOWN.sub("", BOLD.sub(r"\1", text)))
    return text.strip()


def math_in(span: re.Match[str]) -> str:
    """The LaTeX inside a match of `MATH_SPAN`."""
    return span[span.lastindex or 0]


def unwrap(text: str) -> str:
    """The text without a closing full stop, and without the marks that enclose all of it."""
    for _ in range(_MAX_NESTING):
        before = text
        text = text.strip("* \n").removesuffix(".").removesuffix("。")
        for opening, closing in _PAIRS:
            inside = text[1:-1]
            if inside and text[0] == opening and text[-1] == closing:
                if closing not in inside.strip(closing):
                    text = inside
                break
        if whole := MATH_SPAN.fullmatch(text):
            text = math_in(whole)
        elif whole := _LATEX_WRAPPER.fullmatch(text):
            text = whole[1]
        if text == before:
            break
    return text.strip()
