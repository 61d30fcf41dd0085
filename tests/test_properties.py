"""What must hold for any input, tried on seeded random ones."""

import math
import random

import numpy as np
import pytest
from spacy.tokens import Span

from spacy_linclass import read_inline, write_inline
from spacy_linclass.decoding.boundaries import boundary_types, decode_boundaries
from spacy_linclass.decoding.schemes import BIEWO, BIO, TagSet, spans_of
from tests import fuzz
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
        spans = random_spans(rng, n)
        types, begins = np.full(n, -1, dtype=np.int32), np.zeros(n, dtype=bool)
        for first, last, label in spans:
            types[first : last + 1], begins[first] = label, True
        for tag_set in (TagSet(BIEWO, LABELS), TagSet(BIO, LABELS)):
            tags = tag_set.encode(types, begins)
            assert spans_of(*tag_set.decode(tags)) == spans
            assert not tag_set.transition_mask()[np.append(-1, tags[:-1]), tags].any()
        starts, nowhere = np.array([0, n]), np.zeros(n, dtype=bool)
        edges = boundary_types(types, begins, starts)[:, None] == np.arange(len(LABELS))[:, None]
        found = decode_boundaries(2.0 * edges - 1, ~nowhere, nowhere, starts, 1)
        assert spans_of(*found[:2]) == spans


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


@pytest.mark.parametrize("target", fuzz.TARGETS)
def test_spoiled_input_is_read_or_refused_and_nothing_else(target):
    assert {fuzz.fuzz(target, seed) for seed in range(200)} == {True, False}
