"""Finding the id, the input, and the instruction, system text and context that go with it."""

from evalcore.datasets import header_names
from evalcore.datasets.roles import vocabulary
from evalcore.datasets.roles.column import Column
from evalcore.datasets.roles.outputs import named_like_outputs, written_out_answers
from evalcore.datasets.roles.owners import owners
from evalcore.datasets.roles.worksheet import Worksheet

NOT_A_QUESTION = (
    vocabulary.ABOUT
    | vocabulary.OUTPUT
    | vocabulary.CONTEXT
    | vocabulary.OPTION
    | vocabulary.SCORE
    | vocabulary.EXPECTED_ALONE
    | vocabulary.REMARK - {"test", "eval", "evaluation"}
    | {"system", "concept"}
)
_SYSTEM_NAMES = "system systemprompt systemmessage systeminstruction systemtext sysprompt".split()
_PASSAGE_NAMES = "text input body content table schema sentence sentence1 history".split()
"""The names of a text that is the input on its own, and the context beside a question."""
_SECOND_HALVES = "hypothesis sentence2 claim ctx goal".split()
"""The names that benchmarks give to what is asked about a premise or a first sentence."""
_NOT_A_CONTEXT = (
    vocabulary.ABOUT
    | vocabulary.SCORE
    | vocabulary.OUTPUT
    | {"used", "window", "utilization", "k", "has", "in", "with"}
)


def find_id(sheet: Worksheet, *, needs_input: bool) -> None:
    """Take the id. A rarer name counts only where the file has to be joined to another."""
    if not sheet.is_open("id"):
        return
    candidates = sheet.named(header_names.ID)
    if not needs_input:
        candidates += sheet.named(header_names.RARER_ID)
    if candidates:
        sheet.give(candidates[0], "id")


def find_input(sheet: Worksheet) -> None:
    """Take the input by its name, and settle what any other column named like one is for."""
    if sheet.columns.input is None:
        candidates = _named_like_inputs(sheet)
        if candidates:
            _choose_among(sheet, candidates)
    if sheet.input and "." in sheet.input.name:
        # Beside "item.question", "item.answer" is a plain "answer", and not that of a model "item".
        parent = sheet.input.name.rpartition(".")[0] + "."
        if not vocabulary.INPUT.intersection(vocabulary.split_words(parent)):
            for column in sheet.free:
                column.go_by(column.name.removeprefix(parent))
    if sheet.input and sheet.is_open("instruction"):
        tasks = [column for column in sheet.named(["task"]) if column.is_written_out]
        for column in sheet.named(vocabulary.INSTRUCTION) + tasks:
            if column.is_text and sheet.input.share_holding(column) < 0.9:
                sheet.give(column, "instruction")
                break


def _named_like_inputs(sheet: Worksheet) -> list[Column]:
    """The columns with the clearest kind of name that any has, best first."""
    clear = sheet.named(header_names.CLEAR_INPUT)
    usual = sheet.named(header_names.INPUT)
    by_word = sheet.saying(vocabulary.INPUT, but_not=NOT_A_QUESTION)
    has_named_question = any(column.is_written_out for column in by_word)
    if has_named_question or any(column.share(r".*[?？]") > 0.5 for column in sheet.free):
        # Beside a column of questions, a "ticket" such as "T-12" numbers them.
        usual = [column for column in usual if not column.is_counter]
    if _text_is_the_answer(sheet):
        usual = [column for column in usual if column.folded not in ("text", "message", "body")]
    if len(clear) > 1:
        # Beside a question, a "query" in SQL is its answer.
        clear = [column for column in clear if not column.is_sql] or clear
    if clear and all(column.says(vocabulary.INSTRUCTION) for column in clear):
        # An instruction applies to an input, whatever that is called.
        others = [
            column for column in (*usual, *by_word) if not column.says(vocabulary.INSTRUCTION)
        ]
        clear += others[:1]
    clear_by_word = [column for column in by_word if column.says({"question", "query"})]
    if any(column.folded in _PASSAGE_NAMES for column in usual[:1]) and not clear and clear_by_word:
        usual = []
    second_halves = sheet.named(_SECOND_HALVES)
    if not sheet.named(["premise"]):
        # In translation, a hypothesis is the model's output.
        second_halves = [column for column in second_halves if column.folded != "hypothesis"]
    if not clear and by_word and all(column.share(r"\{.*\}") > 0.9 for column in usual[:1]):
        usual = []  # An object such as "request" holds more than the question.
    for candidates in (clear, usual[:1], by_word, second_halves[:1], sheet.named(["q"])):
        # A column of numbers that is called "question" numbers the questions.
        if with_text := [c for c in candidates if c.is_text and not _holds_verdicts(c)]:
            return with_text
    has_scores = any(column.holds_scores for column in sheet.saying(vocabulary.SCORE))
    return [] if has_scores else usual[:1]


def _holds_verdicts(column: Column) -> bool:
    """Whether a column such as "Prompt v2" says how that prompt did."""
    return vocabulary.names_a_model(column.name) and column.holds_scores


def _text_is_the_answer(sheet: Worksheet) -> bool:
    """Whether a file names its model, and has nothing but a column such as "text" for its answers."""
    has_answers = bool(sheet.outputs or sheet.named(header_names.EXPECTED)) or any(
        header_names.is_output(column.name) for column in sheet.free
    )
    return bool(sheet.named(header_names.CLEAR_MODEL)) and not has_answers


def _choose_among(sheet: Worksheet, candidates: list[Column]) -> None:
    instructions = [column for column in candidates if column.says(vocabulary.INSTRUCTION)]
    candidates = [column for column in candidates if column not in instructions] or instructions
    first, *rivals = candidates
    rival = next((column for column in rivals if first.share_equal(column) < 0.9), None)
    if rival is None:
        sheet.give(first, "input")
        return
    if len(owners([first, rival], named_like_outputs(sheet))) == 2:
        # Each model has its own prompt, as "old_prompt" is beside "old_response".
        sheet.give(first, "input")
        return
    for whole, part in ((first, rival), (rival, first)):
        if whole.share_holding(part) > 0.9:
            # The whole prompt is what a model was sent. Where it differs by model, it is not the case.
            differs_by_model = _distinct(sheet, whole) > _distinct(sheet, part) * 1.5
            is_long = bool(sheet.named(header_names.CLEAR_MODEL))
            is_a_judges = _is_a_judges_prompt(sheet, whole)
            sheet.give(part if is_a_judges or (differs_by_model and is_long) else whole, "input")
            return
    for fixed, question in ((first, rival), (rival, first)):
        if _distinct(sheet, fixed) * 3 <= _distinct(sheet, question):
            sheet.give(question, "input")
            is_compared = sheet.varies_within_cases(fixed)
            if fixed.length > 20 and not is_compared and sheet.is_open("instruction"):
                sheet.give(fixed, "instruction")
            return
    sheet.give(first, "input")
    sheet.ask(
        f"Both “{first.name}” and “{rival.name}” could be what a model is asked. Which is it?",
        [
            sheet.reading(f"Only “{first.name}”", (first, "input"), (rival, "other")),
            sheet.reading(f"Only “{rival.name}”", (rival, "input"), (first, "other")),
            sheet.reading(
                f"Both: “{first.name}”, then “{rival.name}”",
                (first, "instruction"),
                (rival, "input"),
            ),
            sheet.reading(
                f"Both: “{rival.name}”, then “{first.name}”",
                (rival, "instruction"),
                (first, "input"),
            ),
        ],
    )


def _is_a_judges_prompt(sheet: Worksheet, prompt: Column) -> bool:
    """Whether a prompt quotes the answers, and so cannot be what produced them."""
    return any(prompt.share_holding(column) > 0.9 for column in written_out_answers(sheet))


def _distinct(sheet: Worksheet, column: Column) -> int:
    return len(set(sheet.table.values(column.name)))


def find_system(sheet: Worksheet) -> None:
    """Take the system text. A "system" column of single words names systems, and is left."""
    if not sheet.is_open("system") or not sheet.input:
        return
    for column in sheet.named(_SYSTEM_NAMES):
        if column.folded != "system" or column.share(r"(?:\S+\s+){2}.*|.{30,}") > 0.5:
            sheet.give(column, "system")
            return


def contexts(sheet: Worksheet) -> list[Column]:
    """The free columns that hold what a model reads beside the question."""
    if not sheet.is_open("context"):
        return []
    found = sheet.saying(vocabulary.CONTEXT, but_not=_NOT_A_CONTEXT)
    if sheet.input:
        asks_about_something = sheet.input.says({"question", "query", "instruction", "prompt"})
        if asks_about_something or sheet.input.folded in _SECOND_HALVES:
            found += [
                column
                for column in sheet.named(_PASSAGE_NAMES)
                if column.length > 20
                and column.share_holding(sheet.input) < 0.9
                and all(column.position < output.position for output in sheet.outputs)
            ]
        found = [column for column in found if sheet.input.share_holding(column) < 0.9]
    # A "document" column of short names says where a question comes from, and is nothing to read.
    return [
        column
        for column in found
        if column.is_text
        and (column.is_written_out or column.says({"context", "contexts", "chunks"}))
    ]
