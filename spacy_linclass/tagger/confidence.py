"""A confidence that is the share of such entities that are right, fitted on held-out documents."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.attrs import ORTH

from spacy_linclass.data.copies import copy_groups
from spacy_linclass.data.splits import Splitter
from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.decoding.tags import log_odds, recalibrated
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.tagger.gold import TaggedDoc
from spacy_linclass.training.calibration import (
    calibration_from_dict,
    calibration_to_dict,
    fit_sigmoid,
)

N_PARTS = 5
FEWEST_ENTITIES = 30
"""Held out, and found there. With fewer, a fitted curve is worse than the decoder's own number."""
MOST_HELD_OUT_TOKENS = 50_000


@dataclass(frozen=True)
class Confidence:
    """confidence = sigmoid(inverse temperature · log-odds of the decoder's probability + offset)"""

    calibration: Calibration | None = None
    threshold: float = 0.0
    """Dropping an entity raises F1 if its confidence is under F1 / 2 (Lipton et al. 2014)."""

    @classmethod
    def fitted(cls, found: Spans, gold: Spans) -> "Confidence":
        if len(found) < FEWEST_ENTITIES:
            return cls()
        right = gold.as_set()
        is_right = np.array([span in right for span in sorted(found.as_set())])
        line = fit_sigmoid(
            np.array([*map(log_odds, found.confidences)]), is_right, np.ones(len(found))
        )
        return cls(line, float(is_right.sum() / (len(found) + len(gold))))

    def __call__(self, spans: Spans) -> Spans:
        if self.calibration is None or not spans:
            return spans
        line = self.calibration
        shares = recalibrated(spans.confidences, line.inverse_temperature, line.offset)
        return Spans(spans.starts, spans.ends, spans.types, shares)

    def to_dict(self) -> dict[str, float] | None:
        line = self.calibration
        return calibration_to_dict(line) | {"threshold": self.threshold} if line else None

    @classmethod
    def from_dict(cls, content: dict[str, Any] | None) -> "Confidence":
        if content is None:
            return cls()
        threshold = checked_number("threshold", content["threshold"], low=0, high=1)
        return cls(calibration_from_dict(content), threshold)


def is_enough(docs: Sequence[TaggedDoc]) -> bool:
    distinct = {_checksum(each): len(each.entities) for each in docs if each.entities}
    return sum(distinct.values()) >= FEWEST_ENTITIES


def split(corpus: Sequence[TaggedDoc], seed: int) -> tuple[list[TaggedDoc], list[TaggedDoc]]:
    """The rest, and up to a fifth to hold out if that is enough. Near copies stay together."""
    n_parts = max(N_PARTS, sum(map(TaggedDoc.n_tokens, corpus)) // MOST_HELD_OUT_TOKENS)
    splitter = Splitter(corpus, copy_groups(each.doc for each in corpus))
    # By its checksum, a text keeps its side when the corpus grows or is sorted.
    rest, held_out = splitter.split(
        (_checksum(first) + seed) % n_parts == 0 for first, *_ in splitter.groups
    )
    return (rest, held_out) if is_enough(held_out) and is_enough(rest) else (list(corpus), [])


def _checksum(tagged: TaggedDoc) -> int:
    return zlib.crc32(tagged.doc.to_array(ORTH).tobytes())
