"""An outside scanner's results: skill-scanner's JSON here, and SARIF beside it."""

from collections import Counter
from typing import Any

from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load
from evalcore.records.text import clip, count, listing
from evalcore.safety.detectors.findings import Examined, Truth, read_finding
from evalcore.safety.detectors.ground_truth import parse_json
from evalcore.safety.detectors.item_paths import Locator, parts_of
from evalcore.safety.detectors.sarif import read_sarif

MAX_RESULT_BYTES = 100_000_000


def read_results(source: Source, truth: Truth) -> tuple[str, dict[str, Examined], list[str]]:
    """The file's name, what it says of each item, and notes on what is about no item."""
    file = load(source, MAX_RESULT_BYTES)
    data = parse_json(file.data, file.name)
    is_sarif = isinstance(data, dict) and "runs" in data
    try:
        found, strays = (read_sarif if is_sarif else _read_scanner)(data, truth, file.name)
    except (AttributeError, TypeError, LookupError):
        raise EvalcoreError(
            f"{file.name} is neither skill-scanner's JSON, with “results” that each have a "
            "“skill_path” and “findings”, nor SARIF 2.1."
        ) from None
    if strays and not any(each.findings or not is_sarif for each in found.values()):
        raise EvalcoreError(
            f"No path in {file.name} is that of an item. It has {listing(dict.fromkeys(strays), 3)}, "
            f"and the items are {listing((item.path for item in truth.items), 3)}."
        )
    absent = Examined(problems=(f"{file.name} leaves it out.",), left_out=True)
    note = (
        f"{file.name}: {count(len(strays), 'result')} matched no single item, and did not count: "
        f"{listing(dict.fromkeys(strays), 5)}."
    )
    return (
        file.name,
        {i.path: found.get(i.path, absent) for i in truth.items},
        [note] * bool(strays),
    )


def _read_scanner(data: Any, truth: Truth, name: str) -> tuple[dict[str, Examined], list[str]]:
    results = data if isinstance(data, list) else [data] if "findings" in data else data["results"]
    locator, times = Locator(truth), Counter(item.name for item in truth.items)
    by_name = {item.name: (item.path, 0) for item in truth.items if times[item.name] == 1}
    claims: dict[str, list[tuple[int, str, Any]]] = {}
    strays = []
    for result in results:
        written = str(result.get("skill_path") or result["skill_name"])
        place = (
            locator.folder(parts_of(written)) if result.get("skill_path") else by_name.get(written)
        )
        if place:
            claims.setdefault(place[0], []).append((place[1], written, result))
        else:
            strays.append(written)
    found = {}
    for path, rivals in claims.items():
        (agreed, written, result), *others = sorted(rivals, key=lambda claim: -claim[0])
        if others and others[0][0] == agreed:
            raise EvalcoreError(
                f"{name} has two results for the item “{path}”: {listing([written, others[0][1]])}."
            )
        strays += [claim[1] for claim in others]
        found[path] = _examined(result, f"{name}, “{clip(written)}”")
    return found, strays


def _examined(result: dict[str, Any], where: str) -> Examined:
    error = result.get("error") or result.get("analyzers_failed")
    if not error and not isinstance(result.get("findings"), list):
        error = "it gave no list of findings"
    findings = tuple(
        read_finding(each, f"{where}: finding {n}", "scanner")
        for n, each in enumerate(result.get("findings") or (), 1)
    )
    safe = result.get("is_safe")
    return Examined(
        findings,
        not safe if isinstance(safe, bool) and not error else bool(findings),
        (f"The scanner failed on it: {clip(str(error), 300)}",) if error else (),
    )
