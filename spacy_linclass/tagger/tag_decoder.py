"""Predicting a tag for each token, greedily or by Viterbi, however the weights were trained."""

from collections import defaultdict

import numpy as np

from spacy_linclass.decoding.decoders import DECODERS, normalise_locally
from spacy_linclass.decoding.runners_up import RUNNERS_UP, previous_tags, step_scores
from spacy_linclass.decoding.schemes import TagSet
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL
from spacy_linclass.features.tokens.lexicon import START
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.comparison import Compare, Comparison, Decision
from spacy_linclass.tagger.method import Decoder, Method

ONE_BY_ONE = "Each token is set against its own runner-up."

NORMALISER = "normaliser"
"""In an MEMM, minus the log of the sum over the next token's tags. It is no feature's doing."""


class TagDecoder(Decoder):
    """Scores each tag, masks those that are not allowed, and picks a legal sequence."""

    def __init__(
        self, method: Method, weights: Weights, tag_set: TagSet, transitions: Floats
    ) -> None:
        super().__init__(method, weights)
        settings = method.settings
        self._name, self._tag_set = settings.decoder, tag_set
        self._inverse_temperature = method.inverse_temperature
        self._learned, self._transitions = transitions, transitions + tag_set.transition_mask()
        decides_locally = (settings.decoder, settings.objective) == ("viterbi", "token")
        self._is_memm = decides_locally and settings.learner.is_conditional

    def spans(self, tokens: Tokens, is_blocked: Flags) -> Spans:
        tags, probabilities = self._tags(tokens, is_blocked)
        return self._tag_set.decode(tags).trimmed(tokens.is_space).as_sure_as_least(probabilities)

    def _tags(self, tokens: Tokens, is_blocked: Flags) -> tuple[Ids, Floats]:
        scores = self.scores(tokens)
        if self._is_memm:
            scores = normalise_locally(scores, self._learned, tokens.starts)
        self._tag_set.forbid(scores, tokens.is_space, is_blocked, tokens.starts)
        decode = DECODERS[self._name]
        return decode(scores, self._transitions, tokens.starts, self._inverse_temperature)

    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Compare:
        names, learned = [*self._tag_set.names, START], self._learned.astype(np.float64)
        normalised = normalise_locally(scores, learned, tokens.starts) if self._is_memm else scores
        normalisers = normalised - scores
        masked = self._tag_set.forbid(normalised.copy(), tokens.is_space, is_blocked, tokens.starts)
        tags = self._tags(tokens, is_blocked)[0]
        before = previous_tags(tags)

        def compare(at: range) -> Comparison:
            others, others_before = RUNNERS_UP[self._name](masked, self._transitions, tags, at)
            leads = step_scores(masked, self._transitions, tags, before)
            leads -= step_scores(masked, self._transitions, others, others_before)
            differing = np.flatnonzero(tags != others).tolist()
            moves: dict[tuple[int, str], float] = defaultdict(float)
            for t in np.flatnonzero((tags != others) | (before != others_before)).tolist():
                for sign, tag, last in (1, tags[t], before[t]), (-1, others[t], others_before[t]):
                    moves[t, f"{PREVIOUS_LABEL}={names[last]}"] += sign * learned[last, tag]
                    moves[t, NORMALISER] += sign * normalisers[t, tag]
            return Comparison(
                [names[tag] for tag in tags[at]],
                [names[tag] for tag in others[at]],
                float(leads.sum()),
                [Decision(t, t, tags[t], others[t]) for t in differing],
                [(t, name, float(amount)) for (t, name), amount in moves.items()],
                ONE_BY_ONE if self._name == "greedy" and len(differing) > 1 else "",
            )

        return compare
