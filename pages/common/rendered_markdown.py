"""A model's Markdown as HTML that fetches nothing, runs nothing and hides nothing.

Answers are graded by what is on the screen. So where Markdown would swallow something that may
be meant literally, such as the asterisks of `2*3*4` or the backslashes of LaTeX, it is kept.
"""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from html import escape

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

# Beyond either of these, parsing or drawing the text would hold up the page.
_MAX_CHARS = 100_000
_MAX_TOKENS = 30_000
# For each quotation, the parser may read all the lines that follow it.
_MAX_QUOTE_MARKS_TIMES_LINES = 200_000
_MARKS_AT_START_OF_LINE = re.compile(r"^[-+*>.)\d \t]+", re.MULTILINE)
# A backslash before one of these only stops Markdown. Before any other, it may be LaTeX or a path.
_ESCAPED_ONLY_FOR_MARKDOWN = "*_`"
_START_OF_A_TERM = re.compile(r"[A-Za-z0-9(]")
_END_OF_A_TERM = re.compile(r"[A-Za-z0-9)\]}/]")


@lru_cache(maxsize=64)
def markdown_html(text: str) -> str | None:
    """Return the HTML for a text, or None if it must be shown as written.

    That is so for a blank or huge text, and for one that Markdown would cut, as it does a table's
    row with more cells than the header.
    """
    if not text.strip() or _is_too_slow_to_parse(text):
        return None
    parser = _parser()
    tokens = parser.parse(text)
    if len(tokens) > _MAX_TOKENS:
        return None
    kept = "".join(_texts(tokens))
    if not kept.strip() or _content(text) - _content(kept):
        return None
    html: str = parser.renderer.render(tokens, parser.options, {})
    return html


def _is_too_slow_to_parse(text: str) -> bool:
    if len(text) > _MAX_CHARS:
        return True
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    quote_marks = sum(marks.count(">") for marks in _MARKS_AT_START_OF_LINE.findall(text))
    return quote_marks * text.count("\n") > _MAX_QUOTE_MARKS_TIMES_LINES


def _content(text: str) -> Counter[str]:
    """Count the characters that cannot be Markdown's own marks."""
    counts = Counter(text)
    for character in list(counts):
        if character.isspace() or character in string.punctuation:
            del counts[character]
    return counts


def _texts(tokens: Sequence[Token]) -> Iterator[str]:
    """Yield the texts that the tokens will show."""
    for token in tokens:
        if token.children is not None:
            yield from _texts(token.children)
        else:
            yield token.content
        yield token.info  # This is a list item's number, or the language of a block of code.


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    # Links and images stay as written, so they show where they lead, and cannot be followed.
    parser.disable(["link", "image", "autolink", "reference", "entity"])
    # Without "newline", line breaks and indentation stay in the text, where the style keeps them.
    parser.disable("newline")
    parser.core.ruler.before("text_join", "keep_what_was_written", _keep_what_was_written)
    parser.add_render_rule("fence", lambda _, tokens, index, *__: _code_block(tokens[index]))
    return parser


def _code_block(token: Token) -> str:
    language = f"<small>{escape(token.info)}</small>" if token.info.strip() else ""
    return f"<pre>{language}<code>{escape(token.content)}</code></pre>"


def _keep_what_was_written(state: StateCore) -> None:
    for token in state.tokens:
        if token.type in ("paragraph_open", "paragraph_close"):
            token.hidden = False  # Paragraphs keep their line breaks, so lists need them too.
        elif token.type == "list_item_open" and token.info:
            token.attrSet("value", token.info)  # A browser would number the items afresh.
        elif token.type == "list_item_open" and token.markup == "+":
            token.attrSet("style", "list-style-type:'+ '")  # It may be a line of a diff.
        elif token.children:
            _keep_backslashes(token.children)
            _keep_literal_marks(token.children)


def _keep_backslashes(tokens: Sequence[Token]) -> None:
    for token in tokens:
        if token.type == "text_special" and token.content not in _ESCAPED_ONLY_FOR_MARKDOWN:
            token.content = token.markup
        elif token.type == "hardbreak":
            _make_text(token, "\\\n")


def _keep_literal_marks(tokens: Sequence[Token]) -> None:
    """Undo the emphasis in such texts as `2*3*4`, `*p = a*b` and `__init__`."""
    openings = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            openings.append(index)
        elif token.type in ("em_close", "strong_close"):
            start = openings.pop()
            before = tokens[start - 1].content[-1:] if start else ""
            after = tokens[index + 1].content[:1] if index + 1 < len(tokens) else ""
            is_product = _END_OF_A_TERM.match(before) or (
                token.type == "em_close" and _START_OF_A_TERM.match(after)
            )
            if "_" in token.markup or is_product:
                _make_text(tokens[start], token.markup)
                _make_text(token, token.markup)


def _make_text(token: Token, text: str) -> None:
    token.type, token.tag, token.nesting, token.content = "text", "", 0, text
