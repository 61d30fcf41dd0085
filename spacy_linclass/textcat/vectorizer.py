"""Docs to the categorizer's features, as its settings ask."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from functools import partial

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.cells import cells_of
from spacy_linclass.data.untokenized import about_n_tokens, strings_of
from spacy_linclass.features.attributes.attribute import Values
from spacy_linclass.features.attributes.names import checked_key
from spacy_linclass.features.attributes.vectors import WordVectors
from spacy_linclass.features.documents.characters import CharacterNgrams
from spacy_linclass.features.documents.columns import ColumnFeatures
from spacy_linclass.features.documents.counts import Counts, count_blocks
from spacy_linclass.features.documents.extras import EXTRA
from spacy_linclass.features.documents.fused import FusedNgrams
from spacy_linclass.features.documents.ngrams import WordNgrams
from spacy_linclass.features.documents.pooled_vectors import pooled, word_shares
from spacy_linclass.features.tokens.batches import batches
from spacy_linclass.features.tokens.tokens import TokenReader, Tokens
from spacy_linclass.features.tokens.word_keys import WordKeys, of_docs, of_texts
from spacy_linclass.linear.arrays import Floats
from spacy_linclass.linear.feature_table import BIAS, FeatureTable, Numbering, renumber
from spacy_linclass.linear.rows import stack_rows
from spacy_linclass.textcat.settings import CELL_IN_NAIVE_BAYES, CELL_IN_TFIDF, CategorizerSettings


class Vectorizer:
    """Counts each document's features, in blocks."""

    def __init__(self, settings: CategorizerSettings) -> None:
        self.weighting = settings.weighting
        self.reads_words_alone = settings.attribute == "lower" and not (
            settings.extra_features or settings.vectors or settings.feature_columns
        )
        self._reader = TokenReader()
        self._extractor = settings.extra_features
        self.vectors = WordVectors() if settings.vectors else None
        self._min_count = settings.min_count
        self._ngrams: list[WordNgrams | CharacterNgrams] = []
        if settings.word_ngrams or settings.word_skips:
            sizes = _sizes(settings.word_ngrams)
            self._ngrams.append(WordNgrams(settings.attribute, sizes, settings.word_skips))
        if settings.char_ngrams:
            self._ngrams.append(CharacterNgrams(_sizes(settings.char_ngrams)))
        self._templates = [template for block in self._ngrams for template in block.templates]
        """Each name that stands before an =, with the kinds of the values after it."""
        self._templates += [(EXTRA, [Values.ANY])] if self._extractor else []
        self._feature_columns = settings.feature_columns
        self._has_missed_cells = False
        self._columns = ColumnFeatures(
            settings.feature_columns, _cell_value(settings), dict(self._templates)
        )
        self._templates += self._columns.templates

    def features(self, doc: Doc) -> dict[str, float]:
        """How often each feature occurs, by name."""
        table = FeatureTable()
        row = self.count([doc], table.add).weighted("counts", np.ones(1, dtype=np.float32))
        assert row.values is not None
        keyed = self._columns([cells_of(doc)])  # each occurs once, whatever value the learner sees
        cells = dict.fromkeys(keyed.names_at(np.arange(len(keyed.keys))), 1.0)
        names = (table.names[feature] for feature in row.features[1:])
        return dict(zip(names, row.values[1:].tolist(), strict=True)) | cells

    def parse_feature(self, template: str, values: str) -> tuple[int, str]:
        templates = self._templates
        options = [kinds for name, kinds in templates if name == template]
        if not options:
            names = ", ".join(dict.fromkeys(f"{name}=" for name, _ in templates))
            raise ValueError(
                f"The categorizer has no features named {template!r}. It has {BIAS}, and those "
                f"that start with {names}."
            )
        kinds = min(options, key=lambda option: abs(len(option) - len(values.split(" "))))
        return checked_key(template, kinds, values), f"{template}={values}"

    def words_behind(self, doc: Doc, table: FeatureTable) -> dict[int, list[int]]:
        """For each feature of a single document, the tokens of all its occurrences."""
        words: dict[int, list[int]] = defaultdict(list)
        tokens = self._reader([doc])
        for block in self._ngrams:
            keys, origins = block.origins(tokens)
            for feature, read in zip(table.index.find(keys).tolist(), origins, strict=True):
                words[feature] += read
        return words

    def fused(
        self, table: FeatureTable, idf: Floats, *, counts_unknown: bool = False
    ) -> FusedNgrams:
        """The faster way to the rows, if the features read the words alone."""
        shapes = [shape for x in self._ngrams if isinstance(x, WordNgrams) for shape in x.shapes]
        characters = next((x for x in self._ngrams if isinstance(x, CharacterNgrams)), None)
        return FusedNgrams(table, idf, self.weighting, shapes, characters, counts_unknown)

    def vector_shares(self, doc: Doc) -> tuple[list[int], Floats]:
        """The tokens of a single document that have a vector, and their parts of its pools."""
        assert self.vectors
        return next(word_shares(self.vectors, self._reader([doc])))

    def tokens(self, docs: Sequence[Doc]) -> Tokens:
        return self._reader.of_texts(texts) if (texts := strings_of(docs)) else self._reader(docs)

    def count(self, docs: Sequence[Doc], number: Numbering) -> Counts:
        parts, pools = [], []
        for tokens in map(self.tokens, batches(docs, length=about_n_tokens)):
            parts.append(count_blocks(tokens, self._ngrams, self._extractor, number))
            if self._feature_columns:
                parts[-1].valued.append(number(self._columns(self._cells(tokens.docs))))
            pools += [pooled(self.vectors, tokens)] if self.vectors else []
        return Counts(
            [stack_rows(blocks) for blocks in zip(*(part.counted for part in parts), strict=True)],
            [stack_rows(blocks) for blocks in zip(*(part.valued for part in parts), strict=True)],
            np.concatenate(pools) if pools else None,
        )

    def _cells(self, docs: Sequence[Doc]) -> list[dict[str, str]]:
        rows = list(map(cells_of, docs))
        missing = [name for name in self._feature_columns if any(name not in row for row in rows)]
        if missing and not self._has_missed_cells:
            self._has_missed_cells = True
            warnings.warn(
                f"The model reads the feature columns {missing}, but a text came without them, so "
                "they count as empty. Give a table, or in Python `doc_from_row(nlp, row)`.",
                stacklevel=2,
            )
        return rows

    def count_and_admit(self, docs: Sequence[Doc], table: FeatureTable) -> Counts:
        """Count, and add to the table the features that stand in `min_count` of these documents."""
        if self._min_count == 1:
            return self.count(docs, table.add)
        candidates = FeatureTable()
        counts = self.count(docs, candidates.add)
        is_common = counts.document_frequency(len(candidates)) >= self._min_count
        table.add(candidates.select(np.append(0, np.flatnonzero(is_common))).as_row())
        return counts.map(partial(renumber, new_ids=table.index.find(candidates.index.keys())))


def words_in(docs: Sequence[Doc]) -> WordKeys:
    return of_texts(texts) if (texts := strings_of(docs)) else of_docs(list(docs))


def _cell_value(settings: CategorizerSettings) -> float:
    if settings.weighting == "tfidf":
        return CELL_IN_TFIDF
    return CELL_IN_NAIVE_BAYES if settings.learner.counts_once else 1.0


def _sizes(bounds: list[int]) -> range:
    return range(bounds[0], bounds[1] + 1) if bounds else range(0)
