"""Controls whose values are kept in the page's address, so that a reload, Back and a shared link
all show the same thing.

The address is the only record of such a value. A control reads it each time that it is drawn, and
writes to it when the visitor changes the control. To change one from code, call `update`. A control
at its default leaves its parameter out.

Streamlit's own `bind="query-params"` will not do: it stores an option's label and not its id, and
it falls back to the default without a word when a link names something that is gone.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, overload

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.scriptrunner import get_script_run_ctx

from evalcore.records.text import listing, markdown_text

Option = TypeVar("Option", bound=str)
PAGE = "page"
"""The parameter that holds the number of a list's page."""


def update(**changes: str | Sequence[str] | None) -> None:
    """Change some parameters as one step of the browser's history. None removes a parameter.

    Any change but that of the page's number goes back to the first page of a list.
    """
    for name in changes:
        st.session_state.pop(_typed_key(name), None)
    _write({PAGE: None, **changes})


def current(*names: str) -> dict[str, str]:
    """Return those of these parameters that are in the address, to pass on in a link."""
    return {name: st.query_params[name] for name in names if name in st.query_params}


def pin(**defaults: str | Sequence[str]) -> None:
    """Add the parameters that the address lacks.

    Use it for a default that changes with the workspace, such as the newest run, because a copied
    link must keep its meaning.
    """
    _write({name: value for name, value in defaults.items() if name not in st.query_params})


def was_drawn(name: str) -> bool:
    """Return whether a parameter's control was on the page before, which it is not on arrival."""
    return _key(name) in st.session_state


@overload
def choice(
    label: str, name: str, options: Sequence[Option], default: Option, **settings: Any
) -> Option: ...


@overload
def choice(
    label: str, name: str, options: Sequence[Option], default: None, **settings: Any
) -> Option | None: ...


def choice(
    label: str,
    name: str,
    options: Sequence[Option],
    default: Option | None,
    *,
    show: Callable[[Option], str] = str,
    widget: Callable[..., Any] = st.selectbox,
    clears: Sequence[str] = (),
    keeps_page: bool = False,
    warn_in: DeltaGenerator | None = None,
    **settings: Any,
) -> Option | None:
    """Draw the choice of one option.

    Args:
        label: The control's label.
        name: The parameter that holds the choice.
        options: The texts that the parameter may hold.
        default: The option without the parameter. With None, the choice may be left empty.
        show: Gives an option's label.
        widget: `st.selectbox`, `st.radio` or `st.segmented_control`.
        clears: The parameters that lose their meaning when this one changes.
        keeps_page: Whether a list stays on its page, because the choice only changes its look.
        warn_in: Where to say that a link names no option, if the control itself is out of sight.
        **settings: Further arguments for the widget.
    """
    linked = st.query_params.get(name)
    chosen = next((option for option in options if option == linked), default)
    if linked and chosen != linked:
        instead = "Going on without it." if default is None else "Showing another."
        _warn_of_missing(label, [linked], instead, warn_in)
        _write({name: default})
    if default is None and widget is st.selectbox:
        settings["index"] = None  # Only then does the box have a button that empties it.
    key = _set_control(name, chosen, [show(option) for option in options if option == chosen])

    def on_change() -> None:
        if st.session_state[key] not in (*options, None):
            return  # The browser has sent a label that an option no longer has.
        changes = {**dict.fromkeys(clears), name: st.session_state[key]}
        if keeps_page:
            _write(changes)
        else:
            update(**changes)

    widget(label, options, key=key, format_func=show, on_change=on_change, **settings)
    return chosen


def choices(
    label: str,
    name: str,
    options: Sequence[str],
    default: Sequence[str] = (),
    *,
    show: Callable[[str], str] = str,
    clears: Sequence[str] = (),
    warn_in: DeltaGenerator | None = None,
    **settings: Any,
) -> list[str]:
    """Draw the choice of several options. The arguments are those of `choice`."""
    chosen = list(default)
    if name in st.query_params:
        linked = [value for value in dict.fromkeys(st.query_params.get_all(name)) if value]
        chosen = [value for value in linked if value in options]
        if missing := [value for value in linked if value not in options]:
            _warn_of_missing(label, missing, "Going on without it.", warn_in)
    key = _set_control(name, chosen, [show(value) for value in chosen if value in options])

    def on_change() -> None:
        if any(value not in options for value in st.session_state[key]):
            return  # The browser has sent a label that an option no longer has.
        # An empty parameter stands for an empty choice, where no parameter means the default.
        empty = "" if default else None
        update(**{**dict.fromkeys(clears), name: st.session_state[key] or empty})

    st.multiselect(label, options, key=key, format_func=show, on_change=on_change, **settings)
    return chosen


def text(label: str, name: str, *, clears: Sequence[str] = (), **settings: Any) -> str:
    """Draw a field for a short text, such as a search. Never use it for a secret."""
    key = _key(name)
    value = st.query_params.get(name, "")
    # A click that ends the typing can be sent before the browser has heard of the new address.
    before, typed = st.session_state.get(_typed_key(name), (None, None))
    if _came_by_back_or_forward() or not was_drawn(name):
        st.session_state.pop(_typed_key(name), None)
    elif value == before and st.session_state[key] == typed:
        value = typed
        _write({name: typed or None})
    if st.session_state.get(key) != value:  # Setting it every time would undo what is being typed.
        st.session_state[key] = value

    def on_change() -> None:
        update(**{**dict.fromkeys(clears), name: st.session_state[key] or None})
        st.session_state[_typed_key(name)] = (value, st.session_state[key])

    st.text_input(label, key=key, on_change=on_change, **settings)
    return value


def number(
    label: str, name: str, default: float, *, between: tuple[float, float], **settings: Any
) -> float:
    """Draw a field for a number. A link with anything but a number `between` two gets the default."""
    lowest, highest = between
    linked = st.query_params.get(name, "")
    try:
        value = float(linked or default)
    except ValueError:
        value = math.nan
    if not lowest <= value <= highest:
        message = f"“{label}” must be a number from {lowest:g} to {highest:g}. Showing {default:g}."
        st.warning(markdown_text(message), icon=":material/warning:")
        value = default
        _write({name: None})
    key = _set_control(name, value)

    def on_change() -> None:
        typed = st.session_state[key]
        update(**{name: None if typed == default else f"{typed:g}"})

    st.number_input(label, lowest, highest, key=key, on_change=on_change, **settings)
    return value


def toggle(label: str, name: str, *, clears: Sequence[str] = (), **settings: Any) -> bool:
    """Draw a switch that is off by default."""
    is_on = st.query_params.get(name) == "yes"
    key = _set_control(name, is_on)

    def on_change() -> None:
        update(**{**dict.fromkeys(clears), name: "yes" if st.session_state[key] else None})

    st.toggle(label, key=key, on_change=on_change, **settings)
    return is_on


def tabs(labels: Mapping[str, str], name: str = "tab", default: str | None = None) -> Sequence[Any]:
    """Draw tabs, as `st.tabs` does. `labels` holds each tab's label under its name in the address.

    Without the parameter, the tab named `default` is open, or else the first.
    """
    names_by_label = {label: tab_name for tab_name, label in labels.items()}
    linked = st.query_params.get(name, "")
    open_tab = linked if linked in labels else default or next(iter(labels))
    key = _set_widget(name, labels[open_tab])
    return st.tabs(
        list(labels.values()),
        key=key,
        on_change=lambda: _write({name: names_by_label[st.session_state[key]]}),
    )


def linked_page(pages: int, default: int = 1) -> int:
    """Return the number of a list's page, counted from 1, without drawing the choice of it."""
    try:
        number = int(st.query_params.get(PAGE, ""))
    except ValueError:
        number = default
    return max(min(number, pages), 1)


def page_number(pages: int, default: int = 1, **settings: Any) -> int:
    """Draw the choice among a list's pages, and return its number, counted from 1."""
    number = linked_page(pages, default)
    key = _set_widget(f"{PAGE} of {pages}", number)
    st.pagination(
        pages, key=key, on_change=lambda: _write({PAGE: str(st.session_state[key])}), **settings
    )
    return number


def _key(name: str) -> str:
    """Return the session key of a parameter's widget."""
    renewals = st.session_state.get(_renewals_key(name))
    return f"url {name} {renewals}" if renewals else f"url {name}"


def _renewals_key(name: str) -> str:
    return f"renewals of url {name}"


def _typed_key(name: str) -> str:
    """Return the session key of a field's text before and after the visitor last changed it."""
    return f"typed {name}"


def _came_by_back_or_forward() -> bool:
    context = get_script_run_ctx()
    return context is not None and context.is_history_navigation


def _set_widget(name: str, value: object) -> str:
    """Give a value to the widget that is drawn next, and return that widget's key."""
    st.session_state[_key(name)] = value
    return _key(name)


def _set_control(name: str, value: object, labels: Sequence[str] = ()) -> str:
    """Do as `_set_widget` does, for a control that may be in a closed menu.

    The browser does not hear of a new value for such a control, and would send the old one back as
    the visitor's choice. So when the address has changed without the control, a new one is drawn.

    The browser knows the chosen options only by their `labels`. So a new control is also drawn when
    those change, as when a run that was labelled "running" has ended.
    """
    labels_key = f"labels of url {name}"
    drawn_value, drawn_labels = st.session_state.get(labels_key, (value, labels))
    is_relabelled = drawn_value == value and drawn_labels != labels
    st.session_state[labels_key] = (value, labels)
    if not was_drawn(name):
        st.session_state.pop(_renewals_key(name), None)
    elif st.session_state[_key(name)] != value or is_relabelled:
        st.session_state[_renewals_key(name)] = st.session_state.get(_renewals_key(name), 0) + 1
    return _set_widget(name, value)


def _write(changes: Mapping[str, str | Sequence[str] | None]) -> None:
    before = {name: st.query_params.get_all(name) for name in st.query_params}
    after = dict(before)
    for name, value in changes.items():
        if value is None:
            after.pop(name, None)
        else:
            after[name] = [value] if isinstance(value, str) else list(value)
    if after != before:
        st.query_params.from_dict(after)


def _warn_of_missing(
    label: str, missing: Sequence[str], instead: str, place: DeltaGenerator | None
) -> None:
    message = f"For “{label}”, the link names {listing(missing)}, which is not here. {instead}"
    (place or st).warning(markdown_text(message), icon=":material/warning:")
