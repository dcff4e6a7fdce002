"""The answers that HELM and OpenCompass record. Both keep their scores in other files."""

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import Record, ToolFormat, as_list, as_object, keys_except
from evalcore.records.errors import EvalcoreError

_OPENCOMPASS_ROLES = {"HUMAN": "user", "BOT": "assistant", "SYSTEM": "system"}


def _helm_id(state: Record) -> object:
    """A perturbed copy of an instance, such as one with typos, has the id of its original."""
    instance_id = search("instance.id", state)
    perturbation = search("instance.perturbation.name", state)
    return f"{instance_id} ({perturbation})" if instance_id and perturbation else instance_id


def _helm_options(state: Record) -> list[object] | None:
    return list(as_object(state.get("output_mapping")).values()) or None


def _helm_expected(state: Record) -> list[object] | None:
    """The references that are tagged as correct, or their letters if they were shown as options."""
    correct = [
        search("output.text", reference)
        for reference in map(as_object, as_list(search("instance.references", state)))
        if "correct" in as_list(reference.get("tags"))
    ]
    options = as_object(state.get("output_mapping"))
    letters: list[object] = [letter for letter, text in options.items() if text in correct]
    return letters or correct or None


def _helm_answer(state: Record) -> object:
    if state.get("reference_index") is not None:
        raise EvalcoreError(
            "This HELM run measured the likelihood of each option in a request of its own, so it "
            "holds no answers. Use the file of a run in which the model wrote its answers."
        )
    return search("result.completions[0].text", state)


def _opencompass_prompt(record: Record) -> object:
    """A chat model's prompt is a list of turns, in OpenCompass's own words."""
    prompt = record.get("origin_prompt")
    turns = [
        {
            "role": _OPENCOMPASS_ROLES.get(str(turn.get("role")), turn.get("role")),
            "content": turn.get("prompt", turn.get("content")),
        }
        for turn in map(as_object, as_list(prompt))
    ]
    if not turns or not all(turn["content"] is not None for turn in turns):
        return prompt
    return turns[0]["content"] if len(turns) == 1 else turns


HELM = ToolFormat(
    name="HELM's scenario state",
    tool="HELM",
    keys=("instance", "request"),
    condition="instance.input",
    lists=("request_states",),
    header=("adapter_spec",),
    fields={
        "id": _helm_id,
        "input": "instance.input.text",
        "instruction": "_file.adapter_spec.instructions",
        "option": _helm_options,
        "expected": _helm_expected,
        "model": "request.model",
        "output": _helm_answer,
        "error": "result.error",
        "seconds": "result.request_time",
    },
    metadata=("{split: instance.split, sub_split: instance.sub_split}",),
    note="The answer is the first completion.",
)
OPENCOMPASS = ToolFormat(
    name="OpenCompass's predictions",
    tool="OpenCompass",
    keys=("origin_prompt", "prediction"),
    fields={
        "id": "id",
        "input": _opencompass_prompt,
        "expected": "gold || refr",
        "output": "prediction",
    },
    metadata=(keys_except("origin_prompt", "gold", "refr"),),
    guessed=("expected", "model", "score"),
)
