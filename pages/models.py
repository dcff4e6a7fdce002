"""Models: connections, saved models, prices, and the workspace's budget and defaults."""

import streamlit as st

from evalcore.records.calls import DEFAULT_BUDGET_USD
from evalcore.records.models import Settings
from evalcore.records.text import clip, dollars
from evalcore.reports.sentences.costs import budget_text
from evalcore.reports.tables import TextTable
from pages.common import pickers, show
from pages.common.shell import done, explained, link, workspace
from pages.parts.models import connections, model_form

models, settings = workspace().models, workspace().settings
st.title("Models", anchor=False)
linked, named, priced, limits = st.tabs(
    ["Connections", "Saved models", "Prices", "Budget and defaults"],
    key="models tab",
    on_change="rerun",
)

with linked:
    known = models.connections()
    if not known:
        st.caption(
            "Connect a provider, or a server of your own, so that models can answer and judge here."
        )
    for connection in known.values():
        connections.connection_card(connection)
    connections.add_connection(expanded=not known)

with named:
    st.caption(
        "Save a model with its prompt and settings under a name. Two prompts on one "
        "model then compare like two models."
    )
    saved = models.saved()
    rows = [
        [name, m.model, "; ".join(f"{k}: {clip(str(v), 60)}" for k, v in m.chosen().items())]
        for name, m in saved.items()
    ]
    show.table(TextTable("Saved models", ["Name", "Model", "Settings"], rows), titled=False)
    editing = (
        st.selectbox("Change a saved model", list(saved), None, placeholder="A new one")
        if saved
        else None
    )
    start, key = (saved[editing] if editing else None), f"saved {editing} {len(saved)}"
    with st.container(horizontal=True):
        name = st.text_input(
            "Name for this model and prompt", editing or "", placeholder="terse", key=f"name {key}"
        )
        model = pickers.model("Model", f"model {key}", start.model if start else None)
    chosen = model_form.prompts(key, start or Settings()) | model_form.sampling(
        key, start or Settings()
    )
    with st.container(horizontal=True):
        save = st.button("Save model", type="primary")
        if editing and st.button("Delete"):
            models.forget(editing)
            done(f"Deleted {editing}. Its runs stay.")
    if save:
        with explained():
            done(f"Saved {models.save(name, model or '', **chosen).name}.")

with priced:
    rows = [
        [name, f"${price.input:g}", f"${price.output:g}"] for name, price in settings.prices.items()
    ]
    show.table(TextTable("Your prices, per million tokens", ["Model", "In", "Out"], rows))
    if priced.open and (model := pickers.model("Model to price", "priced model")):
        with explained():
            connections.price_form(saved[model].model if model in saved else model)

with limits:
    show.say(f"This month: {budget_text(models.spent_this_month(), settings.monthly)}.")
    show.note(
        "The monthly budget covers every run, gate and command here. Each command also "
        f"has its own, {dollars(DEFAULT_BUDGET_USD)} unless you choose another."
    )
    with st.container(horizontal=True):
        usd = st.number_input(
            "Dollars a month", 0.0, value=settings.monthly.usd, placeholder="No limit"
        )
        tokens = st.number_input(
            "Output tokens of paid models a month",
            0,
            value=settings.monthly.tokens,
            placeholder="No limit",
        )
    with st.container(horizontal=True):
        default_model = pickers.model("Default model", "default model", settings.model)
        default_judge = pickers.model("Default judge", "default judge", settings.judge)
        names = list(workspace().rubrics.all())
        rubric = st.selectbox(
            "Default rubric", names, names.index(settings.rubric) if settings.rubric in names else 0
        )
    if st.button("Save budget and defaults", type="primary"):
        workspace().configure(
            monthly={"usd": usd, "tokens": tokens},
            model=default_model,
            judge=default_judge,
            rubric=rubric,
        )
        done("Saved.")

link("run", "Run models on a dataset")
