"""`linclass_textcat`: one row of n-grams for each document, and one label for each row."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.attributes import get_attribute
from spacy_linclass.features.ngrams import WordNgrams
from spacy_linclass.features.weighting import WEIGHTINGS, inverse_document_frequency, weigh
from spacy_linclass.learners.learner import Problem
from spacy_linclass.linear.arrays import Floats, one_hot
from spacy_linclass.linear.feature_table import FeatureTable, KeyedRows
from spacy_linclass.linear.model_file import pack_matrix, unpack_matrix
from spacy_linclass.linear.pooling import count_features
from spacy_linclass.linear.products import score
from spacy_linclass.linear.rows import Rows, stack_rows, with_bias
from spacy_linclass.pipeline.component import LinearComponent
from spacy_linclass.pipeline.examples import Pair, after_earlier_components, batches, describe
from spacy_linclass.pipeline.settings import Settings, check_choice

MAX_NGRAM = 10


@dataclass
class CategorizerSettings(Settings):
    attribute: str
    word_ngrams: list[int]
    weighting: str

    def __post_init__(self) -> None:
        super().__post_init__()
        get_attribute(self.attribute)
        check_choice("weighting", self.weighting, WEIGHTINGS)
        sizes = self.word_ngrams = [int(size) for size in self.word_ngrams]
        if len(sizes) != 2 or not 1 <= sizes[0] <= sizes[1] <= MAX_NGRAM:
            raise ValueError(
                f"`word_ngrams` must be the shortest and the longest n-gram, from 1 to "
                f"{MAX_NGRAM}, such as [1, 2]; not {sizes}."
            )


class Categorizer(LinearComponent[CategorizerSettings]):
    kind = "linclass_textcat"
    main_score = "cats_micro_f"
    drops_idle_features = False

    def features(self, doc: Doc) -> dict[str, int]:
        """How often each feature occurs, by name."""
        table = FeatureTable()
        counts = self._counts([doc], table.add)
        assert counts.values is not None
        return {table.names[f]: int(n) for f, n in zip(counts.features, counts.values, strict=True)}

    def _reset(self) -> None:
        super()._reset()
        shortest, longest = self._settings.word_ngrams
        self._ngrams = WordNgrams(self._settings.attribute, range(shortest, longest + 1))
        self._idf: Floats = np.ones(1, dtype=np.float32)

    def _n_outputs(self) -> int:
        return len(self._labels)

    def _gold_labels(self, examples: Sequence[Pair]) -> set[str]:
        return {label for example in examples for label in example.reference.cats}

    def _study_corpus(self, examples: Sequence[Pair], *, prepared: bool) -> None:
        annotated = [example for example in examples if example.reference.cats]
        if annotated and self._settings.weighting == "tfidf":
            if not prepared:
                annotated = after_earlier_components(self._nlp, self, annotated)
            counts = self._counts(
                [example.predicted for example in annotated], self.model.features.add
            )
            self._idf = inverse_document_frequency(counts, len(self.model.features) + 1)

    def _problem(self, examples: Sequence[Pair]) -> Problem | None:
        column_of = {label: column for column, label in enumerate(self._labels)}
        docs, columns = [], []
        for number, example in enumerate(examples):
            true = [label for label, value in example.reference.cats.items() if value >= 0.5]
            if len(true) > 1:
                raise ValueError(f"{describe(number, example)} has several true labels: {true}.")
            if true:
                docs.append(example.predicted)
                columns.append(column_of[true[0]])
        if not docs:
            return None
        gold = one_hot(columns, len(self._labels))
        rows = self._rows(docs, self.model.features.add)
        return Problem(rows, gold, np.arange(len(docs) + 1, dtype=np.int64))

    def _annotate(self, docs: Sequence[Doc]) -> None:
        weights = self.model.weights
        scores = score(self._rows(docs, weights.features.find), weights.matrix, np.float64)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        for doc, shares in zip(
            docs, (odds / odds.sum(axis=1, keepdims=True)).tolist(), strict=True
        ):
            doc.cats.update(zip(self._labels, shares, strict=True))

    def _counts(self, docs: Sequence[Doc], number: Callable[[KeyedRows], Rows]) -> Rows:
        parts = [
            count_features(number(self._ngrams(self._tokens(batch)))) for batch in batches(docs)
        ]
        return stack_rows(parts)

    def _rows(self, docs: Sequence[Doc], number: Callable[[KeyedRows], Rows]) -> Rows:
        return with_bias(weigh(self._counts(docs, number), self._settings.weighting, self._idf))

    def _to_dict(self) -> dict[str, Any]:
        return super()._to_dict() | {"idf": [len(self._idf), pack_matrix(self._idf)]}

    def _restore(self, content: dict[str, Any]) -> None:
        super()._restore(content)
        length, packed = content["idf"]
        self._idf = unpack_matrix(packed, 1, length)[0]
