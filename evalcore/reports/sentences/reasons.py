"""A model's themes in words: what was confirmed, how it was found, and what asking will cost."""

from collections.abc import Sequence

from evalcore.analysis.explanation.reasons.confirming import Labelled
from evalcore.analysis.explanation.reasons.records import FailureKind
from evalcore.analysis.explanation.records import Reason
from evalcore.records.estimates import CostEstimate
from evalcore.records.hints import Hint
from evalcore.records.text import count
from evalcore.records.themes import MAX_THEMES, ThemeSearch
from evalcore.reports.sentences.costs import estimate_text
from evalcore.reports.sentences.judges import usual_cause
from evalcore.reports.sentences.traits import whole_percent


def reason_clause(reason: Reason) -> str:
    """Describe the model that shows a theme more often, as what follows its name in a sentence."""
    more, less = max(reason.a, reason.b), min(reason.a, reason.b)
    answers = "differing answers" if reason.skips_identical else "answers"
    shares = f"{whole_percent(more)} of {answers} against {whole_percent(less)}"
    return f"more often “{reason.name}” ({shares})"


def describe_reason(reason: Reason, model_a: str, model_b: str) -> Reason:
    """Fill in a reason's sentence, which begins with the model that shows it more often."""
    sides = [(model_a, reason.count_a, reason.a), (model_b, reason.count_b, reason.b)]
    if reason.b > reason.a:
        sides.reverse()
    (model, more, more_share), (other, less, less_share) = sides
    answers = count(reason.pairs, "differing answer" if reason.skips_identical else "answer")
    text = (
        f"{model} “{reason.name}” in {more:,} of {answers} "
        f"({whole_percent(more_share)}), and {other} in {less:,} ({whole_percent(less_share)})."
    )
    if reason.association and reason.association.goes_with:
        text += f" This goes with {reason.association.goes_with}."
    return reason.replace(text=text)


def describe_failure_kind(kind: FailureKind) -> FailureKind:
    """Fill in the sentence of a kind of failure."""
    return kind.replace(
        text=f"The answer “{kind.name}” in {kind.count_a:,} of {count(kind.failures, 'failure')} "
        f"({whole_percent(kind.a)}), against {kind.count_b:,} of {kind.passes:,} that passed "
        f"({whole_percent(kind.b)})."
    )


def failure_summary(kinds: Sequence[FailureKind], *, was_asked: bool) -> str:
    """Name the most common of a run's confirmed kinds of failure, or say why none is known."""
    if kinds:
        return (
            f"In the most common of the confirmed kinds of failure, the answer “{kinds[0].name}” "
            f"({whole_percent(kinds[0].a)} of failures against {whole_percent(kinds[0].b)} of passes)."
        )
    if was_asked:
        return "No kind of failure was confirmed."
    return f"To find its kinds of failure, ask a model ({Hint.JUDGE})."


def search_notes(labelled: Labelled, confirmed: int) -> tuple[str, ...]:
    """Say who proposed the themes, how many were dropped, and on which cases they were tested."""
    search, proposed = labelled.search, len(labelled.themes)
    noun = "pair" if search.is_of_pairs else "failure"
    if not proposed:
        return (f"{search.model} read {count(len(search.searched), noun)}, and proposed no theme.",)
    if search.is_of_pairs:
        tested_on = (
            f"{count(len(labelled.cases), 'other pair')} of differing answers, in both orders and "
            "without the models' names"
        )
    else:
        failures = int(labelled.failed.sum())
        tested_on = (
            f"{count(failures, 'other failure')} and {len(labelled.cases) - failures:,} that "
            "passed, without being told which were which"
        )
    notes = [
        f"{search.model} proposed {count(proposed, 'theme')} from "
        f"{count(len(search.searched), noun)}, and then labelled {tested_on}. "
        f"{_outcome_text(confirmed, proposed)} The counts are that model's reading."
    ]
    if search.unusable:
        notes.append(
            f"Not tested: {count(search.unusable, 'further theme')} that repeated another, named a "
            f"model, or went beyond the limit of {MAX_THEMES}."
        )
    if unlabelled := len(search.unlabelled):
        notes.append(f"The counts leave out {count(unlabelled, 'case')} that it failed to label.")
    if changed := len(search.labels) - len(labelled.cases):
        notes.append(
            f"The counts leave out {count(changed, 'case')} whose answer or grade has changed."
        )
    if labelled.attempts > 1:
        notes.append(
            f"These are the themes of the latest of {labelled.attempts:,} attempts, and the tests "
            "allow for all of them."
        )
    return tuple(notes)


def _outcome_text(confirmed: int, proposed: int) -> str:
    if not confirmed:
        return "No theme held up on those, so none is shown."
    dropped = proposed - confirmed
    if not dropped:
        return "Every theme held up on those."
    verb = "was" if dropped == 1 else "were"
    return f"{count(confirmed, 'theme')} held up on those, and {dropped:,} {verb} dropped."


def reasons_estimate_text(search: ThemeSearch, estimate: CostEstimate, attempt: int) -> str:
    """Say what a model will read and cost, from the state in which its search will start."""
    if not estimate.calls:
        return "This model's themes for these answers are stored, so no call is needed."
    if search.is_of_pairs:
        noun, labelled = "pair", f"{count(estimate.cases, 'other pair')} in both orders"
    else:
        noun, labelled = "failure", count(estimate.cases, "other answer")
    if search.themes is None:
        sentences = [
            f"The model proposes themes from {count(len(search.searched), noun)}, and then labels "
            f"{labelled}."
        ]
    else:
        sentences = [f"The model goes on where it stopped, and labels {labelled}."]
    # Every call is to that model, which need not be said again.
    sentences.append(estimate_text(estimate.replace(judge_calls=0), work="job"))
    if attempt > 1:
        sentences.append(
            "Its themes will replace the earlier ones, and each attempt makes the test stricter."
        )
    return " ".join(sentences)


def no_proposal_text(cause: str) -> str:
    """Say why there is nothing to label."""
    return f"The model failed to propose themes. {usual_cause([cause])}"


def unlabelled_text(causes: Sequence[str]) -> str:
    """Say on how many cases a model failed, and the most frequent of their `causes`."""
    return f"The model failed to label {count(len(causes), 'case')}. {usual_cause(causes)}"


def failing_labeller_text(causes: Sequence[str]) -> str:
    """Say why a model that has labelled nothing is not asked further."""
    return (
        f"The model failed to label the first {count(len(causes), 'case')}, so it was not asked "
        f"further. {usual_cause(causes)}"
    )
