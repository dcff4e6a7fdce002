"""The topics of a comparison's inputs, with their results and a way to their cases."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.explanation.records import Explanation
from evalcore.records.text import count, markdown_text
from evalcore.reports.sentences.explanations import topic_text
from evalcore.reports.tables.topics import topics_table
from pages.common import show
from pages.parts.compare import forest_plot
from pages.parts.compare.overview import show_finding


def show_topics(
    explanation: Explanation, comparison: Comparison | None, colours: Mapping[str, str]
) -> None:
    """List the topics, and plot the result in each that has enough scores or votes."""
    if not explanation.topics:
        return
    st.subheader("Topics", anchor=False)
    st.caption(
        "Similar inputs are grouped and named by their telling words. Click one for its cases."
    )
    with st.container(horizontal=True, gap="xsmall"):
        for topic in explanation.topics:
            st.button(
                f"{markdown_text(topic.name)} :gray[· {count(topic.cases, 'case')}]",
                key=f"cases of {topic.key}",
                on_click=show_finding,
                args=(topic.key,),
            )
    tested = [topic for topic in explanation.topics if topic.ci]
    if comparison is None or not tested:
        return
    for topic in tested:
        if topic.stands_out:
            show.say(topic_text(topic, comparison))
    groups = [
        forest_plot.Group(topic.name, topic.as_slice(), partial(show_finding, topic.key))
        for topic in tested
    ]
    forest_plot.show_plot(comparison, groups, colours, "topic")
    with st.expander("The topics, as a table", type="compact"):
        show.table(topics_table(explanation, comparison), titled=False)
