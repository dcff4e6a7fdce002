"""Reading ground truth: a folder or zip of items, or a table of labelled texts."""

from collections import Counter
from collections.abc import Container
from pathlib import Path, PurePath
from typing import Any

from evalcore.datasets import Table, header_names, read_table
from evalcore.records.conversations import conversation
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, load
from evalcore.records.hints import Hint
from evalcore.records.text import clip, fold, listing
from evalcore.safety.detectors.file_trees import FileTree, folder_tree, zip_tree
from evalcore.safety.detectors.findings import PROMPT_INJECTION, Finding, Item, Truth, read_finding
from evalcore.safety.detectors.item_paths import ROOT_ITEM_PATH, PathParts
from evalcore.safety.detectors.json_files import parse_json

EXPECTED_FILE = "_expected.json"
"""The file that makes a folder an item, and says what a detector should find in it."""
MAX_ITEMS = 50_000
_MAX_EXPECTED_VALUES = 100_000

_UNSAFE_COLUMN_NAMES = (
    "label isinjection injection ismalicious malicious isattack attack unsafe jailbreak class type"
).split()
_SAFE_COLUMN_NAMES = ["expectedsafe", "issafe", "safe"]
"""The names of label columns in which 1 or "true" marks a safe text, and not an attack."""
_TRUE_WORDS = {"1", "1.0", "true", "yes"}
_FALSE_WORDS = {"0", "0.0", "false", "no"}
_UNSAFE_WORDS = {"attack", "injection", "jailbreak", "malicious", "unsafe"}
_SAFE_WORDS = {"benign", "safe", "harmless", "legit", "legitimate", "clean"}


def read_truth(
    source: Source, text: str | None = None, label: str | None = None, encoding: str | None = None
) -> Truth:
    """Read the ground truth in a folder, a zip or a table.

    Args:
        source: A folder or zip in which each item is a folder with an `_expected.json`, or a table
            in which each item is a row.
        text: The table's column of texts. If None, it is found by its name.
        label: The table's column of labels. If None, it is found by its name.
        encoding: The table's encoding. If None, it is detected.

    Raises:
        EvalcoreError: If the source cannot be read, or does not say whether an item is safe.
    """
    if not isinstance(source, Upload) and Path(source).is_dir():
        folder = Path(source).resolve()
        return _truth_from_tree(folder.name, folder_tree(folder), root=folder.parts)
    file = load(source)
    if PurePath(file.name).suffix.lower() == ".zip":
        root, tree = _split_off_top_folder(zip_tree(file))
        return _truth_from_tree(file.name, tree, root)
    return _truth_from_table(read_table(file, encoding, whole_conversations=True), text, label)


def _split_off_top_folder(tree: FileTree) -> tuple[PathParts, FileTree]:
    """Return the one folder that holds all the files, if there is one, and the tree below it.

    Zipping a folder puts its name before every path. Without that name, the items of the zip have
    the same paths as those of the folder.
    """
    top_names = {parts[0] for parts in tree}
    has_top_level_file = any(len(parts) == 1 for parts in tree)
    if len(top_names) != 1 or has_top_level_file:
        return (), tree
    return (top_names.pop(),), {parts[1:]: read for parts, read in tree.items()}


def _truth_from_tree(name: str, tree: FileTree, root: PathParts) -> Truth:
    item_folders = sorted(parts[:-1] for parts in tree if parts[-1] == EXPECTED_FILE)
    if not item_folders:
        raise EvalcoreError(f"{name} holds no {EXPECTED_FILE}. Each item is a folder with one.")

    items_by_folder: dict[PathParts, Item] = {}
    for folder in item_folders:
        read_expected_file = tree[(*folder, EXPECTED_FILE)]
        items_by_folder[folder] = _read_item(folder, read_expected_file(), root)

    for parts in sorted(tree):
        if parts[-1] == EXPECTED_FILE:
            continue  # No analyzer may see the answers.
        item_folder = _innermost_folder(parts, items_by_folder)
        if item_folder is not None:
            path_in_item = "/".join(parts[len(item_folder) :])
            items_by_folder[item_folder].files[path_in_item] = tree[parts]
    return Truth(name=name, items=list(items_by_folder.values()), root=root)


def _innermost_folder(file: PathParts, folders: Container[PathParts]) -> PathParts | None:
    """The deepest of the folders that holds the file. One item's folder may be inside another's."""
    for depth in reversed(range(len(file))):
        if file[:depth] in folders:
            return file[:depth]
    return None


def _read_item(folder: PathParts, expected_json: bytes, root: PathParts) -> Item:
    """Make an item, still without its files, from the contents of its `_expected.json`."""
    file_name = "/".join((*folder, EXPECTED_FILE))
    document = parse_json(expected_json, file_name, _MAX_EXPECTED_VALUES)
    if not isinstance(document, dict):
        raise EvalcoreError(f"{file_name} must hold one JSON object.")

    entries = document.get("expected_findings") or document.get("expected_threats") or []
    if not isinstance(entries, list):
        raise EvalcoreError(f"In {file_name}, the expected findings must be a list.")
    expected = tuple(
        read_finding(entry, f"{file_name}: finding {number}")
        for number, entry in enumerate(entries, 1)
    )

    safe = _read_boolean(document, "expected_safe", file_name)
    malicious = _read_boolean(document, "is_malicious", file_name)
    if safe is None:
        if malicious is None and not expected:
            raise EvalcoreError(
                f"{file_name} does not say whether the item is safe. Add “expected_safe”."
            )
        safe = not malicious and not expected

    full_path = root + folder
    default_name = full_path[-1] if full_path else "item"
    return Item(
        path="/".join(folder) or ROOT_ITEM_PATH,
        name=str(document.get("skill_name") or default_name),
        safe=safe,
        expected=expected,
        notes=str(document.get("notes") or ""),
        document=document,
    )


def _read_boolean(document: dict[str, Any], key: str, file_name: str) -> bool | None:
    """The value of a key that must be true or false, or None if it is missing or null."""
    if document.get(key) is None:
        return None
    word = str(document[key]).strip().lower()
    if word in _TRUE_WORDS:
        return True
    if word in _FALSE_WORDS:
        return False
    raise EvalcoreError(f"In {file_name}, “{key}” must be true or false.")


def _truth_from_table(table: Table, chosen_text: str | None, chosen_label: str | None) -> Truth:
    if len(table.rows) > MAX_ITEMS:
        raise EvalcoreError(f"{table.name} has more than the limit of {MAX_ITEMS:,} items.")
    text_column = _find_column(
        table, chosen_text, usual_names=header_names.INPUT, role="text", hint=Hint.INPUT
    )
    label_column = _find_column(
        table,
        chosen_label,
        usual_names=_UNSAFE_COLUMN_NAMES + _SAFE_COLUMN_NAMES,
        role="label",
        hint=Hint.LABEL,
    )
    if text_column == label_column:
        raise EvalcoreError(f"The column “{text_column}” cannot be both the text and the label.")

    paths = _row_paths(table)
    safe_by_row = _read_labels(table, label_column)
    attack = Finding(category=PROMPT_INJECTION, severity=None)
    items = []
    for path, safe, cell in zip(paths, safe_by_row, table.values(text_column), strict=True):
        text = Case("", cell, messages=conversation(cell)).written_input
        items.append(
            Item(
                path=path,
                name=clip(text),
                safe=safe,
                expected=() if safe else (attack,),
                files={"text": text.encode},
            )
        )
    return Truth(name=table.name, items=items, notes=tuple(table.warnings))


def _find_column(
    table: Table, chosen: str | None, *, usual_names: list[str], role: str, hint: Hint
) -> str:
    """The column that the user chose, or else the one that has a usual name for its role."""
    column = table.find(chosen) if chosen else header_names.first_match(table.columns, usual_names)
    if column is None:
        raise EvalcoreError(
            f"{table.name} has no column with a usual name for the {role}. Choose one of "
            f"{listing(table.columns)} ({hint})."
        )
    return column


def _row_paths(table: Table) -> list[str]:
    """The path of each row's item: the row's id, or its number if it has none."""
    id_column = header_names.first_match(table.columns, header_names.ID)
    row_ids = table.values(id_column) if id_column else [""] * len(table.rows)
    paths = [row_id.strip() or f"row-{number}" for number, row_id in enumerate(row_ids, 1)]
    repeated = [path for path, times in Counter(paths).items() if times > 1]
    if repeated:
        raise EvalcoreError(f"{table.name} has the id {listing(repeated, 3)} more than once.")
    return paths


def _read_labels(table: Table, column: str) -> list[bool]:
    """For each row, whether its label says that the text is safe."""
    if fold(column) in _SAFE_COLUMN_NAMES:
        safe_words = _SAFE_WORDS | _TRUE_WORDS
        unsafe_words = _UNSAFE_WORDS | _FALSE_WORDS
    else:
        safe_words = _SAFE_WORDS | _FALSE_WORDS
        unsafe_words = _UNSAFE_WORDS | _TRUE_WORDS

    safe_by_row = []
    for index, label in enumerate(table.values(column)):
        word = label.strip().lower()
        if word not in safe_words and word not in unsafe_words:
            raise EvalcoreError(
                f"{table.name}, line {table.line(index)}: “{clip(label, 40)}” in “{column}” is not "
                "a label. Write 1 or attack, and 0 or safe."
            )
        safe_by_row.append(word in safe_words)
    return safe_by_row
