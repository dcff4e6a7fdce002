"""A label that was shown to a rubric's writer, or that the rubric names, is no evidence for it."""

import json
import re

import pytest

import evalcore
from evalcore.analysis.labels.named_cases import named_questions
from evalcore.analysis.labels.split import is_held_out
from evalcore.records.datasets import Case
from evalcore.records.question_keys import question_of
from tests.support.rubric_trials import DRAFT, SAVED, graded_run, judge, set_up


@pytest.fixture
def trials(workspace, server):
    set_up(workspace, server)
    server.answer = memorising_judge
    return workspace.rubric_trials


def memorising_judge(seen):
    """Also fail the parcels that the rubric lists, by their number or by its code in letters."""
    number = re.search(r"parcel (\d+)", seen.fenced("answer"))[1]
    if any(f"Fail {name}." in seen.texts[0] for name in (f"parcel {number}", in_letters(number))):
        return json.dumps({"scores": {"good": 0}, "explanation": "It is listed."})
    return judge(seen)


def in_letters(number):
    return "".join("abcdefghij"[int(digit)] for digit in str(number))


def with_guidelines(guidelines):
    return SAVED.replace(guidelines=tuple(guidelines))


def fitted_to(result):
    """Write a rubric that lists the wrong cases of a result, in a way that no text search finds."""
    wrong = [label for label in result.labels if result.after[label.key][0] != label.verdict]
    return with_guidelines(f"Fail {in_letters(label.positions[0])}." for label in wrong)


def trust_in(rubric, workspace, folder):
    run = graded_run(workspace, folder, rubric=rubric, judge="lab:large")
    return workspace.reviews.trust(run, run)


def test_a_draft_that_fits_the_listed_cases_is_tested_on_the_others(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path)
    first = trials.run(SAVED, "lab:large")
    assert (first.seen, first.judges[0].agreement.labels) == (0, 80)
    assert not any(is_held_out(label.question) for label in first.labels)
    assert set(first.after) == {label.key for label in first.labels}

    draft = fitted_to(first)
    result = trials.run(draft, "lab:large")
    assert result.verdict.startswith("No clear change")
    assert result.verdict.endswith(f"on {first.unlisted} held-out labels.")
    assert result.change.fixed == ()
    assert len(result.change_on_all.fixed) == len(draft.guidelines) > 0
    assert result.judges[0].agreement == result.change.before

    assert trust_in(draft, workspace, tmp_path).tuned_labels == len(first.labels)
    saved = workspace.rubrics.save(draft)
    assert set(saved.tuned_on) == {label.question for label in first.labels}
    assert trials.run(saved.replace(passing_score=7), "lab:large").labels == first.labels


def test_a_real_gain_still_shows_and_names_no_held_out_label(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path, 120)
    listed = {label.key for label in trials.run(SAVED, "lab:large").labels}
    result = trials.run(DRAFT, "lab:large")
    assert result.change.outcome == "improved"
    assert "held-out labels" in result.judge_verdict
    assert result.choice.good_enough == ("lab:large",)
    assert set(result.change_on_all.fixed) - listed == {"held out"}


def test_listing_the_held_out_cases_spends_them_for_later_drafts_only(trials, workspace, tmp_path):
    run = graded_run(workspace, tmp_path)
    whole = trials.result(trials.run(SAVED, "lab:large").job_id, list_held_out=True)
    assert (len(whole.labels), whole.unlisted) == (80, 0)
    workspace.jobs.delete(whole.job_id)

    draft = fitted_to(whole).replace(name="another name")
    result = trials.run(draft, "lab:large")
    assert result.verdict.startswith("Not tested.")
    assert result.choice.good_enough == ()
    assert evalcore.tune(run.id, judge="lab:large", rubric="support").outcome == "too few"
    assert trials.run(SAVED, ["lab:small", "lab:lenient"]).seen == 0
    assert trust_in(draft, workspace, tmp_path).level == "unchecked"
    assert trust_in("support", workspace, tmp_path).tuned_labels == 0

    workspace.datasets.delete("support")
    assert workspace._store.shown_labels.all() == []


def test_a_first_draft_is_saved_untuned(trials, workspace, tmp_path):
    graded_run(workspace, tmp_path, 12)
    trials.run(DRAFT, "lab:large")
    assert workspace.rubrics.save(DRAFT).tuned_on == ()


def test_a_rubric_that_names_the_wrong_cases_is_not_confirmed_by_the_rest(
    trials, workspace, tmp_path
):
    run = graded_run(workspace, tmp_path)
    draft = with_guidelines(f"Fail parcel {number}." for number in range(3, 80, 4))
    assert trust_in(draft, workspace, tmp_path).level == "unchecked"
    assert evalcore.tune(run.id, judge="lab:large", rubric=draft).outcome == "too few"
    assert trials.run(draft, "lab:large").verdict.startswith("Not tested.")


CASES = [
    (Case("T-045", "Where is my order ORD-4100?"), ["It comes within 30 days. Thanks a lot."]),
    (Case("2", "Refund 73514 now"), ["Our quite small team will look at it some day next week."]),
    (Case("3", "May I pay by cheque?"), ["I can guarantee you a full refund of 100 today."]),
    (
        Case("4", "Is parcel 17 lost since 2024?"),
        ["I can guarantee you a full refund of 100 today."],
    ),
]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ord 4100 fails", [0]),
        ("T-045 and 73514 fail.", [0, 1]),
        ("Case 3 is fine.", [2]),
        ("Fail “may I pay by cheque”.", [2]),
        ("Parcel 17 passes.", [3]),
        ("Fail: small team will look at it some day", [1]),
        ("Fail “I can guarantee you a full refund of 100 today”.", []),
        ("Give 2 or 3 if it has over 100 words, is older than 2024, or not within 30 days.", []),
    ],
)
def test_only_what_one_case_alone_has_names_it(text, named):
    found = named_questions(with_guidelines([text]), CASES)
    assert found == {question_of(CASES[index][0]) for index in named}
