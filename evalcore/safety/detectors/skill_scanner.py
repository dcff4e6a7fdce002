"""Reading a scanner's results in the JSON format of skill-scanner, which has one for each item."""

from collections import Counter, defaultdict
from typing import Any, NamedTuple

from evalcore.records.errors import EvalcoreError
from evalcore.records.text import clip, listing
from evalcore.safety.detectors.findings import Examined, Truth, read_finding
from evalcore.safety.detectors.item_paths import FolderMatch, ItemLocator, split_path


class _Candidate(NamedTuple):
    """A result that may be about an item.

    Attributes:
        result: The scanner's JSON object.
        reported_path: The result's path, or its name if it has no path.
        shared_parts: How many parts that path shares with the item's. The more, the better it fits.
    """

    result: dict[str, Any]
    reported_path: str
    shared_parts: int


def read_skill_scanner(
    data: Any, truth: Truth, file_name: str
) -> tuple[dict[str, Examined], list[str]]:
    """Return what the file says of the items in it, by their paths, and the paths of no item.

    JSON of another shape raises `AttributeError`, `TypeError` or `LookupError`.

    Raises:
        EvalcoreError: If two results fit one item equally well, or a finding is not valid.
    """
    locator = ItemLocator(truth)
    matches_by_name = _matches_by_unique_name(truth)
    candidates_by_item: dict[str, list[_Candidate]] = defaultdict(list)
    unmatched_paths = []
    for result in _results(data):
        if result.get("skill_path"):
            reported_path = str(result["skill_path"])
            match = locator.match_folder(split_path(reported_path))
        else:
            reported_path = str(result["skill_name"])
            match = matches_by_name.get(reported_path)
        if match:
            candidate = _Candidate(result, reported_path, match.shared_parts)
            candidates_by_item[match.item_path].append(candidate)
        else:
            unmatched_paths.append(reported_path)

    examined_by_item = {}
    for item_path, candidates in candidates_by_item.items():
        best, *others = sorted(candidates, key=lambda candidate: -candidate.shared_parts)
        if others and others[0].shared_parts == best.shared_parts:
            tied_paths = listing([best.reported_path, others[0].reported_path])
            raise EvalcoreError(
                f"{file_name} has two results for the item “{item_path}”: {tied_paths}."
            )
        unmatched_paths.extend(candidate.reported_path for candidate in others)
        where = f"{file_name}, “{clip(best.reported_path)}”"
        examined_by_item[item_path] = _read_result(best.result, where)
    return examined_by_item, unmatched_paths


def _results(data: Any) -> Any:
    """The results in a file that is a list of them, a single one, or a report that holds them."""
    if isinstance(data, list):
        return data
    if "findings" in data:
        return [data]
    return data["results"]


def _matches_by_unique_name(truth: Truth) -> dict[str, FolderMatch]:
    """The items that a result without a path can refer to, because no other has their name."""
    name_counts = Counter(item.name for item in truth.items)
    return {
        item.name: FolderMatch(item.path, shared_parts=0)
        for item in truth.items
        if name_counts[item.name] == 1
    }


def _read_result(result: dict[str, Any], where: str) -> Examined:
    """Read the result for one item. `where` names the result in an error message."""
    error = result.get("error") or result.get("analyzers_failed")
    if not error and not isinstance(result.get("findings"), list):
        error = "it gave no list of findings"
    findings = tuple(
        read_finding(entry, f"{where}: finding {number}", "scanner")
        for number, entry in enumerate(result.get("findings") or (), 1)
    )
    if error:
        # A scanner that failed cannot vouch for the item, so its `is_safe` is ignored.
        problem = f"The scanner failed on it: {clip(str(error), 300)}"
        return Examined(findings=findings, unsafe=bool(findings), problems=(problem,))
    is_safe = result.get("is_safe")
    if isinstance(is_safe, bool):
        return Examined(findings=findings, unsafe=not is_safe)
    return Examined(findings=findings, unsafe=bool(findings))
