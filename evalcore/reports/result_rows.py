"""Results as rows, for CSV, Excel and data frames. Read as a dataset, they give the same cases."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from typing import TypeVar

from evalcore.analysis.dataset_groups import names_within_datasets
from evalcore.analysis.metrics import has_scores
from evalcore.analysis.pairing import distinct_names
from evalcore.datasets.header_names import RESULT_PREFIX
from evalcore.datasets.writing.export import CaseColumns
from evalcore.records.corrections import corrected, in_effect
from evalcore.records.datasets import Case
from evalcore.records.results import Result
from evalcore.records.run_names import dataset_labels
from evalcore.records.runs import Run
from evalcore.reports.answer_sources import source_cells, source_columns
from evalcore.reports.content import ReportContent
from evalcore.reports.result_reader import CaseResults, ResultReader
from evalcore.reports.sentences.corrections import correction_text
from evalcore.reports.sentences.runs import reason_of
from evalcore.reports.sheets import Cell
from evalcore.reports.tag_columns import TagColumns
from evalcore.reports.vote_rows import VoteColumns
from evalcore.store import Store

Value = TypeVar("Value")
Rows = list[list[Cell]]
_Column = tuple[str, type]


class ResultRows:
    """The layout of a table with a row for each result of each run. It can be pickled.

    Attributes:
        header: The names of the columns.
        types: The type of each column's cells, any of which may also be None.
    """

    def __init__(self, content: ReportContent) -> None:
        self._has_scores = content.has_scores
        self._runs = content.runs
        self._names = distinct_names(content.runs)
        if content.parts:  # A model keeps one name, since the dataset has its own column.
            names_by_id = names_within_datasets(content.runs)
            self._names = [names_by_id[run.id] for run in content.runs]
        self._layouts: dict[int, CaseColumns] = {}
        case_columns: list[str] = []
        scorers: list[str] = []
        file_scores: list[str] = []
        for run in content.runs:
            if run.dataset.id not in self._layouts:
                cases: Iterable[Case] = ()  # Only checks and lists of answers change the layout.
                if run.dataset.has_checks or content.store.datasets.lists_answers(run.dataset):
                    cases = content.store.datasets.cases(run.dataset, outputs=False)
                self._layouts[run.dataset.id] = CaseColumns(run.dataset, cases, standard=True)
            case_columns += self._layouts[run.dataset.id].header
            case_columns += source_columns(run)
            scorers += run.spec.scoring.fingerprints
            file_scores += [spec.name for spec in run.spec.scoring.file_scores]
        self._file_scores = list(dict.fromkeys(file_scores))
        self._case_columns = list(dict.fromkeys(case_columns))
        self._scorers = list(dict.fromkeys(scorers))
        self._has_corrections = any(run.totals.corrected for run in content.runs)
        self._votes = VoteColumns(content.vote_index)
        self._tags = TagColumns(content.store, content.runs)
        self._names_datasets = bool(dataset_labels(content.runs))
        columns: list[_Column] = [(name, str) for name in (*self._case_columns, "model", "output")]
        columns += [(RESULT_PREFIX + name, kind) for name, kind in self._result_columns()]
        columns += [(name, str) for name in self._tags.header]
        if self._names_datasets:
            columns += [(f"{RESULT_PREFIX}dataset", str), (f"{RESULT_PREFIX}dataset_version", int)]
        self.header = [name for name, _ in columns]
        self.types = [kind for _, kind in columns]

    def read(self, store: Store, convert: Callable[[Rows], Value]) -> Iterator[Value]:
        """Read the rows a chunk at a time, and yield what `convert` makes of each chunk.

        For a large table, `convert` is pickled, and is called in other processes.
        """
        with closing(ResultReader(store)) as reader:
            for index, run in enumerate(self._runs):
                converted = partial(self._converted, convert, index)
                yield from reader.map(run, converted, outputs=run.shares_retrieval)

    def _converted(self, convert: Callable[[Rows], Value], index: int, chunk: CaseResults) -> Value:
        return convert(list(self._rows(index, chunk)))

    def _rows(self, index: int, chunk: CaseResults) -> Iterator[list[Cell]]:
        """The rows of some results of the run with this index."""
        run, name = self._runs[index], self._names[index]
        layout = self._layouts[run.dataset.id]
        sources = source_columns(run)
        no_votes = [""] * len(self._votes.header)
        own_places = {column: at for at, column in enumerate([*layout.header, *sources])}
        # A column that only another run has takes the blank that follows this run's cells.
        places = [own_places.get(column, -1) for column in self._case_columns]
        for case, results in chunk:
            case_cells = layout.row(case)
            for result in results:
                answer_cells = source_cells(run, case, result.answer, sources) if sources else ()
                own_cells = [*case_cells, *answer_cells, ""]
                model = f"{name} (repeat {result.repeat + 1})" if run.spec.repeats > 1 else name
                row: list[Cell] = [own_cells[place] for place in places]
                row += [model, result.answer.output]
                row += self._result_cells(run, result)
                if no_votes:
                    # Votes are cast on the first answer to a case.
                    row += no_votes if result.repeat else self._votes.cells(case.id, index)
                if self._tags.header:
                    row += self._tags.cells(run, result)
                if self._names_datasets:
                    row += [run.dataset.name, run.dataset.version]
                yield row

    def _result_columns(self) -> list[_Column]:
        columns: list[_Column] = [("status", str)]
        if self._has_scores:
            columns.append(("score", float))
        columns += [(f"score_{scorer}", float) for scorer in self._scorers]
        columns += [(f"value_{name}", float) for name in self._file_scores]
        columns += [("reason", str), ("flags", str)]
        if self._has_corrections:
            columns += [("corrected", int), ("uncorrected_status", str)]
            columns += [("uncorrected_score", float), ("corrections", str)]
        columns += [("latency_ms", float), ("input_tokens", int), ("output_tokens", int)]
        columns += [("cost_usd", float), ("run", str), ("trace_id", str)]
        return columns + [(name, str) for name in self._votes.header]

    def _result_cells(self, run: Run, result: Result) -> list[Cell]:
        """Return a cell for each of the `_result_columns` that is not about votes."""
        answer = result.answer
        only_answered = result.status == "unscored" and not has_scores(run)
        cells: list[Cell] = ["answered" if only_answered else result.status]
        if self._has_scores:
            cells.append(result.score)
        for scorer in self._scorers:
            score = result.scores.get(scorer)
            cells.append(score.score if score else None)
        cells += [_in_units(run, result, name) for name in self._file_scores]
        cells += ["" if only_answered else reason_of(result), ", ".join(run.suspect_flags(result))]
        if self._has_corrections:
            cells += _correction_cells(run, result)
        cells += [answer.latency_ms, answer.input_tokens, answer.output_tokens, answer.cost_usd]
        cells += [run.id, result.trace_id]
        return cells


def _correction_cells(run: Run, result: Result) -> list[Cell]:
    """Return the number of a result's corrections, its outcome without them, and what they say."""
    texts = [correction_text(run, *each) for each in in_effect(result)]
    without = corrected(result, (), run.spec.scoring) if texts else result
    return [len(texts), without.status, without.score, "\n".join(texts)]


def _in_units(run: Run, result: Result, name: str) -> float | None:
    """Return one of the file's scores on its own scale. Its "score_" column holds the fraction."""
    spec, score = run.spec.scoring.file_score(name), result.scores.get(name)
    if spec is None or score is None or score.score is None:
        return None
    return round(spec.scale.value_of(score.score), 10)
