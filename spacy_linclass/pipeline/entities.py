"""Entities on Docs, to the tagger's gold and back from its spans."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH
from spacy.strings import get_string_id
from spacy.training import Example

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags
from spacy_linclass.pipeline.confidence import set_confidences
from spacy_linclass.pipeline.examples import Pair
from spacy_linclass.tagger.gold import TaggedDoc

IOB_MISSING, IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = range(4)


def tagged_doc(pair: Pair) -> TaggedDoc:
    """The gold entities on the predicted tokens. What is missing or misaligned is not known."""
    predicted, reference = pair
    gold = reference.ents
    if np.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        # spaCy's alignment costs more than all the features, and is not needed here.
        is_known, entities, lost = reference.to_array(ENT_IOB) == IOB_OUTSIDE, gold, Counter[str]()
    else:
        for entity in gold:
            predicted.vocab.strings.add(entity.label_)
        example = Example(predicted, reference)
        entities, tags = example.get_aligned_ents_and_ner()
        # spaCy calls all white space outside, even in the middle of an unknown stretch.
        both = zip(tags, example.get_aligned("ENT_IOB"), strict=True)
        is_known = np.array([tag == "O" and iob in (IOB_OUTSIDE, None) for tag, iob in both], bool)
        lost = Counter(each.label_ for each in gold) - Counter(each.label_ for each in entities)
    for entity in entities:
        is_known[entity.start : entity.end] = True
    spans = [(entity.start, entity.end, entity.label_) for entity in entities]
    return TaggedDoc(predicted, spans, is_known, list(lost.elements()))


def blocked_tokens(tokens: Tokens) -> Flags:
    """Those in the entities that documents already have, and those that spaCy calls blocked.

    A token that is marked as outside is still open: rulers mark all that they did not match.
    """
    iob = tokens.stored("ENT_IOB")
    return np.asarray((iob == IOB_INSIDE) | (iob == IOB_BEGIN))


def write_entities(tokens: Tokens, is_blocked: Flags, spans: Spans, labels: Sequence[str]) -> None:
    """Write spans, each with its confidence. Blocked tokens keep what they have."""
    docs, starts = tokens.docs, tokens.starts
    for vocab in {id(doc.vocab): doc.vocab for doc in docs}.values():
        for label in labels:
            vocab.strings.add(label, allow_transient=False)  # type: ignore[call-arg]
    columns: Any = np.zeros((len(tokens), 2), dtype=np.uint64)
    columns[:, 0] = IOB_OUTSIDE
    if is_blocked.any():
        for column, name in enumerate(["ENT_IOB", "ENT_TYPE"]):
            columns[is_blocked, column] = tokens.stored(name)[is_blocked]
    inside, label_ids = spans.tokens(), np.array(list(map(get_string_id, labels)), np.uint64)
    columns[inside, 0] = IOB_INSIDE
    columns[spans.starts, 0] = IOB_BEGIN
    columns[inside, 1] = label_ids[spans.types].repeat(spans.lengths)
    for doc, (start, stop) in zip(docs, pairwise(starts.tolist()), strict=True):
        if start < stop:
            doc.from_array([ENT_IOB, ENT_TYPE], columns[start:stop])

    owners = np.searchsorted(starts, spans.starts, side="right") - 1
    firsts, lasts = spans.starts - starts[owners], spans.ends - 1 - starts[owners]
    set_confidences(docs, np.stack([owners, firsts, lasts], 1).tolist(), spans.confidences.tolist())
