"""Searching the text of a dataset's cases in the database."""

from evalcore.records.datasets import Dataset
from evalcore.store.database import Database


def literal_pattern(text: str) -> str:
    """Write each character as its code point, so that none has a meaning in a pattern."""
    return "".join(f"\\x{{{ord(character):x}}}" for character in text)


def find_cases(database: Database, dataset: Dataset, text: str) -> list[int]:
    """The positions of the cases that hold a text in any letter case, in a cell or an answer."""
    # An id that Evalcore made is a hash, which would hold any short number by chance.
    in_id = _holds("case_id") if dataset.columns.id else "case_id = $2"
    rows = database.rows(
        f"""SELECT position FROM cases WHERE dataset_id = {dataset.id} AND (
                {in_id} OR $2 = '' OR {_holds("input")} OR {_holds("expected")}
                OR {_json_holds("metadata", "$.*")} OR {_json_holds("extras", "$[2][*]")})
            UNION SELECT position FROM recorded WHERE dataset_id = {dataset.id} AND (
                {_holds("output")} OR {_holds("error")} OR {_json_holds("columns", "$.*")}
                OR {_json_holds("figures", "$.scores[*][1]")}
                OR {_json_holds("figures", "$.grades[*][1]")})
            ORDER BY position""",
        [literal_pattern(text), text],
    )
    return [position for (position,) in rows]


def _holds(expression: str) -> str:
    return f"regexp_matches({expression}, $1, 'i')"


def _json_holds(column: str, path: str) -> str:
    """Search the texts in a JSON column, and neither its keys nor its escapes."""
    return _holds(f"array_to_string(json_extract_string({column}, '{path}'), chr(31))")
