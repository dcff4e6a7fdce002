"""The three sentences for a manager, and the notes that go with an explanation."""

from collections.abc import Sequence
from dataclasses import dataclass

from evalcore.analysis.comparison_records import Comparison, Slice
from evalcore.analysis.explanation.records import Explanation, Finding, Reason, Topic, Trait
from evalcore.analysis.explanation.topics import FoundTopics
from evalcore.analysis.explanation.traits import FoundTraits
from evalcore.analysis.rater_values import win_rate
from evalcore.records.text import count, percent, quoted, with_and
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.call_failures import call_failures_clause
from evalcore.reports.sentences.comparisons import counterweight, worst_slice
from evalcore.reports.sentences.json_fields import fields_clause
from evalcore.reports.sentences.reasons import reason_clause
from evalcore.reports.sentences.traits import describe_trait, trait_clause

_MOST_CLAUSES = 3
_NOTICEABLE_RATIO = 1.5
_FEWEST_HELD_OUT = 20
"""With fewer held-out pairs than this, finding no trait says little about the models."""


@dataclass(frozen=True, kw_only=True)
class ExplanationFacts:
    """All that an explanation states, before it has any sentence."""

    comparison: Comparison | None
    model_a: str
    model_b: str
    cases: int
    """The number of cases that the runs share."""
    pairs: int
    """The number of those that both answered, with one copy of each question."""
    copies: int
    """The number of further copies."""
    has_values: bool
    """Whether there are scores or votes that can be trusted."""
    has_repeats: bool
    traits: FoundTraits
    topics: FoundTopics
    reasons: Sequence[Reason] = ()
    reason_notes: Sequence[str] = ()


def describe_explanation(facts: ExplanationFacts) -> Explanation:
    """Return the explanation, with its summary, its notes and a sentence for each trait."""
    models = (facts.model_a, facts.model_b)
    return Explanation(
        summary=(_who(facts), _where(facts), _why(facts)),
        identified=facts.traits.identified,
        traits=tuple(describe_trait(trait, *models) for trait in facts.traits.traits),
        topics=tuple(facts.topics.topics),
        reasons=tuple(facts.reasons),
        model_a=facts.model_a,
        model_b=facts.model_b,
        pairs=facts.pairs,
        pairs_read=facts.traits.pairs_read,
        held_out=facts.traits.held_out,
        notes=(*_trait_notes(facts), *_topic_notes(facts), *facts.reason_notes),
        reason_notes=tuple(facts.reason_notes),
    )


def _who(facts: ExplanationFacts) -> str:
    if facts.comparison:
        return facts.comparison.verdict
    return (
        f"There is no verdict yet on {facts.model_a} and {facts.model_b}, because no scores or "
        "votes say whose answers are better."
    )


def _where(facts: ExplanationFacts) -> str:
    comparison = facts.comparison
    if comparison and comparison.is_overruled:
        return (
            "Where either does better is not known, because people's reviews overrule the scores."
        )
    if comparison is None or not facts.has_values:
        return "Where either does better cannot be said without scores or votes."

    topics = [topic.as_slice() for topic in facts.topics.topics if topic.ci]
    clauses = _place_clauses(comparison, topics)
    if by_field := fields_clause(comparison):
        clauses.append(by_field if clauses else by_field.replace("field", "Field", 1))
    if by_kind := call_failures_clause(comparison):
        clauses.append(by_kind)
    if clauses:
        return ", and ".join(clauses) + "."

    tested = [
        count(len(groups), noun)
        for noun, groups in (("slice", comparison.slices), ("topic", topics))
        if groups
    ]
    if not tested:
        return "Where either does better is not known, because no slice or topic has enough results to test."
    places = f"the {with_and(tested)} tested"
    if len(comparison.slices or topics) > 1:
        places = f"any of {places}"
    if comparison.winner:
        return f"The lead is not clearly larger, or reversed, in {places}."
    return f"Neither model stands out in {places}."


def _place_clauses(comparison: Comparison, topics: Sequence[Slice]) -> list[str]:
    """Name the slice and the topic that stand out most, the wider gap first."""
    overall = comparison.difference or 0
    places = []
    if slice_ := worst_slice(comparison.slices, comparison.winner, overall):
        places.append((slice_, f"where {slice_.column} is {quoted(slice_.value)}"))
        if other := counterweight(comparison.slices, comparison.winner, slice_):
            places.append((other, f"where {other.column} is {quoted(other.value)}"))
    topic = worst_slice(topics, comparison.winner, overall)
    if topic and not (slice_ and _has_same_figures(topic, slice_)):
        places.append((topic, f"on the topic {quoted(topic.value)}"))
    other_topic = topic and counterweight(topics, comparison.winner, topic)
    if other_topic and not any(_has_same_figures(other_topic, gap) for gap, _ in places):
        places.append((other_topic, f"on the topic {quoted(other_topic.value)}"))
    if slice_ and topic and _outdoes(comparison, topic, slice_):
        # The verdict has just called the slice's lead the largest, which it is only among slices.
        model, figures = _leader_in(comparison, topic)
        return [f"{model} is further ahead still {places[-1][1]} ({figures})"]
    by_opening: dict[str, list[str]] = {}
    for gap, place in sorted(places, key=lambda each: -abs(each[0].difference)):
        model, figures = _leader_in(comparison, gap)
        opening = (
            f"{model} is furthest ahead"
            if _favours_winner(comparison, gap)
            else f"{model} is ahead"
        )
        by_opening.setdefault(opening, []).append(f"{place} ({figures})")
    return [f"{opening} {with_and(its_places)}" for opening, its_places in by_opening.items()]


def _has_same_figures(topic: Slice, slice_: Slice) -> bool:
    """Return whether a topic has only found one of the file's own groups again."""
    return (topic.paired_cases, topic.a, topic.b) == (slice_.paired_cases, slice_.a, slice_.b)


def _favours_winner(comparison: Comparison, slice_: Slice) -> bool:
    return comparison.winner == ("b" if slice_.difference > 0 else "a")


def _outdoes(comparison: Comparison, topic: Slice, slice_: Slice) -> bool:
    """Return whether the winner leads in both a topic and a slice, and by more in the topic."""
    leads_in_both = _favours_winner(comparison, topic) and _favours_winner(comparison, slice_)
    return leads_in_both and abs(topic.difference) > abs(slice_.difference)


def _leader_in(comparison: Comparison, slice_: Slice) -> tuple[str, str]:
    """Return the model with the better result in a slice, and that result in words."""
    model = comparison.b.model if slice_.difference > 0 else comparison.a.model
    if comparison.preference:
        rate = percent(win_rate(abs(slice_.difference)))
        return model, f"a win rate of {rate} over {count(slice_.paired_cases, 'pair')}"
    write = Notation(slice_.units)
    better, worse = max(slice_.a, slice_.b), min(slice_.a, slice_.b)
    cases = count(slice_.paired_cases, "case")
    return model, f"{write.value(better)} against {write.value(worse)} over {cases}"


def _why(facts: ExplanationFacts) -> str:
    if not facts.pairs:
        return "Why they differ cannot be said, because no case has the text of both answers."
    findings: list[Trait | Reason] = [*facts.reasons, *facts.traits.traits]
    if not findings and facts.traits.held_out < _FEWEST_HELD_OUT:
        pairs = count(facts.pairs, "distinct question" if facts.copies else "pair")
        return f"How their answers differ cannot be confirmed on only {pairs}."
    if not findings:
        return "No difference in the form or wording of their answers held up when it was checked."

    chosen = sorted(findings, key=_importance)[:_MOST_CLAUSES]
    if _is_slight(chosen[0]):
        example = f"{_leader(chosen[0], facts)} {_clause(chosen[0].replace(association=None))}"
        return f"Only small habits were found to differ, which explain little: {example}."
    chosen = [finding for finding in chosen if not _is_slight(finding)]
    leaders = dict.fromkeys(_leader(finding, facts) for finding in chosen)
    parts = []
    for model in leaders:
        own = [finding for finding in chosen if _leader(finding, facts) == model]
        clauses = [_clause(finding) for finding in own]
        parts.append(f"{model} {with_and(clauses)}")
    text = "In their answers, " + ", while ".join(parts)
    if facts.has_values and not any(map(_goes_with, chosen)):
        text += ", but none of this is shown to go with winning"
    return text + "."


def _importance(finding: Trait | Reason) -> tuple[bool, ...]:
    """Put first what goes with the result, then defects, and then a model's themes."""
    is_defect = isinstance(finding, Trait) and finding.kind == "defect"
    return _is_slight(finding), not _goes_with(finding), not is_defect, isinstance(finding, Trait)


def _is_slight(finding: Trait | Reason) -> bool:
    """Return whether a finding is a habit that helps tell the models apart, but explains little."""
    if not isinstance(finding, Trait) or finding.kind != "habit":
        return False
    less, more = sorted((finding.a, finding.b))
    return not _goes_with(finding) or more < _NOTICEABLE_RATIO * less


def _goes_with(finding: Finding) -> str | None:
    return finding.association.goes_with if finding.association else None


def _leader(finding: Finding, facts: ExplanationFacts) -> str:
    """Return the model whose answers have more of a trait or a theme."""
    return facts.model_b if finding.b > finding.a else facts.model_a


def _clause(finding: Trait | Reason) -> str:
    if isinstance(finding, Trait):
        clause = trait_clause(finding)
    else:
        clause = reason_clause(finding)
    if goes_with := _goes_with(finding):
        return f"{clause.removesuffix(')')}; this goes with {goes_with})"
    return clause


def _trait_notes(facts: ExplanationFacts) -> list[str]:
    found = facts.traits
    if not found.held_out:
        return []
    pairs = f"the {count(facts.pairs, 'pair')} of answers"
    if found.pairs_read < facts.pairs:
        pairs = f"a random sample of {found.pairs_read:,} of {pairs}"
    notes = [
        f"Traits were searched for in half of {pairs}, and checked on the other "
        f"{found.held_out:,}. The figures are from those."
    ]
    if facts.copies:
        notes.append(f"Left out {count(facts.copies, 'pair')} whose question repeats another's.")
    if facts.has_repeats:
        notes.append("Of a case's repeats, only the first answer is read.")
    if any(_goes_with(finding) for finding in [*found.traits, *facts.reasons]):
        notes.append("What goes with winning or losing is not shown to cause it.")
    return notes


def _topic_notes(facts: ExplanationFacts) -> list[str]:
    if not facts.topics.topics or facts.topics.cases_read >= facts.cases:
        return []
    return [
        f"Topics come from a random sample of {facts.topics.cases_read:,} of the "
        f"{count(facts.cases, 'case')}."
    ]


def identified_text(explanation: Explanation) -> str | None:
    """Say how well the traits tell the two models apart."""
    if explanation.identified is None:
        return None
    subject = "This trait tells" if len(explanation.traits) == 1 else "Together, these traits tell"
    return (
        f"{subject} which model wrote which answer in {percent(explanation.identified)} of the "
        "pairs that were checked. A guess would be right in half."
    )


def topic_text(topic: Topic, comparison: Comparison) -> str:
    """Say who is ahead on a topic that stands out."""
    model, figures = _leader_in(comparison, topic.as_slice())
    return f"The topic {quoted(topic.name)} stands out: {model} is ahead, with {figures}."
