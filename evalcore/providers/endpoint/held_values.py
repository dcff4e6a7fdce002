"""The values that this process has read from variables for endpoints' secrets.

Like a provider's key in a variable, such a value is never written to a file. So the dashboard cannot
use one that a command has read.
"""

import json
import os
from functools import cache
from pathlib import Path

_HANDED_OVER = "EVALCORE_HELD_VALUES"


def held_values(home: Path) -> dict[str, str]:
    """The values for one workspace, by their marks. Changes to the result are kept."""
    return _by_workspace().setdefault(str(home.resolve()), {})


def environment_for_worker(home: Path) -> dict[str, str]:
    """The variable that hands the values to a process which works on this one's jobs."""
    return {_HANDED_OVER: json.dumps({str(home.resolve()): held_values(home)})}


@cache
def _by_workspace() -> dict[str, dict[str, str]]:
    return dict(json.loads(os.environ.pop(_HANDED_OVER, "{}")))
