"""Each cell is held against the same model on the same dataset, whatever has been renamed or moved."""

import pytest

import evalcore
from evalcore.records.files import Upload
from evalcore.records.suites import Suite
from evalcore.workspace import restore
from tests.suites.support import MODELS, adds, cells, earlier_runs, weekly, write_suite, write_sums


@pytest.fixture
def saved(workspace, server, tmp_path):
    """A saved suite of a saved model, its first version, and a stored dataset."""
    server.answer = adds
    workspace.models.connect("lab", "compatible", server.url)
    workspace.models.save("bot", "lab:a")
    workspace.datasets.add(write_sums(tmp_path / "sums.csv"))
    definition = {"title": "Weekly", "models": ["bot", "bot@1"], "datasets": ["sums"]}
    return workspace.suites.save(Suite.parse(definition, "The suite"))


def test_the_latest_versions_are_run_unless_pinned(saved, table, workspace, server, tmp_path):
    first = cells(table("weekly"), "run")
    workspace.models.save("bot", "lab:b", replace=True)
    workspace.datasets.add(write_sums(tmp_path / "sums.csv", size=8))
    second = table("Weekly")

    assert earlier_runs(second) == first
    assert (len(server.calls_to("a")), len(server.calls_to("b"))) == (6 + 6 + 8, 8)


def test_a_saved_suite_and_its_history_follow_every_renaming(saved, table, cli, workspace):
    first = cells(table("Weekly"), "run")
    for renaming in (
        ("dataset", "sums", "math"),
        ("model", "bot", "ace"),
        ("suite", "Weekly", "W"),
    ):
        assert cli("rename", *renaming).code == 0
    assert cli("rename", "run", "1", "something else").code == 0
    expected = {("math", "ace"): first["sums", "bot"], ("math", "ace@1"): first["sums", "bot@1"]}

    assert cells(table("W", "--show"), "run") == expected
    second = table("W")
    assert earlier_runs(second) == expected
    assert [since["differs_in"] for since in cells(second, "since_last").values()] == [[], []]
    assert workspace.suites.titles() == ["W"]


def test_gates_and_defaults_follow_a_renamed_saved_model(saved, workspace):
    workspace.gates.save("stages: [{name: s, dataset: sums, model: bot@1}]")
    workspace.configure(judge="bot")
    workspace.models.save("other", "lab:b")
    with pytest.raises(evalcore.NameTakenError):
        workspace.models.rename("bot", "Other")
    workspace.models.rename("bot", "ace")

    assert '"ace@1"' in workspace.gates.saved()["Gate"]
    assert workspace.settings.judge == "ace"
    assert list(workspace.models.saved()) == ["ace", "other"]


def test_a_file_goes_on_under_the_new_names_of_its_suite_and_dataset(table, cli, server, tmp_path):
    file = weekly(tmp_path, server, datasets=1, models=MODELS[:1])
    table(file)
    cli("rename", "dataset", "d0", "Support")
    cli("rename", "suite", "Weekly", "Mondays")
    second = table(file)

    assert second["title"] == "Mondays"
    assert earlier_runs(second) == {("Support", "compatible:a"): "1"}


def test_two_files_of_one_name_stay_apart_when_one_is_added_and_they_are_reordered(
    table, workspace, tmp_path
):
    write_sums(tmp_path / "a" / "test.csv", output=lambda right: right)
    write_sums(tmp_path / "b" / "test.csv", output=lambda right: 0)
    weeks = [["a/test.csv"], ["b/test.csv", "a/test.csv"], ["./a/test.csv", "b/test.csv"]]
    file = tmp_path / "suite.yaml"
    _, second, third = (table(write_suite(file, datasets=names)) for names in weeks)

    assert cells(second) == cells(third) == {("test (a)", "output"): 1, ("test (b)", "output"): 0}
    assert earlier_runs(second) == {("test (a)", "output"): "1", ("test (b)", "output"): None}
    assert earlier_runs(third) == cells(second, "run")
    assert {dataset.version for dataset in workspace.datasets.all()} == {1}


def test_a_file_is_not_stored_as_a_version_of_a_dataset_beside_it(table, workspace, tmp_path):
    workspace.datasets.add(write_sums(tmp_path / "old" / "test.csv", output=lambda right: right))
    write_sums(tmp_path / "test.csv", output=lambda right: 0)
    file = write_suite(tmp_path / "suite.yaml", datasets=["test", "test.csv"])

    assert (
        cells(table(file))
        == cells(table(file))
        == {
            ("test", "output"): 1,
            ("test (2)", "output"): 0,
        }
    )


def test_one_file_that_is_scored_two_ways_keeps_two_histories(table, workspace, tmp_path):
    write_sums(tmp_path / "sums.csv", output=lambda right: f"It is {right}.")
    ways = [{"dataset": "sums.csv", "scorers": [name]} for name in ("numeric", "exact")]
    first = table(write_suite(tmp_path / "suite.yaml", datasets=ways))
    second = table(write_suite(tmp_path / "suite.yaml", datasets=ways[::-1]))

    assert cells(second) == {("sums (numeric)", "output"): 1, ("sums (exact)", "output"): 0}
    assert earlier_runs(second) == cells(first, "run")
    assert len(workspace.datasets.all()) == 1


def test_models_of_one_label_and_a_model_listed_twice_keep_their_own_rows(table, server, tmp_path):
    wrong = {"model": "compatible:a", "system": "Be wrong"}
    file = weekly(tmp_path, server, datasets=1, models=["compatible:a", wrong, "compatible:a"])
    server.answer = lambda seen: "0" if "Be wrong" in seen.texts else adds(seen)
    first = table(file)
    models = [wrong, "compatible:a", "compatible:a"]
    second = table(
        write_suite(file, title="Weekly", models=models, base_url=server.url, datasets="d0.csv")
    )

    assert cells(second) == {
        ("d0", "compatible:a (system Be wrong)"): 0,
        ("d0", "compatible:a"): 1,
        ("d0", "compatible:a (2)"): 1,
    }
    assert earlier_runs(second) == cells(first, "run")


def test_functions_that_nothing_tells_apart_are_not_held_against_each_other(tmp_path):
    def always(text):
        return lambda prompt: text

    datasets = [write_sums(tmp_path / "sums.csv", size=1)]
    for texts in ("10", "01"):
        with pytest.warns(UserWarning, match="Nothing tells|No scorer") as warned:
            report = evalcore.suite({"models": list(map(always, texts)), "datasets": datasets})

    assert any("Give each a name" in str(each.message) for each in warned)
    assert [(cell.value, cell.since_last) for cell in report.board.cells] == [(0, None), (1, None)]


def test_a_renamed_recorded_model_keeps_its_row(table, workspace, tmp_path):
    workspace.datasets.add(write_sums(tmp_path / "sums.csv", output_a=lambda right: right))
    definition = {"title": "Files", "datasets": [{"dataset": "sums", "output": "output_a"}]}
    workspace.suites.save(Suite.parse(definition, "The suite"))
    table("Files")
    workspace.datasets.rename_model("sums", "output_a", "ours")

    assert earlier_runs(table("Files")) == {("sums", "ours"): "1"}


def test_two_untitled_files_have_a_history_each(table, cli, tmp_path):
    files = []
    for folder in ("a", "b"):
        write_sums(tmp_path / folder / "sums.csv", output=lambda right: right)
        files.append(write_suite(tmp_path / folder / "suite.yaml", datasets=["sums.csv"]))
    tables = [table(file) for file in (*files, files[0])]

    assert [each["title"] for each in tables] == ["suite", "suite (2)", "suite"]
    assert [list(earlier_runs(each).values()) for each in tables] == [[None], [None], ["1"]]
    assert [each["file"] for each in cli("suite", "--format", "json").json["suites"]] == [
        "suite.yaml"
    ] * 2
    assert "Run it again from its file" in cli("suite", "suite").err


def test_a_suite_that_was_run_from_a_file_is_in_the_dashboard(table, app, server, tmp_path):
    table(weekly(tmp_path, server, title="From a file"))
    app.open("leaderboard")

    assert "the file “weekly.yaml”" in app.text
    assert "compatible:c 100.0%" in app.text


def test_endpoint_files_are_relative_to_the_suite_and_keep_their_rows(table, server, tmp_path):
    for name in ("a", "b"):
        body = {"model": name, "messages": [{"role": "user", "content": "{input}"}]}
        url, answer = f"{server.url}/chat/completions", "choices[0].message.content"
        write_suite(tmp_path / name / "bot.yaml", url=url, body=body, answer=answer, name="bot")
    write_sums(tmp_path / "sums.csv")
    server.answer = lambda seen: adds(seen) if seen.model == "a" else "0"
    models = ["endpoint:a/bot.yaml", "endpoint:b/bot.yaml"]
    first = table(write_suite(tmp_path / "s.yaml", models=models, datasets=["sums.csv"]))
    second = table(write_suite(tmp_path / "s.yaml", models=models[::-1], datasets=["sums.csv"]))

    assert cells(second) == {("sums", "bot (a/bot.yaml)"): 1, ("sums", "bot (b/bot.yaml)"): 0}
    assert earlier_runs(second) == cells(first, "run")


def test_a_deletion_names_the_suites_and_their_rounds_still_open(saved, table, cli, workspace):
    table("Weekly")
    assert "the suite “Weekly”" in workspace.models.saved_model_dependents("bot")
    assert "the suite “Weekly”" in workspace.models.connection_dependents("lab")
    assert workspace.runs.delete("1").dependents.suite_tables == ("Weekly",)
    shown = cli("suite", "Weekly", "--show", "--format", "json")
    assert (shown.code, list(cells(shown.json).values())) == (3, [None, 1])

    assert "The suite “Weekly” names it" in cli("delete", "dataset", "sums", "--yes").out
    shown = cli("suite", "Weekly", "--show", "--format", "json")
    assert (shown.code, list(cells(shown.json).values())) == (3, [None, None])
    assert "Dataset “sums”" in cli("suite", "Weekly").err


def test_a_saved_suite_follows_its_rubric(saved, workspace):
    workspace.rubrics.save(workspace.rubrics.all()["default"].replace(name="tone"))
    workspace.suites.save(saved.with_options({"judge": "bot", "rubric": "tone"}), replace=True)
    workspace.rubrics.rename("tone", "voice")

    assert workspace.suites.get("Weekly").rubric == "voice"
    assert workspace.rubrics.delete("voice", dry_run=True).dependents.suites == ("Weekly",)


def test_a_deleted_suite_leaves_its_runs_and_comes_back_with_a_backup(
    saved, table, cli, workspace, tmp_path
):
    first = table("Weekly")
    workspace.backup(tmp_path / "backup.zip")
    assert cli("delete", "suite", "Weekly").code == 2
    assert cli("delete", "suite", "Weekly", "--yes").code == 0
    assert (workspace.suites.titles(), len(workspace.runs.all())) == ([], 2)

    restore(tmp_path / "backup.zip")
    assert earlier_runs(table("Weekly")) == cells(first, "run")


def test_saving_asks_before_it_replaces_and_survives_a_file(saved, cli, workspace, tmp_path):
    file = tmp_path / "copy.yaml"
    file.write_text(workspace.suites.to_yaml(saved))
    assert cli("suite", file, "--save").code == 0
    assert cli("suite", file, "--save", "--margin", 0.1).code == 2
    assert workspace.suites.get("Weekly") == saved
    assert cli("suite", file, "--save", "--margin", 0.1, "--replace").code == 0
    assert workspace.suites.get("Weekly").margin == 0.1


@pytest.mark.parametrize(
    "keys",
    [
        {"datasets": ["sums.csv"]},
        {"outputs_file": "sums.csv"},
        {"scorers": ["python:check.py:check"]},
        {"judge": "bot", "rubric": "rubric.yaml"},
        {"models": ["endpoint:bot.yaml"]},
        {"models": [{"url": "http://127.0.0.1:9160/${HOME}"}]},
    ],
)
def test_the_dashboards_suites_name_no_path_code_or_variable(keys, saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "check.py").write_text("open('ran', 'w').close()\ncheck = lambda case, output: 1")
    write_suite(tmp_path / "rubric.yaml", criteria=[{"name": "kind", "description": "It is kind."}])
    write_suite(tmp_path / "bot.yaml", url="http://127.0.0.1:9160/?q={input}")
    file = write_suite(tmp_path / "s.yaml", **{"models": ["bot"], "datasets": ["sums"]} | keys)
    suites = evalcore.Workspace(local_files=False).suites

    for action in (suites.plan, suites.save, suites.start):
        with pytest.raises(evalcore.EvalcoreError):
            action(suites.read(Upload("s.yaml", file.read_bytes())))
    with pytest.raises(evalcore.EvalcoreError):
        suites.find(file)
    assert not (tmp_path / "ran").exists()
