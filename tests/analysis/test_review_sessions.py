"""A person's review of one, two or more runs: the queues, the names, Undo and the advice to stop."""

from collections import Counter
from dataclasses import replace

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from tests.support.voting import review_queue, store_vote


def stored(workspace, rows, **options):
    options = {"scorers": ["none"], "outputs": [n for n in rows[0] if n != "input"], **options}
    return [workspace.runs.get(run.id) for run in evalcore.run(rows, **options).runs]


def graded(workspace, cases, **grades):
    """Runs whose answers start with their model's grade."""
    rows = [
        {"input": f"q{n}", **{model: f"{grade} by {model} {n}" for model, grade in grades.items()}}
        for n in range(cases)
    ]
    return stored(workspace, rows)


def vote_for_the_higher_grade(session, note=""):
    task = session.queue().task
    first, second = (answer[0] for answer in task.answers)
    vote = task.vote("tie" if first == second else "a" if first > second else "b", note)
    session.cast(vote)
    return vote


def test_three_runs_are_drawn_evenly_until_one_has_beaten_the_others(workspace):
    runs = graded(workspace, 40, low=1, top=3, mid=2)
    session = workspace.reviews.session(runs, "Ann")
    drawn = Counter()
    while session.certainty().state == "open":
        assert not any(name in session.certainty().text for name in ("low", "top", "mid"))
        vote = vote_for_the_higher_grade(session)
        drawn[vote.model_a, vote.model_b] += 1
        if drawn.total() == 9:
            assert list(drawn.values()) == [3, 3, 3]
    assert session.certainty().text.endswith("You can stop.")
    assert session.certainty().progress == 1
    # Eleven straight wins reach half the usual level, where ten reach the level itself.
    assert (drawn["low", "top"], drawn["top", "mid"]) == (11, 11)
    assert workspace.analysis.compare(runs[0], runs[1]).preference.wins_b == 11


def test_runs_with_the_same_answers_share_their_votes_and_cannot_be_told_apart(workspace):
    rows = [{"input": f"q{n}", "x": f"2 {n}", "y": f"2 {n}", "z": f"1 {n}"} for n in range(30)]
    session = workspace.reviews.session(stored(workspace, rows), "Ann")
    votes = 0
    while session.certainty().state == "open":
        vote_for_the_higher_grade(session)
        votes += 1
    assert (session.certainty().state, votes) == ("too close", 11)


def test_undo_never_takes_a_vote_that_was_cast_on_another_pair(workspace):
    rows = [{"input": f"q{n}", "x": f"1 {n}", "y": f"2 {n}", "z": f"3 {n}"} for n in range(5)]
    x, y, z = stored(workspace, rows)
    y_again = stored(workspace, rows)[1]
    first = vote_for_the_higher_grade(workspace.reviews.session([x, y], "Ann"), "Clearer")
    vote_for_the_higher_grade(workspace.reviews.session([x, z], "Ann"))
    vote_for_the_higher_grade(workspace.reviews.session([x, y], "Bo"))

    carried_over = workspace.reviews.session([x, y_again], "Ann")
    assert (carried_over.queue().done, carried_over.undo()) == (1, None)
    assert workspace.reviews.session([x, y], "Ann", "mark").undo() is None
    session = workspace.reviews.session([y, x], "Ann")
    assert (session.undo(), session.undo()) == (first, None)
    assert review_queue(workspace, x, z, "Ann").done == 1
    assert review_queue(workspace, x, y, "Bo").done == 1


def test_a_vote_from_an_earlier_release_is_undone_on_the_runs_of_its_models(workspace):
    rows = [{"input": f"q{n}", "x": f"1 {n}", "y": f"2 {n}", "z": f"2 {n}"} for n in range(5)]
    x, y, z = stored(workspace, rows)
    vote = review_queue(workspace, x, y, "Ann").task.vote("a")
    store_vote(workspace, replace(vote, cast_on=""))
    assert workspace.reviews.session([x, z], "Ann").undo() is None
    assert workspace.reviews.session([x, y], "Ann").undo() == vote


def test_a_vote_records_the_side_that_was_shown_first(workspace):
    session = workspace.reviews.session(graded(workspace, 12, low=1, top=2), "Ann")
    seen = {
        (session.queue().task.answers[0][0], vote_for_the_higher_grade(session).shown_first)
        for _ in range(12)
    }
    assert seen == {("1", "a"), ("2", "b")}


def test_names_that_differ_in_case_or_spacing_are_one_person(workspace):
    runs = graded(workspace, 12, low=1, top=2)
    sessions = [
        workspace.reviews.session(runs, name) for name in ("Ann Lee", " ANN  lee", "annlee")
    ]
    for turn in range(9):
        assert len({session.queue().task.answers for session in sessions}) == 1
        last = vote_for_the_higher_grade(sessions[turn % 3])
    assert [session.queue().done for session in sessions] == [9, 9, 9]
    assert workspace.analysis.compare(*runs).preference.reviewers == ("Ann Lee",)
    assert sessions[0].undo() == last


@pytest.mark.parametrize("name", ["people", " People ", "", "\u200b"])
def test_nobody_can_review_without_a_name_or_as_all_people(workspace, name):
    with pytest.raises(EvalcoreError, match="name"):
        workspace.reviews.session(graded(workspace, 2, low=1, top=2), name)


@pytest.fixture
def unsure(workspace):
    """Two runs. No rule can tell their shared answer to q0, nor the first one's to q1."""
    hedge = "It is either 4 or 5."
    answers = [(hedge, hedge), (hedge, "4"), ("4", "4"), ("7", "4")]
    rows = [{"input": f"q{n}", "expected": "4", "x": x, "y": y} for n, (x, y) in enumerate(answers)]
    return stored(workspace, rows, outputs=["x", "y"], scorers=["answer"])


def passes_and_undecided(workspace):
    return [(run.totals.passed, run.undecided) for run in map(workspace.runs.get, "12")]


def test_marks_decide_what_no_rule_could_and_undo_withdraws_them(workspace, unsure):
    assert passes_and_undecided(workspace) == [(1, 2), (3, 1)]
    session = workspace.reviews.session(unsure, "Ann", "decide")
    assert session.queue().total == 2
    while task := session.queue().task:
        assert task.doubts
        session.cast(task.vote("pass", f"About {task.question.text}"))
        last = task
    assert passes_and_undecided(workspace) == [(3, 0), (4, 0)]
    assert workspace.analysis.compare(*map(workspace.runs.get, "12")).difference == 0.25
    assert workspace.reviews.revision()[0] == 0  # There is no vote to enter an estimate.

    assert workspace.reviews.session(unsure, "Bo", "decide").undo() is None
    assert workspace.reviews.session(unsure, "ann", "decide").undo().note == (
        f"About {last.question.text}"
    )
    assert session.undo() and not session.undo()
    assert passes_and_undecided(workspace) == [(1, 2), (3, 1)]


def test_a_mark_on_an_answer_that_another_has_just_decided_is_refused(workspace, unsure):
    ann, bo = (workspace.reviews.session(unsure, name, "decide") for name in ("Ann", "Bo"))
    task = ann.queue().task
    bo.cast(bo.queue().task.vote("fail"))
    with pytest.raises(EvalcoreError, match="decided meanwhile"):
        ann.cast(task.vote("pass"))


def test_the_reviewer_sees_the_prompts_unless_they_tell_the_models_apart(workspace, server):
    workspace.models.connect("lab", "compatible", server.url)
    server.answer = lambda seen: f"{seen.model}: {seen.prompt}"
    own = {"system": "Be brief.", "prompt": "About {product}: {input}"}
    other = {"system": "You are Zed.", "prompt": "Zed, {input}"}
    for name, settings in {"one": own, "two": own, "zed": other}.items():
        workspace.models.save(name, f"lab:{name}", **settings)
    rows = [{"input": "Is it safe?", "product": "Kettle"}]
    runs = stored(workspace, rows, outputs=[], models=["one", "two", "zed"])

    task = workspace.reviews.session(runs[:2], "Ann").queue().task
    assert task.question.transcript == "system: Be brief.\n\nuser: About Kettle: Is it safe?"
    assert not task.hides_prompts
    task = workspace.reviews.session(runs, "Ann").queue().task
    assert task.question.background == [("product", "Kettle")]
    assert (task.question.foreground, task.hides_prompts) == ("Is it safe?", True)


def test_one_mark_decides_every_repeat_and_leaves_the_other_scores(workspace, server):
    server.answer = lambda seen: "It is either 4 or 5."
    options = {"models": ["compatible:m"], "base_url": server.url, "repeats": 2}
    rows = [{"input": "q", "expected": "4"}]
    runs = stored(workspace, rows, outputs=[], scorers=["answer", "contains:sure"], **options)
    session = workspace.reviews.session(runs, "Ann", "decide")
    session.cast(session.queue().task.vote("pass"))
    ((_, results),) = workspace.runs.results(workspace.runs.get("1"), [0])
    assert [(each.scores["answer"].passed, each.status) for each in results] == [
        (True, "failed")
    ] * 2
