"""The settings that a message can point to, so that each interface can name them in its own way.

A message names a setting only in parentheses, and is a complete sentence without them:

    f"Choose one of {columns} ({Hint.INPUT})."

The command line shows that as it is: "Choose one of “q”, “text” (--input)." The dashboard and the
reports that people read replace the parentheses with the name of a control, or leave them out (see
`reports/sentences/hints.py`). The hint travels inside the text because many messages are stored,
as a dataset's warnings or the reason that a job stopped, and are later shown somewhere else.
"""

import shlex
from enum import StrEnum


class Hint(StrEnum):
    """A setting or an action, as the command line writes it."""

    INPUT = "--input"
    EXPECTED = "--expected"
    OPTION = "--option COLUMN"
    CONTEXT = "--context COLUMN"
    TOOLS_COLUMN = "--tools-column COLUMN"
    TOOL_CALLS = "--tool-calls COLUMN"
    NO_TOOLS = "--tools-column ''"
    RELEVANT = "--relevant COLUMN"
    NO_ID = "--id ''"
    ENCODING = "--encoding"
    SHEET = "--sheet"
    HEADER_ROW = "--header-row"
    MATCH = "--match COLUMN"
    MODEL_NAME = "--model-name OLD=NEW"
    SCORE = "--score COLUMN"
    SCALE = "--scale LOW,HIGH"
    DIRECTION = "--lower-is-better, --higher-is-better"
    OUTPUT = "--output COLUMN"
    MODEL = "--model PROVIDER:NAME"
    PROMPT = "--prompt"
    BASE_URL = "--base-url"
    SCORER = "--scorer"
    NO_SCORER = "--scorer none"
    FILE_SCORER = "--scorer file:NAME"
    DECIMAL_MARK = """--scorer 'numeric:{"decimal_mark": "comma"}'"""
    JUDGE = "--judge PROVIDER:NAME"
    JUDGE_MAX_TOKENS = "--judge-max-tokens"
    PRICE = "--price IN,OUT"
    BUDGET_USD = "--budget-usd"
    BUDGET_TOKENS = "--budget-tokens"
    BUDGET_CALLS = "--budget-calls"
    LABEL = "--label"
    VOTE_MODELS = "--model-a, --model-b"
    VOTE_OUTPUTS = "--output-a, --output-b"
    VOTE_RATERS = "--human, --judge-column"
    RESCORE = "evalcore rescore"
    LIST_RUNS = "evalcore runs"
    LIST_JOBS = "evalcore jobs"
    LIST_BENCHMARKS = "evalcore benchmarks"


class Flag(StrEnum):
    """A flag with which the command line answers a doubt about a file. No page shows these."""

    INPUT = "--input"
    EXPECTED = "--expected"
    EXPECTED_AS = "--expected-as"
    OUTPUT = "--output"
    MODEL_COLUMN = "--model-column"
    INSTRUCTION = "--instruction"
    SYSTEM_COLUMN = "--system-column"
    CONTEXT = "--context"
    TOOL_CALLS = "--tool-calls"
    RETRIEVED = "--retrieved"
    SCORE = "--score"
    HUMAN = "--human"
    OTHER = "--other"
    SCALE = "--scale"
    BLANK_MEANS = "--blank-means"
    LOWER_IS_BETTER = "--lower-is-better"
    HIGHER_IS_BETTER = "--higher-is-better"

    def set_to(self, value: str) -> str:
        """Write the flag with a value, as it is typed in a shell."""
        separator = "=" if value.startswith("-") else " "
        return f"{self}{separator}{shlex.quote(value)}"
