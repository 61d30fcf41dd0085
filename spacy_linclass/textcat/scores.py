"""Documents to their raw scores, under one version of the weights."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.documents.counts import Counts
from spacy_linclass.features.documents.fused import FusedNgrams
from spacy_linclass.features.tokens.word_keys import WordKeys
from spacy_linclass.linear.arrays import Doubles
from spacy_linclass.linear.feature_table import without_unknown
from spacy_linclass.linear.index import Index
from spacy_linclass.linear.rows import Rows
from spacy_linclass.linear.weights import Weights
from spacy_linclass.textcat.confidence import known_shares
from spacy_linclass.textcat.statistics import Statistics
from spacy_linclass.textcat.vectorizer import Vectorizer, words_in

Texts = Sequence[Doc] | WordKeys
"""Words will do only where the features read the words alone."""


class WithUnknown(NamedTuple):
    """Documents' scores, and what their confidence takes from the features that the model lacks."""

    scores: Doubles
    diluted: Doubles
    """The scores if unknown features count in the length of a row too."""
    known_shares: Doubles


class DocumentScores:
    """The bias, plus each block's rows times the weights."""

    def __init__(self, vectorizer: Vectorizer, statistics: Statistics, weights: Weights) -> None:
        self.weights = weights
        self._vectorizer, self._statistics = vectorizer, statistics
        # Rows of unit length give small sums, for which single precision is enough, and faster.
        self._precision = np.float32 if vectorizer.weighting == "tfidf" else np.float64
        self._idle: dict[bool, list[FusedNgrams]] = {False: [], True: []}

    def of(self, texts: Texts) -> Doubles:
        if not len(texts):
            return np.zeros((0, self.weights.n_outputs))
        if isinstance(texts := self._for_fusing(texts), WordKeys):
            return self._score(self._fused(texts, counts_unknown=False)[0])
        return self.of_counts(self._vectorizer.count(texts, self.weights.features.find))

    def _for_fusing(self, texts: Texts) -> Texts:
        """Their words, if those are all that the features read."""
        if isinstance(texts, WordKeys) or not self._vectorizer.reads_words_alone:
            return texts
        return words_in(texts)

    def _fused(
        self, words: WordKeys, *, counts_unknown: bool
    ) -> tuple[Rows, tuple[Doubles, Rows, Doubles] | None]:
        """Each thread takes a kernel that no other is using."""
        try:
            kernel = self._idle[counts_unknown].pop()
        except IndexError:
            table, idf = self.weights.features, self._statistics.idf
            kernel = self._vectorizer.fused(table, idf, counts_unknown=counts_unknown)
        result = kernel(words)
        self._idle[counts_unknown].append(kernel)
        return result

    def _score(self, rows: Rows) -> Doubles:
        return self.weights.score(rows, self._precision).astype(np.float64)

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

    def with_unknown(self, texts: Texts) -> WithUnknown:
        if isinstance(texts := self._for_fusing(texts), WordKeys):
            rows, dilution = self._fused(texts, counts_unknown=True)
            assert dilution
            scores, (factors, rest, shares) = self._score(rows), dilution
            return WithUnknown(scores, factors[:, None] * scores + self._score(rest), shares)
        table, statistics = self.weights.features, self._statistics
        counts = self._vectorizer.count(texts, partial(table.find, unknown=Index()))
        rows = counts.weighted(self._vectorizer.weighting, statistics.idf)
        assert rows.values is not None
        is_known, embeddings = rows.features < len(table), statistics.embeddings(counts, table.find)
        known = Rows(rows.starts, rows.features * is_known, rows.values * is_known, embeddings)
        return WithUnknown(
            self.of_counts(counts.map(partial(_known_part, n_features=len(table)))),
            self.weights.score(known, np.float64),
            known_shares(rows, is_known, statistics.idf),
        )


def _known_part(rows: Rows, n_features: int) -> Rows:
    return without_unknown(
        replace(rows, features=np.where(rows.features < n_features, rows.features, -1))
    )
