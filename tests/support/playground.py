"""A dataset of sums, and a scripted model that answers them, for the playground's tests."""

import re

from evalcore import Variant
from evalcore.records.files import Upload
from evalcore.records.models import Price
from tests.support.server import verdict

PROMPTS = ("Plainly: {input}", "Carefully: {input}", "Briefly: {input}")
MODEL, JUDGE = "lab:small", "lab:judge"


def add_sums(workspace, size=30, different=None, name="sums"):
    """Add a dataset with `different` questions, which are repeated to fill `size` cases."""
    numbers = [number % (different or size) for number in range(size)]
    rows = [f"c{at},What is {n} + 1?,{n + 1},topic {at % 2}" for at, n in enumerate(numbers)]
    text = "\n".join(["id,input,expected,topic", *rows])
    return workspace.datasets.add(Upload(f"{name}.csv", text.encode()))


def answer_sum(seen):
    """Every answer is right, except that "Plainly" gets the odd numbers wrong."""
    if seen.model == "judge":
        return verdict(9)
    number = int(re.search(r"What is (\d+)", seen.prompt)[1])
    is_wrong = seen.prompt.startswith("Plainly") and number % 2
    return f"The answer is {number + (500 if is_wrong else 1)}."


def connect(workspace, server, *, paid=True):
    """Save the server as the connection "lab". A paid call costs two cents."""
    server.answer = answer_sum
    workspace.models.connect("lab", "compatible", base_url=server.url)
    for model in (MODEL, JUDGE):
        price = Price(input=1000, output=2000) if paid else Price(input=0, output=0)
        workspace.models.set_price(model, price)


def variants(templates=PROMPTS):
    return [Variant(model=MODEL, prompt=prompt, max_tokens=20) for prompt in templates]


def prompts(app):
    return [box.value for box in app.test.text_area if box.label == "Prompt template"]


def pick_from_menu(app, label, option, index=0):
    menu = [each for each in app.test.menu_button if each.label == label][index]
    menu.click(option)
    app.run()


def ask(app, until="Everything is answered"):
    app.click("Ask")
    app.wait_for(until)


def open_trial(app, workspace, chosen):
    workspace.playground.ask(workspace.playground.plan("sums", chosen))
    app.open("run", tab="playground")
    app.click("Continue from it")


def keep(app, index):
    """Open the dialog that keeps the variant in a column."""
    [button for button in app.test.button if button.label == "Keep this one"][index].click()
    app.run()
