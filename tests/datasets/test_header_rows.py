"""The header is found by content, and no case is lost or added on the way."""

import pytest

from evalcore import EvalcoreError
from evalcore.datasets import build, read_table
from evalcore.records.columns import Columns
from evalcore.records.files import Upload
from tests.support.tools import FAULTS

CASES = "What is 2+2?,4,4\nWho wrote Emma?,Jane Austen,Austen\nName a colour.,red,blue\n"


def table_of(text, name="f.csv", **options):
    return read_table(Upload(name, text.encode()), **options)


@pytest.mark.parametrize(("name", "width"), [("headerless_mc.csv", 6), ("prompts.txt", 1)])
def test_a_file_with_no_header_keeps_its_three_cases(name, width):
    table = read_table(FAULTS / name)
    assert (table.header_row, len(table.rows)) == (0, 3)
    assert table.columns == [f"column {number + 1}" for number in range(width)]


@pytest.mark.parametrize(
    "text",
    [
        CASES,
        CASES.replace(",", "\t"),
        CASES.replace(",", ";"),
        "Capital of France?,Paris\nWhat is 2+2?,4\nWhat is 3+3?,6\n",
        "Capital of France?, Paris\nCapital of Peru?, Lima\nCapital of Chad?, N'Djamena\n",
        "who wrote emma first,Austen\nwho painted guernica,Picasso\nwhen was rome founded,753 BC\n",
        "1,Hello,Hallo\n2,Dog,Hund\n3,Cat,Katze\n",
        "q1,Hello,Hallo\nq2,Dog,Hund\nq3,Cat,Katze\n",
        "2+2,4\n13+4,17\n5+5,10\n",
        "Which is a cost?,Error,Price,Mars,Eel,B\nWhich is red?,a,b,c,d,C\nWhich is big?,e,f,g,h,A\n",
        "refund please,request\nyou are great,praise\nsend my invoice,request\n",
        "Who wrote Emma?,\nWhat is 2+2?,4\nWhat is 3+3?,6\n",
        "法国的首都是哪里？,巴黎\n秘鲁的首都是哪里？,利马\n日本的首都是哪里？,东京\n",
    ],
)
def test_a_first_row_like_the_others_is_a_case(text):
    table = table_of(text)
    assert (table.header_row, len(table.rows)) == (0, 3)
    assert len(table.columns) > 1


@pytest.mark.parametrize("name", ["f.txt", "f.csv"])
@pytest.mark.parametrize(
    "prompts",
    [
        ["Hello, who are you?", "Please, name a colour.", "In one word, what is DNA?"],
        ["Name red, green and blue things.", "Who wrote Emma?", "Sort a, b, c; then stop."],
        ["Who wrote Emma?", "Name red, green and blue things.", "Sort b, a, c, d."],
        ["What is 1,000 + 2?", "What is 2,500 + 1?"],
        ["Write a poem", "Tell a joke, please", "Sing"],
        ["Answer the question, please.", "What does a | b mean?"],
        ["What is 2+2?"],
    ],
)
def test_each_line_of_a_list_of_prompts_is_a_case(prompts, name):
    cases = build(table_of("\n".join(prompts), name)).cases
    assert [case.input for case in cases] == prompts


def test_quotes_and_code_in_plain_text_stay_in_their_line():
    prompts = ['"Hello" in French is what?', "What does f(a,b) return?", 'Close this: "a,b,c']
    assert table_of("\n".join(prompts), "f.txt").rows == [[prompt] for prompt in prompts]


@pytest.mark.parametrize(
    "header",
    [
        "q,a,GPT-4",
        "Frage,Lösung,Bot",
        "Anliegen,Soll,Ist",
        "What the customer wrote,What we should say,Bot v1",
        "question,4,red",
        "0,1,2",
        "问题,答案,模型",
        "Prompt,Expected,What did the assistant say when you asked it?",
    ],
)
def test_a_home_made_header_is_a_header(header):
    table = table_of(f"{header}\n{CASES}")
    assert (table.columns, len(table.rows)) == (header.split(","), 3)
    assert not table.header_is_unclear


@pytest.mark.parametrize(
    "text",
    [
        "France,Paris\nPeru,Lima\n",
        "Hello\nWho wrote Emma?\nName a colour.\n",
        "Generate response\nTell a joke\n",
    ],
)
def test_an_unclear_first_row_is_asked_about_and_either_answer_is_taken(text):
    with pytest.raises(EvalcoreError, match=r"whether row 1 of f.csv names .*\(--header-row\)"):
        build(table_of(text))
    lines = text.count("\n")
    assert len(table_of(text, header_row=0).rows) == lines
    chosen = table_of(text, header_row=1)
    assert (len(chosen.rows), chosen.header_is_unclear) == (lines - 1, False)


def test_naming_a_column_settles_that_its_row_is_the_header():
    table = table_of("Land,Hauptstadt\nPeru,Lima\n")
    (case,) = build(table, Columns(input="Land", expected="Hauptstadt")).cases
    assert (case.input, case.expected) == ("Peru", "Lima")


@pytest.mark.parametrize("title", ["", "Results\n\n", "Results,,,\nBy,Dana,,\n"])
@pytest.mark.parametrize("names", ["Anliegen,Soll,Ist", "question,expected,output"])
def test_a_blank_header_cell_loses_no_case(title, names):
    numbered = "".join(f"{number},{row}\n" for number, row in enumerate(CASES.splitlines()))
    table = table_of(f"{title},{names}\n{numbered}")
    assert (table.columns, len(table.rows)) == (["column 1", *names.split(",")], 3)


def test_one_column_beside_the_index_of_pandas():
    table = table_of(",question\n0,Who wrote Emma?\n1,Name a colour.\n")
    assert (table.columns, len(table.rows)) == (["column 1", "question"], 2)


@pytest.mark.parametrize("header_row", [None, 2, 3])
@pytest.mark.parametrize(
    "header",
    [
        ",GPT,,Claude,\nQuestion,Answer,Score,Answer,Score",
        "Question,GPT,,Claude,\n,Answer,Score,Answer,Score",
        ",GPT,GPT,Claude,Claude\nQuestion,Answer,Score,Answer,Score",
        "Question,GPT,GPT,Claude,Claude\nUnnamed: 0_level_1,Answer,Score,Answer,Score",
    ],
)
def test_a_header_in_two_rows_names_each_column_after_its_model(header, header_row):
    text = f"Results,,,,\n{header}\nWho wrote Emma?,Austen,5,Eliot,1\nName a colour.,red,4,up,2\n"
    table = table_of(text, header_row=header_row)
    assert table.columns == ["Question", "GPT Answer", "GPT Score", "Claude Answer", "Claude Score"]
    assert list(table.lines) == [4, 5]


def test_the_index_of_pandas_is_named_in_a_third_row():
    table = table_of(",a,a,b,b\n,answer,score,answer,score\nquestion,,,,\nWhy so?,So,4,No,1\n")
    assert (table.columns[:2], len(table.rows)) == (["question", "a answer"], 1)


@pytest.mark.parametrize("details", ["Model,gpt-4\nDate,2026-01-01\n\n", "Model:,gpt-4\n"])
def test_details_above_a_narrow_table_are_not_its_header(details):
    table = table_of(f"{details}question,answer\nWhy so?,Because\n")
    assert (table.columns, table.rows) == (["question", "answer"], [["Why so?", "Because"]])


def test_a_row_of_units_joins_the_header():
    table = table_of("question,output,latency,score\n,,ms,(1-5)\nWhy?,So.,120,4\nHow?,Thus.,90,5\n")
    assert table.columns == ["question", "output", "latency (ms)", "score (1-5)"]
    assert len(table.rows) == 2
    assert "Row 2 gives the columns' units" in table.notes[-1]


@pytest.mark.parametrize(
    "text", ["question,score\n,-\nWhy?,4\n", "|question|score|\n|---|--:|\n|Why?|4|\n"]
)
def test_dashes_under_the_header_are_no_case(text):
    assert table_of(text).rows == [["Why?", "4"]]


def test_a_case_whose_answer_is_a_unit_is_kept():
    assert len(table_of("question,expected\nSymbol of percent?,%\n2+2?,4\n3+3?,6\n").rows) == 3


def test_a_chosen_row_is_the_header_whatever_stands_above_it():
    notes = "note; with; semicolons\n" * 70
    table = table_of(f"{notes}x,y,z\n{CASES}", header_row=71)
    assert (table.columns, table.header_row, table.line(0)) == (["x", "y", "z"], 71, 72)


@pytest.mark.parametrize("header_row", [2, 99])
def test_a_chosen_row_that_is_empty_is_refused(header_row):
    with pytest.raises(EvalcoreError, match=f"nothing that starts in row {header_row}"):
        table_of(f"Title\n\nx,y,z\n{CASES}", header_row=header_row)


def test_a_broken_row_in_a_file_with_no_header_is_named():
    with pytest.raises(EvalcoreError, match="line 4: the row has 4 cells and the first row has 3"):
        table_of(CASES + "Well,then?,a,b\n" + CASES)
