"""A token's place in the outline of its document: under which heading, and in which time."""

import numpy as np

from spacy_linclass.features.attributes import times
from spacy_linclass.features.attributes.time_patterns import ROLES
from spacy_linclass.features.tokens.lexicon import ABSENT
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.features.tokens.words import EMPTY_LINE
from spacy_linclass.linear.arrays import Flags, Ids, Positions

SHORT_LINE, SHORT_HEADING = 2, 4
"""In words."""
RANKS = ("first", "second", "third", "later")


def section(tokens: Tokens) -> Ids:
    """The last word of the heading above, for the whole of the paragraph that follows that.

    A heading ends in a colon, starts with a #, or is a short line that opens a paragraph.
    """
    if not len(tokens):
        return np.zeros(0, np.int32)
    lower, is_word, is_break = (
        tokens.of_words("lower"),
        tokens.where("is_word"),
        tokens.where("is_line_break"),
    )
    colon, number_sign, empty_line = tokens.lexicon.constant_ids((":", "#", EMPTY_LINE))
    opens_line = tokens.is_first | np.roll(is_break, 1)
    firsts = np.flatnonzero(opens_line)
    lasts = np.append(firsts[1:], len(tokens)) - 1
    n_words = np.add.reduceat(is_word, firsts, dtype=np.int64)
    last_word, last_colon = (_latest(x)[lasts] for x in (is_word, lower == colon))
    opens_text, ends_paragraph = tokens.is_first[firsts], lower[lasts] == empty_line
    is_short = (n_words <= SHORT_LINE) & (opens_text | np.roll(ends_paragraph, 1))
    is_marked = (n_words <= SHORT_HEADING) & (lower[firsts] == number_sign)
    is_heading = (n_words > 0) & ((last_colon > last_word) | is_short | is_marked)
    # What holds for each line is decided by the lines above it.
    heading = np.append(-1, _latest(is_heading)[:-1])
    end = np.append(-1, _latest(ends_paragraph & ~is_heading & (n_words > 0))[:-1])
    holds = (heading > end) & (heading >= _latest(opens_text))
    names = np.where(holds, lower[last_word[heading]], np.int32(ABSENT))
    return np.asarray(names[np.cumsum(opens_line) - 1])


def nth_time(tokens: Tokens) -> Ids:
    """For a clock time, how many different ones came before it. A range's end goes by its start."""
    clock, lower = (
        tokens.shared(times.columns)[times.NAMES.index("clock")],
        tokens.of_words("lower"),
    )
    no_time, _, range_end, _ = tokens.lexicon.constant_ids(ROLES)
    ranks, [full_hour] = tokens.lexicon.constant_ids(RANKS), tokens.lexicon.constant_ids(("00",))
    is_number = tokens.where("has_digit") & (lower != full_hour)
    edges = np.append(np.flatnonzero(tokens.is_first | (clock != np.roll(clock, 1))), len(tokens))
    result, seen, rank = np.zeros(len(tokens), np.int32), dict[int, dict[bytes, int]](), 0
    for run in np.flatnonzero(clock[edges[:-1]] != no_time).tolist():
        own = slice(edges[run], edges[run + 1])
        if clock[own.start] != range_end:
            known = seen.setdefault(int(tokens.starts.searchsorted(own.start, "right")), {})
            rank = known.setdefault(lower[own][is_number[own]].tobytes(), len(known))
        result[own] = ranks[min(rank, len(RANKS) - 1)]
    return result


def _latest(flags: Flags) -> Positions:
    """For each place, the last one up to it that has the flag, or -1."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))
