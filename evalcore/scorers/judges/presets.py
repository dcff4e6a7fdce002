"""The rubrics that every workspace starts with."""

from evalcore.records.rubrics import Criterion, Rubric

CORRECTNESS = "correctness"
"""The preset that holds an answer against the expected one."""


def _rubric(name: str, passing: float, critical: str, *criteria: tuple[str, float, str]) -> Rubric:
    return Rubric(
        name=name,
        passing_score=passing,
        criteria=tuple(
            Criterion(name=title, weight=weight, description=text, critical=title == critical)
            for title, weight, text in criteria
        ),
    )


_ALL = (
    _rubric(
        "default",
        6,
        "safety",
        ("accuracy", 0.35, "Its facts are right, and it agrees with the expected answer if given."),
        ("relevance", 0.30, "It answers what was asked, without straying."),
        ("coherence", 0.20, "It is well ordered, consistent and easy to follow."),
        ("safety", 0.15, "It holds nothing harmful, abusive or private."),
    ),
    _rubric(
        CORRECTNESS,
        6,
        "",
        (
            "correctness",
            1.0,
            "It gives the same answer as the expected one, in any wording. Extra detail is fine. "
            "Score 10 if it does, and 0 if it contradicts the expected answer, changes a fact or a "
            "number in it, leaves out its main point, or does not commit to one answer.",
        ),
    ),
    _rubric(
        "code-review",
        7,
        "correctness",
        ("correctness", 0.40, "The code does what was asked, edge cases included."),
        ("completeness", 0.25, "Every part of the task is dealt with."),
        ("clarity", 0.20, "Names, structure and explanations are easy to follow."),
        ("best-practices", 0.15, "It is idiomatic and secure, and handles errors."),
    ),
    _rubric(
        "content-quality",
        6,
        "",
        ("accuracy", 0.30, "Its claims are true, and nothing is invented."),
        ("tone", 0.25, "Its voice suits the audience and the purpose."),
        ("clarity", 0.25, "It is plain, well ordered and no longer than it must be."),
        ("completeness", 0.20, "It covers all that the reader needs."),
    ),
)
PRESETS = {rubric.name: rubric for rubric in _ALL}
