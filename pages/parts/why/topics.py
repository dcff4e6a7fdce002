"""The topics of a comparison's inputs, each with its result and a way to its cases."""

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.records import Explanation
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.explanations import topic_text
from pages.common import show
from pages.parts.compare.overview import show_finding


def show_topics(explanation: Explanation, comparison: Comparison | None) -> None:
    """List the topics, with those in which the result stands out first."""
    if not explanation.topics:
        return
    st.subheader("Topics", anchor=False)
    st.caption("Similar inputs are grouped, and each group is named by its most telling words.")
    for topic in sorted(explanation.topics, key=lambda topic: not topic.stands_out):
        name, result, action = st.columns([4, 4, 1], vertical_alignment="center")
        name.markdown(f"**{markdown_text(topic.name)}** · {count(topic.cases, 'case')}")
        with result:
            if comparison and topic.stands_out:
                show.say(topic_text(topic, comparison))
            elif comparison:
                show.note(topic_text(topic, comparison))
        action.button(
            "Cases", key=f"cases of {topic.key}", on_click=show_finding, args=(topic.key,)
        )
