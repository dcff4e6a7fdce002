"""The report object that the workspace and `import evalcore` return."""

from typing import TYPE_CHECKING, BinaryIO

from evalcore.analysis.usage import Operation, Usage
from evalcore.records.jobs import CUT_SHORT, LIVE
from evalcore.reports.content import ReportContent, listing_of
from evalcore.reports.documents import RunListing
from evalcore.reports.export import Export
from evalcore.reports.result_rows import ResultRows
from evalcore.reports.writers.report_format import ReportFormat

if TYPE_CHECKING:
    import pandas as pd


class Report(Export):
    """The results of one or more runs, ready to be read or written in any format.

    `evalcore.run`, `evalcore.resume` and `evalcore.report` return one. The formats are "json",
    "html", "xlsx", "csv", "parquet", "markdown", "text", "summary" and "junit". Printing a report
    shows its summary. Results are read from the workspace only when the report is written.

    Attributes:
        title: The report's title.
        comparison: The `Comparison`, if the report is of two runs that can be compared.
        gate: The `GateOutcome`, if the report is of a gate.

    Example:
        >>> import evalcore
        >>> report = evalcore.run(
        ...     "examples/tickets.csv", outputs=["output_a", "output_b"], scorers=["numeric"]
        ... )
        >>> [run.model for run in report.runs]
        ['output_a', 'output_b']
        >>> report.complete
        True
        >>> print(report.render("summary").splitlines()[0])
        output_a against output_b on tickets
        >>> len(report.to_dataframe())
        20
    """

    def __init__(self, content: ReportContent) -> None:
        super().__init__(content.store, content.title)
        self._content = content
        self.comparison = content.comparison
        self.gate = content.gate

    @property
    def runs(self) -> list[RunListing]:
        """Each run with its `summary`, in the order in which the runs were given."""
        return [listing_of(run) for run in self._content.runs]

    @property
    def usage(self) -> Usage:
        """The tokens, cost and budget that the runs' calls used."""
        return self._content.head.usage

    @property
    def metrics(self) -> dict[str, Operation]:
        """The counts, costs and latencies of the calls, by operation, such as "generate"."""
        return self._content.head.metrics

    @property
    def complete(self) -> bool:
        """Whether every run finished with no error, and all that was to be scored or judged is.

        Answers that were stored without a scorer need no score, nor do those in a verdict on
        preference.
        """
        runs = self._content.runs
        if not self._content.rests_on_votes:
            return all(run.status == "completed" for run in runs)
        lacks_answers = any(run.totals.errors or run.status in (*LIVE, *CUT_SHORT) for run in runs)
        return not lacks_answers and not self.judge_failure

    @property
    def judge_failure(self) -> str | None:
        """If the verdict is a pairwise judge's that failed on some pairs, a sentence on that."""
        return self._content.judge_failure

    def _write(self, file: BinaryIO, report_format: ReportFormat) -> None:
        report_format.write(self._content, file)

    def to_dataframe(self) -> "pd.DataFrame":
        """Read the results into pandas.

        Returns:
            A row for each result of each run, with the case, the model, its output, its scores,
            each rater's vote and notes, and any tags and notes on the case and the answer.
        """
        from evalcore.reports.arrow_rows import record_batches, short_names

        rows = ResultRows(self._content)
        batches = record_batches(self._content.store, rows, short_names(rows.header))
        frame: pd.DataFrame = batches.read_pandas()
        return frame
