"""Telling a failed call that was written down as text from an answer."""

import re

from evalcore.records.datasets import Case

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


def is_failure_text(output: str, case: Case) -> bool:
    """Whether a recorded output is what a script or a spreadsheet wrote in place of an answer."""
    expected = case.expected or ""
    if failure := _FAILURE_TEXT.match(output):
        return failure[0].strip() not in expected
    if not _LIKELY_FAILURE.match(output) or _LIKELY_FAILURE.match(expected):
        return False
    return not _ABOUT_SOFTWARE.search(f"{case.input} {expected}")
