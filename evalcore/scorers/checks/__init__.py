"""The checks that single cases carry, as promptfoo's `__expected` columns write them.

A check gives the verdict that promptfoo 0.126 gives, or else leaves its case unscored with the
reason. Nothing in a check is ever executed or fetched.

`syntax` reads a cell, `kinds` makes a rule or a rubric of it, `plan` gathers the checks of a case,
and `scorer` applies them. promptfoo is written in JavaScript, whose libraries differ from Python's
in many small ways. So `javascript_patterns`, `json_and_yaml` and `json_schemas` accept what they
can give the same meaning to, and raise `NotRun` for the rest.
"""
