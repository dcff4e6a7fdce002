"""The files in an upload form, and the way from them to a dataset. No step is taken twice."""

from collections.abc import Container, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import streamlit as st

from evalcore.datasets import Table
from evalcore.datasets.joining import ChosenTable, Joined, match_choices
from evalcore.datasets.joining.keys import question_keys
from evalcore.records.columns import Columns
from evalcore.records.doubts import Doubt, DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import file_stem
from evalcore.records.hints import Hint
from evalcore.records.scales import Scale, ScaleChoice
from evalcore.records.text import first_free
from pages.common.shell import workspace
from pages.parts.datasets.choices import FileChoices
from pages.parts.datasets.reading import UploadedTable, remembered

_PREFIX = "dropped"
_FILE_PREFIX = f"{_PREFIX} file"


@dataclass
class DroppedFile:
    """One of the files in the form.

    Attributes:
        id: What tells it from every other upload.
        uploaded_name: Its own name, which another file can have too.
        source: The file, with the choices about reading it.
        table: Its cells, or None if it cannot be read.
        choices: What the visitor has decided about its columns.
        roles: The roles of its columns, as far as they are known.
        doubts: What must still be asked about it.
    """

    id: str
    uploaded_name: str
    source: UploadedTable
    table: Table | None = None
    choices: FileChoices = field(default_factory=lambda: FileChoices([]))
    roles: Columns = field(default_factory=Columns)
    doubts: list[Doubt] = field(default_factory=list)


@dataclass
class SharedChoices:
    """What the visitor has decided about all the files together.

    Attributes:
        name: The dataset's name, or "" for the one that the files suggest.
        match: The column on which the files are joined, or None to guess it.
        scales: The changes to the proposed scales, by the name of the score.
        last_scales: The scales that last gave a dataset. They stay in view while a change to them
            gives none, so that it can be taken back.
        last_models: For the same reason, each file's models by the file's id: the name that each
            has, by the name that it has by default.
        last_joined: The ids of the files, if they gave a dataset when the form was last drawn.
    """

    name: str = ""
    match: str | None = None
    scales: dict[str, ScaleChoice] = field(default_factory=dict)
    last_scales: dict[str, Scale] = field(default_factory=dict)
    last_models: dict[str, dict[str, str]] = field(default_factory=dict)
    last_joined: list[str] = field(default_factory=list)


class DroppedFiles:
    """What the files in the form come to, with all that the visitor has decided.

    Attributes:
        files: The files, without any that was dropped a second time.
        shared: The decisions about all of them.
        errors: Why there is no dataset, unless it is for a doubt.
        joined: The dataset and how it was made, or None while there is an error or a doubt.
        match_choices: What the files can be joined on.
    """

    def __init__(self, uploads: Sequence[st.typing.UploadedFile], suite: str | None) -> None:
        """Files for a `suite` are read like its earlier ones, if they have the same columns."""
        self._suite = suite
        self.shared: SharedChoices = st.session_state.setdefault(
            f"{_PREFIX} choices", SharedChoices()
        )
        self.errors: list[EvalcoreError] = []
        self.joined: Joined | None = None
        _forget_removed_files(uploads)
        self.files = [self._read(upload, name) for name, upload in _by_name(uploads).items()]
        self.match_choices = match_choices(self._tables(Columns()))
        if self.shared.match not in self.match_choices:
            self.shared.match = None
        try:
            self._guess()
            if not self.errors and not any(file.doubts for file in self.files):
                self._build()
        except DoubtError as error:
            by_name = {file.source.name: file for file in self.files}
            for doubt in error.doubts:
                by_name.get(doubt.file, self.files[0]).doubts.append(doubt)
        except EvalcoreError as error:
            if not self.errors:  # Otherwise it may only follow from the file that is unreadable.
                self.errors.append(error)

    @property
    def score_names(self) -> list[str]:
        """The names of the scores and of people's grades, in all the files."""
        names = [name for file in self.files for name in file.roles.names_of("score", "grade")]
        return list(dict.fromkeys(names))

    def questions(self) -> list[set[str]]:
        """Each file's questions. A file that is unreadable or has no input has none."""
        tables = self._tables(Columns())
        return remembered(
            f"{_PREFIX} questions",
            (self._inputs(tables), [file.roles for file in self.files]),
            lambda: [
                set(question_keys(file.table, file.roles)) if file.table else set()
                for file in self.files
            ],
        )

    def each_alone(self) -> list[Joined]:
        """Make a dataset of each file, unless one does not make its own."""
        if not all(file.table for file in self.files):
            return []
        tables = self._tables(Columns(scales=self._scales()))
        try:
            return remembered(
                f"{_PREFIX} datasets",
                self._inputs(tables),
                lambda: [workspace().datasets.preview_files([table]) for table in tables],
            )
        except EvalcoreError:
            return []

    def _scales(self) -> dict[str, ScaleChoice]:
        names = self.score_names
        return {name: scale for name, scale in self.shared.scales.items() if name in names}

    def _read(self, upload: st.typing.UploadedFile, name: str) -> DroppedFile:
        key = f"{_FILE_PREFIX} {upload.file_id}"
        file = DroppedFile(upload.file_id, upload.name, UploadedTable(upload, f"{key} table", name))
        try:
            file.table = file.source.read()
        except EvalcoreError as error:
            message = str(error)
            self.errors.append(EvalcoreError(message if name in message else f"{name}: {message}"))
            return file
        choices: FileChoices | None = st.session_state.get(f"{key} choices")
        if choices is None or choices.columns != file.table.columns:
            choices = st.session_state[f"{key} choices"] = FileChoices(file.table.columns)
            suites = workspace().suites
            if self._suite and (earlier := suites.earlier_roles(self._suite, file.table.columns)):
                choices.start_from(earlier)
        file.choices = choices
        file.roles = choices.last_guess.updated(choices.chosen)
        return file

    def _guess(self) -> None:
        readable = [file for file in self.files if file.table]
        if not readable:
            return
        tables = self._tables(Columns())
        guesses = remembered(
            f"{_PREFIX} guesses",
            self._inputs(tables),
            lambda: workspace().datasets.guess_files(tables, self.shared.match),
        )
        for file, guess in zip(readable, guesses, strict=True):
            file.roles = file.choices.last_guess = guess.columns
            file.doubts = list(guess.doubts)

    def _build(self) -> None:
        shared = self.shared
        tables = self._tables(Columns(scales=self._scales()))
        joined = remembered(
            f"{_PREFIX} dataset",
            self._inputs(tables),
            lambda: workspace().datasets.preview_files(tables, shared.match),
        )
        shared.last_scales = joined.draft.dataset.scores | joined.draft.dataset.grades
        shared.last_models = {
            file.id: given.models for file, given in zip(self.files, joined.files, strict=True)
        }
        _require_distinct_models(joined)
        self.joined = (
            replace(joined, draft=joined.draft.named(shared.name)) if shared.name else joined
        )

    def _tables(self, shared: Columns) -> list[ChosenTable]:
        return [
            ChosenTable(
                file.table, file.choices.chosen.updated(shared), PurePath(file.uploaded_name)
            )
            for file in self.files
            if file.table
        ]

    def _inputs(self, tables: Sequence[ChosenTable]) -> object:
        """All that decides what these tables give, without their cells."""
        versions = [file.source.version for file in self.files]
        return versions, [table.chosen for table in tables], self.shared.match


def forget_all() -> None:
    """Free all that was read, because the form holds no file any more."""
    for key in st.session_state:
        if str(key).startswith(f"{_PREFIX} "):
            del st.session_state[key]


def _forget_removed_files(uploads: Sequence[st.typing.UploadedFile]) -> None:
    kept = tuple(f"{_FILE_PREFIX} {upload.file_id} " for upload in uploads)
    for key in st.session_state:
        if str(key).startswith(f"{_FILE_PREFIX} ") and not str(key).startswith(kept):
            del st.session_state[key]


def _by_name(uploads: Sequence[st.typing.UploadedFile]) -> dict[str, st.typing.UploadedFile]:
    """Number the files that share a name, and leave out a file that was dropped again."""
    by_name: dict[str, st.typing.UploadedFile] = {}
    for upload in uploads:
        namesakes = [other for other in by_name.values() if other.name == upload.name]
        if any(other.getvalue() == upload.getvalue() for other in namesakes):
            continue
        by_name[_free_file_name(upload.name, by_name)] = upload
    return by_name


def _free_file_name(name: str, taken: Container[str]) -> str:
    stem = file_stem(name)
    return first_free(name, taken.__contains__, lambda n: f"{stem} ({n}){name.removeprefix(stem)}")


def _require_distinct_models(joined: Joined) -> None:
    """Refuse one name for two models, which would make the answers of one repeats of the other's."""
    with_answers = [file for file in joined.files if file.holds == "answers"]
    default_names: dict[str, str] = {}
    for file in with_answers or joined.files:
        for default_name, name in file.models.items():
            if default_names.setdefault(name.casefold(), default_name) != default_name:
                raise EvalcoreError(
                    f"Two models would be named “{name}”. Give each its own name "
                    f"({Hint.MODEL_NAME})."
                )
