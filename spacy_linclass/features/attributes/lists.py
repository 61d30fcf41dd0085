"""Knowledge from outside the training data: phrase lists, and tables such as word clusters.

Both are copied into the model when training starts, so a saved model needs nothing else.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from spacy.strings import get_string_id

from spacy_linclass.features.tokens.lexicon import ABSENT
from spacy_linclass.features.tokens.tokens import Tokens
from spacy_linclass.features.tokens.words import plain
from spacy_linclass.linear.arrays import Ids
from spacy_linclass.linear.hashing import hash_text
from spacy_linclass.linear.index import Index

LIST_PREFIX, TABLE_PREFIX = "list.", "table."
PLACES = ("begin", "inside")


class PhraseList:
    """`list.name` is "begin" on the first token of a phrase, and "inside" on the others.

    Case and white space do not matter. The leftmost phrase wins, and of those the longest.
    """

    def __init__(self, phrases: Iterable[Iterable[str]]) -> None:
        self._phrases = set(map(tuple, phrases))
        self._first_words = Index([hash_text(phrase[0]) for phrase in self._phrases])
        self._lengths = sorted(set(map(len, self._phrases)), reverse=True)

    def __call__(self, tokens: Tokens) -> Ids:
        ids, starts = tokens.without_spaces(tokens.of_words("lower"))
        candidates = np.flatnonzero(self._first_words.find(tokens.lexicon.hashes[ids]) >= 0)
        stops = starts[np.searchsorted(starts, candidates, side="right")]
        begin, inside = tokens.lexicon.value_ids(PLACES)
        places, values, free_from = np.full_like(ids, ABSENT), tokens.lexicon.values, 0
        for first, stop in zip(candidates.tolist(), stops.tolist(), strict=True):
            if first >= free_from:
                words = tuple(values[i] for i in ids[first : min(stop, first + self._lengths[0])])
                match = next((words[:n] for n in self._lengths if words[:n] in self._phrases), ())
                free_from = first + len(match)
                places[first:free_from] = [begin, *[inside] * (len(match) - 1)][: len(match)]
        column = np.full(len(tokens), ABSENT, dtype=np.int32)
        column[~tokens.is_space] = places
        return column

    def to_data(self) -> Any:
        return sorted(self._phrases)


class WordTable:
    """`table.name` is the table's value for a token's text, or else for its lower case."""

    def __init__(self, entries: Iterable[tuple[int, str]]) -> None:
        self._entries = {key: value for key, value in entries if key}
        self._index = Index(list(self._entries))
        self._values = ["", *self._entries.values()]

    @classmethod
    def of(cls, table: Mapping[Any, Any]) -> "WordTable":
        entries = ((get_string_id(key), value) for key, value in table.items() if value is not None)
        return cls((key, plain(str(value))) for key, value in entries)

    def __call__(self, tokens: Tokens) -> Ids:
        exact, lower = (self._index.find(tokens.stored(name)) for name in ("ORTH", "LOWER"))
        entries, inverse = np.unique(np.where(exact >= 0, exact, lower) + 1, return_inverse=True)
        return tokens.lexicon.value_ids([self._values[entry] for entry in entries.tolist()])[
            inverse
        ]

    def to_data(self) -> Any:
        return list(self._entries.items())


Resource = PhraseList | WordTable


def is_resource(attribute: str) -> bool:
    return attribute.startswith((LIST_PREFIX, TABLE_PREFIX)) and bool(attribute.partition(".")[2])


def resource(attribute: str, tokens: Tokens) -> Ids:
    assert tokens.resources
    return tokens.resources(attribute)(tokens)


class MissingResource(ValueError):
    """The file or the table that a resource comes from is not there."""


class Resources:
    """One model's lists and tables. Each is read at its first use, so a saved model reads none."""

    def __init__(
        self, read: Callable[[str], Resource], earlier: Mapping[str, Resource] | None = None
    ) -> None:
        """`earlier` holds a former model's copies, which serve where the original is gone."""
        self._read = read
        self._earlier = dict(earlier or {})
        self._in_use: dict[str, Resource] = {}

    def __call__(self, attribute: str) -> Resource:
        if attribute not in self._in_use:
            try:
                self._in_use[attribute] = self._read(attribute)
            except (MissingResource, FileNotFoundError):
                if attribute not in self._earlier:
                    raise
                self._in_use[attribute] = self._earlier[attribute]
        return self._in_use[attribute]

    def renewed(self) -> "Resources":
        """For a new model, which reads each of them again."""
        return Resources(self._read, self._earlier | self._in_use)

    def to_dict(self) -> dict[str, Any]:
        return {attribute: each.to_data() for attribute, each in self._in_use.items()}

    def restore(self, content: dict[str, Any]) -> None:
        for attribute, data in content.items():
            kind = PhraseList if attribute.startswith(LIST_PREFIX) else WordTable
            self._in_use[attribute] = kind(data)
