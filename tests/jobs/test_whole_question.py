"""What a live model, a judge and a reviewer are shown of a case."""

import json
from pathlib import Path

import pytest

import evalcore
from evalcore.records.options import ProviderOptions
from tests.support.pairwise import judge_pairs
from tests.support.server import verdict
from tests.support.voting import review_queue

FAULTS = Path(__file__).parents[1] / "data" / "faults"


@pytest.fixture
def ask(cli, server):
    """Run one live model on a file."""

    def run(file, *flags):
        return cli("run", file, "--model", "compatible:m", "--base-url", server.url, *flags)

    return run


def sent(server, model="m"):
    """The turns of each call as (role, text), in sorted order."""
    calls = server.calls_to(model)
    return sorted([(m["role"], m["content"]) for m in seen.body["messages"]] for seen in calls)


def write(tmp_path, text, name="cases.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@pytest.mark.parametrize(
    ("file", "turns"),
    [
        ("answer_index.jsonl", [("user", "Largest planet?\n\nA. Mars\nB. Jupiter")]),
        ("choices_not_sent.csv", [("user", "Which is a mammal?\n\nA. Bat\nB. Crow")]),
        (
            "headerless_mc.csv",
            [("user", "Which is a mammal?\n\nA. Bat\nB. Crow\nC. Frog\nD. Eel")],
        ),
        (
            "context.csv",
            [("user", "Context:\nThe red boat won the race.\n\nQuestion:\nWhich boat won?")],
        ),
        ("system.csv", [("system", "Answer in French"), ("user", "cat")]),
        ("instruction_and_input.csv", [("user", "Translate to French\n\ncat")]),
        ("instruction_and_input.csv", [("user", "Name a colour")]),
        ("finetune.jsonl", [("user", "2 + 2?")]),
    ],
)
def test_a_live_model_is_sent_the_whole_question(ask, server, file, turns):
    ended = ask(FAULTS / file)
    assert turns in sent(server), ended.err
    assert "Empty input" not in ended.err


def test_a_models_system_text_comes_before_the_cases(ask, server):
    ask(FAULTS / "system.csv", "--system", "Be brief.")
    assert sent(server)[0] == [("system", "Be brief.\n\nAnswer in French"), ("user", "cat")]


@pytest.mark.parametrize(
    ("file", "template", "turns"),
    [
        (
            "choices_not_sent.csv",
            "{input}\n{options}\nLetter:",
            [("user", "Which is a bird?\nA. Eel\nB. Crow\nLetter:")],
        ),
        ("choices_not_sent.csv", "{input} {A}/{B}", [("user", "Which is a bird? Eel/Crow")]),
        ("answer_index.jsonl", "{input} {options}", [("user", "Red planet? A. Mars\nB. Venus")]),
        ("context.csv", "{input} {context}", [("user", "Which boat sank? The blue boat sank.")]),
        ("system.csv", "Word: {input}", [("system", "Answer in French"), ("user", "Word: cat")]),
        ("system.csv", "{system}: {input}", [("user", "Answer in French: cat")]),
    ],
)
def test_a_template_is_sent_as_written(ask, server, file, template, turns):
    ended = ask(FAULTS / file, "--prompt", template)
    assert turns in sent(server)
    assert "leaves out" not in ended.err


@pytest.mark.parametrize(
    ("file", "template", "prompt"),
    [
        (
            "choices_not_sent.csv",
            "Answer: {input}",
            "Answer: Which is a mammal?\n\nA. Bat\nB. Crow",
        ),
        ("choices_not_sent.csv", "{input} {A}", "Which is a mammal? Bat\n\nA. Bat\nB. Crow"),
        ("instruction_and_input.csv", "Word: {input}", "Translate to French\n\nWord: cat"),
    ],
)
def test_the_options_and_the_instruction_are_sent_beside_a_template_that_leaves_them_out(
    ask, server, file, template, prompt
):
    ended = ask(FAULTS / file, "--prompt", template)
    assert "does not place the" in ended.err
    assert [("user", prompt)] in sent(server)


def test_a_template_without_the_context_is_sent_with_a_note(ask, server):
    ended = ask(FAULTS / "context.csv", "--prompt", "Q: {input}")
    assert "leaves out “context”" in ended.err
    assert [("user", "Q: Which boat won?")] in sent(server)


def test_a_dry_run_shows_the_prompt_that_a_run_sends(ask, server):
    file = FAULTS / "system.csv"
    (prompt,) = ask(file, "--dry-run", "--format", "json").json["first_prompts"]
    assert "[system]\nAnswer in French\n[user]\ncat" in ask(file, "--dry-run").out
    assert not server.seen
    assert "[user]\ncat" in ask(file).err
    assert prompt["messages"] in [seen.body["messages"] for seen in server.seen]


def test_a_judge_sees_the_whole_question_and_not_the_models_system_text(ask, server, tmp_path):
    text = "system,context,question,A,B,answer\nReply like a pilot,Mars is red.,Which?,Io,Mars,B\n"
    server.answer = lambda seen: verdict() if seen.model == "judge" else "B"
    ask(write(tmp_path, text), "--judge", "compatible:judge", "--system", "You are Acme.")
    (seen,) = server.calls_to("judge")
    assert seen.fenced("task") == (
        "system: Reply like a pilot\n\n"
        "user: Context:\nMars is red.\n\nQuestion:\nWhich?\n\nA. Io\nB. Mars"
    )
    assert seen.fenced("expected") == "B. Mars"
    assert "Acme" not in json.dumps(seen.body)


RETURNS = "Returns accepted within thirty days"
REFUNDS = "Refunds arrive after fourteen working nights"
RETRIEVERS = [FAULTS / "bm25.csv", FAULTS / "dense.csv"]


@pytest.mark.parametrize("criterion", ["Is grounded", "Agrees with {retrieved_contexts}"])
def test_each_answer_is_judged_against_its_own_context(criterion):
    prompts = []

    def judge(prompt):
        prompts.append(prompt)
        return '{"scores": {"grounded": 9}}'

    criteria = [evalcore.Criterion(name="grounded", description=criterion, weight=1)]
    rubric = evalcore.Rubric(name="grounded", criteria=criteria)
    report = evalcore.run(RETRIEVERS, judge=judge, rubric=rubric)
    assert [run.model for run in report.runs] == ["bm25", "dense"]
    # In these files an answer repeats its context, so its text is there twice, and no other is.
    counts = {(prompt.count(RETURNS), prompt.count(REFUNDS)) for prompt in prompts}
    assert counts == {(2, 0), (0, 2)}


@pytest.mark.parametrize("commands", [[RETRIEVERS], [RETRIEVERS[:1], RETRIEVERS[1:]]])
def test_a_pairwise_judge_and_a_reviewer_see_each_answers_context(cli, server, workspace, commands):
    for files in commands:
        cli("run", *files, "--scorer", "none")
    server.answer = lambda seen: '{"explanation": "", "winner": "tie"}'
    options = ProviderOptions(base_url=server.url)
    a, b = workspace.runs.get("1"), workspace.runs.get("2")
    judge_pairs(workspace, a, b, "compatible:judge", options, sample=1)
    assert {seen.fenced("answer_A") for seen in server.seen} == {RETURNS, REFUNDS}
    for seen in server.seen:
        assert seen.fenced("task").startswith("Policy question")
        for side in "AB":
            assert seen.fenced(f"context_of_answer_{side}") == seen.fenced(f"answer_{side}")
    task = review_queue(workspace, a, b, "me").task
    assert task.contexts == task.answers
    assert not task.question.contexts


def test_a_live_model_beside_retrieved_contexts_is_told_what_it_gets(cli, server):
    model = ("--model", "compatible:m", "--base-url", server.url)
    ended = cli("run", *RETRIEVERS, *model, "--scorer", "none", "--dry-run")
    assert "will get the question with no context" in ended.err
    assert RETURNS not in ended.out


SAME_INPUT = {
    "context": "context,question,expected\nIt rains.,Wet?,yes\nIt pours.,Wet?,yes\n",
    "options": "question,A,B,answer\nWhich?,x,y,A\nWhich?,u,v,A\n",
    "instruction": "instruction,input,expected\nSay it in French,taxi,taxi\nSay it in Dutch,taxi,taxi\n",
    "system": "system,input,expected\nAnswer in French,taxi,taxi\nAnswer in Dutch,taxi,taxi\n",
}


@pytest.mark.parametrize("text", SAME_INPUT.values(), ids=SAME_INPUT)
def test_cases_that_differ_only_in_a_part_are_different_questions(
    ask, server, workspace, tmp_path, text
):
    header, *rows = text.splitlines()
    ended = ask(write(tmp_path, text), "--price", "1,1")
    ask(write(tmp_path, "\n".join([header, *reversed(rows)]), "reversed.csv"), "--price", "1,1")
    assert "Same input" not in ended.err
    assert len(server.seen) == 2, "The second run is answered from the cache."
    pairs = workspace._store.votes.pairs(workspace.runs.get("1"), workspace.runs.get("2"))
    assert {(pair.a, pair.b) for pair in pairs} == {(0, 1), (1, 0)}
    assert len({pair.input_key for pair in pairs}) == 2


def test_a_case_without_parts_keeps_its_id_and_its_key(workspace, tmp_path):
    dataset = workspace.datasets.add(write(tmp_path, "input,expected,topic\n2 + 2?,4,sums\n"))
    (case,) = workspace._store.datasets.cases(dataset)
    assert (case.id, case.key) == ("95776a785f90", "e7ec98611742b607af3935f1")


def test_a_report_of_cases_with_parts_pairs_with_its_source(ask, cli, tmp_path, monkeypatch):
    file = write(tmp_path, SAME_INPUT["context"])
    ask(file, "--out", tmp_path / "report.json")
    monkeypatch.setenv("EVALCORE_HOME", str(tmp_path / "elsewhere"))
    workspace = evalcore.Workspace()
    workspace.reports.import_report(tmp_path / "report.json")
    run = workspace.runs.get("1")
    keys = [case.key for case in workspace._store.datasets.cases(run.dataset)]
    results = workspace._store.results.at(run, [0, 1])
    assert [results[position][0].case_key for position in (0, 1)] == keys
