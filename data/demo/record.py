"""Record a demo's answers: `python data/demo/record.py trivia`, or `support`.

It needs torch and transformers. README.md beside this file describes both demos.
"""

import csv
import sys
import time
from pathlib import Path
from typing import NamedTuple

import transformers

HERE = Path(__file__).parent
Row = dict[str, str]

SHOP = "You answer customers of Fernway, an online shop for outdoor gear."
SUPPORT_PROMPTS = {
    "without policy": SHOP,
    "with policy": SHOP + " Answer in one or two sentences, using this fact: {context}",
}
SUPPORT_MODELS = ["SmolLM2-135M-Instruct", "SmolLM2-360M-Instruct"]


class Reply(NamedTuple):
    """What a model wrote, and what it took."""

    text: str
    tokens: int
    seconds: float


class ChatModel:
    """A SmolLM2 model, which takes its messages through its own chat template."""

    def __init__(self, name: str, dtype: str) -> None:
        repository = f"HuggingFaceTB/{name}"
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(repository)
        self._model = transformers.AutoModelForCausalLM.from_pretrained(repository, dtype=dtype)

    def reply(self, question: str, max_tokens: int, system: str = "") -> Reply:
        """Answer one question, and time the answer."""
        messages = [{"role": "user", "content": question}]
        if system:
            messages.insert(0, {"role": "system", "content": system})
        started = time.perf_counter()
        prompt = self._tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_tensors="pt", return_dict=True
        )
        generated = self._model.generate(**prompt, max_new_tokens=max_tokens, do_sample=False)
        tokens = generated[0][prompt["input_ids"].shape[1] :]
        text = self._tokenizer.decode(tokens, skip_special_tokens=True)
        return Reply(text, tokens=len(tokens), seconds=time.perf_counter() - started)


def record_trivia(questions: list[Row]) -> list[Row]:
    """Return a row for each question, with a column for each model."""
    max_tokens = 96
    tokenizer = transformers.AutoTokenizer.from_pretrained("google/flan-t5-base")
    flan_t5 = transformers.AutoModelForSeq2SeqLM.from_pretrained("google/flan-t5-base")
    smollm2 = ChatModel("SmolLM2-135M-Instruct", dtype="float32")
    rows = []
    for row in questions:
        prompt = tokenizer(row["question"], return_tensors="pt")
        tokens = flan_t5.generate(**prompt, max_new_tokens=max_tokens, do_sample=False)
        answers = {
            "flan-t5-base": tokenizer.decode(tokens[0], skip_special_tokens=True),
            "SmolLM2-135M-Instruct": smollm2.reply(row["question"], max_tokens).text,
        }
        rows.append(row | answers)
    return rows


def record_support(questions: list[Row]) -> list[Row]:
    """Return a row for each model, prompt and question."""
    rows = []
    for name in SUPPORT_MODELS:
        model = ChatModel(name, dtype="bfloat16")
        model.reply("Hello.", max_tokens=4)  # The first call is slow, and is not an answer's time.
        for prompt_name, prompt in SUPPORT_PROMPTS.items():
            for row in questions:
                reply = model.reply(row["question"], max_tokens=256, system=prompt.format(**row))
                answer = {
                    "model": f"{name.removesuffix('-Instruct')} {prompt_name}",
                    "output": reply.text,
                    "latency_ms": str(round(1000 * reply.seconds)),
                    "output_tokens": str(reply.tokens),
                }
                rows.append(row | answer)
    return rows


def main(demo: str) -> None:
    """Read a demo's questions.csv, and write its answers.csv."""
    record = {"trivia": record_trivia, "support": record_support}[demo]
    with (HERE / demo / "questions.csv").open(encoding="utf-8", newline="") as file:
        rows = record(list(csv.DictReader(file)))
    with (HERE / demo / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
        writer.writeheader()
        writer.writerows(rows)


if __name__ == "__main__":
    main(sys.argv[1])
