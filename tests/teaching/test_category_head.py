import warnings
import zlib

import numpy as np
import pytest

from spacy_linclass import blank_pipeline
from spacy_linclass.teaching import category_head
from spacy_linclass.teaching.category_head import category_probabilities, phrase_of
from spacy_linclass.teaching.teacher import Lesson

NLP = blank_pipeline()
TOPICS = ["card lost", "refund", "fee", "address"]


class Encoder:
    """A text is the sum of its words. Numbers are noise, and "who" and "where" mean nothing."""

    def __init__(self):
        self.most_at_once = 0

    def texts(self, texts):
        self.most_at_once = max(self.most_at_once, len(texts))
        vectors = np.array([sum(map(self.word, text.split()), np.zeros(48)) for text in texts])
        return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)).astype("f")

    def word(self, word):
        vector = np.random.default_rng(zlib.crc32(word.encode())).normal(size=48)
        return vector * (word not in ("who", "where"))


def docs_on(topics, first=100):
    return [NLP.make_doc(f"{topic} {first + i}") for i, topic in enumerate(topics)]


def labelled(topics, cats):
    docs = docs_on(topics, first=10_000)
    for doc, own in zip(docs, cats, strict=True):
        doc.cats = {own: 1.0} if isinstance(own, str) else own
    return docs


def probabilities(names, topics, given=(), *, is_exclusive=True):
    categories = names if isinstance(names, dict) else dict.fromkeys(names, "")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        lesson = Lesson(given, categories, is_exclusive)
        return category_probabilities(lesson, docs_on(topics), Encoder())


def accuracy(names, columns, given=(), topics=TOPICS):
    found = probabilities(names, [topics[k] for k in columns], given)
    return np.mean(found.argmax(axis=1) == columns)


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("card_not_working", "card not working"),
        ("CardNotWorking", "card not working"),
        ("card-not-working", "card not working"),
        ("CARD_NOT_WORKING", "card not working"),
        ("billing/ATMSupport", "billing atm support"),
        ("ÜberweisungÄndern", "überweisung ändern"),
        ("-", "-"),
    ],
)
def test_a_name_reads_as_words(name, phrase):
    assert phrase_of(name, "") == phrase


def test_names_or_descriptions_are_enough():
    columns = [0, 1, 2, 3] * 50
    assert accuracy(["CardLost", "Refund", "FEE", "address"], columns) > 0.97
    assert accuracy(dict(zip("abcd", TOPICS, strict=True)), columns) > 0.9


def test_a_skewed_pool_stays_skewed():
    assert accuracy(TOPICS, [0] * 170 + [1, 2, 3] * 10) > 0.95


@pytest.mark.parametrize("names", [list("0123"), TOPICS[::-1]], ids=["empty", "misleading"])
def test_labelled_texts_overrule_the_names(names):
    assert accuracy(names, [0, 1, 2, 3] * 50, labelled(TOPICS * 5, names * 5)) > 0.97


def test_a_category_without_labelled_texts_is_still_given():
    given = labelled(TOPICS[:2] * 10, TOPICS[:2] * 10)
    assert accuracy(TOPICS, [0, 1, 2, 3] * 50, given) > 0.95


def test_common_words_count_though_the_vectors_ignore_them():
    words = ["who", "where"]
    assert accuracy("01", [0, 1] * 100, labelled(words * 15, "01" * 15), words) > 0.9


def test_independent_categories_are_true_from_a_half():
    topics = ["refund", "fee", "refund fee", "address"]
    truth = np.array([[1, 0], [0, 1], [1, 1], [0, 0]])
    given = labelled(topics * 5, [{"a": a, "b": b} for a, b in truth.tolist()] * 5)
    found = probabilities("ab", topics * 50, given, is_exclusive=False)
    assert np.mean((found >= 0.5) == np.tile(truth, (50, 1))) > 0.95


def test_one_independent_category_needs_only_its_name():
    found = probabilities(["refund"], ["refund", "fee"] * 50, is_exclusive=False)
    assert np.mean((found[:, 0] >= 0.5) == [True, False] * 50) > 0.95


def test_labels_that_are_only_ever_true_do_not_make_all_true():
    given = labelled(TOPICS * 3, TOPICS * 3)
    found = probabilities(TOPICS, TOPICS * 50, given, is_exclusive=False)
    assert np.mean((found >= 0.5) == np.tile(np.eye(4), (50, 1))) > 0.95


@pytest.mark.parametrize("is_exclusive", [True, False])
@pytest.mark.parametrize("n_docs", [0, 1, 3])
@pytest.mark.parametrize("cats", [[], ["fee"], [{"fee": 0.0}], [{}]])
def test_the_least_of_data_gives_probabilities(is_exclusive, n_docs, cats):
    given = labelled(["fee"] * len(cats), cats)
    found = probabilities(TOPICS, TOPICS[:n_docs], given, is_exclusive=is_exclusive)
    assert found.shape == (n_docs, 4) and ((found >= 0) & (found <= 1)).all()


def test_a_large_pool_is_read_in_parts(monkeypatch):
    monkeypatch.setattr(category_head, "SAMPLE", 90)
    columns, encoder = np.arange(4).repeat(100), Encoder()
    lesson = Lesson([], dict.fromkeys(TOPICS, ""), is_exclusive=True)
    found = category_probabilities(lesson, docs_on([TOPICS[k] for k in columns]), encoder)
    assert np.mean(found.argmax(axis=1) == columns) > 0.97
    assert encoder.most_at_once == 90
