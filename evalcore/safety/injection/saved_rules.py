"""Where a workspace keeps the user's injection rules."""

from evalcore.safety.injection.ruleset import RuleSet
from evalcore.store.documents import Collection, DocumentStore


def rule_collection(documents: DocumentStore) -> Collection[RuleSet]:
    """The collection for the user's rule set. It holds at most one, under the empty name."""
    return documents.collection("injection rules", RuleSet)


def saved_rules(documents: DocumentStore) -> RuleSet | None:
    """The user's rule set, or None if the workspace uses the built-in rules unchanged."""
    return rule_collection(documents).get("")
