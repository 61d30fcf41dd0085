"""What the categorizer takes from a whole corpus once, and keeps fixed while training goes on."""

from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np

from spacy_linclass.features.documents.counts import Counts
from spacy_linclass.features.documents.pooled_vectors import embeddings, mean_of
from spacy_linclass.learners.ratios import step_scales
from spacy_linclass.linear.arrays import Floats, Positions, with_room
from spacy_linclass.linear.embeddings import Embeddings
from spacy_linclass.linear.feature_table import Numbering
from spacy_linclass.linear.model_file import pack_matrix, unpack_matrix

LARGEST_IDF = 100


def inverse_document_frequency(frequency: Positions, n_documents: int) -> Floats:
    """1 + log (1 + documents) / (1 + documents with the feature); last, a new feature's."""
    idf = 1 + np.log((1 + n_documents) / (1 + np.append(frequency, 0)))
    return np.asarray(idf, dtype=np.float32)


@dataclass
class Statistics:
    """The defaults are those of no corpus. Later features and labels get neutral values."""

    idf: Floats = field(default_factory=lambda: np.ones(1, dtype=np.float32))
    balanced_weights: Floats = field(default_factory=lambda: np.ones(0, dtype=np.float32))
    presence: Floats = field(default_factory=lambda: np.zeros((1, 1), dtype=np.float32))
    """The counts behind the log-count ratios, which are far smaller on disk than the ratios."""
    mean_vectors: Floats = field(default_factory=lambda: np.zeros(0, dtype=np.float32))
    """Of the documents' pooled word vectors."""

    def __post_init__(self) -> None:
        self._scales: Floats | None = None

    @classmethod
    def of(cls, counts: Counts, n_features: int, balanced_weights: Floats) -> "Statistics":
        n_documents = len([*counts.counted, *counts.valued][0])
        idf = inverse_document_frequency(counts.document_frequency(n_features), n_documents)
        if counts.pools is None:
            return cls(idf, balanced_weights)
        return cls(idf, balanced_weights, mean_vectors=mean_of(counts.pools))

    def step_scales(self, n_features: int, n_labels: int) -> Floats:
        scales = self._scales
        if scales is None or scales.shape[1] > n_labels:  # as after a failed fit with new labels
            scales = step_scales(self.presence, cautious=bool(len(self.mean_vectors)))
        self._scales = with_room(scales, n_features, n_labels, fill=1)
        return self._scales

    def embeddings(self, counts: Counts, number: Numbering) -> Embeddings | None:
        return None if counts.pools is None else embeddings(counts.pools, self.mean_vectors, number)

    def to_dict(self) -> dict[str, Any]:
        arrays = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: [array.shape, pack_matrix(array)] for name, array in arrays.items()}

    @classmethod
    def from_dict(cls, content: dict[str, Any], n_features: int, n_labels: int) -> "Statistics":
        result = cls(
            **{name: unpack_matrix(packed, *shape) for name, (shape, packed) in content.items()}
        )
        n_counted, n_columns = result.presence.shape
        if not (
            result.idf.ndim == result.mean_vectors.ndim == result.balanced_weights.ndim == 1
            and 1 <= result.idf.min() <= result.idf.max() <= LARGEST_IDF
            and len(result.balanced_weights) <= n_labels
            and 1 <= n_counted <= n_features
            and 1 <= n_columns <= n_labels + 1
        ):
            raise ValueError("its statistics do not match its features and labels")
        return result
