"""Predicting a tag for each token, greedily or by Viterbi, however the weights were trained."""

from spacy_linclass.decoding.decoders import DECODERS, TAG_PROBABILITIES, normalise_locally
from spacy_linclass.decoding.runners_up import RUNNERS_UP
from spacy_linclass.decoding.schemes import TagSet
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Scores
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.comparison import Comparer
from spacy_linclass.tagger.confidence import Decoded
from spacy_linclass.tagger.method import Decoder, Method
from spacy_linclass.tagger.tag_comparer import TagComparer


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
        return self._spans(tokens, self._legal_scores(tokens, is_blocked))

    def _spans(self, tokens: Tokens, scores: Floats) -> Spans:
        tags = self._decode(scores, self._transitions, tokens.starts)
        moves = self._learned if self._doubts_forced_tags else self._transitions
        shares = self._probabilities(scores, moves, tokens.starts, tags, self._inverse_temperature)
        return self._tag_set.spans(tags, tokens.is_space, shares, self._doubts_forced_tags)

    def decoded(self, tokens: Tokens, is_blocked: Flags) -> Decoded:
        scale, scores = self._inverse_temperature, self._legal_scores(tokens, is_blocked)
        shares = TAG_PROBABILITIES[self._name](
            scale * scores, scale * self._transitions, tokens.starts
        )
        return Decoded(self._spans(tokens, scores), self._tag_set.start_probabilities(shares))

    def _legal_scores(self, tokens: Tokens, is_blocked: Flags) -> Floats:
        return self._masked(self._normalised(self.scores(tokens), tokens), tokens, is_blocked)

    def _masked(self, scores: Scores, tokens: Tokens, is_blocked: Flags) -> Scores:
        return self._tag_set.forbid(scores, tokens.is_space, is_blocked, tokens.starts)

    def _normalised(self, scores: Scores, tokens: Tokens) -> Scores:
        """Decisions that were trained one by one add up only as log-probabilities."""
        if self._moves_to_normalise_over is None:
            return scores
        scale, moves = self._inverse_temperature, self._moves_to_normalise_over.astype(scores.dtype)
        return normalise_locally(scale * scores, scale * moves, tokens.starts) / scale

    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Comparer:
        normalised = self._normalised(scores, tokens)
        masked = self._masked(normalised.copy(), tokens, is_blocked)
        fast = self._legal_scores(tokens, is_blocked)
        tags = self._decode(fast, self._transitions, tokens.starts)  # so that ties fall as they did
        runners_up = RUNNERS_UP[self._name](masked, self._transitions, tags)
        return TagComparer(
            self._tag_set, tags, runners_up, self._learned, normalised - scores, tokens.is_space
        )
