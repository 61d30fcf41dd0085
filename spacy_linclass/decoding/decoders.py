"""The decoders that give one tag to each token, and say how sure they are of it.

`transitions` has a last row for the start symbol. Whatever is not allowed scores -inf. The
inverse temperature turns scores into log-odds, and does not change the tags.
"""

import numpy as np

from spacy_linclass.decoding.chain import all_marginals, best_paths
from spacy_linclass.decoding.greedy import decode_greedily
from spacy_linclass.decoding.probabilities import softmax
from spacy_linclass.linear.arrays import Floats, Ids, Positions, Scores


def greedy(
    scores: Floats, transitions: Floats, starts: Positions, inverse_temperature: float
) -> tuple[Ids, Floats]:
    """A tag's probability is its softmax given the tag before. That of O is not worked out."""
    tags = decode_greedily(scores, transitions, starts)
    inside = np.flatnonzero(tags)
    is_first = starts[np.searchsorted(starts, inside)] == inside
    previous = np.where(is_first, len(transitions) - 1, tags[inside - 1])
    probabilities = np.ones(len(tags), dtype=np.float32)
    probabilities[inside] = softmax(
        inverse_temperature * (scores[inside] + transitions[previous])
    ).max(axis=1)
    return tags, probabilities


def viterbi(
    scores: Floats, transitions: Floats, starts: Positions, inverse_temperature: float
) -> tuple[Ids, Floats]:
    """A tag's probability is its marginal over all paths."""
    tags = best_paths(scores, transitions, starts)
    marginals = all_marginals(
        inverse_temperature * scores, inverse_temperature * transitions, starts
    )
    return tags, marginals[np.arange(len(tags)), tags]


def normalise_locally(scores: Scores, transitions: Scores, starts: Positions) -> Scores:
    """The scores under which a chain is an MEMM, a product of P(tag | previous tag, token).

    The normaliser of each factor depends on the previous tag alone, so it is charged to that tag.
    """
    top, top_moves = scores.max(axis=1, keepdims=True), transitions[:-1].max(axis=1, keepdims=True)
    odds = np.exp(scores - top, dtype=np.float64)
    moves = np.exp(transitions[:-1] - top_moves, dtype=np.float64)
    log_z = np.log(np.maximum(np.einsum("tk,pk->tp", odds, moves), 1e-300)) + top + top_moves.T
    log_z[starts[starts < len(scores)]] = 0
    result = scores.copy()
    result[:-1] -= log_z[1:]
    return result


DECODERS = {"greedy": greedy, "viterbi": viterbi}
