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
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Scores
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.comparison import Compare, Comparison, Decision
from spacy_linclass.tagger.method import Decoder, Method

ONE_BY_ONE = "Each token is set against its own runner-up."

NORMALISER = "normaliser"
"""Minus the log of the sum over the next token's tags, which is no feature's doing."""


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
        self._decode, self._probabilities = DECODERS[settings.decoder]
        # Once a greedy decoder has begun an entity, it must go on, whatever the next token scores.
        # So each tag is set against the illegal ones too, and the span gets the product.
        self._doubts_forced_tags = settings.decoder == "greedy" and settings.calibrate
        decides_locally = (settings.decoder, settings.objective) == ("viterbi", "token")
        self._moves_to_normalise_over = None
        if decides_locally and settings.learner.is_conditional:
            self._moves_to_normalise_over = self._learned
        elif decides_locally and settings.normalize and not settings.learner.counts_once:
            self._moves_to_normalise_over = self._transitions

    def spans(self, tokens: Tokens, is_blocked: Flags) -> Spans:
        scores = self._masked(self._normalised(self.scores(tokens), tokens), tokens, is_blocked)
        tags = self._decode(scores, self._transitions, tokens.starts)
        moves = self._learned if self._doubts_forced_tags else self._transitions
        shares = self._probabilities(scores, moves, tokens.starts, tags, self._inverse_temperature)
        spans = self._tag_set.decode(tags).trimmed(tokens.is_space)
        return spans.with_confidences(
            shares, np.multiply if self._doubts_forced_tags else np.minimum
        )

    def _masked(self, scores: Scores, tokens: Tokens, is_blocked: Flags) -> Scores:
        return self._tag_set.forbid(scores, tokens.is_space, is_blocked, tokens.starts)

    def _normalised(self, scores: Scores, tokens: Tokens) -> Scores:
        """Decisions that were trained one by one add up only as log-probabilities."""
        if self._moves_to_normalise_over is None:
            return scores
        scale, moves = self._inverse_temperature, self._moves_to_normalise_over.astype(scores.dtype)
        return normalise_locally(scale * scores, scale * moves, tokens.starts) / scale

    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Compare:
        names, learned = [*self._tag_set.names, START], self._learned.astype(np.float64)
        normalised = self._normalised(scores, tokens)
        normalisers = normalised - scores
        masked = self._masked(normalised.copy(), tokens, is_blocked)
        fast = self._masked(self._normalised(self.scores(tokens), tokens), tokens, is_blocked)
        tags = self._decode(fast, self._transitions, tokens.starts)  # so that ties fall as they did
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
