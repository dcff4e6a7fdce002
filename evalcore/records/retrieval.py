"""What is known of the documents that a system retrieved."""

from typing import Literal

from evalcore.records.base import Record

RetrievalMetric = Literal["hit_rate", "recall", "mrr"]
RETRIEVAL_TITLES: dict[str, str] = {"hit_rate": "hit rate", "recall": "recall", "mrr": "MRR"}
"""What a reader calls each metric."""


class Retrieval(Record):
    """What one model retrieved, over the cases that have relevant ids.

    Attributes:
        k: The median number of different documents that it retrieved for a case. It is None
            for an endpoint, as are the next two.
        least_k: The fewest for any case.
        most_k: The most for any case.
        left_out: The number of cases that have no relevant ids, and so have no figures.
        unmatched: If none of its ids is relevant to any case, one of them and a relevant one.
        is_written_differently: Whether those seem to be the same documents under other ids. The
            model then has no figures, because they would all be a false 0.
    """

    k: int | None = None
    least_k: int | None = None
    most_k: int | None = None
    left_out: int = 0
    unmatched: tuple[str, str] | None = None
    is_written_differently: bool = False
