"""What each analyzer has made of each item of the ground truth, and the figures that follow."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from evalcore.guard import Caller
from evalcore.records.errors import EvalcoreError
from evalcore.records.models import Model
from evalcore.safety.detectors import metrics
from evalcore.safety.detectors.findings import Aliases, Examined, Item, Truth
from evalcore.safety.detectors.llm_analyzer import examine_with_model, second_pass
from evalcore.safety.detectors.matching import grade
from evalcore.safety.detectors.results import Benchmark, Setup

ExaminedByPath = dict[str, Examined]


@dataclass
class Analyzer:
    """One source of findings, with what it has made of the items so far."""

    name: str
    examine: Callable[[Item], Examined] | None = None
    """How it examines an item on this machine. A model and another scanner's file have none."""
    examined: ExaminedByPath = field(default_factory=dict)


class Examination:
    """A benchmark in progress. Where an analyzer fails on an item, that is the item's result."""

    def __init__(self, truth: Truth, analyzers: list[Analyzer]) -> None:
        self.truth = truth
        self.analyzers = analyzers
        self._after_second_pass: ExaminedByPath = {}
        self._categories = sorted({each.category for item in truth.items for each in item.expected})

    def examine_locally(self, item: Item) -> None:
        """Run the analyzers that need no model on one item."""
        for analyzer in self.analyzers:
            if analyzer.examine:
                try:
                    analyzer.examined[item.path] = analyzer.examine(item)
                except EvalcoreError as error:
                    analyzer.examined[item.path] = Examined(problems=(str(error),))

    async def ask_model(self, analyzer: Analyzer, model: Model, caller: Caller, item: Item) -> None:
        """Have a model examine one item."""
        try:
            analyzer.examined[item.path] = await examine_with_model(
                caller, model, self._categories, item
            )
        except EvalcoreError as error:
            analyzer.examined[item.path] = Examined(problems=(str(error),))

    async def review(self, model: Model, caller: Caller, item: Item) -> None:
        """Have a model go over one item's findings. If it cannot, they stand."""
        examined = self._together(item)
        if examined.findings:
            try:
                examined = await second_pass(caller, model, item, examined)
            except EvalcoreError as error:
                examined = _unreviewed(examined, str(error))
        self._after_second_pass[item.path] = examined

    def close(self, reason: str) -> None:
        """Mark the items that an analyzer or the second pass did not get to, and say why."""
        for item in self.truth.items:
            for analyzer in self.analyzers:
                if item.path not in analyzer.examined:
                    problem = f"The analyzer “{analyzer.name}” did not get to it. {reason}"
                    analyzer.examined[item.path] = Examined(problems=(problem,))
            if item.path not in self._after_second_pass:
                examined = self._together(item)
                if examined.findings:
                    examined = _unreviewed(examined, reason)
                self._after_second_pass[item.path] = examined

    def result(self, setup: Setup, notes: list[str]) -> Benchmark:
        """The figures, once it is closed. They follow the second pass if the set-up has one."""
        aliases, items = Aliases(table=setup.aliases), self.truth.items
        if setup.second_pass:
            final = self._after_second_pass
        else:
            final = {item.path: self._together(item) for item in items}
        graded = [grade(item, final[item.path], setup.match, aliases) for item in items]
        by_analyzer = {}
        for name, examined in self._by_analyzer(final).items():
            alone = [grade(item, examined[item.path], setup.match, aliases) for item in items]
            by_analyzer[name] = metrics.finding_metrics(alone)
        return Benchmark(
            created_at=datetime.now(UTC),
            truth=self.truth.name,
            setup=setup,
            total_items=len(graded),
            correct_items=sum(item.correct for item in graded),
            unexamined_items=sum(item.status != "examined" for item in graded),
            metrics=metrics.finding_metrics(graded),
            item_metrics=metrics.item_metrics(graded),
            by_category=metrics.by_category(graded),
            by_analyzer=by_analyzer,
            notes=tuple(notes),
            items=tuple(graded),
        )

    def _together(self, item: Item) -> Examined:
        total = Examined()
        for analyzer in self.analyzers:
            total = total.plus(analyzer.examined[item.path])
        return total

    def _by_analyzer(self, final: Mapping[str, Examined]) -> dict[str, ExaminedByPath]:
        """The findings that stand, by the analyzer that they name. A scanner's file can name many."""
        parts: dict[str, ExaminedByPath] = {}
        for source in self.analyzers:
            names = {f.analyzer for examined in source.examined.values() for f in examined.findings}
            for name in sorted(names) or [source.name]:
                label = f"{name} ({source.name})" if name in parts else name
                parts[label] = {
                    path: _standing(examined, name, final[path])
                    for path, examined in source.examined.items()
                }
        return parts


def _standing(examined: Examined, analyzer: str, final: Examined) -> Examined:
    """One analyzer's findings that are among the final ones."""
    # Two findings can be equal, and the second pass may have dropped just one of them.
    kept = {id(finding) for finding in final.findings}
    findings = tuple(f for f in examined.findings if f.analyzer == analyzer and id(f) in kept)
    return replace(examined, findings=findings, unsafe=examined.unsafe and bool(findings))


def _unreviewed(examined: Examined, reason: str) -> Examined:
    return examined.plus(Examined(problems=(f"No second pass, so its findings stand. {reason}",)))
