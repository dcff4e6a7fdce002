"""What every report can do: be written to a file, to bytes or to a string, in some format."""

import io
from abc import ABC, abstractmethod
from pathlib import Path
from typing import BinaryIO

from evalcore.records.errors import EvalcoreError
from evalcore.records.files import write_whole
from evalcore.reports.formats import format_of
from evalcore.reports.writers.report_format import ReportFormat
from evalcore.store import Store


class Export(ABC):
    """The base of `Report` and `BoardReport`. Printing one shows its summary."""

    def __init__(self, store: Store, title: str) -> None:
        self._store = store
        self.title = title

    @abstractmethod
    def _write(self, file: BinaryIO, report_format: ReportFormat) -> None: ...

    def _format_of(self, name: str | None, path: str | Path | None = None) -> ReportFormat:
        return format_of(name, path)

    def write(self, file: BinaryIO, format: str) -> None:
        """Write the report to an open file.

        Args:
            file: A file that is open for writing bytes.
            format: The name of a format.

        Raises:
            EvalcoreError: If there is no such format, the results do not fit in it, or the file
                cannot be written.
        """
        try:
            self._write(file, self._format_of(format))
            file.flush()
        except BrokenPipeError:
            raise  # The reader has had enough, as `head` does, which needs no message.
        except OSError as error:
            raise EvalcoreError(f"Cannot write the report: {error.strerror or error}.") from None

    def to_bytes(self, format: str) -> bytes:
        """Write the whole report into memory.

        Args:
            format: The name of a format.

        Returns:
            The bytes that a saved file would hold.

        Raises:
            EvalcoreError: If there is no such format, or the results do not fit in it.
        """
        file = io.BytesIO()
        self.write(file, format)
        return file.getvalue()

    def render(self, format: str = "summary") -> str:
        """Write the report as a string.

        Args:
            format: The name of any format but "xlsx" and "parquet".

        Returns:
            The report's text.

        Raises:
            EvalcoreError: If there is no such format, or it is not text.
        """
        if binary_kind := self._format_of(format).binary_kind:
            raise EvalcoreError(f"{binary_kind} is not text. Save it to a file.")
        return self.to_bytes(format).decode("utf-8-sig")

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Write the report to a file. If writing fails, an existing file is left as it was.

        Args:
            path: Where to write it.
            format: The name of a format. By default, the file's ending decides.

        Raises:
            EvalcoreError: If the format is unknown, or the file cannot be written.
        """
        report_format = self._format_of(format, path)
        if self._store.is_own_file(Path(path)):
            raise EvalcoreError(f"Cannot write {path}: the workspace keeps its own data there.")
        with write_whole(Path(path)) as file:
            self._write(file, report_format)

    def __str__(self) -> str:
        return self.render()
