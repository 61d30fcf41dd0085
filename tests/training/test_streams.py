"""An endless stream does not make an endless model."""

import pytest

from spacy_linclass.pipeline import counted_docs
from tests.toy import examples_of, noisy_docs, tagged


def test_a_stream_grows_neither_the_model_nor_its_fingerprints_for_ever(nlp, monkeypatch):
    monkeypatch.setattr(counted_docs, "CAPACITY", 100)
    config = {"learner": "naive_bayes", "max_features": 1000}
    pipe = nlp.add_pipe("linclass_textcat", config=config)
    sizes = []
    with pytest.warns(UserWarning, match="takes no new ones") as caught:
        for seed in range(5):
            pipe.update(examples_of(nlp, noisy_docs(nlp, 100, seed)))
            sizes.append((len(pipe.model.features), len(pipe._counted.to_bytes())))
    assert len(set(sizes)) == 1 and len(caught) == 1
    assert pipe.model.trainer.state().tables["counts"][0].sum() == 500


def test_a_stream_does_not_grow_a_tagger_for_ever(nlp):
    tagger = nlp.add_pipe("linclass_ner", config={"max_features": 300})
    sizes = []
    with pytest.warns(UserWarning, match="takes no new ones") as caught:
        for n in range(30):
            doc = tagged(nlp, f"Ask <{'ab'[n // 15]}>{'x' * n}y</{'ab'[n // 15]}> now")
            nlp.update(examples_of(nlp, [doc]))
            sizes.append(len(tagger.model.features))
    assert len(caught) == 1 and tagger.labels == ("a", "b")
    assert 300 <= sizes[-1] == sizes[15] < 400
