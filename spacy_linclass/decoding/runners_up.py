"""The runner-up to a decoder's tags at some places of one sequence.

Each function returns the runner-up's tag and its previous tag, for every token. Where there is no
runner-up, they are those of `tags`. The arguments are as in `decoders`.
"""

import numpy as np

from spacy_linclass.decoding.chain import best_paths
from spacy_linclass.linear.arrays import Doubles, Floats, Ids


def previous_tags(tags: Ids) -> Ids:
    """The start symbol is -1, which picks the last row of the transitions."""
    return np.append(np.int32(-1), tags[:-1])


def step_scores(scores: Doubles, transitions: Floats, tags: Ids, previous: Ids) -> Doubles:
    return np.asarray(scores[np.arange(len(tags)), tags] + transitions[previous, tags])


def second_choices(
    scores: Doubles, transitions: Floats, tags: Ids, places: range
) -> tuple[Ids, Ids]:
    """Greedy decisions stand alone: each has its own runner-up, after the same previous tag."""
    seconds, previous = tags.copy(), previous_tags(tags)
    for place in places:
        options = scores[place] + transitions[previous[place]]
        options[tags[place]] = -np.inf
        if options.max() > -np.inf:
            seconds[place] = options.argmax()
    return seconds, previous


def second_path(scores: Doubles, transitions: Floats, tags: Ids, places: range) -> tuple[Ids, Ids]:
    """The best whole path that differs from `tags` at one of the places."""
    best, top = tags, -np.inf
    for place in places:
        others = scores.copy()
        others[place, tags[place]] = -np.inf
        seconds = best_paths(others.astype(np.float32), transitions, np.array([0, len(tags)]))
        total = step_scores(others, transitions, seconds, previous_tags(seconds)).sum()
        if total > top:
            best, top = seconds, total
    return best, previous_tags(best)


RUNNERS_UP = {"greedy": second_choices, "viterbi": second_path}
