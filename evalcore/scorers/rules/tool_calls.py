"""The rule for answers that should call tools."""

from itertools import islice

from pydantic import Field

from evalcore.datasets.expected_calls import is_about_calls, names_tools
from evalcore.records.datasets import Case, Dataset
from evalcore.records.results import TOOL_CALLS, Answer, Score
from evalcore.records.scoring import Scoring
from evalcore.scorers.proposal import PROPOSAL_CASES, expects_sentences
from evalcore.scorers.protocol import Cases
from evalcore.scorers.rules.answer import RightAnswer
from evalcore.scorers.rules.base import Attempt, RuleScorer
from evalcore.scorers.tool_calls.grading import grade_calls

_SOME_NEED_A_JUDGE = (
    "Some cases expect a sentence and not a call. No rule can tell a paraphrase from a "
    "contradiction, so those may be left for a judge or a person."
)
_WORDS = RightAnswer()


class ToolCalls(RuleScorer):
    """Calls the expected tools with the expected arguments, and no tool where none is expected."""

    kind = TOOL_CALLS
    title = "Tool calls"
    version = 1
    aliases = ("tool_call", "function_calls", "function_call")
    reads_text = False
    form_starts_open = True
    can_be_slow = True
    can_abstain = True
    ordered: bool = Field(
        False,
        title="The calls must be in the expected order",
        description="Otherwise several calls may come in any order.",
    )
    loose_text: bool = Field(
        False,
        title="Ignore letter case and spacing in texts",
        description="Then “new  york” is “New York”. Types, digits and punctuation still count.",
    )
    words_are_names: bool = Field(False, exclude=True)
    """Whether the dataset's expected column is named for tools, so that a word in it names one."""

    @classmethod
    def settings_from_argument(cls, argument: str) -> dict[str, bool]:
        """Turn on each setting that is named, as in "tool_calls:ordered,loose_text"."""
        return {name.strip().replace("-", "_"): True for name in argument.split(",")}

    @property
    def needs_expected(self) -> bool:
        return True

    def prepared(self, dataset: Dataset, cases: Cases) -> RuleScorer:
        super().prepared(dataset, cases)
        return self.replace(words_are_names=names_tools(dataset.columns.expected))

    def notes_without_judge(self, cases: Cases) -> list[str]:
        first_cases = islice(cases(), PROPOSAL_CASES)
        in_words = [case for case in first_cases if not any(map(is_about_calls, case.answers))]
        return [_SOME_NEED_A_JUDGE] if expects_sentences(in_words) else []

    def score(self, case: Case, answer: Answer) -> Score | None:
        if not case.answers:
            return Score.unscored("The case has no expected answer. To expect no call, write [].")
        return super().score(case, answer)

    def grade(self, attempt: Attempt) -> Score:
        return grade_calls(
            attempt.case,
            attempt.answer,
            _WORDS.score_words,
            ordered=self.ordered,
            loose_text=self.loose_text,
            words_are_names=self.words_are_names,
        )


def call_scorer(scoring: Scoring, dataset: Dataset) -> str | None:
    """The name of the first of a run's scorers that grades tool calls, if it has one."""
    kinds = [ToolCalls.kind, RightAnswer.kind] if dataset.expects_calls else [ToolCalls.kind]
    return next((spec.name for kind in kinds for spec in scoring.rules if spec.kind == kind), None)
