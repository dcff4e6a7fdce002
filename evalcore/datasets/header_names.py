"""The usual names of columns.

Each list has its best name first, and is written as `fold` gives names: without letter case, spaces
or punctuation.
"""

import re
from collections.abc import Collection, Sequence

from evalcore.records.text import fold

CLEAR_INPUT = "input prompt question query instruction".split()
"""The names that nearly always mean the input, so that a file with two of them leaves a doubt."""
_OTHER_INPUT = (
    "messages conversation userinput inputtext userprompt usermessage problem task request text "
    "message body ticket inputs prompts questions frage eingabe pregunta entrada"
).split()
INPUT = CLEAR_INPUT + _OTHER_INPUT

_SINGLE_EXPECTED = (
    "expected expectedoutput expectedanswer expectedresponse expectedresult reference "
    "referenceanswer referenceoutput groundtruth gold goldanswer goldlabel ideal idealanswer "
    "target correctanswer truth expectedlabel erwartet"
).split()
SEVERAL_EXPECTED = (
    "acceptedanswers expectedanswers accepted answers references targets correctanswers"
).split()
"""The names of a column whose cells each list several accepted answers."""
CLEAR_EXPECTED = _SINGLE_EXPECTED + SEVERAL_EXPECTED
PLAIN_ANSWER = "answer antwort respuesta réponse".split()
"""The names that mean the expected answer in one file, and a model's answer in another."""
EXPECTED = [*CLEAR_EXPECTED, *PLAIN_ANSWER, "solution", "label"]
OPTION_KEY = (
    "answerkey answeridx answerindex correctindex correctoption correctchoice cop goldindex "
    "answerletter correct labelindex correctanswernum correctanswerindex answernumber"
).split()
"""The names of a column that says which option is right."""

ID = "id caseid testid questionid taskid exampleid sampleid itemid uid uuid".split()
RARER_ID = "customid qid promptid queryid problemid instanceid testcaseid docid".split()
CLEAR_MODEL = "model modelname modelid generator modelnameorpath modelalias modelused".split()
"""The names that mean a column of models whatever its cells hold."""
MODEL = CLEAR_MODEL + "system variant llm".split()

_OUTPUT = re.compile(
    r"(?:^|[\W_])(?:model)?(?:output|response|completion|prediction|generation|actual|reply|answer)"
    r"s?(?:$|[\W_]|\d|[ab]$)|^model[\W_]?[a-z\d]$|(?:^|[\W_])generated[\W_]?text"
)
_NOT_OUTPUT = re.compile(
    r"expected|reference|correct|(?:^|[\W_])(?:tokens?|time|ms|latency|length|id|type|format|score"
    r"|cost|confidence|prob\w*|count|gold|ideal|rating|status|date|errors?|exception"
    r"|index|indexes|indices|idx|position|offset)(?:$|[\W_])"
)
"""The words that make a name such as "output_tokens" or "expected_answer" something else."""
_NUMBERED_EXPECTED = re.compile(
    r"(?:expected|reference|accepted)(?:answer|output)?\d+"
    r"|(?:best|correct|gold|ideal)answer\d+"
)
_KNOWN = {*INPUT, *EXPECTED, *ID, "model", "category"}

CHECK = re.compile(r"__expected\d*", re.IGNORECASE)
"""promptfoo's columns of checks on a single case."""
PROMPTFOO_SETTING = re.compile("__(prefix|suffix)", re.IGNORECASE)
"""promptfoo's columns that change the prompt, which Evalcore does not apply."""
METADATA_PREFIX = "__metadata:"
"""The prefix that marks a column as metadata, whatever the rest of its name suggests."""
RESULT_PREFIX = "result_"
"""The prefix of the columns that an export of results adds to the cases."""
TAGS = "result_tags"
CASE_TAGS = "result_case_tags"
NOTES = "result_notes"
CASE_NOTES = "result_case_notes"
"""The columns in which an export has the tags and notes on answers, and on cases as wholes."""
PREFERRED = "result_preferred"
"""In an exported table of cases, the column that names the model whose answer was chosen."""
_GRADE_OF_A_RUN = re.compile(r".+: (?:(?:outcome|score)(?: by .+)?|corrected|reason(?: \d+)?)")
ESCAPED = "apostrophe_added_to"
"""In an exported CSV, the column that says which cells were kept from being formulas."""


def hand_picked(header: Collection[str]) -> set[str]:
    """The columns of an export's tags and notes. They are never read, so that none is a slice."""
    if TAGS not in header and CASE_TAGS not in header:
        return set()
    return {TAGS, CASE_TAGS, NOTES, CASE_NOTES}.intersection(header)


def grades_in_table_of_cases(header: Collection[str]) -> set[str]:
    """The columns in which an exported table of cases says how each run did.

    They are never read, because a slice that is chosen by the outcome would always stand out.
    """
    grades = {name for name in header if _GRADE_OF_A_RUN.fullmatch(name)}
    if CASE_TAGS not in header or not grades:
        return set()
    return grades | {PREFERRED}.intersection(header)


def is_output(name: str) -> bool:
    """Whether a header names a model's answers."""
    lower = name.casefold()
    return bool(_OUTPUT.search(lower)) and not _NOT_OUTPUT.search(lower)


def is_numbered_expected(name: str) -> bool:
    """Whether a header names one of several accepted answers, as "expected_2" does."""
    return bool(_NUMBERED_EXPECTED.fullmatch(fold(name)))


def is_known(name: str) -> bool:
    """Whether a cell reads like one of the usual headers, and not like a sentence."""
    if len(name) > 30 or not re.fullmatch(r"\s*[\w-]+(?: \w+)?\s*", name):
        return False
    return fold(name) in _KNOWN or is_output(name)


def first_match(columns: list[str], names: Sequence[str]) -> str | None:
    """Find the column that has the earliest of `names`. Of two such columns, the first wins."""
    for name in names:
        for column in columns:
            if fold(column) == name:
                return column
    return None
