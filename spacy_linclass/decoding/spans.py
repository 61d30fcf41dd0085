"""Spans of tokens, as decoders give them and as gold comes."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, starts_of

OUTSIDE = -1
UNKNOWN = -2
"""The type, and the tag, of a token whose gold annotation is missing."""


@dataclass(frozen=True)
class Spans:
    """Span i holds the tokens from `starts[i]` up to, but without, `ends[i]`. They are in order."""

    starts: Positions
    ends: Positions
    types: Ids
    """The number of each span's label."""
    confidences: Floats

    @classmethod
    def of(cls, spans: Iterable[tuple[int, int, int]]) -> "Spans":
        """Certain spans, from the start, the end and the type of each."""
        starts, ends, types = np.array(sorted(spans), dtype=np.int64).reshape(-1, 3).T
        return cls(starts, ends, types.astype(np.int32), np.ones(len(types), dtype=np.float32))

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, picked: Flags | Positions) -> "Spans":
        return Spans(*(array[picked] for array in vars(self).values()))

    def as_set(self) -> set[tuple[int, int, int]]:
        return set(zip(self.starts.tolist(), self.ends.tolist(), self.types.tolist(), strict=True))

    @property
    def lengths(self) -> Positions:
        return self.ends - self.starts

    def tokens(self) -> Positions:
        """The tokens of the first span, then those of the second, and so on."""
        before = starts_of(self.lengths)
        return np.asarray(np.arange(before[-1]) + (self.starts - before[:-1]).repeat(self.lengths))

    def type_of_each_token(self, is_known: Flags) -> Ids:
        types = np.where(is_known, np.int32(OUTSIDE), np.int32(UNKNOWN))
        types[self.tokens()] = self.types.repeat(self.lengths)
        return types

    def trimmed(self, is_space: Flags) -> "Spans":
        """With each edge moved in past any white space. A span of nothing else is dropped."""
        if not (is_space[self.starts] | is_space[self.ends - 1]).any():
            return self
        words = np.flatnonzero(~is_space)
        firsts, stops = np.searchsorted(words, [self.starts, self.ends])
        has_word = firsts < stops
        starts, ends = words[firsts[has_word]], words[stops[has_word] - 1] + 1
        return replace(self[has_word], starts=starts, ends=ends)

    def reach(self, threshold: float) -> Flags:
        return self.confidences.astype(np.float64) >= threshold
