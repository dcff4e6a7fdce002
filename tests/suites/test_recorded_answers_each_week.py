"""A suite of files that already hold the answers never gives an all-clear on old ones."""

import pytest

from evalcore.records.suites import Suite
from evalcore.reports.tables import when
from tests.suites.support import cells, earlier_runs, write_answers, write_suite


@pytest.fixture
def first(workspace, table, tmp_path):
    """The first table of a saved suite of two files."""
    for topic in ("billing", "legal"):
        workspace.datasets.add(write_answers(tmp_path, topic, week=1))
    definition = {"title": "Weekly", "datasets": ["billing_week1", "legal_week1"]}
    workspace.suites.save(Suite.parse(definition, "The suite"))
    return table("Weekly")


def changed(table):
    return {key: round(change, 2) for key, change in cells(table, "change").items() if change}


def test_old_answers_are_no_test_and_are_named_first(first, table, cli, workspace):
    second = table("Weekly")

    assert {since["untested"] for since in cells(second, "since_last").values()} == {"old answers"}
    assert "No clear change" not in second["changes"]
    stored = when(workspace.datasets.get("legal_week1").created_at)
    assert f"legal_week1 (unchanged since {stored})" in second["changes"]
    summary = cli("suite", "Weekly", "--show").out
    assert summary.index("no new answers for billing_week1") < summary.index("Which should")


def test_an_added_file_is_the_next_version_of_the_dataset_with_its_questions(
    first, table, tmp_path
):
    file = write_answers(tmp_path, "legal", week=2, alpha=24).rename(tmp_path / "export.csv")
    second = table("Weekly", "--add", file)

    assert changed(second) == {("legal_week1", "answer_alpha"): -0.3}
    assert second["changes"].startswith("Of the 2 results that could be compared, 1 changed")
    assert "There are no new answers for billing_week1 (" in second["changes"]


@pytest.mark.parametrize("then", ["a late file", "the same again", "a copied column"])
def test_a_drop_stays_marked_for_as_long_as_its_answers_are_the_latest(
    then, first, table, cli, tmp_path
):
    legal = write_answers(tmp_path, "legal", week=2, alpha=24)
    table("Weekly", "--add", legal)
    arguments = []
    if then == "a late file":
        arguments = ["--add", write_answers(tmp_path, "billing", week=2)]
    elif then == "a copied column":
        arguments = ["--add", write_answers(tmp_path, "legal", week=2, alpha=24, beta_week=3)]
    table("Weekly", *arguments)

    for later in (table("Weekly", "--show"), table("Weekly")):
        standing = {key: each for key, each in cells(later, "standing_change").items() if each}
        dropped = ("legal_week1", "answer_alpha")
        assert list(standing) == [dropped]
        assert standing[dropped]["run"] == cells(first, "run")[dropped]
        assert changed(later) == {}
        assert "No clear change" not in later["changes"]
        assert later["changes"].startswith("answer_alpha on legal_week1 got worse by 30.0 points")
    assert "▼ 30.0 points worse" in cli("suite", "Weekly", "--show", "--format", "markdown").out


def test_new_answers_that_stay_low_are_no_change(first, table, tmp_path):
    table("Weekly", "--add", write_answers(tmp_path, "legal", week=2, alpha=24))
    table("Weekly", "--add", write_answers(tmp_path, "legal", week=3, alpha=24))

    assert set(cells(table("Weekly"), "standing_change").values()) == {None}


def test_a_column_copied_from_the_last_file_is_old(first, table, tmp_path):
    files = [
        write_answers(tmp_path, "billing", week=2),
        write_answers(tmp_path, "legal", week=2, beta_week=1),
    ]
    changes = table("Weekly", "--add", files[0], "--add", files[1])["changes"]

    assert changes.startswith("There are no new answers for answer_beta on legal_week1 (")
    assert "No clear change since the last time, in the 3 results that could be" in changes


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        (range(100, 140), "too few cases have the same id, question and expected answer"),
        (range(60), "the cases that both times have still hold the old answers"),
    ],
)
def test_answers_only_to_new_questions_give_no_all_clear(first, table, tmp_path, rows, reason):
    changes = table("Weekly", "--add", write_answers(tmp_path, "legal", 1, rows=rows))["changes"]

    assert f"It cannot be told whether legal_week1 changed: {reason}." in changes
    assert "The figure is worse for answer_alpha on legal_week1 (from 90.0% to " in changes
    assert "No clear change" not in changes


def test_nothing_is_added_if_a_file_is_in_doubt(first, cli, workspace, tmp_path):
    good = write_answers(tmp_path, "billing", week=2)
    renamed = write_answers(tmp_path, "legal", week=2)
    renamed.write_text(renamed.read_text().replace("answer_beta", "answer_delta"))
    doubts = {
        renamed: "lacks the answers of “answer_beta”",
        write_answers(tmp_path, "legal", week=3, rows=range(5)): "leave most of them out",
        write_answers(tmp_path, "stock", week=2): "No dataset there has its questions",
        write_answers(tmp_path, "billing", week=3): "Two of the files",
    }
    for file, doubt in doubts.items():
        ended = cli("suite", "Weekly", "--add", good, "--add", file)
        assert (ended.code, doubt in ended.err) == (2, True), ended.err
    assert len(workspace.datasets.all()) == 2


def test_a_newer_dataset_is_pointed_out_and_follows_the_one_it_replaces(
    first, table, cli, workspace, tmp_path
):
    workspace.datasets.add(write_answers(tmp_path, "legal", week=2, alpha=24))
    assert "“legal_week2” is newer than “legal_week1”" in cli("suite", "Weekly", "--dry-run").err
    (change,) = workspace.suites.newer_datasets("Weekly")
    workspace.suites.use_newer("Weekly", change)

    assert changed(table("Weekly")) == {("legal_week2", "answer_alpha"): -0.3}
    workspace.datasets.add(tmp_path / "legal_week1.csv", name="last week's again")
    assert workspace.suites.newer_datasets("Weekly") == []


def test_a_changed_path_has_a_predecessor_and_a_new_dataset_is_named(table, tmp_path):
    def run(*files):
        names = [file.name for file in files]
        return table(write_suite(tmp_path / "suite.yaml", title="Files", datasets=names))

    before = cells(
        run(write_answers(tmp_path, "legal", 1), write_answers(tmp_path, "fees", 1)), "run"
    )
    after = run(write_answers(tmp_path, "stock", 2), write_answers(tmp_path, "legal", 2))

    assert earlier_runs(after)["legal_week2", "answer_beta"] == before["legal_week1", "answer_beta"]
    assert after["changes"] == (
        "No clear change since the last time, in the 2 results that could be compared. "
        "There is no earlier result to compare with for stock_week2."
    )


def blank_last_column(file):
    header, *rows = file.read_text().splitlines()
    file.write_text("\n".join([header, *(row.rpartition(",")[0] + "," for row in rows)]))


def test_a_model_whose_answers_are_missing_this_time_is_named_and_fails_the_command(
    cli, table, tmp_path
):
    files = [write_answers(tmp_path, topic, 1) for topic in ("billing", "legal")]
    for file in files:  # Only their cells show that these columns hold answers.
        file.write_text(file.read_text().replace("answer_alpha,answer_beta", "gpt-4o,claude-3"))
    suite = write_suite(tmp_path / "suite.yaml", datasets=[file.name for file in files])
    table(suite)
    blank_last_column(files[1])

    ended = cli("suite", suite, "--format", "json")
    assert ended.code == 3
    assert "claude-3 on legal_week1 changed: the answers are missing" in ended.json["changes"]


def test_a_column_that_is_named_as_answers_and_is_now_empty_is_asked_about(cli, table, tmp_path):
    files = [write_answers(tmp_path, topic, 1) for topic in ("billing", "legal")]
    suite = write_suite(tmp_path / "suite.yaml", datasets=[file.name for file in files])
    table(suite)
    blank_last_column(files[1])

    ended = cli("suite", suite)
    assert ended.code == 2 and "No row has an answer under “answer_beta”" in ended.err


def test_an_added_file_takes_the_answers_given_about_the_last_one(cli, table, workspace, tmp_path):
    def with_judge(topic, week, **keys):
        file = write_answers(tmp_path, topic, week, **keys)
        file.write_text(file.read_text().replace("answer_beta", "answer_Judge"))
        return file

    for topic in ("billing", "legal"):
        file = with_judge(topic, 1)
        assert cli("import", file).code == 2
        assert cli("import", file, "--output", "answer_alpha", "--output", "answer_Judge").code == 0
    definition = {"title": "Weekly", "datasets": ["billing_week1", "legal_week1"]}
    workspace.suites.save(Suite.parse(definition, "The suite"))
    table("Weekly")

    second = table("Weekly", "--add", with_judge("legal", 2, alpha=24))
    assert changed(second) == {("legal_week1", "answer_alpha"): -0.3}
    assert cells(second)["legal_week1", "answer_Judge"] == 0.75

    wider = with_judge("legal", 3)
    header, *rows = wider.read_text().splitlines()
    wider.write_text("\n".join([f"{header},answer_gamma", *(f"{row},7" for row in rows)]))
    ended = cli("suite", "Weekly", "--add", wider)
    assert (ended.code, "Nothing was added" in ended.err) == (2, True)


def test_a_new_model_is_named(first, table, tmp_path):
    arguments = []
    for topic in ("billing", "legal"):
        file = write_answers(tmp_path, topic, week=2)
        header, *rows = file.read_text().splitlines()
        file.write_text("\n".join([f"{header},answer_gamma", *(f"{row},7" for row in rows)]))
        arguments += ["--add", file]

    changes = table("Weekly", *arguments)["changes"]
    assert changes.endswith("There is no earlier result to compare with for answer_gamma.")


def test_stacked_files_of_several_models_are_not_called_one_model(workspace, tmp_path):
    files = [
        write_answers(tmp_path, "fees", 1),
        write_answers(tmp_path, "stock", 1, rows=range(100, 130)),
    ]
    dataset = workspace.datasets.add(files)

    assert (dataset.size, len(dataset.outputs)) == (70, 2)
    assert "one model" not in " ".join([*dataset.warnings, *dataset.reading])
