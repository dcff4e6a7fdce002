"""The versions that must be the same wherever a run's answers are scored."""

import hashlib
import sys
from functools import cache
from importlib import metadata
from pathlib import Path

from evalcore.records.version import __version__

_PACKAGES = (
    "dask distributed cloudpickle pydantic google-re2 regex rapidfuzz math-verify sympy pint "
    "sacrebleu text2num jsonschema"
).split()
"""Those that carry a batch, and those on which a score depends."""

Versions = dict[str, str]


@cache
def installed_versions() -> Versions:
    """The versions of Python, Evalcore and those packages in this process."""
    versions = {
        "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
        "Evalcore": f"{__version__} (code {_code_hash()})",
    }
    for package in _PACKAGES:
        try:
            versions[package] = metadata.version(package)
        except metadata.PackageNotFoundError:
            versions[package] = "none"
    return versions


def _code_hash() -> str:
    """A hash of the source, because two checkouts of one version can score differently."""
    folder = Path(__file__).parents[1]
    hasher = hashlib.sha256()
    for name in sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.py")):
        if not name.startswith("_bundle/"):  # Only a wheel has the dashboard in this folder.
            hasher.update((folder / name).read_bytes().replace(b"\r\n", b"\n"))
    return hasher.hexdigest()[:8]


def mismatch(own: Versions, other: Versions, who: str) -> str | None:
    """A message that names each version in which another process differs. None if there is none."""
    differences = [
        f"{name} {other.get(name, 'none')}, where this machine has {version}"
        for name, version in own.items()
        if other.get(name) != version
    ]
    if not differences:
        return None
    return f"{who} has {'; '.join(differences)}. Install the same versions on every machine."
