"""Reading a recorded output together with the columns that say that its call failed."""

import json
import re
from collections.abc import Sequence

from evalcore.datasets import header_names
from evalcore.datasets.table import NULL, Table
from evalcore.records.datasets import Case, Sample
from evalcore.records.text import fold

NO_OUTPUT = "No output is recorded for this case."
_EXPORTED_STATUS = header_names.RESULT_PREFIX + "status"
_ERROR_WORD = re.compile(r"errors?(?:message|msg|text|reason)?|exception")
_NO_ERROR = frozenset(["", *"0 0.0 false none null nan no n/a na - ok [] {} success".split()])
"""What scripts write in an error column when nothing went wrong."""
_MEASUREMENT = re.compile(r"-?(?:\d*\.\d*[1-9]\d*|[2-9]|\d\d)(?:\.0)?")
"""A number that is neither a flag nor an HTTP status. Its column is an error in the numeric sense."""
_FAILURE_TEXT = re.compile(
    r"\s*(?:(?:Error|ERROR): )?(?:Error code: [45]\d\d - |\$ERROR\$\s*\Z"
    r"|#(?:N/A|VALUE!|REF!|NAME\?|ERROR!)\s*\Z"
    r"|(?:openai|anthropic|litellm|httpx)\.[\w.]+(?:Error|Timeout)\b"
    r"|(?:RateLimit|API\w*|InternalServer|ServiceUnavailable)Error[:(])"
)
"""What SDKs and spreadsheets write for a failed call, and a model hardly ever writes."""
_CAUSE = (
    r"(?:(?:request|read|connection|gateway) )?(?:timed? ?out)|rate limit (?:exceeded|reached)"
    r"|too many requests|internal server error|bad gateway|service unavailable|overloaded"
    r"|connection (?:error|reset|refused)|an? (?:unexpected )?error (?:has )?occurred"
    r"|(?:api|request|generation) (?:error|failed)"
)
_LIKELY_FAILURE = re.compile(
    r"\s*(?:(?:null|nan|[\[<]?error[\]>]?)\s*\Z|(?:error|exception):|\[error\]|\{\s*\"error\": ?[{\"]"
    r"|Traceback \(most recent call last\)|HTTPS?ConnectionPool\("
    rf"|(?:(?:HTTP )?[45]\d\d:? )?(?:{_CAUSE})[.!]?(?: please try again\b.*)?\s*\Z)",
    re.IGNORECASE,
)
"""What scripts write for a failed call, but which can also answer a question about software."""
_ABOUT_SOFTWARE = re.compile(
    r"\b(?:errors?|exceptions?|http|status|logs?|sql|json|code|python|javascript|null|nan|time ?outs?"
    r"|warn(?:ing)?|info|debug|fatal)\b",
    re.IGNORECASE,
)


class SampleReader:
    """A reader that turns a table's output cells into samples, each an output or an error."""

    def __init__(self, table: Table, outputs: Sequence[str], taken: Sequence[str | None]) -> None:
        """`outputs` are the output columns, and `taken` are those that have another role."""
        self._indexes = {name: index for index, name in enumerate(table.columns)}
        self._outputs = outputs
        free = [name for name in table.columns if name not in taken and name not in outputs]
        candidates = [name for name in free if _is_error_column(table, name, outputs)]
        self._error_column_by_output = {
            name: _error_column_of(name, candidates) for name in outputs
        }
        plainly_named = [name for name in candidates if _ERROR_WORD.fullmatch(fold(name))]
        self._shared_error_column = plainly_named[0] if plainly_named else None
        self._tool_calls_column = None
        if len(outputs) == 1:
            self._tool_calls_column = header_names.first_match(table.columns, ["toolcalls"])

    @property
    def error_columns(self) -> list[str]:
        """The columns from which errors are read."""
        if not self._outputs:
            return []
        names = [*self._error_column_by_output.values(), self._shared_error_column]
        return [name for name in names if name]

    def read(self, row: Sequence[str], output: str) -> Sample:
        """Read the sample in one output column of a row."""
        text = row[self._indexes[output]]
        if error := self._error(row, output):
            return Sample(None, error)
        if not text.strip() and (calls := self._tool_calls(row)):
            return Sample(json.dumps({"tool_calls": calls}, ensure_ascii=False))
        if text is NULL or self._cell(row, _EXPORTED_STATUS) == "error":
            return Sample(None, NO_OUTPUT)
        return Sample(text)

    def _error(self, row: Sequence[str], output: str) -> str | None:
        dedicated_column = self._error_column_by_output[output]
        error = self._cell(row, dedicated_column or self._shared_error_column)
        if error.casefold() in _NO_ERROR:
            return None
        if not dedicated_column:
            # One error beside several outputs belongs to those that are empty, if any is.
            empty_outputs = [name for name in self._outputs if not self._cell(row, name)]
            if empty_outputs and output not in empty_outputs:
                return None
        return error

    def _tool_calls(self, row: Sequence[str]) -> object:
        cell = self._cell(row, self._tool_calls_column)
        if cell.casefold() in _NO_ERROR:
            return None
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            return cell

    def _cell(self, row: Sequence[str], column: str | None) -> str:
        """The stripped text in a column, or "" if the table has no such column."""
        return row[self._indexes[column]].strip() if column in self._indexes else ""


def _is_error_column(table: Table, name: str, outputs: Sequence[str]) -> bool:
    """Whether a column holds failed calls, and not an error that every question is about."""
    if not _ERROR_WORD.search(fold(name)):
        return False
    cells = [cell.strip().casefold() for cell in table.values(name)]
    if any(_MEASUREMENT.fullmatch(cell) for cell in cells):
        return False
    all_answered = all(cell.strip() for output in outputs for cell in table.values(output))
    return not all_answered or len(cells) == 1 or any(cell in _NO_ERROR for cell in cells)


def _error_column_of(output: str, candidates: list[str]) -> str | None:
    """Find the error column that is named after an output, as error_b is after output_b."""
    model = re.sub(r"output|response|completion|prediction|answer", "", fold(output))
    for name in candidates:
        rest = _ERROR_WORD.sub("", fold(name))
        if rest and rest in (fold(output), model):
            return name
    return None


def is_failure_text(output: str, case: Case) -> bool:
    """Whether a recorded output is what a script or a spreadsheet wrote in place of an answer."""
    expected = case.expected or ""
    if failure := _FAILURE_TEXT.match(output):
        return failure[0].strip() not in expected
    if not _LIKELY_FAILURE.match(output) or _LIKELY_FAILURE.match(expected):
        return False
    return not _ABOUT_SOFTWARE.search(f"{case.input} {expected}")
