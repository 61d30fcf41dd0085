"""What must hold for any input, tried on seeded random ones."""

import math
import random

import numpy as np
import pytest
from spacy.tokens import Doc, Span

from spacy_linclass import read_inline, write_inline
from spacy_linclass.decoding.boundaries import boundary_types, scan_boundaries
from spacy_linclass.decoding.schemes import BIEWO, BIO, TagSet
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.linear.feature_table import FeatureTable
from spacy_linclass.linear.weights import Weights
from tests import fuzz
from tests.reference import dense
from tests.toy import CATEGORIZERS, LEARNERS, TAGGERS, answers, blank

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

seeds = pytest.mark.parametrize("seed", range(10))
MODELS = [
    *(("linclass_ner", config) for config in TAGGERS),
    *((factory, {"learner": name}) for factory in CATEGORIZERS for name in LEARNERS),
]
PIECES = [
    *(
        "at",
        "4",
        "PM",
        "İß",
        "ǅ",
        "e\u0301",
        "नमस्ते",
        "日本語",
        "ﷺ",
        "👩\u200d🔬",
        "٣",
        "²",
        "\U0010ffff",
    ),
    *(" ", " ", " ", "  ", "\n", "\n\n", "\t", "\xa0", "\u2028", "\x85", "\x1f", "\0", "\u202e"),
    *("<", ">", "/", "=", "<start>", "<blank>", "bias", "True", "label[-1]"),
]
LABELS = ["a", "B-x", "O", "été"]


def random_text(rng, n_pieces=25):
    def piece():
        code = rng.randrange(0x110000)
        is_usable = rng.random() < 0.2 and not 0xD800 <= code <= 0xDFFF
        return chr(code) if is_usable else rng.choice(PIECES)

    return "".join(piece() for _ in range(rng.randrange(n_pieces)))


def random_spans(rng, n):
    """The first token, the last token and the type of spans that may touch."""
    spans, first = set(), 0
    while (last := first + rng.randrange(3)) < n:
        if rng.random() < 0.5:
            spans.add((first, last, rng.randrange(len(LABELS))))
        first = last + 1
    return spans


def random_doc(rng, nlp):
    doc = nlp.make_doc(random_text(rng))
    doc.ents = [
        Span(doc, first, last + 1, LABELS[label])
        for first, last, label in random_spans(rng, len(doc))
        if not (doc[first].is_space or doc[last].is_space)
    ]
    true = rng.choice(LABELS)
    doc.cats = {label: float(label == true) for label in LABELS}
    return doc


@seeds
def test_spans_to_tags_to_spans(seed):
    rng = random.Random(seed)
    for n in range(1, 40):
        spans = {(first, last + 1, label) for first, last, label in random_spans(rng, n)}
        starts, nowhere = np.array([0, n]), np.zeros(n, dtype=bool)
        for tag_set in (TagSet(BIEWO, LABELS), TagSet(BIO, LABELS)):
            tags = tag_set.encode(Spans.of(spans), ~nowhere)
            assert tag_set.decode(tags).as_set() == spans
            assert not tag_set.transition_mask()[np.append(-1, tags[:-1]), tags].any()
        types = boundary_types(Spans.of(spans), ~nowhere, starts)
        edges = types[:, None] == np.arange(len(LABELS))[:, None]
        assert scan_boundaries(2.0 * edges - 1, nowhere, nowhere, starts).as_set() == spans


@seeds
def test_inline_tags_out_and_in(seed, nlp, tmp_path):
    rng = random.Random(seed)
    docs = [doc for doc in (random_doc(rng, nlp) for _ in range(50)) if doc.text.strip()]
    for number, doc in enumerate(docs):
        (tmp_path / f"{number:02}").write_text(write_inline(doc), encoding="utf-8")
    for doc, text in zip(docs, read_inline(tmp_path), strict=True):
        again = text.to_doc(nlp)
        assert again.text == doc.text
        assert [(e.start, e.end, e.label_) for e in again.ents] == [
            (e.start, e.end, e.label_) for e in doc.ents
        ]


@pytest.mark.parametrize(("factory", "config"), MODELS, ids=str)
def test_any_text_through_training_saving_loading_and_explaining(nlp, factory, config):
    rng = random.Random(str(config))
    pipe = nlp.add_pipe(factory, config=config).fit([random_doc(rng, nlp) for _ in range(40)])
    loaded = blank()
    twin = loaded.add_pipe(factory).from_bytes(pipe.to_bytes())
    assert twin.to_bytes() == pipe.to_bytes()
    texts = [random_text(rng) for _ in range(40)]
    for text, doc in zip(texts, nlp.pipe(texts), strict=True):
        again = loaded(text)
        assert doc.text == text and answers(again) == answers(doc)
        shares = [*doc.cats.values(), *(entity._.confidence for entity in doc.ents)]
        assert all(0 <= share <= 1 for share in shares)
        reasons = twin.explain(again)
        for why in reasons if factory == "linclass_ner" else [reasons]:
            total = math.fsum(each.amount for each in why.contributions)
            assert total == pytest.approx(why.lead, abs=1e-4) and why.to_html()


def random_template(rng):
    def term():
        first = rng.choice([-70, -6, -2, -1, 0, 0, 1, 3])
        attribute = rng.choice(["lower", "lower", "shape", "is_digit", "line_head", "mentions"])
        return f"{attribute}[{first}:{first + rng.choice([0, 0, 1, 5])}]"

    return "+".join(term() for _ in range(rng.choice([1, 1, 2, 3])))


@seeds
@pytest.mark.parametrize("decoder", ["greedy", "viterbi", "boundary"])
def test_the_scores_of_prediction_are_the_rows_times_the_weights(nlp, decoder, seed):
    rng = random.Random(seed)
    templates = [random_template(rng) for _ in range(6)]
    config = {"decoder": decoder, "templates": templates}
    tagger = nlp.add_pipe("linclass_ner", config=config).estimator
    tagger.add_labels(LABELS[: 1 + seed % 4])
    # The marks of the edges stand as words too, so that bags have weights for them.
    words = ["<start>", "<end>", "Ann", "at", "4", "\n"]
    lengths = [0, 1, 2, 300, *(rng.randrange(12) for _ in range(40))]
    docs = [Doc(nlp.vocab, rng.choices(words, k=n)) for n in lengths]
    table = FeatureTable()
    tagger.method.rows(tagger.tokens(docs[3:25]), table.add)
    matrix = np.random.default_rng(seed).integers(-99, 99, (len(table), len(tagger.outputs)))
    weights, tokens = Weights(table, matrix.astype(np.float32)), tagger.tokens(docs)

    expected = dense(tagger.method.rows(tokens, table.find), len(table)) @ matrix
    expected -= expected[:, :1] * (decoder != "boundary")  # only differences matter between tags
    np.testing.assert_array_equal(tagger.method.decoder(weights, 0).scores(tokens), expected)


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_spoiled_input_is_read_or_refused_and_nothing_else(target):
    expected = {True} if target is fuzz.texts else {True, False}  # no text may be refused
    assert {fuzz.fuzz(target, seed) for seed in range(200)} == expected
