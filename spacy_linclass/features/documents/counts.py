"""A row of features for each document, in blocks: words, characters, and the user's own."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from spacy_linclass.features.documents.extras import Extractor, extra_features
from spacy_linclass.features.documents.weighting import weighted
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.linear.arrays import Floats, Positions
from spacy_linclass.linear.feature_table import Numbering
from spacy_linclass.linear.pooling import count_features, side_by_side
from spacy_linclass.linear.rows import Rows


@dataclass(frozen=True)
class Counts:
    """Some documents' features, before any weighting. Each block has a row for each document."""

    counted: list[Rows]
    valued: list[Rows]
    """Blocks whose values are used as they are."""
    pools: Floats | None = None
    """Each document's pooled word vectors, by pools by dimensions."""

    def map(self, function: Callable[[Rows], Rows]) -> "Counts":
        return replace(
            self, counted=[*map(function, self.counted)], valued=[*map(function, self.valued)]
        )

    def document_frequency(self, n_features: int) -> Positions:
        features = np.concatenate([block.features for block in self.counted + self.valued])
        return np.bincount(features, minlength=n_features)

    def weighted_blocks(self, weighting: str, idf: Floats) -> list[Rows]:
        """Each block is weighted alone, so that many characters do not drown few words."""
        return [weighted(block, weighting, idf) for block in self.counted] + self.valued

    def weighted(self, weighting: str, idf: Floats) -> Rows:
        return side_by_side(self.weighted_blocks(weighting, idf))


def count_blocks(
    tokens: Tokens,
    ngrams: Sequence[Callable[[Tokens, Numbering], Rows]],
    extractor: Extractor | None,
    number: Numbering,
) -> Counts:
    counted, valued = [block(tokens, number) for block in ngrams], []
    if extractor:
        named, with_values = extra_features(extractor, tokens.docs)
        counted.append(number(named))
        valued.append(number(with_values))
    return Counts(list(map(count_features, counted)), valued)
