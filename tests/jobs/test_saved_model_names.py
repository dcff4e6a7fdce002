"""Names of saved models that differ only in capitals and spacing."""

import pytest

from evalcore import EvalcoreError, NameTakenError
from evalcore.records.models import SavedModel
from evalcore.store import Store

MODEL = "ollama:small"


@pytest.mark.parametrize("name", ["Short Refund", "short-refund", "SHORT_REFUND "])
def test_another_spelling_is_the_same_saved_model(workspace, name):
    models = workspace.models
    models.save("short refund", MODEL)
    with pytest.raises(NameTakenError, match="short refund"):
        models.save(name, MODEL, system="Be brief.")
    assert models.save(name, MODEL, system="Be brief.", replace=True).version == 2
    assert list(models.saved()) == ["short refund"]


def test_other_punctuation_makes_another_model(workspace):
    for name in ("v1.1", "v11"):
        assert workspace.models.save(name, MODEL, system=name).version == 1


def test_two_spellings_from_an_earlier_release_stay_apart(workspace, home):
    collection = Store(home).documents.collection("model", SavedModel)
    for name in ("refund", "Refund"):
        collection.put(name, SavedModel(name=name, model=MODEL, system=name))
    models = workspace.models
    models.save("Refund", MODEL, system="Later", replace=True)
    assert [models.find(name).system for name in ("refund", "Refund")] == ["refund", "Later"]
    with pytest.raises(EvalcoreError, match="one of these names exactly"):
        models.save("REFUND", MODEL, replace=True)
