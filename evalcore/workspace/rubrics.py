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
    """Saving adds a version. Runs keep the version that they used."""

    def __init__(self, inputs: InputResolver) -> None:
        self._inputs = inputs

    def all(self) -> dict[str, Rubric]:
        """The latest version of each."""
        return self._inputs.rubrics()

    def get(self, name: str) -> Rubric:
        """NAME, NAME@VERSION or a file."""
        return self._inputs.rubric(name)

    def versions(self, name: str) -> list[Rubric]:
        """Oldest first."""
        return self._inputs.rubric_versions(name)

    def save(self, rubric: Rubric) -> Rubric:
        """Store it as the next version of its name, unless nothing has changed."""
        if "@" in rubric.name:
            raise EvalcoreError("A rubric's name cannot hold “@”, which comes before a version.")
        known = self.all()
        name = find_name(rubric.name, known) or rubric.name
        if name in known and known[name].fingerprint == rubric.fingerprint:
            return known[name]
        return self._inputs.saved_rubrics.add_version(
            name, rubric.replace(name=name), first=1 + (name in PRESETS)
        )

    def read(self, file: Source) -> Rubric:
        """The rubric in a YAML or JSON file. It is not stored."""
        return parse_rubric(load(file))

    def prompt(
        self, rubric: Rubric, dataset: Dataset, answers: Sequence[tuple[Case, Answer]]
    ) -> str:
        """What a judge would be sent for the first of these answers, or for a blank case."""
        rubric_template(rubric, dataset.column_names).require_known("The rubric")
        case, answer = answers[0] if answers else (Case("", "(the input)"), Answer("(the answer)"))
        anyone = Model(label="", source="provider", name="")
        judge = RubricJudge(anyone, rubric, dataset.column_names, dataset.cell)
        request = judge.request(case, case.readable_input, answer.output or "")
        return "\n\n".join(message["content"] for message in request.messages)

    def export(self, rubric: Rubric, *, as_json: bool = False) -> str:
        """As YAML or JSON that `read` takes."""
        if as_json:
            return rubric.model_dump_json(indent=2)
        return to_yaml(
            rubric.model_dump(mode="json", exclude_defaults=True)
            | {"passing_score": rubric.passing_score}
        )
