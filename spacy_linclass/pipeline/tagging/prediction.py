"""Tagging with one version of the weights."""

from spacy_linclass.features.known_features import KnownFeatures
from spacy_linclass.features.lexicon import Lexicon
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.products import score
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.tagging.method import Method


class Tagging:
    """All of this is derived once from the weights, and left out of pickles."""

    def __init__(self, method: Method, weights: Weights, lexicon: Lexicon) -> None:
        self.weights = weights
        self.lexicon = lexicon
        self._places = method.places
        self._features = KnownFeatures(method.templates, weights.features, lexicon)
        self._decode = method.decoder(weights)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return tuple, ()

    def __call__(self, tokens: Tokens, is_closed: Flags) -> tuple[Ids, Flags, Floats]:
        return self._decode(self.score(tokens), tokens, is_closed)

    def score(self, tokens: Tokens) -> Floats:
        return score(self._features(self._places(tokens)), self.weights.matrix)
