"""A comparison's verdict, and the lines that go with it."""

from collections.abc import Sequence
from dataclasses import replace

from evalcore.analysis.compare import ComparisonFacts
from evalcore.analysis.comparison_records import Comparison, Gap, Pairwise, Slice, Tally
from evalcore.analysis.metrics import PASS_RATE, metric_title
from evalcore.analysis.rater_values import win_rate
from evalcore.analysis.slices import MIN_CASES
from evalcore.datasets.builder import MAX_GROUPS
from evalcore.records.columns import ID_ROLES
from evalcore.records.datasets import Dataset
from evalcore.records.text import count, listing, percent
from evalcore.records.whole_question import part_columns
from evalcore.reports.notation import Notation
from evalcore.reports.sentences.call_failures import call_failures_clause
from evalcore.reports.sentences.caveats import (
    MANY_LEFT_OUT,
    cases_text,
    errors_text,
    left_out_text,
    mismatch_note,
    overlap_text,
    rescored_note,
)
from evalcore.reports.sentences.corrections import (
    comparison_corrections_text,
    corrected_apart_note,
    dependence_text,
)
from evalcore.reports.sentences.file_scores import disagreement_sentences, opposite_scores_sentence
from evalcore.reports.sentences.json_fields import fields_clause
from evalcore.reports.sentences.judges import grounded_text, self_judging_warning
from evalcore.reports.sentences.preferences import (
    describe_rater,
    identical_clause,
    opposing_rater_clauses,
    preference_notes,
    rater_finding,
    votes_needed_text,
    wins_text,
)
from evalcore.reports.sentences.retrieval import with_retrieval_caveats
from evalcore.reports.sentences.review_checks import describe_review_check, grading_alone_text
from evalcore.reports.sentences.samples import extended_note, with_sample
from evalcore.reports.sentences.tuned_cases import remedy_text, tuning_notes, tuning_text
from evalcore.stats.intervals import SMALLEST_GAP


def describe_comparison(facts: ComparisonFacts) -> Comparison:
    """Return the comparison with its verdict, its notes and each rater's verdict."""
    if check := facts.figures.review_check:
        check = describe_review_check(check, facts.figures.a.model, facts.figures.b.model)
        facts = replace(facts, figures=facts.figures.replace(review_check=check))
    verdict, notes = _verdict_with_basis(facts.figures), _notes(facts)
    notes = (*tuning_notes(facts.figures, facts.picked_from), *notes)
    if facts.figures.ci is None:
        verdict = " ".join([verdict, *_error_sentences(facts, least_share=0)])
    else:
        notes = (*notes, *_error_sentences(facts, least_share=MANY_LEFT_OUT))
    if not facts.figures.is_overruled and (dependence := dependence_text(facts.figures)):
        verdict = f"{verdict} {dependence}"
    if sentences := disagreement_sentences(facts.file_disagreements):
        finding, advice = sentences
        verdict, notes = f"{verdict} {finding}", (advice, *notes)
    scoring = facts.run_a.spec.scoring
    are_scored_alike = scoring.fingerprint == facts.run_b.spec.scoring.fingerprint
    if facts.figures.metric == PASS_RATE and are_scored_alike:
        verdict = f"{verdict} {grounded_text(scoring)}".strip()
    verdict, notes = with_retrieval_caveats(verdict, notes, facts.figures, facts.run_a)
    if opposite := opposite_scores_sentence(facts.figures):
        verdict = f"{verdict} {opposite}"
    return _with_rater_verdicts(facts).replace(verdict=verdict, notes=notes)


def _error_sentences(facts: ComparisonFacts, least_share: float) -> list[str]:
    """Name each model of whose results at least this share are errors, with its commonest error."""
    sentences = []
    for side in (facts.figures.a, facts.figures.b):
        results = side.results or 0
        error = facts.commonest_errors.get(side.id)
        if error and side.errors >= least_share * results:
            sentences.append(errors_text(side.model, side.errors, results, error))
    return sentences


def _verdict_with_basis(comparison: Comparison) -> str:
    """The verdict, followed by the sample that it rests on and by what any tuning means for it."""
    verdict = with_sample(_verdict(comparison), comparison.sample)
    tuned = comparison.tuned
    if tuned is None:
        return verdict
    if _is_all_tuned(comparison) and not comparison.preference:
        return f"{verdict} {remedy_text(tuned)}"
    return f"{verdict} {tuning_text(tuned, comparison.a.model, comparison.b.model)}"


def _is_all_tuned(comparison: Comparison) -> bool:
    """Whether there is no winner because no untuned case is left to show one."""
    tuned = comparison.tuned
    return bool(tuned and tuned.without is None and not tuned.is_even and not comparison.winner)


def _with_rater_verdicts(facts: ComparisonFacts) -> Comparison:
    figures = facts.figures
    models = (figures.a.model, figures.b.model)
    raters = tuple(describe_rater(result, *models) for result in figures.raters)
    pairwise = None
    for result in raters:
        is_shown = result.kind == "judge" and result.rater == facts.judge
        if is_shown and (result.pairs or result.unscored):
            tally = result.model_dump(include=set(Tally.model_fields))
            pairwise = Pairwise(judge=result.rater, **tally)
    preference = figures.preference and describe_rater(figures.preference, *models)
    return figures.replace(raters=raters, pairwise=pairwise, preference=preference)


def worst_slice(slices: Sequence[Slice], winner: str | None, difference: float) -> Slice | None:
    """Choose the slice that the verdict names, if any.

    That is the real slice that goes most against the winner, or against B if there is no winner.
    Failing that, it is the real slice with the widest gap. A slice that does not differ from the
    other cases only repeats the overall gap, and is passed over. So is one in which the winner
    leads by no more than overall.
    """
    direction = -1 if winner == "a" else 1
    notable = [slice_ for slice_ in slices if slice_.flagged and slice_.differs_from_rest]
    opposing = [slice_ for slice_ in notable if slice_.difference * direction < 0]
    if opposing:
        notable = opposing
    elif winner:
        notable = [slice_ for slice_ in notable if abs(slice_.difference) > abs(difference) + 1e-9]
    return max(notable, key=lambda slice_: abs(slice_.difference), default=None)


def counterweight(slices: Sequence[Slice], winner: str | None, worst: Slice) -> Slice | None:
    """Without a winner, choose the real slice that goes most the other way from the worst one.

    Naming only B's loss would make a draw read like a win for A.
    """
    if winner or worst.difference > 0:
        return None
    return worst_slice([slice_ for slice_ in slices if slice_.difference > 0], None, 0)


def what_is_still_possible(comparison: Comparison) -> str | None:
    """With no clear difference, say how large a gap there may be and what would settle it."""
    if comparison.winner or comparison.ci is None or comparison.difference is None:
        return None
    if comparison.is_overruled:
        return None
    if comparison.tuned and comparison.tuned.without is None:
        return None
    if comparison.preference:
        return votes_needed_text(comparison.preference)
    low, high = comparison.ci
    write = Notation(comparison.units)
    text = (
        f"{comparison.a.model} could still be up to {write.size(low)}{write.points} better, or "
        f"{comparison.b.model} up to {write.size(high)}."
    )
    if any(side.errors or side.unscored for side in (comparison.a, comparison.b)):
        text += " Counting the results with an error or no score, the gap could be larger."
    if comparison.cases_needed:
        untuned = comparison.tuned.without if comparison.tuned else None
        difference = untuned.difference if untuned else comparison.difference
        gap = write.size(max(abs(difference), SMALLEST_GAP))
        questions = comparison.distinct_questions or comparison.paired_cases
        noun = "distinct questions" if questions < comparison.paired_cases else "cases"
        if comparison.tuned:
            noun = f"untuned {noun}"
        text += (
            f" About {comparison.cases_needed:,} {noun} would settle a gap of {gap}{write.points}."
        )
    return text


def early_stop_text(comparison: Comparison) -> str | None:
    """Say what stopping early saved, and what it costs in precision."""
    stop = comparison.early_stop
    if stop is None:
        return None
    if comparison.corrections and not comparison.winner and stop.cases_left:
        return (
            f"The runs ended {count(stop.cases_left, 'case')} early, and with the corrections the "
            "winner is not certain. Run them again to settle it."
        )
    if comparison.tuned and comparison.tuned.unproven_winner and stop.cases_left:
        return (
            f"The runs ended {count(stop.cases_left, 'case')} early, on a lead that includes the "
            "tuned cases. Run them again without stopping early to settle it."
        )
    if not stop.stopped:
        return "The run could stop early, so the interval is the wider one that allows for that."
    return (
        f"Stopped after {stop.cases_used:,} of {count(stop.cases_available, 'case')}, "
        f"saving about {count(stop.calls_saved, 'call')}. The interval allows for the "
        "stop; the estimate itself tends to overstate the gap."
    )


def unsliced_text(dataset: Dataset, *, by_votes: bool = False) -> str:
    """Say which groups and columns are not searched for slices."""
    cases = "pairs with a vote" if by_votes else "scored cases"
    text = f"A group with fewer than {MIN_CASES} {cases} is not a slice."
    needs_no_mention = {*dataset.groups, *part_columns(dataset.columns, dataset.metadata).columns}
    needs_no_mention.update(dataset.columns.names_of(*ID_ROLES))
    if unused := [column for column in dataset.metadata if column not in needs_no_mention]:
        text += (
            f" No slices are made of {listing(unused)}: a column needs 2 to {MAX_GROUPS} short "
            "values."
        )
    return text


def changed_cases_text(comparison: Comparison) -> str:
    """Say how many cases got worse and how many got better."""
    if comparison.preference:
        return wins_text(comparison, comparison.preference)
    if comparison.units and not comparison.units.has_two_values:
        basis = f"In each case's {metric_title(comparison.metric).removeprefix('mean ')}"
    elif max(comparison.a.repeats, comparison.b.repeats) > 1:
        basis = "In how often a case's repeats pass"
    else:
        basis = "In passes and fails"
    return (
        f"{basis}, from {comparison.a.model} to {comparison.b.model}: "
        f"{count(comparison.regressions, 'regression')} and "
        f"{count(comparison.improvements, 'improvement')}."
    )


def _verdict(comparison: Comparison) -> str:
    """Say which run is better, by how much, how sure that is, and what stands against it."""
    a, b = comparison.a, comparison.b
    write = Notation(comparison.units)
    metric = write.title(comparison.metric)
    cases = cases_text(comparison.paired_cases, comparison.distinct_questions)
    if comparison.preference:
        finding = rater_finding(comparison.preference, a.model, b.model)
        return "; ".join([finding, *_reservations(comparison)]) + "."
    if (check := comparison.review_check) and check.overrules:
        # Slices would only repeat the grading's fault, and the check has given people's choices.
        raters = () if check.preference else comparison.raters
        reservations = _reservations(comparison.replace(slices=(), fields=(), raters=raters))
        return f"{check.text} " + "; ".join([grading_alone_text(comparison), *reservations]) + "."
    if not comparison.paired_cases:
        return f"No verdict on {metric}: no case has a score in both runs."
    if comparison.difference is None or comparison.ci is None:
        return f"No verdict on {metric}: {cases} scored in both runs is too few."
    if comparison.winner:
        best, other = (a, b) if comparison.winner == "a" else (b, a)
        low, high = sorted(abs(end) for end in comparison.ci)
        result = (
            f"{best.model} is better than {other.model} on {metric}: {write.value(best.value)} "
            f"against {write.value(other.value)}{write.basis} over {cases}, a lead of "
            f"{write.size(comparison.difference)}{write.points} (95% interval {write.size(low)} to "
            f"{write.size(high)})"
        )
    elif _is_all_tuned(comparison):
        result = f"No verdict on {metric}: the {cases} were all used for tuning"
    else:
        result = (
            f"No clear difference on {metric}: {b.model} has {write.value(b.value)} against "
            f"{write.value(a.value)}{write.basis} for {a.model} over {cases} (95% interval for the "
            f"gap {write.gaps(comparison.ci)}{write.points})"
        )
    return "; ".join([result, *_reservations(comparison)]) + "."


def _reservations(comparison: Comparison) -> list[str]:
    """Return the clauses that qualify a verdict, the most important first."""
    a, b = comparison.a, comparison.b
    clauses = []
    if comparison.could_be_overturned and comparison.rater:
        clauses.append("pairs without a choice are numerous enough to overturn this")
    elif comparison.could_be_overturned:
        clauses.append("cases with errors or without a score are numerous enough to overturn this")
    clauses += opposing_rater_clauses(comparison)
    if comparison.preference and (identical := identical_clause(comparison.preference)):
        clauses.append(identical)
    if comparison.second_look:
        clauses.append(_second_look_clause(comparison, comparison.second_look))
    if worst := worst_slice(comparison.slices, comparison.winner, comparison.difference or 0):
        clause = _slice_clause(comparison, worst)
        if other := counterweight(comparison.slices, comparison.winner, worst):
            clause += f", and {_slice_clause(comparison, other).removeprefix('but ')}"
        clauses.append(clause)
    if fields := fields_clause(comparison):
        clauses.append(fields)
    if calls := call_failures_clause(comparison):
        clauses.append(calls)
    critical_a, critical_b = a.critical_failures or 0, b.critical_failures or 0
    if critical_b > critical_a:
        clauses.append(f"critical failures rise from {critical_a} to {critical_b} in {b.model}")
    elif comparison.winner == "a" and critical_a > critical_b:
        clauses.append(f"{a.model} has more critical failures ({critical_a} against {critical_b})")
    for side in (a, b):
        counts = side.replace(unscored=0) if comparison.rater else side  # A choice needs no score.
        if left_out := left_out_text(counts):
            clauses.append(f"this leaves out {left_out} of {side.model}")
    if comparison.overlap_scorers:
        clauses.append(overlap_text(comparison.overlap_scorers))
    return clauses


def _slice_clause(comparison: Comparison, slice_: Slice) -> str:
    where = f"where {slice_.column} is “{slice_.value}”"
    leader = "b" if slice_.difference > 0 else "a"
    if comparison.preference:
        model = comparison.b.model if leader == "b" else comparison.a.model
        rate = f"a win rate of {percent(win_rate(abs(slice_.difference)))}"
        if leader == comparison.winner:
            return f"the lead is largest {where} ({rate})"
        return f"but {model} is preferred {where} ({rate})"
    write = Notation(comparison.units)
    size = write.size(slice_.difference) + write.points
    if leader == comparison.winner:
        return f"the lead is largest {where} ({size})"
    direction = "better" if leader == "b" else "worse"
    return f"but {comparison.b.model} is {size} {direction} {where}"


def _second_look_clause(comparison: Comparison, gap: Gap) -> str:
    better = comparison.b if gap.difference > 0 else comparison.a
    write = Notation(gap.units)
    return (
        f"both pass nearly everything, but {better.model} clearly has the "
        f"{'lower' if write.lower_is_better else 'higher'} mean score, "
        f"{write.value(max(gap.a, gap.b))} against {write.value(min(gap.a, gap.b))}{write.basis}, "
        "even allowing for this second look"
    )


def _verdict_counts_left_out(facts: ComparisonFacts) -> bool:
    """Whether the verdict already gives the number of cases that lack a score in either run."""
    figures = facts.figures
    if figures.ci is None:
        return False
    return any(
        left_out_text(side) and side.errors + side.unscored == facts.cases_without_value
        for side in (figures.a, figures.b)
    )


def _notes(facts: ComparisonFacts) -> tuple[str, ...]:
    notes = []
    if facts.figures.corrections:
        notes.append(comparison_corrections_text(facts.figures))
    if facts.caveats.corrected_apart:
        notes.append(corrected_apart_note(len(facts.caveats.corrected_apart)))
    if facts.caveats.mismatch:
        notes.append(mismatch_note(facts.caveats.mismatch))
    sample = facts.figures.sample
    if sample and sample.extensions and facts.figures.method != "betting":
        notes.append(extended_note(sample))
    if facts.cluster_column:
        groups = count(facts.cluster_count, "group")
        notes.append(f"The intervals take the cases as {groups}, by {facts.cluster_column}.")
    if facts.unshared_cases:
        notes.append(
            f"Left out {count(facts.unshared_cases, 'case')} that {facts.run_a.dataset.ref} and "
            f"{facts.run_b.dataset.ref} do not share unchanged."
        )
    if facts.figures.preference:
        result = facts.figures.preference
        notes += preference_notes(result)
        if facts.figures.method == "betting" and result.distinct_questions < result.pairs:
            notes.append(
                "In the win rate, each question counts once, however often it is repeated."
            )
    elif facts.cases_without_value and not _verdict_counts_left_out(facts):
        cases = count(facts.cases_without_value, "case")
        notes.append(f"Left out {cases} with an error or no score in either run.")
    if facts.caveats.judged_apart:
        cases = count(facts.caveats.judged_apart, "case")
        notes.append(
            f"In {cases} the judge graded the same answer differently in the two "
            "runs. Both take A's grade, so that its chance is not taken for a difference."
        )
    for run in (facts.run_a, facts.run_b):
        if run.rescored_as:
            notes.append(rescored_note(run.id))
        if run.live or run.status in ("stopped", "interrupted"):
            notes.append(f"Run {run.id} is not finished.")
        if warning := self_judging_warning(run.spec.scoring.judge, [run.spec.model]):
            notes.append(warning)
    return tuple(dict.fromkeys(notes))
