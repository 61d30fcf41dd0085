"""A cache of word types and attribute values, so that Python works per type and not per token."""

from collections.abc import Callable, Iterable
from itertools import islice
from threading import RLock

import numpy as np

from spacy_linclass.features.words import WordFunction, plain
from spacy_linclass.linear.arrays import Hashes, Ids, Positions, with_room
from spacy_linclass.linear.hashing import hash_text
from spacy_linclass.linear.index import Index

START, END = "<start>", "<end>"

ABSENT, BEFORE_START, AFTER_END, FALSE, TRUE = range(5)
"""The first value ids, as in columns.pxd. A feature with an absent value does not fire."""

CAPACITY = 300_000
"""Types plus values. The owner replaces a full lexicon, which bounds memory on endless streams."""


class Lexicon:
    """Numbers word types and values. It keeps its own strings, since spaCy's may be transient."""

    def __init__(self) -> None:
        self.values: list[str] = []
        self.hashes: Hashes = np.zeros(0, dtype=np.uint64)
        self._value_ids: dict[str, int] = {}
        self._types = Index()
        self._words: list[str] = []
        self._attributes: dict[str, tuple[Ids, int]] = {}
        self._lock = RLock()
        self.value_ids(["", START, END, "False", "True"])

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Lexicon, ()

    @property
    def is_full(self) -> bool:
        return len(self._words) + len(self.values) > CAPACITY

    def value_ids(self, values: Iterable[str]) -> Ids:
        with self._lock:
            known, n_old = self._value_ids, len(self.values)
            try:
                return np.array([known.setdefault(value, len(known)) for value in values], np.int32)
            finally:
                new = list(islice(reversed(known), len(known) - n_old))[::-1]
                self.hashes = with_room(self.hashes, len(known))
                self.hashes[n_old : len(known)] = list(map(hash_text, new))
                self.values += new

    def type_ids(self, string_ids: Hashes, strings_at: Callable[[Positions], list[str]]) -> Ids:
        """Number spaCy's string ids. `strings_at` spells out those at some positions."""
        # The empty string has the id 0, which an index takes for "nothing".
        keys = ~string_ids
        with self._lock:
            types = self._types.find(keys)
            missing = np.flatnonzero(types < 0)
            if len(missing):
                new_keys, firsts = np.unique(keys[missing], return_index=True)
                words = [plain(text) for text in strings_at(missing[firsts])]
                self._types.add(new_keys)
                self._words += words
                types[missing] = self._types.find(keys[missing])
            return types

    def attribute(self, name: str, function: WordFunction) -> Ids:
        """For each type, the id of the value that `function` gives."""
        with self._lock:
            table, n_done = self._attributes.get(name) or (np.zeros(0, dtype=np.int32), 0)
            if new_words := self._words[n_done:]:
                n_types = len(self._words)
                table = with_room(table, n_types)
                table[n_done:n_types] = self.value_ids(map(str, map(function, new_words)))
                self._attributes[name] = table, n_types
            return table
