"""A message points to a setting only through a `Hint`, which each interface words in its own way."""

import ast
import io
import re
from functools import cache

import openpyxl
import pytest

import evalcore
from evalcore.records.hints import Hint
from evalcore.reports.sentences.hints import replace_hints, without_hints
from evalcore.scorers.registry import SCORERS
from pages.common.hints import CONTROLS
from tests.support.server import chat
from tests.support.tools import ROOT, numbers

FLAG = re.compile(r"(?<![\w-])--[a-z]")
COMMAND = re.compile(r"(?<![\w.])evalcore [a-z]+")
GATE_IN_CI = "`evalcore gate gate.yaml`"
FILES_FOR_CI = "evalcore/gates/ci_files.py"


@cache
def parsed(*folders):
    """Each module under these folders, by its path, except those that may name flags."""
    modules = {}
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*.py")):
            name = path.relative_to(ROOT).as_posix()
            is_core_hints = name.startswith("evalcore/") and path.name == "hints.py"
            if not name.startswith("evalcore/cli/") and not is_core_hints and name != FILES_FOR_CI:
                modules[name] = ast.parse(path.read_text(encoding="utf-8"))
    return modules


def texts_in(module):
    """The string constants of a module, without its docstrings and the arguments of processes."""
    left_out = set()
    for node in ast.walk(module):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            left_out.add(node.value)
        elif isinstance(node, ast.List) and ast.unparse(node).startswith("[sys.executable"):
            left_out.update(node.elts)
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in left_out:
            yield node


def is_hint(node):
    return isinstance(node, ast.Attribute) and ast.unparse(node.value) == "Hint"


def test_no_text_outside_the_command_line_names_a_flag_or_a_command():
    offenders = []
    for name, module in parsed("evalcore", "pages").items():
        for node in texts_in(module):
            text = node.value.replace(GATE_IN_CI, "") if name == "pages/gates.py" else node.value
            if FLAG.search(text) or COMMAND.search(text):
                offenders.append(f"{name}:{node.lineno}: {text}")
    assert offenders == []


def test_every_hint_is_used_by_the_core():
    used = set()
    for module in parsed("evalcore").values():
        used |= {node.attr for node in ast.walk(module) if is_hint(node)}
    assert used == set(Hint.__members__)


def test_every_hint_names_a_control_that_the_pages_have():
    assert set(CONTROLS) == set(Hint)
    labels = {field.title for field in SCORERS["numeric"].model_fields.values()}
    for name, module in parsed("pages").items():
        if name != "pages/common/hints.py":
            labels |= {node.value for node in texts_in(module)}
    # The fields beside Resume take their labels from the table itself.
    beside_resume = {Hint.BUDGET_USD, Hint.BUDGET_TOKENS, Hint.BUDGET_CALLS, Hint.JUDGE_MAX_TOKENS}
    for hint, control in CONTROLS.items():
        assert control.label in labels or hint in beside_resume
        assert control.twin_label is None or control.twin_label in labels
        assert (ROOT / "pages" / f"{control.place.page}.py").is_file()


def test_a_hint_stands_alone_in_parentheses():
    offenders = []
    for name, module in parsed("evalcore").items():
        for node in ast.walk(module):
            if isinstance(node, ast.JoinedStr):
                hints = re.findall(r"\{Hint\.\w+\}", ast.unparse(node))
                if any(f" ({hint})" not in ast.unparse(node) for hint in hints):
                    offenders.append(f"{name}:{node.lineno}")
            elif isinstance(node, ast.BinOp) and (is_hint(node.left) or is_hint(node.right)):
                offenders.append(f"{name}:{node.lineno}")
    assert offenders == []


@pytest.mark.parametrize("hint", Hint)
def test_a_hint_is_replaced_or_left_out(hint):
    message = f"Choose one ({hint}), or not."
    assert replace_hints(message, lambda found: found.name) == f"Choose one ({hint.name}), or not."
    assert without_hints(message) == "Choose one, or not."


def test_what_a_message_quotes_is_left_alone():
    message = "Expected “grep (--input)”. Choose the column (--input)."
    assert without_hints(message) == "Expected “grep (--input)”. Choose the column."


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            "Took “a” as the expected answer, and not “b”. To change that: --expected.",
            "Took “a” as the expected answer, and not “b”. To change that, choose the column.",
        ),
        (
            "To change that: --input, or name both in --prompt.",
            "To change that, choose the column, or name both in the prompt.",
        ),
        (
            "Resume with a new budget (--budget-usd), or run with a lower token cap.",
            "Resume with a new budget, or run with a lower token cap.",
        ),
        (
            "Give its price (--price IN,OUT, or the Models page), or a budget (--budget-tokens).",
            "Give its price, or a budget.",
        ),
        (
            "Score one again like the other (`evalcore rescore`, or “Score again” on its page).",
            "Score one again like the other.",
        ),
    ],
)
def test_messages_stored_in_format_1_are_reworded_too(stored, shown):
    assert without_hints(stored) == shown


def test_reports_for_readers_leave_hints_out_and_keep_the_texts_of_cases(server, tmp_path):
    server.answer = lambda seen: chat('{"scores": ', finish="length")
    text = "Run it (--input)."
    judged = evalcore.run(
        [{"input": text, "expected": "1", "output_a": text}],
        scorers=["exact"],
        judge="compatible:judge",
        base_url=server.url,
    )
    stopped = evalcore.run(
        numbers(tmp_path, 30),
        models=["compatible:m"],
        scorers=["numeric"],
        base_url=server.url,
        price="0,1",
        max_tokens=10,
        budget_tokens=50,
    )
    for report, hint, sentence in (
        (judged, Hint.JUDGE_MAX_TOKENS, "was too low"),
        (stopped, Hint.BUDGET_TOKENS, "Resume with a new budget, or"),
    ):
        assert hint in report.render("text")
        for shown in (report.render("html"), excel_text(report)):
            assert sentence in shown
            assert hint not in shown
    assert excel_text(judged).count(text) == 2


def excel_text(report):
    book = openpyxl.load_workbook(io.BytesIO(report.to_bytes("xlsx")))
    return "\n".join(str(cell) for sheet in book for row in sheet.values for cell in row)
