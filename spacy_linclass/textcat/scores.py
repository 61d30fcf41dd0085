"""Documents to their raw scores, under one version of the weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.documents.counts import Counts
from spacy_linclass.features.documents.fused import FusedNgrams
from spacy_linclass.features.tokens.word_keys import WordKeys, of_docs
from spacy_linclass.linear.arrays import Doubles, Flags
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.textcat.statistics import Statistics
from spacy_linclass.textcat.vectorizer import Vectorizer

Texts = Sequence[Doc] | WordKeys
"""Words will do only where the features read the words alone."""


class DocumentScores:
    """The bias, plus each block's rows times the weights."""

    def __init__(self, vectorizer: Vectorizer, statistics: Statistics, weights: Weights) -> None:
        self.weights = weights
        self._vectorizer, self._statistics = vectorizer, statistics
        # Rows of unit length give small sums, for which single precision is enough, and faster.
        self._precision = np.float32 if vectorizer.weighting == "tfidf" else np.float64

    def of(self, texts: Texts) -> Doubles:
        if not len(texts):
            return np.zeros((0, self.weights.n_outputs))
        if isinstance(texts := self._for_fusing(texts), WordKeys):
            return self.weights.score(self._fused(texts), self._precision).astype(np.float64)
        return self.of_counts(self._vectorizer.count(texts, self.weights.features.find))

    def _for_fusing(self, texts: Texts) -> Texts:
        """Their words, if those are all that the features read."""
        if isinstance(texts, WordKeys) or not self._vectorizer.reads_words_alone:
            return texts
        return of_docs(list(texts))

    @cached_property
    def _fused(self) -> FusedNgrams:
        return self._vectorizer.fused(self.weights.features, self._statistics.idf)

    @cached_property
    def _fused_with_unknown(self) -> FusedNgrams:
        table, idf = self.weights.features, self._statistics.idf
        return self._vectorizer.fused(table, idf, counts_unknown=True)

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

    def with_unknown(self, texts: Texts) -> tuple[Doubles, Rows, Flags]:
        """The scores if unknown features count in the length of a row too; those rows; and which
        of their entries are known."""
        table, statistics, embeddings = self.weights.features, self._statistics, None
        if isinstance(texts := self._for_fusing(texts), WordKeys):
            rows = self._fused_with_unknown(texts)
        else:
            counts = self._vectorizer.count(texts, partial(table.find, unknown=Index()))
            rows = counts.weighted(self._vectorizer.weighting, statistics.idf)
            embeddings = statistics.embeddings(counts, table.find)
        assert rows.values is not None
        is_known = rows.features < len(table)
        known = Rows(rows.starts, rows.features * is_known, rows.values * is_known, embeddings)
        return self.weights.score(known, np.float64), rows, is_known
