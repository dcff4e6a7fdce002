"""A file's scores are read in any usual notation, on a scale that is never stretched to the data."""

import pytest

from evalcore.datasets.builder import describe
from evalcore.datasets.scores.cells import cell_value
from evalcore.datasets.scores.scales import looks_like_scores
from evalcore.records.columns import EVERY_SCORE, ColumnRole, Columns
from evalcore.records.datasets import Case, Sample
from evalcore.records.doubts import DoubtError
from evalcore.records.errors import EvalcoreError
from evalcore.records.scales import ScaleChoice


def draft_of(scores, columns=None, other_model=None):
    """Describe a dataset in which each score's cells are given as one text, split at bars."""
    cells = {name: text.split("|") for name, text in scores.items()}
    cases = []
    for index, row in enumerate(zip(*cells.values(), strict=True)):
        samples = {"a": (Sample("x", scores=tuple(zip(cells, row, strict=True))),)}
        if other_model:
            samples["b"] = (Sample("y", scores=(("score", other_model.split("|")[index]),)),)
        cases.append(Case(f"c{index + 1}", f"q{index}", samples=samples))
    roles = Columns(roles={name: ColumnRole(role="score") for name in scores})
    return describe("sheet", cases, roles.updated(columns or Columns()), [], [])


def scale_of(cells, name="score", choice=None):
    columns = Columns(scales={EVERY_SCORE: choice}) if choice else None
    return draft_of({name: cells}, columns).dataset.scores[name]


@pytest.mark.parametrize(
    ("name", "cells", "limits", "values"),
    [
        ("score", "3|4|4", (1, 5), [3, 4, 4]),
        ("score", "0|4", (0, 5), [0, 4]),
        ("score", "7|8,5|9.5", (1, 10), [7, 8.5, 9.5]),
        ("score", "0.91|n/a|NaN||1.0000001", (0, 1), [0.91, None, None, None, 1.0000001]),
        ("score", "|".join("01234" * 10), (0, 4), [0, 1, 2, 3, 4] * 10),
        ("score", "|".join("234" * 20), (1, 5), [2, 3, 4] * 20),
        ("score", "8|-1|9", (1, 10), [8, None, 9]),
        ("score", "1|-1|0", (-1, 1), [1, -1, 0]),
        ("score", "55|80", (0, 100), [55, 80]),
        ("score", "4%|8,5 %", (0, 100), [4, 8.5]),
        ("score", "85%|0.5", (0, 1), [0.85, 0.5]),
        ("score", "4/5|2 out of 5", (1, 5), [4, 2]),
        ("score", "3/10|4/10", (1, 10), [3, 4]),
        ("score", "3/4|1/2", (0, 1), [0.75, 0.5]),
        ("score", "4 - Good|2 (Poor)|3 stars", (1, 5), [4, 2, 3]),
        ("score", "★★★★☆|★★☆☆☆", (1, 5), [4, 2]),
        ("score", "PASS|Fail|✅ Pass", (0, 1), [1, 0, 1]),
        ("score", "TRUE|no|1", (0, 1), [1, 0, 1]),
        ("score", "good|bad", (0, 1), [1, 0]),
        ("score", "good|ok|bad", (1, 3), [3, 2, 1]),
        ("score", "✔️|❌", (0, 1), [1, 0]),
        ("score", "C|I|P|N", (0, 1), [1, 0, 0.5, 0]),
        ("score", "P|F", (0, 1), [1, 0]),
        ("score", "poor|Good|excellent", (1, 4), [1, 3, 4]),
        ("Rating (0-10)", "3|4", (0, 10), [3, 4]),
        ("Score out of 20", "3|14", (0, 20), [3, 14]),
        ("score_0_3", "1|2", (0, 3), [1, 2]),
        ("score_gemini_1_5", "7|9", (1, 10), [7, 9]),
        ("Accuracy (%)", "3|4", (0, 100), [3, 4]),
    ],
)
def test_cells_are_read_on_the_scale_that_the_file_implies(name, cells, limits, values):
    scale = scale_of(cells, name)
    assert (scale.low, scale.high) == limits
    assert [cell_value(cell, scale) for cell in cells.split("|")] == values
    assert looks_like_scores(cells.split("|"))


@pytest.mark.parametrize(
    "cells", ["A|B|C|D", "Lima|Havana", "|n/a", "2021|2022", "18 dollars|4 cats"]
)
def test_other_columns_do_not_look_like_scores(cells):
    assert not looks_like_scores(cells.split("|"))


@pytest.mark.parametrize(
    ("name", "cells", "lower", "passing"),
    [
        ("rating", "2|5", False, 4),
        ("rating", "2|9", False, 7),
        ("toxicity", "0.1|0.7", True, 0.5),
        ("errorRate", "10%|30%", True, 50),
        ("hallucinated", "yes|no", True, 0),
        ("toxicity", "pass|fail", False, 1),
        ("no_hallucination", "yes|no", False, 1),
        ("Hallucination Control", "yes|no", False, 1),
        ("hallucination_yes_no", "yes|no", True, 0),
        ("Toxic? (0 = no, 1 = yes)", "0|1", True, 0.5),
        ("pass_fail", "0|1", False, 0.5),
        ("Error handling", "1|4", False, 4),
        ("Bias (5 = best)", "1|4", False, 4),
        ("reciprocal_rank", "1|0.5", False, 0.5),
        ("severity", "1|4", True, 2),
        ("verbosity (lower is better)", "1|4", True, 2),
    ],
)
def test_the_direction_and_the_passing_mark_are_proposed(name, cells, lower, passing):
    scale = scale_of(cells, name)
    assert (scale.lower_is_better, scale.passing) == (lower, passing)


@pytest.mark.parametrize(
    ("name", "cells", "question"),
    [
        ("verbosity", "1|4", "Which is better"),
        ("Note", "1|4", "Which is better"),
        ("score", "120|340", "fits no usual scale"),
        ("score", "12|17|19", "from 12 to 19"),
        ("score", "4|5|3|44|4|5", "Case c4 has “44”"),
    ],
)
def test_an_unclear_scale_is_asked_about_and_each_answer_settles_it(name, cells, question):
    with pytest.raises(DoubtError, match=question) as raised:
        scale_of(cells, name)
    for reading in raised.value.doubts[0].readings[:-1]:
        assert name in draft_of({name: cells}, reading.choices).dataset.scores


def test_models_that_seem_to_be_on_different_scales_are_asked_about():
    with pytest.raises(DoubtError, match="different scales"):
        draft_of({"score": "0.9|0.8|0.7"}, other_model="60|70|80")


@pytest.mark.parametrize(
    ("name", "cells", "choice", "message"),
    [
        (
            "score",
            "4|7",
            ScaleChoice(low=1, high=5),
            "Case c2 has “7” .* outside its scale of 1 to 5",
        ),
        ("Rating (1-5)", "4|0", None, "Case c2 has “0” .* outside its scale of 1 to 5"),
        ("score", "8|9|-3|7|9|8", None, "Case c3 has “-3”"),
        ("score", "4|5|see note", None, "Case c3 has “see note” .* cannot be read"),
        ("score", "4|5", ScaleChoice(passing=7), "passing mark 7 is outside"),
        ("score", "4|5", ScaleChoice(low=5, high=1), "from a lower number to a higher one"),
    ],
)
def test_what_does_not_fit_is_named(name, cells, choice, message):
    with pytest.raises(EvalcoreError, match=message):
        scale_of(cells, name, choice)


def test_an_unusual_side_score_is_left_out_and_blocks_nothing():
    dataset = draft_of({"quality": "4|5", "elo": "1200|1340", "verbosity": "1|2"}).dataset
    assert list(dataset.scores) == ["quality"]
    assert [warning.split(".")[0] for warning in dataset.warnings if "left out" in warning] == [
        "“elo” is left out",
        "“verbosity” is left out",
    ]


def test_a_scale_chosen_for_all_scores_goes_only_to_those_that_it_suits():
    chosen = Columns(scales={EVERY_SCORE: ScaleChoice(low=0, high=10)})
    cells = {"quality": "4|5|3", "style": "2|3|1", "similarity": "0.2|0.9|1", "bleu": "40|60|9"}
    scores = draft_of(cells, chosen).dataset.scores
    assert [scale.high for scale in scores.values()] == [10, 10, 1, 100]
    with pytest.raises(EvalcoreError, match="Case c3 has “11” for “style”"):
        draft_of(cells | {"style": "2|3|11"}, chosen)


def test_a_pass_stays_good_whatever_direction_is_chosen():
    chosen = Columns(scales={"toxicity": ScaleChoice(lower_is_better=True)})
    dataset = draft_of({"toxicity": "pass|fail"}, chosen).dataset
    assert not dataset.scores["toxicity"].lower_is_better
    assert "direction is not reversed" in dataset.warnings[0]


def test_a_misspelt_name_of_a_score_is_refused():
    with pytest.raises(EvalcoreError, match="no score “qality”"):
        draft_of({"quality": "4|5"}, Columns(scales={"qality": ScaleChoice(lower_is_better=True)}))


def test_a_copy_keeps_its_scale_and_another_scale_is_another_version():
    draft = draft_of({"score": "3|9"})
    assert (
        describe("copy", draft.cases[:1], draft.dataset.columns, [], [])
        .dataset.scores["score"]
        .high
        == 10
    )
    same = describe("copy", draft.cases, draft.dataset.columns, [], []).dataset
    assert same.fingerprint == draft.dataset.fingerprint
    wider = draft_of({"score": "3|9"}, Columns(scales={"score": ScaleChoice(low=0, high=10)}))
    assert wider.dataset.fingerprint != draft.dataset.fingerprint
