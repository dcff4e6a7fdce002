"""Any function from prompt to text is a model, and any function of an output is a scorer."""

import evalcore


def adder(prompt: str) -> str:
    """Stands in for your own pipeline."""
    return f"That makes {sum(int(word) for word in prompt.split() if word.isdigit())}."


def ends_a_sentence(output: str, case: evalcore.Case) -> tuple[bool, str]:
    """Returns a bool or a number from 0 to 1, with or without a reason."""
    return output.endswith("."), f"Case {case.id} ends in {output[-1:]!r}."


cases = [{"input": f"Add {n} and {n + 1}", "expected": 2 * n + 1} for n in range(20)]
print(evalcore.run(cases, name="sums", models=[adder], scorers=["numeric", ends_a_sentence]))
