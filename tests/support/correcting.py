"""Correcting a score by a run's id, so that a test need not fetch the run again each time."""


def correct(workspace, run_id, case_id, *, passed, **details):
    """Correct one score, or with `passed=None` undo its corrections."""
    run = workspace.runs.get(run_id)
    if passed is None:
        return workspace.corrections.undo(run, case_id, **details)
    return workspace.corrections.add(run, case_id, passed=passed, **details)
