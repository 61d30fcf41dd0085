"""A damaged model file is an error, and never reaches a kernel."""

import gc
import pickle
import random

import pytest
import srsly

from spacy_linclass.linear import model_file
from tests.toy import PROBE, assert_learned, examples_of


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
    "format version 4.*Upgrade": lambda data: srsly.msgpack_dumps(
        srsly.msgpack_loads(data) | {"version": 4}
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


@pytest.mark.slow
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


def test_a_huge_number_for_a_flag_in_a_model_file_counts_as_true(nlp, docs):
    tagger = nlp.add_pipe("linclass_ner", config={"decoder": "boundary", "no_tag": True}).fit(docs)
    content = model_file.load(tagger.to_bytes())
    content["settings"]["no_tag"] = 2**62
    assert_learned(tagger.from_bytes(model_file.dump(content))(nlp.make_doc(PROBE)), "linclass_ner")
