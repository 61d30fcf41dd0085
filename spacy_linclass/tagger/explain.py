"""Why the tokens of one document got their tags."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc, Span

from spacy_linclass.data.explanation import Contribution, Explanation, Explanations
from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.attributes.catalog import get_attribute
from spacy_linclass.features.attributes.origins import origins
from spacy_linclass.features.attributes.vectors import words_of
from spacy_linclass.features.templates.parsing import LABEL
from spacy_linclass.features.templates.vector_window import OFFSETS, TEMPLATES
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags, Ids
from spacy_linclass.tagger.comparison import Comparison, Decision, TargetSpan
from spacy_linclass.tagger.descriptions import (
    contribution,
    describe_answer,
    describe_runner_up,
    edges_verdict,
    entity_verdict,
)
from spacy_linclass.tagger.method import Decoder, Method

OTHERS = "the runners-up"
ONE_BY_ONE = "Each token is set against its own runner-up."

COMMON_SHARE, FEWEST_ROWS = 0.8, 50
"""A feature is common if this share of a text's tokens has it, in a text of at least so many."""


class Explainer:
    """Splits the lead of a decoder's answer over its runner-up among the features."""

    def __init__(
        self,
        method: Method,
        decoder: Decoder,
        tokens: Tokens,
        is_blocked: Flags,
        found: Spans,
        threshold: float,
    ) -> None:
        self._weights, self._is_blocked, self._threshold = decoder.weights, is_blocked, threshold
        self._slots = method.templates.slots
        positions, table = method.positions(tokens), self._weights.features
        keyed = method.templates.rows(positions)
        ids = table.index.find(keyed.keys)
        self._features = ids.reshape(-1, len(self._slots))
        self._common = _common(self._features)
        self._origins = {
            column: origins(get_attribute(name), tokens)
            for column, name in enumerate(method.templates.attributes)
            if name != LABEL
        }
        rows = method.rows(tokens, table.find)
        self._embeddings = rows.embeddings
        self._words = (
            [tokens.lexicon.values[i] for i in words_of(tokens)] if rows.embeddings else []
        )
        scores = self._weights.score(rows, np.float64)
        self._comparer = decoder.comparer(tokens, is_blocked, scores)
        self._found, self.labels = found, method.labels

    def explain_entities(self, doc: Doc) -> Explanations:
        kept = self._found[self._found.reach(self._threshold)]
        return Explanations(self.explain(doc[start:end]) for start, end, _ in sorted(kept.as_set()))

    def found_at(self, span: Span) -> Spans:
        """The entities that overlap it, whatever their confidence."""
        first = np.searchsorted(self._found.ends, span.start, side="right")
        return self._found[np.arange(first, np.searchsorted(self._found.starts, span.end))]

    def explain(self, span: Span) -> Explanation:
        """A span with a label that it did not get is compared with that label."""
        found = self.found_at(span)
        places, at = sorted(found.as_set()), range(span.start, span.end)
        entities = [Span(span.doc, start, end, self.labels[k]) for start, end, k in places]
        answers = list(zip(entities, found.confidences.tolist(), strict=True))
        label = self.labels.index(span.label_) if span.label_ in self.labels else None
        edges, remark = None, "Second comes {}."
        if places and places[0][:2] == (span.start, span.end) and label in (None, places[0][2]):
            comparison = self._comparer.with_other_labels(at, places[0][2])
            edges = self._edges(entities[0], places[0][2])
            remark = "It is compared with {}, the best answer without that label."
        elif label is None:
            comparison = self._comparer.with_second_best(at)
        else:
            comparison = self._comparer.with_target(at, TargetSpan(label, places))
            if comparison.second == (span.start, span.end, label):
                remark = "It is compared with {}."
        second = describe_runner_up(comparison.second, self.labels, span, entities)
        remark = remark.format(second) if comparison.decisions else "Nothing else is allowed there."
        return replace(
            self._explanation(comparison, span),
            note=self._note(span, found) or ONE_BY_ONE * comparison.is_summed,
            verdict=f"{entity_verdict(span, answers, self._threshold)} {remark}",
            sides=(describe_answer(span, entities), OTHERS if comparison.is_summed else second),
            edges=edges,
        )

    def _edges(self, entity: Span, label: int) -> Explanation | None:
        comparison = self._comparer.with_other_edges(range(entity.start, entity.end), label)
        if not comparison.decisions:
            return None
        second = describe_runner_up(comparison.second, self.labels, entity, [entity])
        return replace(
            self._explanation(comparison, entity),
            verdict=edges_verdict(second, comparison.lead),
            sides=("these edges", second),
        )

    def _explanation(self, comparison: Comparison, span: Span) -> Explanation:
        decisions = comparison.decisions
        amounts = [each for decision in decisions for each in self._split(decision, span)]
        amounts += [each for decision in decisions for each in self._vectors(decision, span)]
        amounts += [
            contribution(name, amount, span, at, at)
            for at, name, amount in comparison.decoder_terms
        ]
        return Explanation(
            span.doc,
            span,
            " ".join(comparison.answer),
            " ".join(comparison.runner_up) if decisions else None,
            comparison.lead,
            [each for each in amounts if each.amount],
        )

    def _split(self, decision: Decision, span: Span) -> list[Contribution]:
        """A bag may hold a word twice, and that is one contribution."""
        features = self._features[decision.row].tolist()
        words: dict[int, list[int]] = {feature: [] for feature in features if feature >= 0}
        for feature, slot in zip(features, self._slots, strict=True):
            for column, offset in slot.terms if feature >= 0 else ():
                read_from, token = self._origins[column], decision.row + offset
                if 0 <= token < len(read_from) and read_from[token] >= 0:
                    words[feature].append(int(read_from[token]))
        counts, names = Counter(features), self._weights.features.names
        return [
            contribution(
                names[feature],
                counts[feature] * decision.lead(self._weights.row(feature)),
                span,
                decision.token,
                decision.row,
                read,
                is_common=feature in self._common,
            )
            for feature, read in words.items()
        ]

    def _vectors(self, decision: Decision, span: Span) -> Iterator[Contribution]:
        """All the dimensions of one word's vector are one contribution."""
        if not (embeddings := self._embeddings):
            return
        values = embeddings.table[embeddings.ids[decision.row]].astype(np.float64)
        features = embeddings.features.reshape(values.shape)
        for template, offset, vector, own in zip(TEMPLATES, OFFSETS, values, features, strict=True):
            if vector.any():
                word, scores = (
                    decision.row + offset,
                    vector[own >= 0] @ self._weights.row(own[own >= 0]),
                )
                name = f"{template}={self._words[word]}"
                amount = decision.lead(scores)
                yield contribution(name, amount, span, decision.token, decision.row, (word,))

    def _note(self, span: Span, found: Spans) -> str:
        if self._is_blocked[span.start : span.end].any():
            return "An earlier component has claimed or blocked tokens here."
        if len(dropped := found[~found.reach(self._threshold)]):
            return (
                f"The entity is dropped: its confidence of {dropped.confidences[0]:.3f} is under "
                f"the threshold of {self._threshold:g}."
            )
        return ""


def _common(features: Ids) -> set[int]:
    """From a row of features for each token. A bag may hold one twice."""
    if len(features) < FEWEST_ROWS:
        return set()
    ordered = np.sort(features, axis=1)
    ids, counts = np.unique(ordered[np.diff(ordered, prepend=-1) > 0], return_counts=True)
    return set(ids[counts >= COMMON_SHARE * len(features)].tolist())
