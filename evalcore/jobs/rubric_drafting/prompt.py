"""What a model is sent in order to draft a rubric: the user's words, and the names of columns."""

from collections.abc import Sequence

from evalcore.datasets.people_notes import note_columns
from evalcore.datasets.roles.vocabulary import split_words
from evalcore.guard.verdicts import closed_object, fenced_request
from evalcore.records.calls import Request
from evalcore.records.datasets import Dataset
from evalcore.records.models import Model

_INSTRUCTIONS = """\
You write a rubric by which another model, the judge, will grade answers. The user's message says \
what matters in an answer. The judge always sees the task, the answer, and the expected answer if \
there is one.

- Write one to six criteria, each about one thing that the user cares about. Add no concern of \
your own. Write in the user's language.
- Use the kind "yes/no" for something that an answer either does or does not do. Its description \
is one question, and "good_answer" is the reply that a good answer gets: "no" for "Is it rude?", \
and "yes" for "Does it give the price?". Leave "low", "middle" and "high" empty.
- Use the kind "score" for a matter of degree, from 0 (worst) to 10 (best). Its description says \
what a good answer does, and "good_answer" is "none". "low", "middle" and "high" say in a few \
words what deserves 0 to 3, 4 to 7, and 8 to 10.
- The weights add up to 1. A criterion is critical only if failing it must fail the whole answer.
- "passing_score" is the lowest weighted mean that passes, from 0 to 10. 6 or 7 is usual.
- Names are one to three words."""
_WITH_COLUMNS = (
    "- The message also lists the dataset's other columns. If the judge needs one, write its name "
    "in braces in a description, as in {name}. Use braces for nothing else, and never name a "
    "column that seems to hold a grade or a verdict."
)
_WITHOUT_COLUMNS = "- Use no braces or placeholders in the texts."
_REPLY_FORM = (
    'Reply with this JSON alone:\n{"name": "…", "criteria": [{"name": "…", "kind": "score" | '
    '"yes/no", "description": "…", "good_answer": "yes" | "no" | "none", "low": "…", "middle": '
    '"…", "high": "…", "weight": N, "critical": true | false}], "passing_score": N}'
)
_TEXT = {"type": "string"}
_CRITERION_SCHEMA = closed_object(
    name=_TEXT,
    kind={"type": "string", "enum": ["score", "yes/no"]},
    description=_TEXT,
    good_answer={"type": "string", "enum": ["yes", "no", "none"]},
    low=_TEXT,
    middle=_TEXT,
    high=_TEXT,
    weight={"type": "number"},
    critical={"type": "boolean"},
)
_SCHEMA = closed_object(
    name=_TEXT,
    criteria={"type": "array", "items": _CRITERION_SCHEMA},
    passing_score={"type": "number"},
)
_MAX_COLUMNS = 100
_WORDS_OF_A_VERDICT = frozenset(
    "human reviewer annotator rater judge label grade verdict winner critique".split()
)


def offered_columns(dataset: Dataset) -> tuple[str, ...]:
    """The columns that a draft may name. No grade or model's answer is among them.

    A judge that was shown people's grades would agree with them for the wrong reason.
    """
    hidden = {*dataset.grades, *dataset.scores, *dataset.outputs, *note_columns(dataset)}
    hidden.update(dataset.columns.names_of("choice", "model"))
    offered = [
        name
        for name in dict.fromkeys([*dataset.metadata, *dataset.answer_columns])
        if name not in hidden and _WORDS_OF_A_VERDICT.isdisjoint(split_words(name))
    ]
    return tuple(offered[:_MAX_COLUMNS])


def drafting_request(model: Model, description: str, columns: Sequence[str]) -> Request:
    """The one call that drafts a rubric."""
    texts = {"what_matters": description}
    column_rule = _WITHOUT_COLUMNS
    if columns:
        texts["columns"] = "\n".join(columns)
        column_rule = _WITH_COLUMNS
    instructions = f"{_INSTRUCTIONS}\n{column_rule}\n\n{_REPLY_FORM}"
    return fenced_request(model, instructions, texts, _SCHEMA)
