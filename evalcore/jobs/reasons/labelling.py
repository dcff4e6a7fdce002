"""Asking a model which themes the answers to one case show.

It is never told which model wrote an answer, what the expected answer is, or how either was graded.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from evalcore.guard import Caller
from evalcore.guard.verdicts import Unreadable, ask_for_verdict, closed_object, final_verdict
from evalcore.jobs.reasons.examples import Example
from evalcore.jobs.reasons.names import ModelNames
from evalcore.jobs.reasons.shown_text import DATA_RULE, shortened
from evalcore.records.calls import Request
from evalcore.records.models import Model
from evalcore.records.text import digest, fold, valid_unicode
from evalcore.records.themes import AnswerLabels, CaseLabels
from evalcore.scorers.judges.prompts import judge_request

OPERATION = "reasons"
_TEXT_CHARS = 6_000
_QUOTE_CHARS = 200

Order = tuple[int, ...]
"""The index of each run, in the order in which its answer is shown."""


class _Form(NamedTuple):
    """How the model is asked about one answer or about two."""

    task: str
    tags: tuple[str, ...]
    orders: tuple[Order, ...]
    key: str
    choices: dict[str, tuple[int, ...]]
    """Each reply that is allowed, with the indexes of the answers, as shown, that have the theme."""


_TWO_ANSWERS = _Form(
    task="You are shown some themes, a task, and two answers to it, A and B. For each theme, say "
    "which of the answers show it. Consider each answer alone: their order must not sway you.",
    tags=("answer_A", "answer_B"),
    orders=((0, 1), (1, 0)),
    key="shown_by",
    choices={"neither": (), "A": (0,), "B": (1,), "both": (0, 1)},
)
_ONE_ANSWER = _Form(
    task="You are shown some themes, a task, and an answer to it. For each theme, say whether the "
    "answer shows it. An answer may show none of them.",
    tags=("answer",),
    orders=((0,),),
    key="shown",
    choices={"no": (), "yes": (0,)},
)


class _Label(NamedTuple):
    """What one reply says of one theme."""

    shown_by: tuple[int, ...]
    quote: str


class Labeller:
    """A model that labels answers with all the themes, in one call for each order of the answers."""

    def __init__(self, model: Model, themes: Sequence[str], names: ModelNames, runs: int) -> None:
        self._model = model
        self._names = names
        self._themes = {f"theme_{number}": theme for number, theme in enumerate(themes, 1)}
        self._form = form = _TWO_ANSWERS if runs == 2 else _ONE_ANSWER
        label_schema = closed_object(
            quote={"type": "string"}, **{form.key: {"type": "string", "enum": list(form.choices)}}
        )
        self._schema = closed_object(
            labels=closed_object(**dict.fromkeys(self._themes, label_schema))
        )
        choices = " | ".join(f'"{choice}"' for choice in form.choices)
        self._instructions = (
            f"{form.task}\n\n{DATA_RULE}\n\nReply with this JSON alone, with an entry for every "
            "theme. The quote is up to ten words, copied exactly from an answer, that show the "
            "theme. It is empty if there are none.\n"
            f'{{"labels": {{"theme_1": {{"quote": "…", "{form.key}": {choices}}}, …}}}}'
        )

    def requests(self, example: Example) -> list[Request]:
        """Return the call for each order of the answers."""
        return [self._request(example, order) for order in self._form.orders]

    async def label(self, caller: Caller, example: Example) -> CaseLabels:
        """Label a case. An answer has a theme only if the model says so in every order.

        Raises:
            Unreadable: If a reply cannot be read.
            CallFailed: If a call got no reply.
        """
        read = partial(self._read, answers=example.answers)
        replies = {}
        for order in self._form.orders:
            request = self._request(example, order)
            replies[order], _ = await ask_for_verdict(caller, OPERATION, self._model, request, read)

        case = []
        for side, answer in enumerate(example.answers):
            themes = {}
            for theme in range(len(self._themes)):
                labels = {order: reply[theme] for order, reply in replies.items()}
                if all(order.index(side) in label.shown_by for order, label in labels.items()):
                    quotes = [label.quote for label in labels.values() if label.quote in answer]
                    themes[theme] = max(quotes, key=len, default="")
            position = example.positions[side]
            key = digest(example.results[side].answer.output or "")
            case.append(AnswerLabels(position=position, answer_key=key, themes=themes))
        return tuple(case)

    def _request(self, example: Example, order: Order) -> Request:
        parts = {**self._themes, "task": shortened(example.task, _TEXT_CHARS)}
        for tag, side in zip(self._form.tags, order, strict=True):
            if example.contexts[side]:
                parts[f"context_of_{tag}"] = shortened(example.contexts[side], _TEXT_CHARS)
            parts[tag] = shortened(self._names.masked_in_answer(example.answers[side]), _TEXT_CHARS)
        return judge_request(self._model, self._instructions, parts, self._schema)

    def _read(self, reply: str, answers: Sequence[str]) -> list[_Label]:
        labels = final_verdict(reply, "labels", answers)["labels"]
        if not isinstance(labels, dict):
            raise Unreadable("its labels are not in the JSON asked for")
        return [self._read_label(labels.get(fold(tag))) for tag in self._themes]

    def _read_label(self, entry: Any) -> _Label:
        if not isinstance(entry, dict):
            raise Unreadable("it leaves out a theme")
        choice = entry.get(fold(self._form.key))
        if isinstance(choice, bool):
            choice = "yes" if choice else "no"
        for allowed, shown_by in self._form.choices.items():
            if isinstance(choice, str) and fold(choice).removeprefix("answer") == fold(allowed):
                quote = entry.get("quote")
                quote = valid_unicode(quote).strip() if isinstance(quote, str) else ""
                return _Label(shown_by, quote[:_QUOTE_CHARS])
        raise Unreadable(f"a label is none of {', '.join(self._form.choices)}")
