"""Driving the dashboard in this process, without a browser, through Streamlit's AppTest.

Tests get an `App` from the `app` fixture:

    def test_regressions_are_listed(app):
        evalcore.run(TICKETS, scorers=["numeric"])
        app.open("compare", a=1, b=2)
        app.click("25 regressions")
        assert "25 cases" in app.lines

Use it for what a page says and stores. Layout, keys, downloads, clicks on charts and tables, and
what a browser fetches need Chromium: see `tests.support.browser`.
"""

import html
import re
from urllib.parse import unquote

import streamlit as st
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest
from streamlit.testing.v1.element_tree import Block

from tests.support.tools import PATIENCE, ROOT, wait_for

_MARKUP = r"(?s)<(script|style)>.*?</\1>|<[^>]*>"
_ONLY_STYLE = r"<style>[^<]*</style>"
_MARKDOWN_ELEMENTS = {
    "title",
    "header",
    "subheader",
    "markdown",
    "caption",
    "info",
    "success",
    "warning",
    "error",
    "toast",
}


class App:
    """One visitor's session. Controls are named by their labels, as the visitor sees them.

    Every action runs the page again, and fails the test if the page raises.

    Attributes:
        test: The AppTest, for whatever the methods here do not cover. Call `run` after changing it.
    """

    def __init__(self, folder, monkeypatch):
        # AppTest runs only scripts, and `app.py` gives Streamlit a function. Pages are looked for
        # beside the script, where a folder named `pages` would be served without that function.
        (folder / "pages").symlink_to(ROOT / "pages", target_is_directory=True)
        (folder / "entry.py").write_text("import app\n\napp.main()\n")
        monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
        st.cache_data.clear()
        st.cache_resource.clear()
        self.test = AppTest.from_file(folder / "entry.py", default_timeout=PATIENCE)

    def open(self, page, **query):
        """Go to `pages/PAGE.py` with these query parameters. The session's state is kept."""
        self.test.switch_page(f"pages/{page}.py")
        self.test.query_params = {name: str(value) for name, value in query.items()}
        self.run()

    def run(self):
        """Run the page again."""
        self.test.run()
        assert not self.test.exception, "The page raised: see the captured traceback."
        assert "ran into a fault" not in self.text

    def click(self, label):
        """Press a button."""
        self._control(label, "button").click()
        self.run()

    def fill(self, label, value):
        """Set a field to a text or a number, or a checkbox or a toggle to True or False."""
        kinds = ("text_input", "text_area", "number_input", "checkbox", "toggle")
        field = self._control(label, *kinds)
        field.set_value(value)
        if not field.form_id:  # A form's fields are sent by its button.
            self.run()

    def choose(self, label, option):
        """Pick one of the options on offer, by its whole text. A multiselect gains it."""
        control = self._control(label, "selectbox", "multiselect", "radio", "button_group")
        assert option in control.options, f"“{label}” offers {control.options}"
        if control.type == "multiselect":
            control.select(option)
        else:
            control.set_value(option)
        self.run()

    def pick(self, parameter, value):
        """Set the selectbox or multiselect of a parameter in the address, by value and not by label."""
        controls = [*self.test.selectbox, *self.test.multiselect]
        (control,) = [each for each in controls if str(each.key).split()[:2] == ["url", parameter]]
        control.set_value(value)
        self.run()

    def upload(self, label, *paths):
        """Give files to an uploader. One that takes several keeps those that it has."""
        uploader = self._control(label, "file_uploader")
        if uploader.accept_multiple_files:
            uploader._files = uploader._get_files_to_register()  # AppTest would drop them.
        for path in paths:
            uploader.upload(path.name, path.read_bytes())
        self.run()

    def remove_upload(self, label, name):
        """Take a file out of an uploader that holds several."""
        uploader = self._control(label, "file_uploader")
        uploader._files = [file for file in uploader._get_files_to_register() if file[1] != name]
        self.run()

    def open_tab(self, label):
        """Switch to a tab."""
        for tabs in self.test.get("tab_container"):
            if label in [tab.label for tab in tabs.children.values()]:
                assert tabs.key, "AppTest can switch only between tabs that have a key."
                # AppTest cannot click a tab. This sends what a browser does, so its callback runs.
                states = self.test._tree.get_widget_states()
                states.widgets.add(id=tabs.proto.tab_container.id, string_value=label)
                self.test._run(states)
                self.run()
                return
        raise AssertionError(f"There is no tab “{label}”.")

    def open_case(self, number=0):
        """Open a row of the table of cases, as a click on it does."""
        self.test.query_params = {**self.query, "case": self.case_ids[number]}
        self.run()

    def wait_for(self, text):
        """Run the page again until it shows `text`, as a browser does while it follows a job."""

        def is_shown():
            if text not in self.text:
                self.run()
            return text in self.text

        try:
            wait_for(is_shown, interval=0.2)
        except AssertionError as error:
            error.add_note(f"Waiting for “{text}”, the page shows:\n{self.text}")
            raise

    @property
    def query(self):
        """The query parameters in the address."""
        return self.test.query_params

    @property
    def buttons(self):
        """The labels of the buttons in view."""
        return [_plain(node.label) for node in self._in_view() if node.type == "button"]

    @property
    def cards(self):
        """The HTML elements in view, without the page's own script and styles."""
        html_elements = [node for node in self._in_view() if node.type == "html"]
        shown = [node for node in html_elements if not re.fullmatch(_ONLY_STYLE, node.value)]
        return [node for node in shown if "<script>" not in node.value]

    @property
    def case_ids(self):
        """The id in each row of the table of cases."""
        markup = "".join(card.value for card in self.cards)
        return [unquote(quoted) for quoted in re.findall(r'<tr data-case="([^"]*)"', markup)]

    @property
    def lines(self):
        """The text in view, without markup: a line for each element, table row or line of a card."""
        lines = []
        for node in self._in_view():
            if node.type in _MARKDOWN_ELEMENTS:
                lines.append(_plain(node.value))
            elif node.type == "progress":
                lines.append(_plain(node.text))
            elif node.type == "table":
                lines.extend(_plain(" | ".join(map(str, row))) for row in node.value.to_numpy())
            elif node.type == "html":
                text = html.unescape(re.sub(_MARKUP, "", node.value))
                lines.extend(line.strip() for line in text.splitlines() if line.strip())
        return lines

    @property
    def text(self):
        """All of `lines`, as one text."""
        return "\n".join(self.lines)

    def _control(self, label, *kinds):
        """The control in view with this label. Of several it is the last, which is a dialog's."""
        controls = [node for node in self._in_view() if node.type in kinds]
        labels = [_plain(control.label) for control in controls]
        assert label in labels, f"There is no “{label}” among {labels}, on:\n{self.text}"
        return dict(zip(labels, controls, strict=True))[label]

    def _in_view(self):
        """Every element, except those in a tab that is known to be closed."""
        return self._elements_of(self.test.main.root)

    def _elements_of(self, block):
        children = block.children.values()
        if block.type == "tab_container" and block.proto.tab_container.id:
            open_label = self.test.session_state[block.proto.tab_container.id]
            children = [tab for tab in children if tab.label == open_label]
        for child in children:
            if isinstance(child, Block):
                yield from self._elements_of(child)
            else:
                yield child


def _plain(markdown):
    """The words that Markdown shows: without bold, escapes and word joiners, on one line."""
    text = re.sub(r"\\(.)|\*\*|\u2060", lambda match: match[1] or "", markdown)
    return " ".join(html.unescape(text).split())
