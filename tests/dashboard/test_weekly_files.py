"""Next week's files find their way into a suite, wherever they are dropped."""

import pytest

import evalcore
from evalcore.records.suites import Suite
from tests.suites.support import write_answers
from tests.support.joined_files import sheet, written
from tests.support.tools import write_csv

UPLOADER = "A CSV, Excel, JSON or Parquet file, or several together"


@pytest.fixture
def weekly(workspace, tmp_path):
    for topic in ("billing", "legal"):
        workspace.datasets.add(write_answers(tmp_path, topic, week=1))
    definition = {"title": "Weekly", "datasets": ["billing_week1", "legal_week1"]}
    suite = workspace.suites.save(Suite.parse(definition, "The suite"))
    workspace.suites.run(workspace.suites.plan(suite))


def refs(workspace):
    return sorted(dataset.ref for dataset in workspace.datasets.all())


def test_files_with_different_questions_become_a_suite(app, workspace, tmp_path):
    app.open("home")
    app.upload(UPLOADER, *(write_answers(tmp_path, topic, 1) for topic in ("billing", "legal")))
    assert "row order" not in app.text
    app.click("Make a suite of them")
    app.click("Save")

    used = workspace.suites.datasets_of("Weekly")
    assert [dataset.ref for dataset in used] == ["billing_week1@1", "legal_week1@1"]
    assert [entry.title for entry in workspace.suites.get("Weekly").datasets] == [
        "billing",
        "legal",
    ]


def test_files_that_can_be_stacked_can_also_be_kept_apart(app, workspace, tmp_path):
    app.open("home")
    stock = write_answers(tmp_path, "stock", 1, rows=range(100, 130))
    app.upload(UPLOADER, write_answers(tmp_path, "fees", 1), stock)
    app.choose("These 2 files ask different questions.", "Keep them as separate datasets")
    app.click("Only save the datasets")

    assert refs(workspace) == ["fees_week1@1", "stock_week1@1"]


def with_equal_ids(folder, models_by_topic):
    """Write files whose ids and expected answers are the same, and whose questions are not."""
    files = {
        f"{topic}.csv": sheet(
            f"id,question,expected,answer_{first},answer_{second}",
            f"{{n}},Where is {topic} office {{n}}?,{{a}},{topic},{{a}}",
        )
        for topic, (first, second) in models_by_topic.items()
    }
    return written(folder, files)


def test_equal_ids_and_expected_answers_do_not_keep_files_together(app, workspace, tmp_path):
    topics = ["billing", "legal", "sales", "stock"]
    app.open("home")
    app.upload(UPLOADER, *with_equal_ids(tmp_path, dict.fromkeys(topics, ("Atlas", "Comet"))))
    app.click("Only save the datasets")

    assert refs(workspace) == [f"{topic}@1" for topic in topics]
    assert workspace.datasets.all()[0].outputs == ("answer_Atlas", "answer_Comet")


def test_files_that_are_joined_despite_their_questions_can_be_kept_apart(app, workspace, tmp_path):
    models = {"billing": ("Atlas", "Nova"), "legal": ("Orion", "Vega")}
    app.open("home")
    app.upload(UPLOADER, *with_equal_ids(tmp_path, models))
    assert "joined all the same" in app.text
    app.choose("These 2 files ask different questions.", "Keep them as separate datasets")
    app.click("Only save the datasets")

    assert refs(workspace) == ["billing@1", "legal@1"]


def test_files_can_be_kept_apart_though_two_of_them_share_questions(app, workspace, tmp_path):
    files = [write_answers(tmp_path, *each) for each in (("fees", 1), ("fees", 2), ("legal", 1))]
    app.open("home")
    app.upload(UPLOADER, *files)
    app.choose("Some of these 3 files ask different questions.", "Keep them as separate datasets")
    app.click("Only save the datasets")

    assert len(refs(workspace)) == 3


@pytest.mark.parametrize(
    ("week", "rows", "expected"),
    [
        (2, range(40), "legal_week1@2"),
        (1, range(100, 140), "legal_week1@2"),
        (2, range(5), "legal_week2@1"),
        (2, range(100, 140), "legal_week2@1"),
    ],
)
def test_the_default_name_of_a_dropped_file(weekly, app, workspace, tmp_path, week, rows, expected):
    app.open("datasets", add="1")
    app.upload(UPLOADER, write_answers(tmp_path, "legal", week, rows=rows))
    app.click("Save dataset")

    assert workspace.datasets.all()[0].ref == expected


def test_the_weeks_files_are_dropped_on_the_suites_page(weekly, app, tmp_path):
    app.open("leaderboard", suite="Weekly")
    legal = write_answers(tmp_path, "legal", 2, alpha=24)
    app.upload(UPLOADER, legal, write_answers(tmp_path, "billing", 2))
    app.click("Save and run “Weekly”")

    app.wait_for("legal_week1 got worse by 30")


def test_one_click_uses_a_newer_dataset(weekly, app, workspace, tmp_path):
    workspace.datasets.add(write_answers(tmp_path, "legal", 2))
    app.open("leaderboard", suite="Weekly")
    app.click("Use “legal_week2”")

    names = [dataset.name for dataset in workspace.suites.datasets_of("Weekly")]
    assert names == ["billing_week1", "legal_week2"]
    assert "is in no table yet. Run the suite." in app.text


def test_recorded_answers_stay_when_a_model_joins_them(weekly, app, workspace, server):
    workspace.models.connect("lab", "compatible", server.url)
    workspace.models.save("bot", "lab:a")
    app.open("leaderboard", suite="Weekly", edit="saved")
    app.choose("Models", "bot")
    app.click("Save")

    plan = workspace.suites.plan(workspace.suites.get("Weekly"))
    assert plan.models == ["bot", "answer_alpha", "answer_beta"]


@pytest.mark.parametrize("way", ["page", "python"])
def test_roles_that_were_set_by_hand_hold_the_next_week(app, workspace, tmp_path, way):
    def file(topic, week):
        rows = [[f"{topic} {n}?", f"x{n}", f"p{n + week}", f"q{n + week}"] for n in range(30)]
        header = ["question", "expected", "north", "south"]
        return write_csv(tmp_path / f"{topic}_week{week}.csv", header, rows)

    topics = ("billing", "legal")
    for topic in topics:
        evalcore.run(file(topic, 1), outputs=["north", "south"], scorers=["exact"])
    definition = {"title": "Weekly", "datasets": [f"{topic}_week1" for topic in topics]}
    workspace.suites.save(Suite.parse(definition, "The suite"))
    if way == "python":
        workspace.suites.add_files("Weekly", [file(topic, 2) for topic in topics])
    else:
        app.open("leaderboard", suite="Weekly")
        app.upload(UPLOADER, *(file(topic, 2) for topic in topics))
        app.click("Save and run “Weekly”")
        app.wait_for("Who scores highest?")
    used = workspace.suites.datasets_of("Weekly")
    assert [(each.version, each.outputs) for each in used] == [(2, ("north", "south"))] * 2
