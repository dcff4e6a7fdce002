"""A model's Markdown is rendered without fetching, running or losing anything."""

import html
import re

import pytest

from pages.common.rendered_markdown import markdown_html


def shown(text):
    return html.unescape(re.sub(r"<[^>]+>", "", markdown_html(text)))


def test_structure_is_rendered():
    page = markdown_html("# Plan\n\n- **one**\n\n|a|b|\n|-|-|\n|1|2|\n\n```py\nx < 1\n```")
    for part in ("<h1>Plan", "<li>", "<strong>one", "<td>2", "<small>py", "<code>x &lt; 1"):
        assert part in page


@pytest.mark.parametrize(
    "text",
    [
        "![logo](http://localhost/a.png)",
        "[click](javascript:alert(1))",
        '[docs](http://localhost/x "title")',
        "<img src=x onerror=alert(1)> <!-- note --> <script>1</script>",
        "<http://localhost/>",
        "[1]: http://localhost/source",
        ":red[hot] :material/home: costs $5 or $6 &amp; more",
        "2*3*4 and (a)**2 + (b)**2 in __init__",
        r"\(x\) and \[ \{1\} \] in C:\temp\.git",
        "*p = a*b",
        "src/*.py and lib/*.py",
        "def f():\n    return 1",
    ],
)
def test_this_stays_as_written(text):
    assert shown(text).strip() == text
    assert set(re.findall(r"<(\w+)", markdown_html(text))) == {"p"}


def test_a_list_keeps_its_own_numbers():
    assert re.findall(r'value="(\d+)"', markdown_html("1. a\n7. b\n7. c")) == ["1", "7", "7"]


@pytest.mark.parametrize(
    "text",
    ["|a|\n|-|\n|1|lost|", "> " * 40 + "deep", "*", " ", "a" * 200_000, "> # a\nb\n" * 2_000],
    ids=["extra cell", "deep", "only a mark", "blank", "huge", "many quotations"],
)
def test_what_would_be_cut_or_slow_is_not_rendered(text):
    assert markdown_html(text) is None
