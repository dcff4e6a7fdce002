"""The cases of any number of runs as a table: which are listed, in what order, and their cells."""
