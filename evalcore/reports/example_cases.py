"""The cases that a report shows as examples, each with the votes on it."""

from collections import defaultdict
from collections.abc import Sequence

from evalcore.analysis.cases import CasePair, read_pairs, select_cases, values_behind
from evalcore.analysis.comparison_records import Comparison
from evalcore.analysis.metrics import resolve_metric
from evalcore.analysis.pair_votes import pair_votes
from evalcore.analysis.paired_values import CaseFilter
from evalcore.analysis.pairing import Pairing
from evalcore.records.datasets import Case
from evalcore.records.endpoints import CONTEXT_COLUMN
from evalcore.records.output_calls import calls_first
from evalcore.records.results import Result
from evalcore.records.runs import Run
from evalcore.records.whole_question import passages
from evalcore.reports.content import ReportContent
from evalcore.reports.sections import CaseTable
from evalcore.reports.sentences.runs import reason_of
from evalcore.reports.tables import TextTable
from evalcore.reports.vote_index import CaseVote

_LEAST_PER_TABLE = 2


def case_tables(content: ReportContent, limit: int, voted_limit: int) -> list[CaseTable]:
    """Choose the example cases. `voted_limit` is the limit where votes choose them."""
    comparison = content.comparison
    if comparison is None:
        chosen = [_failures(content, index, limit) for index in range(len(content.runs))]
        chosen += _voted_cases_of_each_pair(content, voted_limit)
    else:
        pairing = content.pairings.of(content.runs[0], content.runs[1])
        if comparison.preference:
            chosen, covered = _wins_and_ties(content, pairing, comparison, voted_limit)
        else:
            chosen = [_regressions(content, pairing, comparison, limit)]
            covered = {row[0] for row in chosen[0].table.rows}
        others = [case_id for case_id in content.vote_index.cases() if case_id not in covered]
        chosen.append(_voted_cases(content, "Other cases with votes", (0, 1), others, voted_limit))
    return [each for each in chosen if each.table.rows]


def _wins_and_ties(
    content: ReportContent, pairing: Pairing, comparison: Comparison, limit: int
) -> tuple[list[CaseTable], set[str]]:
    """Tabulate the pairs behind a verdict on preference, and return the ids of all of them."""
    values = values_behind(pairing, comparison.metric, comparison.rater)
    titles: dict[CaseFilter, str] = {
        "regressions": f"Pairs that {comparison.a.model} won",
        "improvements": f"Pairs that {comparison.b.model} won",
        "ties": "Ties",
    }
    votes = pair_votes(pairing)
    indexes = votes.index_by_place.tolist()
    ids_by_index = {index: pair.case_id for index, pair in zip(indexes, votes.pairs, strict=True)}
    chosen, covered = [], set()
    for outcome, title in titles.items():
        case_ids = [ids_by_index[index] for index in select_cases(pairing, outcome, values=values)]
        chosen.append(_voted_cases(content, title, (0, 1), case_ids, limit))
        covered.update(case_ids)
    return chosen, covered


def _voted_cases_of_each_pair(content: ReportContent, limit: int) -> list[CaseTable]:
    """Tabulate each two runs' cases with choices, and each run's with marks, within one limit."""
    case_ids: dict[tuple[int, ...], dict[str, None]] = defaultdict(dict)
    for each in content.vote_index.all():
        case_ids[each.runs][each.case_id] = None
    names = [content.names[run.id] for run in content.runs]
    chosen = []
    for runs, ids in sorted(case_ids.items()):
        if len(runs) == 1:
            title = f"Marked answers of {names[runs[0]]}"
        else:
            title = f"Votes between {names[runs[0]]} and {names[runs[1]]}"
        share = max(_LEAST_PER_TABLE, limit // len(case_ids))
        chosen.append(_voted_cases(content, title, runs, list(ids), share))
    return chosen


def _voted_cases(
    content: ReportContent, title: str, indexes: Sequence[int], case_ids: Sequence[str], limit: int
) -> CaseTable:
    """Tabulate cases with the first answers of the runs at `indexes`, people's notes first."""
    runs = [content.runs[index] for index in indexes]
    votes = {case_id: content.vote_index.on(case_id, indexes) for case_id in case_ids}
    shown = sorted(case_ids, key=lambda case_id: _interest(votes[case_id]), reverse=True)[:limit]
    rows, results = [], []
    with content.store.database.read():
        for case_id in shown:
            answers = [_case_and_first_result(content, run, case_id) for run in runs]
            cases = [case for case, _ in answers if case is not None]
            rows.append(_case_cells(cases[0]) + [_output(result) for _, result in answers])
            results.append([result for _, result in answers])
    header = [content.names[run.id] for run in runs]
    return _table(content, _with_count(title, limit, len(case_ids)), header, rows, indexes, results)


def _interest(votes: Sequence[CaseVote]) -> tuple[bool, bool]:
    by_people = [each.vote for each in votes if not each.vote.by_judge]
    return any(vote.note for vote in by_people), bool(by_people)


def _case_and_first_result(
    content: ReportContent, run: Run, case_id: str
) -> tuple[Case | None, Result | None]:
    """Read one case. A marked answer's case may be missing from the other run's dataset."""
    position = content.store.queries.position_of(run, case_id)
    if position is None:
        return None, None
    ((case, results),) = content.cases(run, [position])
    return case, results[0] if results else None


def _regressions(
    content: ReportContent, pairing: Pairing, comparison: Comparison, limit: int
) -> CaseTable:
    """Tabulate the worst of the cases that got worse from A to B."""
    values = values_behind(pairing, comparison.metric)
    indexes = select_cases(pairing, "regressions", values=values, order="worst first")
    pairs = read_pairs(pairing, indexes[:limit])
    if comparison.units and comparison.units.unit != "yes/no":
        header = [comparison.a.model, comparison.b.model]
        rows, results = _worse_score_rows(content, comparison, pairs)
    else:
        header = [f"{comparison.a.model} (passed)", f"{comparison.b.model} (failed)"]
        results = [
            [_with_status(pair.a, "passed"), _with_status(pair.b, "failed")] for pair in pairs
        ]
        rows = [
            [*_case_cells(pair.case), *map(_output, shown)]
            for pair, shown in zip(pairs, results, strict=True)
        ]
    title = _with_count("Regressions", limit, comparison.regressions)
    return _table(content, title, header, rows, (0, 1), results)


def _worse_score_rows(
    content: ReportContent, comparison: Comparison, pairs: Sequence[CasePair]
) -> tuple[list[list[str]], list[list[Result]]]:
    """Write the cases in which a file's score is worse for B, and return the results shown too."""
    metric, _ = resolve_metric(content.runs[0], content.runs[1], comparison.metric)
    score_a, score_b = metric.a.scorers[0], metric.b.scorers[0]
    rows, results = [], []
    for pair in pairs:
        a = [result for result in pair.a if score_a in result.scores]
        b = [result for result in pair.b if score_b in result.scores]
        answers = [_cells_and_output(a, score_a), _cells_and_output(b, score_b)]
        rows.append(_case_cells(pair.case) + answers)
        results.append([a[0], b[0]])
    return rows, results


def _cells_and_output(scored: list[Result], score: str) -> str:
    """Write the file's cell for each repeat, and then the first answer."""
    cells = ", ".join(filter(None, (result.scores[score].extracted for result in scored)))
    return f"[{cells}] {_output(scored[0])}".strip()


def _with_status(results: list[Result], status: str) -> Result:
    """Return the first repeat with this status, or else the first repeat."""
    for result in results:
        if result.status == status:
            return result
    return results[0]


def _failures(content: ReportContent, index: int, limit: int) -> CaseTable:
    run = content.runs[index]
    examples = list(content.examples(run, "failed", limit))
    rows = [[*_case_cells(case), _output(result), reason_of(result)] for case, result in examples]
    results = [[result] for _, result in examples]
    failed_cases = len(content.store.results.positions(run.results_id, "failed"))
    title = _with_count(f"Failures of {content.names[run.id]}", limit, failed_cases)
    return _table(content, title, ["Output", "Why"], rows, (index,), results)


def _output(result: Result | None) -> str:
    return calls_first(result.answer.output or "") if result else ""


def _returned_context(result: Result | None) -> str:
    cell = result.answer.columns.get(CONTEXT_COLUMN, "") if result else ""
    return "\n\n".join(passages(cell))


def _case_cells(case: Case) -> list[str]:
    return [case.id, case.readable_input, " or ".join(case.readable_answers)]


def _table(
    content: ReportContent,
    title: str,
    answer_header: list[str],
    rows: list[list[str]],
    runs: Sequence[int],
    results: Sequence[Sequence[Result | None]],
) -> CaseTable:
    """Add votes, and any context that an endpoint returned, to rows that begin with `_case_cells`.

    For each row, `results` has the result that it shows of each of the `runs`.
    """
    header = ["Case", "Input", "Expected", *answer_header]
    for side, run in enumerate(content.runs[index] for index in runs):
        if run.spec.model.returns_context:
            header.append(f"Context that {content.names[run.id]} returned")
            for row, shown in zip(rows, results, strict=True):
                row.append(_returned_context(shown[side]))
    if not any(row[2] for row in rows):
        for cells in (header, *rows):
            del cells[2]
    index = content.vote_index
    votes = [[index.lines(each) for each in index.on(row[0], runs)] for row in rows]
    return CaseTable(TextTable(title, header, rows), votes)


def _with_count(title: str, limit: int, total: int) -> str:
    return f"{title} ({limit:,} of {total:,})" if total > limit else title
