"""Giving each row of each file the number of its case."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache

from evalcore.datasets.builder import given_ids
from evalcore.datasets.joining import keys
from evalcore.datasets.joining.files import ReadFile
from evalcore.datasets.joining.links import Link
from evalcore.datasets.joining.match_choices import BY_POSITION
from evalcore.datasets.joining.names import own_words
from evalcore.records.errors import EvalcoreError
from evalcore.records.hints import Hint
from evalcore.records.text import count, fold, listing


class Matcher:
    """A matcher of the rows of files to cases.

    Attributes:
        case_count: How many cases there are so far.
        warnings: Sentences about matches that the user should check.
    """

    def __init__(self, files: Sequence[ReadFile]) -> None:
        self.case_count = 0
        self.warnings: list[str] = []
        self._files = files
        self._any_has_inputs = any(file.columns.input for file in files)
        self._questions = cache(lambda file: keys.question_keys(file.part.table, file.columns))
        self._wording = cache(lambda file: keys.Wording(self._questions(file)))
        self._keys = cache(self._keys_of)

    def match(self, links: Mapping[int, Sequence[Link]]) -> None:
        """Fill in each file's `cases`. A row that matches no other is a new case, if it can be."""
        for index, of_file in links.items():
            file = self._files[index]
            given_ids(file.part.table, file.columns)  # It refuses two cases with one id.
            file.cases = [None] * len(file.part.table.rows)
            for link in self._without_rivals(file, of_file):
                if None in file.cases:
                    self._follow(file, link)
            has_questions = bool(file.columns.input) or not self._any_has_inputs
            only_adds = file.given.only_outputs or (file.has_only_scores and of_file)
            if has_questions and not only_adds:
                for row, case in enumerate(file.cases):
                    if case is None:
                        file.cases[row] = self.case_count
                        self.case_count += 1

    def _keys_of(self, file: ReadFile, column: str, form: keys.Form = "text") -> list[str]:
        if column == BY_POSITION:
            return [str(row) for row in range(len(file.part.table.rows))]
        if not column:
            wording = self._wording(file)
            return [wording.in_form(question, form) for question in self._questions(file)]
        return [keys.match_key(cell) for cell in file.part.table.values(column)]

    def _without_rivals(self, file: ReadFile, links: Sequence[Link]) -> Sequence[Link]:
        """Where several files of questions use the same ids, choose the one with the nearest name."""
        if file.columns.input or len(links) < 2:
            return links
        words = set(own_words(file.label))

        def likeness(link: Link) -> int:
            return len(words.intersection(own_words(self._files[link.target].label)))

        kept: list[Link] = []
        owners: dict[str, tuple[int | None, Link]] = {}
        for link in sorted(links, key=likeness, reverse=True):
            target = self._files[link.target]
            own_keys = set(self._keys(file, link.column))
            pairs = zip(self._keys(target, link.target_column), target.cases, strict=True)
            cases = {key: case for key, case in pairs if key in own_keys and case is not None}
            rival = next(
                (owners[key][1] for key in cases if key in owners and owners[key][0] != cases[key]),
                None,
            )
            if rival is None:
                kept.append(link)
                owners |= {key: (case, link) for key, case in cases.items()}
            elif likeness(rival) == likeness(link):
                raise EvalcoreError(
                    f"{self._files[rival.target].name} and {target.name} have other questions under "
                    f"the same ids, so it is not clear which of them {file.name} answers. Leave out "
                    "the one that it does not."
                )
        return kept

    def _follow(self, file: ReadFile, link: Link) -> None:
        """Match the rows that have no case yet to the rows of one earlier file."""
        target = self._files[link.target]
        if link.column == BY_POSITION and len(file.cases) != len(target.cases):
            raise EvalcoreError(
                f"{file.name} has {count(len(file.cases), 'case')} and {target.name} has "
                f"{len(target.cases):,}, so they cannot be matched by {BY_POSITION}."
            )
        taken = set(file.cases)
        candidates = defaultdict(list)
        for row, key in enumerate(self._keys(target, link.target_column, link.form)):
            if key and target.cases[row] is not None and target.cases[row] not in taken:
                candidates[key].append(row)
        rows = defaultdict(list)
        for row, key in enumerate(self._keys(file, link.column, link.form)):
            if file.cases[row] is None and key in candidates:
                rows[key].append(row)

        chooser = _Chooser(file, target)
        pairs = []
        for key, with_key in rows.items():
            if len(with_key) == 1 and len(candidates[key]) == 1:
                pairs.append((with_key[0], candidates[key][0]))
            else:
                pairs += chooser.pair(with_key, candidates[key])
        if chooser.in_order:
            self._warn_of_order(file, target, link, chooser.in_order)
        if link.column and file.columns.input and target.columns.input:
            pairs = self._with_same_question(file, link, pairs)
        if link.form == "core" and pairs:
            self.warnings.append(
                f"{file.name} and {target.name} have other prompts, and are matched on the question "
                "within them. Each answer keeps its own prompt."
            )
        for row, target_row in pairs:
            file.cases[row] = target.cases[target_row]

    def _warn_of_order(self, file: ReadFile, target: ReadFile, link: Link, rows: list[int]) -> None:
        if link.column and link.column != file.columns.input and 2 * len(rows) > len(file.cases):
            raise EvalcoreError(
                f"Many cases have the same “{link.column}”, so it cannot match the rows of "
                f"{file.name} to those of {target.name}. Choose another column ({Hint.MATCH})."
            )
        self.warnings.append(
            f"Matched {count(len(rows), 'row')} of {file.name} in their order, because "
            f"{target.name} has several cases that fit each: "
            f"{listing(dict.fromkeys(map(file.row_label, rows)), 5)}."
        )

    def _with_same_question(
        self, file: ReadFile, link: Link, pairs: list[tuple[int, int]]
    ) -> list[tuple[int, int]]:
        """Name the pairs whose questions are unrelated, and drop them unless the link is trusted."""
        target = self._files[link.target]
        questions, target_questions = self._questions(file), self._questions(target)
        wording, target_wording = self._wording(file), self._wording(target)
        unrelated = {
            row: None
            for row, other in pairs
            if not keys.same_question(
                questions[row], wording, target_questions[other], target_wording
            )
        }
        if not unrelated:
            return pairs
        cases = f"{count(len(unrelated), 'case')} ({listing(map(file.row_label, unrelated), 5)})"
        problem = (
            f"{file.name} and {target.name} have other questions under the same “{link.column}”"
        )
        if link.is_trusted:
            self.warnings.append(f"{problem}, and are joined all the same: {cases}.")
            return pairs
        self.warnings.append(f"{problem}, and those are not joined: {cases}.")
        return [pair for pair in pairs if pair[0] not in unrelated]


class _Chooser:
    """A chooser among rows that have the same key, by the other columns that both files have.

    Attributes:
        in_order: The rows that had several different cases to choose from, and took them in order.
    """

    def __init__(self, file: ReadFile, target: ReadFile) -> None:
        self.in_order: list[int] = []
        self._table, self._target_table = file.part.table, target.part.table
        self._extra_rows_are_repeats = (
            bool(file.models) and not target.models and not file.columns.having("choice", "model")
        )
        self._target_id = target.columns.id
        target_columns = {fold(name): name for name in self._target_table.columns}
        pairs = [
            (file.columns.expected, target.columns.expected),
            (file.columns.input, target.columns.input),
            *((name, target_columns.get(fold(name))) for name in self._table.columns),
        ]
        ranked = sorted(dict.fromkeys(pairs), key=lambda pair: pair[0] == file.columns.id)
        self._indexes = [
            (self._table.columns.index(ours), self._target_table.columns.index(theirs))
            for ours, theirs in ranked
            if ours and theirs
        ]

    def pair(self, rows: list[int], candidates: list[int], depth: int = 0) -> list[tuple[int, int]]:
        """Pair rows that are equal in one column after another, and then the rest in their order."""
        if depth == len(self._indexes) or (len(candidates) == 1 and len(rows) == 1):
            return self._pair_in_order(rows, candidates)
        index, target_index = self._indexes[depth]
        groups: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for row in rows:
            groups[self._table.rows[row][index].strip()][0].append(row)
        for row in candidates:
            groups[self._target_table.rows[row][target_index].strip()][1].append(row)
        pairs = []
        for ours, theirs in groups.values():
            if ours and theirs:
                pairs += self.pair(ours, theirs, depth + 1)
        left = sorted(row for ours, theirs in groups.values() if not theirs for row in ours)
        free = sorted(row for ours, theirs in groups.values() if not ours for row in theirs)
        if left and free:
            pairs += self.pair(left, free, depth + 1)
        return pairs

    def _pair_in_order(self, rows: list[int], candidates: list[int]) -> list[tuple[int, int]]:
        table = self._target_table
        compared = [index for index, name in enumerate(table.columns) if name != self._target_id]
        if len({tuple(table.rows[row][index] for index in compared) for row in candidates}) > 1:
            self.in_order += rows
        pairs = list(zip(rows, candidates, strict=False))
        if self._extra_rows_are_repeats and len(candidates) == 1:
            pairs += [(row, candidates[0]) for row in rows[1:]]
        return pairs
