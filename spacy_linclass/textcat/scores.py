"""Documents to their raw scores, under one version of the weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.documents.counts import Counts
from spacy_linclass.features.documents.fused import FusedNgrams
from spacy_linclass.features.tokens.word_keys import WordKeys, of_docs
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.linear.feature_table import KeyedRows
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.textcat.statistics import Statistics
from spacy_linclass.textcat.vectorizer import Vectorizer


class DocumentScores:
    """The bias, plus each block's rows times the weights."""

    def __init__(self, vectorizer: Vectorizer, statistics: Statistics, weights: Weights) -> None:
        self.weights = weights
        self._vectorizer, self._statistics = vectorizer, statistics
        # Rows of unit length give small sums, for which single precision is enough, and faster.
        self._precision = np.float32 if vectorizer.weighting == "tfidf" else np.float64

    def of_docs(self, docs: Sequence[Doc]) -> Doubles:
        if not docs:
            return np.zeros((0, self.weights.n_outputs))
        if self._vectorizer.reads_words_alone:
            return self.of_words(of_docs(list(docs)))
        return self.of_counts(self._vectorizer.count(docs, self.weights.features.find))

    def of_words(self, words: WordKeys) -> Doubles:
        return self.weights.score(self._fused(words), self._precision).astype(np.float64)

    @cached_property
    def _fused(self) -> FusedNgrams:
        return self._vectorizer.fused(self.weights.features, self._statistics.idf)

    def of_counts(self, counts: Counts) -> Doubles:
        weights, statistics = self.weights, self._statistics
        blocks = counts.weighted_blocks(self._vectorizer.weighting, statistics.idf)
        blocks[0] = replace(
            blocks[0], embeddings=statistics.embeddings(counts, weights.features.find)
        )
        scores = np.tile(weights.row(0).astype(np.float64), (len(blocks[0]), 1))
        for block in blocks:
            scores += weights.score(block, self._precision)
        return scores

    def with_unknown(self, docs: Sequence[Doc]) -> tuple[Doubles, Rows, Flags]:
        """The scores if unknown features count in the length of a row too; those rows; and which
        of their entries are known."""
        table, statistics, unknown = self.weights.features, self._statistics, Index()

        def number(keyed: KeyedRows) -> Rows:
            ids = table.index.find(keyed.keys)
            is_new = (ids < 0) & (keyed.keys != 0)
            ids[is_new] = len(table) + unknown.add(keyed.keys[is_new])[0]
            return keyed.numbered(ids)

        counts = self._vectorizer.count(docs, number)
        rows = counts.weighted(self._vectorizer.weighting, statistics.idf)
        assert rows.values is not None
        is_known, embeddings = rows.features < len(table), statistics.embeddings(counts, table.find)
        known = Rows(rows.starts, rows.features * is_known, rows.values * is_known, embeddings)
        return self.weights.score(known, np.float64), rows, is_known
