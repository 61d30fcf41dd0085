"""Entities on Docs, to and from the arrays of `decoding.schemes`."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE, ORTH
from spacy.strings import get_string_id
from spacy.training import Example

from spacy_linclass.decoding.schemes import OUTSIDE, UNKNOWN, span_edges
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.pipeline.confidence import set_confidences
from spacy_linclass.pipeline.examples import Pair

IOB_MISSING, IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = range(4)


def gold_spans(examples: Sequence[Pair], labels: Sequence[str]) -> tuple[Ids, Flags]:
    """The gold entities on the predicted tokens. What is missing or misaligned is UNKNOWN."""
    type_of = {label: number for number, label in enumerate(labels)}
    types, begins = zip(*(_aligned(example, type_of) for example in examples), strict=True)
    return np.concatenate(types), np.concatenate(begins)


def _aligned(pair: Pair, type_of: Mapping[str, int]) -> tuple[Ids, Flags]:
    predicted, reference = pair
    types = np.full(len(predicted), UNKNOWN, dtype=np.int32)
    begins = np.zeros(len(predicted), dtype=bool)
    if np.array_equal(predicted.to_array(ORTH), reference.to_array(ORTH)):
        # spaCy's alignment costs more than all the features, and is not needed here.
        types[reference.to_array(ENT_IOB) == IOB_OUTSIDE] = OUTSIDE
        entities = reference.ents
    else:
        for entity in reference.ents:
            predicted.vocab.strings.add(entity.label_)
        example = Example(predicted, reference)
        entities, tags = example.get_aligned_ents_and_ner()
        types[[i for i, tag in enumerate(tags) if tag == "O"]] = OUTSIDE
        # spaCy calls all white space outside, even in the middle of an unknown stretch.
        aligned = example.get_aligned("ENT_IOB")
        types[[i for i, iob in enumerate(aligned) if iob not in (IOB_OUTSIDE, None)]] = UNKNOWN
    for entity in entities:
        types[entity.start : entity.end] = type_of[entity.label_]
        begins[entity.start] = True
    return types, begins


class Presets:
    """The entities, and blocked tokens, that documents already have.

    A token that is marked as outside is still open: rulers mark all that they did not match.
    """

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        iob = tokens.stored("ENT_IOB")
        self.is_closed: Flags = (iob == IOB_INSIDE) | (iob == IOB_BEGIN)

    def add(self, types: Ids, begins: Flags, confidences: Floats, labels: Sequence[str]) -> None:
        """Write spans, each with its confidence, to the open tokens."""
        docs, starts = self._tokens.docs, self._tokens.starts
        for vocab in {id(doc.vocab): doc.vocab for doc in docs}.values():
            for label in labels:
                vocab.strings.add(label, allow_transient=False)  # type: ignore[call-arg]
        columns: Any = np.zeros((len(types), 2), dtype=np.uint64)
        columns[:, 0] = IOB_OUTSIDE
        if self.is_closed.any():
            for column, name in enumerate(["ENT_IOB", "ENT_TYPE"]):
                columns[self.is_closed, column] = self._tokens.stored(name)[self.is_closed]
        inside = np.flatnonzero(types >= 0)
        columns[inside, 0] = np.where(begins[inside], IOB_BEGIN, IOB_INSIDE)
        columns[inside, 1] = np.array(list(map(get_string_id, labels)), np.uint64)[types[inside]]
        for doc, (start, stop) in zip(docs, pairwise(starts.tolist()), strict=True):
            if start < stop:
                doc.from_array([ENT_IOB, ENT_TYPE], columns[start:stop])

        firsts, lasts = span_edges(types, begins)
        owners = np.searchsorted(starts, firsts, side="right") - 1
        places = np.stack([owners, firsts - starts[owners], lasts - starts[owners]], axis=1)
        set_confidences(docs, places.tolist(), confidences.tolist())
