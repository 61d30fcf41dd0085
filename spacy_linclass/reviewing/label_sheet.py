"""Texts to label, in rows that the readers take back once the labels are filled in.

The guesses stand in columns that no reader takes for gold, so a row that nobody has touched is
left out of training.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from spacy_linclass.corrections.passages import Passage
from spacy_linclass.corrections.sheet import NOT_LABELLED, key_of
from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.keys import READING
from spacy_linclass.data.origin import text_cells_of
from spacy_linclass.data.prediction import DIGITS
from spacy_linclass.formats.columns import column_number
from spacy_linclass.formats.rows.cells import joined_text
from spacy_linclass.formats.spreadsheet import (
    CORRECTION,
    GUESS,
    KEY,
    TAGGED,
    csv_line,
    escaped,
    names_beside,
)
from spacy_linclass.pipeline.components import categorizers_of, columns_of, fields_of
from spacy_linclass.reviewing.findings import Candidate, Document


class LabelSheet:
    """The file of texts to label. It has the columns of training, so the same flags read both."""

    def __init__(self, nlp: Language, docs: Mapping[Document, Doc]) -> None:
        self._docs, self._categorizers = docs, categorizers_of(nlp)
        self.fields = fields_of(nlp)
        self._has_entities = bool(self.fields)
        reading, (texts, self._features) = READING.get(nlp), columns_of(nlp)
        is_named = texts[1:] or self._features or _is_name(reading.get("text_column"))
        self._texts = texts if texts and is_named else ("text",)
        self._separator = reading.get("label_separator")
        label = reading["label_column"] if _is_name(reading.get("label_column")) else "label"
        several = [each.name for each in self._categorizers] if self._categorizers[1:] else []
        self._labels = names_beside([*self._texts, *self._features], several or [label])

    @property
    def choices(self) -> list[tuple[Sequence[str], bool]]:
        """Each categorizer's labels, and whether they are exclusive."""
        return [(each.labels, each.is_exclusive) for each in self._categorizers]

    def features(self, candidate: Candidate) -> dict[str, str]:
        cells = cells_of(self._docs[candidate.document])
        return {name: cells.get(name, "") for name in self._features}

    def rows(self, candidates: Sequence[Candidate]) -> Iterator[dict[str, Any]]:
        names = self._labels[: len(self._categorizers)] + ["entities"] * self._has_entities
        for each in candidates:
            cells = [*self._inputs(each), *[None] * len(names), *self._guesses(each)]
            yield dict(zip(self._header(names), [*cells, *self._last(each), None], strict=True))

    def csv(self, candidates: Sequence[Candidate]) -> Iterator[str]:
        """It has one column for gold. Of a model with both kinds, that is the categories'."""
        blanks = ["" if x.is_exclusive else NOT_LABELLED for x in self._categorizers] or [""]
        yield csv_line(map(escaped, self._header(self._labels)))
        for each in candidates:
            guesses = map(self._cell, self._guesses(each)[: len(blanks)])
            last = map(str, self._last(each))
            yield csv_line(map(escaped, [*self._inputs(each), *blanks, *guesses, *last, ""]))

    def _last(self, candidate: Candidate) -> list[Any]:
        """The confidence, the key and any tagged text."""
        text, spans = candidate.document.text, [x.span for x in candidate.guesses if x.span]
        tagged = [Passage(0, len(text), spans).tagged(text)] * self._has_entities
        return [round(candidate.confidence, DIGITS), key_of(text, *tagged), *tagged]

    def _header(self, labels: Sequence[str]) -> list[str]:
        guesses = [f"{GUESS} ({name})" for name in labels] if labels[1:] else [GUESS]
        theirs = [*self._texts, *self._features, *labels]
        id, confidence = names_beside(theirs, ["id", "confidence"])
        last = names_beside(theirs, [KEY, *[TAGGED] * self._has_entities, CORRECTION])
        return [id, *theirs, *guesses, confidence, *last]

    def _inputs(self, candidate: Candidate) -> list[str]:
        """A text whose own cells are not known stands whole in the first column."""
        document = candidate.document
        texts = text_cells_of(self._docs[document])
        if len(texts) != len(self._texts) or joined_text(texts) != document.text:
            texts = (document.text, *[""] * len(self._texts[1:]))
        return [document.id, *texts, *self.features(candidate).values()]

    def _guesses(self, candidate: Candidate) -> list[Any]:
        """One for each categorizer, and then the list of entities."""
        labels = [
            guess.label if categorizer.is_exclusive else list(guess.answer)
            for categorizer, guess in zip(self._categorizers, candidate.guesses, strict=False)
        ]
        entities = [
            {"start": x.span.start, "end": x.span.end, "label": x.label, "text": x.text}
            for x in candidate.guesses
            if x.span
        ]
        return [*labels, *[entities] * self._has_entities]

    def _cell(self, guess: Any) -> str:
        if self._separator and self._categorizers and guess and isinstance(guess, list):
            return str(self._separator.join(guess))
        return guess if isinstance(guess, str) else json.dumps(guess, ensure_ascii=False)


def _is_name(column: Any) -> bool:
    """Whether it names one column, and is neither a number nor a list."""
    return isinstance(column, str) and column_number(column) is None and "," not in column
