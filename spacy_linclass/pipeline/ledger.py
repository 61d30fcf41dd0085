"""Which documents a counting learner has seen, so that more epochs do not multiply its counts.

spaCy does not tell a component when an epoch begins, and users rebuild their Examples, so documents
are recognised by content. True duplicates count as often as they stand in one corpus or one batch.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from hashlib import blake2b

import numpy as np

from spacy_linclass.pipeline.examples import Pair

CAPACITY = 500_000
"""Past this, only the corpus of `initialize` is remembered, so a stream cannot fill the memory."""


def fingerprint(example: Pair) -> int:
    gold = example.reference
    digest = blake2b(gold.to_array(["ORTH", "ENT_IOB", "ENT_TYPE"]).tobytes(), digest_size=8)
    cats = sorted((label, float(value)) for label, value in gold.cats.items() if value is not None)
    digest.update(ascii(cats).encode())
    return int.from_bytes(digest.digest(), "little")


class Ledger:
    def __init__(self, saved: bytes = b"") -> None:
        self._counted = Counter(np.frombuffer(saved, dtype="<u8").tolist())
        self._copies_in_corpus: Counter[int] = Counter()

    def expect(self, corpus: Iterable[Pair]) -> None:
        self._copies_in_corpus = Counter(map(fingerprint, corpus))

    def uncounted(self, batch: Sequence[Pair]) -> dict[int, int]:
        """The position and the fingerprint of each example that is still to be counted."""
        fingerprints = [fingerprint(example) for example in batch]
        copies_in_batch = Counter(fingerprints)
        taken: Counter[int] = Counter()
        result = {}
        for position, key in enumerate(fingerprints):
            if self._counted[key] + taken[key] < max(
                self._copies_in_corpus[key], copies_in_batch[key]
            ):
                taken[key] += 1
                result[position] = key
        return result

    def record(self, fingerprints: Iterable[int]) -> None:
        for key in fingerprints:
            if len(self._counted) < CAPACITY or key in self._copies_in_corpus:
                self._counted[key] += 1

    def to_bytes(self) -> bytes:
        return np.array(sorted(self._counted.elements()), dtype="<u8").tobytes()
