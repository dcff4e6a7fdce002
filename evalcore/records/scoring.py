"""How a run is scored, and the fingerprints that tell whether two runs were scored alike."""

from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field, PositiveInt

from evalcore.records.base import Record
from evalcore.records.models import Model
from evalcore.records.results import CHECKS, FILE, JUDGE, PYTHON, Result
from evalcore.records.retrieval import RetrievalMetric
from evalcore.records.rubrics import Rubric
from evalcore.records.scales import Scale
from evalcore.records.text import digest, fold

Fraction = Annotated[float, Field(ge=0, le=1)]
FILE_PREFIX = "file's "
"""What is put before the name of a file's score if that name means something else in a run."""


class ScorerSpec(Record):
    """A scorer with its settings."""

    name: str
    """The name of its score, which is unique within a run."""
    kind: str
    options: dict[str, Any] = Field(default_factory=dict)
    version: int = 1
    """The version of the scorer's rules."""


class FileScore(Record):
    """A score that the dataset's file already gives each answer.

    Attributes:
        name: The name of the score, which is unique within a run.
        column: Its name in the dataset.
        scale: How its cells are read.
        decides: Whether it counts for pass and fail. Otherwise it stands beside the scores that do.
        retrieval: The metric, if it is worked out from the file's ids of documents and has no cells.
    """

    name: str
    column: str
    scale: Scale
    decides: bool
    retrieval: RetrievalMetric | None = None

    @property
    def fingerprint(self) -> str:
        """A hash that is equal where two files' values can be compared. The passing mark is not in it."""
        scale = self.scale
        limits = f"{scale.low:g} {scale.high:g} {scale.lower_is_better}"
        return digest(FILE, fold(self.column) or self.column, limits)


class Scoring(Record):
    """The scorers, the rubric, the judge and the file's scores that grade the answers of a run."""

    scorers: tuple[ScorerSpec, ...] = ()
    threshold: Fraction | None = None
    judge: Model | None = None
    rubric: Rubric | None = None
    case_rubrics: dict[str, Rubric] = Field(default_factory=dict)
    """The rubrics that single cases name."""
    judge_sample: PositiveInt | None = None
    judge_unscored: bool = False
    """The judge is asked only where a scorer cannot tell, and its verdict stands for that scorer's."""
    file_scores: tuple[FileScore, ...] = ()
    """The scores that the file gives a recorded model. If one of them decides, it is the first."""

    @property
    def has_own_grader(self) -> bool:
        """Whether a scorer or a rubric grades the answers, and not only their file."""
        return bool(self.scorers) or self.rubric is not None

    @property
    def main_file_score(self) -> FileScore | None:
        """The file's score that alone decides pass and fail, if there is one."""
        return None if self.is_empty or self.has_own_grader else self.file_scores[0]

    @property
    def retrieval_scores(self) -> tuple[FileScore, ...]:
        """The hit rate, the recall and the MRR, if the run has them."""
        return tuple(spec for spec in self.file_scores if spec.retrieval)

    @property
    def written_scores(self) -> tuple[FileScore, ...]:
        """The scores that are written in the file's own cells."""
        return tuple(spec for spec in self.file_scores if not spec.retrieval)

    def file_score(self, name: str) -> FileScore | None:
        """The file's score that has this name in the run."""
        return next((spec for spec in self.file_scores if spec.name == name), None)

    def scale_of(self, name: str) -> Scale | None:
        """The scale of the file's score or the yes/no question that has this name in the run."""
        file_score = self.file_score(name)
        return file_score.scale if file_score else self.yes_no_scale(name)

    def yes_no_scale(self, name: str) -> Scale | None:
        """The scale on which a score is written, if "rubric.NAME" is a yes/no question.

        It is None as well if the cases' rubrics use that name for different kinds of criterion.
        """
        good_answers = {
            criterion.good_answer
            for rubric in filter(None, (self.rubric, *self.case_rubrics.values()))
            for criterion in rubric.criteria
            if name == f"{JUDGE}.{criterion.name}"
        }
        if good_answers == {"yes"}:
            return Scale(low=0, high=1, passing=1, unit="yes/no")
        if good_answers == {"no"}:
            return Scale(low=0, high=1, passing=0, lower_is_better=True, unit="yes/no")
        return None

    @property
    def rules(self) -> list[ScorerSpec]:
        """The built-in scorers: all but the cases' own checks and the user's functions."""
        return [spec for spec in self.scorers if spec.kind not in (CHECKS, PYTHON)]

    @property
    def is_empty(self) -> bool:
        """Whether the answers are stored as they are. Only their retrieval may still be measured."""
        return not self.has_own_grader and not any(
            spec.decides or not spec.retrieval for spec in self.file_scores
        )

    @property
    def needs_only_rules(self) -> bool:
        """Whether it can be applied with no judge and no user's function, and so at no cost."""
        return self.judge is None and all(spec.kind != PYTHON for spec in self.scorers)

    @property
    def judge_fingerprint(self) -> str:
        """A hash that is equal for two judges that are the same model with the same settings."""
        if self.judge is None:
            return ""
        kind = self.judge.connection.kind if self.judge.connection else ""
        settings = self.judge.model_dump_json(include={"system", "temperature", "top_p", "effort"})
        return digest(kind, self.judge.name, settings)

    @property
    def rubric_fingerprint(self) -> str:
        """A hash that is equal for two sets of rubrics that grade alike."""
        rubrics = [self.rubric, *(self.case_rubrics[name] for name in sorted(self.case_rubrics))]
        return digest(*(rubric.fingerprint for rubric in rubrics if rubric))

    @property
    def fingerprints(self) -> dict[str, str]:
        """For each score's name, a hash that is equal where two runs measure the same thing."""
        fingerprints = {}
        for spec in self.scorers:
            # The file that a function came from does not change what it measures.
            options = sorted(item for item in spec.options.items() if item[0] != "source")
            judge = self.judge_fingerprint if spec.kind == CHECKS else ""
            fingerprints[spec.name] = digest(spec.kind, repr(options), str(spec.version), judge)
        if self.rubric and not self.judge_unscored:
            fingerprints[JUDGE] = digest(self.judge_fingerprint, self.rubric_fingerprint)
        for file_score in self.file_scores:
            fingerprints[file_score.name] = file_score.fingerprint
        return fingerprints

    @property
    def deciding(self) -> dict[str, str]:
        """The `fingerprints` of the scorers that decide a case's status."""
        fingerprints = self.fingerprints
        if self.judge_sample and self.scorers:
            fingerprints.pop(JUDGE, None)
        for spec in self.file_scores:
            if spec.decides:
                fingerprints[spec.name] = digest(spec.fingerprint, f"{spec.scale.passing:g}")
            else:
                del fingerprints[spec.name]
        return fingerprints

    @property
    def fingerprint(self) -> str:
        """A hash that is equal for two runs whose passes and scores mean the same."""
        return digest(*sorted(self.deciding.values()), repr(self.threshold))

    def with_sources(self, result: Result) -> Result:
        """A result of format 1 or report schema 1, with the source of each score filled in."""
        functions = {spec.name for spec in self.scorers if spec.kind == PYTHON}
        scores = dict(result.scores)
        for name, score in result.scores.items():
            if score.source != "rule":
                continue
            if name in functions:
                scores[name] = replace(score, source="function")
            elif name == JUDGE or score.judge_prompt:
                scores[name] = replace(score, source="judge")
        return replace(result, scores=scores)
