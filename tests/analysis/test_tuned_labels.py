"""The labels that tuned a rubric are no evidence for it."""

import pytest

import evalcore
from evalcore import Criterion, Rubric
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.preference import preference_values
from evalcore.records.options import ProviderOptions
from evalcore.records.question_keys import question_key
from tests.support.pairwise import judge_pairs, open_ended, prefers
from tests.support.voting import as_file, review_queue, store_vote

SIZE = 60


def rubric(tuned_questions):
    tuned_on = [question_key(question) for question in tuned_questions]
    return Rubric(name="taught", criteria=[Criterion(name="good", weight=1)], tuned_on=tuned_on)


def judged_run(workspace, server, tuned):
    """The judge agrees with people on the first 40 questions, and on none of the others."""
    rows = [
        {"input": f"q{n}", "bot": f"answer {n}", "human": ("fail", "pass")[n % 2]}
        for n in range(SIZE)
    ]

    def answer(seen):
        number = int(seen.fenced("answer").split()[1])
        passes = (number % 2 == 1) == (number < 40)
        return f'{{"scores": {{"good": {10 * passes}}}}}'

    server.answer = answer
    judging = {"judge": "compatible:j", "base_url": server.url, "rubric": rubric(tuned)}
    report = evalcore.run(rows, outputs=["bot"], workspace=workspace, **judging)
    return workspace.runs.get(report.runs[0].id)


def test_agreement_leaves_out_the_tuned_labels(workspace, server):
    run = judged_run(workspace, server, [f"q{n}" for n in range(40)])
    trust = workspace.reviews.trust(run, run)
    assert (trust.headline.n, trust.headline.observed, trust.level) == (20, 0, "distrusted")
    assert trust.tuned_labels == 40
    assert any("tuned on 40 other reviews" in note for note in trust.notes)
    assert [figure.reviews for figure in trust.corrected] == [20]


def test_they_stay_out_when_the_questions_are_retyped(workspace, server):
    run = judged_run(workspace, server, [f" Q{n} ?" for n in range(40)])
    assert workspace.reviews.trust(run, run).headline.n == 20


def test_with_every_answer_graded_the_corrected_rate_is_peoples_own(workspace, server):
    run = judged_run(workspace, server, [f"q{n}" for n in range(1, 30, 2)])
    (figure,) = workspace.reviews.trust(run, run).corrected
    assert (figure.corrected, figure.reviews) == (pytest.approx(0.5), 45)


def test_a_rubric_that_was_tuned_on_every_label_is_unchecked(workspace, server):
    run = judged_run(workspace, server, [f"q{n}" for n in range(SIZE)])
    trust = workspace.reviews.trust(run, run)
    assert (trust.level, trust.corrected) == ("unchecked", ())
    assert "tuned on all the reviews" in trust.verdict


def test_the_tuned_labels_stay_out_after_a_report_is_imported(workspace, server, tmp_path):
    run = judged_run(workspace, server, [f"q{n}" for n in range(40)])
    other = evalcore.Workspace(tmp_path / "other")
    other.reports.import_report(as_file(workspace, run))
    (imported,) = other.runs.all()
    assert other.reviews.trust(imported, imported).headline.n == 20


def vote_for_good(workspace, a, b, votes):
    for _ in range(votes):
        task = review_queue(workspace, a, b, "Ann").task
        store_vote(workspace, task.vote("a" if "good" in task.answers[0] else "b"))


def test_a_tuned_pairwise_judge_neither_counts_nor_helps_on_its_own_labels(workspace, server):
    a, b = open_ended(workspace, "abb" * 20)
    vote_for_good(workspace, a, b, 24)
    reviewed = [f"q{pair.a}" for pair in workspace._store.votes.pairs(a, b)[:24]]
    server.answer = prefers("good")
    options = ProviderOptions(base_url=server.url)
    judge_pairs(workspace, a, b, "compatible:j", options, rubric=rubric(reviewed[:14]))
    trust = workspace.reviews.trust(a, b)
    assert (trust.headline.n, trust.tuned_labels) == (10, 14)

    judge_pairs(workspace, a, b, "compatible:k", options, rubric=rubric(reviewed))
    pairing = workspace.analysis.pairings.of(a, b)
    (name,) = (name for name in pair_votes(pairing).judges if name.startswith("compatible:k"))
    assisted = preference_values(pairing, judge=name)
    alone = preference_values(pairing, "people")
    assert assisted.assistance
    assert assisted.overall.value == pytest.approx(alone.overall.value)
