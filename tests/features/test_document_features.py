import numpy as np
import pytest
import spacy
from sklearn.feature_extraction.text import TfidfTransformer

from spacy_linclass.features.documents.weighting import WEIGHTINGS, weighted
from spacy_linclass.linear.hashing import feature_key
from spacy_linclass.textcat.statistics import inverse_document_frequency
from tests.reference import dense, random_task, sparse
from tests.toy import answers, blank, examples_of, tagged, winner

NOTHING = {"word_ngrams": [], "word_skips": 0, "char_ngrams": []}


@pytest.mark.parametrize(
    ("config", "text", "expected"),
    [
        ({"word_ngrams": [1, 1]}, "New\r\n York new", {"lower=new": 2, "lower=york": 1}),
        ({"word_ngrams": [1, 1], "attribute": "shape"}, "Ab 12", {"shape=Xx": 1, "shape=dd": 1}),
        (
            {"word_ngrams": [2, 2]},
            "a\nb",
            {"lower=<start> a": 1, "lower=a b": 1, "lower=b <end>": 1},
        ),
        ({"word_ngrams": [3, 4]}, "a", {"lower=<start> a <end>": 1}),
        ({"word_skips": 1}, "a b", {"lower/skip1=<start> b": 1, "lower/skip1=a <end>": 1}),
        (
            {"char_ngrams": [3, 4]},
            "Aa aa\n日",
            {"chars=<aa": 2, "chars=aa>": 2, "chars=<aa>": 2, "chars=<日>": 1},
        ),
        ({"word_ngrams": [1, 1], "char_ngrams": [1, 5]}, " \n", {}),
    ],
)
def test_features_by_name(nlp, config, text, expected):
    pipe = nlp.add_pipe("linclass_textcat", config=NOTHING | config)
    assert pipe.features(nlp.make_doc(text)) == expected


def test_a_key_is_the_hash_of_its_name(nlp, docs):
    table = nlp.add_pipe("linclass_textcat").fit(docs).model.features
    parts = [name.partition("=") for name in table.names]
    assert {"lower=on opera", "chars=<ope"} <= set(table.names)
    assert table.index.keys().tolist() == [feature_key(t, *rest.split()) for t, _, rest in parts]


def test_the_weightings():
    x, _ = random_task(0)
    x[3] = 0
    idf = inverse_document_frequency(np.count_nonzero(x, axis=0), len(x))
    expected = {
        "counts": x,
        "binary": x > 0,
        "tfidf": TfidfTransformer(sublinear_tf=True).fit_transform(x).toarray(),
    }
    for name in WEIGHTINGS:
        np.testing.assert_allclose(
            dense(weighted(sparse(x), name, idf), 12), expected[name], atol=1e-6
        )


def test_characters_serve_text_without_spaces(nlp):
    texts = {
        "今天天气很好": "sky",
        "明天天气不好": "sky",
        "我想吃米饭": "food",
        "他喜欢吃面条": "food",
    }
    nlp.add_pipe("linclass_textcat").fit(
        [tagged(nlp, t, **{label: 1}) for t, label in texts.items()]
    )
    assert [winner(nlp(text)) for text in ("后天的天气", "你吃饭吗")] == ["sky", "food"]


@pytest.mark.parametrize("route", ["fit", "update"])
def test_min_count_counts_documents(nlp, route):
    docs = [tagged(nlp, "a b b", x=1), tagged(nlp, "a c", y=1), tagged(nlp, "c d", y=1)]
    pipe = nlp.add_pipe(
        "linclass_textcat", config=NOTHING | {"word_ngrams": [1, 1], "min_count": 2}
    )
    if route == "fit":
        pipe.fit(docs)
    else:
        nlp.initialize(lambda: examples_of(nlp, docs))
        for example in examples_of(nlp, docs) * 5:
            nlp.update([example])
    assert pipe.model.features.names == ["bias", "lower=a", "lower=c"]
    assert [winner(nlp(text)) for text in ("a", "c")] == ["x", "y"]


def as_names(doc):
    assert not doc.cats
    return ["long" if len(doc) > 2 else "short"] * 2


EXTRACTORS = {
    "names": as_names,
    "values": lambda doc: {"length": (len(doc) - 2.5) / 2},
    "string": lambda doc: "long",
    "nan": lambda doc: {"length": float("nan")},
}


@spacy.registry.misc("tests.extractor")
def make_extractor(kind: str):
    return EXTRACTORS[kind]


def with_extras(nlp, kind, **config):
    extras = {"extra_features": {"@misc": "tests.extractor", "kind": kind}}
    docs = [tagged(nlp, "a " * n, **{"long" if n > 2 else "short": 1}) for n in (1, 2, 3, 4)]
    return nlp.add_pipe("linclass_textcat", config=NOTHING | extras | config).fit(docs * 5)


@pytest.mark.parametrize(
    ("kind", "features"), [("names", {"extra=short": 2}), ("values", {"extra=length": -0.75})]
)
@pytest.mark.parametrize("min_count", [1, 2])
def test_the_users_own_features(nlp, kind, features, min_count, tmp_path):
    pipe = with_extras(nlp, kind, min_count=min_count)
    assert pipe.features(nlp.make_doc("x")) == features
    assert [winner(nlp(text)) for text in ("x", "x y z w")] == ["short", "long"]
    nlp.to_disk(tmp_path)
    assert answers(spacy.load(tmp_path)("x")) == answers(nlp("x"))
    with pytest.raises(ValueError, match="trained with `extra_features`"):
        blank().add_pipe("linclass_textcat").from_bytes(pipe.to_bytes())


@pytest.mark.parametrize(
    ("kind", "learner", "message"),
    [
        ("string", "svm", "must return a list of names"),
        ("nan", "svm", "'length' the value nan"),
        ("values", "naive_bayes", "cannot be negative"),
    ],
)
def test_bad_extra_features(nlp, kind, learner, message):
    with pytest.raises(ValueError, match=message):
        with_extras(nlp, kind, learner=learner)
