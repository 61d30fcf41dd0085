"""Which texts are copies of each other, so that a score does not measure a model's memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from spacy.tokens import Doc

from spacy_linclass.data.text_hash import hash_of_text


def text_key(doc: Doc) -> int:
    """The same for texts that differ at most in case and white space."""
    return hash_of_text(doc, {})


def text_keys(docs: Iterable[Doc]) -> Iterator[int]:
    return map(hash_of_text, docs, repeat(dict[int, str]()))


@dataclass(frozen=True)
class SeenTexts:
    """The keys of a component's training texts, and of the dev texts that chose its settings."""

    training: frozenset[int] = frozenset()
    tuning: frozenset[int] = frozenset()

    def extended(self, training: Iterable[Doc], tuning: Iterable[Doc] = ()) -> "SeenTexts":
        return SeenTexts(
            self.training.union(text_keys(training)), self.tuning.union(text_keys(tuning))
        )

    def to_dict(self) -> dict[str, bytes]:
        return {use: np.array(sorted(keys), "<u8").tobytes() for use, keys in vars(self).items()}

    @classmethod
    def from_dict(cls, content: Mapping[str, bytes]) -> "SeenTexts":
        return cls(
            **{use: frozenset(np.frombuffer(keys, "<u8").tolist()) for use, keys in content.items()}
        )
