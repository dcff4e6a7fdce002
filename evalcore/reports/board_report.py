"""The report of a leaderboard or of a suite's table."""

from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, Generic, TypeVar

from evalcore.analysis.leaderboard_records import Leaderboard
from evalcore.analysis.suites.records import SuiteBoard
from evalcore.reports.boards.content import BoardContent
from evalcore.reports.export import Export
from evalcore.reports.formats import board_format_of
from evalcore.reports.writers.report_format import ReportFormat
from evalcore.store import Store

if TYPE_CHECKING:
    import pandas as pd

BoardT = TypeVar("BoardT", Leaderboard, SuiteBoard)


class BoardReport(Export, Generic[BoardT]):
    """A leaderboard or a suite's table, ready to be read or written.

    The formats are "json", "html", "xlsx", "csv", "markdown", "text" and "summary". It has the
    `write`, `to_bytes`, `render` and `save` of a `Report`, and printing it shows its summary.

    Attributes:
        title: The report's title.
        verdict: Who leads, in words. For a suite, it is which model to use.
        board: The `Leaderboard` or the `SuiteBoard`, with all the figures.

    Example:
        >>> import evalcore
        >>> a, b = evalcore.run("examples/tickets.csv", scorers=["numeric"]).runs
        >>> report = evalcore.leaderboard(a, b)
        >>> report.render("markdown").splitlines()[0]
        '## Leaderboard of tickets'
        >>> len(report.board.standings)
        2
    """

    def __init__(self, store: Store, board: BoardT, content: BoardContent) -> None:
        super().__init__(store, content.outline.title)
        self._content = content
        self.verdict = content.outline.verdict
        self.board: BoardT = board

    def to_dataframe(self) -> "pd.DataFrame":
        """Put the figures into pandas.

        Returns:
            A row for each model on each dataset, with the columns of the CSV file.
        """
        import pandas as pd

        table = self._content.long_form
        return pd.DataFrame(list(table.rows), columns=table.header)

    def _format_of(self, name: str | None, path: str | Path | None = None) -> ReportFormat:
        return board_format_of(name, path)

    def _write(self, file: BinaryIO, report_format: ReportFormat) -> None:
        assert report_format.write_board
        report_format.write_board(self._content, file)
