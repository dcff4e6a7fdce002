"""How one version of a rubric differs from another."""

from evalcore.records.rubrics import Rubric


def rubric_changes(old: Rubric, new: Rubric) -> list[str]:
    """What differs between two versions, a sentence each."""
    before = {criterion.name: criterion for criterion in old.criteria}
    after = {criterion.name: criterion for criterion in new.criteria}
    lines = [f"Removed “{name}”." for name in before if name not in after]
    for name, criterion in after.items():
        if name not in before:
            lines.append(f"Added “{name}” with weight {criterion.weight:g}.")
            continue
        lines += [
            f"“{name}”, {part}: “{getattr(before[name], part)}” → “{value}”."
            for part, value in criterion
            if value != getattr(before[name], part)
        ]
    if old.passing_score != new.passing_score:
        lines.append(f"Passing score: {old.passing_score:g} → {new.passing_score:g}.")
    if old.description != new.description:
        lines.append(f"Instructions: “{old.description}” → “{new.description}”.")
    return lines
