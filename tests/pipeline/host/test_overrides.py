"""A config that asks for what the loaded weights rule out."""

import warnings

import pytest
import spacy

from tests.toy import ROOT, blank


@pytest.mark.parametrize(
    ("setting", "value"),
    [("learner", "svm"), ("learner", "perceptron"), ("seed", 0), ("calibrate", False)],
)
def test_a_stored_setting_that_is_overridden_on_loading_is_named(
    nlp, docs, factory, tmp_path, setting, value
):
    nlp.add_pipe(factory, config={"learner": "logistic", "seed": 3}).fit(docs)
    nlp.to_disk(tmp_path)
    with pytest.warns(UserWarning, match=f"`{setting}` is ignored") as caught:
        spacy.load(tmp_path, config={"components": {factory: {setting: value}}})
    assert len(caught) == 1


@pytest.mark.slow
def test_loading_is_quiet_where_nothing_is_overridden(nlp, docs, factory, tmp_path):
    saved = nlp.add_pipe(factory, config={"learner": "logistic", "seed": 3}).fit(docs).to_bytes()
    nlp.to_disk(tmp_path / "own")
    old = list(ROOT.glob("tests/saved/*/pipeline"))
    assert old
    with warnings.catch_warnings():
        warnings.filterwarnings("error", message=".*is ignored")
        spacy.load(tmp_path / "own", config={"components": {factory: {"epochs": 2, "seed": 3}}})
        other = blank()
        other.add_pipe(factory).from_bytes(saved)
        other.to_disk(tmp_path / "other")
        for folder in (tmp_path / "other", *old):
            spacy.load(folder)
