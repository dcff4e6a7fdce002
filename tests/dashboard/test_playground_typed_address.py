"""A server whose address is typed in the playground is one server, before and after it is saved."""

import pytest

from evalcore import Variant
from evalcore.analysis.model_differences import changed_parts
from evalcore.records.models import Price
from tests.support.playground import PROMPTS, add_sums, answer_sum, ask, keep, pick_from_menu
from tests.support.server import error

ADDRESS = "Address of the compatible server"


@pytest.fixture(autouse=True)
def sums(workspace, server):
    server.answer = answer_sum
    server.models = lambda _: {"data": [{"id": "small"}, {"id": "large"}]}
    return add_sums(workspace)


def model_boxes(app):
    return [box for box in app.test.selectbox if box.label == "Model"]


def open_two_variants(app, server):
    app.open("run", tab="playground")
    app.fill(ADDRESS, server.url)
    app.choose("Model", "compatible:small")
    pick_from_menu(app, "Add a variant", "An empty one")
    app.test.text_area[-1].set_value(PROMPTS[1])
    app.run()


def test_the_models_of_a_typed_server_are_offered_and_a_failure_is_explained(app, server):
    listing, server.models = server.models, lambda _: error(500, "Still loading")
    app.open("run", tab="playground")
    app.fill(ADDRESS, server.url)
    assert "could not be listed" in app.text
    server.models = listing
    app.click("Try again")
    assert model_boxes(app)[0].options == ["compatible:large", "compatible:small"]
    app.open_tab("Set up a run")
    app.choose("Models", "compatible:small")
    assert server.seen == []


def test_a_connection_that_has_never_listed_its_models_does_so_on_a_click(app, workspace, server):
    workspace.models.connect("lab", "compatible", server.url)
    app.open("run", tab="playground")
    app.click("List the models of lab")
    assert model_boxes(app)[0].options == ["lab:large", "lab:small"]
    assert "List the models of lab" not in app.buttons


def test_keeping_one_variant_moves_them_all_to_the_connection(app, server):
    open_two_variants(app, server)
    ask(app)
    keep(app, 1)
    app.fill("Name of the saved model", "careful")
    app.click("Save the model")
    assert [box.value for box in model_boxes(app)] == ["my-server:small"] * 2
    assert model_boxes(app)[0].options == ["careful", "my-server:large", "my-server:small"]
    assert "Everything is answered" in app.text


def test_variants_that_do_not_need_the_address_are_run_and_asked_without_it(app, workspace, server):
    open_two_variants(app, server)
    workspace.models.connect("lab", "compatible", server.url)
    app.run()
    model_boxes(app)[1].set_value("lab:small")
    app.test.text_area[1].set_value("{inptu}")
    app.run()
    assert "Still to ask: 10 calls" in app.text
    app.test.text_area[1].set_value("")
    app.click("Run all cases")
    app.fill("Variant A", False)
    assert "Start the run" in app.buttons


def test_one_model_has_one_price_under_both_of_its_names(workspace, server):
    models, playground = workspace.models, workspace.playground
    models.set_price("compatible:large", Price(input=5, output=6))
    typed = Variant(model="compatible:small", prompt=PROMPTS[0])
    playground.keep("sums", typed.replace(prompt=PROMPTS[1]), "careful", base_url=server.url)
    assert models.price("my-server:large") == Price(input=5, output=6)
    models.set_price("my-server:small", Price(input=1, output=2))
    first, second = playground.plan_runs("sums", [typed, "careful"], base_url=server.url).specs
    assert first.model.price == second.model.price == Price(input=1, output=2)
    assert changed_parts(first.model, second.model) == ("prompt",)
    (elsewhere,) = playground.plan_runs("sums", [typed], base_url=f"{server.url}/other").specs
    assert elsewhere.model.price is None
    assert "model" in changed_parts(elsewhere.model, second.model)
