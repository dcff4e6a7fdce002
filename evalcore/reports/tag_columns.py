"""Tags and notes as the cells of a table."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from evalcore.datasets import header_names
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.tags import Annotation, AnnotationKind
from evalcore.reports.tag_documents import by_dataset
from evalcore.store import Store

HEADER = [header_names.CASE_TAGS, header_names.TAGS, header_names.CASE_NOTES, header_names.NOTES]
"""An export must use these very names. They are how a reader of files knows to leave them out."""
_SEPARATORS: dict[AnnotationKind, str] = {"tag": "; ", "note": "\n\n"}


def by_position(annotations: Iterable[Annotation]) -> dict[int, list[Annotation]]:
    """Group tags and notes by the position of their case."""
    grouped: dict[int, list[Annotation]] = defaultdict(list)
    for annotation in annotations:
        grouped[annotation.position].append(annotation)
    return dict(grouped)


def cell(
    annotations: Iterable[Annotation], kind: AnnotationKind, names: Mapping[str, str] | None = None
) -> str:
    """Write one case's tags, or its notes, as one text.

    With `names`, which has the name of each run by its id, one on an answer says whose it is.
    """
    texts = []
    for annotation in annotations:
        if annotation.kind != kind:
            continue
        if names and annotation.run_id:
            texts.append(f"{names[annotation.run_id]}: {annotation.text}")
        else:
            texts.append(annotation.text)
    return _SEPARATORS[kind].join(dict.fromkeys(texts))


def cells(annotations: Sequence[Annotation], names: Mapping[str, str] | None = None) -> list[str]:
    """Write one case's tags and notes as a cell for each column of `HEADER`."""
    on_case = [each for each in annotations if each.run_id is None]
    on_answers = [each for each in annotations if each.run_id is not None]
    return [
        cell(on_case, "tag"),
        cell(on_answers, "tag", names),
        cell(on_case, "note"),
        cell(on_answers, "note", names),
    ]


class TagColumns:
    """The tags and notes for a table with a row for each result. Without any, it has no columns."""

    def __init__(self, store: Store, runs: Sequence[Run]) -> None:
        self._by_dataset = {
            group[0].dataset.id: by_position(store.tags.find(group)) for group in by_dataset(runs)
        }
        self.header = HEADER if any(self._by_dataset.values()) else []

    def cells(self, run: Run, result: Result) -> list[str]:
        """Return a cell for each column: what is on the result's case, and on its own answer."""
        if not self.header:
            return []
        on_case = self._by_dataset[run.dataset.id].get(result.position, [])
        places = [(None, None), (run.id, result.repeat)]
        return cells([each for each in on_case if (each.run_id, each.repeat) in places])
