"""Grading an answer to a multiple-choice question whose options and right letters are known."""

import re
from collections.abc import Sequence
from dataclasses import replace

from evalcore.records.datasets import Case
from evalcore.records.option_answers import named_letters
from evalcore.records.results import NO_LABEL, Answer, Score
from evalcore.records.text import clip
from evalcore.scorers.answers import kinds
from evalcore.scorers.answers.candidates import Candidate, rank, settle
from evalcore.scorers.answers.finding import Output
from evalcore.scorers.answers.letters import chosen_letters, letter_candidates

_LEAD_IN = re.compile(r"^(?:the )?(?:correct |final )?answer(?: is:?|:)\s+", re.I | re.MULTILINE)
_TWO_READINGS = "can be read as more than one option"
_UNKNOWN_ORDER = "is a letter, and the file does not say in which order this model saw the options"


def grade_options(output: Output, answer: Answer, case: Case) -> Score:
    """Grade an output against each of `case.right_letters`, and keep the best grade."""
    scores = {
        letters: _grade_choice(output, answer, case, letters) for letters in case.right_letters
    }
    letters = max(scores, key=lambda letters: rank(scores[letters]))
    return with_letter_labels(scores[letters], letters, case)


def _grade_choice(output: Output, answer: Answer, case: Case, letters: str) -> Score:
    """Grade an output against one entry of `case.right_letters`, by its letter or by its text."""
    # An option is looked for as it is written too, because its text may hold a letter or a "not".
    written = _LEAD_IN.split(output.written)[-1]
    for text in (written, output.text, output.stated.text if output.stated else ""):
        if text and (bare := grade_bare_choice(text, answer, case, [letters])):
            return bare
    texts = {option.letter: option.text for option in case.options.listed}
    choice = chosen_letters(output, case)
    has_chosen = bool(choice and not choice.in_passing and set(choice.letters) <= texts.keys())
    if has_chosen and _saw_another_order(answer, case):
        by_text = _grade_text(output, texts[letters], case)
        if by_text.passed or _names_any_text(output, case):
            return by_text
        return settle([Candidate(choice.letters if choice else "", None, _UNKNOWN_ORDER)], letters)
    if has_chosen or letters not in texts:
        return _grade_letters(output, letters, case)
    by_text = _grade_text(output, texts[letters], case)
    if by_text.passed:
        others = {text for text in texts.values() if text not in texts[letters]}
        if not any(_grade_text(output, text, case).passed for text in others):
            return settle([Candidate(letters, True)], letters)
        return settle([Candidate(by_text.extracted or letters, None, _TWO_READINGS)], letters)
    if case.parts.expected_as in ("text", "added") or letters.isdecimal():
        return by_text
    return _grade_letters(output, letters, case)


def grade_bare_choice(text: str, answer: Answer, case: Case, right: Sequence[str]) -> Score | None:
    """Grade a text that is only an option's letter, text or number. Any other text gets None."""
    options, notation = case.options.listed, case.parts.expected_as
    by_letter = named_letters(text, options, "letter")
    if by_letter and _saw_another_order(answer, case):
        if len(text.strip("()[]. ")) == 1:
            return settle([Candidate(text, None, _UNKNOWN_ORDER)], right[0])
        return None
    readings = [by_letter, named_letters(text, options, "text")]
    if notation in ("from-0", "from-1") and _is_recorded(answer, case):
        # A recorded number follows the file. A live model was shown letters, and no numbers.
        readings.append(named_letters(text, options, notation))
    elif text.strip().isdecimal() and len(options) > 26:
        readings.append(named_letters(text, options, "from-1"))
    readings = [letters for letters in readings if letters]
    if not readings:
        return None
    verdicts = {any(letter in right for letter in letters) for letters in readings}
    if len(verdicts) > 1:
        return settle([Candidate(text, None, _TWO_READINGS)], right[0])
    if verdicts.pop():
        chosen = next(letter for letter in readings[0] if letter in right)
        return settle([Candidate(chosen, True)], chosen)
    return settle([Candidate(readings[0][0], False)], right[0])


def with_letter_labels(score: Score, letters: str, case: Case) -> Score:
    """Add the right and the chosen option to a grade, for the confusion matrix.

    Where the file names options by their texts, those are the labels, as in a classification.
    """
    if score.passed is None:
        return score
    given = letters if score.passed else score.extracted or NO_LABEL
    names = {}
    if case.parts.expected_as == "text":
        names = {option.letter: option.text.casefold() for option in case.options.listed}
    expected_label, given_label = (clip(names.get(each, each), 60) for each in (letters, given))
    return replace(score, labels=(expected_label, given_label))


def _grade_letters(output: Output, letters: str, case: Case) -> Score:
    wanted = letters.replace(", ", "")
    candidates = letter_candidates(output, wanted, case)
    if output.second_look:
        candidates += letter_candidates(output.second_look, wanted, case)
    if output.breaks_off and any(candidate.right is None for candidate in candidates):
        candidates = []
    return settle(candidates, letters)


def _grade_text(output: Output, text: str, case: Case) -> Score:
    """Compare the output with an option's text by its kind, so that "12.0" is the option "12"."""
    expected = kinds.expected_passage(text)
    plain_case = Case(case.id, case.written_input)
    return kinds.grade(output, expected, kinds.kind_of(expected, plain_case.input), plain_case)


def _names_any_text(output: Output, case: Case) -> bool:
    text = (output.stated or output).text
    return any(
        re.search(rf"(?<!\w){re.escape(option.text)}(?!\w)", text, re.IGNORECASE)
        for option in case.options.listed
    )


def _saw_another_order(answer: Answer, case: Case) -> bool:
    """Whether the options were shuffled here, after the answer was recorded."""
    is_shuffled = case.parts.expected_as == "added" and not case.options.in_input
    return is_shuffled and _is_recorded(answer, case)


def _is_recorded(answer: Answer, case: Case) -> bool:
    """A live answer always has a latency, which is none of those that the file records."""
    latencies = [sample.latency_ms for samples in case.samples.values() for sample in samples]
    return answer.latency_ms is None or answer.latency_ms in latencies
