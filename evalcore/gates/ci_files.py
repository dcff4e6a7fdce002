"""The read-me and the workflow that go into a gate's zip."""

from collections.abc import Iterable

from evalcore.records.text import clip

_WORKFLOW = """\
name: model-gate
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.12"}
      - run: pip install "git+${{ vars.EVALCORE_GIT_URL }}"
      - run: evalcore gate evals/gate.yaml --format markdown >> "$GITHUB_STEP_SUMMARY"
"""
_READ_ME = """\
# Running this gate

    evalcore gate gate.yaml

The command exits with 0 if the gate passes, and with 1 if it fails.

For GitHub Actions, put these files into the folder `evals`, and move `workflow.yml` to
`.github/workflows/`. Set the repository's variable `EVALCORE_GIT_URL` to the address of Evalcore's
repository.
"""
_ABOUT_SECRETS = """
## Variables

These files hold no secret. The workflow reads each of these variables from the repository's secret of
the same name.

"""


def workflow_text(variables: Iterable[str]) -> str:
    """A GitHub Actions workflow that runs the gate with these variables, and uploads nothing."""
    lines = [f"          {name}: ${{{{ secrets.{name} }}}}\n" for name in variables]
    if not lines:
        return _WORKFLOW
    return _WORKFLOW + "        env:\n" + "".join(lines)


def read_me_text(advice: Iterable[str]) -> str:
    """How to run the gate, with a sentence of `advice` for each variable that it needs."""
    lines = [f"    {clip(sentence, 600)}\n" for sentence in advice]
    if not lines:
        return _READ_ME
    return _READ_ME + _ABOUT_SECRETS + "".join(lines)
