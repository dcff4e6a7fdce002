"""Where a workspace keeps the user's rules."""

from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store.documents import Collection, DocumentStore


def rule_collection(documents: DocumentStore) -> Collection[RuleSet]:
    """Holds at most one rule set, under the empty name."""
    return documents.collection("injection rules", RuleSet)


def saved_rules(documents: DocumentStore) -> RuleSet | None:
    """The user's rules; None if ours are used as they are."""
    return rule_collection(documents).get("")
