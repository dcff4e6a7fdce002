"""Finding the column that took the place of one which has left a suite, by the questions they ask."""

from collections.abc import Mapping

from evalcore.records.runs import Run
from evalcore.store import Store


def predecessors(store: Store, new: Mapping[str, Run], left: Mapping[str, Run]) -> dict[str, str]:
    """Find, for each new column, the one that has left with most of the same questions.

    `new` and `left` have a run of each column, by the column's name. Among several that would do,
    one that was scored alike comes first, and then the one with the most questions in common.
    """
    if not new or not left:
        return {}
    shared = store.queries.shared_inputs(
        [run.dataset.id for run in (*new.values(), *left.values())]
    )
    candidates = []
    for name, run in new.items():
        for old_name, old_run in left.items():
            now, then = run.dataset.id, old_run.dataset.id
            common = shared.get((now, then), 0)
            if 2 * common > min(shared.get((now, now), 0), shared.get((then, then), 0)):
                is_alike = run.spec.scoring.fingerprint == old_run.spec.scoring.fingerprint
                candidates.append((not is_alike, -common, name, old_name))
    found: dict[str, str] = {}
    for *_, name, old_name in sorted(candidates):
        if name not in found and old_name not in found.values():
            found[name] = old_name
    return found
