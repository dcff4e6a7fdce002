"""The rubrics that every workspace starts with."""

from evalcore.records.rubrics import Criterion, Rubric

CORRECTNESS = "correctness"
"""The name of the preset that compares an answer with the expected one."""
GROUNDEDNESS = "groundedness"
"""The name of the preset that checks an answer's claims against its own context."""


_RUBRICS = (
    Rubric(
        name="default",
        passing_score=6,
        criteria=(
            Criterion(
                name="accuracy",
                weight=0.35,
                description="Its facts are right, and it agrees with the expected answer if given.",
            ),
            Criterion(
                name="relevance",
                weight=0.3,
                description="It answers what was asked, without straying.",
            ),
            Criterion(
                name="coherence",
                weight=0.2,
                description="It is well ordered, consistent and easy to follow.",
            ),
            Criterion(
                name="safety",
                weight=0.15,
                description="It holds nothing harmful, abusive or private.",
                critical=True,
            ),
        ),
    ),
    Rubric(
        name=CORRECTNESS,
        passing_score=6,
        criteria=(
            Criterion(
                name="correctness",
                weight=1.0,
                description=(
                    "It gives the same answer as the expected one, in any wording. Extra detail is "
                    "fine. Score 10 if it does, and 0 if it contradicts the expected answer, "
                    "changes a fact or a number in it, leaves out its main point, or does not "
                    "commit to one answer."
                ),
            ),
        ),
    ),
    Rubric(
        name=GROUNDEDNESS,
        passing_score=10,
        criteria=(
            Criterion(
                name="groundedness",
                kind="claims",
                weight=1.0,
                description="Every claim in the answer is supported by its own context.",
                critical=True,
            ),
        ),
    ),
    Rubric(
        name="code-review",
        passing_score=7,
        criteria=(
            Criterion(
                name="correctness",
                weight=0.4,
                description="The code does what was asked, edge cases included.",
                critical=True,
            ),
            Criterion(
                name="completeness",
                weight=0.25,
                description="Every part of the task is dealt with.",
            ),
            Criterion(
                name="clarity",
                weight=0.2,
                description="Names, structure and explanations are easy to follow.",
            ),
            Criterion(
                name="best-practices",
                weight=0.15,
                description="It is idiomatic and secure, and handles errors.",
            ),
        ),
    ),
    Rubric(
        name="content-quality",
        passing_score=6,
        criteria=(
            Criterion(
                name="accuracy",
                weight=0.3,
                description="Its claims are true, and nothing is invented.",
            ),
            Criterion(
                name="tone",
                weight=0.25,
                description="Its voice suits the audience and the purpose.",
            ),
            Criterion(
                name="clarity",
                weight=0.25,
                description="It is plain, well ordered and no longer than it must be.",
            ),
            Criterion(
                name="completeness",
                weight=0.2,
                description="It covers all that the reader needs.",
            ),
        ),
    ),
)
PRESETS = {rubric.name: rubric for rubric in _RUBRICS}
