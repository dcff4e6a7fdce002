"""The injection rules on the Safety page: those in force, and the user's own."""

import streamlit as st

from evalcore.records.files import Upload
from evalcore.records.text import count
from evalcore.reports.tables import TextTable
from evalcore.reports.tables.safety import rules_table
from evalcore.safety.injection.detection import DETECTED_AT
from evalcore.safety.injection.ruleset import RuleSet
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
    """The list, and the editor."""
    safety = workspace().safety
    own, in_force = safety.rules(), safety.rules_in_force()
    changed = own != RuleSet()
    show.say(
        f"{count(len(in_force), 'rule')} in force, {len(own.rules):,} of them yours. Scans, the "
        f"injection scorer and gates all use them. A rule with a confidence below {DETECTED_AT} is "
        "a hint: it counts only together with others."
    )
    show.table(TextTable(*rules_table(in_force)), titled=False)
    st.subheader("Your rules", anchor=False)
    saved = safety.export_rules(own) if changed else ""
    editor, example = st.columns(2)
    text = editor.text_area("Rules in YAML", saved, height=230, key=f"own rules {saved}")
    with example:
        st.caption("For example. Patterns are regular expressions; case and accents do not count.")
        st.code(_EXAMPLE, "yaml")
    with st.container(horizontal=True):
        save = st.button("Save the rules", type="primary")
        reset = st.button("Go back to the built-in rules", disabled=not changed)
        st.download_button(
            "Download every rule",
            lambda: safety.export_rules(RuleSet(built_in=False, rules=in_force)),
            "rules.yaml",
            on_click="ignore",
            icon=":material/download:",
        )
    with explained():
        if reset or save:
            file = Upload("rules.yaml", text.encode())
            safety.save_rules(safety.read_rules(file) if save and text.strip() else RuleSet())
            done("Saved. Earlier runs keep the rules that they used.")
