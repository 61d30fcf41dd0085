"""Docs to the categorizer's features, as its settings ask."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.features.characters import CharacterNgrams
from spacy_linclass.features.document_features import Counts, count_blocks
from spacy_linclass.features.extras import EXTRA, Extractor
from spacy_linclass.features.lexicon import Lexicon
from spacy_linclass.features.ngrams import WordNgrams
from spacy_linclass.features.tokens import Tokens
from spacy_linclass.linear.feature_table import FeatureTable, Numbering, renumber
from spacy_linclass.linear.rows import stack_rows
from spacy_linclass.pipeline.categorizer_settings import CategorizerSettings, sizes_of
from spacy_linclass.pipeline.examples import batches


class Vectorizer:
    def __init__(self, settings: CategorizerSettings, extractor: Extractor | None) -> None:
        self._extractor = extractor
        self._min_count = settings.min_count
        self._max_features = settings.max_features
        self._has_warned = False
        self._ngrams: list[WordNgrams | CharacterNgrams] = []
        if settings.word_ngrams or settings.word_skips:
            sizes = sizes_of(settings.word_ngrams)
            self._ngrams.append(WordNgrams(settings.attribute, sizes, settings.word_skips))
        if settings.char_ngrams:
            self._ngrams.append(CharacterNgrams(sizes_of(settings.char_ngrams)))

    @property
    def templates(self) -> list[tuple[str, list[str]]]:
        """Each name that stands before an =, with the attributes of the values after it."""
        extra = [(EXTRA, [EXTRA])] if self._extractor else []
        return [template for block in self._ngrams for template in block.templates] + extra

    def words_behind(self, tokens: Tokens, table: FeatureTable) -> dict[int, list[int]]:
        """For each feature of a single document, the tokens of all its occurrences."""
        words: dict[int, list[int]] = defaultdict(list)
        for block in self._ngrams:
            keys, sources = block.sources(tokens)
            for feature, read in zip(table.index.find(keys).tolist(), sources, strict=True):
                words[feature] += read
        return words

    def count(self, docs: Sequence[Doc], lexicon: Lexicon, number: Numbering) -> Counts:
        parts = [
            count_blocks(Tokens(batch, lexicon), self._ngrams, self._extractor, number)
            for batch in batches(docs)
        ]
        return Counts(
            [stack_rows(blocks) for blocks in zip(*(part.counted for part in parts), strict=True)],
            [stack_rows(blocks) for blocks in zip(*(part.valued for part in parts), strict=True)],
        )

    def count_and_admit(self, docs: Sequence[Doc], lexicon: Lexicon, table: FeatureTable) -> Counts:
        """Count, and add to the table the features that stand in `min_count` of these documents."""
        if len(table) >= self._max_features:
            if not self._has_warned:
                self._has_warned = True
                warnings.warn(
                    f"The model has {len(table):,} features and takes no new ones, so that memory "
                    "stays bounded. Raise `max_features` to let it grow.",
                    stacklevel=2,
                )
            return self.count(docs, lexicon, table.find)
        if self._min_count == 1:
            return self.count(docs, lexicon, table.add)
        candidates = FeatureTable()
        counts = self.count(docs, lexicon, candidates.add)
        is_common = counts.document_frequency(len(candidates)) >= self._min_count
        table.add(candidates.select(np.append(0, np.flatnonzero(is_common))).as_row())
        return counts.map(partial(renumber, new_ids=table.index.find(candidates.index.keys())))
