"""Where a workspace keeps the user's rules."""

from evalcore.injection.ruleset import RuleSet
from evalcore.store.documents import DocumentStore, Shelf


def rule_shelf(documents: DocumentStore) -> Shelf[RuleSet]:
    """Holds at most one rule set, under the empty name."""
    return documents.shelf("injection rules", RuleSet)


def saved_rules(documents: DocumentStore) -> RuleSet | None:
    """The user's rules; None if ours are used as they are."""
    return rule_shelf(documents).get("")
