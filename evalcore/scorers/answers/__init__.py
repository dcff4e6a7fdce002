"""Finding the answer that an output states, and comparing it with the expected one.

`finding` is the one step that all scorers share. `kinds` tells what kind of answer a case expects,
and each kind has a module that reads such answers. They all return candidates, which `candidates`
turns into a pass, a fail or "cannot tell".
"""
