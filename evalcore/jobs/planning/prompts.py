"""What a model is asked for a case."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from evalcore.jobs.planning.endpoint_values import request_values, require_usable_names
from evalcore.records.calls import MAX_REPEATS, Request
from evalcore.records.datasets import Case, Dataset
from evalcore.records.endpoint_columns import Meanings, meanings_for
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.records.option_cells import holds_labels
from evalcore.records.questions import part_variables, prompt_template, template_names
from evalcore.records.text import fold
from evalcore.records.tool_calls import Tool
from evalcore.records.tool_declarations import combined_tools
from evalcore.records.whole_question import Question

_OFFERED_UNEVENLY = (
    "The models were not all offered this tool in the same form, so its parameters are not shown."
)


class PromptBuilder:
    """Applies a model's system text and template to the cases of a dataset."""

    def __init__(self, model: Model, dataset: Dataset) -> None:
        self._system = model.system or ""
        self._own_texts = f"{model.system}\n{model.prompt}"
        self._tools = model.tools or ()
        self._dataset = dataset
        self._variables = part_variables(dataset)
        self._template = prompt_template(model.prompt, dataset) if model.prompt else None
        if self._template:
            self._template.require_known("The prompt")
            if not self._template.columns:
                raise EvalcoreError(
                    "The prompt names no column, so every case would be asked the same. Put "
                    "{input} where the case's input belongs, or use the text as the system prompt."
                )
        self._places_parts = bool(self._template or model.endpoint)
        self.meanings: Meanings | None = None
        """What the placeholders in the request mean, if the model is an endpoint."""
        if model.endpoint:
            names = template_names(dataset)
            self.meanings = meanings_for(model.endpoint, dataset, names)
            require_usable_names(model.label, self.meanings, names)

    @property
    def placed_columns(self) -> set[str]:
        """The columns that the template puts into the prompt, by their names or through a part."""
        return {column for name in self._names for column in self._variables.get(name, [name])}

    @property
    def _names(self) -> list[str]:
        """The names in the template, and in an endpoint's request."""
        names = self._template.columns if self._template else []
        return names + self.meanings.columns if self.meanings else names

    def leaves_out_options(self, case: Case) -> bool:
        """Whether a case has options that the template does not place in full."""
        if not self._places_parts or not case.question.options:
            return False
        if any(fold(name) == "options" for name in self._names if name in self._variables):
            return False
        if case.parts.expected_as == "added":
            return True  # Only the lettered list has the right answer among them.
        placed = self.placed_columns
        return any(name not in placed and not holds_labels(name) for name in case.parts.options)

    def leaves_out_instruction(self, case: Case) -> bool:
        """Whether a case has an instruction that the model's own texts neither place nor spell out."""
        if not self._places_parts or case.question.instruction in self._own_texts:
            return False
        return not self.placed_columns.issuperset(case.parts.instruction)

    def has_question(self, case: Case) -> bool:
        """Whether the case gives the model anything to answer."""
        question = case.question
        if self._template is None and not question.is_blank:
            return True
        cells = (self._cell(case, question, name) for name in self._names)
        return bool(question.earlier or question.later) or any(cell.strip() for cell in cells)

    def task(self, case: Case) -> Question:
        """The question as it is asked, without the model's own system text, which may name it.

        A template takes the place of the last turn, and places the other parts itself. The system
        text, the instruction and the options are still sent if it does not name them, because a
        score would mean nothing without them. The model's tools are added to the case's, and
        replace those of the same names.
        """
        question = case.question
        if self._tools:
            question = replace(question, tools=combined_tools(question.tools, self._tools))
        if self._template is None:
            return question
        places_system = not self.placed_columns.isdisjoint(case.parts.system)
        return replace(
            question,
            text=self._template.fill(partial(self._cell, case, question)),
            instruction=question.instruction if self.leaves_out_instruction(case) else "",
            contexts=(),
            options=question.options if self.leaves_out_options(case) else "",
            system="" if places_system else question.system,
        )

    def request(self, case: Case, repeat: int, copy: int = 0) -> Request:
        """The call for one repeat. Each `copy` of a repeated question gets a reply of its own."""
        task = self.task(case)
        return Request(
            task.messages(self._system),
            tools=task.tools,
            repeat=copy * MAX_REPEATS + repeat,
            values=self.endpoint_values(case),
        )

    def endpoint_values(self, case: Case) -> dict[str, Any] | None:
        """The value of each placeholder in an endpoint's request. For another model it is None.

        As with a template, the context is sent only where it is named.
        """
        if self.meanings is None:
            return None
        task = self.task(case)
        question = replace(
            task,
            instruction=task.instruction if self.leaves_out_instruction(case) else "",
            contexts=(),
            options=task.options if self.leaves_out_options(case) else "",
            system="\n\n".join(filter(None, (self._system, task.system))),
        )
        return request_values(self.meanings, question, partial(self._cell, case, case.question))

    def _cell(self, case: Case, question: Question, name: str) -> str:
        if name in self._variables:
            parts = {
                "instruction": question.instruction,
                "system": question.system,
                "context": question.context,
                "options": case.options.lettered,
            }
            return parts[fold(name)]
        is_input = name == self._dataset.columns.input or (
            name == "input" and name not in case.metadata
        )
        return question.text if is_input else self._dataset.cell(case, name)


def shared_prompts(models: Sequence[Model], dataset: Dataset) -> PromptBuilder:
    """What to show somebody who compares the answers of these models, so that none is favoured.

    Where their templates differ, that is the case's own input.
    """
    has_one_template = len({model.prompt for model in models}) == 1
    shown = models[0] if has_one_template else Model(label="", source="provider", name="")
    return PromptBuilder(shown.replace(tools=shared_tools(models)), dataset)


def shared_tools(models: Sequence[Model]) -> tuple[Tool, ...]:
    """The models' own tools. One that they do not all have alike is only named."""
    by_model = [{tool["name"]: tool for tool in model.tools or ()} for model in models]
    shown = []
    for name in sorted({name for tools in by_model for name in tools}):
        first, *others = (tools.get(name) for tools in by_model)
        if first and all(other == first for other in others):
            shown.append(first)
        else:
            shown.append(Tool(name=name, description=_OFFERED_UNEVENLY))
    return tuple(shown)
