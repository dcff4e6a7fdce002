"""Making one dataset of several files.

The steps have a module each. `roles` guesses each file's columns in the light of the others.
`links` finds the columns on which files match, and `matching` gives each row its case.
`model_names` names the models, `case_columns` merges the cases' columns, and `answers` gathers each
case's answers and scores. `join` takes the files through all of these.
"""

from evalcore.datasets.joining.files import ChosenTable, told_apart
from evalcore.datasets.joining.join import Joined, JoinedFile, join_files
from evalcore.datasets.joining.match_choices import BY_POSITION, MatchError, match_choices
from evalcore.datasets.joining.roles import guess_files

__all__ = [
    "BY_POSITION",
    "ChosenTable",
    "Joined",
    "JoinedFile",
    "MatchError",
    "guess_files",
    "join_files",
    "match_choices",
    "told_apart",
]
