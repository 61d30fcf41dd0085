"""One contract for both components and every learner: saving and loading."""

import copy
import gc
import pickle
import random

import pytest
import spacy
import srsly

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
    assert answers(twin(PROBE)) == expected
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
    assert any(answers(twin(PROBE)))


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
    assert answers(other(PROBE)) == answers(nlp(PROBE))


def edited(data, edit):
    content = model_file.load(data)
    edit(content)
    return model_file.dump(content)


DAMAGE = {
    "truncated": lambda data: data[: len(data) // 2],
    "truncated, damaged or not": lambda data: b"",
    "not a spacy-linclass model": lambda data: srsly.msgpack_dumps({"weights": [1]}),
    "damaged or not a": lambda data: pickle.dumps({"weights": [1]}),
    "checksum": lambda data: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
    "format version 3.*Upgrade": lambda data: srsly.msgpack_dumps(
        srsly.msgpack_loads(data) | {"version": 3}
    ),
    "holds a parser model": lambda data: edited(data, lambda c: c.update(kind="parser")),
    "do not match its features": lambda data: edited(data, lambda c: c["labels"].pop()),
    "keys and names": lambda data: edited(data, lambda c: c["model"]["names"].pop()),
    "incomplete": lambda data: edited(data, lambda c: c["model"]["weights"].update(values=b"")),
    "damaged .KeyError": lambda data: edited(data, lambda c: c.pop("model")),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_bad_file_is_a_clear_error_and_changes_nothing(nlp, docs, factory, message, tmp_path):
    pipe = nlp.add_pipe(factory).fit(docs)
    saved = pipe.to_bytes()
    (tmp_path / "model").write_bytes(DAMAGE[message](saved))
    with pytest.raises(ValueError, match=f"Cannot load '{factory}' from .*model: .*{message}"):
        pipe.from_disk(tmp_path)
    assert pipe.to_bytes() == saved and gc.isenabled()


def test_no_wrong_value_in_a_file_with_a_good_checksum_crashes(nlp, docs, factory, learner):
    pipe = nlp.add_pipe(factory, config={"learner": learner}).fit(docs[:6])
    saved, rng = pipe.to_bytes(), random.Random(0)

    def spoil(node):
        key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if node[key] and isinstance(node[key], dict | list) and rng.random() < 0.8:
            spoil(node[key])
        else:
            node[key] = rng.choice(
                [None, -1, 0, 2**40, float("nan"), "", "x", b"", b"\xff" * 8, [], {}]
            )

    n_refused = 0
    for _ in range(150):
        try:
            pipe.from_bytes(edited(saved, spoil))
            nlp(PROBE)
            nlp.update(examples_of(nlp, docs[6:8]))
        except ValueError:
            n_refused += 1
    assert n_refused > 50
