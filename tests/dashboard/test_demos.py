"""The two demos, the tour through the open-ended one, and the sample files."""

import pytest
from playwright.sync_api import expect

import evalcore
from evalcore.records.files import Upload
from evalcore.workspace.demos import sample_file
from tests.support.browser import click, download, record_requests, settle, visit
from tests.support.voting import review_queue

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_the_open_ended_demo_has_real_latencies_and_no_score_or_vote(workspace):
    a, b = workspace.demos.open_ended()
    runs = workspace.runs.all()
    assert len(runs) == 4 and {run.dataset.ref for run in runs} == {"support demo@1"}
    assert all(run.status == "completed" and run.spec.scoring.is_empty for run in runs)
    assert workspace.analysis.raters(a, b) == []
    cases = workspace.datasets.cases(a.dataset)
    assert len(cases) == 100
    assert all(case.recorded(run.model)[0].latency_ms > 0 for case in cases for run in runs)
    assert len(evalcore.explain(a.id, b.id).traits) >= 2
    assert review_queue(workspace, a, b, "Ann").total >= 90


@pytest.mark.parametrize("demo", ["checked", "open_ended"])
def test_a_demo_is_stored_once_and_comes_back_after_it_was_deleted(workspace, demo):
    open_demo = getattr(workspace.demos, demo)
    first = open_demo()
    assert open_demo() == first
    workspace.runs.delete(*(run.id for run in workspace.runs.all()))
    assert [run.dataset.ref for run in open_demo()] == [run.dataset.ref for run in first]


def test_a_demo_never_becomes_a_version_of_the_users_own_dataset(workspace):
    own = workspace.datasets.add(Upload("Support demo.csv", b"question\nWhere is my parcel?\n"))
    a, _ = workspace.demos.open_ended()
    assert a.dataset.ref == "support demo 2@1"
    assert {each.ref for each in workspace.datasets.all()} == {own.ref, a.dataset.ref}


@pytest.mark.browser
def test_the_tour_leads_through_why_a_review_the_cases_and_the_report(page, url, workspace):
    requests = record_requests(page)
    visit(page, url)
    click(page, "Try the open-ended demo")
    expect(page.get_by_text("How the answers differ")).to_be_in_viewport()
    click(page, "Review them blind")
    page.get_by_label("Your name").fill("Ann")
    page.keyboard.press("Enter")
    a, b = workspace.demos.open_ended()
    done = 0
    while True:
        expect(page.get_by_text(f"{done} of ").first).to_be_visible()
        settle(page)
        expect(page.locator("html.review-waiting")).to_have_count(0)
        if page.get_by_role("button", name="See the verdict").count():
            break
        # This reviewer always likes the shorter answer.
        task = review_queue(workspace, a, b, "Ann").task
        page.keyboard.press("a" if len(task.answers[0]) < len(task.answers[1]) else "b")
        done += 1
    click(page, "See the verdict")
    expect(page.get_by_text("That is your verdict.")).to_be_in_viewport()
    click(page, "Read the cases")
    expect(page.locator("[data-case]").first).to_be_visible()
    report = download(page, "Download the report").read_text("utf-8")
    assert f"People preferred {b.model}" in report
    assert all(address.startswith((url, "data:", "blob:")) for address in requests)


@pytest.mark.parametrize(
    ("sample", "said"),
    [
        ("expected-answers", "grades the answers"),
        ("scores", "rating"),
        ("open-ended-answers", "Who should choose the better one?"),
    ],
)
def test_a_sample_is_read_without_a_question_or_a_warning(app, tmp_path, sample, said):
    path = tmp_path / f"{sample}.csv"
    path.write_bytes(sample_file(sample))
    app.open("home")
    app.upload("A CSV, Excel, JSON or Parquet file, or several together", path)
    assert said in app.text
    assert not app.test.warning and not app.test.error
