"""Where the dashboard's own files are: inside the installed package, or else in the checkout."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
BUNDLE = _PACKAGE / "_bundle" if (_PACKAGE / "_bundle").is_dir() else _PACKAGE.parent
