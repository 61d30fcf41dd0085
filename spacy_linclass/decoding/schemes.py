"""Tagging schemes: how spans become one tag per token, and which tag may follow which.

Spans travel as two arrays over the tokens: `types`, the number of each token's entity type, and
`begins`, true on the first token of each entity.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spacy_linclass.linear.arrays import Flags, Floats, Ids, Positions, Scores

OUTSIDE = -1
UNKNOWN = -2
"""The type, and the tag, of a token whose gold annotation is missing."""


@dataclass(frozen=True)
class Scheme:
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
        self._types = np.repeat(np.arange(-1, len(labels), dtype=np.int32), len(letters))
        self._types = self._types[len(letters) - 1 :]
        self._begins = np.isin(letter_of, [first, whole])
        self._may_end = np.isin(letter_of, [last, whole, "O"])
        self._may_go_on = np.isin(letter_of, [first, middle])
        self._continues = np.isin(letter_of, [middle, last])
        self._penalties = _penalty(self._allowed_by_situation())

    def encode(self, types: Ids, begins: Flags) -> Ids:
        places = 2 * begins + ends_of(types, begins)
        tags = 1 + types * self._n_letters + self._letter_at_place[places]
        tags[types == OUTSIDE] = 0
        tags[types == UNKNOWN] = UNKNOWN
        return np.asarray(tags, dtype=np.int32)

    def decode(self, tags: Ids) -> tuple[Ids, Flags]:
        inside = np.flatnonzero(tags)
        types, begins = np.full_like(tags, OUTSIDE), np.zeros(len(tags), dtype=bool)
        types[inside], begins[inside] = self._types[tags[inside]], self._begins[tags[inside]]
        return types, begins

    def transition_mask(self) -> Floats:
        """0 where a tag (column) may follow another (row), else -inf. The last row is the start."""
        same_type = self._types[:, None] == self._types
        allowed = np.where(
            self._continues, self._may_go_on[:, None] & same_type, self._may_end[:, None]
        )
        return _penalty(np.vstack([allowed, allowed[0]]))

    def forbid(
        self, scores: Scores, is_space: Flags, is_closed: Flags, starts: Positions
    ) -> Scores:
        """Set the scores of the tags that a token may not take to -inf, and return the scores.

        No entity touches a closed token, or has white space at an edge. An entity stays open only
        where it can still end, so a decoder that never looks ahead meets no dead end.
        """
        is_stop = np.append(is_closed, True)
        is_stop[starts] = True
        # Most tokens may take any tag: those that are open, and neither white space nor before it.
        is_blank = np.append(is_space, False) & ~is_stop
        bound = np.flatnonzero(is_space | is_closed | is_stop[1:] | is_blank[1:])
        # The first token after each one that is not open white space decides whether it can go on.
        last_blanks = np.append(np.flatnonzero(is_blank[:-1] & ~is_blank[1:]), 0)
        run_ends = last_blanks[np.searchsorted(last_blanks[:-1], bound + 1)]
        can_go_on = ~is_stop[np.where(is_blank[bound + 1], run_ends, bound) + 1]
        situations = 4 * is_closed[bound] + 2 * is_space[bound] + can_go_on
        scores[bound] += self._penalties.take(situations, axis=0)
        return scores

    def _allowed_by_situation(self) -> Flags:
        outside = self._types == OUTSIDE
        in_the_middle = self._continues & self._may_go_on
        anything = np.ones_like(outside)
        return np.array([self._may_end, anything, outside, outside | in_the_middle, *[outside] * 4])


def trim_spaces(types: Ids, begins: Flags, is_space: Flags) -> tuple[Ids, Flags]:
    """Move the edges of each span in, to its first and last token that is not white space."""
    inside = np.flatnonzero(types >= 0)
    # Count the words up to each token, and see whether its span has one at or before it, and after.
    is_word = ~is_space[inside]
    words_so_far = np.cumsum(is_word)
    span = np.cumsum(begins[inside]) - 1
    at_edges = np.append((words_so_far - is_word)[begins[inside]], is_word.sum())
    rank = words_so_far - at_edges[span]
    is_kept = (rank > 0) & (words_so_far - is_word < at_edges[span + 1])
    types, begins = types.copy(), begins.copy()
    types[inside[~is_kept]] = OUTSIDE
    begins[inside] = is_word & (rank == 1)
    return types, begins


def span_edges(types: Ids, begins: Flags) -> tuple[Positions, Positions]:
    """The first tokens of the spans, and their last tokens."""
    return np.flatnonzero(begins), np.flatnonzero(ends_of(types, begins) & (types >= 0))


def spans_of(types: Ids, begins: Flags) -> set[tuple[int, int, int]]:
    """The first token, the last token and the type of each span."""
    firsts, lasts = span_edges(types, begins)
    return set(zip(firsts.tolist(), lasts.tolist(), types[lasts].tolist(), strict=True))


def sure_spans(
    types: Ids, begins: Flags, confidence: Floats, threshold: float
) -> tuple[Ids, Flags, Floats]:
    """Keep the spans whose least sure token reaches the threshold, and return that for each."""
    inside = np.flatnonzero(types >= 0)
    least = np.minimum.reduceat(confidence[inside], np.flatnonzero(begins[inside])).clip(0, 1)
    is_sure = least.astype(np.float64) >= threshold
    doubtful = inside[~is_sure[np.cumsum(begins[inside]) - 1]]
    types, begins = types.copy(), begins.copy()
    types[doubtful], begins[doubtful] = OUTSIDE, False
    return types, begins, least[is_sure]


def ends_of(types: Ids, begins: Flags) -> Flags:
    ends = np.ones_like(begins)
    ends[:-1] = begins[1:] | (types[1:] != types[:-1])
    return ends


def _penalty(allowed: Flags) -> Floats:
    return np.where(allowed, np.float32(0), np.float32(-np.inf))
