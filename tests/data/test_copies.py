"""Which texts are copies, and that they count as one."""

import random

import numpy as np
import spacy

from spacy_linclass.pipeline.seen_texts import text_key
from tests.command import random_rows
from tests.toy import blank, tagged


def test_texts_have_one_key_if_they_differ_only_in_case_and_white_space():
    rng, ours, english = random.Random(0), blank(), spacy.blank("en")
    texts = ["".join(rng.choices([*"aAß.1", "SS", " ", "  ", "\n"], k=4)) for _ in range(500)]
    pairs = {
        (" ".join(text.casefold().split()), text_key(nlp.make_doc(text)))
        for text in ["", *texts]
        for nlp in (ours, english)
    }
    assert len(pairs) == len(dict(pairs)) == len({key for _, key in pairs}) < len(set(texts))


def test_repeated_texts_do_not_make_probabilities_overconfident(nlp):
    docs = [tagged(nlp, text, **{label: 1.0}) for text, label in random_rows(250)]
    nlp.add_pipe("linclass_textcat").fit(docs[:200] * 3)
    assert np.mean([max(nlp(doc.text).cats.values()) for doc in docs[200:]]) < 0.62
