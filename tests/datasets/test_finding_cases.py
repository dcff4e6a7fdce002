"""A warning says in which rows of the file its cases are, and a search finds any of their texts."""

import json

import pytest

from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.datasets.joining import ChosenTable, join_files
from evalcore.records.columns import ColumnRole, Columns
from evalcore.records.files import Upload

RECORDS = [{"input": "Why?", "expected": "So"}, {"input": "How?", "expected": ""}]


def draft_of(text, name="f.csv", **chosen):
    return build(read_table(Upload(name, text.encode())), Columns(**chosen))


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("f.csv", "Title\n\ninput,expected\nWhy?,So\n\nHow?,\n", "row 6"),
        ("f.csv", 'input,expected\n"Why?\nSay\nit.",So\nHow?,\n', "row 3"),
        ("f.jsonl", "\n\n".join(map(json.dumps, RECORDS)), "line 3"),
        ("f.json", json.dumps(RECORDS, indent=1), "line 6"),
        ("f.json", json.dumps(RECORDS), "record 2"),
        ("f.json", json.dumps({"cases": RECORDS}, indent=1), "record 2"),
    ],
    ids=["titles", "line breaks", "json lines", "indented", "one line", "wrapped"],
)
def test_a_warning_gives_the_place_that_the_user_sees(name, text, place):
    assert draft_of(text, name).dataset.warnings == (f"No expected answer: 1 case, in {place}.",)


def test_a_warning_lists_the_first_rows_and_counts_the_rest():
    (warning,) = draft_of("input,expected\n" + "Why?,So\n" * 8).dataset.warnings
    assert warning == "Same input as another case: 8 cases, in rows 2, 3, 4, 5, 6 and 3 more."


def test_in_a_long_file_a_warning_gives_the_row_of_the_answer():
    text = "id,input,model,output\n1,Why?,a,So\n2,How?,a,Thus\n1,Why?,b,Yes\n2,How?,b,\n"
    assert draft_of(text, model_names={"b": "new"}).dataset.warnings == (
        "Empty output of “new”, scored as an empty answer: 1 case (“2”), in row 5.",
    )


def test_in_joined_files_a_warning_names_the_file_and_its_row():
    texts = {
        "questions.csv": "input,expected\nWhy?,So\nHow?,\nWho?,She\n",
        "gpt.csv": "input,output\nWho?,\nHow?,Thus\nWhy?,So\n",
        "claude.csv": "input,output\nWho?,She\nHow?,Well\n",
    }
    files = [ChosenTable(read_table(Upload(name, text.encode()))) for name, text in texts.items()]
    assert join_files(files).draft.dataset.warnings[-3:] == (
        "No expected answer: 1 case, in row 3 of questions.csv.",
        "Empty output of “gpt”, scored as an empty answer: 1 case, in row 2 of gpt.csv.",
        "No output of “claude”: 1 case, in row 2 of questions.csv.",
    )


def test_a_score_that_cannot_be_read_is_named_with_its_row():
    rows = "".join(f"Why {number}?,So,{number}\n" for number in range(1, 6))
    with pytest.raises(EvalcoreError, match=r"Case 6 \(row 7\) has “about 4”"):
        draft_of(f"input,output,score\n{rows}How?,Thus,about 4\n")


def test_a_search_covers_every_answer_and_repeat_with_its_own_columns(workspace):
    draft = draft_of(
        "input,topic,model,output,context,error\n"
        'Why?,"say ""Größe""",a,first,alpha,\nWhy?,"say ""Größe""",a,second try,alpha,\n'
        'Why?,"say ""Größe""",b,third,beta 100%,\n'
        "How?,C:\\temp,a,fourth,gamma,\nHow?,C:\\temp,b,,delta,Timed out\n",
        roles={"context": ColumnRole(role="context")},
    )
    dataset = workspace.datasets.add(draft)
    found = {
        "SECOND T": [0],
        "beta 100%": [0],
        '"größe"': [0],
        "c:\\t": [1],
        "timed": [1],
        "?": [0, 1],
        draft.cases[1].id: [1],
        "topic": [],
        ".*": [],
    }
    assert {text: workspace.datasets.find(dataset, text) for text in found} == found
