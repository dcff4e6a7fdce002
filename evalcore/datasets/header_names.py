"""The usual header names, best first, without letter case or punctuation."""

import re

from evalcore.records.text import fold

INPUT = (
    "input prompt question query instruction messages conversation userinput inputtext "
    "userprompt usermessage problem task request text message body ticket inputs prompts "
    "questions frage eingabe pregunta entrada"
).split()
SEVERAL_EXPECTED = (
    "acceptedanswers expectedanswers accepted answers references targets correctanswers"
).split()
EXPECTED = [
    *(
        "expected expectedoutput expectedanswer expectedresponse expectedresult reference "
        "referenceanswer referenceoutput groundtruth gold goldanswer goldlabel ideal idealanswer "
        "target correctanswer truth expectedlabel erwartet"
    ).split(),
    *SEVERAL_EXPECTED,
    *"answer solution label antwort respuesta réponse".split(),
]
ID = "id caseid testid questionid taskid exampleid sampleid itemid uid uuid".split()
MODEL = "model modelname modelid system variant llm".split()
NEVER_OUTPUT = (
    "context passage document source notes note comment comments description explanation "
    "rationale error errors errormessage exception keywords "
    "rubric options choices category topic title system systemprompt"
).split()

_OUTPUT = re.compile(
    r"(?:^|[\W_])(?:model)?(?:output|response|completion|prediction|generation|actual|reply|answer)"
    r"s?(?:$|[\W_]|\d|[ab]$)|^model[\W_]?[a-z\d]$|(?:^|[\W_])generated[\W_]?text"
)
_NOT_TEXT = re.compile(
    r"expected|reference|correct|(?:^|[\W_])(?:tokens?|time|ms|latency|length|id|type|format|score"
    r"|cost|confidence|prob\w*|count|gold|ideal|rating|status|date|errors?|exception"
    r"|index|indexes|indices|idx|position|offset)(?:$|[\W_])"
)
_KNOWN = {*INPUT, *EXPECTED, *ID, "model", "category"}

CHECK = re.compile(r"__expected\d*", re.IGNORECASE)
PROMPTFOO_SETTING = re.compile("__(prefix|suffix)", re.IGNORECASE)
METADATA_PREFIX = "__metadata:"
NUMBERED_EXPECTED = re.compile(r"(?:expected|reference|accepted)(?:answer|output)?\d+")
RESULT_PREFIX = "result_"
"""Starts the columns that an export of results adds to the cases."""
RECORDED_ERROR = "output_error"
"""In an exported dataset, the column that says why an output is missing."""
ESCAPED = "apostrophe_added_to"
"""In an exported CSV, the column that says which cells were kept from being formulas."""


def is_output(name: str) -> bool:
    """Whether a header names a model's answers."""
    lower = name.casefold()
    return bool(_OUTPUT.search(lower)) and not _NOT_TEXT.search(lower)


def is_known(name: str) -> bool:
    """Whether a cell reads like one of the usual headers."""
    if len(name) > 30:
        return False
    plain = re.fullmatch(r"\s*[\w-]+(?: \w+)?\s*", name)
    return bool(plain) and (fold(name) in _KNOWN or is_output(name))


def first_match(columns: list[str], names: list[str]) -> str | None:
    """The column with the best of `names`."""
    by_name = {fold(column): column for column in reversed(columns)}
    return next((by_name[name] for name in names if name in by_name), None)
