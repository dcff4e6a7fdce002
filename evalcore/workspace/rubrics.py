"""Rubrics in a workspace."""

import warnings
from collections.abc import Sequence
from functools import partial
from typing import Any

from evalcore.analysis.labels.seen import with_shown_questions
from evalcore.jobs.planning.input_resolver import InputResolver, parse_rubric
from evalcore.records.base import to_yaml
from evalcore.records.datasets import Case, Dataset
from evalcore.records.deletions import Deletion
from evalcore.records.errors import EvalcoreError, NameTakenError
from evalcore.records.files import Source, load
from evalcore.records.models import Model
from evalcore.records.options import Function, ProviderOptions
from evalcore.records.results import Answer
from evalcore.records.rubrics import Rubric
from evalcore.records.text import find_name, fold
from evalcore.reports.sentences.rubrics import rubric_cautions, rubric_changes
from evalcore.scorers.judges.presets import PRESETS
from evalcore.scorers.judges.rubric import RubricJudge, rubric_template
from evalcore.store import Store
from evalcore.workspace.jobs import Jobs
from evalcore.workspace.rubric_drafting import RubricDrafting

_MAX_CHANGES_NAMED = 5


class Rubrics:
    """A workspace's rubrics, built in and saved, reached as `workspace.rubrics`.

    Saving a rubric adds a version, and each run keeps the version that it used. A rubric that keeps
    a guideline or an example of a saved version inherits that version's `tuned_on`. One that was
    changed after a trial gets the questions whose cases that trial opened to view.
    """

    def __init__(self, store: Store, inputs: InputResolver, jobs: Jobs) -> None:
        self._store = store
        self._inputs = inputs
        self._jobs = jobs
        self.drafting = RubricDrafting(store, inputs)

    def all(self) -> dict[str, Rubric]:
        """List the rubrics.

        Returns:
            The latest version of each, by name.
        """
        return self._inputs.rubrics()

    def get(self, name: str) -> Rubric:
        """Find a rubric.

        Args:
            name: NAME for the latest version, NAME@VERSION, or the path of a YAML or JSON file.

        Returns:
            The rubric.

        Raises:
            EvalcoreError: There is no such rubric or file, or the file is not a valid rubric.
        """
        return self._inputs.rubric(name)

    def versions(self, name: str) -> list[Rubric]:
        """List the versions of a rubric.

        Args:
            name: The rubric's exact name.

        Returns:
            Its versions, oldest first. The list is empty if there is no such rubric.
        """
        return self._inputs.rubric_versions(name)

    def draft(
        self,
        description: str,
        model: str | Function | None = None,
        *,
        dataset: Dataset | str | None = None,
        **options: Any,
    ) -> Rubric:
        """Have a model draft a rubric. It is a job with a budget, and the draft is not saved.

        Whatever had to be mended in the model's reply is given as a warning.

        Args:
            description: What matters in an answer, in a sentence or a few.
            model: "PROVIDER:NAME", a saved model's name, or a function from prompt to text. By
                default it is the workspace's judge.
            dataset: A dataset, its name or its file. The model is told the names of its columns,
                and is sent none of its cases or grades.
            **options: The budget and limits, such as `budget_usd`, `base_url`, `no_cache` or
                `judge_max_tokens`.

        Returns:
            The draft, under a name that no rubric has. Pass it to `save` to keep it.

        Raises:
            EvalcoreError: An argument is not valid, the budget is too small, or the model gave no
                draft that could be used.
        """
        chosen = ProviderOptions.parse(options, "An option")
        plan = self.drafting.plan(description, model, chosen, dataset)
        functions = {plan.model.label: model} if callable(model) else {}
        (job,) = self._jobs.execute(self.drafting.create(plan), functions=functions)
        drafted = self.drafting.result(job)
        if drafted is None:
            raise EvalcoreError(job.reason)
        for note in (*drafted.notes, *rubric_cautions(drafted.rubric)):
            warnings.warn(note, stacklevel=2)
        return drafted.rubric

    def save(self, rubric: Rubric, *, replace: bool = False) -> Rubric:
        """Store a rubric as the next version of its name.

        Args:
            rubric: The rubric. Its `version` is ignored.
            replace: Whether it may become the next version of what seems to be another rubric.

        Returns:
            The new version, or the latest one if nothing has changed.

        Raises:
            EvalcoreError: The name holds "@".
            NameTakenError: Another rubric's name differs only in letter case, spaces or
                punctuation; or a built-in rubric has the name, and none of the criteria.
        """
        with self._store.database.locked():
            latest = self._holder_of_name(rubric)
            if latest and not replace and not _is_revision(rubric, latest):
                raise _name_taken(rubric, latest)
            return self._add_version(rubric)

    def create(self, rubric: Rubric, *, replace: bool = False) -> Rubric:
        """Store a rubric that is meant to be new.

        Args:
            rubric: The rubric. Its `version` is ignored.
            replace: Whether it may become the next version of a rubric that has its name.

        Returns:
            The stored rubric, or the one of that name if it is the same.

        Raises:
            EvalcoreError: The name holds "@".
            NameTakenError: A different rubric has the name.
        """
        with self._store.database.locked():
            latest = self._holder_of_name(rubric)
            if latest and not replace:
                raise _name_taken(rubric, latest)
            return self._add_version(rubric)

    def revise(self, original: Rubric, edited: Rubric, *, replace: bool = False) -> Rubric:
        """Store an edited rubric, unless that would undo what was saved in the meantime.

        Args:
            original: The version that the editing started from.
            edited: The result. Under another name it is a new rubric, as in `create`.
            replace: Whether it may take the place of a later version, or of another rubric.

        Returns:
            The new version, or the latest one if nothing has changed.

        Raises:
            EvalcoreError: The name holds "@".
            NameTakenError: The rubric has changed since `original`, or the new name is taken.
        """
        edited = edited.replace(tuned_on=(*original.tuned_on, *edited.tuned_on))
        if edited.name != original.name:
            edited = with_shown_questions(self._store, edited, tried_as=original.name)
            return self.create(edited, replace=replace)
        with self._store.database.locked():
            latest = self._holder_of_name(edited)
            if latest and not replace and latest.fingerprint != original.fingerprint:
                raise _later_version(original, latest)
            return self._add_version(edited)

    def _holder_of_name(self, rubric: Rubric) -> Rubric | None:
        """Find the latest version under a rubric's name, if there is one and it differs."""
        rubrics = self.all()
        name = find_name(rubric.name, rubrics)
        if name is None or rubrics[name].fingerprint == rubric.fingerprint:
            return None
        return rubrics[name]

    def _add_version(self, rubric: Rubric) -> Rubric:
        if "@" in rubric.name:
            raise EvalcoreError("A rubric's name cannot hold “@”, which comes before a version.")
        latest = self.all()
        name = find_name(rubric.name, latest) or rubric.name
        rubric = self._inputs.with_known_tuning(rubric)
        rubric = with_shown_questions(self._store, rubric, tried_as=name)
        if name in latest and not _adds_anything(rubric, latest[name]):
            return latest[name]
        first_saved_version = 2 if self.is_built_in(name) else 1  # A preset is its own first.
        return self._inputs.saved_rubrics.add_version(
            name, rubric.replace(name=name), first=first_saved_version
        )

    def is_built_in(self, name: str) -> bool:
        """Whether the first version of the rubric with this exact name comes with Evalcore."""
        return name in self._inputs.presets()

    def rename(self, name: str, new_name: str) -> Rubric:
        """Rename every version of a saved rubric, also in runs, gates and the default.

        Returns:
            The latest version.

        Raises:
            EvalcoreError: The rubric is built in, cases name it, or a job is grading with it.
            NameTakenError: Another rubric has the new name.
        """
        from evalcore.workspace.renaming import rename_rubric

        return rename_rubric(self._store, self._inputs, name, new_name)

    def delete(self, name: str, *, dry_run: bool = False) -> Deletion:
        """Delete every saved version of a rubric. A built-in one goes back to its first version.

        The runs that it graded stay, and each keeps its own copy of the rubric.

        Args:
            name: The rubric's name.
            dry_run: Whether only to say what would go, and what depends on it.

        Raises:
            EvalcoreError: There is no such rubric, or it has no saved version.
        """
        from evalcore.workspace import deletion

        find = partial(deletion.of_rubric, self._store, self._inputs, name)
        return deletion.delete(self._store, find, dry_run=dry_run)

    def read(self, file: Source) -> Rubric:
        """Read a rubric from a YAML or JSON file, without storing it.

        Args:
            file: A path, or a file that is already in memory.

        Returns:
            The rubric. If the file gives no name, it is named after the file.

        Raises:
            EvalcoreError: The file cannot be read, or is not a valid rubric.
        """
        return parse_rubric(load(file))

    def prompt(
        self, rubric: Rubric, dataset: Dataset, answers: Sequence[tuple[Case, Answer]]
    ) -> str:
        """Show what a judge would be sent, without calling one.

        Args:
            rubric: The rubric to apply.
            dataset: The dataset whose columns the rubric may name.
            answers: Cases with their answers. The first is used, or a placeholder if there is none.

        Returns:
            The text of the judge's messages.

        Raises:
            EvalcoreError: The rubric names a column that the dataset lacks.
        """
        rubric_template(rubric, dataset.column_names).require_known("The rubric")
        if answers:
            case, answer = answers[0]
        else:
            case, answer = Case(id="", input="(the input)"), Answer("(the answer)")
        placeholder_model = Model(label="", source="provider", name="")
        judge = RubricJudge(placeholder_model, rubric, dataset.column_names, dataset.cell)
        request = judge.request(
            case.with_columns(answer.columns), case.question, answer.output or ""
        )
        return "\n\n".join(message["content"] for message in request.messages)

    def export(self, rubric: Rubric, *, as_json: bool = False) -> str:
        """Write a rubric as text that `read` takes.

        Args:
            rubric: The rubric.
            as_json: Whether to write JSON in place of YAML.

        Returns:
            The text of the file.
        """
        if as_json:
            return rubric.model_dump_json(indent=2, exclude_none=True)
        fields = rubric.model_dump(mode="json", exclude_defaults=True)
        fields["passing_score"] = rubric.passing_score
        return to_yaml(fields)


def _adds_anything(rubric: Rubric, latest: Rubric) -> bool:
    """Whether a rubric grades differently from the latest version, or was tuned on more labels."""
    has_more_tuning = not set(rubric.tuned_on) <= set(latest.tuned_on)
    return has_more_tuning or rubric.fingerprint != latest.fingerprint


def _is_revision(rubric: Rubric, latest: Rubric) -> bool:
    """Whether a rubric seems meant as the next version, and does not share the name by chance."""
    if rubric.name != latest.name:
        return False
    if latest.name not in PRESETS:
        return True
    names = {fold(criterion.name) for criterion in latest.criteria}
    return any(fold(criterion.name) in names for criterion in rubric.criteria)


def _name_taken(rubric: Rubric, latest: Rubric) -> NameTakenError:
    kind = "built-in rubric" if latest.name in PRESETS else "rubric"
    message = f"There is already a {kind} “{latest.name}”"
    if rubric.name != latest.name:
        message += f", and “{rubric.name}” counts as the same name"
    return NameTakenError(
        f"{message}. This one would become its version {latest.version + 1}, and would be used "
        "in its place from now on."
    )


def _later_version(original: Rubric, latest: Rubric) -> NameTakenError:
    changes = rubric_changes(original, latest)
    if len(changes) > _MAX_CHANGES_NAMED:
        changes[_MAX_CHANGES_NAMED:] = [f"There are {len(changes) - _MAX_CHANGES_NAMED} more."]
    return NameTakenError(
        f"This draft started from version {original.version} of “{latest.name}”, and version "
        f"{latest.version} has been saved since. Saving the draft would undo its changes. "
        + " ".join(changes)
    )
