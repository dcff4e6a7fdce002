"""Rubrics in a workspace."""

from collections.abc import Sequence

from evalcore.jobs.planning.input_resolver import InputResolver, parse_rubric
from evalcore.records.base import to_yaml
from evalcore.records.datasets import Case, Dataset
from evalcore.records.errors import EvalcoreError
from evalcore.records.files import Source, load
from evalcore.records.models import Model
from evalcore.records.results import Answer
from evalcore.records.rubrics import Rubric
from evalcore.records.text import find_name
from evalcore.scorers.judges.presets import PRESETS
from evalcore.scorers.judges.rubric import RubricJudge, rubric_template


class Rubrics:
    """A workspace's rubrics, built in and saved, reached as `workspace.rubrics`.

    Saving a rubric adds a version, and each run keeps the version that it used.
    """

    def __init__(self, inputs: InputResolver) -> None:
        self._inputs = inputs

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

    def save(self, rubric: Rubric) -> Rubric:
        """Store a rubric as the next version of its name.

        Args:
            rubric: The rubric. Its `version` is ignored.

        Returns:
            The new version, or the latest one if nothing has changed.

        Raises:
            EvalcoreError: The name holds "@".
        """
        if "@" in rubric.name:
            raise EvalcoreError("A rubric's name cannot hold “@”, which comes before a version.")
        latest = self.all()
        name = find_name(rubric.name, latest) or rubric.name
        if name in latest and latest[name].fingerprint == rubric.fingerprint:
            return latest[name]
        first_saved_version = 2 if name in PRESETS else 1  # A preset is its own first version.
        return self._inputs.saved_rubrics.add_version(
            name, rubric.replace(name=name), first=first_saved_version
        )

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
        request = judge.request(case, case.readable_input, answer.output or "")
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
            return rubric.model_dump_json(indent=2)
        fields = rubric.model_dump(mode="json", exclude_defaults=True)
        fields["passing_score"] = rubric.passing_score
        return to_yaml(fields)
