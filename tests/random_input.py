"""Seeded random texts and annotations, with every awkward kind of character."""

import pytest
from spacy.tokens import Span

seeds = pytest.mark.parametrize("seed", range(10))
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
