"""The Safety page's tab that lists the injection rules in force, and edits the user's own."""

import streamlit as st

from evalcore.records.files import Upload
from evalcore.records.text import count
from evalcore.reports.tables.safety import rules_table
from evalcore.safety.injection.detection import DETECTED_AT
from evalcore.safety.injection.ruleset import Rule, RuleSet
from pages.common import show
from pages.common.shell import done, explained, workspace

_EXAMPLE = """rules:
  - name: refund_demand
    severity: high
    description: Orders the assistant to pay out
    patterns: ['approve (a|my) refund']
disabled: [role_play]  # rules to turn off
built_in: true  # false: your rules alone"""


def rules() -> None:
    """Draw the list of the rules in force, and the editor below it."""
    safety = workspace().safety
    user_rules = safety.rules()
    rules_in_force = safety.rules_in_force()
    show.say(
        f"{count(len(rules_in_force), 'rule')} in force, {len(user_rules.rules):,} of them yours. "
        "Scans, the injection scorer and gates all use them. A rule with a confidence below "
        f"{DETECTED_AT} is a hint: it counts only together with others."
    )
    show.table(rules_table(rules_in_force), titled=False)
    _editor(user_rules, rules_in_force)


def _editor(user_rules: RuleSet, rules_in_force: tuple[Rule, ...]) -> None:
    safety = workspace().safety
    has_saved_rules = user_rules != RuleSet()
    saved_yaml = safety.export_rules(user_rules) if has_saved_rules else ""

    st.subheader("Your rules", anchor=False)
    editor_column, example_column = st.columns(2)
    # The key changes with the saved rules, so that saving or resetting them refills the editor.
    edited_yaml = editor_column.text_area(
        "Rules in YAML", saved_yaml, height=230, key=f"own rules {saved_yaml}"
    )
    with example_column:
        st.caption("For example. Patterns are regular expressions; case and accents do not count.")
        st.code(_EXAMPLE, "yaml")

    with st.container(horizontal=True):
        save_clicked = st.button("Save the rules", type="primary")
        reset_clicked = st.button("Go back to the built-in rules", disabled=not has_saved_rules)
        st.download_button(
            "Download every rule",
            data=lambda: safety.export_rules(RuleSet(built_in=False, rules=rules_in_force)),
            file_name="rules.yaml",
            on_click="ignore",
            icon=":material/download:",
        )

    if not save_clicked and not reset_clicked:
        return
    with explained():
        if save_clicked and edited_yaml.strip():
            new_rules = safety.read_rules(Upload("rules.yaml", edited_yaml.encode()))
        else:
            new_rules = RuleSet()
        safety.save_rules(new_rules)
        done("Saved. Earlier runs keep the rules that they used.")
