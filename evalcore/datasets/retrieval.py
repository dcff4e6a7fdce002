"""The documents that each model retrieved for a case, and those that are relevant to it."""

import re
from collections.abc import Mapping, Sequence
from statistics import median_high
from typing import NamedTuple

from evalcore.datasets.document_ids import id_key, read_ids
from evalcore.datasets.header_names import METADATA_PREFIX
from evalcore.records.columns import Columns, Role
from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoints import RETRIEVED_COLUMN
from evalcore.records.hints import Hint
from evalcore.records.models import Model
from evalcore.records.retrieval import Retrieval
from evalcore.records.text import fold, quoted

_CASES_COMPARED_LOOSELY = 200
_DOCUMENT = "(doc|document|chunk|passage|context|source)"
_PLAINLY_RELEVANT = re.compile(
    rf"qrels|relevant(docs|documents|{_DOCUMENT}?ids?)"
    rf"|(gold|golden|expected|reference|groundtruth){_DOCUMENT}ids?"
)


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
    """A reader of the ids in the cases of one dataset. Several columns of one role are one list."""

    def __init__(self, columns: Columns) -> None:
        self._retrieved = id_columns(columns, "retrieved ids")
        self._relevant = id_columns(columns, "relevant ids")

    @classmethod
    def for_model(cls, dataset: Dataset, model: Model) -> "IdReader":
        """The reader for one model's answers. For an endpoint, only the ids that it returned count."""
        reader = cls(dataset.columns)
        if model.returns_ids:
            reader._retrieved = [RETRIEVED_COLUMN]
            reader._relevant = relevant_id_columns(dataset)
        return reader

    def ids_of(self, case: Case, own_columns: Mapping[str, str]) -> CaseIds | None:
        """The ids for one answer, or None if the file does not say what its system retrieved."""
        for cells in (own_columns, case.metadata):
            if retrieved := [cells[name] for name in self._retrieved if name in cells]:
                relevant = self._relevant_cells(case)
                return CaseIds(
                    _ids_in(retrieved, beside=relevant), _ids_in(relevant, beside=retrieved)
                )
        return None

    def has_relevant_ids(self, case: Case) -> bool:
        """Whether the file says which documents are relevant to a case."""
        return bool(self._relevant_cells(case))

    def _relevant_cells(self, case: Case) -> list[str]:
        """A long file may fill them in on only one of a case's rows. They hold for every model."""
        own = [dict(sample.columns) for samples in case.samples.values() for sample in samples]
        for cells in (case.metadata, *own):
            if filled := [cells[name] for name in self._relevant if read_ids(cells.get(name, ""))]:
                return filled
        return []


def id_columns(columns: Columns, *roles: Role) -> list[str]:
    """The names under which cases and answers may keep the columns of ids that have these roles."""
    names = columns.names_of(*roles)
    return list(dict.fromkeys([*names, *(name.removeprefix(METADATA_PREFIX) for name in names)]))


def relevant_id_columns(dataset: Dataset) -> list[str]:
    """The columns of relevant ids. In a file without retrieved ids, only a name can tell them."""
    named = [name for name in dataset.metadata if _PLAINLY_RELEVANT.fullmatch(fold(name))]
    return id_columns(dataset.columns, "relevant ids") or named[:1]


def has_live_ids(dataset: Dataset, model: Model) -> bool:
    """Whether a model is an endpoint whose ids can be held against a dataset's relevant ones."""
    return model.returns_ids and bool(relevant_id_columns(dataset))


def has_own_ids(dataset: Dataset) -> bool:
    """Whether each model retrieved its own documents, so that retrieval can tell them apart."""
    return not set(id_columns(dataset.columns, "retrieved ids")).isdisjoint(dataset.answer_columns)


def _ids_in(cells: Sequence[str], beside: Sequence[str]) -> list[str]:
    """The ids in some cells. A title such as "Paris, Texas" is one id if the other list has it."""
    others = {id_key(each) for cell in beside for each in read_ids(cell)}
    ids: dict[str, str] = {}
    for cell in map(str.strip, cells):
        for each in (cell,) if id_key(cell) in others else read_ids(cell):
            ids.setdefault(id_key(each), each)
    return list(ids.values())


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
        by_input: dict[str, list[CaseIds]] = {}
        for case in cases:
            for sample in case.recorded(model):
                ids = reader.ids_of(case, dict(sample.columns))
                if ids and ids.relevant:
                    by_input.setdefault(case.input, []).append(ids)
        if by_input and not _has_a_row_for_each_document(list(by_input.values())):
            measured = [ids for of_input in by_input.values() for ids in of_input]
            described[model] = _retrieval(measured, left_out)
    return described


def _has_a_row_for_each_document(by_input: Sequence[Sequence[CaseIds]]) -> bool:
    """Whether most questions have several rows with one id each. As cases, those would mislead."""
    if any(len(ids.retrieved) > 1 for rows in by_input for ids in rows):
        return False
    spread = sum(len({tuple(ids.retrieved) for ids in rows}) > 1 for rows in by_input)
    return spread > len(by_input) / 2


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
        if lookalikes := find_lookalikes(ids):
            return retrieval.replace(unmatched=lookalikes, is_written_differently=True)
    return retrieval.replace(unmatched=(tried[0].retrieved[0], tried[0].relevant[0]))


def find_lookalikes(ids: CaseIds) -> tuple[str, str] | None:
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
            "There is no hit rate, recall or MRR. They need one row for each question and system, "
            f"which lists the retrieved ids, best first, and the relevant ids ({Hint.RELEVANT})."
        ]
    return [warning for each in by_model.items() if (warning := unmatched_warning(*each))]
