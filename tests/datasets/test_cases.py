"""From tables to cases, and back."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import evalcore
from evalcore import EvalcoreError
from evalcore.datasets import Table, build, read_table
from evalcore.datasets.joining import ChosenTable, join_files
from evalcore.datasets.writing.download import download_bytes
from evalcore.records.columns import Columns
from evalcore.records.files import Upload
from tests.support.tools import TICKETS, document


def draft(text, name="f.csv", second=None, **columns):
    files = [ChosenTable(read_table(Upload(name, text.encode())), Columns(**columns))]
    if second:
        outputs = read_table(Upload("tuned.csv", second.encode()))
        files.append(ChosenTable(outputs, only_outputs=True))
    return join_files(files).draft


def test_columns_are_guessed_from_the_usual_names():
    dataset = build(read_table(TICKETS)).dataset
    assert (dataset.columns.id, dataset.columns.input, dataset.columns.expected) == (
        "id",
        "question",
        "reference",
    )
    assert (dataset.outputs, dataset.metadata, dataset.groups) == (
        ("output_a", "output_b"),
        ("category",),
        ("category",),
    )


def test_columns_named_after_models_are_outputs_but_counts_and_context_are_not():
    built = draft(
        "question,answer,context,gpt,claude,output_tokens\n1+1,2,Adding up two "
        "numbers,2,3,9\n2+2,4,Adding up two others,4,4,8\n"
    )
    assert built.dataset.outputs == ("gpt", "claude")


@pytest.mark.parametrize("header", ["answer_index", "Answer idx", "response-position"])
def test_the_position_of_an_answer_is_not_a_model(header):
    built = draft(f"question,answer,{header},generated_text\nRed planet?,A,0,The answer is (A).\n")
    assert (built.dataset.outputs, built.dataset.metadata) == (("generated_text",), (header,))


def test_a_missing_column_is_named_with_those_that_exist():
    with pytest.raises(
        EvalcoreError, match="no column “qeustion”. Its columns are “question”, “b”"
    ):
        draft("question,b\n1,2\n", input="qeustion")


def test_ids_come_from_content_and_occurrence_and_not_from_the_row():
    first = [case.id for case in draft("input\na\nb\na\n").cases]
    second = [case.id for case in draft("input\nnew\nb\na\na\n").cases]
    assert len(set(first)) == 3
    assert [second[2], second[1], second[3]] == first


def test_what_is_suspect_is_named():
    warnings = draft("id,input,expected,output\n1,a,x,\n2,a,,y\n3,,z,y\n").dataset.warnings
    assert warnings == (
        "Empty input: 1 case (“3”), in row 4.",
        "Same input as another case: 2 cases (“1”, “2”), in rows 2 and 3.",
        "No expected answer: 1 case (“2”), in row 3.",
        "Empty output of “output”, scored as an empty answer: 1 case (“1”), in row 2.",
    )


def test_the_long_layout_gives_the_cases_of_the_wide_one():
    wide = draft("id,input,a,b\n1,x,p,q\n2,y,r,s\n", outputs=("a", "b"))
    long = draft("id,input,model,output,host\n1,x,a,p,h5\n2,y,a,r,h6\n1,x,b,q,h7\n2,y,b,s,h8\n")
    assert [replace(case, samples={}) for case in long.cases] == wide.cases
    assert long.cases[1].recorded("b")[0].columns == (("host", "h8"),)
    assert "Each answer has its own “host”" in long.dataset.reading[-1]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,x,a,p\n" * 1001, "more than the limit of 1,000 samples"),
        ("1,x,a,p\n1,y,b,q\n", "“input” differs from line 2"),
    ],
    ids=["too many samples", "another input"],
)
def test_a_contradictory_long_layout_is_refused(rows, message):
    with pytest.raises(EvalcoreError, match=message):
        draft("id,input,model,output\n" + rows)


def test_outputs_in_a_second_file_are_matched_by_id_and_a_missing_one_is_an_error():
    built = draft(
        "id,input,expected\n1,x,p\n2,y,q\n3,z,r\n", second="ID,output\n3,r\n1,p\n9,lost\n"
    )
    assert [case.outputs for case in built.cases] == [{"tuned": "p"}, {}, {"tuned": "r"}]
    assert "Left out 1 row of tuned.csv that matches no case: “9”." in built.dataset.warnings
    workspace = evalcore.Workspace()
    with pytest.warns(UserWarning):
        summary = evalcore.run(workspace.datasets.save(built), scorers=["exact"]).runs[0].summary
    assert (summary.passed, summary.failed, summary.errors, summary.pass_rate) == (2, 0, 1, 1)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("f.csv", "input,accepted_answers\nq,NYC | New York\n"),
        ("f.csv", "input,answers\nq,\"['NYC', 'New York']\"\n"),
        (
            "f.jsonl",
            '{"question": "q", "answers": {"text": ["NYC", "New York"], "answer_start": [1, 2]}}',
        ),
        ("f.csv", "input,expected_1,expected_2\nq,NYC,New York\n"),
        ("f.csv", 'input,answers\nq,"[""NYC"", ""New York""]"\n'),
        ("f.jsonl", '{"input": "q", "expected": ["NYC", "New York"]}'),
    ],
)
def test_several_accepted_answers(name, text):
    assert draft(text, name).cases[0].answers == ("NYC", "New York")


def test_a_bar_in_an_ordinary_expected_answer_is_text():
    assert draft("input,expected\nq,ls | wc\n").cases[0].answers == ("ls | wc",)


def test_a_conversation_is_sent_as_its_messages(server):
    turns = [
        {"role": "user", "content": "Hi"},
        {"role": "assistant", "content": "Hello"},
        {"role": "user", "content": "2+2?"},
    ]
    evalcore.run(
        [{"messages": turns}],
        models=["compatible:m"],
        base_url=server.url,
        prompt="Q: {input}",
        scorers=["brevity"],
    )
    assert server.seen[0].body["messages"] == [*turns[:2], {"role": "user", "content": "Q: 2+2?"}]


def test_versions(workspace):
    first = workspace.datasets.add(TICKETS)
    assert workspace.datasets.add(TICKETS) == first
    second = workspace.datasets.edit(
        first, {0: {"reference": "15"}}, [{"id": "new", "question": "1+1", "reference": "2"}], [1]
    )
    assert (second.version, second.size, workspace.datasets.get("tickets").version) == (2, 200, 2)
    assert [
        case.expected
        for case in workspace.datasets.cases(workspace.datasets.get("tickets@1"), 0, 2)
    ] == ["10", "13"]
    assert [case.expected for case in workspace.datasets.cases(second, 0, 2)] == ["15", "16"]
    assert workspace.datasets.add(TICKETS) == workspace.datasets.get("tickets")
    with pytest.raises(EvalcoreError, match="Two cases have the id “Q002”"):
        workspace.datasets.edit(first, {0: {"id": "Q002"}})


def test_failures_become_a_dataset(workspace):
    run = workspace.runs.get(
        evalcore.run(TICKETS, outputs=["output_a"], scorers=["numeric"]).runs[0].id
    )
    failures = workspace.datasets.save_failures(run, "hard")
    summary = evalcore.run(failures, outputs=["output_a"], scorers=["numeric"]).runs[0].summary
    assert (summary.passed, summary.failed) == (0, 31)


def test_a_stored_dataset_can_be_run_with_other_columns(workspace):
    workspace.datasets.add(Upload("d.csv", b"input,gold2,mine\nq,1,1\n"))
    report = evalcore.run("d", outputs=["mine"], expected="gold2", scorers=["exact"])
    assert document(report)["runs"][0]["results"][0]["status"] == "passed"


CELL = st.text(
    st.characters(exclude_categories=["Cs", "Cc"]) | st.sampled_from("\n\r\t,;\"'=+-@ "),
    max_size=12,
)


@given(
    st.lists(st.tuples(CELL, CELL, CELL, CELL, CELL), min_size=1, max_size=6),
    st.sampled_from([("output_a", "output_b"), ("gpt", "=x")]),
)
def test_any_table_of_text_survives_export_and_import(rows, models):
    table = Table(
        "t.csv",
        ["id", "input", "expected", "note", *models],
        [[f"c{at}", *row] for at, row in enumerate(rows)],
    )
    before = build(table, Columns(outputs=models))
    data = download_bytes(before.dataset, before.cases)
    assert build(read_table(Upload("t.csv", data))).cases == before.cases


def test_an_export_opens_readably_in_excel(workspace):
    dataset = workspace.datasets.add(Upload("d.csv", "input\n你好\n".encode()))
    assert workspace.datasets.to_csv(dataset).startswith(b"\xef\xbb\xbf")
    assert "你好".encode() in workspace.datasets.to_csv(dataset)


@pytest.mark.reference
def test_the_long_and_wide_gsm8k_give_the_same_results(reference):
    def results(name):
        runs = document(evalcore.run(reference / "gsm8k" / name, scorers=["numeric"]))["runs"]
        return [
            (run["model"], result["case_id"], result["output"], result["scores"]["numeric"])
            for run in runs
            for result in run["results"]
        ]

    assert results("gsm8k_long.csv") == results("gsm8k_wide.csv")


def test_a_second_file_that_answers_other_inputs_is_refused():
    with pytest.raises(EvalcoreError, match="the same ids, but other questions"):
        draft("id,input\n1,q1\n2,q2\n", second="id,input,output\n1,q3,b\n2,q4,a\n")


def test_in_the_long_layout_an_id_for_each_row_is_no_case_id_and_merged_cells_are_named():
    assert [case.outputs for case in draft("id,input,model,output\n1,q,a,x\n2,q,b,y\n").cases] == [
        {"a": "x", "b": "y"}
    ]
    with pytest.raises(EvalcoreError, match="line 3: the row names no case"):
        draft("input,model,output\nq,a,x\n,b,y\n")


def test_a_last_case_that_asks_about_a_total_is_kept():
    assert draft("input,expected,output\nHello,Salut,Salut\nTotal,Total,Somme\n").dataset.size == 2


def test_a_conversation_as_pandas_writes_it():
    (case,) = draft("input\n\"[{'role': 'user', 'content': 'Hi'}]\"\n").cases
    assert case.messages == ({"role": "user", "content": "Hi"},)


def test_promptfoos_settings_are_named():
    assert "“__prefix”" in draft("input,__expected,__prefix\nq,a,0.5\n").dataset.warnings[0]
