"""People's grades score a file that has nothing else, and still check a judge that is added."""

import pytest

import evalcore
from evalcore import Criterion, Rubric
from evalcore.analysis.labels.gathering import gather_labels

RUBRIC = Rubric(name="good", criteria=[Criterion(name="good", weight=1)])
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def stored_run(workspace, column, grades, **options):
    rows = [{"question": f"q{n}", "answer": f"reply {n}", column: grades[n % 2]} for n in range(30)]
    report = evalcore.run(rows, outputs=["answer"], workspace=workspace, **options)
    return workspace.runs.get(report.runs[0].id)


@pytest.mark.parametrize(
    ("column", "grades"),
    [
        ("human", ("fail", "pass")),
        ("Expert rating", (1, 5)),
        ("reviewer_score", (0, 1)),
        ("Maria’s grade", ("Fail", "Pass")),
    ],
)
def test_they_check_a_judge(workspace, column, grades):
    def lenient(prompt):
        return '{"scores": {"good": 10}}'

    run = stored_run(workspace, column, grades, judge=lenient, rubric=RUBRIC)
    trust = workspace.reviews.trust(run, run)
    assert [(check.name, check.agreement.observed) for check in trust.graders] == [
        ("the judge", 0.5)
    ]


def test_they_do_not_check_themselves_but_are_labels(workspace):
    run = stored_run(workspace, "human", ("fail", "pass"))
    assert run.totals.passed == 15
    assert workspace.reviews.trust(run, run).headline is None
    assert len(gather_labels(workspace._store, [run], "marks")) == 30


def test_a_score_that_is_not_peoples_is_no_label(workspace):
    run = stored_run(workspace, "score", (0, 1))
    assert gather_labels(workspace._store, [run], "marks") == []
