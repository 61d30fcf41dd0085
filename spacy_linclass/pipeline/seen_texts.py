"""Which texts shaped a model, so that a score on them is not taken for one on new text."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc


def text_key(doc: Doc) -> int:
    """The same for texts that differ at most in case and white space."""
    return get_string_id(" ".join(doc.text.casefold().split()))


@dataclass(frozen=True)
class SeenTexts:
    """The keys of a component's training texts, and of the dev texts that chose its settings."""

    training: frozenset[int] = frozenset()
    tuning: frozenset[int] = frozenset()

    def extended(self, training: Iterable[Doc], tuning: Iterable[Doc] = ()) -> "SeenTexts":
        return SeenTexts(
            self.training.union(map(text_key, training)), self.tuning.union(map(text_key, tuning))
        )

    def to_dict(self) -> dict[str, bytes]:
        return {use: np.array(sorted(keys), "<u8").tobytes() for use, keys in vars(self).items()}

    @classmethod
    def from_dict(cls, content: Mapping[str, bytes]) -> "SeenTexts":
        return cls(
            **{use: frozenset(np.frombuffer(keys, "<u8").tolist()) for use, keys in content.items()}
        )
