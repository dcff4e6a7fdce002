"""Finding the ids of the documents that were retrieved, and of those that are relevant."""

import re

from evalcore.datasets.document_ids import id_key, read_ids
from evalcore.datasets.header_names import METADATA_PREFIX
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.numbered import owners_or_shared
from evalcore.datasets.roles.owners import Ownership, owners
from evalcore.datasets.roles.worksheet import Worksheet, each_as
from evalcore.datasets.table import Table
from evalcore.records.columns import ID_ROLES, Columns

_SEVERAL_IDS = frozenset("ids idxs indices uuids docids pids".split())
_IDS = _SEVERAL_IDS | frozenset("id idx uuid docid pid".split())
_DOCUMENTS = frozenset(
    """doc docs docid docids document documents chunk chunks passage passages source sources node
    nodes article articles file files page pages url urls pid pids""".split()
)
_CONTEXTS = frozenset("context contexts ctx ctxs".split())
_RETRIEVED = frozenset("retrieved retrieval retriever ranked reranked ranking hits topk".split())
_RETURNED = vocabulary.PREDICTED | frozenset(
    "returned top found result results search actual".split()
)
_RELEVANT = frozenset("relevant qrels qrel".split())
_EXPECTED = frozenset(
    """gold golden expected reference ref gt truth groundtruth true correct target positive ideal
    supporting oracle""".split()
)
_NEITHER = frozenset(
    """negative negatives irrelevant non not cited citation citations token tokens score scores
    count num number n time latency ms text texts content rank is""".split()
)
_SAID_OF_ANY_RETRIEVER = _IDS | _DOCUMENTS | _CONTEXTS | {"retrieved", "retrieval", "top", "k"}
_OF_RETRIEVAL = (
    _RELEVANT
    | _CONTEXTS
    | frozenset(
        """retrieved retrieval retriever reranked topk bm25 doc docs docid docids document documents
        chunk chunks passage passages""".split()
    )
)
"""The words that speak of retrieval. Other ids, files and URLs may be what a model is to extract."""
_LOOKS_LIKE_ID = re.compile(r"[!-~]{1,300}|(?=.*[\d_/.])\S{1,24}|[a-z]+ \d+")
_NUMBER_IN_SERIES = re.compile(r"[\s_]\d+(?![^\s_])|(?<=id)\d+$", re.IGNORECASE)
_MAX_TITLE_CHARS = 80
_SHARED_NAME = "retrieved_ids"


def find_ids(sheet: Worksheet) -> None:
    """Take the columns of ids before any other step can take them for something else."""
    candidates = _candidates(sheet)
    chosen = _retrieved_columns(sheet)
    named = [column for column in candidates if _is_named_retrieved(column)]
    relevant = [sheet[name] for name in sheet.columns.having("relevant ids")]
    guessed = _likely_relevant(sheet, [*named, *chosen])
    relevant += guessed
    found = []
    if sheet.is_open("retrieved ids"):
        found = [each for each in named if each not in relevant and _holds_ids(each, relevant)]
        if relevant and not found and not chosen:
            others = [column for column in candidates if column not in relevant]
            found = [column for column in others if _may_be_retrieved(column, relevant[0])]
    if not sheet.columns.having(*ID_ROLES):
        if not relevant:
            found = [column for column in found if _is_retrieved_even_alone(column)]
        elif not any(map(_speaks_of_retrieval, [*found, *relevant])):
            return
    if found or chosen:
        for column in guessed:
            is_of_first = _series_of(column) == _series_of(guessed[0])
            sheet.give(column, "relevant ids" if is_of_first else "other")
    for column in found:
        sheet.give(column, "retrieved ids")


def relevant_columns(table: Table, chosen: Columns) -> list[str]:
    """The columns of a file that hold the relevant ids, given that another has retrieved ones."""
    likely = _likely_relevant(Worksheet(table, chosen), [])
    return [column.name for column in likely if _series_of(column) == _series_of(likely[0])]


def _candidates(sheet: Worksheet) -> list[Column]:
    return [each for each in (*sheet.free, *_in_metadata(sheet)) if not each.says(_NEITHER)]


def _likely_relevant(sheet: Worksheet, retrieved: list[Column]) -> list[Column]:
    """The columns that may hold the relevant ids, the likeliest first, unless those are settled."""
    if sheet.columns.having("relevant ids") or not sheet.is_open("relevant ids"):
        return []
    likely = [column for column in _candidates(sheet) if _holds_relevant(column, retrieved)]
    return sorted(likely, key=lambda column: -_most_overlap(column, retrieved))


def _speaks_of_retrieval(column: Column) -> bool:
    # One "predicted_doc_id" or "expected_document" is as likely to be a label.
    if column.says(_OF_RETRIEVAL - _DOCUMENTS) or "topk" in column.folded:
        return True
    return column.says(_OF_RETRIEVAL) and (_holds_lists(column) or column.says(_SEVERAL_IDS))


def _is_retrieved_even_alone(column: Column) -> bool:
    """With no relevant ids beside it, a bare "retrieved" may be the day on which a page was read."""
    return _speaks_of_retrieval(column) and (column.says(_IDS | _DOCUMENTS) or _holds_lists(column))


def _in_metadata(sheet: Worksheet) -> list[Column]:
    """The keys of a record's "metadata" that plainly hold ids. No other role is guessed for those."""
    names = set(sheet.table.columns) - set(sheet.chosen.named_columns)
    columns = [sheet[name] for name in sheet.table.columns if name in names]
    return [each for each in columns if each.name.startswith(METADATA_PREFIX) and each.says(_IDS)]


def _series_of(column: Column) -> str:
    """What "doc_id_1" and "doc_id_2" share, if each holds one id of a list. Otherwise the header."""
    if any(len(read_ids(cell)) > 1 for cell in column.filled):
        return column.name
    return _NUMBER_IN_SERIES.sub("", column.name)


def _holds_lists(column: Column) -> bool:
    return sum(len(read_ids(cell)) > 1 for cell in column.filled) > len(column.filled) / 2


def _is_named_retrieved(column: Column) -> bool:
    if column.says(_RELEVANT | _EXPECTED):
        return False
    if column.says(_RETRIEVED):
        is_plain = column.folded in ("retrieved", "topk", "ranking")
        # As in "bm25_retrieved". A "retrieved_at" has a date in it, and no list.
        is_a_systems = not column.says(vocabulary.ABOUT | _CONTEXTS) and _holds_lists(column)
        return (
            is_plain
            or column.says(_IDS | _DOCUMENTS)
            or (column.says({"retrieved"}) and is_a_systems)
        )
    return column.says(_RETURNED) and (
        column.says(_DOCUMENTS) or (column.says({"top"}) and column.says(_IDS))
    )


def _holds_relevant(column: Column, retrieved: list[Column]) -> bool:
    if not column.says(_RELEVANT | _EXPECTED) or column.says(vocabulary.ANSWER):
        return False
    is_about_documents = column.says(_DOCUMENTS | _CONTEXTS | _RELEVANT)
    if column.says(_IDS):
        # Alone, "expected_id" or "target_id" is as likely to be a label.
        is_named = is_about_documents or column.says(_SEVERAL_IDS) or bool(retrieved)
    elif column.says(_DOCUMENTS):
        is_named = column.says(_RELEVANT) or column.says({"doc", "docs"}) or bool(retrieved)
    else:
        is_named = column.folded in _RELEVANT and not column.is_flag and bool(retrieved)
    return is_named and _holds_ids(column, retrieved)


def _holds_ids(column: Column, counterparts: list[Column]) -> bool:
    """Whether a column lists ids, or short titles that its counterpart has too, and no passages."""
    if column.says(_IDS):
        return True
    items = [item for cell in column.filled for item in read_ids(cell)]
    if not items or column.values <= {"true", "false", "yes", "no"}:
        return False
    if sum(bool(_LOOKS_LIKE_ID.fullmatch(item)) for item in items) > 0.9 * len(items):
        return True
    are_titles = all(len(item) <= _MAX_TITLE_CHARS and item[-1] not in ".?!" for item in items)
    return are_titles and _most_overlap(column, counterparts) > 0


def _may_be_retrieved(column: Column, relevant: Column) -> bool:
    """Beside relevant ids, whether a column such as "doc_ids" or "bm25" holds the retrieved ones."""
    if column.says(vocabulary.INPUT | _RELEVANT | _EXPECTED) or not _holds_ids(column, [relevant]):
        return False
    if column.says(_SEVERAL_IDS) and column.says(_DOCUMENTS | _CONTEXTS | _RETURNED):
        return True
    if column.says(vocabulary.OUTPUT | vocabulary.CONTEXT) and not column.says(_DOCUMENTS):
        return False
    is_list = column.says(_SEVERAL_IDS) or _holds_lists(column)
    return is_list and _most_overlap(column, [relevant]) > 0


def _most_overlap(column: Column, others: list[Column]) -> int:
    """In how many sampled rows a column shares an id with the one of `others` that it fits best."""

    def keys(cell: str) -> set[str]:
        return set(map(id_key, read_ids(cell)))

    overlaps = [
        sum(bool(keys(a) & keys(b)) for a, b in zip(column.cells, other.cells, strict=True))
        for other in others
    ]
    return max(overlaps, default=0)


def _retrieved_columns(sheet: Worksheet) -> list[Column]:
    return [sheet[name] for name in sheet.columns.having("retrieved ids")]


def find_owners(sheet: Worksheet, *, stands_alone: bool) -> None:
    """Once the outputs are known, say whose each column of retrieved ids is."""
    roles = sheet.columns.roles
    columns = [each for each in _retrieved_columns(sheet) if not roles[each.name].name]
    outputs = sheet.outputs
    owned = _owners(sheet, columns)
    lists = len(set(map(_series_of, columns)))
    by_owner: dict[str, list[Column]] = {}
    for column in columns:
        if roles[column.name].of:
            owner = roles[column.name].of
        elif outputs:
            shared = outputs[0].name if len(outputs) == 1 else ""
            owner = owned[column].of if column in owned else shared
        else:
            owner = _retriever(sheet, column, lists, stands_alone=stands_alone)
        by_owner.setdefault(owner, []).append(column)
    for owner, rivals in by_owner.items():
        is_one_list = len(set(map(_series_of, rivals))) == 1
        kept = rivals if is_one_list else [_one_of(sheet, rivals)]
        for rank, column in enumerate(kept, 1):
            name = column.name.removeprefix(METADATA_PREFIX)
            if len(by_owner) > 1:
                name = _SHARED_NAME if len(kept) == 1 else f"retrieved_id_{rank}"
            sheet.give(column, "retrieved ids", owner, name)


def _owners(sheet: Worksheet, columns: list[Column]) -> dict[Column, Ownership]:
    """A column that lists several ids is a whole list, so a number in its header is a model's."""
    if len(sheet.outputs) > 1 and any(map(_holds_lists, columns)):
        return owners(columns, sheet.outputs)
    return owners_or_shared(sheet, columns, "retrieved ids")


def _retriever(sheet: Worksheet, column: Column, lists: int, *, stands_alone: bool) -> str:
    """In a file without answers, the name of the system whose ids a column holds."""
    if stands_alone and not sheet.columns.having("relevant ids"):
        return ""
    if lists == 1 or sheet.columns.model:
        has_other_models = any(given.of for given in sheet.columns.roles.values())
        return "" if has_other_models else sheet.table.stem
    words = re.split(r"[\s_]+", _series_of(column))
    own = [
        word
        for word in words
        if not _SAID_OF_ANY_RETRIEVER.issuperset(vocabulary.split_words(word))
    ]
    return ("_" if "_" in column.name else " ").join(own).strip("().") or sheet.table.stem


def _one_of(sheet: Worksheet, rivals: list[Column]) -> Column:
    """Of several columns for one model, keep the one that fits the relevant ids, or else ask."""
    relevant = [sheet[name] for name in sheet.columns.having("relevant ids")]
    fitting = [column for column in rivals if _most_overlap(column, relevant)] or rivals
    if len(fitting) > 1 and relevant:
        readings = []
        for column in fitting:
            others = each_as("other", (each for each in rivals if each is not column))
            readings.append(sheet.reading(f"“{column.name}”", (column, "retrieved ids"), *others))
        sheet.ask("Which column holds the ids of the documents that were retrieved?", readings)
    for column in rivals:
        if column is not fitting[0]:
            sheet.give(column, "other")
    return fitting[0]
