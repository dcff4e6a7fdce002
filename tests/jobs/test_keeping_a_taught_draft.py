"""Which drafts are saved, under what name, and which of people's notes and corrections made them."""

import json
import re
import shlex

import pytest

import evalcore
from evalcore.records.errors import EvalcoreError
from tests.support.correcting import correct
from tests.support.grounding import write_rows
from tests.support.secrets import places_with
from tests.support.teaching import (
    GUIDELINE,
    chosen_rows,
    judged_run,
    learning_judge,
    marked_rows,
    misled_judge,
    numbers_in,
    serve,
    teacher_prompt,
    whole_prompt,
)


def taught_names(workspace):
    return sorted(name for name, rubric in workspace.rubrics.all().items() if rubric.guidelines)


def test_a_draft_that_did_worse_is_neither_saved_nor_recommended(cli, workspace, server, tmp_path):
    judged_run(server, judge=misled_judge)
    for flags, code in [
        (["--save", "--replace"], 2),
        (["--save"], 2),
        (["--out", tmp_path / "draft.yaml"], 0),
        ([], 0),
    ]:
        ended = cli("tune", 1, *flags)
        assert ended.code == code
        assert "got worse" in ended.out
        assert "Do not use this draft" in ended.out
        assert "not saved, because the judge did worse" in ended.err
        assert not re.search("rescore|To keep it", ended.err)
    with pytest.raises(EvalcoreError, match="did worse"):
        workspace.tuning.save(workspace.jobs.all("tuning")[0], replace=True)
    assert taught_names(workspace) == []


def test_a_draft_on_which_the_judge_only_fails_is_not_saved(cli, workspace, server):
    judged_run(server)
    serve(server, lambda prompt: "Hm." if GUIDELINE in prompt else learning_judge(prompt))
    assert cli("tune", 1, "--save").code == 3
    with pytest.raises(EvalcoreError, match="too little of its test"):
        workspace.tuning.save(workspace.jobs.all("tuning")[0])


def test_teaching_a_preset_changes_nothing_for_other_datasets(cli, workspace, server, tmp_path):
    for name in ("shop", "bank"):
        run_id = judged_run(server, write_rows(tmp_path / f"{name}.csv", marked_rows(60, name)))
        assert workspace.runs.get(run_id).spec.scoring.rubric.guidelines == ()
        ended = cli("tune", run_id, "--save", "--replace")
        assert f"version 1 of “default-{name}”" in ended.err
    assert taught_names(workspace) == ["default-bank", "default-shop"]

    workspace.rubrics.rename("default-bank", "banking")
    assert "version 1 of “banking”" in cli("tune", run_id, "--save").err
    assert "version 1 of “banking”" in cli("tune", run_id).err


def test_each_dataset_has_its_own_taught_pairwise_judge(cli, workspace, server, tmp_path):
    flags = serve(server, learning_judge)
    for name in ("shop", "bank"):
        file = write_rows(tmp_path / f"{name}.csv", chosen_rows(60, name))
        ids = [run.id for run in evalcore.run(file, scorers=["none"]).runs]
        assert cli("tune", *ids, *flags, "--save").code == 0
    assert taught_names(workspace) == ["pairwise-bank", "pairwise-shop"]


def test_teaching_the_default_of_the_workspace_says_so(cli, workspace, server):
    workspace.rubrics.save(workspace.rubrics.get("default").replace(name="house"))
    workspace.configure(rubric="house")
    judged_run(server, rubric="house")
    assert "will also grade later runs on other datasets" in cli("tune", 1, "--dry-run").err


def test_a_judge_of_unscored_cases_is_taught_and_decides_them_again(
    cli, workspace, server, tmp_path
):
    rows = [row | {"expected": "7"} for row in marked_rows()]
    for row in rows[::10]:
        row["output"] += " The answer is 7."
    for row in rows:
        row["output"] = re.sub(r"\[\d+\]", "(7 or 8, or else 9)", row["output"])
    file = write_rows(tmp_path / "sums.csv", rows)

    def judge(prompt):
        reply = json.loads(learning_judge(prompt))
        if "scores" in reply:
            reply["scores"] = {"correctness": next(iter(reply["scores"].values()))}
        return json.dumps(reply)

    flags = serve(server, judge)
    cli("run", file, "--human", "grade", "--scorer", "answer", "--judge-unscored", *flags)
    first = workspace.runs.get("1")
    assert first.spec.scoring.rubric.name == "correctness"
    assert 0 < len(server.seen) < 100

    ended = cli("tune", 1, "--save")
    assert ended.out.startswith("Agreement with people improved")
    assert "those of the judge alone" in ended.out
    assert taught_names(workspace) == ["correctness-sums"]
    server.seen.clear()
    assert cli(*shlex.split(ended.err.rpartition("again with it: evalcore ")[2])).code == 0
    again = workspace.runs.get("2")
    assert again.spec.scoring.judge_unscored
    assert again.spec.scoring.rules == first.spec.scoring.rules
    assert server.seen
    assert all(GUIDELINE in whole_prompt(seen) for seen in server.seen)
    assert again.totals.passed == 40 < first.totals.passed


def test_notes_under_cases_reach_the_teacher_and_leave_no_copy(workspace, server, tmp_path):
    run = workspace.runs.get(judged_run(server))
    note_ids = [
        workspace.tags.add_note(f"Zanzibar {on} [{number}]", run, f"case-{number}", on=on)
        for number in range(81, 100, 5)
        for on in ("answer", "case")
    ]
    tuning = {label.positions[0] for label in workspace.tuning.material([run]).tuning}
    may_teach = tuning.intersection(range(81, 100, 5))
    assert 0 < len(may_teach) < 4
    workspace.tuning.save(workspace.jobs.get(evalcore.tune("1").job_id))

    prompt = teacher_prompt(server)
    for place, on in (("the answer", "answer"), ("the case", "case")):
        notes = re.findall(rf"noted on {place}: Zanzibar {on} \[\d+\]", prompt)
        assert numbers_in(" ".join(notes)) == may_teach
    for note_id in note_ids:
        workspace.tags.remove_note(note_id)
    assert "backup/evalcore.duckdb" not in places_with("Zanzibar", workspace, tmp_path)


def test_a_new_note_makes_a_new_draft_and_names_its_side(workspace, server):
    serve(server, learning_judge)
    evalcore.run(chosen_rows(60), scorers=["none"])
    runs = [workspace.runs.get(run_id) for run_id in "12"]
    judge = {"judge": "compatible:judge", "base_url": server.url}
    first = evalcore.tune("1", "2", **judge)
    position = max(label.positions[1] for label in workspace.tuning.material(runs).tuning)
    (case_id,) = workspace.tags.case_ids(runs[1], [position])
    workspace.tags.add_note("Too curt.", runs[1], case_id, on="answer")
    assert evalcore.tune("1", "2", **judge).job_id != first.job_id
    assert teacher_prompt(server).count("Too curt.") == 1
    assert "noted on answer B: Too curt." in teacher_prompt(server)


def test_the_result_says_what_became_of_each_correction(workspace, server):
    run = workspace.runs.get(judged_run(server))
    material = workspace.tuning.material([run])
    tuning, held_out = (
        [label.positions[0] for label in labels] for labels in (material.tuning, material.held_out)
    )
    refunds = [n for n in tuning if n % 5 == 1][:3] + [n for n in held_out if n % 5 == 1][:4]
    polite = next(n for n in tuning if n % 5 == 0)
    for number in [*refunds, polite]:
        correct(workspace, "1", f"case-{number}", passed=False, author="Ann", reason="No promises.")
    assert (
        "People corrected 8 answers, and the model that drafts read 3. Left out: 4 on held-out "
        "questions, which it never sees; 1 where a review or a file's grade says otherwise."
    ) in " ".join(evalcore.tune("1").notes)
    assert teacher_prompt(server).count("No promises.") == 3


def test_the_estimate_goes_by_the_longest_call_and_a_repeat_says_what_it_added(cli, server):
    flags = serve(server, learning_judge)
    evalcore.run(marked_rows(), scorers=["none"], human=["grade"])
    flags += ["--price", "10,30", "--judge-max-tokens", 300]
    dry = cli("tune", 1, *flags, "--budget-usd", 0.15, "--dry-run", "--format", "json").json
    assert dry["estimate"]["calls_at_once"] == 1
    short = cli("tune", 1, *flags, "--budget-usd", 0.05)
    assert "less than the longest call could take" in short.err
    assert "This time" not in short.err

    earlier = len(server.seen)
    again = cli("tune", 1, *flags, "--budget-usd", 0.05).err
    assert f"This time: {len(server.seen) - earlier} calls" in again
    assert f"In all: {len(server.seen)} calls" in again
    assert "the total since the job first started" in cli("jobs", 2).out
    assert "less than one call could" in cli("tune", 1, *flags, "--budget-usd", 0.01).err
