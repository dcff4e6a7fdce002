"""Record the demo's answers. Needs torch and transformers; see README.md beside this file."""

import csv
from pathlib import Path

import transformers

HERE = Path(__file__).parent
MAX_NEW_TOKENS = 96


def flan_t5(questions: list[str]) -> list[str]:
    """Answers of flan-t5-base, which takes the bare question."""
    name = "google/flan-t5-base"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(name)
    answers = []
    for question in questions:
        prompt = tokenizer(question, return_tensors="pt")
        tokens = model.generate(**prompt, max_new_tokens=MAX_NEW_TOKENS, do_sample=False)
        answers.append(tokenizer.decode(tokens[0], skip_special_tokens=True))
    return answers


def smollm2(questions: list[str]) -> list[str]:
    """Answers of SmolLM2, which takes the question through its chat template."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForCausalLM.from_pretrained(name, dtype="float32")
    answers = []
    for question in questions:
        prompt = tokenizer.apply_chat_template(
            [{"role": "user", "content": question}],
            add_generation_prompt=True,
            return_tensors="pt",
            return_dict=True,
        )
        tokens = model.generate(**prompt, max_new_tokens=MAX_NEW_TOKENS, do_sample=False)
        reply = tokens[0][prompt["input_ids"].shape[1] :]
        answers.append(tokenizer.decode(reply, skip_special_tokens=True))
    return answers


def main() -> None:
    """Write answers.csv: the questions, and a column for each model."""
    with (HERE / "questions.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    questions = [row[header.index("question")] for row in rows]
    columns = {"flan-t5-base": flan_t5(questions), "SmolLM2-135M-Instruct": smollm2(questions)}
    with (HERE / "answers.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow([*header, *columns])
        for row, *answers in zip(rows, *columns.values(), strict=True):
            writer.writerow([*row, *answers])


if __name__ == "__main__":
    main()
