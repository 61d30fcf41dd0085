"""The decoders that give one tag to each token, and say how sure they are of it.

`transitions` has a last row for the start symbol. Whatever is not allowed scores -inf. The
inverse temperature turns scores into log-odds, and does not change the tags.
"""

import numpy as np

from spacy_linclass.decoding.chain import all_marginals, best_paths
from spacy_linclass.decoding.greedy import decode_greedily
from spacy_linclass.decoding.softmax import softmax
from spacy_linclass.decoding.tags import step_probabilities
from spacy_linclass.linear.arrays import Floats, Ids, Positions, Scores


def marginal_probabilities(
    scores: Floats, transitions: Floats, starts: Positions, tags: Ids, inverse_temperature: float
) -> Floats:
    """Each tag's marginal over all paths."""
    scores, transitions = inverse_temperature * scores, inverse_temperature * transitions
    return all_marginals(scores, transitions, starts)[np.arange(len(tags)), tags]


DECODERS = {
    "greedy": (decode_greedily, step_probabilities),
    "viterbi": (best_paths, marginal_probabilities),
}


def all_step_probabilities(scores: Floats, transitions: Floats, starts: Positions) -> Floats:
    """Each token's probability of each tag, given the tag that the greedy decoder put before it."""
    previous = np.roll(decode_greedily(scores, transitions, starts), 1)
    previous[starts[starts < len(scores)]] = -1
    return softmax(np.add(scores, transitions[previous], dtype=np.float64)).astype(np.float32)


TAG_PROBABILITIES = {"greedy": all_step_probabilities, "viterbi": all_marginals}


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
