"""Naming the models of the joined files.

A file names its models in a column, or in its headers. One that does not is named after itself or
its folder. Files with other cases are parts of one model's answers, and share a name.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from string import ascii_uppercase

from evalcore.datasets.joining import names
from evalcore.datasets.joining.files import ReadFile
from evalcore.datasets.joining.links import SMALL_OVERLAP
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import find_name, fold, listing


def name_models(files: Sequence[ReadFile]) -> list[str]:
    """Fill in each file's `names` and `default_names`. Return warnings about made-up names."""
    with_answers = [file for file in files if file.has_answers]
    with_scores = [file for file in files if file.has_only_scores]
    # Without any answers, the files of scores are the models' own.
    sources, attached = (with_answers, with_scores) if with_answers else (with_scores, [])
    for file in files:
        file.default_names = {model: model for model in file.models}
    unnamed = [file for file in sources if _is_unnamed(file, sources)]
    originals = {file: found for file in unnamed if (found := _original_of(file, sources))}
    sources = [file for file in sources if file not in originals]
    unnamed = [file for file in unnamed if file not in originals]
    for file, name in _names_from_files(unnamed).items():
        file.default_names[file.models[0]] = name
    lettered = _letter_generic_names(unnamed, sources)
    _unify_spellings(sources)
    _separate_namesakes(sources)
    for file in sources:
        file.names = {model: _chosen_name(file, model, sources) for model in file.models}
    for file, original in originals.items():
        file.default_names = {file.models[0]: original.default_names[original.models[0]]}
        file.names = {file.models[0]: original.names[original.models[0]]}
    _refuse_merged_models(sources)
    for file in attached:
        file.names = {model: _owner(file, model, sources) for model in file.models}

    kept = [file for file in lettered if file.names == file.default_names]
    if not kept:
        return []
    origins = ", ".join(f"“{file.names[file.models[0]]}” is from {file.name}" for file in kept)
    return [f"The files do not name their models, so {origins}. Name them ({Hint.MODEL_NAME})."]


def overlap(file: ReadFile, other: ReadFile) -> bool:
    """Whether two files share enough cases to be compared, and so are not parts of one table."""
    smaller = min(len(file.case_set), len(other.case_set))
    return len(file.case_set & other.case_set) >= max(1, SMALL_OVERLAP * smaller)


def _is_unnamed(file: ReadFile, sources: Sequence[ReadFile]) -> bool:
    """Whether a file has one model, and nothing in it says which."""
    if len(file.models) != 1:
        return False
    (model,) = file.models
    table = file.given.table
    if file.names_its_models:
        return names.is_generic(model)
    if not file.has_answers:
        return model == table.stem
    if names.is_generic(model) or (
        model in (table.known.outputs or ()) and not file.given.is_stored
    ):
        return True
    if any(model in other.models for other in sources if other is not file):
        return not names.names_a_model(model)
    # Beside a file that only adds outputs, a column such as "tuned" names its model as it does alone.
    keeps_column = file.given.is_stored or any(other.given.only_outputs for other in sources)
    return not (keeps_column or names.names_a_model(model) or _is_nameless(file))


def _original_of(file: ReadFile, sources: Sequence[ReadFile]) -> ReadFile | None:
    """The file whose answers this one repeats with scores, and after which it is named."""
    if not file.has_answers or not file.columns.having("score", "grade"):
        return None
    for other in sources:
        is_bare = len(other.models) == 1 and not other.columns.having("score", "grade")
        if is_bare and fold(other.given.stem) in fold(file.given.stem):
            ours, theirs = _texts(file, file.models[0]), _texts(other, other.models[0])
            if ours and ours.items() <= theirs.items():
                return other
    return None


def _is_nameless(file: ReadFile) -> bool:
    return names.is_generic(file.given.stem) and names.is_generic(file.folder)


def _names_from_files(files: Sequence[ReadFile]) -> dict[ReadFile, str]:
    groups = _overlapping_groups(files)
    if len(groups) <= 1:
        return {file: _own_name(file, files) for file in files}

    # In a grid of models and subjects, the model is what differs among one subject's files.
    found: dict[ReadFile, str] = {}
    for group in groups:
        if len(group) > 1:
            found |= zip(group, names.differing_parts([file.label for file in group]), strict=True)
    known = set(found.values())
    if len(known) == len(found):
        found = {file: _own_name(file, files) for file in found}
    alone = [file for file in files if file not in found]
    for file in list(alone):
        words = set(names.words_of(file.label))
        fitting = [name for name in known if words.issuperset(names.words_of(name))]
        if len(fitting) == 1:
            found[file] = fitting[0]
            alone.remove(file)
    differing = names.differing_parts([file.label for file in alone])
    if len(alone) == 1 or any(map(names.names_a_model, differing)):
        return found | {file: _own_name(file, files) for file in alone}
    return found | dict.fromkeys(alone, _shared_name(alone) if alone else "")


def _overlapping_groups(files: Sequence[ReadFile]) -> list[list[ReadFile]]:
    groups: list[list[ReadFile]] = []
    for file in files:
        touched = [group for group in groups if any(overlap(file, other) for other in group)]
        groups = [group for group in groups if group not in touched]
        groups.append([*(other for group in touched for other in group), file])
    return groups


def _own_name(file: ReadFile, files: Sequence[ReadFile]) -> str:
    """A file's stem, or its folder if the stem is generic or is that of another file too."""
    stem = file.given.stem
    namesakes = [
        other for other in files if names.without_time(other.given.stem) == names.without_time(stem)
    ]
    if not file.folder or not (len(namesakes) > 1 or names.is_generic(stem)):
        return stem
    shares_folder = any(other.folder == file.folder for other in files if other is not file)
    if not shares_folder:
        return file.folder
    return file.label if len(namesakes) > 1 else stem


def _shared_name(files: Sequence[ReadFile]) -> str:
    """The name of the one model whose answers are spread over these files."""
    shared = names.shared_part([file.label for file in files])
    folders = {file.given.location.parent.name for file in files}
    if names.is_generic(shared) and len(folders) == 1 and names.names_a_model(min(folders)):
        return min(folders)
    return shared or "model"


def _letter_generic_names(
    unnamed: Sequence[ReadFile], sources: Sequence[ReadFile]
) -> list[ReadFile]:
    """Call a model "Model A" or the like where its name would say nothing in a verdict."""
    lettered = []
    for file in unnamed:
        has_rival = any(overlap(file, other) for other in sources if other is not file)
        if has_rival and names.is_generic(file.default_names[file.models[0]]):
            lettered.append(file)
    for file in lettered:
        place = sources.index(file)
        letter = ascii_uppercase[place] if place < len(ascii_uppercase) else str(place + 1)
        file.default_names[file.models[0]] = f"Model {letter}"
    return lettered


def _unify_spellings(files: Sequence[ReadFile]) -> None:
    """Names that differ only in letter case are one model."""
    spellings: dict[str, str] = {}
    for file in files:
        for model, name in file.default_names.items():
            file.default_names[model] = spellings.setdefault(name.casefold(), name)


def _separate_namesakes(files: Sequence[ReadFile]) -> None:
    """Add the file to the name of a model that answers the same cases differently in two files."""
    namesakes: dict[tuple[ReadFile, str], None] = {}
    for file, other in combinations(sorted(files, key=lambda file: not file.given.is_stored), 2):
        other_models = {name: model for model, name in other.default_names.items()}
        for model, name in file.default_names.items():
            if name in other_models and _answer_differently(file, model, other, other_models[name]):
                namesakes |= {(file, model): None, (other, other_models[name]): None}
    taken: Counter[str] = Counter()
    for file, model in namesakes:
        name, origin = file.default_names[model], _own_name(file, files)
        name = origin if fold(name) in fold(origin) else f"{name} ({origin})"
        taken[name] += 1
        file.default_names[model] = name if taken[name] == 1 else f"{name} {taken[name]}"


def _answer_differently(file: ReadFile, model: str, other: ReadFile, other_model: str) -> bool:
    ours, theirs = _texts(file, model), _texts(other, other_model)
    shared = ours.keys() & theirs.keys()
    if len(shared) < max(1, SMALL_OVERLAP * min(len(ours), len(theirs))):
        return False
    if file.given.is_stored:
        # Outputs that are added to a stored dataset again take the place of their earlier version.
        return not other.given.only_outputs and any(ours[case] != theirs[case] for case in shared)
    if not file.has_answers:
        if file.columns.having("retrieved ids") and other.columns.having("retrieved ids"):
            return True
        return not set(file.columns.names_of("score")).isdisjoint(other.columns.names_of("score"))
    is_another_run = file.columns == other.columns and set(file.models) == set(other.models)
    if (
        is_another_run
        or not file.names_its_models
        or any(ours[case] != theirs[case] for case in shared)
    ):
        return True
    # Two runs of a tool can give one answer different verdicts, as against two opponents.
    verdicts, other_verdicts = _verdicts(file, model), _verdicts(other, other_model)
    return any(verdicts[case] != other_verdicts[case] for case in verdicts.keys() & other_verdicts)


def _verdicts(file: ReadFile, model: str) -> dict[int, tuple[str, str]]:
    """In a tool's export, the main score of each of a model's answers."""
    return {
        case: recorded[model][0].scores[0]
        for case, recorded in zip(file.cases, file.part.outputs, strict=True)
        if file.given.table.tool
        and case is not None
        and model in recorded
        and recorded[model][0].scores
    }


def _texts(file: ReadFile, model: str) -> dict[int, tuple[str, ...]]:
    return {
        case: tuple((sample.output or "").strip() for sample in recorded[model])
        for case, recorded in zip(file.cases, file.part.outputs, strict=True)
        if case is not None and model in recorded
    }


def aliases(file: ReadFile, model: str) -> list[str]:
    """The names by which a user may mean one of a file's models, the surest first."""
    found = [file.default_names[model]]
    if len(file.models) == 1:
        found += [file.name, file.label, file.given.stem]
    return list(dict.fromkeys([*found, model]))


def _chosen_name(file: ReadFile, model: str, sources: Sequence[ReadFile]) -> str:
    chosen = file.given.table.known.model_names | file.given.chosen.model_names
    of_others = {name for other in sources for name in other.default_names.values()}
    of_others.discard(file.default_names[model])
    for alias in aliases(file, model):
        if alias in chosen and alias not in of_others:
            if not chosen[alias].strip():
                raise EvalcoreError(f"The model “{alias}” needs a name ({Hint.MODEL_NAME}).")
            return chosen[alias].strip()
    return file.default_names[model]


def _refuse_merged_models(files: Sequence[ReadFile]) -> None:
    """Files may share a name, which makes them repeats. The models of one file may not."""
    for file in files:
        for name, times in Counter(file.names.values()).items():
            if times > 1:
                raise EvalcoreError(
                    f"Two models of {file.name} would be named “{name}”. Give each its own name "
                    f"({Hint.MODEL_NAME})."
                )


def _owner(scores: ReadFile, model: str, sources: Sequence[ReadFile]) -> str:
    """The model whose answers a file's scores are about, or a name of their own if none fits."""
    wanted = _chosen_name(scores, model, sources)
    answering = [file for file in sources if file.case_set & scores.case_set]
    known = [
        (alias, name)
        for file in answering
        for own, name in file.names.items()
        for alias in (name, *aliases(file, own))
    ]
    everyone = list(dict.fromkeys(name for _, name in known))
    if exact_name := find_name(wanted, everyone):
        return exact_name
    for simplify in (fold, _bare_name):
        owners = {name for alias, name in known if simplify(alias) == simplify(wanted) != ""}
        if len(owners) == 1:
            return owners.pop()
    if not _is_unnamed(scores, [scores]) or wanted != scores.default_names[model]:
        return wanted
    if len(everyone) == 1:
        return everyone[0]
    neighbours = {
        name for file in answering if file.folder == scores.folder for name in file.names.values()
    }
    if scores.folder and len(neighbours) == 1:
        return neighbours.pop()
    raise EvalcoreError(
        f"{scores.name} does not say whose answers it scores. Give its model, “{wanted}”, the name "
        f"of one of {listing(everyone)} ({Hint.MODEL_NAME})."
    )


def _bare_name(name: str) -> str:
    """A model's name without its provider, its date, and words such as "answers" or "scores"."""
    name = re.sub(r":\d{8}.*", "", name.rpartition("/")[2])
    return "".join(names.own_words(name))
