"""Word vectors, for every component, on a tiny table of our own."""

import json
import math
import pickle

import numpy as np
import pytest
import spacy
from spacy.vectors import Vectors

from spacy_linclass import add_components, blank_pipeline
from spacy_linclass.cli.main import run
from tests.toy import CATEGORIZERS, TAGGERS, answers, entities, examples_of, spacy_train, tagged

KINDS = {
    "animal": ["cat", "dog", "emu", "yak", "hen", "pig", "ox", "bison"],
    "fruit": ["fig", "plum", "date", "lime", "kiwi", "pear", "apple", "quince"],
}
ON = {"vectors": True}
MODELS = [
    *(("linclass_ner", config) for config in TAGGERS if config.get("learner") != "naive_bayes"),
    *((factory, {}) for factory in CATEGORIZERS),
]


def with_vectors(seed=0):
    nlp, rng = blank_pipeline(), np.random.default_rng(seed)
    for axis, words in enumerate([*KINDS.values(), ["see", "the", "now"]]):
        for word in words:
            nlp.vocab.set_vector(word, (np.eye(6)[axis] + rng.normal(0, 0.1, 6)).astype("f"))
    return nlp


def corpus(nlp):
    """The last word of each kind is left out."""
    return [
        tagged(nlp, f"see the <{kind}>{word}</{kind}> now", **{k: float(k == kind) for k in KINDS})
        for kind, words in KINDS.items()
        for word in words[:-1]
    ]


def kind_of(doc):
    return max(doc.cats, key=doc.cats.get) if doc.cats else "".join(x for _, x in entities(doc))


@pytest.mark.parametrize(("factory", "config"), MODELS, ids=str)
def test_an_unseen_word_is_known_by_its_vector_which_the_explanation_names(factory, config):
    nlp = with_vectors()
    pipe = nlp.add_pipe(factory, config=config | ON).fit(corpus(nlp))
    for word, kind in {"bison": "animal", "quince": "fruit", "QUINCE": "fruit"}.items():
        doc = nlp(f"see the {word} now")
        assert kind_of(doc) == kind
        why = pipe.explain(doc) if doc.cats else pipe.explain(doc, 2)
        assert math.fsum(c.amount for c in why.contributions) == pytest.approx(why.lead, abs=1e-4)
        own = [c for c in why.contributions if c.feature.startswith("vector") and c.words == (2,)]
        assert sum(c.amount for c in own) > 0 and all(c.feature.endswith(f"={word}") for c in own)


def test_words_without_vectors_batches_saving_and_compaction(factory, tmp_path):
    nlp = with_vectors()
    pipe = nlp.add_pipe(factory, config=ON).fit(corpus(nlp), dev=corpus(nlp)[::3])
    texts = ["", "zzz qq", " \n", "bison", "see the quince now", ""]
    expected = [answers(nlp(text)) for text in texts]
    nlp.to_disk(tmp_path)
    for twin in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [answers(doc) for doc in twin.pipe(texts)] == expected
    pipe.fit(corpus(nlp), resume=True).compact()
    assert kind_of(nlp("see the bison now")) == "animal"
    assert not any("#" in name for top in pipe.top_features(50).values() for name, _ in top)


@pytest.mark.parametrize("decoder", ["greedy", "boundary"])
def test_the_scores_of_prediction_are_those_of_the_rows(decoder):
    nlp = with_vectors()
    tagger = nlp.add_pipe("linclass_ner", config=ON | {"decoder": decoder}).fit(corpus(nlp))
    docs = [nlp.make_doc(text) for text in ("bison", "", "fig zzz the Ox now yak", "now")]
    expected = np.vstack([tagger.estimator.raw_scores(doc) for doc in docs])
    expected -= expected[:, :1] * (decoder == "greedy")
    [layer] = tagger.estimator.layers
    found = layer.decoder.scores(layer.tokens(docs))
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_a_pruned_table(factory):
    nlp = with_vectors()
    for word in (*KINDS["animal"][:3], *KINDS["fruit"][:3], "see"):
        nlp.vocab[word].prob = 0  # these rows are kept
    nlp.vocab.prune_vectors(9)
    nlp.add_pipe(factory, config=ON).fit(corpus(nlp))
    assert [kind_of(nlp(f"see the {word} now")) for word in ("bison", "quince")] == list(KINDS)


def test_a_floret_table_has_a_vector_for_any_word(factory, tmp_path):
    nlp, data = blank_pipeline(), np.random.default_rng(0).normal(size=(500, 16)).astype("f")
    nlp.vocab.vectors = Vectors(data=data, mode="floret", minn=2, maxn=3, hash_count=1)
    nlp.add_pipe(factory, config=ON).fit(corpus(nlp))
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    doc = loaded("see the\ndoggo now")
    why = loaded.get_pipe(factory).explain(*[doc, 3][: 1 if doc.cats else 2])
    assert answers(doc) == answers(nlp(doc.text))
    assert any(c.feature.startswith("vector") and "doggo" in c.feature for c in why.contributions)


def test_other_vectors_or_none_are_refused(factory):
    nlp = with_vectors()
    saved = nlp.add_pipe(factory, config=ON).fit(corpus(nlp)).to_bytes()
    for other, message in (
        (with_vectors(1), r"but the pipeline has .* \(checksum .*train it afresh"),
        (
            blank_pipeline(),
            "has none. The model was trained with .* vectors of 6 numbers",
        ),
    ):
        other.add_pipe(factory).from_bytes(saved)
        with pytest.raises(ValueError, match=message):
            other("see the fig")
    host = with_vectors(1)
    with pytest.warns(UserWarning, match="W113"):
        host.add_pipe(factory, source=nlp)
    with pytest.raises(ValueError, match="vectors of its training"):
        host("see the fig")


def test_the_setting_needs_a_table_and_another_learner_than_naive_bayes(nlp, factory):
    with pytest.raises(ValueError, match=r"has none.*blank_pipeline\(lang, vectors=.*--vectors"):
        nlp.add_pipe(factory, config=ON).fit(corpus(nlp))
    with pytest.raises(ValueError, match="Naive Bayes counts features"):
        nlp.create_pipe(factory, config=ON | {"learner": "naive_bayes"})


def test_blank_pipeline_and_add_components_switch_them_on(tmp_path):
    with_vectors().to_disk(tmp_path / "vectors")
    nlp = blank_pipeline(vectors=tmp_path / "vectors")
    docs = corpus(blank_pipeline())  # from a vocab without vectors
    add_components(nlp, docs)
    for _, pipe in nlp.pipeline:
        pipe.fit(docs)
    doc = nlp("see the quince now")
    assert entities(doc) == [("quince", "fruit")] and kind_of(doc) == "fruit"
    blank_pipeline().to_disk(tmp_path / "bare")
    for name, message in {"bare": "has no word vectors", "typo": "neither an installed"}.items():
        with pytest.raises(ValueError, match=message):
            blank_pipeline(vectors=tmp_path / name)


def test_the_command(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    with_vectors().to_disk("vectors")
    rows = [f"{word},{kind}\n" for kind, words in KINDS.items() for word in words[:-1]]
    (tmp_path / "data.csv").write_text("".join(["text,label\n", *rows]))
    (tmp_path / "new.csv").write_text("text\nbison\nquince\n")
    assert run(["train", "data.csv", "model", "--vectors", "vectors"]) == 0
    capsys.readouterr()
    assert run(["predict", "model", "new.csv"]) == 0
    assert [json.loads(line)["label"] for line in capsys.readouterr().out.splitlines()] == [*KINDS]


def test_spacy_train(nlp, factory, tmp_path):
    with_vectors().to_disk(tmp_path / "vectors")
    nlp.add_pipe(factory, config=ON)
    config = nlp.config
    config["initialize"]["vectors"] = str(tmp_path / "vectors")
    trained = spacy_train(tmp_path, config, corpus(nlp), epochs=15)
    assert [kind_of(trained(f"see the {word} now")) for word in ("bison", "quince")] == [*KINDS]
    trained.update(examples_of(trained, corpus(trained)))
