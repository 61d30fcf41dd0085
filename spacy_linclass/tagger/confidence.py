"""Confidences that are the share of such answers that are right, fitted on held-out documents."""

import math
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from spacy.attrs import ORTH

from spacy_linclass.data.copies import copy_groups
from spacy_linclass.data.splits import Splitter
from spacy_linclass.decoding.probabilities import Calibration
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.decoding.tags import log_odds, recalibrated
from spacy_linclass.learners.checks import checked_number
from spacy_linclass.linear.arrays import Doubles, Floats, Positions
from spacy_linclass.tagger.gold import TaggedDoc
from spacy_linclass.training.calibration import (
    calibration_from_dict,
    calibration_to_dict,
    fit_sigmoid,
)

N_PARTS = 5
FEWEST_ENTITIES = 30
"""Held out, and found there. With fewer, a fitted curve is worse than the decoder's own number."""
FEWEST_MISSES = 10
MOST_HELD_OUT_TOKENS = 50_000


class Decoded(NamedTuple):
    """What a decoder makes of some tokens, by its own probabilities."""

    spans: Spans
    start_probabilities: Floats


@dataclass(frozen=True)
class Confidence:
    """confidence = sigmoid(inverse temperature · log-odds of the decoder's probability + offset)"""

    calibration: Calibration | None = None
    threshold: float = 0.0
    """Dropping an entity raises F1 if its confidence is under F1 / 2 (Lipton et al. 2014)."""
    of_misses: Calibration = field(default_factory=Calibration)
    """The same curve for the chance that an entity starts at a token which was left outside."""

    @classmethod
    def fitted(cls, parts: Sequence[tuple[Decoded, Spans]]) -> "Confidence":
        """From what was decoded in each part of the documents, and the gold there."""
        scores, is_right, n_gold = list[float](), [], 0
        for (found, _), gold in parts:
            right, n_gold = gold.as_set(), n_gold + len(gold)
            scores += map(log_odds, found.confidences)
            is_right += [span in right for span in sorted(found.as_set())]
        if len(scores) < FEWEST_ENTITIES:
            return cls()
        line = fit_sigmoid(np.array(scores), np.array(is_right), np.ones(len(scores)))
        return cls(line, sum(is_right) / (len(scores) + n_gold), _fitted_to_misses(parts))

    def __call__(self, spans: Spans) -> Spans:
        if self.calibration is None or not spans:
            return spans
        shares = _calibrated(spans.confidences, self.calibration)
        return Spans(spans.starts, spans.ends, spans.types, shares)

    def of_documents(self, decoded: Decoded, starts: Positions, threshold: float) -> Doubles:
        """For the documents that begin at `starts`, the product of

        confidence                    for each entity that is kept
        1 - confidence                for each that the threshold drops
        1 - P(an entity starts here)  for each other token
        """
        spans = self(decoded.spans)
        chances = 1 - _calibrated(decoded.start_probabilities, self.of_misses)
        chances[spans.tokens()] = 1
        shares = spans.confidences
        chances[spans.starts] = np.where(spans.reach(threshold), shares, 1 - shares)
        result = np.ones(len(starts) - 1)
        np.multiply.at(result, np.arange(len(result)).repeat(np.diff(starts)), chances)
        return result

    def to_dict(self) -> dict[str, Any] | None:
        own = {"threshold": self.threshold, "misses": calibration_to_dict(self.of_misses)}
        return calibration_to_dict(self.calibration) | own if self.calibration else None

    @classmethod
    def from_dict(cls, content: dict[str, Any] | None) -> "Confidence":
        if content is None:
            return cls()
        threshold = checked_number("threshold", content["threshold"], low=0, high=1)
        misses = calibration_from_dict(content["misses"]) if "misses" in content else Calibration()
        return cls(calibration_from_dict(content), threshold, misses)


def _fitted_to_misses(parts: Sequence[tuple[Decoded, Spans]]) -> Calibration:
    shares, is_missed = list[float](), list[bool]()
    for (found, probabilities), gold in parts:
        outside = np.delete(np.arange(len(probabilities)), found.tokens())
        shares += probabilities[outside].tolist()
        is_missed += np.isin(outside, gold.starts).tolist()
    if sum(is_missed) < FEWEST_MISSES:  # which show how many to expect, but not where
        return Calibration(offset=math.log((sum(is_missed) + 1) / (sum(shares) + 1)))
    scores = np.array([*map(log_odds, shares)])
    return fit_sigmoid(scores, np.array(is_missed), np.ones(len(scores)))


def _calibrated(shares: Floats, line: Calibration) -> Floats:
    return recalibrated(shares, line.inverse_temperature, line.offset)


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
