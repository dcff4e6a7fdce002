"""The name under which a judge's votes are stored. Judges that may vote differently never share one."""

from functools import partial
from urllib.parse import urlsplit

from evalcore.providers.registry import takes_base_url
from evalcore.records.models import Model
from evalcore.records.options import Function
from evalcore.records.pairwise import JudgeRecord
from evalcore.records.rubrics import Rubric
from evalcore.records.text import clip, digest
from evalcore.scorers.functions import function_version
from evalcore.store import Store

_CRITERIA_CHARS = 32
_HASH_CHARS = 4


class JudgeNames:
    """The names that the pairwise judges of a workspace have taken."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._records = store.judges

    def get(self, name: str) -> JudgeRecord | None:
        """Return the judge behind a rater's name, unless its votes were cast elsewhere."""
        return self._records.get(name)

    def name_for(self, judge: Model, record: JudgeRecord) -> str:
        """Return the name that a judge has, or would get.

        It is the model's label, with the criteria if there are any. If a judge with other settings
        has voted under that name, this one's settings are added.
        """
        holders = self._records.all()
        for name, holder in holders.items():
            if holder == record and is_name_of(name, judge):
                return name
        details = _criteria_words(record.criteria)
        plain = _with_details(judge.label, details)
        if plain not in holders or not self._is_in_use(plain):
            return plain
        details.append(f"{_settings_words(judge)} #{record.fingerprint[:_HASH_CHARS]}")
        return _with_details(judge.label, details)

    def keep(self, name: str, record: JudgeRecord) -> None:
        """Remember which judge has a name."""
        self._records.put(name, record)

    def _is_in_use(self, name: str) -> bool:
        """A judge that never gave a verdict, as with a mistyped address, does not hold its name."""
        jobs = self._store.jobs.unfinished()
        if any(job.live and model.label == name for job in jobs for model in job.models):
            return True
        return any(not vote.is_on_identical for vote in self._store.votes.judged_after(name, 0))


def is_name_of(name: str, judge: Model) -> bool:
    """Return whether a rater's name is a judge's label, with or without details after it."""
    return f"{name} (".startswith(f"{judge.label} (")


def judge_fingerprint(judge: Model, function: Function | None = None) -> str:
    """Hash what changes a judge's verdicts.

    Its price and its connection's limits do not. Nor does its token cap, since asking again with a
    higher one is the usual way to mend cut-off verdicts.
    """
    kind = address = ""
    if judge.connection:
        kind = judge.connection.kind
        address = _own_address(judge)
    code = _function_fingerprint(function) if function else ""
    return digest(judge.name, kind, address, repr(_verdict_settings(judge)), code)


def _own_address(judge: Model) -> str:
    """Return the address, unless a provider's or a connection's name already says which server it is."""
    if judge.connection and (judge.address_given or takes_base_url(judge.connection.name)):
        return judge.connection.base_url
    return ""


def _verdict_settings(judge: Model) -> dict[str, object]:
    return {
        name: value for name, value in judge.chosen().items() if name not in ("max_tokens", "tools")
    }


def _function_fingerprint(function: Function) -> str:
    """Hash a function's source, and the texts that it was made with, such as a model's name."""
    values: list[object] = []
    while isinstance(function, partial):
        values += [*function.args, *function.keywords.values()]
        function = function.func
    values += getattr(function, "__defaults__", None) or ()
    values += [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    values += getattr(getattr(function, "__self__", function), "__dict__", {}).values()
    texts = [str(value) for value in values if isinstance(value, str | float)]
    return digest(function_version(function), *texts)


def _criteria_words(criteria: str | Rubric | None) -> list[str]:
    """Say in a few words what a judge goes by. A hash stands for what the words leave out."""
    if criteria is None:
        return []
    if isinstance(criteria, Rubric):
        # A rubric from a file has no version of its own, so its name alone does not identify it.
        return [f"rubric {criteria.name} v{criteria.version} #{criteria.fingerprint[:_HASH_CHARS]}"]
    start = clip(criteria, _CRITERIA_CHARS)
    if start == criteria:
        return [f"“{start}”"]
    return [f"“{start}” #{digest(criteria)[:_HASH_CHARS]}"]


def _settings_words(judge: Model) -> str:
    if judge.connection is None:
        return "another version"
    words = []
    if judge.name not in judge.label:
        words.append(judge.name)
    for name, value in _verdict_settings(judge).items():
        words.append("own system prompt" if name == "system" else f"{name} {value}")
    if address := _own_address(judge):
        words.append(f"at {urlsplit(address).netloc.rpartition('@')[2]}")
    return ", ".join(words) or "other settings"


def _with_details(label: str, details: list[str]) -> str:
    return f"{label} ({', '.join(details)})" if details else label
