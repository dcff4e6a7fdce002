"""Sentences about how far the automatic grading agrees with people."""

from collections.abc import Mapping, Sequence

from evalcore.analysis.automatic_grading import JUDGE_ALONE
from evalcore.analysis.corrected_estimates import Corrected
from evalcore.analysis.raters import MARK_LABELS, Agreement
from evalcore.analysis.trust_records import Coverage, Disagreement, GraderCheck, Trust
from evalcore.records.scales import Scale
from evalcore.records.text import count, listing, percent, percent_range
from evalcore.records.votes import failure_cause
from evalcore.reports.sentences.preferences import rater_finding

REVIEWS_IGNORE_CLUSTERS = (
    "The figures from reviews allow for repeated questions, but not for a column that relates the "
    "cases. With such a column, their intervals are too narrow."
)


def describe_trust(trust: Trust) -> Trust:
    """Return the record with its verdicts, its notes and the names of its figures."""
    people_verdict = None
    if trust.people:
        people_verdict = rater_finding(trust.people, *trust.models) + "."
    return trust.replace(
        verdict=_verdict(trust),
        people_verdict=people_verdict,
        corrected_verdict=_corrected_verdict(trust.corrected),
        notes=_notes(trust),
        corrected=tuple(figure.replace(what=_figure_name(figure)) for figure in trust.corrected),
        disagreements=tuple(item.replace(about=_topic(item)) for item in trust.disagreements),
    )


def supporting_lines(trust: Trust) -> list[str]:
    """Return the sentences that follow the verdict of a record that has been described."""
    lines = [trust.corrected_verdict, trust.people_verdict, *trust.notes]
    return [line for line in lines if line]


def corrected_rate_lines(trust: Trust) -> list[str]:
    """State the corrected pass rate of a run that is looked at alone."""
    if trust.models[0] != trust.models[1]:
        return []
    return [
        f"Corrected by {count(figure.reviews, 'review')}, the pass rate is "
        f"{percent(figure.corrected)} (95% interval {percent_range(figure.corrected_ci)})."
        for figure in trust.corrected
    ]


def judge_agreement_lines(agreements: Sequence[Agreement]) -> list[str]:
    """Say how far each judge in a file agrees with its people."""
    return [
        f"In the file, {_agreement_clause(agreement)}{_kappa_text(agreement)}."
        for agreement in agreements
    ]


def _kappa_text(agreement: Agreement) -> str:
    return "" if agreement.kappa is None else f" (kappa {agreement.kappa:.2f})"


def disagreement_text(disagreement: Disagreement) -> str:
    """Say who said what about one case."""
    text = (
        f"{disagreement.about}: {disagreement.rater} said {disagreement.person}, and the automatic "
        f"grading said {disagreement.judge}."
    )
    if disagreement.note and disagreement.shown_first:
        text += f" Note, in which A is {disagreement.shown_first}: {disagreement.note}"
    elif disagreement.note:
        text += f" Note: {disagreement.note}"
    return text


def _agreement_clause(agreement: Agreement) -> str:
    person, grader = agreement.raters
    reviews = count(agreement.n, "review")
    return f"{person} and {grader} agree on {percent(agreement.observed)} of {reviews}"


def _verdict(trust: Trust) -> str:
    if not trust.checks or trust.headline is None:
        return _why_unchecked(trust)
    if trust.level == "divided":
        return _divided_verdict(trust.checks[0], trust.headline)
    if len(trust.checks) > 1:
        findings = [
            f"In {check.basis}, {_agreement_clause(check.agreement)}{_kappa_text(check.agreement)}."
            for check in trust.checks
            if check.agreement
        ]
        opening = "The automatic grading is only partly confirmed: marks and choices differ."
        return " ".join([opening, *findings])
    agreement = trust.headline
    clause = _agreement_clause(agreement)
    if trust.level in ("too few", "too alike"):
        return f"Too early to say: {clause}, which are {trust.level} to tell agreement from luck."
    evidence = f"{clause} (kappa {agreement.kappa:.2f}, where 0 is luck and 1 is perfect)."
    if trust.level == "trusted":
        return f"The automatic grading can be trusted here: {evidence}"
    if trust.level == "distrusted":
        return f"Do not trust the automatic grading alone: {evidence}"
    verdict = f"The automatic grading is only partly confirmed: {evidence}"
    if (check := trust.checks[0]).fails_often:
        pairs = count(check.failures + (check.votes or 0), "pair")
        return f"{verdict} But it failed on {check.failures:,} of {pairs}, which may be one-sided."
    if trust.is_overruled and check.votes is None:
        return f"{verdict} Its errors are one-sided enough that the reviews overrule its verdict."
    low, high = agreement.kappa_ci or (0, 1)
    return verdict if low >= 0.4 and high < 0.6 else f"{verdict} More reviews would tell."


def _why_unchecked(trust: Trust) -> str:
    if trust.checks and not trust.checks[0].votes:
        return f"The judge {trust.checks[0].name} gave no usable vote, so it cannot be checked."
    if trust.is_graded_differently and (trust.reviewers or not trust.has_grading):
        return (
            "These two runs were not graded in the same way, so there is no one grading to check. "
            "Check each run by itself."
        )
    if not trust.has_grading and trust.reviewers:
        return (
            "Only people have assessed these answers, so their verdict stands by itself and there "
            "is no judge to check."
        )
    if not trust.has_grading:
        return (
            "There is nothing to check yet. This page shows how far a judge agrees with people, and "
            "neither has assessed these answers."
        )
    if trust.tuned_labels:
        return (
            "The rubric was tuned on all the reviews so far, so it is unchecked. Review more. "
            "Editing it after a trial has listed their cases, or naming cases in it, is tuning too."
        )
    if trust.reviewers:
        return "The reviews so far are of other cases than those that were graded automatically."
    return "Nobody has reviewed these answers yet, so the automatic grading is unchecked."


def _divided_verdict(check: GraderCheck, together: Agreement) -> str:
    opening = "The reviewers disagree with each other, so they cannot settle whether to trust"
    if check.camps:
        trusting, distrusting = map(listing, check.camps)
        evidence = f"the reviews of {trusting} confirm it, and those of {distrusting} do not"
    else:
        assert check.among_people
        evidence = f"they agree on {_shared_text(check.among_people)}"
    return (
        f"{opening} the automatic grading: {evidence}. Taken together, "
        f"{_agreement_clause(together)}. Agree on what a good answer is, and review again."
    )


def _shared_text(among: Agreement) -> str:
    noun = "answer" if among.labels == MARK_LABELS else "pair"
    return (
        f"{percent(among.observed)} of the {count(among.n, noun)} that more than one of them "
        f"reviewed{_kappa_text(among)}"
    )


def _dispute_notes(trust: Trust) -> list[str]:
    """Say how far the reviewers agree with each other, unless the verdict does."""
    check = trust.checks[0] if trust.checks else None
    if (
        check is None
        or check.among_people is None
        or (check.level == "divided" and not check.camps)
    ):
        return []
    among = check.among_people
    if among.kappa is not None and among.kappa < 0.4 and among.observed < 0.8:
        return [
            f"The reviewers often disagree with each other: they agree on {_shared_text(among)}."
        ]
    return [f"The reviewers agree with each other on {_shared_text(among)}."]


def _failure_note(check: GraderCheck) -> str:
    text = f"The judge {check.name} failed on {count(check.failures, 'pair')}"
    cause = failure_cause(check.failure).removesuffix(".")
    return f"{text}: {cause}." if cause else f"{text}."


def _corrected_verdict(figures: tuple[Corrected, ...]) -> str | None:
    """Say which model is better after the correction, by pass rate if possible, else by win rate."""
    for figure in reversed(figures):
        if figure.between is None or figure.corrected_ci is None:
            continue
        model_a, model_b = figure.between
        low, high = figure.corrected_ci
        even = 0 if figure.is_gap else 0.5
        if low > even:
            outcome = f"{model_b} is better"
        elif high < even:
            outcome = f"{model_a} is better"
        else:
            outcome = "there is no clear difference"
        metric = "pass rate" if figure.is_gap else "win rate"
        return f"On {metric}, corrected by {count(figure.reviews, 'random review')}, {outcome}."
    return None


def _notes(trust: Trust) -> tuple[str, ...]:
    notes = [_failure_note(check) for check in trust.graders if check.failures]
    if not trust.with_judge:
        return tuple(notes)
    if trust.tuned_labels:
        notes.append(
            f"The rubric was tuned on {count(trust.tuned_labels, 'other review')}, which would "
            "flatter it here. Only the rest measure its agreement, and correct its figures."
        )
    notes += _dispute_notes(trust)
    alone = next((check for check in trust.graders if check.name == JUDGE_ALONE), None)
    if alone and alone.agreement:
        notes.append(f"Without the scorers, {_agreement_clause(alone.agreement)}.")
    elif trust.has_sampled_judge:
        notes.append("The judge of the sample is unchecked: mark some of its answers pass or fail.")
    if trust.set_aside:
        notes.append(
            f"The votes on {count(trust.set_aside, 'pair')} count for agreement alone: they enter "
            "an estimate once the blind review has reached them, which keeps the sample random."
        )
    notes += _other_graders_notes(trust)
    notes += map(_coverage_note, trust.partly_voted)
    notes += _pass_mark_notes(trust.grade_scales)
    if trust.has_repeats:
        notes.append("The reviews, and the grading beside them, are of each case's first repeat.")
    return tuple(notes)


def _other_graders_notes(trust: Trust) -> list[str]:
    """State people's agreement with each further judge or score."""
    return [
        f"Beside that, {_agreement_clause(check.agreement)}{_kappa_text(check.agreement)}."
        for check in trust.graders
        if check.agreement and check not in trust.checks and check.name != JUDGE_ALONE
        if trust.checks and check.basis == trust.checks[0].basis
    ]


def _coverage_note(coverage: Coverage) -> str:
    if coverage.model is None:
        part = f"choices for {coverage.voted:,} of {count(coverage.total, 'pair')}"
    else:
        part = f"grades for {coverage.voted:,} of {count(coverage.total, 'answer')} of {coverage.model}"
    return (
        f"The file has people's {part}. They are not known to be a random sample, so the agreement "
        "holds only for them, and they correct no figure."
    )


def _pass_mark_notes(scales: Mapping[str, Scale]) -> list[str]:
    names_by_rule: dict[str, list[str]] = {}
    for name, scale in scales.items():
        if scale.unit == "verdict":
            continue
        words = [word for word, value in scale.words.items() if value == scale.passing]
        mark = f"“{words[0]}”" if words else f"{scale.passing:g}"
        side = "lower" if scale.lower_is_better else "higher"
        names_by_rule.setdefault(f"{mark} or {side}", []).append(name)
    return [
        f"In {listing(names)}, a grade of {rule} counts as a pass."
        for rule, names in names_by_rule.items()
    ]


def _figure_name(figure: Corrected) -> str:
    if figure.between is None:
        return f"Pass rate of {figure.model}"
    model_a, model_b = figure.between
    if figure.is_gap:
        return f"Gap in pass rate, {model_b} − {model_a}"
    return f"Win rate of {model_b}, where the answers differ"


def _topic(disagreement: Disagreement) -> str:
    if disagreement.marked_model is None:
        return "Which is better"
    return f"The answer of {disagreement.marked_model}"
