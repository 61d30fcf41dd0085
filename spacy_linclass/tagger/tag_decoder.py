"""Predicting a tag for each token, greedily or by Viterbi, however the weights were trained."""

from collections import defaultdict

import numpy as np

from spacy_linclass.decoding.decoders import DECODERS, TAG_PROBABILITIES, normalise_locally
from spacy_linclass.decoding.runners_up import RUNNERS_UP, previous_tags, step_scores
from spacy_linclass.decoding.schemes import TagSet
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.templates.parsing import PREVIOUS_LABEL
from spacy_linclass.features.tokens.lexicon import START
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Doubles, Flags, Floats, Ids, Scores
from spacy_linclass.linear.weights import Weights
from spacy_linclass.tagger.comparison import Compare, Comparison, Decision, RunnerUp, TargetSpan
from spacy_linclass.tagger.confidence import Decoded
from spacy_linclass.tagger.descriptions import NORMALISER
from spacy_linclass.tagger.method import Decoder, Method

ONE_BY_ONE = "Each token is set against its own runner-up."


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

    def comparer(self, tokens: Tokens, is_blocked: Flags, scores: Doubles) -> Compare:
        names, learned = [*self._tag_set.names, START], self._learned.astype(np.float64)
        normalised = self._normalised(scores, tokens)
        normalisers = normalised - scores
        masked = self._masked(normalised.copy(), tokens, is_blocked)
        fast = self._legal_scores(tokens, is_blocked)
        tags = self._decode(fast, self._transitions, tokens.starts)  # so that ties fall as they did
        before = previous_tags(tags)

        is_greedy = self._name == "greedy"

        def scored(path: Ids, previous: Ids) -> Doubles:
            return step_scores(masked, self._transitions, path, previous)

        def compare(at: range, target: TargetSpan | None) -> Comparison:
            if target:
                shown = self._with_entity(tags, at, target)
                others, others_before = shown, previous_tags(shown)
                if not np.isfinite(scored(others, others_before).sum()):
                    return compare(at, None)  # it is blocked, or has white space at an edge
                if is_greedy:  # only the first wrong step was a choice between the two
                    is_first = np.arange(len(tags)) == (tags != shown).argmax()
                    others, others_before = np.where(is_first, shown, tags), before
            else:
                others, others_before = RUNNERS_UP[self._name](masked, self._transitions, tags, at)
                shown = others
            leads = scored(tags, before) - scored(others, others_before)
            differing = np.flatnonzero(tags != others).tolist()
            moves: dict[tuple[int, str], float] = defaultdict(float)
            for t in np.flatnonzero((tags != others) | (before != others_before)).tolist():
                for sign, tag, last in (1, tags[t], before[t]), (-1, others[t], others_before[t]):
                    moves[t, f"{PREVIOUS_LABEL}={names[last]}"] += sign * learned[last, tag]
                    moves[t, NORMALISER] += sign * normalisers[t, tag]
            if target:
                second: RunnerUp | None = RunnerUp(at.start, at.stop, target.label)
            elif is_greedy and differing:
                closest = min(differing, key=leads.__getitem__)
                second = self._after_step(tags, closest, others[closest])
            else:
                second = self._other_entity(tags, others, at)
            return Comparison(
                [names[tag] for tag in tags[at]],
                [names[tag] for tag in shown[at]],
                float(leads.sum()),
                [Decision(t, t, tags[t], others[t]) for t in differing],
                [(t, name, float(amount)) for (t, name), amount in moves.items()],
                ONE_BY_ONE if is_greedy and len(differing) > 1 else "",
                second,
            )

        return compare

    def _with_entity(self, tags: Ids, at: range, target: TargetSpan) -> Ids:
        kept = self._tag_set.decode(tags)
        kept = kept[(kept.ends <= at.start) | (at.stop <= kept.starts)]
        spans = Spans.of([*kept.as_set(), (at.start, at.stop, target.label)])
        return self._tag_set.encode(spans, np.ones(len(tags), dtype=bool))

    def _other_entity(self, tags: Ids, others: Ids, at: range) -> RunnerUp | None:
        """The first entity at these tokens that only the other path has."""
        new = self._tag_set.decode(others).as_set() - self._tag_set.decode(tags).as_set()
        return next((RunnerUp(*x) for x in sorted(new) if x[0] < at.stop and at.start < x[1]), None)

    def _after_step(self, tags: Ids, token: int, tag: int) -> RunnerUp | None:
        """The entity that a greedy decoder would have, had it given the token this tag."""
        is_open = self._tag_set.names[tag][0] in "BI"
        # O ends an entity that has reached the token before, if the scheme has no tag for that.
        stop = token if not tag and self._tag_set.names[tags[token]][0] == "I" else token + 1
        path = np.append(tags[:token], np.int32(tag))
        for start, end, label in self._tag_set.decode(path).as_set():
            if end == stop:
                return RunnerUp(start, None if is_open else end, label)
        return None
