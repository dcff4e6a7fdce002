"""Giving a suite's rows, its columns and its stored datasets names that no two of them share."""

from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from evalcore.records.models import Model
from evalcore.records.options import ModelReference
from evalcore.records.suites import Identity, SuiteModel, SuiteRound
from evalcore.records.text import as_typed, clip, fold, unique
from evalcore.store import Store
from evalcore.suites.columns import ColumnPlan
from evalcore.suites.history import same_name
from evalcore.suites.identities import FILE, match, model_identity, numbered

_DETAIL_CHARS = 40


def name_columns(
    store: Store, columns: Sequence[ColumnPlan], earlier: Sequence[SuiteRound]
) -> None:
    """Name each column, and each dataset that is read from files. `earlier` is newest first."""
    identities = numbered([column.identity for column in columns])
    for column, identity in zip(columns, identities, strict=True):
        column.identity = identity
    _restore_dataset_names(store, columns, earlier)
    _keep_datasets_apart(columns)
    names = _distinct_names(
        given=[column.entry.name for column in columns],
        usual=[column.plan.dataset.name for column in columns],
        details=[_details_of_column(column) for column in columns],
        taken=set(),
    )
    for column, name in zip(columns, names, strict=True):
        column.name = name


def _restore_dataset_names(
    store: Store, columns: Sequence[ColumnPlan], earlier: Sequence[SuiteRound]
) -> None:
    """Store a file under the name that it had the last time, even if that has been renamed."""
    now = {str(number): column.identity for number, column in enumerate(columns)}
    waiting = {number for number in now if columns[int(number)].plan.unstored_cases}
    for suite_round in earlier:
        if not waiting:
            return
        then = {column.name: column for column in suite_round.columns}
        matched = match(now, {name: column.identity for name, column in then.items()})
        for number in waiting & matched.keys():
            column, before = columns[int(number)], then[matched[number]]
            if before.identity.sources != column.identity.sources:
                continue
            for run in store.runs.among(list(before.runs.values()))[:1]:
                column.plan.dataset = column.plan.dataset.replace(name=run.dataset.name)
                waiting.discard(number)


def _keep_datasets_apart(columns: Sequence[ColumnPlan]) -> None:
    """Keep two files of one name, or two sheets, from being stored as versions of each other."""
    contents: dict[str, set[tuple[object, ...]]] = {}
    for column in columns:
        contents.setdefault(fold(column.plan.dataset.name), set()).add(_content_of(column))
    stored = [column.plan.dataset.name for column in columns if not column.plan.unstored_cases]
    taken = {*stored, *(column.plan.dataset.name for column in columns)}
    new_names: dict[tuple[object, ...], str] = {}
    for column in columns:
        dataset, content = column.plan.dataset, _content_of(column)
        if column.plan.unstored_cases and len(contents[fold(dataset.name)]) > 1:
            if content not in new_names:
                detail = _place_of(column, columns)
                name = f"{dataset.name} ({detail})" if detail else dataset.name
                is_free = not detail and name not in (*stored, *new_names.values())
                new_names[content] = name if is_free else unique(name, taken)
            column.plan.dataset = dataset.replace(name=new_names[content])


def _content_of(column: ColumnPlan) -> tuple[object, ...]:
    return column.identity.sources, column.plan.dataset.fingerprint


def _place_of(column: ColumnPlan, columns: Sequence[ColumnPlan]) -> str:
    """Say where a dataset comes from, in a way that its name does not: its sheet, folder or file."""
    source = column.identity.sources[0]
    if not source.startswith(FILE):
        return ""
    path = PurePosixPath(source.removeprefix(FILE))
    namesakes = [each for each in columns if each.identity.sources[0] != source]
    if column.entry.sheet:
        place = column.entry.sheet
    elif any(_is_beside(each.identity.sources[0], path) for each in namesakes):
        place = path.suffix.removeprefix(".")
    else:
        place = path.parent.name
    return place.replace("@", " ")  # In a dataset's name, it would begin a version.


def _is_beside(source: str, path: PurePosixPath) -> bool:
    """Whether a source is a file that differs from a path in its ending alone."""
    other = PurePosixPath(source.removeprefix(FILE))
    return source.startswith(FILE) and (other.parent, other.stem) == (path.parent, path.stem)


def _details_of_column(column: ColumnPlan) -> dict[str, str]:
    spec, entry = column.plan.specs[0], column.entry
    scoring = spec.scoring
    scorers = [scorer.name for scorer in scoring.scorers]
    if scoring.rubric:
        scorers.append(scoring.rubric.name)
    pinned = any("@" in reference for reference in entry.datasets)
    is_pinned = pinned and not column.plan.unstored_cases
    return {
        "version": f"version {column.plan.dataset.version}" if is_pinned else "",
        "metric": entry.metric or "",
        "scorers": ", ".join(scorers),
        "judge": scoring.judge.label if scoring.judge else "",
        "limit": f"{spec.limit:,} cases" if spec.limit else "",
        **{name: f"{name} {value}" for name, value in entry.chosen().items()},
    }


def name_rows(
    entries: Sequence[SuiteModel], columns: Sequence[ColumnPlan]
) -> tuple[list[str], dict[str, Identity]]:
    """Give each run's model the name of its row.

    Returns:
        The rows in order, and what those of the suite's own models stand for.
    """
    models = columns[0].models[: len(entries)]
    taken = {name for column in columns for name in _other_functions(column)}
    rows = _distinct_names(
        given=[entry.name for entry in entries],
        usual=[model.label for model in models],
        details=list(map(_details_of_model, entries, models)),
        taken=taken,
    )
    recorded_rows: dict[str, str] = {}
    for column in columns:
        unlisted = [_own_name(spec.model) for spec in column.plan.specs[len(entries) :]]
        _relabel(column, [*rows, *_rows_of_recorded(unlisted, recorded_rows, taken)])
    identities = _without_lookalikes(entries, list(map(model_identity, entries, models)))
    return [*rows, *recorded_rows.values()], dict(zip(rows, numbered(identities), strict=True))


def _own_name(model: Model) -> str:
    """The name of a model that a dataset records, or of the workspace's default model."""
    return model.name if model.source == "recorded" else model.label


def _details_of_model(entry: SuiteModel, model: Model) -> dict[str, str]:
    details = {name: f"{name} {value}" for name, value in entry.chosen().items()}
    reference = as_typed(entry.model).partition(":")[2] if isinstance(entry.model, str) else ""
    server = urlsplit(model.connection.base_url).netloc if model.connection else ""
    return {"reference": reference, "server": server, **details}


def _other_functions(column: ColumnPlan) -> set[str]:
    """The names of the functions that score a dataset or judge it."""
    return column.plan.functions.keys() - {spec.model.label for spec in column.plan.specs}


def _rows_of_recorded(names: Sequence[str], known: dict[str, str], taken: set[str]) -> list[str]:
    """Find the row of each of a dataset's own models. `known` gains those that are new."""
    rows: list[str] = []
    for name in names:
        # A name that the dataset spells in two ways is two models.
        same = same_name(name, [each for each in known if each == name or each not in names])
        if same is None or known[same] in rows:
            same = unique(name, set(known))
            known[same] = unique(name, taken)
        rows.append(known[same])
    return rows


def _relabel(column: ColumnPlan, rows: Sequence[str]) -> None:
    plan = column.plan
    functions = {name: plan.functions[name] for name in _other_functions(column)}
    for spec, row in zip(plan.specs, rows, strict=True):
        if spec.model.source == "function":
            functions[row] = plan.functions[spec.model.label]
    plan.functions = functions
    plan.specs = [
        spec.replace(model=spec.model.replace(label=row))
        for spec, row in zip(plan.specs, rows, strict=True)
    ]


def _without_lookalikes(
    entries: Sequence[SuiteModel], identities: list[Identity]
) -> list[Identity]:
    """Take the sources from different functions or endpoints that nothing tells apart next week."""
    given: dict[Identity, list[ModelReference]] = {}
    for entry, identity in zip(entries, identities, strict=True):
        if not isinstance(entry.model, str) and entry.model not in given.setdefault(identity, []):
            given[identity].append(entry.model)
    return [
        identity.replace(sources=()) if len(given.get(identity, ())) > 1 else identity
        for identity in identities
    ]


def _distinct_names(
    *,
    given: Sequence[str | None],
    usual: Sequence[str],
    details: Sequence[dict[str, str]],
    taken: set[str],
) -> list[str]:
    """Take each given name, or else the usual one with what tells it from its namesakes.

    The names are added to `taken`.
    """
    names = {index: unique(name, taken) for index, name in enumerate(given) if name}
    counts = Counter(name for index, name in enumerate(usual) if index not in names)
    for index, name in enumerate(usual):
        if index in names:
            continue
        detail = ""
        if counts[name] > 1:
            namesakes = [each for each, other in zip(details, usual, strict=True) if other == name]
            detail = _first_difference(details[index], namesakes)
        names[index] = unique(f"{name} ({detail})" if detail else name, taken)
    return [names[index] for index in range(len(usual))]


def _first_difference(own: dict[str, str], namesakes: Sequence[dict[str, str]]) -> str:
    for key, text in own.items():
        if text and any(other.get(key) != text for other in namesakes):
            return clip(text, _DETAIL_CHARS)
    return ""
