"""What a model is asked for a case."""

from functools import partial

from evalcore.records.calls import MAX_REPEATS, Request
from evalcore.records.datasets import Case, Dataset, Message
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.records.templates import Template


class PromptBuilder:
    """Applies a model's system text and template to the cases of a dataset."""

    def __init__(self, model: Model, dataset: Dataset) -> None:
        self._system: list[Message] = []
        if model.system:
            self._system.append(Message(role="system", content=model.system))
        self._dataset = dataset
        self._template = Template(model.prompt, dataset.case_column_names) if model.prompt else None
        if self._template:
            self._template.require_known("The prompt")
            if not self._template.columns:
                raise EvalcoreError(
                    "The prompt names no column, so every case would be asked the same. Put "
                    "{input} where the case's input belongs, or use the text as the system prompt."
                )

    def has_question(self, case: Case) -> bool:
        """Whether the case gives the model anything to answer."""
        columns = self._template.columns if self._template else ["input"]
        return any(self._dataset.cell(case, name).strip() for name in columns)

    def task(self, case: Case) -> str:
        """The question as a judge is shown it: without the system text, which may name the model."""
        turns = self._turns(case)
        if len(turns) == 1:
            return turns[0]["content"]
        return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in turns)

    def request(self, case: Case, repeat: int, copy: int = 0) -> Request:
        """The call for one repeat. Each `copy` of a repeated question gets a reply of its own."""
        return Request((*self._system, *self._turns(case)), repeat=copy * MAX_REPEATS + repeat)

    def _turns(self, case: Case) -> tuple[Message, ...]:
        """In a conversation, the template applies to the last turn."""
        *earlier, last = case.messages or (Message(role="user", content=case.input),)
        if self._template:
            text = self._template.fill(partial(self._cell, case, last["content"]))
            last = Message(role=last["role"], content=text)
        return (*earlier, last)

    def _cell(self, case: Case, question: str, name: str) -> str:
        is_input = name == self._dataset.columns.input or (
            name == "input" and name not in case.metadata
        )
        return question if is_input else self._dataset.cell(case, name)
