"""A slow pattern is tried only where one of its keys stands, which must never hide a match."""

from hypothesis import given, settings
from hypothesis import strategies as st

from evalcore.scorers.answers import phrasing
from evalcore.scorers.parsing import numbers
from evalcore.scorers.parsing.keywords import Keywords

SEEDED = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def matches_of(pattern):
    """Texts that hold a match. Letters such as "ſ" are normalised before any pattern sees them."""
    return st.from_regex(pattern, alphabet=st.characters(codec="ascii"))


@SEEDED
@given(matches_of(phrasing.DECLINES))
def test_a_refusal_holds_one_of_its_keys(text):
    assert any(key in text.lower() for key in phrasing.DECLINES_KEYS)


@SEEDED
@given(matches_of(phrasing.CONCLUDES))
def test_a_conclusion_holds_one_of_its_keys(text):
    assert any(key in text.lower() for key in phrasing.CONCLUDES_KEYS)


def test_the_longest_cue_before_a_number_is_seen():
    (bound,) = numbers.read_numbers("It is certainly greater than $18")
    (value,) = numbers.read_numbers("It is certainly the knot 18")
    assert (bound.is_value, value.is_value) == (False, True)


@SEEDED
@given(st.text("abİ A", max_size=30))
def test_keywords_are_found_no_later_than_where_they_stand(text):
    keys = ["ab", "b a", "aa"]
    found = Keywords(keys).found_in(text)
    assert set(found) == {key for key in keys if key in text.lower()}
    for key, position in found.items():
        assert key in text[max(0, position) :].lower()
