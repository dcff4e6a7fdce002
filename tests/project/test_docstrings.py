"""Every public name has a docstring with an example, and the examples run."""

import doctest

import pytest

import evalcore
from tests.support.tools import ROOT

PUBLIC = [name for name in evalcore.__all__ if name != "__version__"]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", PUBLIC)
def test_the_example_gives_what_it_shows(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    docstring = getattr(evalcore, name).__doc__
    example = doctest.DocTestParser().get_doctest(docstring, {}, name, None, None)
    assert "Example:" in docstring and example.examples
    assert doctest.DocTestRunner().run(example).failed == 0
