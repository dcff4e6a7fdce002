"""Asking a model for themes, and making its proposals safe to use."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.guard.verdicts import Unreadable, closed_object, final_verdict
from evalcore.jobs.reasons.examples import Example, read_examples
from evalcore.jobs.reasons.names import ModelNames
from evalcore.jobs.reasons.remarks import Remarks
from evalcore.jobs.reasons.shown_text import DATA_RULE, shortened
from evalcore.records.calls import Request
from evalcore.records.models import Model
from evalcore.records.runs import Run
from evalcore.records.text import clip, fold, valid_unicode
from evalcore.records.themes import MAX_THEME_CHARS, MAX_THEMES, Positions
from evalcore.scorers.judges.prompts import judge_request
from evalcore.store import Store

SHOWN_CASES = 20
_TASK_CHARS = 600
_ANSWER_CHARS = 1_000
_EXPECTED_CHARS = 300
_REMARK_CHARS = 400
_REMARKS_ON_A_CASE = 4

_PAIRS_TASK = (
    "You are shown some tasks, each with the answers of the same two models, A and B, and with any "
    "remarks by judges and people. Propose themes that set one model's answers apart from the "
    "other's, above all those that may explain why one is preferred. Examples of the form: "
    '"gives a working example", "ignores the word limit".'
)
_FAILURES_TASK = (
    "You are shown some tasks that a model failed, each with its answer, any expected answer, and "
    "any remarks by scorers and people. Propose themes that describe the kinds of failure that "
    'recur. Examples of the form: "slips in the arithmetic", "stops before a final answer". Merely '
    "being wrong is not a theme."
)
_RULES = (
    f"Give at most {MAX_THEMES} themes, the most telling first. Each is a plain English phrase of "
    'under ten words that completes "The answer …". It must be one thing that a reader can check '
    "from a task and one answer alone, without the expected answer. It must not name a model or a "
    "side, or compare one answer with another."
)
_REPLY_FORM = 'Reply with this JSON alone:\n{"themes": ["…", "…"]}'
_SCHEMA = closed_object(themes={"type": "array", "items": {"type": "string"}})


class Proposal(NamedTuple):
    """The themes that will be tested, and the number of other proposals."""

    themes: tuple[str, ...]
    unusable: int


class Proposer:
    """The one call in which a model proposes themes.

    Attributes:
        request: The call. It holds only the `examples`, which must be of the searched half.
    """

    def __init__(
        self, model: Model, examples: Sequence[Example], remarks: Remarks, names: ModelNames
    ) -> None:
        self._names = names
        self._answers = [answer for example in examples for answer in example.answers]
        parts: dict[str, str] = {}
        for number, example in enumerate(examples, 1):
            for tag, text in self._parts(example, remarks).items():
                parts[f"case_{number}_{tag}"] = text
        task = _PAIRS_TASK if len(examples[0].answers) == 2 else _FAILURES_TASK
        instructions = "\n\n".join([task, _RULES, DATA_RULE, _REPLY_FORM])
        self.request: Request = judge_request(model, instructions, parts, _SCHEMA)

    def read(self, reply: str) -> Proposal:
        """Return the themes in a reply: short, distinct, and without any model's name.

        Raises:
            Unreadable: If the reply holds no list of themes, or only themes that cannot be used.
        """
        proposed = final_verdict(reply, "themes", self._answers)["themes"]
        if not isinstance(proposed, list):
            raise Unreadable("its themes are not a list")
        distinct: dict[str, str] = {}
        for each in proposed:
            if theme := self._usable_theme(each):
                distinct.setdefault(fold(theme), theme)
        if proposed and not distinct:
            raise Unreadable("none of its themes is a plain phrase without a model's name")
        themes = tuple(distinct.values())[:MAX_THEMES]
        return Proposal(themes, unusable=len(proposed) - len(themes))

    def _usable_theme(self, proposed: object) -> str | None:
        if isinstance(proposed, dict):  # Some servers do not hold a model to the schema.
            proposed = proposed.get("name") or proposed.get("theme")
        if not isinstance(proposed, str):
            return None
        line = clip(valid_unicode(proposed), 2 * MAX_THEME_CHARS)
        line = "".join(character for character in line if character.isprintable())
        line = line.replace("“", "‘").replace("”", "’")  # Sentences put a theme between these.
        theme = self._names.anonymous_theme(line.strip(" ."))
        if theme is None or not fold(theme):
            return None
        if theme.casefold().startswith("the answer "):
            theme = theme[len("the answer ") :]
        if theme.split()[0].istitle():
            theme = theme[0].lower() + theme[1:]
        return clip(theme, MAX_THEME_CHARS)

    def _parts(self, example: Example, remarks: Remarks) -> dict[str, str]:
        parts = {"task": shortened(example.task, _TASK_CHARS)}
        if example.case.answers:
            expected = "\n\nor\n\n".join(example.case.readable_answers)
            parts["expected"] = shortened(expected, _EXPECTED_CHARS)
        tags = ["answer_A", "answer_B"] if len(example.answers) == 2 else ["answer"]
        for tag, answer in zip(tags, example.answers, strict=True):
            parts[tag] = shortened(self._names.masked_in_answer(answer), _ANSWER_CHARS)
        lines = [
            clip(self._names.masked_in_note(remark), _REMARK_CHARS)
            for remark in remarks.on(example)[:_REMARKS_ON_A_CASE]
        ]
        if lines:
            parts["remarks"] = "\n".join(lines)
        return parts


def proposer_for(
    store: Store, runs: Sequence[Run], cases: Sequence[Positions], model: Model, remarks: Remarks
) -> Proposer:
    """Read some cases of the searched half, and prepare the call that proposes themes from them."""
    examples = [example for chunk in read_examples(store, runs, cases) for example in chunk]
    return Proposer(model, examples, remarks, ModelNames(runs))
