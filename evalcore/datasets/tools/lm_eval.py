"""The samples that lm-evaluation-harness logs."""

import math
from collections.abc import Iterator
from typing import Any

from evalcore.datasets.nesting.paths import search
from evalcore.datasets.tools.format import (
    FILE,
    Record,
    ToolFormat,
    as_list,
    as_number,
    as_object,
    is_score,
)

_NOT_METRICS = ("doc_id", "target")
_LIKELIHOOD_METRICS = ("perplexity", "word_perplexity", "byte_perplexity", "bits_per_byte")
"""What a sample holds under these names is a log-likelihood, and not yet the metric."""
_ORDINARY_FOLDERS = "downloads desktop documents data results output outputs samples tmp".split()
_GROUP_KEYS = "subject category type level topic domain difficulty subdomain task source".split()


def _with_answer(sample: Record) -> Iterator[Record]:
    """Add what was asked and answered. In a task of likelihoods, the answer is the likeliest option."""
    requests = _requests(sample)
    prompt = _innermost(requests[0][0]) if requests else None
    likelihoods = [_log_likelihood(reply) for reply in as_list(sample.get("filtered_resps"))]
    if not likelihoods or None in likelihoods:
        output = _innermost(sample.get("resps") or sample.get("filtered_resps"))
        yield sample | {"_prompt": prompt, "_output": output, "_expected": sample.get("target")}
        return
    # To normalise by mutual information, each option is asked a second time with no prompt.
    requests = [request for request in requests if request[0] or not prompt]
    has_one_prompt = len({str(request[0]) for request in requests}) == 1
    texts = [request[1:2] if has_one_prompt else request[:2] for request in requests]
    options = ["".join(map(str, text)).strip() for text in texts]
    if len(options) < 2 or len(likelihoods) < len(options):
        yield sample | {"_prompt": prompt, "_expected": sample.get("target")}
        return
    likeliest = max(range(len(options)), key=lambda index: likelihoods[index] or 0)
    target = str(sample.get("target")).strip()
    if as_number(sample.get("acc")) == 1 and len(target) < 4:
        target = options[likeliest]
    elif target.isdecimal() and len(target) < 4 and int(target) < len(options):
        target = options[int(target)]
    are_letters = all(len(option.strip("().")) == 1 for option in options)
    yield sample | {
        "_prompt": prompt if has_one_prompt else search("doc.sentence", sample) or prompt,
        "_options": None if are_letters else options,
        "_output": options[likeliest],
        "_expected": target if target in options else None,
    }


def _requests(sample: Record) -> list[list[Any]]:
    """The arguments of each request. Older versions wrote lists where newer ones write objects."""
    arguments = sample.get("arguments")
    requests = list(arguments.values()) if isinstance(arguments, dict) else as_list(arguments)
    if requests and isinstance(requests[0], str):
        return [requests]
    lists = [list(each.values()) if isinstance(each, dict) else as_list(each) for each in requests]
    return [request for request in lists if request]


def _innermost(value: Any) -> Any:
    while isinstance(value, list) and value and not isinstance(value[0], dict):
        value = value[0]
    return value


def _log_likelihood(reply: object) -> float | None:
    """The number in a reply such as [-3.2, false], which also says whether it was the greedy one."""
    if isinstance(reply, list) and len(reply) == 2 and str(reply[1]) in ("True", "False"):
        number = as_number(reply[0])
        return -math.inf if number is None else number
    return None


def _scores(sample: Record) -> Record:
    names = as_list(sample.get("metrics")) or [key for key in sample if key not in _NOT_METRICS]
    name_of_filter = sample.get("filter") or "none"
    suffix = "" if name_of_filter == "none" else f" ({name_of_filter})"
    return {
        f"{name}{suffix}": sample[name]
        for name in map(str, names)
        if is_score(sample.get(name)) and name not in _LIKELIHOOD_METRICS
    }


def _model(sample: Record) -> str | None:
    """The harness writes samples_TASK_DATE.jsonl into a folder that it names after the model."""
    file = sample[FILE]
    was_moved = file["folder"].lower() in _ORDINARY_FOLDERS
    if "__" in file["folder"] or (file["stem"].startswith("samples_") and not was_moved):
        return str(file["folder"]).replace("__", "/")
    return None


def _groups(sample: Record) -> Record:
    document = as_object(sample.get("doc"))
    return {key: value for key, value in document.items() if key.lower() in _GROUP_KEYS}


LM_EVAL = ToolFormat(
    name="samples of lm-evaluation-harness",
    tool="lm-evaluation-harness",
    keys=("doc_id", "filtered_resps"),
    split=_with_answer,
    fields={
        "id": "doc_id",
        "input": "_prompt || input || doc.question",
        "option": "_options",
        "expected": "_expected",
        "model": _model,
        "output": "_output",
    },
    scores=(_scores,),
    merge_on="doc_id",
    metadata=(_groups,),
)
