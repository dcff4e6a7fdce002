"""The documents that each model retrieved for a case, and those that are relevant to it."""

import re
from collections.abc import Mapping, Sequence
from statistics import median_high
from typing import NamedTuple

from evalcore.datasets.document_ids import id_key, read_ids
from evalcore.records.columns import Columns
from evalcore.records.datasets import Case
from evalcore.records.hints import Hint
from evalcore.records.retrieval import Retrieval
from evalcore.records.text import quoted

_CASES_COMPARED_LOOSELY = 200


class CaseIds(NamedTuple):
    """The ids that one answer's system retrieved, best first, and those that are relevant."""

    retrieved: list[str]
    relevant: list[str]

    @property
    def ranks(self) -> list[int]:
        """The places, counted from 1, at which relevant documents were retrieved."""
        relevant = set(map(id_key, self.relevant))
        return [rank for rank, each in enumerate(self.retrieved, 1) if id_key(each) in relevant]


class IdReader:
    """A reader of the ids in the cases of one dataset."""

    def __init__(self, columns: Columns) -> None:
        self._retrieved = _names(columns.names_of("retrieved ids"))
        self._relevant = _names(columns.names_of("relevant ids"))

    def ids_of(self, case: Case, own_columns: Mapping[str, str]) -> CaseIds | None:
        """The ids for one answer, or None if the file does not say what its system retrieved."""
        for cells in (own_columns, case.metadata):
            for name in self._retrieved:
                if name in cells:
                    return _case_ids(cells[name], self._relevant_cell(case))
        return None

    def has_relevant_ids(self, case: Case) -> bool:
        """Whether the file says which documents are relevant to a case."""
        return bool(read_ids(self._relevant_cell(case)))

    def _relevant_cell(self, case: Case) -> str:
        """A long file may fill it in on only one of a case's rows. It holds for every model."""
        own = [dict(sample.columns) for samples in case.samples.values() for sample in samples]
        for cells in (case.metadata, *own):
            for name in self._relevant:
                if read_ids(cells.get(name, "")):
                    return cells[name]
        return ""


def _names(columns: list[str]) -> list[str]:
    return [*columns, *(column.removeprefix("__metadata:") for column in columns)]


def _case_ids(retrieved_cell: str, relevant_cell: str) -> CaseIds:
    retrieved, relevant = read_ids(retrieved_cell), read_ids(relevant_cell)
    # A title such as "Paris, Texas" is one id, if the other cell lists it as one.
    if id_key(relevant_cell.strip()) in map(id_key, retrieved):
        relevant = [relevant_cell.strip()]
    elif id_key(retrieved_cell.strip()) in map(id_key, relevant):
        retrieved = [retrieved_cell.strip()]
    return CaseIds(retrieved, relevant)


def describe_retrieval(
    cases: Sequence[Case], columns: Columns, models: Sequence[str]
) -> dict[str, Retrieval]:
    """Sum up what each model retrieved. A model without retrieved ids is left out."""
    if not columns.having("retrieved ids") or not columns.having("relevant ids"):
        return {}
    reader = IdReader(columns)
    left_out = sum(not reader.has_relevant_ids(case) for case in cases)
    described = {}
    for model in models:
        found = (
            reader.ids_of(case, dict(sample.columns))
            for case in cases
            for sample in case.recorded(model)
        )
        if measured := [ids for ids in found if ids and ids.relevant]:
            described[model] = _retrieval(measured, left_out)
    return described


def _retrieval(measured: Sequence[CaseIds], left_out: int) -> Retrieval:
    sizes = [len(ids.retrieved) for ids in measured]
    retrieval = Retrieval(
        k=median_high(sizes), least_k=min(sizes), most_k=max(sizes), left_out=left_out
    )
    relevant = {id_key(each) for ids in measured for each in ids.relevant}
    tried = [ids for ids in measured if ids.retrieved]
    if not tried or any(id_key(each) in relevant for ids in tried for each in ids.retrieved):
        return retrieval
    for ids in tried[:_CASES_COMPARED_LOOSELY]:
        if lookalikes := _lookalikes(ids):
            return retrieval.replace(unmatched=lookalikes, is_written_differently=True)
    return retrieval.replace(unmatched=(tried[0].retrieved[0], tried[0].relevant[0]))


def _lookalikes(ids: CaseIds) -> tuple[str, str] | None:
    """A retrieved id and a relevant one of which one holds the other, as "doc_7.pdf" holds "7"."""
    relevant = {each: _spaced(each) for each in ids.relevant}
    for retrieved in ids.retrieved:
        one = _spaced(retrieved)
        for written, other in relevant.items():
            if one in other or other in one:
                return retrieved, written
    return None


def _spaced(written: str) -> str:
    """An id's words and numbers, each with a space on both sides."""
    pieces = re.findall(r"\d+|[^\W\d_]+", written)
    return f" {' '.join(map(id_key, pieces))} "


def unmatched_warning(model: str, retrieval: Retrieval) -> str:
    """Say that none of a model's ids matches a relevant one. It is empty if some do."""
    if retrieval.unmatched is None:
        return ""
    retrieved, relevant = map(quoted, retrieval.unmatched)
    finding = f"No id that {quoted(model)} retrieved matches a relevant id"
    if retrieval.is_written_differently:
        return (
            f"{finding}, because they seem to be written differently, as {retrieved} and "
            f"{relevant} are. It has no hit rate, recall or MRR until the file writes them alike."
        )
    return (
        f"{finding} of any case, so its hit rate, recall and MRR are 0. Check that ids such as "
        f"{retrieved} and {relevant} are not just written differently."
    )


def retrieval_warnings(columns: Columns, by_model: Mapping[str, Retrieval]) -> list[str]:
    """What looks wrong with a dataset's ids, a sentence each."""
    if columns.having("retrieved ids") and columns.having("relevant ids") and not by_model:
        return [
            "No recorded answer has both retrieved and relevant ids, so there is no hit rate, "
            f"recall or MRR. Check which column holds the relevant ids ({Hint.RELEVANT})."
        ]
    return [warning for each in by_model.items() if (warning := unmatched_warning(*each))]
