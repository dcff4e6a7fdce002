"""Datasets that use every role and layout, made from a seed."""

import json
import random
from dataclasses import replace

from evalcore.datasets.builder import describe
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.datasets import Case, Sample, outputs_and_samples
from evalcore.records.scales import ScaleChoice

MODELS = [
    "gpt-4.1",
    "[openai] Be brief",
    "answer",
    "B",
    "A",
    "claude, v2",
    "=llama",
    "model",
    "你好",
]
TEXTS = ["Paris", "It is 42.", "=1+1", "007", "3/4", "two\nlines", "a;b", '"quoted"', " padded "]
TEXTS += ['["a list"]', '{"choices": [{"message": {"content": "hi"}}]}', "Łódź", "Total", ""]
OTHER_COLUMNS = [
    "topic",
    "score",
    "answer 2",
    "model name",
    "winner",
    "Latency [seconds]",
    "context",
]
SCALES = [
    (ScaleChoice(low=1, high=10, passing=7), ["2", "7", "8.5"]),
    (ScaleChoice(low=0, high=1, passing=0.2, lower_is_better=True), ["0.1", "0.35"]),
    (ScaleChoice(low=0, high=100, passing=60), ["35%", "90%"]),
    (ScaleChoice(low=0, high=5, passing=4), ["4/5", "2/5"]),
    (ScaleChoice(low=-3, high=3, passing=0), ["-2", "1"]),
    (ScaleChoice(), ["pass", "fail"]),
    (ScaleChoice(low=1, high=4), ["poor", "ok", "good", "excellent"]),
]


def random_draft(seed):
    """Make a small dataset. The same seed always gives the same one."""
    return _Maker(seed).draft()


class _Maker:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.layout = ["wide", "long", "pairs", "wide"][seed % 4]
        self.models = self.random.sample(MODELS, 3 if self.layout == "pairs" else 2)
        self.scores = self.some(["helpfulness", "toxicity rate"], 0.6)
        self.grades = self.some(["Ann", "Bob"], 0.4)
        self.scales = {name: self.random.choice(SCALES) for name in self.scores + self.grades}
        self.without_text = self.some(self.models, 0.25) if self.scores else []
        self.measures = self.some(["latency_ms", "cost_usd", "input_tokens", "output_tokens"], 0.2)
        self.own_columns = self.some(["passage", "trace"], 0.2)
        self.error_rate = self.random.choice([0, 0, 0.15])
        self.expected = self.random.choice(
            ["none", "one", "one", "semicolons", "lists", "spellings"]
        )
        self.roles = dict.fromkeys(self.some(OTHER_COLUMNS, 0.25), "other")
        for name, role in [("task", "instruction"), ("persona", "system"), ("notes", "context")]:
            self.roles |= dict.fromkeys(self.some([name], 0.2), role)
        self.roles |= dict.fromkeys(self.some(["alternatives"], 0.15), "option")
        self.roles |= dict.fromkeys(self.some(["Cleo", "gpt4 pick"], 0.4), "choice")

    def some(self, names, chance):
        return [name for name in names if self.random.random() < chance]

    def draft(self):
        cases = [self.case(position) for position in range(6)]
        roles = {name: ColumnRole(role=role) for name, role in self.roles.items()}
        roles |= {name: ColumnRole(role="score") for name in self.scores}
        roles |= {name: ColumnRole(role="grade") for name in self.grades}
        if "passage" in self.own_columns:
            roles["passage"] = ColumnRole(role="context")
        outputs = {"wide": self.models, "long": ["reply"], "pairs": ["left", "right"]}[self.layout]
        if self.layout == "pairs":
            roles |= {f"{side} model": ColumnRole(role="model", of=side) for side in outputs}
        columns = Columns(
            id="qid",
            input="Frage",
            expected="" if self.expected == "none" else "gold",
            several_answers=self.expected in ("semicolons", "lists"),
            expected_as=self.notation(),
            outputs=tuple(outputs),
            model="system" if self.layout == "long" else "",
            roles=roles,
            scales={name: scale for name, (scale, _) in self.scales.items()},
        )
        tool = self.random.choice(["", "", "promptfoo"]) if self.scores else ""
        order = [] if self.layout == "pairs" else self.models
        return describe("random", cases, columns, notes=[], warnings=[], order=order, tool=tool)

    def notation(self):
        if "alternatives" not in self.roles or self.expected == "none":
            return None
        return self.random.choice(["from-0", "from-1", "added", "none"])

    def case(self, position):
        models = self.models
        if self.layout == "pairs" or (self.layout == "long" and position):
            models = self.random.sample(models, 2)
        repeats = self.random.choice([1, 1, 2]) if self.layout == "long" else 1
        outputs, samples = outputs_and_samples(
            {model: [self.sample(model, position) for _ in range(repeats)] for model in models}
        )
        case = Case(
            id=f"0{position}",
            input=f"Question {position}: {self.random.choice(TEXTS)}",
            metadata={name: self.cell(role, models) for name, role in self.roles.items()},
            outputs=outputs,
            samples=samples,
            position=position,
        )
        expected, accepted = {
            "none": (None, ()),
            "one": (self.random.choice(["Paris", "42", "a;b", "007"]), ()),
            "semicolons": ("Paris; Lutetia", ("Paris", "Lutetia")),
            "lists": (json.dumps(["a|b", "42"]), ("a|b", "42")),
            "spellings": ("1,234.50", ("1,234.50", "1234.5")) if position else ("a|b", ()),
        }[self.expected]
        return replace(case, expected=expected, accepted=accepted)

    def cell(self, role, models):
        if role == "choice":
            return self.random.choice(["left", "2", "tie", "", *models])
        if role == "option":
            return '["red", "green"]'
        return self.random.choice(TEXTS)

    def sample(self, model, position):
        has_text = model not in self.without_text
        columns = tuple((name, self.random.choice(TEXTS)) for name in self.own_columns)
        if position and self.random.random() < self.error_rate:
            return Sample(None, "Rate limit, try again", columns, has_text=has_text)

        def cells(names):
            filled = self.some(names, 0.85) if position else names
            return tuple((name, self.random.choice(self.scales[name][1])) for name in filled)

        amounts = {"latency_ms": 1234.567, "cost_usd": 0.000012, "input_tokens": 1200}
        return Sample(
            output=self.random.choice(TEXTS) if has_text else "",
            columns=columns,
            scores=cells(self.scores),
            grades=cells(self.grades),
            has_text=has_text,
            **{name: amounts.get(name, position) for name in self.measures},
        )
