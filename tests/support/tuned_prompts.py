"""A scripted model and a dataset, for the tests of prompts that were tuned on some cases."""

import re

import evalcore

ROWS = [{"id": f"c{n}", "input": f"Question {n}", "expected": "good"} for n in range(60)]
EVEN = set(range(0, 60, 2))
ODD = set(range(60)) - EVEN


class Lab:
    """A model whose system text decides which cases it passes."""

    def __init__(self, workspace, server):
        self.workspace = workspace
        self.passes = {"Old.": EVEN}
        server.answer = self._answer
        workspace.models.connect("lab", "compatible", server.url)
        self.old = self.run("Old.")

    def _answer(self, seen):
        system = " ".join(seen.texts[0].split())
        number = int(re.search(r"\d+", seen.prompt)[0])
        return "good" if number in self.passes.get(system, EVEN) else "poor"

    def run(self, system=None, model="lab:m", rows=ROWS, **options):
        report = evalcore.run(
            rows,
            models=[model],
            system=system,
            scorers=["exact"],
            workspace=self.workspace,
            **options,
        )
        return self.workspace.runs.get(report.runs[0].id)

    def tune(self, system, numbers, passes=EVEN, at_random=True):
        self.passes[system] = passes
        cases = self.workspace._store.datasets.at(self.old.dataset, sorted(numbers))
        self.workspace.models.note_trial(self.old.dataset, cases, at_random=at_random)

    def tuned_run(self, numbers, passes, at_random=True):
        self.tune("New.", numbers, passes, at_random)
        return self.run("New.")

    def compare(self, a, b, **options):
        return self.workspace.analysis.compare(a, b, **options)

    def gate(self, **conditions):
        stage = {"name": "s", "dataset": "dataset", "model": "lab:m", "system": "New."}
        gate = {"title": "Gate", "stages": [stage | {"scorers": ["exact"]} | conditions]}
        return evalcore.gate(gate, workspace=self.workspace)
