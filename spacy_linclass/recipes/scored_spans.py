"""Which predicted and which gold spans a pipeline is scored on."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_linclass.formats.data_warnings import OVERLAPPING
from spacy_linclass.formats.gold_spans import (
    Offsets,
    gold_key,
    gold_mentions,
    is_annotated,
    offsets_of,
    spans_in,
    unknown_stretches,
)
from spacy_linclass.formats.mentions import lost_mentions
from spacy_linclass.recipes.answers import fields_of
from spacy_linclass.recipes.spans import our_taggers, predicted_spans


class Compared(NamedTuple):
    """One document's spans, in characters."""

    example: Example
    gold: Collection[Offsets]
    found: Collection[Offsets]
    unknown: Sequence[tuple[int, int]]
    overlapping: Collection[Offsets]
    """The gold that the pipeline cannot express, because it writes to `doc.ents` alone."""


class SpanReader:
    """By default it reads the labels of our taggers, or of all components if there is none."""

    def __init__(
        self,
        nlp: Language,
        docs: Sequence[Doc],
        fields: Sequence[str] | None = None,
        names: Sequence[str] | None = None,
    ) -> None:
        """`names` are the only components to score."""
        self._nlp, self._fields = nlp, fields
        self._taggers = [
            x for name, x in our_taggers(nlp).items() if names is None or name in names
        ]
        self._is_idle = names is not None and not self._taggers
        self._keys = {tagger.spans_key for tagger in self._taggers} or {None}
        self._gold_keys = {gold_key(docs, key) for key in self._keys}

    def labels(self) -> Sequence[str] | None:
        """None if nothing predicts spans."""
        if self._is_idle or not fields_of(self._nlp):
            return None
        if self._fields is not None:
            return self._fields
        return sorted({x for tagger in self._taggers for x in tagger.labels}) or fields_of(
            self._nlp
        )

    def is_tagged(self, doc: Doc) -> bool:
        return any(is_annotated(doc, key) for key in self._gold_keys)

    def compared(self, examples: Sequence[Example]) -> list[Compared]:
        # Gold that is another component's job is left out. A label that none knows is a miss.
        foreign = set(fields_of(self._nlp)).difference(self.labels() or ())
        ignored = foreign if self._fields is None else set()
        return [self._compared(x, ignored) for x in examples if self.is_tagged(x.reference)]

    def _compared(self, example: Example, ignored: set[str]) -> Compared:
        doc = example.reference
        keys = [key for key in self._gold_keys if is_annotated(doc, key)]
        return Compared(
            example,
            {each for key in keys for each in gold_mentions(doc, key) if each[2] not in ignored},
            self._found(example.predicted),
            [stretch for key in keys for stretch in unknown_stretches(doc, key)],
            set(lost_mentions(doc, OVERLAPPING)) if self._keys == {None} else (),
        )

    def _found(self, doc: Doc) -> list[Offsets]:
        if self._fields is None and self._taggers:
            return offsets_of(
                span
                for tagger in self._taggers
                for span in spans_in(doc, tagger.spans_key)
                if span.label_ in tagger.labels
            )
        spans, fields = predicted_spans(self._nlp, doc), self._fields
        return offsets_of(span for span in spans if fields is None or span.label_ in fields)
