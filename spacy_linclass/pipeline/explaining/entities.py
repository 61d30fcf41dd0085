"""Why the tokens of one document got their tags."""

from collections import Counter

import numpy as np
from spacy.tokens import Doc, Span, Token

from spacy_linclass.decoding.schemes import span_edges, sure_spans, trim_spaces
from spacy_linclass.display.explanation import Contribution, Explanation, Explanations
from spacy_linclass.features.sources import source_positions
from spacy_linclass.features.token_features import TokenFeatures, attribute_names
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Floats, Ids
from spacy_linclass.linear.products import score
from spacy_linclass.linear.weights import Weights
from spacy_linclass.pipeline.tagging.method import Duel, Method


def as_span(doc: Doc, at: Span | Token | int) -> Span:
    if not isinstance(at, Span | Token | int | np.integer):
        raise TypeError(f"Give a Span, a Token or a token's index to explain, not {at!r}.")
    place = at if isinstance(at, Span | Token) else doc[at]
    if place.doc is not doc:
        raise ValueError(f"{place.text!r} belongs to another Doc.")
    if isinstance(place, Token):
        return doc[place.i : place.i + 1]
    if not len(place):
        raise ValueError("The span to explain is empty.")
    return place


class EntityExplainer:
    def __init__(
        self,
        method: Method,
        weights: Weights,
        tokens: Tokens,
        is_closed: Flags,
        decoded: tuple[Ids, Flags, Floats],
        threshold: float,
    ) -> None:
        self._weights, self._is_closed, self._threshold = weights, is_closed, threshold
        self._features = TokenFeatures(method.templates)
        keyed = self._features(method.places(tokens))
        ids = weights.features.index.find(keyed.keys)
        self._ids = ids.reshape(len(keyed.starts) - 1, -1)
        self._sources = {
            name: source_positions(name, tokens) for name in attribute_names(method.templates)
        }
        types, begins, confidence = decoded
        scores = score(keyed.numbered(ids), weights.matrix, np.float64)
        self._contest = method.referee(weights, scores, tokens, is_closed, types, begins)

        types, begins = trim_spaces(types, begins, tokens.is_space)
        firsts, lasts = span_edges(types, begins)
        confidences = sure_spans(types, begins, confidence, 0)[2]
        self._found = list(
            zip(firsts.tolist(), (lasts + 1).tolist(), confidences.tolist(), strict=True)
        )

    def explain_entities(self, whole: Span) -> Explanations:
        sure = [(start, end) for start, end, least in self._found if least >= self._threshold]
        return Explanations(self.explain(whole[start:end]) for start, end in sure)

    def explain(self, span: Span) -> Explanation:
        contest = self._contest(range(span.start, span.end))
        contributions = [each for duel in contest.duels for each in self._contributions(duel)]
        contributions += [Contribution(name, amount, at) for at, name, amount in contest.links]
        return Explanation(
            span.doc,
            span,
            " ".join(contest.answer),
            " ".join(contest.runner_up) if contest.duels else None,
            contest.lead,
            [each for each in contributions if each.amount],
            self._note(span) or contest.note,
        )

    def _contributions(self, duel: Duel) -> list[Contribution]:
        """A bag may hold a word twice, and that is one contribution."""
        features = self._ids[duel.row].tolist()
        words: dict[int, list[int]] = {feature: [] for feature in features if feature >= 0}
        for feature, reads in zip(features, self._features.reads, strict=True):
            for attribute, offset in reads if feature >= 0 else ():
                sources = self._sources[attribute]
                if 0 <= duel.row + offset < len(sources) and sources[duel.row + offset] >= 0:
                    words[feature].append(int(sources[duel.row + offset]))
        counts, names = Counter(features), self._weights.features.names
        return [
            Contribution(
                names[feature],
                counts[feature] * duel.difference(self._weights.matrix[feature]),
                duel.token,
                tuple(read),
            )
            for feature, read in words.items()
        ]

    def _note(self, span: Span) -> str:
        if self._is_closed[span.start : span.end].any():
            return "An earlier component has claimed or blocked tokens here."
        for start, end, confidence in self._found:
            if start < span.end and span.start < end and confidence < self._threshold:
                return (
                    f"The entity is dropped: its confidence of {confidence:.3f} is under the "
                    f"threshold of {self._threshold:g}."
                )
        return ""
