"""Hit rate, recall and MRR, from the ids of the retrieved and the relevant documents.

A run holds them among its file's scores, because they too come from the file and cost nothing.
"""

from collections.abc import Mapping

from evalcore.datasets.retrieval import CaseIds, IdReader, find_lookalikes
from evalcore.records.datasets import Case
from evalcore.records.results import Answer, Score
from evalcore.records.retrieval import RETRIEVAL_TITLES, RetrievalMetric
from evalcore.records.runs import Run
from evalcore.records.scales import Scale
from evalcore.records.scoring import FileScore
from evalcore.records.text import count, quoted

_METRICS: tuple[RetrievalMetric, ...] = ("hit_rate", "recall", "mrr")
RETRIEVAL_SCORES = tuple(
    FileScore(
        name=metric,
        column=f"retrieval {RETRIEVAL_TITLES[metric]}",
        scale=Scale(low=0, high=1, passing=1, unit="number" if metric == "mrr" else "share"),
        decides=False,
        retrieval=metric,
    )
    for metric in _METRICS
)
"""The three scores, with the hit rate first. A case passes one of them with a value of 1."""


def case_value(metric: RetrievalMetric, ids: CaseIds) -> tuple[float, str]:
    """One case's value of a metric, and a sentence that explains it. It must have relevant ids."""
    ranks, retrieved = ids.ranks, count(len(ids.retrieved), "document")
    if not ids.retrieved:
        return 0.0, "Nothing was retrieved."
    if not ranks:
        return 0.0, f"Nothing relevant is among the {retrieved} retrieved."
    if metric == "hit_rate":
        return 1.0, f"A relevant document is among the {retrieved} retrieved."
    if metric == "recall":
        relevant = count(len(ids.relevant), "relevant document")
        return len(ranks) / len(ids.relevant), f"It retrieved {len(ranks)} of {relevant}."
    return 1 / ranks[0], f"The first relevant document is at rank {ranks[0]}."


def retriever_columns(run: Run, case: Case, answer: Answer) -> Mapping[str, str]:
    """The cells with an answer's ids. A provider's model has those of the retriever of its context."""
    if run.spec.model.source == "recorded" or run.spec.model.endpoint:
        return answer.columns
    samples = case.recorded(run.dataset.retriever_of(run.spec.model) or "")
    return dict(samples[0].columns) if samples else {}


def _why_unscored(run: Run, ids: CaseIds | None) -> str:
    """Why an answer's ids give no figures. It is empty if they do."""
    if not run.spec.model.returns_ids:
        if ids is None or (run.retrieval and run.retrieval.is_written_differently):
            return "The file has no retrieved ids that can be matched with the relevant ones."
    elif ids is None:
        return "The endpoint's reply had no retrieved ids."
    elif not ids.ranks and (lookalikes := find_lookalikes(ids)):
        retrieved, relevant = map(quoted, lookalikes)
        return f"The ids {retrieved} and {relevant} may be one document, written in two ways."
    return ""


def retrieval_scores(run: Run, case: Case, answer: Answer) -> dict[str, Score]:
    """The retrieval scores of one answer. A case without relevant ids has none."""
    specs = run.spec.scoring.retrieval_scores
    if not specs:
        return {}
    reader = IdReader.for_model(run.dataset, run.spec.model)
    ids = reader.ids_of(case, retriever_columns(run, case, answer))
    if not (ids.relevant if ids else reader.has_relevant_ids(case)):
        return {}
    scores, problem = {}, _why_unscored(run, ids)
    for spec in specs:
        assert spec.retrieval
        beside = not spec.decides
        if ids is None or problem:
            scores[spec.name] = Score(None, None, problem, source="file", beside=beside)
            continue
        value, reason = case_value(spec.retrieval, ids)
        written = f"{value:.3g}"
        scores[spec.name] = Score(
            score=value,
            passed=spec.scale.passes(value),
            reason=f"{written}. {reason}",
            extracted=written,
            source="file",
            beside=beside,
        )
    return scores
