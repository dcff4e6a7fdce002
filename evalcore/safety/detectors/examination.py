"""Running analyzers over ground truth, and adding up how they did."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import UTC, datetime

from evalcore.guard import Caller
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.safety.detectors import metrics
from evalcore.safety.detectors.findings import Aliases, Examined, Item, Truth
from evalcore.safety.detectors.llm_analyzer import by_model, second_pass
from evalcore.safety.detectors.matching import grade
from evalcore.safety.detectors.results import Benchmark, Setup

Found = dict[str, Examined]
"""By the path of the item."""


class Examination:
    """What each source of findings has made of each item so far."""

    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self.sources: list[tuple[str, Found]] = []
        self.reviewed: Found = {}
        self._categories = sorted({each.category for item in truth.items for each in item.expected})

    def add(
        self, name: str, examine: Callable[[Item], Examined], tick: Callable[[int], None]
    ) -> None:
        """Run a local analyzer. Where it fails on an item, that is the item's result."""
        found = {}
        for done, item in enumerate(self.truth.items, 1):
            try:
                found[item.path] = examine(item)
            except EvalcoreError as error:
                found[item.path] = Examined(problems=(str(error),))
            tick(done)
        self.sources.append((name, found))

    def together(self, item: Item) -> Examined:
        """What all the sources found."""
        total = Examined()
        for _, found in self.sources:
            total = total.plus(found[item.path])
        return total

    async def analyze(self, model: Model, found: Found, caller: Caller, item: Item) -> None:
        """Have a model examine one item."""
        try:
            found[item.path] = await by_model(caller, model, self._categories, item)
        except EvalcoreError as error:
            found[item.path] = Examined(problems=(str(error),))

    async def review(self, model: Model, caller: Caller, item: Item) -> None:
        """Have a model go over one item's findings. If it cannot, they stand."""
        first = self.together(item)
        try:
            self.reviewed[item.path] = (
                await second_pass(caller, model, item, first) if first.findings else first
            )
        except EvalcoreError as error:
            self.reviewed[item.path] = unreviewed(first, str(error))

    def result(self, setup: Setup, notes: list[str]) -> Benchmark:
        """The figures; after the second pass if the set-up has one."""
        aliases, items = Aliases(table=setup.aliases), self.truth.items
        final = self.reviewed if setup.second_pass else {i.path: self.together(i) for i in items}
        graded = [grade(item, final[item.path], setup.match, aliases) for item in items]
        return Benchmark(
            created_at=datetime.now(UTC),
            truth=self.truth.name,
            setup=setup,
            total_items=len(graded),
            correct_items=sum(item.correct for item in graded),
            unexamined_items=sum(item.status != "examined" for item in graded),
            metrics=metrics.of_findings(graded),
            item_metrics=metrics.of_items(graded),
            by_category=metrics.by_category(graded),
            by_analyzer={
                name: metrics.of_findings(
                    [grade(i, own[i.path], setup.match, aliases) for i in items]
                )
                for name, own in self._by_analyzer(final).items()
            },
            notes=tuple(notes),
            items=tuple(graded),
        )

    def _by_analyzer(self, final: Mapping[str, Examined]) -> dict[str, Found]:
        """An outside scanner's findings name analyzers of their own."""
        parts: dict[str, Found] = {}
        for source, found in self.sources:
            names = {each.analyzer for examined in found.values() for each in examined.findings}
            for name in sorted(names) or [source]:
                own = parts[f"{name} ({source})" if name in parts else name] = {}
                for path, examined in found.items():
                    kept = {*map(id, final[path].findings)}
                    findings = tuple(
                        f for f in examined.findings if f.analyzer == name and id(f) in kept
                    )
                    own[path] = replace(
                        examined, findings=findings, unsafe=examined.unsafe and bool(findings)
                    )
        return parts


def unreviewed(first: Examined, why: str) -> Examined:
    """Findings that the second pass did not get to."""
    return first.plus(Examined(problems=(f"No second pass, so its findings stand. {why}",)))
