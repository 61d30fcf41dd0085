"""Tagging schemes: how spans become one tag per token, and which tag may follow which."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_linclass.decoding.spans import OUTSIDE, UNKNOWN, Spans
from spacy_linclass.decoding.tags import add_penalties, spans_of
from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, Scores


@dataclass(frozen=True)
class Scheme:
    """A way to spell spans as tags."""

    name: str
    letters: str
    """The letter of a token that is in the middle, last, first, and both first and last."""


BIEWO = Scheme("biewo", "IEBW")
BIO = Scheme("bio", "IIBB")
SCHEMES = {"biewo": BIEWO, "bilou": BIEWO, "biluo": BIEWO, "bio": BIO, "iob": BIO}


def get_scheme(name: str) -> Scheme:
    if name.lower() not in SCHEMES:
        raise ValueError(f"Unknown scheme {name!r}. Use one of: {', '.join(SCHEMES)}.")
    return SCHEMES[name.lower()]


class TagSet:
    """The tags of a scheme for some entity types. O is tag 0, and a new type's tags come last."""

    def __init__(self, scheme: Scheme, labels: Sequence[str]) -> None:
        letters = list(dict.fromkeys(scheme.letters))
        middle, last, first, whole = tuple(scheme.letters)
        self.names = ["O"] + [f"{letter}-{label}" for label in labels for letter in letters]
        self._n_letters = len(letters)
        self._letter_at_place = np.array([letters.index(letter) for letter in scheme.letters])

        letter_of = np.array(["O"] + letters * len(labels))
        self.types = np.repeat(np.arange(-1, len(labels), dtype=np.int32), len(letters))
        self.types = self.types[len(letters) - 1 :]
        self._begins = np.isin(letter_of, [first, whole])
        self.may_end = np.isin(letter_of, [last, whole, "O"])
        self.may_go_on = np.isin(letter_of, [first, middle])
        self.continues = np.isin(letter_of, [middle, last])
        self._penalties = _penalty(self._allowed_by_situation())

    def encode(self, spans: Spans, is_known: Flags) -> Ids:
        """A tag for each token, or UNKNOWN."""
        inside, lengths = spans.tokens(), spans.lengths
        is_first = inside == spans.starts.repeat(lengths)
        is_last = inside == spans.ends.repeat(lengths) - 1
        letters = self._letter_at_place[2 * is_first + is_last]
        tags = np.where(is_known, np.int32(0), np.int32(UNKNOWN))
        tags[inside] = 1 + spans.types.repeat(lengths) * self._n_letters + letters
        return tags

    def decode(self, tags: Ids) -> Spans:
        """The spans of a legal sequence of tags."""
        return self.spans(tags, np.zeros(len(tags), bool), np.ones(len(tags), np.float32), False)

    def spans(self, tags: Ids, is_space: Flags, shares: Floats, multiplies: bool) -> Spans:
        """Without white space at their ends, and with confidences from their tokens' shares."""
        return Spans(*spans_of(tags, self._begins, self.types, is_space, shares, multiplies))

    def start_probabilities(self, probabilities: Floats) -> Floats:
        """From each token's probability of each tag, that of a tag which begins an entity."""
        return np.asarray(probabilities[:, self._begins].sum(axis=1), dtype=np.float32)

    def transition_mask(self) -> Floats:
        """0 where a tag (column) may follow another (row), else -inf. The last row is the start."""
        same_type = self.types[:, None] == self.types
        allowed = np.where(
            self.continues, self.may_go_on[:, None] & same_type, self.may_end[:, None]
        )
        return _penalty(np.vstack([allowed, allowed[0]]))

    def forbid(
        self, scores: Scores, is_space: Flags, is_blocked: Flags, starts: Positions
    ) -> Scores:
        """Set the scores of the tags that a token may not take to -inf, and return the scores.

        No entity touches a blocked token, or has white space at an edge. An entity stays open only
        where it can still end, so a decoder that never looks ahead meets no dead end.
        """
        add_penalties(scores, self._penalties, is_space, is_blocked, starts)
        return scores

    def _allowed_by_situation(self) -> Flags:
        outside = self.types == OUTSIDE
        in_the_middle = self.continues & self.may_go_on
        anything = np.ones_like(outside)
        return np.array([self.may_end, anything, outside, outside | in_the_middle, *[outside] * 4])


def _penalty(allowed: Flags) -> Floats:
    return np.where(allowed, np.float32(0), np.float32(-np.inf))
