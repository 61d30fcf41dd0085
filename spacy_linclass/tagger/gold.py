"""What the tagger learns from."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.decoding.spans import Spans
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Flags


class TaggedDoc(NamedTuple):
    """A Doc to read features from, and apart from it its gold."""

    doc: Doc
    entities: list[tuple[int, int, str]]
    """The start, the end and the label of each, in tokens."""
    is_known: Flags
    """For each token, whether it is annotated."""
    misaligned: Sequence[str] = ()
    """The label of each gold entity that these tokens cannot express."""

    def n_tokens(self) -> int:
        return len(self.doc)

    def with_only(self, labels: Sequence[str]) -> "TaggedDoc":
        return self._replace(
            entities=[entity for entity in self.entities if entity[2] in labels],
            misaligned=[label for label in self.misaligned if label in labels],
        )


class GoldBatch(NamedTuple):
    """Tagged Docs laid end to end."""

    tokens: Tokens
    spans: Spans
    is_known: Flags

    @classmethod
    def of(cls, docs: Sequence[TaggedDoc], tokens: Tokens, labels: Sequence[str]) -> "GoldBatch":
        """A label that is not among `labels` gets a type that no decoder gives."""
        all_labels = [*labels, *sorted(labels_in(docs).difference(labels))]
        type_of = {label: number for number, label in enumerate(all_labels)}
        spans = Spans.of(
            (first + start, first + end, type_of[label])
            for first, each in zip(tokens.starts[:-1].tolist(), docs, strict=True)
            for start, end, label in each.entities
        )
        is_known = np.concatenate([each.is_known for each in docs])
        return cls(tokens, spans.trimmed(tokens.is_space), is_known)


def labels_in(docs: Sequence[TaggedDoc]) -> set[str]:
    aligned = {label for each in docs for _, _, label in each.entities}
    return aligned.union(*(each.misaligned for each in docs))


def without_overlaps(docs: Sequence[TaggedDoc]) -> list[TaggedDoc]:
    """Of gold spans that overlap, the longest stays."""
    result = [each._replace(entities=outermost(each.entities)) for each in docs]
    if any(len(a.entities) < len(b.entities) for a, b in zip(result, docs, strict=True)):
        warnings.warn(
            "Some gold spans overlap a longer one, and are left out. To learn both, give them "
            "different labels, and train afresh with `spans_key`.",
            stacklevel=2,
        )
    return result


def outermost(entities: Sequence[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    kept, taken = [], set[int]()
    for start, end, label in sorted(entities, key=lambda entity: entity[0] - entity[1]):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            kept.append((start, end, label))
    return sorted(kept)


def warn_of_misaligned(docs: Sequence[TaggedDoc]) -> None:
    if n_lost := sum(len(each.misaligned) for each in docs):
        n_gold = n_lost + sum(len(each.entities) for each in docs)
        warnings.warn(
            f"{n_lost} of {n_gold} gold entities miss the token edges, and the tagger cannot learn "
            "them. Try a finer tokenizer, such as spacy_linclass.Tokenizer.v1.",
            stacklevel=2,
        )
