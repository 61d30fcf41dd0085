"""Word vectors. They stay in the pipeline's vocab, and a model keeps only a checksum of them."""

import zlib
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from spacy.strings import get_string_id

from spacy_linclass.features.tokens.lexicon import END, START
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.features.tokens.words import SPACE_FLAGS
from spacy_linclass.linear.arrays import Floats, Ids
from spacy_linclass.linear.feature_table import KeyedRows, Numbering
from spacy_linclass.linear.hashing import feature_key

SAMPLED_ROWS = 20_000
"""The mean and the checksum are taken from about so many rows, evenly spaced."""

HOW_TO_GET = (
    'Start from blank_pipeline(lang, vectors="en_core_web_lg"), give `linclass train` --vectors, '
    "or set `vectors` under [initialize]. `spacy download en_core_web_lg` installs those."
)


def words_of(tokens: Tokens) -> Ids:
    return tokens.of_words("text")


def dimensions(templates: Sequence[str], width: int, number: Numbering) -> Ids:
    """The id, or -1, of a feature such as `vector[0]=#17` for each template and dimension."""
    found = number(_row_for_each_dimension(tuple(templates), width))
    features = np.full(len(found), -1, dtype=np.int32)
    features[np.diff(found.starts) > 0] = found.features
    return features


@cache
def _row_for_each_dimension(templates: tuple[str, ...], width: int) -> KeyedRows:
    parts = [(template, f"#{i}") for template in templates for i in range(width)]
    keys = np.array([feature_key(*each) for each in parts], dtype=np.uint64)
    return KeyedRows(np.arange(len(keys) + 1), keys, lambda at: ["=".join(parts[i]) for i in at])


class WordVectors:
    """Takes the first table that it meets for its own, and refuses any other."""

    def __init__(self, description: str | None = None) -> None:
        self.description = description
        """Tells one table from another."""
        self._checked: tuple[Any, object, Floats] | None = None

    def table_of(self, tokens: Tokens) -> tuple[Any, Floats]:
        """The vectors of these Docs' vocab, and their mean."""
        table, checked = tokens.docs[0].vocab.vectors, self._checked
        size = table.shape, table.n_keys
        if checked is None or checked[0] is not table or checked[1] != size:
            checked = self._checked = table, size, self._check(table)
        return table, checked[2]

    def look_up(self, tokens: Tokens, words: Ids) -> Floats:
        """For each of some value ids, its vector, centred and scaled to length 1; or else zeros.

        A word that the table lacks is tried in lower case, and then with a capital.
        """
        table, mean = self.table_of(tokens)
        texts = [tokens.lexicon.values[word] for word in words.tolist()]
        if table.mode == "floret":
            vectors = np.array(
                table.get_batch(["" if _is_mark(x) else x for x in texts]), np.float32
            )
        else:
            rows = np.array([_row_of(text, table.key2row) for text in texts], dtype=np.intp)
            vectors = np.asarray(table.data, np.float32).take(rows, axis=0)
            vectors[rows < 0] = 0
        has_vector = vectors.any(axis=1)
        vectors -= mean
        lengths = np.sqrt(np.einsum("wd,wd->w", vectors, vectors))
        vectors *= (has_vector / np.maximum(lengths, 1e-12))[:, None]
        return vectors

    def _check(self, table: Any) -> Floats:
        if not (table.size and table.n_keys):
            trained = f" The model was trained with {self.description}." * bool(self.description)
            raise ValueError(f"`vectors` is on, but the pipeline has none.{trained} {HOW_TO_GET}")
        sample = np.array(table.data[:: 1 + len(table.data) // SAMPLED_ROWS], dtype="<f4")
        keys, rows = (np.fromiter(x, np.uint64) for x in (table.key2row, table.key2row.values()))
        checksum = zlib.crc32(sample.tobytes(), int((keys * (rows + 1)).sum()) % 2**32)
        found = f"{table.shape[0]:,} vectors of {table.shape[1]} numbers (checksum {checksum:08x})"
        if self.description not in (None, found):
            raise ValueError(
                f"The model was trained with {self.description}, but the pipeline has {found}. "
                "Give it the vectors of its training, or train it afresh."
            )
        if not np.isfinite(sample).all():
            raise ValueError("The pipeline's vectors hold numbers that are not finite.")
        self.description, is_used = found, sample.any(axis=1)
        # One vector less its own mean would be nothing.
        return np.asarray(sample[is_used].mean(axis=0) if is_used.sum() > 1 else 0 * sample[0])


def _is_mark(text: str) -> bool:
    return text in (START, END) or SPACE_FLAGS["is_space"](text)


def _row_of(text: str, row_of_key: dict[int, int]) -> int:
    for spell in (str, str.lower, str.title):
        if (row := row_of_key.get(get_string_id(spell(text)))) is not None:
            return row
    return -1
