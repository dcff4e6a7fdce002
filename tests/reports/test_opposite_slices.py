"""A draw that hides a gain in one slice and a loss in another names both."""

import evalcore


def test_both_are_named_whichever_run_is_a():
    passes = {"billing": ("1", "0"), "returns": ("0", "1"), "other": ("1", "1")}
    rows = [
        {"input": f"{n:03}?", "team": team, "expected": "1", "output_a": a, "output_b": b}
        for n, (team, (a, b)) in enumerate(list(passes.items()) * 30)
    ]
    evalcore.run(rows, scorers=["numeric"])
    assert evalcore.compare("1", "2").verdict.endswith(
        "but output_b is 100.0 points worse where team is “billing”, and output_b is 100.0 points "
        "better where team is “returns”."
    )
    for a, b in ("12", "21"):
        where = evalcore.explain(a, b).summary[1]
        assert "output_a is ahead where team is “billing”" in where
        assert "output_b is ahead where team is “returns”" in where
