"""The process that compares formulas: a JSON pair on each line in, and an outcome on each line out.

It is run as a script, and imports nothing of Evalcore.
"""

import json
import math
import re
import signal
import sys
from contextlib import suppress
from dataclasses import replace

_MEMORY_BYTES = 2 * 1024**3
_SPARE_SECONDS = 60
_NUMBER_CODE = re.compile(
    r"(?P<minus>-)?(?:Integer\((?P<whole>\d+)\)|Float\('(?P<real>[\d.eE+-]+)'\))"
)


class _CodeRefused(BaseException):
    """Not an `Exception`, because Math-Verify would catch that and call the formulas different."""


def _number_alone(code: str, *_: object) -> object:
    """Stands in for SymPy's call of `eval`. The LaTeX parser needs that call only for numbers."""
    import sympy

    number = _NUMBER_CODE.fullmatch(code.replace(" ", ""))
    if number is None:
        raise _CodeRefused
    value = sympy.Integer(int(number["whole"])) if number["whole"] else sympy.Float(number["real"])
    return -value if number["minus"] else value


def compare(expected: str, given: str) -> str:
    """One of "equal", "different" and "unreadable"."""
    from math_verify import verify

    try:
        formulas = _parse(expected), _parse(given)
        if not all(formulas):
            return "unreadable"
        equal = verify(*formulas, timeout_seconds=None, raise_on_error=True)
    except (Exception, _CodeRefused):  # SymPy raises errors of many kinds.
        return "unreadable"
    return "equal" if equal else "different"


def _parse(latex: str) -> object:
    from math_verify import LatexExtractionConfig, parse

    usual = LatexExtractionConfig(boxed_match_priority=0)
    # Math-Verify would drop the t of 4t as a unit. A letter is a unit only when it is set as text.
    has_words = bool(re.search(r"\\(?:text|mbox|mathrm)", latex))
    normalisation = replace(usual.normalization_config, units=has_words)
    return parse(
        f"\\boxed{{{latex}}}",
        [replace(usual, normalization_config=normalisation)],
        fallback_mode="no_fallback",
        extraction_mode="first_match",
        parsing_timeout=None,
    )


def main(time_limit: float) -> None:
    """Answer until the input ends."""
    from sympy.parsing import sympy_parser

    compare("(x + 1)^2", "x^2 + 2x + 1")  # The modules that this loads evaluate texts of their own.
    # Every way in which SymPy turns a text into an expression ends in this call of `eval`.
    sympy_parser.eval_expr = _number_alone
    if sys.platform != "win32":
        import resource

        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    for line in sys.stdin:
        _end_after(math.ceil(time_limit) + _SPARE_SECONDS)
        print(compare(*json.loads(line)), flush=True)
        _end_after(0)


def _end_after(seconds: int) -> None:
    """Have the system end this process, in case the one that would do so has been killed."""
    if sys.platform != "win32":
        signal.alarm(seconds)


if __name__ == "__main__":
    main(float(sys.argv[1]))
