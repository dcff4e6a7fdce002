"""Making, changing, renaming and deleting a suite on the Leaderboard page."""

import pytest

import evalcore
from evalcore.records.suites import Suite
from tests.support.tools import write_csv


@pytest.fixture
def files(workspace, tmp_path):
    """Two stored datasets, which hold the answers of "old" and "new"."""
    for name in ("billing", "sums"):
        rows = [
            (f"{name} {n}", n, model, answer)
            for n in range(20)
            for model, answer in (("old", n // 2), ("new", n))
        ]
        path = write_csv(tmp_path / f"{name}.csv", ["input", "expected", "model", "output"], rows)
        workspace.datasets.add(path)


@pytest.fixture
def weekly(workspace, files):
    suite = {"title": "Weekly", "datasets": [{"dataset": "sums", "scorers": ["exact"]}]}
    return workspace.suites.save(Suite.model_validate(suite))


def choose_action(app, action):
    app.test.get("menu_button")[0].click(action)
    app.run()


def test_without_a_suite_the_page_says_what_one_is(app):
    app.open("leaderboard")
    assert "There is no dataset yet" in app.text
    app.choose("Rank the models on", "A suite")
    assert "A suite runs several models on several datasets" in app.text


def test_runs_become_a_table_in_two_clicks(app, workspace, files):
    for name in ("billing", "sums"):
        evalcore.run(name, scorers=["numeric"])
    app.open("home")
    assert "Make a suite of 2 models on 2 datasets" in [
        link.proto.label for link in app.test.get("page_link")
    ]
    app.open("leaderboard", view="suites")
    app.click("Make a suite from these runs")
    app.click("Save and run")
    app.wait_for("new is clearly the best")
    assert [entry.scorers for entry in workspace.suites.get("Weekly").datasets] == [
        ("numeric",)
    ] * 2
    assert "draft" not in app.query


def test_the_form_starts_from_the_latest_project_that_has_no_suite(app, workspace, tmp_path):
    projects = {"shop": ("old", "new"), "legal": ("big", "small", "old")}
    for project, models in projects.items():
        for name in (f"{project}1", f"{project}2"):
            rows = [(name, 1, model, 1) for model in models]
            header = ["input", "expected", "model", "output"]
            evalcore.run(write_csv(tmp_path / f"{name}.csv", header, rows), scorers=["numeric"])
    for title, names in (("Weekly", ["legal1", "legal2"]), ("Second", ["shop1", "shop2"])):
        app.open("leaderboard", edit="new", title=title)
        app.click("Save")
        assert [entry.title for entry in workspace.suites.get(title).datasets] == names
    app.open("leaderboard", edit="new")
    assert "Filled in from your runs" not in app.text


def test_the_form_keeps_the_prompt_address_and_price_of_the_runs(app, workspace, server, files):
    for name in ("billing", "sums"):
        for model, temperature in (("compatible:a", 0.5), ("compatible:b", None)):
            evalcore.run(
                name,
                models=[model],
                base_url=server.url,
                prompt=f"On {name}: {{input}}",
                temperature=temperature,
                price="1,2",
                scorers=["numeric"],
                limit=3,
            )
    app.open("leaderboard", edit="new")
    app.click("Save")
    plan = workspace.suites.plan(workspace.suites.get("Weekly"))
    planned = [spec for column in plan.columns for spec in column.plan.specs]
    for spec, run in zip(planned, reversed(workspace.runs.all()), strict=True):
        assert (spec.model, spec.scoring, spec.limit) == (run.spec.model, run.spec.scoring, 3)


def test_a_suite_is_made_by_hand_and_survives_a_reload(
    app, workspace, lab, rubric, files, reloaded
):
    app.open("leaderboard", edit="new")
    app.click("Save")
    assert "Choose at least one dataset." in app.text
    app.fill("Title", "Support")
    app.choose("Datasets", "sums")
    app.choose("Models", "lab:small")
    app.choose("Answers that the files already hold", "old")
    app.fill("Budget in dollars", 2.0)
    app.fill("Margin in points", 3.0)
    app.click("Change the scoring")
    app.fill("Also have a model judge the answers by a rubric", True)
    app.choose("Judge", "lab:large")
    app.choose("Rubric", "mine")
    app.fill("Cases to run", 10)
    app.click("Apply")

    again = reloaded(app, "leaderboard")
    assert "10 of 20 cases" in again.text
    again.click("Save")
    suite = workspace.suites.get("Support")
    assert (suite.models, suite.budget_usd, suite.margin) == (("lab:small",), 2, 0.03)
    (entry,) = suite.datasets
    assert (entry.judge, entry.rubric, entry.outputs) == ("lab:large", "mine", ("old",))
    assert entry.scorers
    assert "null" not in workspace.suites.to_yaml(suite)
    assert "This suite has not been run yet" in again.text


def test_an_endpoint_answers_under_a_limit_on_its_calls(app, workspace, service, files):
    workspace.endpoints.save("bot", service.endpoint())
    app.open("leaderboard", edit="new")
    app.choose("Datasets", "sums")
    app.choose("Models", "bot")
    app.fill("Most calls to endpoints", 5)
    app.click("Save and run")
    assert not service.seen
    app.click("Start")
    app.wait_for("stopped after 5 of 20 results")
    assert len(service.seen) == 5
    assert "Only 5 cases scored" in app.text


def test_saving_under_a_taken_title_asks(app, workspace, weekly):
    app.open("leaderboard", edit="new")
    app.fill("Title", "Weekly")
    app.choose("Datasets", "billing")
    app.click("Save")
    assert workspace.suites.get("Weekly") == weekly
    app.click("Replace it")
    assert workspace.suites.get("Weekly").datasets[0].dataset == "billing"


def test_an_edit_asks_before_it_undoes_a_change_from_elsewhere(app, workspace, weekly):
    app.open("leaderboard")
    app.click("Edit")
    app.choose("Datasets", "billing")
    workspace.suites.save(weekly.replace(margin=0.1), replace=True)
    app.click("Save")
    assert "changed in another tab" in app.text
    app.click("Save mine anyway")
    assert [entry.dataset for entry in workspace.suites.get("Weekly").datasets] == [
        "sums",
        "billing",
    ]


def test_an_uploaded_file_keeps_what_the_form_does_not_show(app, workspace, lab, files, tmp_path):
    path = tmp_path / "suite.yaml"
    path.write_text("title: Filed\nmodles: [lab:small]\ndatasets: [sums]")
    app.open("leaderboard", edit="new")
    app.upload("A suite's file", path)
    assert "unknown key “modles”" in app.text
    path.write_text(
        "title: Filed\nmodels: [{model: 'lab:small', seed: 7}]\nscorers: [exact]\n"
        "datasets: [{dataset: sums.csv, repeats: 2}]"
    )
    app.upload("A suite's file", path)
    app.choose("Models", "lab:large")
    app.click("Change the scoring")
    app.fill("Cases to run", 5)
    app.click("Apply")
    app.click("Save")
    suite = workspace.suites.get("Filed")
    assert [(each.model, each.seed) for each in suite.model_entries] == [
        ("lab:small", 7),
        ("lab:large", None),
    ]
    entry = suite.options_for(suite.datasets[0])
    assert (entry.dataset, entry.repeats, entry.limit) == ("sums", 2, 5)
    assert entry.scorers == ({"name": "exact"},)


def test_a_suite_is_renamed_with_its_rounds_and_deleted_after_a_question(app, workspace, weekly):
    workspace.suites.run(workspace.suites.plan(weekly))
    app.open("leaderboard")
    choose_action(app, "Rename")
    app.fill("New name", "Monday")
    app.click("Rename")
    assert app.query["suite"] == "Monday"
    assert "new is clearly the best" in app.text
    choose_action(app, "Delete")
    assert workspace.suites.titles() == ["Monday"]
    app.click("Delete for good")
    assert not workspace.suites.titles()
    assert "A suite runs several models" in app.text
    assert len(workspace.runs.all()) == 2
