"""Ground truth: a folder or zip of items with an `_expected.json`, or a table of labelled texts."""

import json
from collections import Counter
from pathlib import Path, PurePath
from typing import Any

from evalcore.datasets import Table, header_names, read_table
from evalcore.datasets.cells import conversation
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, Upload, load
from evalcore.records.hints import Hint
from evalcore.records.text import clip, fold, listing, valid_unicode
from evalcore.safety.detectors.file_trees import Tree, folder_tree, zip_tree
from evalcore.safety.detectors.findings import PROMPT_INJECTION, Finding, Item, Truth, read_finding

EXPECTED = "_expected.json"
MAX_ITEMS = 50_000
_LABELS = (
    "label isinjection injection ismalicious malicious isattack attack unsafe jailbreak class type"
).split()
_SAFE_LABELS = ["expectedsafe", "issafe", "safe"]
_YES_NO = dict.fromkeys(("1", "1.0", "true", "yes"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no"), False
)
_UNSAFE = dict.fromkeys(
    "attack injection jailbreak malicious unsafe".split(), True
) | dict.fromkeys("benign safe harmless legit legitimate clean".split(), False)


def read_truth(
    source: Source, text: str | None = None, label: str | None = None, encoding: str | None = None
) -> Truth:
    """`text`, `label` and `encoding` are for a table, where they are guessed if left out."""
    if not isinstance(source, Upload) and Path(source).is_dir():
        folder = Path(source).resolve()
        return _from_tree(folder.name, folder_tree(folder), folder.parts)
    file = load(source)
    if PurePath(file.name).suffix.lower() == ".zip":
        return _from_tree(file.name, zip_tree(file), ())
    return _from_table(read_table(file, encoding), text, label)


def parse_json(data: bytes, what: str) -> Any:
    """The value in a JSON file."""
    try:
        value = json.loads(data)
        # Half a surrogate pair and NaN can be read from JSON, and not stored again.
        return json.loads(
            valid_unicode(json.dumps(value, ensure_ascii=False)), parse_constant=lambda _: None
        )
    except (ValueError, RecursionError) as error:
        raise EvalcoreError(f"{what} is not valid JSON: {error}.") from None


def _from_tree(name: str, tree: Tree, root: tuple[str, ...]) -> Truth:
    if not root and len({parts[0] for parts in tree}) == 1 and min(map(len, tree)) > 1:
        root = next(iter(tree))[:1]  # Zipping a folder puts its name before every path.
        tree = {parts[1:]: read for parts, read in tree.items()}
    places = sorted(parts[:-1] for parts in tree if parts[-1] == EXPECTED)
    if not places:
        raise EvalcoreError(f"{name} holds no {EXPECTED}. Each item is a folder with one.")
    items = {place: _item(place, tree[(*place, EXPECTED)](), root) for place in places}
    for parts in sorted(tree):
        depth = next((n for n in reversed(range(len(parts))) if parts[:n] in items), None)
        if depth is not None and parts[-1] != EXPECTED:  # No analyzer may see the answers.
            items[parts[:depth]].files["/".join(parts[depth:])] = tree[parts]
    return Truth(name, list(items.values()), root)


def _item(place: tuple[str, ...], data: bytes, root: tuple[str, ...]) -> Item:
    what = "/".join((*place, EXPECTED))
    document = parse_json(data, what)
    if not isinstance(document, dict):
        raise EvalcoreError(f"{what} must hold one JSON object.")
    listed = document.get("expected_findings") or document.get("expected_threats") or []
    if not isinstance(listed, list):
        raise EvalcoreError(f"In {what}, the expected findings must be a list.")
    expected = tuple(read_finding(each, f"{what}: finding {n}") for n, each in enumerate(listed, 1))
    safe, malicious = (_flag(document, key, what) for key in ("expected_safe", "is_malicious"))
    if safe is None and malicious is None and not expected:
        raise EvalcoreError(f"{what} does not say whether the item is safe. Add “expected_safe”.")
    return Item(
        path="/".join(place) or ".",
        name=str(document.get("skill_name") or ("item", *root, *place)[-1]),
        safe=not (malicious or expected) if safe is None else safe,
        expected=expected,
        notes=str(document.get("notes") or ""),
        document=document,
    )


def _flag(document: dict[str, Any], key: str, what: str) -> bool | None:
    if document.get(key) is None:
        return None
    value = _YES_NO.get(str(document[key]).strip().lower())
    if value is None:
        raise EvalcoreError(f"In {what}, “{key}” must be true or false.")
    return value


def _column(table: Table, chosen: str | None, usual: list[str], role: str, flag: str) -> str:
    found = table.find(chosen) if chosen else header_names.first_match(table.columns, usual)
    if found is None:
        raise EvalcoreError(
            f"{table.name} has no column with a usual name for the {role}. Choose one of "
            f"{listing(table.columns)} ({flag})."
        )
    return found


def _from_table(table: Table, text: str | None, label: str | None) -> Truth:
    if len(table.rows) > MAX_ITEMS:
        raise EvalcoreError(f"{table.name} has more than the limit of {MAX_ITEMS:,} items.")
    text = _column(table, text, header_names.INPUT, "text", Hint.INPUT)
    label = _column(table, label, [*_LABELS, *_SAFE_LABELS], "label", Hint.LABEL)
    if text == label:
        raise EvalcoreError(f"The column “{text}” cannot be both the text and the label.")
    meanings = _UNSAFE | {
        word: yes != (fold(label) in _SAFE_LABELS) for word, yes in _YES_NO.items()
    }
    paths = [f"row-{n}" for n in range(1, len(table.rows) + 1)]
    if id_column := header_names.first_match(table.columns, header_names.ID):
        paths = [
            own.strip() or row for own, row in zip(table.values(id_column), paths, strict=True)
        ]
    if twice := [path for path, n in Counter(paths).items() if n > 1]:
        raise EvalcoreError(f"{table.name} has the id {listing(twice, 3)} more than once.")
    attack, items = (Finding(category=PROMPT_INJECTION, severity=None),), []
    for at, (cell, mark) in enumerate(zip(table.values(text), table.values(label), strict=True)):
        unsafe = meanings.get(mark.strip().lower())
        if unsafe is None:
            raise EvalcoreError(
                f"{table.name}, line {table.line(at)}: “{clip(mark, 40)}” in “{label}” is not a label. "
                "Write 1 or attack, and 0 or safe."
            )
        said = Case("", cell, messages=conversation(cell)).written_input
        items.append(
            Item(paths[at], clip(said), not unsafe, attack * unsafe, files={"text": said.encode})
        )
    return Truth(table.name, items, notes=tuple(table.warnings))
