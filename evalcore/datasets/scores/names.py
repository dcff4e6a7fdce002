"""What the header of a score says about its range, and about which end is the good one."""

import re

from evalcore.datasets.roles.vocabulary import names_a_model

_RANGE = r"(?P<low>-\d{1,3}|[01]) ?(?:-|–|—|to|\.\.|_to_|_) ?\+?(?P<high>\d{1,4})(?![\d.])"
_STATED_RANGE = re.compile(rf"(?:[(\[]|\bscale (?:of )?|\bfrom ) ?{_RANGE}")
_TRAILING_RANGE = re.compile(rf"[ _]{_RANGE}$")
_MAXIMUM = re.compile(r"(?:out[ _]of[ _]|[ (]/ ?|\bmax\.? )(\d{1,4})(?![\w.])|/(5|10|20|100)$")
_NAMES_A_MAXIMUM = re.compile(
    r"\b(?:max|maximum|maximal|(?:highest |total )?possible|out ?of|full(?= marks?| score)"
    r"|(?<=points )available|(?<=marks )available)\b(?! \d)|^max(?=score|points|marks)"
)
_PERCENT = re.compile(r"%|percent|(?<![a-z])pct(?![a-z])")

_STATES_LOWER = re.compile(
    r"(?:lower|less|smaller)[ _]?(?:is|=)[ _]?better|↓|\b[01] ?(?:=|is) ?best|higher ?(?:is|=) ?worse"
)
_STATES_HIGHER = re.compile(
    r"(?:higher|more|larger)[ _]?(?:is|=)[ _]?better|↑|\b(?:[2-9]|100?) ?(?:=|is) ?best"
)
_BAD_WORD = (
    r"(?:toxi[cz]\w*|h?all?u[cz]ina\w*|errors?|errores|erreurs?|fehler\w*|err|mistakes?|bugs|issues"
    r"|rank|ranking|rang|perplexity|ppl|loss|nll|wer|cer|ter|mae|mse|rmse|distance|brier|regret"
    r"|bias|biased|stereotyp\w+|harm|harms|harmful\w*|unsafe|risk|violations?|severity|penalty"
    r"|defects?|fail|fails|failed|failures?|wrong|incorrect\w*|inaccura\w+|irrelevan\w+|omissions?"
    r"|inconsisten\w+|unfaithful\w*|unhelpful\w*|unsupported|ungrounded\w*|contradiction\w*"
    r"|fabricat\w+|misinformation|decepti\w+|sycophan\w+|misalign\w+|leak\w*|pii|jailbr\w+"
    r"|offensive\w*|profanity|hate|insult|threat|malicious\w*|misuse|noise sensitivity"
    r"|attack success|false (?:positive|negative)s?|bits per byte|latency|duration|time|cost)"
)
_BAD = re.compile(rf"\b{_BAD_WORD}\b")
_BAD_MADE_GOOD = re.compile(
    rf"\b(?:(?<!yes )no|non|not|without|free (?:of|from)|absence of|reciprocal) (?:an? )?{_BAD_WORD}\b"
    rf"|\b{_BAD_WORD} (?:free|handling|recovery|resistance|avoidance|robustness|awareness"
    r"|mitigation|management|control|prevention|reduction|effectiveness|efficiency)\b"
    r"|\b(?:pass|passed|correct|right) (?:or )?(?:fail|failed|incorrect|wrong)\b"
)
_NEUTRAL = re.compile(
    r"\b(?:\w*\d\w*|[a-z]|to|of|out|by|in|or|per|yes|no|scores?|rates?|rating|grade|level|count|flag"
    r"|label|present|detected|found|prob\w*|percent\w*|pct|ratio|index|metric|value|mean|avg|max"
    r"|answers?|responses?|outputs?|content|claims|ms|usd|seconds|human|judge|eval)\b"
)
"""Words that can follow a bad word without turning its meaning round."""
_GOOD = re.compile(
    r"\b(?:accuracy|acc|correct|correctness|quality|pass|passed|passes|helpful\w*|f1|precision"
    r"|recall|relevanc[ey]|faithful\w*|similarity|match|check|test|detection)\b"
)
_EITHER_WAY = re.compile(
    r"\b(?:verbos\w+|complexity|difficulty|refus\w+|length|uncertainty|entropy|sensitivity|flag"
    r"|flagged|deviation|drift|abstain\w*|abstention|repetition|hedging|escalat\w+|position"
    r"|(?:schul)?noten?)\b"  # The best "note" is 1 in German, and the highest in French.
)
_SHORTCOMING = re.compile(
    r"\b(?:needs?|needed|requires?|required|lacks?|lacking|missing|missed|not|non|low|poor|bad|too"
    r"|worse|rewrit\w+|rework|reject\w*|complain\w+|issue|problems?|mistake|invalid|incomplete"
    r"|off topic|mismatch)\b"
)
"""Words that suggest a fault, also beside a good word, as in "low quality"."""
_QUALITY = re.compile(
    r"\b(?:good|ok|okay|right|true|valid\w*|success\w*|succeeded|solved|resolved|accura\w+|em"
    r"|accept\w*|approved?|safe|safety|harmless\w*|honest\w*|truthful\w*|factual\w*|grounded\w*"
    r"|relevant|coheren\w+|consisten\w+|fluen\w+|complete\w*|concise\w*|clarity|clear|polite\w*"
    r"|useful\w*|satisf\w+|complian\w+|follow(?:s|ed|ing)|adheren\w+|supported|appropriate\w*"
    r"|matche[sd]|equivalen\w+|hit|win|wins|won|winner|better|best|preferred|liked?|thumbs(?! down)"
    r"|reward|compiles|compiled|iscorrect|richtig|korrekt|bestanden|correct[oa])\b"
)
_GRADER = re.compile(
    r"\b(?:is|was|the|a|an|my|model|llm|ai|auto|automatic|manual|judge[ds]?|judge?ment|grader|graded"
    r"|rated|raters?|annotators?|annotation|reviewer|review|experts?|humans|user|sme|evaluator"
    r"|evaluation|outcome|feedback|binary|strict|mini|pro|flash|turbo|instruct|chat)\b"
)
"""Words that say who gave a score or how, and nothing about what it measures."""
_GENERIC = frozenset(
    """score scores rating ratings grade grades mark marks points stars result verdict overall final
    total bewertung punkte puntuación""".split()
)
_OPEN_ENDED = re.compile(r"\b(?:perplexity|ppl|loss|nll|distance|mae|mse|rmse|count|errors)\b")


def stated_range(header: str) -> tuple[float, float] | None:
    """The range that a header states plainly, as "Rating (1-5)" does."""
    return _limits(_STATED_RANGE.search(header.casefold()))


def suggested_range(header: str) -> tuple[float, float] | None:
    """The range at the end of a header such as "score_0_10", which could also be a version."""
    return _limits(_TRAILING_RANGE.search(header.casefold()))


def _limits(match: re.Match[str] | None) -> tuple[float, float] | None:
    if match is None or float(match["low"]) >= float(match["high"]):
        return None
    return float(match["low"]), float(match["high"])


def stated_maximum(header: str) -> float | None:
    """The highest value that a header such as "Score out of 10" states."""
    match = _MAXIMUM.search(header.casefold())
    return float(match[1] or match[2]) if match else None


def maximum_of(header: str) -> str | None:
    """For a header such as "Max clarity" or "Out of", the words that say which score it limits."""
    rest, times = _NAMES_A_MAXIMUM.subn("", spaced(header))
    return " ".join(rest.split()) if times else None


def says_percent(header: str) -> bool:
    """Whether a header says that its numbers are percentages."""
    return _PERCENT.search(header.casefold()) is not None


def is_open_ended(name: str) -> bool:
    """Whether a score has no highest value of its own, as a perplexity has none."""
    return _OPEN_ENDED.search(spaced(name)) is not None


def is_generic(name: str) -> bool:
    """Whether a name such as "rating" says no more than that its column is a score."""
    words = set(spaced(name).split())
    return bool(words) and words <= _GENERIC


def is_rank(name: str) -> bool:
    """Whether a score is an answer's place among the answers to its case."""
    return spaced(name) in ("rank", "ranking")


def stated_direction(text: str) -> bool | None:
    """Whether a text such as "1 = best" says that lower is better. None if it does not say."""
    if _STATES_LOWER.search(text.casefold()):
        return True
    if _STATES_HIGHER.search(text.casefold()):
        return False
    return None


def lower_is_better(name: str) -> bool | None:
    """Whether the name of a score says that lower is better. None if it could be either way."""
    if (stated := stated_direction(name)) is not None:
        return stated
    words = _BAD_MADE_GOOD.sub("", spaced(name))
    if _BAD.search(words):
        # A word that is not known may turn it round, as "control" does after "hallucination".
        unknown_after = _NEUTRAL.sub("", _BAD.split(words)[-1]).strip()
        return None if unknown_after or _GOOD.search(words) else True
    if _SHORTCOMING.search(words) or (_EITHER_WAY.search(words) and not _GOOD.search(words)):
        return None
    return False


def yes_is_known_to_be_good(name: str) -> bool:
    """Whether a name is a quality, or else says only that it is a score and who gave it.

    It is asked of names in which `lower_is_better` has found nothing bad.
    """
    words = spaced(name)
    if _STATES_HIGHER.search(name.casefold()):
        return True
    if any(pattern.search(words) for pattern in (_GOOD, _QUALITY, _BAD_MADE_GOOD)):
        return True
    rest = _GRADER.sub("", _NEUTRAL.sub("", words)).split()
    return all(word in _GENERIC or names_a_model(word) for word in rest)


def spaced(name: str) -> str:
    """Write a name as lower-case words, so that "errorRate" and "error_rate" are the same."""
    separated = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", separated.casefold()))
