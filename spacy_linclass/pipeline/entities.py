"""The entities of a batch of Docs, read and written as arrays."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.strings import get_string_id

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags
from spacy_linclass.pipeline.confidence import set_confidences

IOB_MISSING, IOB_INSIDE, IOB_OUTSIDE, IOB_BEGIN = range(4)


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
