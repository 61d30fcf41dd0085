"""Why the tokens of one document got their tags."""

from collections import Counter
from collections.abc import Iterator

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
from spacy_linclass.linear.arrays import Flags
from spacy_linclass.tagger.comparison import Decision, TargetSpan
from spacy_linclass.tagger.descriptions import (
    contribution,
    describe_answer,
    describe_runner_up,
    entity_verdict,
)
from spacy_linclass.tagger.method import Decoder, Method

OTHERS = "the runners-up"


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
        self._compare = decoder.comparer(tokens, is_blocked, scores)
        self._found, self._labels = found, method.labels

    def explain_entities(self, doc: Doc) -> Explanations:
        kept = self._found[self._found.reach(self._threshold)]
        return Explanations(self.explain(doc[start:end]) for start, end, _ in sorted(kept.as_set()))

    def explain(self, span: Span) -> Explanation:
        """A span with a label that it did not get is compared with that label."""
        found = self._found
        found = found[(found.starts < span.end) & (span.start < found.ends)]
        places, target = sorted(found.as_set()), None
        if span.label_ in self._labels:
            label = self._labels.index(span.label_)
            target = None if (span.start, span.end, label) in places else TargetSpan(label, places)
        comparison = self._compare(range(span.start, span.end), target)
        decisions = comparison.decisions
        amounts = [each for decision in decisions for each in self._split(decision, span)]
        amounts += [each for decision in decisions for each in self._vectors(decision, span)]
        amounts += [
            contribution(name, amount, span, at, at) for at, name, amount in comparison.transitions
        ]
        entities = [Span(span.doc, start, end, self._labels[k]) for start, end, k in places]
        answers = list(zip(entities, found.confidences.tolist(), strict=True))
        verdict = entity_verdict(span, answers, self._threshold)
        runner_up = comparison.second
        second = describe_runner_up(runner_up, self._labels, span, entities)
        if not decisions:
            verdict += " Nothing else is allowed there."
        elif target and runner_up == (span.start, span.end, target.label):
            verdict += f" It is compared with {second}."
        else:
            verdict += f" Second comes {second}."
        return Explanation(
            span.doc,
            span,
            " ".join(comparison.answer),
            " ".join(comparison.runner_up) if decisions else None,
            comparison.lead,
            [each for each in amounts if each.amount],
            self._note(span, found) or comparison.note,
            verdict,
            (describe_answer(span, entities), OTHERS if comparison.note else second),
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
