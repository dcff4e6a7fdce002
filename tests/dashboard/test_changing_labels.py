"""The address holds an option's id, even when the option's label changes under the browser."""

from streamlit.testing.v1 import AppTest


def page_with_a_round():
    import streamlit as st

    from pages.common import address

    labels = {"new": f"round 2 · {st.session_state.status}", "old": "round 1"}
    address.choice("Round", "round", list(labels), "old", show=lambda id_: labels.get(id_, id_))
    address.choices("Rounds", "rounds", list(labels), show=lambda id_: labels.get(id_, id_))


def open_page():
    test = AppTest.from_function(page_with_a_round)
    test.session_state.status = "running"
    test.query_params = {"round": "new", "rounds": "new"}
    return test.run()


def test_a_control_whose_label_has_changed_is_drawn_anew():
    test = open_page()
    before = {test.selectbox[0].id, test.multiselect[0].id}
    assert {test.run().selectbox[0].id, test.multiselect[0].id} == before
    test.session_state.status = "completed"
    test.run()
    assert not {test.selectbox[0].id, test.multiselect[0].id} & before
    assert (test.selectbox[0].value, test.multiselect[0].value) == ("new", ["new"])


def test_an_outdated_label_from_the_browser_does_not_reach_the_address():
    test = open_page()
    outdated = "round 2 · starting"
    for control in (test.selectbox[0], test.multiselect[0]):
        control.options.append(outdated)  # The browser still has it.
    test.selectbox[0].set_value(outdated)
    test.multiselect[0].set_value([outdated])
    test.run()
    assert (test.selectbox[0].value, test.multiselect[0].value) == ("new", ["new"])
    assert not test.warning
