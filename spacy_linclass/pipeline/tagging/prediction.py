"""Tagging with one version of the weights."""

from spacy_linclass.features.token_scores import TokenScores
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.tagging.method import Method


class Tagging:
    """All of this is derived once from the weights, and left out of pickles."""

    def __init__(self, method: Method, weights: Weights) -> None:
        self.weights = weights
        self._places = method.places
        self._scores = TokenScores(method.templates, weights, relative=method.compares_outputs)
        self._decode = method.decoder(weights)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return tuple, ()

    def __call__(self, tokens: Tokens, is_closed: Flags) -> tuple[Ids, Flags, Floats]:
        return self._decode(self._scores(self._places(tokens)), tokens, is_closed)
