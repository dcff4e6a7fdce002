"""Changing the text of a gate. Its comments and its layout stay, wherever YAML allows that."""

import re
import textwrap
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from pydantic_core import to_json

from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.gates.judging import StageJudging
from evalcore.gates.stage_writer import stage_options, with_judging, without_rubric_judge
from evalcore.records.base import parse_yaml, to_yaml
from evalcore.records.errors import EvalcoreError
from evalcore.records.gates import Gate
from evalcore.records.runs import Run
from evalcore.records.text import free_name

_TITLE_LINE = re.compile(r"^title *:.*$", re.MULTILINE)
_FIRST_STAGE_INDENT = re.compile(r"^stages *:.*\n(?:[ \t]*(?:#.*)?\n)*( *)-", re.MULTILINE)


def title_of(text: str) -> str:
    """The title of a gate that may be unfinished."""
    return str(_parse(text).get("title", Gate.model_fields["title"].default))


def with_title(text: str, title: str) -> str:
    """A gate's text with another title."""
    gate = _parse(text)
    line = f"title: {to_json(title).decode()}"
    edited, replaced = _TITLE_LINE.subn(lambda _: line, text, count=1)
    return _edited_or_rewritten(edited if replaced else f"{line}\n{text}", gate | {"title": title})


def with_stage(
    text: str,
    name: str,
    run: Run,
    conditions: Mapping[str, object],
    title: str,
    judging: StageJudging | None = None,
) -> str:
    """A gate's text with one more stage, which repeats a run, unless it has that very stage.

    Args:
        text: The gate so far, which may be empty.
        name: The stage's name. A number is added if another stage has it.
        run: The run to repeat.
        conditions: The stage's conditions. Those that are None are left out.
        title: The gate's title, if this is its first stage and it has none.
        judging: For a stage on preference, the judge that it is to ask.
    """
    gate = _parse(text)
    stages = list(gate.get("stages") or ())
    taken_names = {str(stage.get("name")) for stage in stages if isinstance(stage, dict)}
    stage: dict[str, Any] = {"name": name, "dataset": run.dataset.ref}
    stage |= stage_options(run.spec, portable=False)
    if conditions.get("metric") == PREFERENCE_METRIC:
        stage = without_rubric_judge(stage)
    if judging:
        stage = with_judging(stage, judging, portable=False)
    stage |= {key: value for key, value in conditions.items() if value is not None}
    if stage in stages:  # This is what the second click of a double click asks for.
        return text
    stage["name"] = free_name(name, taken_names)
    if not stages:
        gate = {"title": title, "stop_on_first_failure": True, **gate}

    indent = _FIRST_STAGE_INDENT.search(text)
    ending = "" if text.endswith("\n") else "\n"
    appended = text + ending + textwrap.indent(to_yaml([stage]), indent[1] if indent else "")
    return _edited_or_rewritten(appended, gate | {"stages": [*stages, stage]})


def _parse(text: str) -> dict[str, Any]:
    gate = parse_yaml(text, "The gate") or {}
    if not isinstance(gate, dict) or not isinstance(gate.get("stages") or [], list):
        raise EvalcoreError("The gate must hold a list of “stages”.")
    return gate


def _edited_or_rewritten(edited: str, wanted: dict[str, Any]) -> str:
    """The edited text if it says what is wanted, and otherwise a new text that does."""
    with suppress(EvalcoreError):
        if _parse(edited) == wanted:
            return edited
    return to_yaml(wanted)
