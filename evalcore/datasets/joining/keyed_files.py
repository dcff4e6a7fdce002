"""The ids and questions of a file, by which its rows could be matched to another's."""

from functools import cached_property

from evalcore.datasets.joining import keys
from evalcore.datasets.joining.files import ChosenTable
from evalcore.datasets.joining.names import differing_parts, is_generic, names_a_model
from evalcore.records.columns import Columns
from evalcore.records.text import fold


class KeyedFile:
    """A file with its roles, and the values by which its rows could be matched."""

    def __init__(self, file: ChosenTable, columns: Columns) -> None:
        self.file = file
        self.table = file.table
        self.columns = columns
        self._rows_by_id: dict[str, dict[str, int]] = {}
        self._rows_by_question: dict[keys.Form, dict[str, int]] = {}

    @cached_property
    def questions(self) -> list[str]:
        """Each row's question, or nothing if the file has no input."""
        return keys.question_keys(self.table, self.columns)

    @cached_property
    def question_set(self) -> set[str]:
        """The different questions."""
        return set(self.questions) - {""}

    @cached_property
    def wording(self) -> keys.Wording:
        """What compares its questions with another file's."""
        return keys.Wording(self.questions)

    @cached_property
    def expected(self) -> list[str]:
        """Each row's expected answer, or nothing if the file has none."""
        return self.table.values(self.columns.expected) if self.columns.expected else []

    @cached_property
    def id_ranks(self) -> dict[str, int]:
        """The columns that could be a case's id, and how surely each is one."""
        chosen = self.file.chosen.id
        if chosen:
            return {self.table.find(chosen): keys.CASE_ID}
        if chosen == "" and self.columns.input:
            return {}
        ranks = {}
        for column in self.table.columns:
            rank = keys.id_rank(column)
            if column == self.columns.id and rank is None:
                rank = keys.OTHER_ID
            if rank is not None and self.columns.role_of(column).role in ("id", "other"):
                ranks[column] = rank
        # An id that several questions share is that of a group, such as a document or a task.
        return {
            column: rank
            for column, rank in ranks.items()
            if 2 * len(self.rows_by_id(column)) > len(self.question_set)
        }

    def rows_by_id(self, column: str) -> dict[str, int]:
        """A row for each value in a column."""
        if column not in self._rows_by_id:
            values = map(keys.id_key, self.table.values(column))
            self._rows_by_id[column] = {key: row for row, key in enumerate(values) if key}
        return self._rows_by_id[column]

    def rows_by_question(self, form: keys.Form) -> dict[str, int]:
        """A row for each question, in one of the forms in which questions are compared."""
        if form not in self._rows_by_question:
            forms = (self.wording.in_form(question, form) for question in self.questions)
            self._rows_by_question[form] = {key: row for row, key in enumerate(forms) if key}
        return self._rows_by_question[form]

    @cached_property
    def source(self) -> tuple[object, ...]:
        """Something that is equal for files that could be parts of one table."""
        models = self.table.values(self.columns.model) if self.columns.model else ()
        stem = self.file.stem if self.columns.outputs and names_a_model(self.file.stem) else ""
        return frozenset(map(fold, self.columns.outputs or ())), frozenset(models), stem

    @cached_property
    def named_models(self) -> set[str]:
        """The models that its cells or its headers name, in folded form."""
        model_columns = [*self.columns.having("model"), *filter(None, [self.columns.model])]
        in_cells = {cell for column in model_columns for cell in self.table.values(column)}
        return {
            fold(name) for name in in_cells or self.columns.outputs or () if not is_generic(name)
        }

    def has_other_models_than(self, other: "KeyedFile") -> bool:
        """Whether two files plainly have no model in common, and at least one has answers."""
        if not self.columns.outputs or not other.columns.outputs:
            return bool(self.columns.outputs or other.columns.outputs)
        if self.named_models or other.named_models:
            return self.named_models.isdisjoint(other.named_models)
        paths = differing_parts([str(each.file.location.with_suffix("")) for each in (self, other)])
        return all(map(names_a_model, paths))

    def asks_the_same(self, row: int, other: "KeyedFile", other_row: int) -> bool:
        """Whether two rows have one question, though they may have other prompts around it."""
        return keys.same_question(
            self.questions[row], self.wording, other.questions[other_row], other.wording
        )
