"""Reading a recorded output together with the columns that say that its call failed."""

import json
import re
from collections.abc import Sequence

from evalcore.datasets import header_names
from evalcore.datasets.table import NULL, Table
from evalcore.records.datasets import Case, Sample
from evalcore.records.text import fold

NO_OUTPUT = "No output is recorded for this case."
_ERROR_WORD = re.compile(r"errors?(?:message|msg|text|reason)?|exception")
_NO_ERROR = frozenset(
    ("", "0", "0.0", "false", "none", "null", "nan", "no", "n/a", "na", "-", "ok")
)
_NO_ERROR |= {"[]", "{}", "success"}
_MEASUREMENT = re.compile(r"-?(?:\d*\.\d*[1-9]\d*|[2-9]|\d\d)(?:\.0)?")
"""A number that is neither a flag nor an HTTP status: such a column is an error in another sense."""
_FAILURE_TEXT = re.compile(
    r"\s*(?:(?:Error|ERROR): )?(?:Error code: [45]\d\d - |\$ERROR\$\s*\Z"
    r"|#(?:N/A|VALUE!|REF!|NAME\?|ERROR!)\s*\Z"
    r"|(?:openai|anthropic|litellm|httpx)\.[\w.]+(?:Error|Timeout)\b"
    r"|(?:RateLimit|API\w*|InternalServer|ServiceUnavailable)Error[:(])"
)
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
    """Turns the output cells of a table's rows into samples."""

    def __init__(self, table: Table, outputs: Sequence[str], taken: Sequence[str | None]) -> None:
        """`taken` are the columns that have another role."""
        self._places = {name: at for at, name in enumerate(table.columns)}
        self._outputs = outputs
        free = [name for name in table.columns if name not in (*taken, *outputs)]
        candidates = [name for name in free if _is_error_column(table, name, outputs)]
        self._own = {name: _own_column(name, candidates) for name in outputs}
        self._shared = next(
            (name for name in candidates if _ERROR_WORD.fullmatch(fold(name))), None
        )
        self._tool_calls = (
            header_names.first_match(table.columns, ["toolcalls"]) if len(outputs) == 1 else None
        )
        self._status = header_names.RESULT_PREFIX + "status"

    @property
    def columns(self) -> list[str]:
        """The columns of errors that it reads."""
        return [name for name in (*self._own.values(), self._shared) if name and self._outputs]

    def read(self, row: Sequence[str], output: str) -> Sample:
        """The sample in one output column of a row."""
        text = row[self._places[output]]
        if error := self._error(row, output):
            return Sample(None, error)
        if not text.strip() and (calls := self._calls(row)):
            return Sample(json.dumps({"tool_calls": calls}, ensure_ascii=False))
        if text is NULL or self._cell(row, self._status) == "error":
            return Sample(None, NO_OUTPUT)
        return Sample(text)

    def _error(self, row: Sequence[str], output: str) -> str | None:
        error = self._cell(row, self._own[output] or self._shared)
        if error.casefold() in _NO_ERROR:
            return None
        if not self._own[output]:
            # One error beside several outputs belongs to those that are empty, if any is.
            empty = [name for name in self._outputs if not self._cell(row, name)]
            if empty and output not in empty:
                return None
        return error

    def _calls(self, row: Sequence[str]) -> object:
        cell = self._cell(row, self._tool_calls)
        if cell.casefold() in _NO_ERROR:
            return None
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            return cell

    def _cell(self, row: Sequence[str], column: str | None) -> str:
        return row[self._places[column]].strip() if column in self._places else ""


def _is_error_column(table: Table, name: str, outputs: Sequence[str]) -> bool:
    """Whether a column holds failed calls, and not an error that every question is about."""
    if not _ERROR_WORD.search(fold(name)):
        return False
    cells = [cell.strip().casefold() for cell in table.values(name)]
    if any(_MEASUREMENT.fullmatch(cell) for cell in cells):
        return False
    all_answered = all(cell.strip() for output in outputs for cell in table.values(output))
    return not all_answered or len(cells) == 1 or any(cell in _NO_ERROR for cell in cells)


def _own_column(output: str, candidates: list[str]) -> str | None:
    """The column that is named after one output, as error_b and output_b_error are after output_b."""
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
