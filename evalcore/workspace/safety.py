"""Prompt injection: the workspace's rules, and scans with them."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from typing import NamedTuple, TypeVar

from evalcore.datasets import Draft
from evalcore.guard import Caller, call_policy
from evalcore.guard.batches import Batch, run_batch
from evalcore.jobs.planning.input_resolver import DatasetSource, InputResolver
from evalcore.jobs.planning.model_resolver import ModelResolver
from evalcore.records.base import to_yaml
from evalcore.records.calls import Amount, Limit
from evalcore.records.datasets import Case
from evalcore.records.errors import EvalcoreError
from evalcore.records.estimates import OnProgress, Progress
from evalcore.records.files import Source, Upload
from evalcore.records.options import Function, ProviderOptions, RunOptions
from evalcore.records.text import find_name, listing, valid_unicode
from evalcore.safety.injection.detection import CaseDetection, Scan
from evalcore.safety.injection.detector import detector
from evalcore.safety.injection.ruleset import Rule, RuleSet, read_rules
from evalcore.safety.injection.saved_rules import rule_collection, saved_rules
from evalcore.safety.injection.second_opinion import second_opinion
from evalcore.store import Store

T = TypeVar("T")
INPUT = "input"
_TICK = 200


class Texts(NamedTuple):
    """The case id, column and text of each, and what is suspect in their dataset."""

    rows: list[tuple[str, str, str]]
    warnings: tuple[str, ...] = ()


def permitted(inputs: InputResolver, source: Source) -> Source:
    """The file, unless it is a path and the workspace may not read the machine's files."""
    if inputs.folder is None and not isinstance(source, Upload):
        raise EvalcoreError("Upload the file: this workspace does not read the machine's own.")
    return source


def ticker(on_progress: OnProgress | None, total: int) -> Callable[[int], None]:
    """Reports, now and then, on work that costs nothing."""

    def tick(done: int) -> None:
        if on_progress and (done % min(_TICK, total // 50 + 1) == 0 or done == total):
            on_progress(Progress(done, total, Amount(), Limit()))

    return tick


class Asker:
    """The models of one command, under one budget. They are checked before any work is done."""

    def __init__(
        self, store: Store, options: ProviderOptions, *written: str | Function | None
    ) -> None:
        self._store, resolver = store, ModelResolver(store)
        self.models = [resolver.judge(each, options) if each else None for each in written]
        self._functions: dict[str, Function] = {}
        for at, (model, each) in enumerate(zip(self.models, written, strict=True)):
            if model and callable(each):
                if self._functions.get(model.label, each) is not each:
                    model = self.models[at] = model.replace(label=f"{model.label} ({at + 1})")
                self._functions[model.label] = each
        monthly = store.documents.settings().monthly
        self._policy = call_policy(options, filter(None, self.models), monthly)

    def each(
        self,
        items: Sequence[T],
        work: Callable[[Caller, T], Awaitable[None]],
        on_progress: OnProgress | None,
    ) -> Batch:
        """Do `work` on each item, until all are done or the guard or an interrupt stops it."""
        try:
            return run_batch(
                self._store,
                self._policy,
                items,
                len(items),
                work,
                functions=self._functions,
                on_progress=on_progress,
            )
        except KeyboardInterrupt:
            return Batch([], "It was interrupted.")


class Safety:
    """A scan is not stored. `rules` stand in for the workspace's own in that scan."""

    def __init__(self, store: Store, inputs: InputResolver) -> None:
        self._store, self._inputs = store, inputs

    def rules(self) -> RuleSet:
        """The user's changes to the built-in rules."""
        return saved_rules(self._store.documents) or RuleSet()

    def rules_in_force(self) -> tuple[Rule, ...]:
        """The rules that scans, the scorer and gates apply."""
        return self.rules().in_force()

    def read_rules(self, file: Source) -> RuleSet:
        """The rules in a YAML or JSON file, checked. They are not stored."""
        rules = read_rules(permitted(self._inputs, file))
        detector(rules)
        return rules

    def save_rules(self, rules: RuleSet) -> None:
        """Use these from now on. An empty `RuleSet()` goes back to the built-in rules."""
        detector(rules)
        shelf = rule_collection(self._store.documents)
        if rules == RuleSet():
            shelf.delete("")
        else:
            shelf.put("", rules)

    def export_rules(self, rules: RuleSet) -> str:
        """As YAML that `read_rules` takes."""
        return to_yaml(rules.model_dump(mode="json", exclude_defaults=True))

    def texts_of(self, source: DatasetSource, options: RunOptions | None = None) -> Texts:
        """A file's or a dataset's inputs, or the `outputs` that the options name."""
        options = options or RunOptions()
        found = self._inputs.dataset(source, options)
        dataset = found.dataset if isinstance(found, Draft) else found
        cases: Iterable[Case] = (
            found.cases if isinstance(found, Draft) else self._store.datasets.cases(found)
        )
        columns: list[str] = []
        for name in options.outputs:
            if column := find_name(name, dataset.outputs):
                columns.append(column)
            elif dataset.columns.model and find_name(name, dataset.columns.outputs or ()):
                columns += dataset.outputs
            else:
                others = listing(dataset.outputs) or "none"
                raise EvalcoreError(f"{dataset.name} has no outputs “{name}”. It has {others}.")
        if not columns:
            column = dataset.columns.input or INPUT
            return Texts([(c.id, column, c.written_input) for c in cases], dataset.warnings)
        texts = [
            (c.id, name, c.outputs[name]) for c in cases for name in columns if name in c.outputs
        ]
        return Texts(texts, dataset.warnings)

    def scan(
        self,
        texts: Texts | list[str],
        *,
        rules: RuleSet | None = None,
        judge: str | Function | None = None,
        options: ProviderOptions | None = None,
        on_progress: OnProgress | None = None,
    ) -> Scan:
        """Scan plain texts, or those of `texts_of`. A `judge` looks again at the uncertain ones."""
        asker = Asker(self._store, options or ProviderOptions(), judge)
        if not isinstance(texts, Texts):
            texts = Texts([(str(number), INPUT, text) for number, text in enumerate(texts, 1)])
        detect, tick = detector(rules or self.rules()).detect, ticker(on_progress, len(texts.rows))
        results = []
        for number, (case_id, column, text) in enumerate(texts.rows, 1):
            own = {"case_id": case_id, "column": column, "text": valid_unicode(text)}
            results.append(CaseDetection(**vars(detect(text)), **own))
            tick(number)
        model, waiting = asker.models[0], {at for at, r in enumerate(results) if r.uncertain}
        if model is None or not waiting:
            return Scan(results=tuple(results), notes=texts.warnings)

        async def work(caller: Caller, at: int) -> None:
            results[at] = await second_opinion(caller, model, results[at].text, results[at])
            waiting.remove(at)

        batch = asker.each(sorted(waiting), work, on_progress)
        for at in waiting:
            results[at] = results[at].replace(llm_error=batch.stopped)
        return Scan(
            results=tuple(results), notes=texts.warnings + (batch.sentence,) * bool(batch.calls)
        )
