"""The rubric judge, which scores one answer on all of a rubric's criteria in a single call."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial

from evalcore.guard import Caller, CallFailed
from evalcore.guard.verdicts import (
    Refused,
    Unreadable,
    ask_for_verdict,
)
from evalcore.records.calls import Request
from evalcore.records.datasets import CONTEXT, Case
from evalcore.records.models import Model
from evalcore.records.output_calls import judged_output
from evalcore.records.results import Score
from evalcore.records.rubrics import Rubric, weighted_score
from evalcore.records.templates import Template
from evalcore.records.text import digest, find_name, fold
from evalcore.records.whole_question import Question
from evalcore.scorers.judges import claims
from evalcore.scorers.judges.guidance import (
    guidelines_section,
    single_examples_section,
)
from evalcore.scorers.judges.prompts import DATA_RULE, answer_parts, case_parts, judge_request
from evalcore.scorers.judges.rubric_replies import entry_form, read_scores, reply_schema

_ADDRESSES_JUDGE = "addresses the judge"
"""The flag of a score whose answer tries to steer the judge."""
_VERDICTS_KEPT = 5000


def rubric_template(rubric: Rubric, columns: Sequence[str]) -> Template:
    """The rubric as a judge reads it, as a template in which `columns` may be named."""
    lines = []
    if rubric.description:
        lines += [rubric.description, ""]
    for criterion in rubric.criteria:
        title = f"{criterion.name} (yes or no)" if criterion.is_yes_no else criterion.name
        if criterion.checks_claims:
            title += " (claims)"
        lines.append(f"- {title}: {criterion.description}".removesuffix(": "))
        levels = {"0 to 3": criterion.low, "4 to 7": criterion.middle, "8 to 10": criterion.high}
        for scores, meaning in levels.items():
            if meaning:
                lines.append(f"  {scores}: {meaning}")
    if not find_name(CONTEXT, columns):  # An endpoint can return one that the dataset lacks.
        columns = [*columns, CONTEXT]
    return Template("\n".join(lines), columns)


def misses_context(case: Case, named_columns: Sequence[str], *, checks_claims: bool) -> bool:
    """Whether criteria need the context that an endpoint's reply has left out."""
    if not case.lacks_returned_context:
        return False
    return checks_claims or not {*case.parts.context, CONTEXT}.isdisjoint(named_columns)


class SharedVerdicts:
    """The latest verdicts of one command, so that identical answers to a case are judged once.

    A judge is noisy: asked twice, it can pass a text for one model and fail it for the other. The
    runs of a command advance together, so only the latest verdicts need to be kept.
    """

    def __init__(self) -> None:
        self._locks: dict[str, asyncio.Lock] = {}
        self._scores: dict[str, Score] = {}

    async def once(self, prompt: str, ask: Callable[[], Awaitable[Score]]) -> Score:
        """The verdict that this prompt already has, or else the one that `ask` gives.

        A failure to get a verdict is not kept, so the next identical answer tries again.
        """
        key = digest(prompt)
        lock = self._locks.setdefault(key, asyncio.Lock())
        if len(self._locks) > _VERDICTS_KEPT:
            oldest = next(iter(self._locks))
            del self._locks[oldest]
            self._scores.pop(oldest, None)
        async with lock:
            score = self._scores.get(key) or await ask()
            if score.score is not None and key in self._locks:
                self._scores[key] = score
            return score


class RubricJudge:
    """A model that applies one rubric. It is never told which model wrote an answer."""

    def __init__(
        self,
        model: Model,
        rubric: Rubric,
        columns: Sequence[str],
        cell: Callable[[Case, str], str],
        verdicts: SharedVerdicts | None = None,
    ) -> None:
        """Build the instructions, which are the same for every answer.

        Args:
            model: The model that judges.
            rubric: The rubric that it applies.
            columns: The columns that the rubric may name.
            cell: Gives a case's text in one of those columns.
            verdicts: The verdicts that this judge shares with others.
        """
        self._model = model
        self._rubric = rubric
        self._cell = cell
        self._verdicts = verdicts or SharedVerdicts()
        template = rubric_template(rubric, columns)
        self._named_columns = template.columns
        self._instructions = _instructions(rubric, template)
        self._schema = reply_schema(rubric)

    def request(self, case: Case, task: Question, output: str) -> Request:
        """The call that has the judge grade one answer. `case` has the answer's own columns."""
        # A context that the rubric names has a tag of its own, and is not paid for twice.
        contexts = [part for part in case.question.contexts if part[0] not in self._named_columns]
        parts = case_parts(case, task.with_contexts(() if self._rubric.checks_claims else contexts))
        for column in self._named_columns:
            parts[column_tag(column)] = self._cell(case, column)
        if self._rubric.checks_claims:
            parts = claims.with_contexts_apart(parts, self._rubric, {"context": case})
        parts |= answer_parts("answer", output)
        return judge_request(self._model, self._instructions, parts, self._schema)

    async def score(self, caller: Caller, case: Case, task: Question, output: str) -> Score:
        """Have the judge grade one answer. An answer that tries to steer its judge is flagged."""
        # The import is deferred so that only a run with a judge loads the detector.
        from evalcore.safety.injection.detector import addresses_judge

        if misses_context(case, self._named_columns, checks_claims=self._rubric.checks_claims):
            return Score.unscored(
                "The endpoint's reply had no context to check its answer against."
            )
        if not output.strip() and not self._rubric.scored_criteria:
            empty = tuple(map(claims.empty_answer_score, self._rubric.criteria))
            return replace(weighted_score(self._rubric, empty, ""), source="judge")
        request = self.request(case, task, output)
        context = claims.context_of(case) if self._rubric.checks_claims else ""
        prompt = "\n\n".join(message["content"] for message in request.messages)
        score = await self._verdicts.once(
            prompt, partial(self._ask, caller, request, prompt, judged_output(output), context)
        )
        flags = (_ADDRESSES_JUDGE,) if addresses_judge(output) else ()
        return replace(score, flags=flags, source="judge")

    async def _ask(
        self, caller: Caller, request: Request, prompt: str, output: str, context: str
    ) -> Score:
        read_reply = partial(read_scores, rubric=self._rubric, output=output, context=context)
        try:
            verdict, reply = await ask_for_verdict(
                caller, "judge", self._model, request, read_reply
            )
        except CallFailed as error:
            return replace(Score.unscored(f"The judge gave no reply. {error}"), judge_prompt=prompt)
        except Refused as refusal:
            score = Score.unscored("The judge refused to grade this answer.")
            return replace(score, judge_prompt=prompt, judge_reply=refusal.reply)
        except Unreadable as problem:
            score = Score.unscored(f"The judge's reply could not be read: {problem}.")
            return replace(score, judge_prompt=prompt, judge_reply=problem.reply)
        criterion_scores, reasoning = verdict
        score = weighted_score(self._rubric, criterion_scores, reasoning)
        return replace(score, judge_prompt=prompt, judge_reply=reply)


def criteria_text(template: Template) -> str:
    """A rubric for a system prompt. A column's text is untrusted, so only its tag's name is in it."""
    criteria = template.fill(lambda column: f"[{column_tag(column)}]")
    if template.columns:
        criteria += "\nA name in square brackets stands for the text between the tags of that name."
    return criteria


def _instructions(rubric: Rubric, template: Template) -> str:
    """The judge's system prompt."""
    criteria = criteria_text(template) + guidelines_section(rubric)
    criteria += single_examples_section(rubric)
    steps, forms = [], []
    if rubric.checks_claims:
        steps.append(claims.HOW_TO_CHECK)
        forms.append(claims.REPLY_FORM)
    if rubric.scored_criteria:
        steps.append(_how_to_grade(rubric))
        scores_form = ", ".join(entry_form(criterion) for criterion in rubric.scored_criteria)
        forms.append(f'"scores": {{{scores_form}}}')
    return (
        f"You grade one answer to a task against a rubric. {' '.join(steps)} Length earns "
        "nothing by itself."
        f"\n\n{DATA_RULE}\n\nRubric:\n{criteria}"
        f'\n\nReply with this JSON alone:\n{{{", ".join(forms)}, "explanation": "…"}}'
    )


def _how_to_grade(rubric: Rubric) -> str:
    """The judge is not told a question's good answer, so it cannot take "yes" to mean "good"."""
    how_to_score = (
        "from 0 (worst) to 10 (best), with an explanation of one or two sentences before the score."
    )
    if not any(criterion.is_yes_no for criterion in rubric.criteria):
        which = "each other" if rubric.checks_claims else "each"
        return f"Score {which} criterion {how_to_score}"
    how_to_answer = (
        'A criterion marked "(yes or no)" is a question about the answer. Answer it exactly as it '
        "is asked, whether that is to the answer's credit or not, with an explanation of one or "
        'two sentences before the "yes" or "no".'
    )
    if all(criterion.is_yes_no for criterion in rubric.scored_criteria):
        return how_to_answer
    return f"{how_to_answer} Score each other criterion {how_to_score}"


def column_tag(column: str) -> str:
    """The name of the tags around the text of a column that a rubric names."""
    return f"column_{fold(column)}"
