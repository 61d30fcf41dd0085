"""One contract for both components and every learner: saving and loading."""

import copy
import pickle

import pytest
import spacy

from spacy_linclass.linear import model_file
from tests.toy import PROBE, answers, blank, examples_of


def through_disk(nlp, folder):
    nlp.to_disk(folder)
    nlp.to_disk(folder)
    return spacy.load(folder)


ROUTES = {
    "disk": through_disk,
    "bytes": lambda nlp, _: spacy.util.load_model_from_config(nlp.config).from_bytes(
        nlp.to_bytes()
    ),
    "pickle": lambda nlp, _: pickle.loads(pickle.dumps(nlp)),
    "deepcopy": lambda nlp, _: copy.deepcopy(nlp),
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_copy_predicts_and_goes_on_training_exactly(nlp, docs, factory, learner, route, tmp_path):
    nlp.add_pipe(factory, config={"learner": learner, "epochs": 1}).fit(docs[:20])
    expected = answers(nlp(PROBE))
    twin = ROUTES[route](nlp, tmp_path)
    assert any(expected) and answers(twin(PROBE)) == expected
    results = []
    for each in (nlp, twin):
        each.update(examples_of(nlp, docs[20:]))
        weights = each.get_pipe(factory).model.weights
        results.append(dict(zip(weights.features.names, weights.matrix.tolist(), strict=True)))
    assert results[0] == results[1]


@pytest.mark.parametrize("route", ROUTES)
def test_an_untrained_component_can_be_saved(nlp, docs, factory, learner, route, tmp_path):
    nlp.add_pipe(factory, config={"learner": learner})
    twin = ROUTES[route](nlp, tmp_path)
    with pytest.raises(ValueError, match="not trained"):
        twin(PROBE)
    twin.update(examples_of(twin, docs))
    nlp.update(examples_of(nlp, docs))
    assert any(answers(nlp(PROBE))) and answers(twin(PROBE)) == answers(nlp(PROBE))


def test_a_learner_block_survives_saving(nlp, docs, factory, tmp_path):
    block = {"@misc": "spacy_linclass.SVM.v1", "l2": "1e-3", "margin": 2}
    saved = nlp.add_pipe(factory, config={"learner": block}).fit(docs).to_bytes()
    settings = model_file.load(saved)["settings"]["learner"]
    assert (settings["l2"], settings["margin"]) == (0.001, 2.0)
    assert through_disk(nlp, tmp_path).get_pipe(factory).to_bytes() == saved


def test_the_settings_in_the_model_file_win(nlp, docs, factory):
    own = (
        {"scheme": "bio", "templates": ["lower[0]"]}
        if "ner" in factory
        else {"weighting": "binary"}
    )
    saved = nlp.add_pipe(factory, config={"learner": "naive_bayes", **own}).fit(docs).to_bytes()
    other = blank()
    assert other.add_pipe(factory).from_bytes(saved).to_bytes() == saved
    assert any(answers(nlp(PROBE))) and answers(other(PROBE)) == answers(nlp(PROBE))
