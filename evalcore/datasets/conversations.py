"""Taking the answer out of a file's conversations, so that a model is never sent it."""

import json
from collections.abc import Sequence
from dataclasses import replace

from evalcore.datasets import header_names
from evalcore.datasets.table import NULL, Table
from evalcore.records.cell_values import listed_texts
from evalcore.records.columns import ColumnRole, Columns, Role
from evalcore.records.conversations import read_turns, turn_objects
from evalcore.records.text import fold, listing, valid_unicode
from evalcore.records.tool_calls import ToolCall, with_calls
from evalcore.records.turn_reading import role_of, words_of

LAST_TURN = "last assistant turn"
"""The name of the column that is made of the conversations' answers."""
_CONVERSATION_NAMES = "messages conversations conversation chat dialogue dialog contents".split()
_TURNS_NAMES = "turns userturns prompt prompts questions".split()
_SAMPLE_ROWS = 200

_Turns = list[dict[str, object]]


def with_conversations_split(table: Table) -> Table:
    """Split a column of conversations, or of user turns, into what is sent and what is not."""
    if table.tool or table.known.input is not None or LAST_TURN in table.columns:
        return table
    names = list(_CONVERSATION_NAMES)
    if not any(map(_is_named_like_an_answer, table.columns)):
        names += ["input", "prompt", "text"]
    for name in names:
        column = header_names.first_match(table.columns, [name])
        if column and any(map(turn_objects, table.values(column, _SAMPLE_ROWS))):
            return _without_last_answer(table, column)
    column = header_names.first_match(table.columns, _TURNS_NAMES)
    if column and _holds_user_turns(table, column):
        return _with_first_turn(table, column)
    return table


def _is_named_like_an_answer(column: str) -> bool:
    return header_names.is_output(column) or fold(column) in header_names.EXPECTED


def _without_last_answer(table: Table, column: str) -> Table:
    """Move each last assistant turn to a column of its own, and say what that column is."""
    sample = [turn_objects(cell) for cell in table.values(column, _SAMPLE_ROWS)]
    answered = [turns for turns in sample if turns and role_of(turns[-1]) == "assistant"]
    if not answered:
        return table
    if _is_history(table, column, sample):
        return replace(table, known=table.known.with_role(column, ColumnRole(role="context")))
    # Where few conversations end in an answer, the others are prompts and keep all their turns.
    all_have_answers = len(answered) >= sum(map(bool, sample)) / 2
    index = table.columns.index(column)
    rows = []
    for row in table.rows:
        prompt, answer = _split(row[index], all_have_answers=all_have_answers)
        rows.append([*row[:index], prompt, *row[index + 1 :], answer])
    split = replace(table, columns=[*table.columns, LAST_TURN], rows=rows)
    copies = _copies_of_turns(table, column, sample)
    role, meaning = _role_of_answers(split, column)
    if role is None:
        return table
    known = Columns(input=column, roles=dict.fromkeys(copies, ColumnRole(role="other")))
    known = known.with_role(LAST_TURN, ColumnRole(role=role))
    note = f"The last assistant turn of “{column}” {meaning}, and is not sent."
    return replace(split, known=table.known.updated(known), notes=[*table.notes, note])


def _split(cell: str, *, all_have_answers: bool) -> tuple[str, str]:
    """Return the turns before the last assistant turn, and that turn's words and calls."""
    turns = turn_objects(cell)
    roles = list(map(role_of, turns))
    places = [place for place, role in enumerate(roles) if role == "assistant"]
    if not places or not (all_have_answers or places[-1] == len(turns) - 1):
        return cell, NULL
    start, end = _start_of_answer(turns, places[-1]), places[-1] + 1
    if "tool" in roles[end:]:
        return cell, NULL  # The model is asked what to make of a tool's result.
    if all(role == "system" for role in roles[:start]) and end < len(turns):
        return cell, NULL  # This is a greeting, and the question comes after it.
    prompt = json.dumps(turns[:start], ensure_ascii=False, default=str) if start else ""
    read = read_turns(turns[start:end])
    if not read:
        return prompt, NULL
    calls = [ToolCall(name=call["name"], arguments=call["arguments"]) for call in read[0].calls]
    return valid_unicode(prompt), valid_unicode(with_calls(read[0].words, calls))


def _start_of_answer(turns: _Turns, last: int) -> int:
    """Where an answer starts. Its thinking, its words and each call may be objects of their own."""
    start = last
    while start and role_of(turns[start - 1]) == "assistant":
        if len(read_turns(turns[start - 1 : last + 1])) != 1:
            break
        start -= 1
    return start


def _role_of_answers(table: Table, column: str) -> tuple[Role | None, str]:
    """What the last assistant turns are, and those words of a note. None means that they are sent."""
    others = [name for name in table.columns if name not in (column, LAST_TURN)]
    outputs = [name for name in others if header_names.is_output(name)]
    expected = [name for name in others if fold(name) in header_names.EXPECTED]
    outputs = [name for name in outputs if name not in expected]
    answers = table.values(LAST_TURN, _SAMPLE_ROWS)
    for name in (*expected, *outputs):
        cells = table.values(name, _SAMPLE_ROWS)
        if _most([a.strip() == b.strip() for a, b in zip(answers, cells, strict=True) if a]):
            return "other", f"repeats “{name}”"
    # Beside a conversation, a "label" is more often its topic or a mark than an answer.
    expected = [name for name in expected if fold(name) != "label"]
    if outputs and expected:
        return None, ""  # The turn is the start of an answer, which the outputs continue.
    has_model = header_names.first_match(others, header_names.CLEAR_MODEL)
    if not outputs and (expected or has_model):
        return "output", "is a recorded answer"
    return "expected", "is the expected answer"


def _most(checks: Sequence[bool]) -> bool:
    return sum(checks) > len(checks) / 2


def _copies_of_turns(table: Table, column: str, sample: Sequence[_Turns]) -> list[str]:
    """The columns that repeat what the user or the system says in the conversation."""
    said = [
        "\n".join(words_of(turn) for turn in turns if role_of(turn) != "assistant")
        for turns in sample
    ]
    copies = []
    for name in table.columns:
        if name != column and fold(name) in header_names.INPUT:
            pairs = zip(table.values(name, _SAMPLE_ROWS), said, strict=True)
            if _most([cell.strip() in text for cell, text in pairs]):
                copies.append(name)
    return copies


def _is_history(table: Table, column: str, sample: Sequence[_Turns]) -> bool:
    """Whether the file has its question in another column, and the conversation led up to it."""
    copies = _copies_of_turns(table, column, sample)
    questions = [
        name for name in table.columns if name != column and fold(name) in header_names.CLEAR_INPUT
    ]
    return bool(questions) and not set(questions) & set(copies)


def _holds_user_turns(table: Table, column: str) -> bool:
    lists = [listed_texts(cell) for cell in table.values(column, _SAMPLE_ROWS) if cell.strip()]
    # Under a vaguer name than "turns", a list of words or numbers is one input.
    is_named_turns = fold(column).endswith("turns")
    return bool(lists) and all(
        turns and (is_named_turns or (" " in turns[0] and not turns[0].isdecimal()))
        for turns in lists
    )


def _with_first_turn(table: Table, column: str) -> Table:
    """Keep the first of each case's user turns, with the reference and the answers to that turn."""
    counts = [len(listed_texts(cell) or ()) for cell in table.values(column, _SAMPLE_ROWS)]
    by_turn = [column]
    for name in table.columns:
        if (
            _is_named_like_an_answer(name)
            and max(counts) > 1
            and _has_item_for_each_turn(table, name, counts)
        ):
            by_turn.append(name)
    indexes = {table.columns.index(name) for name in by_turn}
    rows = [
        [_first_item(cell) if index in indexes else cell for index, cell in enumerate(row)]
        for row in table.rows
    ]
    notes = list(table.notes)
    if max(counts) > 1:
        notes.append(f"Only the first turn in “{column}” is sent. The later turns are left out.")
    if len(by_turn) > 1:
        notes.append(f"Only the first item of {listing(by_turn[1:])} is used, which answers it.")
    return replace(
        table,
        rows=rows,
        notes=notes,
        list_columns=table.list_columns.difference(by_turn),
        known=table.known.replace(input=column),
    )


def _has_item_for_each_turn(table: Table, column: str, counts: Sequence[int]) -> bool:
    lists = map(listed_texts, table.values(column, _SAMPLE_ROWS))
    return _most([len(items) == turns for items, turns in zip(lists, counts, strict=True) if items])


def _first_item(cell: str) -> str:
    items = listed_texts(cell)
    if items is None:
        return cell
    return items[0] if items else NULL
