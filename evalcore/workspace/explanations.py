"""The part of the workspace that says why one model wins."""

from collections.abc import Sequence
from typing import NamedTuple

from evalcore.analysis.call_failures import call_failure_cases
from evalcore.analysis.clusters import cluster_numbers, column_to_group_by
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.basis import has_values_to_explain, values_to_explain
from evalcore.analysis.explanation.halves import Halves, split_in_halves
from evalcore.analysis.explanation.records import Explanation
from evalcore.analysis.explanation.topics import FoundTopics, find_topics, topic_cases
from evalcore.analysis.explanation.traits import FoundTraits, find_traits, trait_cases
from evalcore.analysis.found_cases import FoundCases
from evalcore.analysis.json_fields import field_cases
from evalcore.analysis.metrics import PREFERENCE_METRIC
from evalcore.analysis.paired_values import PairedValues
from evalcore.analysis.pairing import Pairing
from evalcore.records.errors import EvalcoreError, NoVotesError
from evalcore.records.runs import Run
from evalcore.records.text import quoted
from evalcore.reports.sentences.explanations import ExplanationFacts, describe_explanation
from evalcore.store import Store
from evalcore.workspace.analysis import Analysis
from evalcore.workspace.reasons import Reasons


class _Search(NamedTuple):
    """What is found without a model."""

    values: PairedValues | None
    halves: Halves
    traits: FoundTraits
    topics: FoundTopics


class Explanations:
    """Why two runs differ, as `Workspace.explanations`. Nothing here calls a model."""

    def __init__(self, store: Store, analysis: Analysis, reasons: Reasons) -> None:
        self._store = store
        self._analysis = analysis
        self._reasons = reasons
        # The dashboard's threads share this, so it is replaced whole and never changed in place.
        self._last_search: tuple[object, _Search] | None = None

    def explain(
        self,
        a: Run,
        b: Run,
        metric: str | None = None,
        cluster_by: str | None = None,
        rater: str | None = None,
    ) -> Explanation:
        """Say who wins, where and why. Runs without a verdict still get their traits and topics.

        Args:
            a: The run to compare against.
            b: The run whose gain or loss is explained.
            metric: What winning means, as in `analysis.compare`.
            cluster_by: A metadata column whose cases are related.
            rater: For preference, whose votes count alone.

        Returns:
            The explanation, with the reasons that a model has confirmed before, if any.

        Raises:
            EvalcoreError: If the runs cannot be compared for any other cause than a lack of votes.
        """
        return self.of(a, b, self.comparison(a, b, metric, cluster_by, rater), cluster_by)

    def comparison(
        self,
        a: Run,
        b: Run,
        metric: str | None = None,
        cluster_by: str | None = None,
        rater: str | None = None,
    ) -> Comparison | None:
        """Return what `analysis.compare` does, or None if it would need votes and there are none."""
        try:
            return self._analysis.compare(a, b, metric, cluster_by, rater=rater)
        except NoVotesError:
            if rater:
                raise
            return None

    def of(
        self, a: Run, b: Run, comparison: Comparison | None, cluster_by: str | None = None
    ) -> Explanation:
        """Explain a comparison that has been made.

        Args:
            a: Its first run.
            b: Its second run.
            comparison: The comparison, or None if the runs have no verdict.
            cluster_by: Without a comparison, a metadata column whose cases are related.

        Returns:
            The explanation.
        """
        pairing = self._analysis.pairings.of(a, b)
        if comparison:
            cluster_by = comparison.cluster_by
        elif cluster_by:
            cluster_by = column_to_group_by(a.dataset, cluster_by)
        search = self._search(pairing, comparison, cluster_by)
        found = self._reasons.confirmed(a, b, search.values)
        return describe_explanation(
            ExplanationFacts(
                comparison=comparison,
                model_a=pairing.name_a,
                model_b=pairing.name_b,
                cases=int(pairing.in_sample.sum()),
                pairs=search.halves.size,
                copies=search.halves.copies,
                has_values=search.values is not None,
                has_repeats=max(a.spec.repeats, b.spec.repeats) > 1,
                traits=search.traits,
                topics=search.topics,
                reasons=found.reasons,
                reason_notes=found.notes,
            )
        )

    def _search(
        self, pairing: Pairing, comparison: Comparison | None, cluster_by: str | None
    ) -> _Search:
        """Find the traits and the topics. The last search is kept, since it takes seconds."""
        basis = None
        if comparison and has_values_to_explain(comparison):
            # A vote changes the comparison, but not the scores that it rests on.
            is_on_votes = comparison.metric == PREFERENCE_METRIC
            revision = self._store.votes.revision() if is_on_votes else None
            basis = (comparison.metric, comparison.rater, revision)
        key = (pairing, basis, cluster_by)
        last_search = self._last_search
        if last_search and last_search[0] == key:
            return last_search[1]
        clusters = cluster_numbers(pairing, cluster_by) if cluster_by else None
        values = values_to_explain(pairing, comparison, clusters)
        halves = split_in_halves(pairing, clusters)
        search = _Search(
            values=values,
            halves=halves,
            traits=find_traits(halves, values),
            topics=find_topics(pairing, values, cluster_by),
        )
        self._last_search = (key, search)
        return search

    def cases_of(self, runs: Sequence[Run], key: str) -> FoundCases:
        """Find the cases behind a finding.

        Args:
            runs: The runs that the finding is about, with A and B first.
            key: The `key` of a trait, a topic, a reason, a kind of failure or a JSON field.

        Returns:
            The cases' positions in the first run's dataset.

        Raises:
            EvalcoreError: If these runs have no such finding.
        """
        kind = key.partition(":")[0]
        if kind == "trait":
            return trait_cases(self._store, runs, key)
        if kind in ("reason", "failure"):
            return self._reasons.cases_of(runs, key)
        pairing = self._analysis.pairings.of(runs[0], runs[1] if len(runs) > 1 else runs[0])
        if kind == "topic":
            return topic_cases(pairing, key)
        if kind == "field":
            return field_cases(pairing, key)
        if kind == "call":
            return call_failure_cases(pairing, key)
        raise EvalcoreError(f"These runs have no finding {quoted(key)}.")
